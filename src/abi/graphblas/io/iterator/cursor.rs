//! Moving an attached iterator, by line or by entry.

use super::layout::{Attachment, GxB_Iterator, Position};
use crate::abi::graphblas::GrB_Info::{self, GrB_NO_VALUE, GrB_SUCCESS, GxB_EXHAUSTED};
use crate::abi::graphblas::constants::{GxB_HYPERSPARSE, GxB_SPARSE};
use crate::base::threads::first_where;

/// An iterator whose matrix has not changed since it was attached.
pub struct Cursor<'a> {
    pub at: &'a mut Position,
    arrays: Attachment,
}

impl Cursor<'_> {
    /// # Safety
    /// `iterator` must be null, new, or attached to a matrix that has not changed since.
    #[inline(always)]
    pub unsafe fn of(iterator: GxB_Iterator) -> Option<Self> {
        // SAFETY: passed on to the caller.
        (!iterator.is_null()).then(|| unsafe { Self { arrays: Attachment::read(iterator), at: &mut *iterator.cast() } })
    }

    /// The first slot of a stored line, or for `anvec` the number of slots.
    #[inline(always)]
    fn start(&self, line: i64) -> i64 {
        // SAFETY: there is one more offset than there are stored lines.
        let offset = unsafe { self.arrays.offsets.get(line.min(self.at.anvec)) };
        // Only an iso full matrix has more places than can be numbered, and there any slot will do.
        offset.unwrap_or_else(|| line.saturating_mul(self.at.avlen).min(i64::MAX - self.at.avlen))
    }

    #[inline(always)]
    fn enter(&mut self, line: i64) {
        let start = self.start(line);
        let end = if self.is_dense() { start + self.at.avlen } else { self.start(line + 1) };
        (self.at.k, self.at.pstart, self.at.pend) = (line, start, end);
    }

    #[inline(always)]
    fn is_dense(&self) -> bool {
        self.arrays.sparsity > GxB_SPARSE
    }

    /// Moves to the first entry from the current slot on, and tells whether there is one before `end`.
    #[inline(always)]
    fn skip_to_entry(&mut self, end: i64) -> bool {
        let present = self.arrays.present;
        // SAFETY: `end` is at most the number of slots.
        while !present.is_null() && self.at.p < end && unsafe { *present.offset(self.at.p as isize) } == 0 {
            self.at.p += 1;
        }
        self.at.p < end
    }

    #[inline(always)]
    pub fn settle_in_line(&mut self) -> GrB_Info {
        if self.skip_to_entry(self.at.pend) { GrB_SUCCESS } else { GrB_NO_VALUE }
    }

    #[inline(always)]
    pub fn next_in_line(&mut self) -> GrB_Info {
        self.at.p = self.at.p.saturating_add(1);
        self.settle_in_line()
    }

    #[inline(always)]
    pub fn seek_stored_line(&mut self, line: u64) -> GrB_Info {
        if line >= self.at.anvec as u64 {
            (self.at.pstart, self.at.pend, self.at.p, self.at.k) = (0, 0, 0, self.at.anvec);
            return GxB_EXHAUSTED;
        }
        self.enter(line as i64);
        self.at.p = self.at.pstart;
        self.settle_in_line()
    }

    #[inline(always)]
    pub fn next_line(&mut self) -> GrB_Info {
        self.seek_stored_line(self.at.k as u64 + 1)
    }

    /// Moves to the first stored line whose major is at least `major`.
    pub fn seek_major(&mut self, major: u64) -> GrB_Info {
        let lines = 0..self.at.anvec as usize;
        let is_listed = self.arrays.sparsity == GxB_HYPERSPARSE;
        let line =
            if is_listed { first_where(lines, |line| self.major_of(line as i64) >= major) as u64 } else { major };
        self.seek_stored_line(line)
    }

    /// For a vector, whose one line is always the current one.
    #[inline(always)]
    pub fn seek_slot(&mut self, slot: u64) -> GrB_Info {
        self.at.p = slot.min(self.at.pmax as u64) as i64;
        if self.skip_to_entry(self.at.pmax) { GrB_SUCCESS } else { GxB_EXHAUSTED }
    }

    /// Moves to the first entry from `slot` on, and into its line.
    #[inline(always)]
    pub fn seek_entry(&mut self, slot: u64) -> GrB_Info {
        let found = self.seek_slot(slot);
        let Position { p, pstart, pend, k, anvec, avlen, .. } = *self.at;
        if found == GrB_SUCCESS && !(pstart..pend).contains(&p) {
            let holds_or_follows = |line: usize| self.start(line as i64 + 1) > p;
            self.enter(match self.is_dense() {
                true => p / avlen,
                false if p == pend && p > 0 && holds_or_follows(k as usize + 1) => k + 1,
                false => first_where(0..anvec as usize, holds_or_follows) as i64,
            });
        }
        found
    }

    #[inline(always)]
    fn major_of(&self, line: i64) -> u64 {
        // SAFETY: the line is a stored one.
        (if line < self.at.anvec { unsafe { self.arrays.list.get(line) }.unwrap_or(line) } else { self.at.avdim })
            as u64
    }

    #[inline(always)]
    pub fn major(&self) -> u64 {
        self.major_of(self.at.k)
    }

    /// The minor of the current entry. In a dense format it counts from the slot `origin`.
    #[inline(always)]
    pub fn minor_from(&self, origin: i64) -> u64 {
        // SAFETY: the slot is checked to be one of the matrix's.
        let index = (self.at.p < self.at.pmax).then(|| unsafe { self.arrays.indices.get(self.at.p) });
        index.flatten().unwrap_or(self.at.p - origin) as u64
    }

    #[inline(always)]
    pub fn minor(&self) -> u64 {
        self.minor_from(self.at.pstart)
    }

    pub fn row_and_column(&self) -> (u64, u64) {
        if self.arrays.by_col { (self.minor(), self.major()) } else { (self.major(), self.minor()) }
    }

    /// The bytes of the current value, which are none if the iterator is at no slot.
    #[inline(always)]
    pub fn value(&self) -> &[u8] {
        let Attachment { values, type_size, iso, .. } = self.arrays;
        let slot = if iso { 0 } else { self.at.p };
        if slot >= self.at.pmax {
            return &[];
        }
        // SAFETY: the slot is one of the matrix's.
        unsafe { std::slice::from_raw_parts(values.cast::<u8>().add(slot as usize * type_size), type_size) }
    }
}
