//! The first-use check of the MFMA tile in `kernels_hip/bell_atom.h`, which no AMD card has run in our tests.

use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};

use super::{DevicePtr, Gpu, Launch, Program, Properties, Source};
use crate::base::{ErrorKind, Result};
use crate::{note, source};

const SOURCES: &[Source] = &[source!("kernels_hip/bell_atom.h"), source!("kernels_hip/matrix_core_check.cu")];
const ARCHITECTURES: [&str; 2] = ["gfx90a", "gfx942"];

/// The tile's rows and columns.
const SIDE: usize = 16;
/// Two instructions deep, so that the second adds to sums that are not zero.
const DEPTH: usize = 8;

/// Whether the tile gave the known product, in single and in double precision.
pub(super) type Verdicts = [OnceLock<bool>; 2];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct KnownProduct {
    a: DevicePtr,
    b: DevicePtr,
    product: DevicePtr,
    depth: i64,
}

fn program(double_precision: bool) -> Program {
    let real = if double_precision { "double" } else { "float" };
    Program::new("matrix_core_check", SOURCES, format!("typedef {real} Real;\nstruct Place {{ int x, y; }};"))
}

/// For the compile matrix.
pub fn samples(target: &Properties) -> Vec<Program> {
    if target.offers_matrix_cores() { vec![program(false), program(true)] } else { Vec::new() }
}

impl Properties {
    /// Whether the MFMA tile is written for this architecture.
    pub fn offers_matrix_cores(&self) -> bool {
        ARCHITECTURES.contains(&self.arch.as_str())
    }
}

impl Gpu {
    /// Whether the MFMA tile may be used: this GPU offers it, and it gave a known product when first asked.
    pub fn has_matrix_cores(&'static self, double_precision: bool) -> Result<bool> {
        if !self.properties().offers_matrix_cores() {
            return Ok(false);
        }
        let verdict = &self.matrix_cores[usize::from(double_precision)];
        if verdict.get().is_none() {
            let _ = verdict.set(match self.gives_known_product(double_precision) {
                Err(error) if error.kind() == ErrorKind::Compile => false,
                outcome => outcome?,
            });
        }
        let sound = verdict.get() == Some(&true);
        note!("matrix_cores={}", if sound { "checked" } else { "failed_check" });
        Ok(sound)
    }

    fn gives_known_product(&'static self, double_precision: bool) -> Result<bool> {
        // Small integers with no symmetry: the product is exact, and any mix-up of places changes it.
        let a: [f64; SIDE * DEPTH] = std::array::from_fn(|at| (at * at % 251) as f64);
        let b: [f64; DEPTH * SIDE] = std::array::from_fn(|at| (at * at * at % 257) as f64 - 100.0);
        let expected: [f64; SIDE * SIDE] =
            std::array::from_fn(|at| (0..DEPTH).map(|k| a[at / SIDE * DEPTH + k] * b[k * SIDE + at % SIDE]).sum());

        let kernel = self.load(&program(double_precision))?.kernel("matrix_core_check")?;
        let stream = self.stream();
        let (a, b, product) =
            (stream.alloc_from(&a)?, stream.alloc_from(&b)?, stream.alloc_zeroed(size_of_val(&expected))?);
        let known = KnownProduct { a: a.ptr(), b: b.ptr(), product: product.ptr(), depth: DEPTH as i64 };
        stream.launch(&kernel, Launch::linear(1, self.properties().lanes), &known)?;
        Ok(stream.read::<[f64; SIDE * SIDE]>(product.ptr())? == expected)
    }
}
