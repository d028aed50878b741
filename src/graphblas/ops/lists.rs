//! Index lists, as callers give them.

use crate::algebra::{Type, TypeCode};
use crate::base::Result;
use crate::cpu::apply::cast;
use crate::cpu::convert::without_iso;
use crate::cpu::ops::picks::{Picks, Stride};
use crate::cpu::ops::rearrange::without_bitmap;
use crate::ensure;
use crate::graphblas::matrix::{MAX_DIMENSION, Matrix};
use crate::graphblas::require_castable;
use crate::storage::{IndexSlice, Indices, Pattern, Width};

pub enum IndexList<'a> {
    All,
    Stride(Stride),
    Array(&'a [u64]),
    /// The first so many elements of a vector's array, which later changes to the vector leave alone.
    Shared(Indices, usize),
}

/// What part of a vector is its list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListPart {
    Values,
    Indices,
    /// Its three values are the first index, the last one and a signed step.
    Stride,
}

impl IndexList<'_> {
    pub fn single(index: u64) -> Self {
        Self::stride(index, index, 1, false)
    }

    /// From `first` up to `last`, or with `backwards` down to it. A step of 0 gives no indices.
    pub fn stride(first: u64, last: u64, step: u64, backwards: bool) -> Self {
        // Whatever lies beyond every dimension is alike, and would overflow.
        let [first, last, step] = [first, last, step].map(|number| number.min(2 * MAX_DIMENSION));
        let distance = if backwards { first.checked_sub(last) } else { last.checked_sub(first) };
        let len = distance.and_then(|distance| distance.checked_div(step)).map_or(0, |steps| steps + 1);
        Self::Stride(Stride { first, step: step.max(1) as i64 * if backwards { -1 } else { 1 }, len })
    }

    pub fn of_vector(vector: &Matrix, part: ListPart) -> Result<Self> {
        let store = without_bitmap(&vector.snapshot()?.store)?;
        let len = store.slots();
        ensure!(part != ListPart::Stride || len == 3, InvalidValue, "a stride has 3 entries, but the list has {len}");
        if len == 0 {
            return Ok(Self::Array(&[]));
        }
        if part == ListPart::Indices {
            return Ok(match store.pattern {
                Pattern::Sparse { indices, .. } | Pattern::Hypersparse { indices, .. } => Self::Shared(indices, len),
                _ => Self::stride(0, store.nvals - 1, 1, false),
            });
        }
        require_castable(store.ty, Type::UINT64, "the index list")?;
        let (ty, width) = match store.ty.code() {
            _ if part == ListPart::Stride => (Type::INT64, Width::W64),
            TypeCode::Uint32 => (store.ty, Width::W32),
            TypeCode::Int64 => (store.ty, Width::W64),
            _ => (Type::UINT64, Width::W64),
        };
        let indices = Indices { buffer: without_iso(&cast(&store, ty)?)?.values, width };
        if part == ListPart::Values {
            return Ok(Self::Shared(indices, len));
        }
        let numbers = indices.host(len)?;
        let step = numbers.get(2) as i64;
        Ok(Self::stride(numbers.get(0), numbers.get(1), step.unsigned_abs(), step < 0))
    }

    /// The picks in a dimension of `limit`, not yet checked against it.
    pub fn picks(&self, limit: u64) -> Result<Picks<'_>> {
        Ok(match self {
            Self::All => Picks::range(0..limit),
            Self::Stride(stride) => Picks::Stride(*stride),
            Self::Array(indices) => Picks::list(IndexSlice::Wide(indices)),
            Self::Shared(indices, len) => Picks::list(indices.host(*len)?),
        })
    }
}
