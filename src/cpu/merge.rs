//! Unions and intersections of two matrices of one shape.

use std::hint::select_unpredictable;

use super::assemble::{Contents, Evaluator, Sink, assemble_within};
use super::batch::{ABSENT, BATCH, Batch, BinaryKernel, Reader, constant_result, scatter};
use super::span::{Cursor, line_pairs, spans};
use crate::algebra::{BinaryOp, Coordinates, Type, Value};
use crate::base::Result;
use crate::storage::{Entries, IndexSlice, Line, Orientation, Store, Values, View};

/// Calls `visit(minor, left slot, right slot)` for each minor in either line, with [`ABSENT`] for a missing side.
#[inline(always)]
pub fn for_each_either(left: Line, right: Line, mut visit: impl FnMut(u64, usize, usize)) {
    const END: (u64, usize) = (u64::MAX, ABSENT);
    let (mut left, mut right) = (left.entries(), right.entries());
    let (mut x, mut y) = (left.next().unwrap_or(END), right.next().unwrap_or(END));
    while x.0.min(y.0) != END.0 {
        let (in_left, in_right) = (x.0 <= y.0, y.0 <= x.0);
        visit(x.0.min(y.0), if in_left { x.1 } else { ABSENT }, if in_right { y.1 } else { ABSENT });
        if in_left {
            x = left.next().unwrap_or(END);
        }
        if in_right {
            y = right.next().unwrap_or(END);
        }
    }
}

/// `(minor, left slot, right slot)` for each minor in both lines, at a cost that follows the shorter one.
#[inline(always)]
pub fn common<'a>(left: Line<'a>, right: Line<'a>) -> Common<'a> {
    let swapped = right.slots() < left.slots();
    let (short, long) = if swapped { (right, left) } else { (left, right) };
    Common { short: short.entries(), long, swapped }
}

pub struct Common<'a> {
    short: Entries<'a>,
    long: Line<'a>,
    swapped: bool,
}

impl Iterator for Common<'_> {
    type Item = (u64, usize, usize);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (minor, slot) = self.short.next()?;
            if let Some(found) = self.long.seek(minor) {
                return Some(if self.swapped { (minor, found, slot) } else { (minor, slot, found) });
            }
        }
    }
}

#[inline(always)]
pub fn for_each_common(left: Line, right: Line, mut visit: impl FnMut(u64, usize, usize)) {
    for (minor, left, right) in common(left, right) {
        visit(minor, left, right);
    }
}

/// Pushes each minor that is in either line, with its slots.
#[inline(always)]
pub fn push_union(sink: &mut Sink, mut left: Line, mut right: Line) {
    step_through::<true>(sink, &mut left, &mut right);
    for_each_either(left, right, |minor, left, right| sink.push(minor, left, right));
}

/// Pushes each minor that is in both lines, with its slots.
#[inline(always)]
pub fn push_common(sink: &mut Sink, mut left: Line, mut right: Line) {
    /// A line this many times longer than its partner is searched, not stepped through.
    const SKEW: usize = 8;
    if left.slots().max(right.slots()) / SKEW <= left.slots().min(right.slots()) {
        step_through::<false>(sink, &mut left, &mut right);
    }
    if left.slots() > 0 && right.slots() > 0 {
        for_each_common(left, right, |minor, left, right| sink.push(minor, left, right));
    }
}

/// Merges two sparse lines with 32-bit minors, without branches, until one is used up. Leaves other lines alone.
#[inline(always)]
fn step_through<const UNION: bool>(sink: &mut Sink, left: &mut Line, right: &mut Line) {
    let (Some(IndexSlice::Narrow(xs)), Some(IndexSlice::Narrow(ys))) = (left.sparse_minors(), right.sparse_minors())
    else {
        return;
    };
    let (mut p, mut q) = (0, 0);
    while p < xs.len() && q < ys.len() {
        sink.fill(|room| {
            let mut len = 0;
            while len < room.size() && p < xs.len() && q < ys.len() {
                let (in_left, in_right) = (xs[p] <= ys[q], ys[q] <= xs[p]);
                let left_slot = select_unpredictable(in_left || !UNION, left.start + p, ABSENT);
                let right_slot = select_unpredictable(in_right || !UNION, right.start + q, ABSENT);
                room.set(len, xs[p].min(ys[q]).into(), left_slot, right_slot);
                len += usize::from(UNION | (in_left & in_right));
                (p, q) = (p + usize::from(in_left), q + usize::from(in_right));
            }
            len
        });
    }
    (left.start, right.start) = (left.start + p, right.start + q);
}

/// The store with an entry wherever either operand has one.
pub fn union(left: &View, right: &View, contents: &Contents) -> Result<Store> {
    let spans = spans(&[left, right])?;
    assemble_within(left.shape(), contents, spans.len(), left.slots + right.slots, &|task, sink| {
        for (major, left, right) in line_pairs(left, right, &spans[task]) {
            sink.line(major);
            push_union(sink, left, right);
        }
    })
}

/// The store of what `emit` gives for each pair of lines with one major, at a cost that follows the smaller operand.
pub fn intersection(
    left: &View,
    right: &View,
    contents: &Contents,
    emit: &(dyn Fn(&mut Sink, Line, Line) + Sync),
) -> Result<Store> {
    let swapped = right.slots < left.slots;
    let (small, large) = if swapped { (right, left) } else { (left, right) };
    let spans = spans(&[small])?;
    assemble_within(left.shape(), contents, spans.len(), small.slots, &|task, sink| {
        let mut large_lines = Cursor::new(large, &spans[task]);
        for (major, line) in Cursor::new(small, &spans[task]).filter(|(_, line)| line.slots() > 0) {
            let other = large_lines.line_at(major);
            sink.line(major);
            if swapped { emit(sink, other, line) } else { emit(sink, line, other) }
        }
    })
}

/// The values of a union: `op(left, right)` where both have an entry, else the one that is there. All are cast to `ty`.
#[derive(Clone, Copy)]
pub struct Merge<'a> {
    pub ty: Type,
    pub left: Values<'a>,
    pub right: Values<'a>,
    /// With none, the right value wins.
    pub op: Option<&'a BinaryOp>,
    pub orientation: Orientation,
}

impl<'a> Merge<'a> {
    pub fn contents(self) -> Contents<'a> {
        match self.iso_value() {
            Some(value) => Contents::Iso(value),
            None => Contents::computed(self.ty, move |_| self.evaluator()),
        }
    }

    /// The value of every entry, if the three cases agree.
    pub fn iso_value(&self) -> Option<Value> {
        let (left, right) = (self.left.iso_value()?, self.right.iso_value()?);
        let both = self.op.map_or(Some(right.clone()), |op| constant_result(op, Some(&left), Some(&right)))?;
        let [left, right, both] = [left, right, both].map(|value| value.cast(self.ty));
        (left.bytes() == both.bytes() && right.bytes() == both.bytes()).then_some(both)
    }

    fn evaluator(self) -> Result<Evaluator<'a>> {
        let mut kernel = MergeKernel::new(self.ty, self.left.ty, self.right.ty, self.op, self.orientation)?;
        Ok(Box::new(move |batch, out| kernel.run(&self.left, &self.right, batch, out)))
    }
}

/// Computes a [`Merge`] on batches.
pub struct MergeKernel<'a> {
    ty: Type,
    orientation: Orientation,
    left: Reader,
    right: Reader,
    both: Option<BinaryKernel<'a>>,
    is_positional: bool,
    room: Option<Box<Subset>>,
}

impl<'a> MergeKernel<'a> {
    pub fn new(ty: Type, left: Type, right: Type, op: Option<&'a BinaryOp>, orientation: Orientation) -> Result<Self> {
        let both = op.map(|op| BinaryKernel::new(op, left, right, ty)).transpose()?;
        let (left, right) = (Reader::new(left, Some(ty))?, Reader::new(right, Some(ty))?);
        Ok(Self {
            ty,
            orientation,
            left,
            right,
            both,
            is_positional: op.is_some_and(BinaryOp::is_positional),
            room: None,
        })
    }

    pub fn run(&mut self, left: &Values, right: &Values, batch: &Batch, out: &mut [u8]) {
        let at = batch.coordinates(self.orientation);
        let has_gaps = |slots: &[usize]| slots.iter().fold(false, |gaps, &slot| gaps | (slot == ABSENT));
        match (&mut self.both, has_gaps(batch.right())) {
            (None, false) => return out.copy_from_slice(self.right.gather(right, batch.right())),
            (Some(kernel), false) if !has_gaps(batch.left()) => {
                return out.copy_from_slice(kernel.run((left, batch.left(), at), (right, batch.right(), at)));
            }
            _ => {}
        }
        let (combines, room) = (self.both.is_some(), self.room.get_or_insert_with(Box::default));
        if room.choose(batch, |_, right| right == ABSENT) {
            self.left.gather_into(left, room.left(), out, room.positions());
        }
        if room.choose(batch, |left, right| (right != ABSENT) & (!combines | (left == ABSENT))) {
            self.right.gather_into(right, room.right(), out, room.positions());
        }
        let Some(kernel) = &mut self.both else { return };
        if room.choose(batch, |left, right| (left != ABSENT) & (right != ABSENT)) {
            let pick = |all: &[u64]| -> Vec<u64> { room.positions().iter().map(|&at| all[at]).collect() };
            let (rows, cols) = if self.is_positional { (pick(at.rows), pick(at.cols)) } else { Default::default() };
            let at = Coordinates { rows: &rows, cols: &cols };
            scatter(
                self.ty.size(),
                out,
                kernel.run((left, room.left(), at), (right, room.right(), at)),
                room.positions(),
            );
        }
    }
}

/// Some of a batch's entries: their positions in it, and their left and right slots.
struct Subset {
    len: usize,
    lists: [[usize; BATCH]; 3],
}

impl Default for Subset {
    fn default() -> Self {
        Self { len: 0, lists: [[0; BATCH]; 3] }
    }
}

impl Subset {
    /// Takes the entries whose slots pass `test`. False if there are none.
    #[inline(always)]
    fn choose(&mut self, batch: &Batch, test: impl Fn(usize, usize) -> bool) -> bool {
        let ([positions, lefts, rights], mut len) = (&mut self.lists, 0);
        for (at, (&left, &right)) in batch.left().iter().zip(batch.right()).enumerate() {
            (positions[len % BATCH], lefts[len % BATCH], rights[len % BATCH]) = (at, left, right);
            len += usize::from(test(left, right));
        }
        self.len = len;
        len > 0
    }

    fn positions(&self) -> &[usize] {
        &self.lists[0][..self.len]
    }

    fn left(&self) -> &[usize] {
        &self.lists[1][..self.len]
    }

    fn right(&self) -> &[usize] {
        &self.lists[2][..self.len]
    }
}
