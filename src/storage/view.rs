//! Reading a store on the host, the same way for every format.

use std::ops::Range;

use super::{IndexSlice, Line, Pattern, Store};
use crate::algebra::{Type, Value};
use crate::base::Result;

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
    #[inline]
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

impl Store {
    /// The value at a place, found without the cost of a whole view. The arrays are brought to the host if need be.
    #[inline(always)]
    pub fn entry(&self, major: u64, minor: u64) -> Result<Option<&[u8]>> {
        let slot = match &self.pattern {
            Pattern::Sparse { offsets, indices } => {
                let (offsets, indices) = (offsets.host(self.lines() + 1)?, indices.host(self.slots())?);
                Line::sparse(indices, offsets.get(major as usize) as usize..offsets.get(major as usize + 1) as usize)
                    .find(minor)
            }
            Pattern::Hypersparse { .. } => self.view()?.find(major, minor),
            Pattern::Bitmap { present } => {
                let slot = (major * self.minors + minor) as usize;
                (present.host()?.as_slice::<u8>()[slot] != 0).then_some(slot)
            }
            Pattern::Full => Some(major.wrapping_mul(self.minors).wrapping_add(minor) as usize),
        };
        let values = Values { ty: self.ty, bytes: self.values.host()?.as_slice(), iso: self.iso };
        Ok(slot.map(|slot| values.at(slot)))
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
    #[inline(always)]
    pub fn start(&self, line: usize) -> usize {
        match self.offsets {
            Some(offsets) => offsets.get(line) as usize,
            // A store with more places than can be numbered is iso, so any slot will do.
            None if self.slots == usize::MAX => 0,
            None => line * self.minors as usize,
        }
    }

    #[inline(always)]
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
    #[inline(always)]
    pub fn line_at(&self, major: u64) -> Line<'a> {
        let line = if self.list.is_some() { self.listed_line(major) } else { major as usize };
        if line < self.lines { self.line(line) } else { Line::EMPTY }
    }

    /// The stored line with this major, or else the number of lines.
    fn listed_line(&self, major: u64) -> usize {
        Some(self.line_from(major)).filter(|&line| line < self.lines && self.major(line) == major).unwrap_or(self.lines)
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
    #[inline]
    pub fn lines_in(&self, slots: Range<usize>) -> LinesIn<'a> {
        let lines = match slots.is_empty() {
            true => 0..0,
            false if slots.len() == self.slots => 0..self.lines,
            false => self.line_of_slot(slots.start)..self.line_of_slot(slots.end - 1) + 1,
        };
        LinesIn { view: *self, lines, slots }
    }
}

pub struct LinesIn<'a> {
    view: View<'a>,
    lines: Range<usize>,
    slots: Range<usize>,
}

impl<'a> Iterator for LinesIn<'a> {
    type Item = (u64, Line<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let line = self.lines.next()?;
        let whole = self.view.line(line);
        Some((self.view.major(line), whole.part(whole.start.max(self.slots.start)..whole.end.min(self.slots.end))))
    }
}
