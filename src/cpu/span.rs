//! Cutting the places of a matrix into spans of equal work. A span may start and end inside a line, so one long line,
//! such as a vector, is shared between threads too.

use std::ops::Range;

use crate::base::{Result, threads};
use crate::ensure;
use crate::storage::{Line, View};

/// No machine holds this many entries; only an iso full matrix can claim to.
const MOST_SLOTS: usize = 1 << 42;

/// The places from `start` up to `end`, in `(major, minor)` order.
pub type Span = Range<(u64, u64)>;

pub const EVERYWHERE: Span = (0, 0)..(u64::MAX, 0);

/// Refuses at once a walk over more slots than any result could hold.
pub fn require_walkable(slots: usize) -> Result<()> {
    ensure!(slots <= MOST_SLOTS, OutOfMemory, "out of memory: the operation would visit over 2^42 entries");
    Ok(())
}

/// Spans that cover operands of one shape, each with about the same number of their slots.
pub fn spans(operands: &[&View]) -> Result<Vec<Span>> {
    let total = operands.iter().fold(0, |total: usize, view| total.saturating_add(view.slots));
    require_walkable(total)?;
    let tasks = threads::task_count(total.saturating_mul(4));
    if tasks == 1 {
        return Ok(vec![EVERYWHERE]);
    }
    let mut cuts = vec![EVERYWHERE.start];
    for view in operands.iter().filter(|view| view.slots > 0) {
        let parts = (tasks * view.slots).div_ceil(total);
        cuts.extend((1..parts).map(|part| {
            let slot = threads::share(view.slots, part, parts).start;
            let line = view.line_of_slot(slot);
            (view.major(line), view.line(line).minor(slot))
        }));
    }
    cuts.sort_unstable();
    cuts.push(EVERYWHERE.end);
    Ok(cuts.windows(2).map(|pair| pair[0]..pair[1]).collect())
}

/// The slots of a span in a dense store of this shape.
pub fn dense_slots(span: &Span, (majors, minors): (u64, u64)) -> Range<usize> {
    let slot_of = |(major, minor): (u64, u64)| major.min(majors).saturating_mul(minors).saturating_add(minor) as usize;
    slot_of(span.start)..slot_of(span.end)
}

/// Steps through the lines of one operand within a span.
pub struct Cursor<'a> {
    view: &'a View<'a>,
    span: Span,
    lines: Range<usize>,
}

impl<'a> Cursor<'a> {
    pub fn new(view: &'a View<'a>, span: &Span) -> Self {
        let lines = view.line_from(span.start.0)..view.line_from(span.end.0.saturating_add(1));
        Self { view, span: span.clone(), lines }
    }

    /// The major of the next stored line.
    #[inline(always)]
    pub fn peek(&self) -> Option<u64> {
        (!self.lines.is_empty() && self.view.slots > 0).then(|| self.view.major(self.lines.start))
    }

    /// The line with this major, cut to the span, and empty if it is not stored. Majors must be asked in rising order.
    #[inline(always)]
    pub fn line_at(&mut self, major: u64) -> Line<'a> {
        self.lines.start = match self.view.list {
            Some(list) => list.gallop(self.lines.clone(), major),
            None => major as usize,
        };
        if self.peek() != Some(major) {
            return Line::EMPTY;
        }
        let line = self.view.line(self.lines.start);
        self.lines.start += 1;
        let Span { start, end } = self.span;
        if major != start.0 && major != end.0 {
            return line;
        }
        line.clip(if major == start.0 { start.1 } else { 0 }..if major == end.0 { end.1 } else { u64::MAX })
    }
}

impl<'a> Iterator for Cursor<'a> {
    type Item = (u64, Line<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.peek().map(|major| (major, self.line_at(major)))
    }
}

/// Each major in the span that either operand stores, with both operands' lines.
pub fn line_pairs<'a>(
    left: &'a View<'a>,
    right: &'a View<'a>,
    span: &Span,
) -> impl Iterator<Item = (u64, Line<'a>, Line<'a>)> + use<'a> {
    let (mut left, mut right) = (Cursor::new(left, span), Cursor::new(right, span));
    std::iter::from_fn(move || {
        let major = left.peek().unwrap_or(u64::MAX).min(right.peek().unwrap_or(u64::MAX));
        if major == u64::MAX { None } else { Some((major, left.line_at(major), right.line_at(major))) }
    })
}
