//! Every GPU expression, typecast and monoid constant, in one kernel, against the CPU on edge values.

use std::fmt::Write;

use bytemuck::{Pod, Zeroable};
use lacuna::algebra::{
    self, BinaryOp, BinaryOpcode, Complex64, Coordinates, Monoid, Type, UnaryOp, UnaryOpcode, Value,
};
use lacuna::device::{self, DevicePtr, Launch, Program, Properties, Source};
use lacuna::source;

const SOURCES: &[Source] = &[source!("kernels_common/complex.h"), source!("kernels_common/algebra.h"), Source::PRELUDE];

/// Functions that GPUs round differently from the C library.
const APPROXIMATE: [&str; 11] =
    ["log", "exp", "sin", "cos", "tan", "gamma", "erf", "cbrt", "hypot", "real_power", "complex_sign"];

const INDICES: [u64; 5] = [0, 1, 7, (1 << 31) + 5, (1 << 60) - 1];

fn edge_values(ty: Type) -> Vec<Value> {
    let reals = [0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, 130.7, 4e9, -1e19, 1e-40, 1e300, f64::INFINITY, f64::NAN];
    let integers = [0, 1, -1, 2, -3, 7, 8, 9, 31, 32, 64, 65, -8, -64, 127, -128, 0x7fff, -0x8000];
    if ty.is_complex() {
        let parts = [0.0, 1.5, -3.0, 1e30, f64::INFINITY, f64::NAN];
        parts.iter().flat_map(|&re| parts.map(|im| Value::of(Complex64::new(re, im)).cast(ty))).collect()
    } else if ty.is_inexact() {
        reals.into_iter().chain([f64::NEG_INFINITY]).map(|x| Value::of(x).cast(ty)).collect()
    } else {
        let extremes = [i32::MAX.into(), i32::MIN.into(), i64::MAX, i64::MIN];
        integers.into_iter().chain(extremes).map(|x| Value::of(x).cast(ty)).collect()
    }
}

/// The operands of one evaluation. A unary operator sees the place of `x`, and `y` as its thunk.
struct Input {
    x: Value,
    y: Value,
    places: [u64; 4],
}

impl Input {
    fn place(&self, first: usize) -> Coordinates<'_> {
        Coordinates { rows: &self.places[first..][..1], cols: &self.places[first + 1..][..1] }
    }
}

/// An [`Input`] as the kernel reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Slot {
    x: [u8; 16],
    y: [u8; 16],
    places: [u64; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    slots: DevicePtr,
    results: DevicePtr,
    count: u32,
    case: u32,
}

type Evaluate = Box<dyn Fn(&mut [u8], &Input)>;

struct Case {
    z: Type,
    x: Option<Type>,
    y: Option<Type>,
    expression: String,
    on_cpu: Evaluate,
}

impl Case {
    fn new(z: Type, x: Option<Type>, y: Option<Type>, expression: &str, on_cpu: Evaluate) -> Self {
        Self { z, x, y, expression: expression.into(), on_cpu }
    }

    fn unary(op: UnaryOp) -> Option<Self> {
        let (z, x, y, expression) = (op.z_type(), op.x_type(), op.thunk_type(), op.gpu_expression()?);
        let on_cpu =
            move |z: &mut [u8], input: &Input| op.apply(z, input.x.bytes(), Some(input.place(0)), Some(&input.y));
        Some(Self::new(z, x, y, expression, Box::new(on_cpu)))
    }

    fn binary(op: BinaryOp) -> Option<Self> {
        let (z, x, y, expression) = (op.z_type(), op.x_type(), op.y_type(), op.gpu_expression()?);
        let on_cpu = move |z: &mut [u8], input: &Input| {
            op.apply(z, input.x.bytes(), input.y.bytes(), Some((input.place(0), input.place(2))));
        };
        Some(Self::new(z, x, y, expression, Box::new(on_cpu)))
    }

    fn cast(to: Type, from: Type) -> Self {
        let expression = format!("lacuna::cast<{}>(x)", to.gpu_name().unwrap());
        Self::new(
            to,
            Some(from),
            None,
            &expression,
            Box::new(move |z, input| algebra::cast(to, z, from, input.x.bytes())),
        )
    }

    fn constant(value: Value) -> Self {
        let (ty, literal) = (value.ty(), value.gpu_literal().unwrap());
        Self::new(ty, None, None, &literal, Box::new(move |z, _| z.copy_from_slice(value.bytes())))
    }

    /// Every pair of edge values, among places that take turns.
    fn inputs(&self) -> Vec<Input> {
        let values = |ty: Option<Type>| ty.map_or_else(|| vec![Value::zero(Type::BOOL); INDICES.len()], edge_values);
        let (xs, ys) = (values(self.x), values(self.y));
        let pairs = xs.iter().enumerate().flat_map(|x| ys.iter().enumerate().map(move |y| (x, y)));
        pairs
            .map(|((s, x), (t, y))| {
                let places = [s, t, s + 2 * t + 1, 3 * s + t + 2].map(|turn| INDICES[turn % INDICES.len()]);
                Input { x: x.clone(), y: y.clone(), places }
            })
            .collect()
    }

    fn agrees(&self, gpu: &Value, cpu: &Value) -> bool {
        if !self.z.is_inexact() {
            return gpu == cpu;
        }
        let is_single = matches!(self.z, Type::FP32 | Type::FC32);
        let (epsilon, tiny) = if is_single { (f32::EPSILON.into(), 1e-44) } else { (f64::EPSILON, 1e-322) };
        let is_approximate = APPROXIMATE.iter().any(|name| self.expression.contains(name));
        let near = |a: f64, b: f64| is_approximate && b.is_finite() && (a - b).abs() <= 16.0 * epsilon * b.abs() + tiny;
        // C leaves open which of two zeros is the smaller.
        let has_open_sign = self.expression.starts_with("fmin") || self.expression.starts_with("fmax");
        let same = |a: f64, b: f64| {
            a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()) || (has_open_sign && a == b) || near(a, b)
        };
        let (gpu, cpu) = (gpu.get::<Complex64>(), cpu.get::<Complex64>());
        same(gpu.re, cpu.re) && same(gpu.im, cpu.im)
    }
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for ty in Type::BUILTIN {
        cases.extend(Type::BUILTIN.map(|from| Case::cast(ty, from)));
        cases.extend(UnaryOpcode::BUILTIN.iter().filter_map(|&opcode| Case::unary(UnaryOp::builtin(opcode, ty)?)));
        cases.extend(BinaryOpcode::BUILTIN.iter().filter_map(|&opcode| Case::binary(BinaryOp::builtin(opcode, ty)?)));
        let monoids = BinaryOpcode::BUILTIN.iter().filter_map(|&opcode| Monoid::builtin(opcode, ty));
        let mut constants: Vec<_> =
            monoids.flat_map(|monoid| monoid.terminal.into_iter().chain([monoid.identity])).collect();
        constants.extend(edge_values(ty).into_iter().rev().take(5));
        constants.sort_by(|a, b| a.bytes().cmp(b.bytes()));
        constants.dedup();
        cases.extend(constants.into_iter().map(Case::constant));
    }
    cases
}

fn program(cases: &[Case]) -> Program {
    let mut switch = String::new();
    for (number, case) in cases.iter().enumerate() {
        let operand = |name, ty: Option<Type>| match ty.and_then(Type::gpu_name) {
            Some(ty) => format!("{ty} {name} = *({ty} *)slot->{name}; "),
            None => String::new(),
        };
        let (x, y, z) = (operand("x", case.x), operand("y", case.y), case.z.gpu_name().unwrap());
        writeln!(switch, "case {number}: {{ {x}{y}{z} z = {}; *({z} *)result = z; break; }}", case.expression).unwrap();
    }
    let kernel = format!(
        "struct Slot {{ u64 x[2], y[2], places[4]; }};
        struct Arguments {{ Slot *slots; u64 *results; u32 count, number; }};
        LACUNA_KERNEL(64) evaluate(Arguments arguments) {{
            for (u64 t = global_thread(); t < arguments.count; t += global_threads()) {{
                Slot *slot = arguments.slots + t;
                u64 *result = arguments.results + 2 * t;
                u64 ix = slot->places[0], jx = slot->places[1], iy = slot->places[2], jy = slot->places[3];
                u64 i = ix, j = jx;
                switch (arguments.number) {{\n{switch}}}
            }}
        }}"
    );
    Program::new("operator_expressions", SOURCES, kernel).unfused()
}

fn padded(value: &Value) -> [u8; 16] {
    let mut bytes = [0; 16];
    bytes[..value.ty().size()].copy_from_slice(value.bytes());
    bytes
}

#[test]
#[ignore = "skipped here, as it needs a GPU or the emulator; CTest runs it"]
fn expressions_agree_with_the_cpu() -> lacuna::base::Result<()> {
    let gpu = device::preferred()?.expect("LACUNA_BACKEND names a GPU back end");
    let (cases, stream) = (cases(), gpu.stream());
    let kernel = gpu.load(&program(&cases))?.kernel("evaluate")?;
    let mut faults = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        let inputs = case.inputs();
        let slot = |input: &Input| Slot { x: padded(&input.x), y: padded(&input.y), places: input.places };
        let slots = stream.alloc_from(&inputs.iter().map(slot).collect::<Vec<_>>())?;
        let mut results = vec![0; 16 * inputs.len()];
        let on_device = stream.alloc(results.len())?;
        let (count, number) = (inputs.len() as u32, number as u32);
        let arguments = Arguments { slots: slots.ptr(), results: on_device.ptr(), count, case: number };
        stream.launch(&kernel, Launch::linear(1, 64), &arguments)?;
        stream.download(&mut results, on_device.ptr())?;

        faults.extend(inputs.iter().zip(results.chunks(16)).find_map(|(input, result)| {
            let (actual, mut expected) = (Value::from_bytes(case.z, &result[..case.z.size()]), Value::zero(case.z));
            (case.on_cpu)(expected.bytes_mut(), input);
            let Input { x, y, places } = input;
            (!case.agrees(&actual, &expected)).then(|| {
                format!(
                    "{} as {}: x={x:?} y={y:?} at {places:?} gave {actual:?}, not {expected:?}",
                    case.expression, case.z
                )
            })
        }));
    }
    assert!(faults.is_empty(), "{} of {} expressions differ:\n{}", faults.len(), cases.len(), faults.join("\n"));
    println!("{} expressions agree on {}", cases.len(), gpu.properties().name);
    Ok(())
}

fn compile_for(target: &str) {
    let image = device::compile(&program(&cases()), &Properties::of_target(target).unwrap());
    assert!(!image.unwrap_or_else(|reason| panic!("{reason}")).is_empty());
}

#[test]
#[ignore = "skipped here, as it needs NVRTC; CTest runs it"]
fn expressions_compile_with_nvrtc() {
    compile_for("sm_90");
}

#[test]
#[ignore = "skipped here, as it needs hiprtc; CTest runs it"]
fn expressions_compile_with_hiprtc() {
    compile_for("gfx942");
}
