//! Reading a store on the host, the same way for every format.

use std::ops::Range;

use super::{IndexSlice, Pattern, Store};
use crate::algebra::{Type, Value};
use crate::base::Result;
use crate::with_indices;

#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub ty: Type,
    pub bytes: &'a [u8],
    pub iso: bool,
}

impl<'a> Values<'a> {
    /// `value` in every slot.
    pub fn constant(value: &'a Value) -> Self {
        Self { ty: value.ty(), bytes: value.bytes(), iso: true }
    }

    #[inline]
    pub fn at(&self, slot: usize) -> &'a [u8] {
        let size = self.ty.size();
        &self.bytes[if self.iso { 0 } else { slot * size }..][..size]
    }

    pub fn value(&self, slot: usize) -> Value {
        Value::from_bytes(self.ty, self.at(slot))
    }

    pub fn iso_value(&self) -> Option<Value> {
        self.iso.then(|| self.value(0))
    }
}

/// A store's host arrays. Stored lines are numbered `0..lines`, in order of their major index.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub majors: u64,
    pub minors: u64,
    pub nvals: u64,
    pub lines: usize,
    pub slots: usize,
    pub list: Option<IndexSlice<'a>>,
    pub offsets: Option<IndexSlice<'a>>,
    pub indices: Option<IndexSlice<'a>>,
    pub present: Option<&'a [u8]>,
    pub values: Values<'a>,
}

impl Store {
    /// Brings the arrays to the host if they are not there.
    pub fn view(&self) -> Result<View<'_>> {
        let (lines, slots) = (self.lines(), self.slots());
        let (mut list, mut offsets, mut indices, mut present) = (None, None, None, None);
        if let Pattern::Hypersparse { list: stored, .. } = &self.pattern {
            list = Some(stored.host(lines)?);
        }
        match &self.pattern {
            Pattern::Hypersparse { offsets: starts, indices: minors, .. }
            | Pattern::Sparse { offsets: starts, indices: minors } => {
                (offsets, indices) = (Some(starts.host(lines + 1)?), Some(minors.host(slots)?));
            }
            Pattern::Bitmap { present: bitmap } => present = Some(&bitmap.host()?.as_slice()[..slots]),
            Pattern::Full => {}
        }
        let bytes = &self.values.host()?.as_slice()[..if self.iso { 1 } else { slots } * self.ty.size()];
        let values = Values { ty: self.ty, bytes, iso: self.iso };
        let Self { majors, minors, nvals, .. } = *self;
        Ok(View { majors, minors, nvals, lines, slots, list, offsets, indices, present, values })
    }
}

impl<'a> View<'a> {
    pub fn shape(&self) -> (u64, u64) {
        (self.majors, self.minors)
    }

    pub fn is_dense(&self) -> bool {
        self.indices.is_none()
    }

    #[inline]
    pub fn major(&self, line: usize) -> u64 {
        self.list.map_or(line as u64, |list| list.get(line))
    }

    /// The first slot of a stored line, or for `self.lines` the number of slots.
    #[inline]
    pub fn start(&self, line: usize) -> usize {
        match self.offsets {
            Some(offsets) => offsets.get(line) as usize,
            // A store with more places than can be numbered is iso, so any slot will do.
            None if self.slots == usize::MAX => 0,
            None => line * self.minors as usize,
        }
    }

    #[inline]
    pub fn line(&self, line: usize) -> Line<'a> {
        let start = self.start(line);
        let end = self.offsets.map_or(start + self.minors as usize, |offsets| offsets.get(line + 1) as usize);
        Line { start, end, origin: start, indices: self.indices, present: self.present }
    }

    /// The first stored line whose major is at least `major`.
    #[inline]
    pub fn line_from(&self, major: u64) -> usize {
        self.list.map_or(major.min(self.majors) as usize, |list| list.lower_bound(0..self.lines, major))
    }

    /// The line with this major, empty if it is not stored.
    #[inline]
    pub fn line_at(&self, major: u64) -> Line<'a> {
        let line = self.line_from(major);
        if line < self.lines && self.major(line) == major { self.line(line) } else { Line::EMPTY }
    }

    /// The stored line that holds `slot`.
    pub fn line_of_slot(&self, slot: usize) -> usize {
        match self.offsets {
            Some(offsets) => offsets.lower_bound(0..self.lines + 1, slot as u64 + 1) - 1,
            None => slot / self.minors as usize,
        }
    }

    /// The slot of the entry at a place, if there is one.
    #[inline]
    pub fn find(&self, major: u64, minor: u64) -> Option<usize> {
        self.line_at(major).find(minor)
    }

    /// The lines that overlap a range of slots, cut to it, each with its major.
    pub fn lines_in(&self, slots: Range<usize>) -> impl Iterator<Item = (u64, Line<'a>)> + use<'a> {
        let view = *self;
        let lines =
            if slots.is_empty() { 0..0 } else { view.line_of_slot(slots.start)..view.line_of_slot(slots.end - 1) + 1 };
        lines.map(move |line| {
            let whole = view.line(line);
            (view.major(line), Line { start: whole.start.max(slots.start), end: whole.end.min(slots.end), ..whole })
        })
    }
}

/// The slots `start..end` of one line.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub start: usize,
    pub end: usize,
    /// In a dense format, the slot of minor 0.
    origin: usize,
    indices: Option<IndexSlice<'a>>,
    present: Option<&'a [u8]>,
}

impl<'a> Line<'a> {
    pub const EMPTY: Self = Self { start: 0, end: 0, origin: 0, indices: Some(IndexSlice::Narrow(&[])), present: None };

    /// The entries in a range of `indices`, which must be sorted there.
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
    #[inline]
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
    #[inline]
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
    #[inline]
    pub fn find(&self, minor: u64) -> Option<usize> {
        self.entry_at(self.slot_from(minor), minor)
    }

    /// In a dense format, the slot of a minor.
    #[inline(always)]
    pub fn dense_slot(&self, minor: u64) -> usize {
        self.origin + minor as usize
    }

    /// As [`Self::find`], for minors asked in rising order: drops what lies before `minor`.
    #[inline]
    pub fn seek(&mut self, minor: u64) -> Option<usize> {
        self.start = match self.indices {
            Some(indices) => indices.gallop(self.start..self.end, minor),
            None => self.slot_from(minor),
        };
        self.entry_at(self.start, minor)
    }

    /// The part with minors in the range.
    #[inline]
    pub fn clip(mut self, minors: Range<u64>) -> Self {
        if minors.start > 0 {
            self.start = self.slot_from(minors.start);
        }
        if self.start < self.end && self.minor(self.end - 1) >= minors.end {
            self.end = self.slot_from(minors.end);
        }
        self
    }

    /// `(minor, slot)` for each entry, in order. Consuming it with `for_each` or `fold` takes the choice of format
    /// out of the loop.
    #[inline]
    pub fn entries(self) -> Entries<'a> {
        Entries(self)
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
        let Self(line) = self;
        let slots = line.start..line.end;
        match line.sparse_minors() {
            Some(minors) => with_indices!(minors, |minors| {
                minors.iter().map(|&minor| u64::from(minor)).zip(slots).fold(initial, step)
            }),
            None => {
                let held = slots.filter(|&slot| line.holds(slot));
                held.map(|slot| ((slot - line.origin) as u64, slot)).fold(initial, step)
            }
        }
    }
}
