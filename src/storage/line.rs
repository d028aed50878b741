//! One row or column of a store on the host, read the same way for every format.

use std::ops::Range;

use super::IndexSlice;

/// The slots `start..end` of one line.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub start: usize,
    pub end: usize,
    /// In a dense format, the slot of minor 0.
    pub(super) origin: usize,
    pub(super) indices: Option<IndexSlice<'a>>,
    pub(super) present: Option<&'a [u8]>,
}

impl<'a> Line<'a> {
    pub const EMPTY: Self = Self { start: 0, end: 0, origin: 0, indices: Some(IndexSlice::Narrow(&[])), present: None };

    /// The entries in a range of `indices`, which must be sorted there.
    #[inline(always)]
    pub fn sparse(indices: IndexSlice<'a>, slots: Range<usize>) -> Self {
        Self { start: slots.start, end: slots.end, indices: Some(indices), ..Self::EMPTY }
    }

    /// Some of the line's slots.
    #[inline]
    pub fn part(self, slots: Range<usize>) -> Self {
        Self { start: slots.start, end: slots.end, ..self }
    }

    /// Takes up to `most` slots off the front.
    #[inline]
    pub fn split_off_front(&mut self, most: usize) -> Self {
        let front = self.part(self.start..self.start + self.slots().min(most));
        self.start = front.end;
        front
    }

    /// The number of slots, which for a bitmap counts the empty places too.
    #[inline]
    pub fn slots(&self) -> usize {
        self.end - self.start
    }

    #[inline]
    pub fn is_dense(&self) -> bool {
        self.indices.is_none()
    }

    /// The minors of a line in a sparse format.
    #[inline(always)]
    pub fn sparse_minors(&self) -> Option<IndexSlice<'a>> {
        self.indices.map(|indices| indices.part(self.start..self.end))
    }

    #[inline(always)]
    pub fn minor(&self, slot: usize) -> u64 {
        match self.indices {
            Some(indices) => indices.get(slot),
            None => (slot - self.origin) as u64,
        }
    }

    #[inline(always)]
    pub fn holds(&self, slot: usize) -> bool {
        self.present.is_none_or(|present| present[slot] != 0)
    }

    /// The first slot whose minor is at least `minor`, or the end.
    #[inline(always)]
    pub fn slot_from(&self, minor: u64) -> usize {
        match self.indices {
            Some(indices) => indices.lower_bound(self.start..self.end, minor),
            None => self.origin.saturating_add(minor as usize).max(self.start).min(self.end),
        }
    }

    #[inline(always)]
    fn entry_at(&self, slot: usize, minor: u64) -> Option<usize> {
        (slot < self.end && self.minor(slot) == minor && self.holds(slot)).then_some(slot)
    }

    /// The slot of the entry with this minor, if there is one.
    #[inline(always)]
    pub fn find(&self, minor: u64) -> Option<usize> {
        self.entry_at(self.slot_from(minor), minor)
    }

    /// In a dense format, the slot of a minor.
    #[inline(always)]
    pub fn dense_slot(&self, minor: u64) -> usize {
        self.origin + minor as usize
    }

    /// As [`Self::find`], for minors asked in rising order: drops what lies before `minor`.
    #[inline(always)]
    pub fn seek(&mut self, minor: u64) -> Option<usize> {
        self.start = match self.indices {
            Some(indices) => indices.gallop(self.start..self.end, minor),
            None => self.slot_from(minor),
        };
        self.entry_at(self.start, minor)
    }

    /// The part with minors in the range.
    #[inline(always)]
    pub fn clip(mut self, minors: Range<u64>) -> Self {
        if minors.start > 0 {
            self.start = self.slot_from(minors.start);
        }
        if self.start < self.end && self.minor(self.end - 1) >= minors.end {
            self.end = self.slot_from(minors.end);
        }
        self
    }

    /// The slots that hold an entry, found 64 at a time in a bitmap.
    #[inline]
    pub fn held_slots(self) -> HeldSlots<'a> {
        HeldSlots { present: self.present, unread: self.start..self.end, first: 0, held: 0 }
    }

    /// `(minor, slot)` for each entry, in order. A hot loop should use [`for_entries!`](crate::for_entries).
    #[inline]
    pub fn entries(self) -> Entries<'a> {
        Entries(self)
    }
}

/// Runs `$body` for each entry of a line, in a loop of its own for each format. Unlike a closure, it is always inlined.
#[macro_export]
macro_rules! for_entries {
    ($line:expr, |$minor:pat_param, $slot:pat_param| $body:expr) => {{
        let line: $crate::storage::Line = $line;
        match line.sparse_minors() {
            Some(minors) => $crate::with_indices!(minors, |minors| {
                for (at, &minor) in minors.iter().enumerate() {
                    let ($minor, $slot) = (u64::from(minor), line.start + at);
                    $body;
                }
            }),
            None => {
                for slot in line.held_slots() {
                    let ($minor, $slot) = (line.minor(slot), slot);
                    $body;
                }
            }
        }
    }};
}

pub struct HeldSlots<'a> {
    present: Option<&'a [u8]>,
    unread: Range<usize>,
    /// The slots still to give are `first` plus the position of each one in `held`.
    first: usize,
    held: u64,
}

impl Iterator for HeldSlots<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let Some(present) = self.present else { return self.unread.next() };
        while self.held == 0 {
            if self.unread.is_empty() {
                return None;
            }
            (self.first, self.held) = (self.unread.start, pack_bits(&present[self.unread.clone()]));
            self.unread.start += u64::BITS as usize;
        }
        let slot = self.first + self.held.trailing_zeros() as usize;
        self.held &= self.held - 1;
        Some(slot)
    }
}

/// Up to the first 64 of `bytes`, each 0 or 1, as bits.
#[inline]
pub fn pack_bits(bytes: &[u8]) -> u64 {
    // The product carries the low bit of each of eight bytes into the top byte.
    let pack = |eight: [u8; 8]| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    match bytes.first_chunk::<64>() {
        Some(whole) => whole.as_chunks().0.iter().rev().fold(0, |word, &eight| word << 8 | pack(eight)),
        None => bytes.iter().rev().fold(0, |word, &byte| word << 1 | u64::from(byte)),
    }
}

pub struct Entries<'a>(Line<'a>);

impl Iterator for Entries<'_> {
    type Item = (u64, usize);

    #[inline(always)]
    fn next(&mut self) -> Option<(u64, usize)> {
        let line = &mut self.0;
        while line.start < line.end {
            let slot = line.start;
            line.start += 1;
            if line.holds(slot) {
                return Some((line.minor(slot), slot));
            }
        }
        None
    }

    #[inline(always)]
    fn fold<B, F: FnMut(B, (u64, usize)) -> B>(self, initial: B, step: F) -> B {
        let (mut step, mut folded) = (step, initial);
        for_entries!(self.0, |minor, slot| folded = step(folded, (minor, slot)));
        folded
    }
}
