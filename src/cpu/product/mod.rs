//! Matrix products over a semiring.
//!
//! The kernels find the terms of each entry of the result, and [`sums`] adds them up: in fused loops for the common
//! semirings, and in batches for all others.

mod batched;
mod blocks;
mod dot;
mod gate;
mod gustavson;
mod part;
mod pull;
mod push;
mod row_set;
mod saxpy;
mod spread;
mod sums;

use super::apply::{Map, map_slots};
use super::mask::Mask;
use crate::algebra::Type;
use crate::base::Result;
use crate::storage::{Buffer, Orientation, Pattern, Product, Store, Values, View};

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
    // Casting a small operand beforehand is cheap, and opens the way to the fused loops.
    let cast = |view: &View, to: Option<Type>, partner: &View| match to {
        Some(ty)
            if ty != view.values.ty
                && !view.values.iso
                && view.slots <= partner.slots / 4
                && (method == Method::Dot || std::ptr::eq(view, &problem.left)) =>
        {
            map_slots(view, Map::Cast(ty), ty, Orientation::ByRow).map(|bytes| Some((ty, bytes)))
        }
        _ => Ok(None),
    };
    let (left_type, right_type) = problem.factor_types();
    let casts = [cast(&problem.left, left_type, &problem.right)?, cast(&problem.right, right_type, &problem.left)?];
    let mut problem = *problem;
    for (view, cast) in [&mut problem.left, &mut problem.right].into_iter().zip(&casts) {
        if let Some((ty, bytes)) = cast {
            view.values = Values { ty: *ty, bytes, iso: false };
        }
    }
    sums::run_with_best_sums(&problem, method)
}

impl Problem<'_> {
    fn ty(&self) -> Type {
        self.product.semiring.add.ty()
    }

    /// The bytes that each entry's sum takes: none for an iso result.
    fn sum_size(&self) -> usize {
        if self.product.iso.is_some() { 0 } else { self.ty().size() }
    }

    /// The types that the left and the right operand are read as, if they are read.
    fn factor_types(&self) -> (Option<Type>, Option<Type>) {
        let multiply = &self.product.semiring.multiply;
        match (self.product.iso.is_some(), self.product.flipped) {
            (true, _) => (None, None),
            (_, true) => (multiply.y_type(), multiply.x_type()),
            (_, false) => (multiply.x_type(), multiply.y_type()),
        }
    }

    fn reads_left(&self) -> bool {
        self.factor_types().0.is_some() && !self.left.values.iso
    }

    fn result(&self, shape: (u64, u64), nvals: usize, pattern: Pattern, sums: impl Into<Buffer>) -> Result<Store> {
        let values =
            self.product.iso.as_ref().map_or_else(|| Ok(sums.into()), |value| Buffer::copy_of(value.bytes()))?;
        Ok(Store::new(self.ty(), shape, nvals as u64, pattern, values, self.product.iso.is_some()))
    }
}
