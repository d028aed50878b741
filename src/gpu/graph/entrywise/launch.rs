//! The arguments of a step's kernels, and their launch. Mirrors `step.h`.

use bytemuck::Zeroable;

use super::super::compact::Ranks;
use super::super::launch::{POSITIONS_PER_THREAD, THREADS};
use super::super::view::{Resident, StoreView};
use super::merge::Merge;
use super::program::{Signature, Walk};
use super::step::{Rule, Step, is_placed, share_pattern};
use crate::algebra::{Bool, Type, TypeCode, Value};
use crate::base::Result;
use crate::device::{DevicePtr, Launch, Stream, Tally, TallyView};
use crate::storage::{Store, Width};
use crate::{ensure, note};

const SLOTS_PER_THREAD: u64 = 4;
const CONSTANT_BYTES: usize = 16;

type Constant = [u8; CONSTANT_BYTES];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    Nowhere,
    Everywhere,
    ByPlace,
    ByPosition,
    BySearch,
    LargerOfMerge,
    SmallerOfMerge,
}

kernel_struct! {
    struct Operand {
        view: StoreView,
        link: u64,
        constant: Constant,
    }
}

kernel_struct! {
    struct MaskView {
        entries: Operand,
        telling_bits: u64,
        value_size: u32,
        complement: u32,
    }
}

kernel_struct! {
    pub struct Target {
        pub present: DevicePtr,
        pub values: DevicePtr,
        pub present_in_place: u32,
        pub values_in_place: u32,
    }
}

kernel_struct! {
    struct StepView {
        old: Operand,
        left: Operand,
        right: Operand,
        mask: MaskView,
        fills: [Constant; 2],
        target: Target,
        tally: TallyView,
        minors: u64,
        unites: u32,
        replace: u32,
        accumulates: u32,
        flipped: u32,
    }
}

kernel_struct! {
    struct SweepArguments {
        step: StepView,
        slots: u64,
    }
}

kernel_struct! {
    struct FollowArguments {
        step: StepView,
        guide: StoreView,
        ranks: [Ranks; 2],
        positions: u64,
        positions_per_thread: u32,
        needs_places: u32,
        target: u64,
    }
}

/// Which places a launch visits, and how the target's arrays are indexed.
#[derive(Clone, Copy)]
pub enum Route<'a> {
    /// Every place. No operand may be sparse.
    AllPlaces,
    /// A sparse store's entries, into a dense target.
    Scatter(&'a Store),
    /// A sparse store's entries, into arrays with a slot for each. The store may be the union of two operands.
    Along(&'a Store, Option<&'a Merge<'a>>),
}

/// Makes a kernel's operands, and keeps their arrays on the device.
struct Linker<'a> {
    stream: Stream,
    route: Route<'a>,
    arrays: Vec<Resident>,
    /// Whether some operand's slots differ from the visited ones, and whether they follow from places.
    has_detours: bool,
    needs_places: bool,
}

impl Linker<'_> {
    fn link(&self, store: &Store, reads_array: bool) -> Link {
        match self.route {
            _ if store.nvals == 0 => Link::Nowhere,
            _ if store.is_complete() && !reads_array => Link::Everywhere,
            Route::Scatter(guide) | Route::Along(guide, _) if share_pattern(store, guide) => Link::ByPosition,
            Route::Along(_, Some(merge)) if share_pattern(store, merge.larger) => Link::LargerOfMerge,
            Route::Along(_, Some(merge)) if share_pattern(store, merge.smaller) => Link::SmallerOfMerge,
            _ if is_placed(store) => Link::ByPlace,
            _ => Link::BySearch,
        }
    }

    /// `absent` is the link of an operand that the step does not have.
    fn operand(&mut self, store: Option<&Store>, reads_values: bool, absent: Link) -> Result<Operand> {
        let Some(store) = store else { return Ok(Operand { link: absent as u64, ..Operand::zeroed() }) };
        let reads_array = reads_values && !store.iso;
        let link = self.link(store, reads_array);
        self.needs_places |= matches!(link, Link::ByPlace | Link::BySearch);
        self.has_detours |= !matches!(link, Link::Nowhere | Link::Everywhere | Link::ByPosition);
        let mut operand = Operand { link: link as u64, ..Operand::zeroed() };
        if !matches!(link, Link::Nowhere | Link::Everywhere) {
            operand.view = self.pin(store, reads_array)?;
            if store.is_complete() {
                operand.view.present = DevicePtr::NULL;
            }
        }
        if let Some(value) = if reads_values { store.iso_value()? } else { None } {
            operand.constant = constant(&value)?;
        }
        Ok(operand)
    }

    fn pin(&mut self, store: &Store, with_values: bool) -> Result<StoreView> {
        let arrays = Resident::new(self.stream, store, with_values)?;
        let view = arrays.view;
        self.arrays.push(arrays);
        Ok(view)
    }

    fn step(&mut self, step: &Step, signature: &Signature, target: Target) -> Result<StepView> {
        let (term, writes_values) = (&step.term, target.values != DevicePtr::NULL);
        let known_term = term.iso.filter(|_| !term.selects());
        let reads_left = signature.left.is_some() && known_term.is_none();
        let reads_left = reads_left && (writes_values || signature.operator_types()[0].is_some());
        let mut left = self.operand(Some(term.left), reads_left, Link::Nowhere)?;
        if let Some(value) = known_term.filter(|_| writes_values) {
            left.constant = constant(value)?;
        }
        let mut fills = [Constant::zeroed(); 2];
        if let Rule::Unite(_, Some((left, right))) = term.rule {
            for ((fill, value), ty) in fills.iter_mut().zip([left, right]).zip(signature.operator_types()) {
                *fill = ty.map_or(Ok(*fill), |ty| constant(&value.cast(ty)))?;
            }
        }
        let valued = step.mask.filter(|mask| !mask.structural).map(|mask| mask.store);
        let sole_verdict =
            valued.map_or(Ok(None), Store::iso_value)?.map(|value| value.get::<Bool>() == Bool::from(true));
        let valued = valued.filter(|_| sole_verdict.is_none()).map(|store| store.ty);
        let mask = MaskView {
            entries: match sole_verdict {
                Some(false) => self.operand(None, false, Link::Nowhere)?,
                _ => self.operand(step.mask.map(|mask| mask.store), valued.is_some(), Link::Everywhere)?,
            },
            telling_bits: valued.map_or(0, telling_bits),
            value_size: valued.map_or(0, |ty| ty.size() as u32),
            complement: step.mask.is_some_and(|mask| mask.complement).into(),
        };
        Ok(StepView {
            old: self.operand(step.old.map(|old| old.store), writes_values, Link::Nowhere)?,
            left,
            right: self.operand(term.right, signature.right.is_some(), Link::Everywhere)?,
            mask,
            fills,
            target,
            tally: TallyView::zeroed(),
            minors: step.shape().1,
            unites: term.unites().into(),
            replace: step.replaces().into(),
            accumulates: step.accum().is_some().into(),
            flipped: step.flipped.into(),
        })
    }
}

fn constant(value: &Value) -> Result<Constant> {
    let (mut constant, bytes) = (Constant::zeroed(), value.bytes());
    ensure!(bytes.len() <= CONSTANT_BYTES, NotImplemented, "scalars of {} bytes stay on the CPU", bytes.len());
    constant[..bytes.len()].copy_from_slice(bytes);
    Ok(constant)
}

fn telling_bits(ty: Type) -> u64 {
    match ty.code() {
        TypeCode::Fp32 | TypeCode::Fc32 => !(1 << 31 | 1 << 63),
        TypeCode::Fp64 | TypeCode::Fc64 => !(1 << 63),
        _ => u64::MAX,
    }
}

/// For `for_each_entry`: a thread takes several positions only once the GPU is full.
pub fn positions_per_thread(stream: Stream, positions: u64) -> u64 {
    let gpu = stream.gpu().properties();
    (positions / u64::from(gpu.multiprocessors * gpu.threads_per_multiprocessor)).clamp(1, POSITIONS_PER_THREAD)
}

/// For the compile matrix: every statement that a launch can pin.
pub fn sample_pins() -> String {
    FollowArguments::zeroed().pins()
}

impl FollowArguments {
    /// Statements that repeat the arguments on which the kernel branches.
    fn pins(&self) -> String {
        let (step, mut pins) = (&self.step, String::new());
        let mut pin = |field: String, value: u64| pins += &format!("a.{field} = decltype(a.{field})({value}); ");
        let operands =
            [("old", step.old), ("left", step.left), ("right", step.right), ("mask.entries", step.mask.entries)];
        let views = operands.map(|(name, operand)| (format!("step.{name}.view"), operand.view));
        for (name, view) in views.into_iter().chain([("guide".into(), self.guide)]) {
            let fields = [("present", view.present), ("values", view.values), ("list.data", view.list.data)];
            for (field, _) in fields.into_iter().filter(|&(_, array)| array == DevicePtr::NULL) {
                pin(format!("{name}.{field}"), 0);
            }
            for (field, array) in [("offsets", view.offsets), ("indices", view.indices)] {
                pin(format!("{name}.{field}.wide"), (array.width() == Width::W64).into());
            }
        }
        for (name, operand) in operands {
            pin(format!("step.{name}.link"), operand.link);
        }
        for (field, array) in [("present", step.target.present), ("values", step.target.values)] {
            if array == DevicePtr::NULL {
                pin(format!("step.target.{field}"), 0);
            }
        }
        let switches = [
            ("step.mask.value_size", step.mask.value_size),
            ("step.mask.complement", step.mask.complement),
            ("step.target.present_in_place", step.target.present_in_place),
            ("step.target.values_in_place", step.target.values_in_place),
            ("step.unites", step.unites),
            ("step.replace", step.replace),
            ("step.accumulates", step.accumulates),
            ("needs_places", self.needs_places),
            ("target", self.target as u32),
        ];
        for (field, value) in switches {
            pin(field.into(), value.into());
        }
        pins
    }
}

/// Runs the step's kernel. With `counts`, waits for it and returns the number of entries that the target gained.
pub fn launch(stream: Stream, step: &Step, route: Route, target: Target, counts: bool) -> Result<i64> {
    let signature = Signature::of(step)?;
    let needs_places = signature.is_positional();
    let mut linker = Linker { stream, route, arrays: Vec::new(), has_detours: needs_places, needs_places };
    let mut view = linker.step(step, &signature, target)?;
    let (slots, guide) = match route {
        Route::AllPlaces => (step.places(), None),
        Route::Along(guide, _) if !linker.has_detours => (guide.nvals, None),
        Route::Along(guide, _) | Route::Scatter(guide) => (guide.nvals, Some(linker.pin(guide, false)?)),
    };
    let tally = counts.then(|| Tally::new(stream)).transpose()?;
    view.tally = tally.as_ref().map_or(view.tally, Tally::view);
    match guide {
        None => {
            note!("kernel=sweep");
            let (kernel, resident_blocks) = signature.kernel(stream, Walk::Sweep)?;
            // Each block ends with an atomic addition, so there are no more than the GPU holds at once.
            let blocks = slots.div_ceil(SLOTS_PER_THREAD * u64::from(THREADS)).clamp(1, resident_blocks.into());
            let shape = Launch::linear(blocks as u32, THREADS);
            stream.launch(&kernel, shape, &SweepArguments { step: view, slots })?;
        }
        Some(guide) => {
            let (each, scatters) = (positions_per_thread(stream, slots), matches!(route, Route::Scatter(_)));
            let arguments = FollowArguments {
                step: view,
                guide,
                ranks: if let Route::Along(_, Some(merge)) = route { merge.ranks() } else { Zeroable::zeroed() },
                positions: slots,
                positions_per_thread: each as u32,
                needs_places: (linker.needs_places || scatters).into(),
                target: if scatters { Link::ByPlace } else { Link::ByPosition } as u64,
            };
            // A launch that fills the GPU many times over repays a program of its own.
            let is_large = each == POSITIONS_PER_THREAD;
            note!("kernel=follow{}", if is_large { " pinned=yes" } else { "" });
            let kernel = match is_large {
                true => signature.pinned_follow(stream, &arguments.pins())?,
                false => signature.kernel(stream, Walk::Follow)?.0,
            };
            stream.launch(&kernel, Launch::strided(stream.gpu(), slots.div_ceil(each), THREADS), &arguments)?;
        }
    }
    tally.map_or(Ok(0), Tally::wait)
}
