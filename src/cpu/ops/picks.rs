//! The rows or columns that an index list picks.

use std::ops::Range;

use crate::algebra::Type;
use crate::base::{Array, Result, threads};
use crate::cpu::build::{Duplicates, Tuples, build};
use crate::storage::{IndexSlice, Orientation, Store, Values};
use crate::{ensure, with_indices};

/// The indices `first`, `first + step`, and so on. The step is not 0.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    pub first: u64,
    pub step: i64,
    pub len: u64,
}

impl Stride {
    #[inline(always)]
    pub fn get(self, position: u64) -> u64 {
        self.first.wrapping_add_signed(self.step.wrapping_mul(position as i64))
    }

    /// The least range that holds every index.
    #[inline]
    pub fn extent(self) -> Range<u64> {
        match self.len {
            0 => 0..0,
            len if self.step > 0 => self.first..self.get(len - 1) + 1,
            len => self.get(len - 1)..self.first + 1,
        }
    }

    /// The position of an index that lies within the extent, if it is picked.
    #[inline(always)]
    pub fn position_of(self, index: u64) -> Option<u64> {
        match (index.abs_diff(self.first), self.step.unsigned_abs()) {
            (distance, 1) => Some(distance),
            (distance, step) => (distance % step == 0).then_some(distance / step),
        }
    }

    pub fn part(self, positions: &Range<u64>) -> Self {
        Self { first: self.get(positions.start), step: self.step, len: positions.end - positions.start }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Picks<'a> {
    Stride(Stride),
    /// `rising` is true only if each index is greater than the one before.
    List {
        indices: IndexSlice<'a>,
        rising: bool,
    },
}

/// The majors and the minors of a submatrix.
pub type Block<'a> = (Picks<'a>, Picks<'a>);

pub fn shape_of((majors, minors): Block) -> (u64, u64) {
    (majors.len(), minors.len())
}

/// Whether the block is the whole of a matrix of this shape, in order.
pub fn covers((majors, minors): Block, shape: (u64, u64)) -> bool {
    majors.is_all(shape.0) && minors.is_all(shape.1)
}

impl<'a> Picks<'a> {
    pub fn range(range: Range<u64>) -> Self {
        Self::Stride(Stride { first: range.start, step: 1, len: range.end - range.start })
    }

    pub fn list(indices: IndexSlice<'a>) -> Self {
        Self::List { indices, rising: false }
    }

    pub fn len(self) -> u64 {
        match self {
            Self::Stride(stride) => stride.len,
            Self::List { indices, .. } => indices.len() as u64,
        }
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, position: u64) -> u64 {
        match self {
            Self::Stride(stride) => stride.get(position),
            Self::List { indices, .. } => indices.get(position as usize),
        }
    }

    pub fn is_all(self, limit: u64) -> bool {
        matches!(self, Self::Stride(Stride { first: 0, step: 1, len }) if len == limit)
    }

    pub fn is_rising(self) -> bool {
        match self {
            Self::Stride(stride) => stride.step > 0,
            Self::List { rising, .. } => rising,
        }
    }

    /// For rising picks.
    #[inline]
    pub fn contains(self, index: u64) -> bool {
        match self {
            Self::Stride(stride) => stride.extent().contains(&index) && stride.position_of(index).is_some(),
            Self::List { indices, .. } => {
                let position = indices.lower_bound(0..indices.len(), index);
                position < indices.len() && indices.get(position) == index
            }
        }
    }

    /// The same picks in their simplest form, if every index is below `limit`.
    pub fn checked(self, limit: u64) -> Result<Self> {
        let Some(last) = self.len().checked_sub(1) else { return Ok(Self::range(0..0)) };
        let (greatest, rising) = match self {
            Self::Stride(stride) => (stride.extent().end - 1, stride.step > 0 || last == 0),
            Self::List { indices, .. } => with_indices!(indices, |indices| survey(indices))?,
        };
        ensure!(greatest < limit, IndexOutOfBounds, "index {greatest} out of bounds, must be < {limit}");
        Ok(match self {
            _ if rising && greatest - self.get(0) == last => Self::range(self.get(0)..greatest + 1),
            Self::Stride(_) => self,
            Self::List { indices, .. } => Self::List { indices, rising },
        })
    }
}

/// The greatest index, and whether the indices rise.
fn survey<I: Copy + Ord + Default + Sync + Into<u64>>(indices: &[I]) -> Result<(u64, bool)> {
    let tasks = threads::task_count(indices.len() / 2);
    let parts = threads::try_map(tasks, |task| {
        let share = threads::share(indices.len(), task, tasks);
        let part = &indices[share.start.saturating_sub(1)..share.end];
        let rising = part.is_sorted_by(|before, after| before < after);
        let greatest = if rising { part.last().copied() } else { part.iter().copied().reduce(I::max) };
        Ok((greatest.unwrap_or_default().into(), rising))
    })?;
    Ok(parts.into_iter().fold((0, true), |all, part| (part.0.max(all.0), part.1 & all.1)))
}

/// Checked picks put in rising order. Of equal indices the last one counts.
pub enum Ordered<'a> {
    Unchanged(Picks<'a>),
    Reversed(Stride),
    /// A vector with each index's position as its entry.
    Sorted(Store),
}

impl<'a> Ordered<'a> {
    pub fn new(picks: Picks<'a>, limit: u64) -> Result<Self> {
        Ok(match picks {
            _ if picks.is_rising() => Self::Unchanged(picks),
            Picks::Stride(stride) => Self::Reversed(stride),
            Picks::List { indices, .. } => {
                let positions = Array::from_fn(indices.len(), |position| position as u64)?;
                let values = Values { ty: Type::UINT64, bytes: bytemuck::cast_slice(&positions), iso: false };
                let tuples = Tuples { majors: None, minors: indices, values };
                Self::Sorted(build((1, limit), Orientation::ByCol, &tuples, Duplicates::KeepLast, values.ty)?)
            }
        })
    }

    /// The rising indices, and the position that each had.
    pub fn indices_and_positions(&self) -> Result<(Picks<'_>, Picks<'_>)> {
        Ok(match *self {
            Self::Unchanged(picks) => (picks, Picks::range(0..picks.len())),
            Self::Reversed(stride @ Stride { step, len, .. }) => (
                Picks::Stride(Stride { first: stride.get(len - 1), step: -step, len }),
                Picks::Stride(Stride { first: len - 1, step: -1, len }),
            ),
            Self::Sorted(ref store) => {
                let view = store.view()?;
                let indices = view.indices.map(|indices| Picks::List { indices, rising: true });
                let positions = IndexSlice::Wide(bytemuck::cast_slice(view.values.bytes));
                (indices.unwrap_or(Picks::range(0..view.minors)), Picks::list(positions))
            }
        })
    }
}
