//! A bit for each slot of one batch-sized piece of a dense store, so that formats and masks combine without branches.

use std::ops::{BitAnd, BitOr, Range};

use super::batch::BATCH;
use super::mask::Mask;
use crate::storage::pack_bits;

const WORD: usize = u64::BITS as usize;

#[derive(Clone, Copy, Default)]
pub struct Flags([u64; BATCH / WORD]);

impl Flags {
    /// The slots of a piece that hold an entry: with no bitmap, all of them.
    #[inline]
    pub fn held(present: Option<&[u8]>, piece: &Range<usize>) -> Self {
        Self(std::array::from_fn(|at| match (present, piece.len().saturating_sub(at * WORD)) {
            (_, 0) => 0,
            (Some(present), _) => pack_bits(&present[piece.start + at * WORD..piece.end]),
            (None, left) => u64::MAX >> WORD.saturating_sub(left),
        }))
    }

    /// The slots of a piece that a dense mask allows.
    #[inline]
    pub fn allowed(mask: &Mask, piece: &Range<usize>) -> Self {
        let mut truths = Self::held(mask.view.present, piece);
        if !mask.structural {
            let held = truths;
            held.for_each(|at| truths.0[at / WORD] ^= u64::from(!mask.is_true(piece.start + at)) << (at % WORD));
        }
        if mask.complement { Self::held(None, piece).without(truths) } else { truths }
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & !other.0[at]))
    }

    #[inline]
    pub fn count(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Visits the position of each flag that is set.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        for (at, mut word) in self.0.into_iter().enumerate() {
            while word != 0 {
                visit(at * WORD + word.trailing_zeros() as usize);
                word &= word - 1;
            }
        }
    }

    /// The positions of the flags that are set, counted from `first`.
    pub fn list(self, first: usize, room: &mut [usize; BATCH]) -> &[usize] {
        let mut len = 0;
        self.for_each(|at| (room[len % BATCH], len) = (first + at, len + 1));
        &room[..len]
    }

    /// Writes the flags as a bitmap's bytes.
    pub fn unpack(self, present: &mut [u8]) {
        // The product copies the byte to each of eight; each keeps its own bit, which the sum carries to the top.
        let spread = |bits: u8| {
            let own = u64::from(bits).wrapping_mul(0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
            ((own + 0x7f7f_7f7f_7f7f_7f7f) >> 7 & 0x0101_0101_0101_0101).to_le_bytes()
        };
        let bytes: [[u8; 8]; BATCH / 8] = std::array::from_fn(|at| spread(self.0[at / 8].to_le_bytes()[at % 8]));
        present.copy_from_slice(&bytes.as_flattened()[..present.len()]);
    }
}

impl BitAnd for Flags {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }
}
