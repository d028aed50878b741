//! Matrix products over a semiring.
//!
//! Four kernels find the terms of each entry of the result, and [`sums`] adds them up: in fused loops for the common
//! semirings, and in batches for all others.

mod batched;
mod dot;
mod gustavson;
mod part;
mod pull;
mod push;
mod row_set;
mod saxpy;
mod sums;

use super::mask::Mask;
use crate::algebra::Type;
use crate::base::Result;
use crate::storage::{Buffer, Pattern, Product, Store, View};

/// The operands of a product. The mask has the shape of the result, which holds only entries that it allows.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub left: View<'a>,
    pub right: View<'a>,
    pub mask: Option<Mask<'a>>,
    pub product: &'a Product,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// `right` holds a line for each minor of the result.
    Dot,
    /// `right` holds a line for each minor of `left`.
    Saxpy,
}

pub fn multiply(problem: &Problem, method: Method) -> Result<Store> {
    sums::run_with_best_sums(problem, method)
}

impl Problem<'_> {
    fn ty(&self) -> Type {
        self.product.semiring.add.ty()
    }

    /// The bytes that each entry's sum takes: none for an iso result.
    fn sum_size(&self) -> usize {
        if self.product.iso.is_some() { 0 } else { self.ty().size() }
    }

    fn reads_left(&self) -> bool {
        let multiply = &self.product.semiring.multiply;
        let read_as = if self.product.flipped { multiply.y_type() } else { multiply.x_type() };
        read_as.is_some() && self.product.iso.is_none() && !self.left.values.iso
    }

    fn result(&self, shape: (u64, u64), nvals: usize, pattern: Pattern, sums: impl Into<Buffer>) -> Result<Store> {
        let values =
            self.product.iso.as_ref().map_or_else(|| Ok(sums.into()), |value| Buffer::copy_of(value.bytes()))?;
        Ok(Store::new(self.ty(), shape, nvals as u64, pattern, values, self.product.iso.is_some()))
    }
}
