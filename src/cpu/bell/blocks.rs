//! The blocks in each block row of op(A).

use std::slice;

use crate::base::{Array, Result};
use crate::storage::bell::{Block, Blocked, product_of};

pub enum Blocks<'a> {
    Rows(Slots<'a>),
    /// For a transposed A: each batch's blocks, listed by block column.
    Columns {
        per_batch: usize,
        ends: Array<usize>,
        blocks: Array<Block>,
    },
}

pub struct Slots<'a> {
    a: &'a Blocked,
    narrow: &'a [i32],
    wide: &'a [i64],
}

impl Slots<'_> {
    /// The block column and the position of the values for each slot, less padding and indices out of range.
    fn of_row(&self, batch: usize, block_row: usize) -> impl Iterator<Item = (usize, usize)> {
        let (indices, values, block_cols) = (self.a.index_strides(), self.a.value_strides(), self.a.block_cols());
        (0..self.a.slots).filter_map(move |slot| {
            let at = indices.at(batch, block_row, slot);
            let index = if self.a.wide_indices { self.wide[at] } else { self.narrow[at].into() };
            let column = index.wrapping_sub(self.a.base.into()) as usize;
            (column < block_cols).then(|| (column, values.at(batch, block_row, slot)))
        })
    }

    /// Calls `visit` with each block of the transpose, and the number of its list.
    fn for_each_transposed(&self, mut visit: impl FnMut(usize, Block)) {
        let a = self.a;
        for batch in 0..a.batches {
            for block_row in 0..a.block_rows() {
                for (column, values) in self.of_row(batch, block_row) {
                    visit(batch * a.block_cols() + column, Block { values, first_k: block_row * a.block });
                }
            }
        }
    }
}

impl<'a> Blocks<'a> {
    /// # Safety
    /// The indices of `a` must be host memory, and at least one.
    pub unsafe fn new(a: &'a Blocked, transpose: bool) -> Result<Self> {
        // SAFETY: the caller's promise.
        let slots = unsafe {
            match a.wide_indices {
                true => Slots { a, narrow: &[], wide: slice::from_raw_parts(a.indices.0.cast(), a.index_count()) },
                false => Slots { a, narrow: slice::from_raw_parts(a.indices.0.cast(), a.index_count()), wide: &[] },
            }
        };
        if !transpose {
            return Ok(Self::Rows(slots));
        }
        let mut ends = Array::<usize>::scratch(product_of([a.batches, a.block_cols()]))?;
        slots.for_each_transposed(|list, _| ends[list] += 1);
        let total = ends.iter_mut().fold(0, |begin, count| begin + std::mem::replace(count, begin));
        let mut blocks = Array::workspace(total)?;
        slots.for_each_transposed(|list, block| {
            blocks[ends[list]] = block;
            ends[list] += 1;
        });
        Ok(Self::Columns { per_batch: if a.batches > 1 { a.block_cols() } else { 0 }, ends, blocks })
    }

    /// The length of the list that [`Self::of_row`] must be lent.
    pub fn room_needed(&self) -> usize {
        match self {
            Self::Rows(slots) => slots.a.slots,
            Self::Columns { .. } => 0,
        }
    }

    pub fn of_row<'b>(&'b self, batch: usize, block_row: usize, room: &'b mut [Block]) -> &'b [Block] {
        match self {
            Self::Rows(slots) => {
                let mut count = 0;
                for (column, values) in slots.of_row(batch, block_row) {
                    room[count] = Block { values, first_k: column * slots.a.block };
                    count += 1;
                }
                &room[..count]
            }
            Self::Columns { per_batch, ends, blocks } => {
                let list = batch * per_batch + block_row;
                &blocks[list.checked_sub(1).map_or(0, |previous| ends[previous])..ends[list]]
            }
        }
    }
}
