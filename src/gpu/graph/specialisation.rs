//! What the product's kernels are compiled for.
//!
//! Only what their inner loops depend on is fixed at compile time. The mask's kind and format, the width of offsets,
//! hypersparse lists and iso operands cost one uniform branch a dot or a load, and so share a program.

use super::pieces::LARGEST_SUM;
use super::prelude::{Prelude, on_gpu, operand};
use crate::algebra::{BinaryOpcode, Semiring, Type};
use crate::base::Result;
use crate::ensure;
use crate::storage::{Pattern, Product, Store, Width};

/// The sources of a product kernel: what they all share, and then its own.
macro_rules! product_sources {
    ($($own:literal),+) => {
        &[
            $crate::source!("kernels_common/complex.h"),
            $crate::source!("kernels_common/algebra.h"),
            $crate::device::Source::PRELUDE,
            $crate::source!("kernels_common/graph/view.h"),
            $crate::source!("kernels_common/graph/sum.h"),
            $crate::source!("kernels_common/graph/product.h"),
            $($crate::source!($own)),+
        ]
    };
}
pub(super) use product_sources;

#[derive(Clone, Copy)]
pub struct Operand {
    /// The stored type, if the multiply reads it.
    pub ty: Option<Type>,
    pub dense: bool,
}

#[derive(Clone)]
pub struct Specialisation {
    pub semiring: Semiring,
    pub flipped: bool,
    pub left: Operand,
    pub right: Operand,
    /// Whether the multiply gives the same value everywhere.
    pub equal_terms: bool,
    /// Whether indices and positions are 32 bits wide.
    pub narrow: bool,
}

impl Specialisation {
    pub fn new(left: &Store, right: &Store, product: &Product, places: u64) -> Result<Self> {
        let semiring = match product.iso {
            Some(_) => pattern_only()?,
            None => product.semiring.clone(),
        };
        let (multiply, size) = (&semiring.multiply, semiring.add.ty().size());
        ensure!(size <= LARGEST_SUM, NotImplemented, "products with sums of {size} bytes stay on the CPU");
        let (mut reads_left, mut reads_right) = (multiply.x_type().is_some(), multiply.y_type().is_some());
        if product.flipped {
            (reads_left, reads_right) = (reads_right, reads_left);
        }
        let varies = multiply.is_positional() || (reads_left && !left.iso) || (reads_right && !right.iso);
        Ok(Self {
            flipped: product.flipped,
            left: Operand { ty: reads_left.then_some(left.ty), dense: left.is_dense() },
            right: Operand { ty: reads_right.then_some(right.ty), dense: right.is_dense() },
            equal_terms: !varies,
            narrow: is_narrow(left) && is_narrow(right) && Width::holding(places) == Width::W32,
            semiring,
        })
    }

    /// For the transpose of the same product.
    pub fn swapped(&self) -> Self {
        Self { flipped: !self.flipped, left: self.right, right: self.left, ..self.clone() }
    }

    /// Kernels that scatter terms neither count them nor look an index up in a dense operand.
    pub fn for_scattering(&self) -> Self {
        Self { left: Operand { dense: false, ..self.left }, equal_terms: false, ..self.clone() }
    }

    /// What `product.h` needs.
    pub fn prelude(&self) -> Result<Prelude> {
        let Semiring { add, multiply } = &self.semiring;
        // Where the order of the operands cannot matter, both orders share a program.
        let has_order = self.left.ty.is_some() || self.right.ty.is_some() || multiply.is_positional();
        let (x, y, places) = match self.flipped && has_order {
            false => ("left", "right", "ix = i, jx = k, iy = k, jy = j"),
            true => ("right", "left", "ix = j, jx = k, iy = k, jy = i"),
        };
        Ok(Prelude::new()
            .monoid(add)?
            .alias("LeftValue", self.left.ty)?
            .alias("RightValue", self.right.ty)?
            .define("READS_LEFT", self.left.ty.is_some())
            .define("READS_RIGHT", self.right.ty.is_some())
            .define("POSITIONAL", multiply.is_positional())
            .define("EQUAL_TERMS", self.equal_terms)
            .define("FIRST_TERM_DECIDES", add.op.opcode() == BinaryOpcode::Any)
            .define("LEFT_DENSE", self.left.dense)
            .define("RIGHT_DENSE", self.right.dense)
            .define("NARROW", self.narrow)
            .line("LACUNA_FN Z multiply([[maybe_unused]] LeftValue left, [[maybe_unused]] RightValue right,")
            .line("                     i64 i, i64 k, i64 j) {")
            .line(format!("    [[maybe_unused]] i64 {places};"))
            .line(operand("x", multiply.x_type(), x)?)
            .line(operand("y", multiply.y_type(), y)?)
            .line(format!("    return {};", on_gpu(multiply.gpu_expression())?))
            .line("}"))
    }
}

/// The semiring that stands in for any other when the result's value is already known.
pub fn pattern_only() -> Result<Semiring> {
    on_gpu(Semiring::builtin(BinaryOpcode::Any, BinaryOpcode::Pair, Type::BOOL))
}

fn is_narrow(store: &Store) -> bool {
    let width = match &store.pattern {
        Pattern::Hypersparse { indices, .. } | Pattern::Sparse { indices, .. } => indices.width,
        Pattern::Bitmap { .. } | Pattern::Full => Width::W32,
    };
    width == Width::W32 && Width::holding(store.minors.max(store.slots() as u64)) == Width::W32
}
