//! Matrix products over a semiring.
//!
//! [`dot`] and [`saxpy`] find the terms of each entry of the result, and [`sums`] adds them up: in fused loops for
//! the common semirings, and in batches for all others.

mod batched;
mod dot;
mod part;
mod saxpy;
mod sums;
mod table;

use super::mask::Mask;
use crate::base::Result;
use crate::storage::{Product, Store, View};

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
