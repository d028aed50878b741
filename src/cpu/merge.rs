//! Unions and intersections of two matrices of one shape.

use super::assemble::{Contents, Evaluator, Sink, assemble};
use super::batch::{ABSENT, BATCH, Batch, BinaryKernel, Reader, constant_result, scatter};
use super::span::{Cursor, line_pairs, spans};
use crate::algebra::{BinaryOp, Type, Value};
use crate::base::Result;
use crate::storage::{Line, Orientation, Store, Values, View};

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
pub fn common<'a>(left: Line<'a>, right: Line<'a>) -> impl Iterator<Item = (u64, usize, usize)> + 'a {
    let swapped = right.slots() < left.slots();
    let (short, mut long) = if swapped { (right, left) } else { (left, right) };
    short.entries().filter_map(move |(minor, slot)| {
        long.seek(minor).map(|found| if swapped { (minor, found, slot) } else { (minor, slot, found) })
    })
}

#[inline(always)]
pub fn for_each_common(left: Line, right: Line, mut visit: impl FnMut(u64, usize, usize)) {
    common(left, right).for_each(|(minor, left, right)| visit(minor, left, right));
}

/// The store with an entry wherever either operand has one.
pub fn union(left: &View, right: &View, contents: &Contents) -> Result<Store> {
    let spans = spans(&[left, right])?;
    assemble(left.shape(), contents, spans.len(), &|task, sink| {
        for (major, left, right) in line_pairs(left, right, &spans[task]) {
            sink.line(major);
            for_each_either(left, right, |minor, left, right| sink.push(minor, left, right));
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
    assemble(left.shape(), contents, spans.len(), &|task, sink| {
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
}

impl<'a> MergeKernel<'a> {
    pub fn new(ty: Type, left: Type, right: Type, op: Option<&'a BinaryOp>, orientation: Orientation) -> Result<Self> {
        let both = op.map(|op| BinaryKernel::new(op, left, right, ty)).transpose()?;
        Ok(Self { ty, orientation, left: Reader::new(left, Some(ty))?, right: Reader::new(right, Some(ty))?, both })
    }

    pub fn run(&mut self, left: &Values, right: &Values, batch: &Batch, out: &mut [u8]) {
        let combines = self.both.is_some();
        let case_of = |at: usize| match (batch.left()[at], batch.right()[at]) {
            (_, ABSENT) => Case::Left,
            (slot, _) if slot == ABSENT || !combines => Case::Right,
            _ => Case::Both,
        };
        if (1..batch.len()).all(|at| case_of(at) == case_of(0)) {
            return out.copy_from_slice(self.run_case(case_of(0), left, right, batch));
        }
        let (mut part, mut positions, size) = (Batch::default(), [0; BATCH], self.ty.size());
        for case in [Case::Left, Case::Right, Case::Both] {
            let mut len = 0;
            for at in 0..batch.len() {
                positions[len] = at;
                len += usize::from(case_of(at) == case);
            }
            part.clear();
            for &at in &positions[..len] {
                part.push(batch.majors()[at], batch.minors()[at], batch.left()[at], batch.right()[at]);
            }
            if len > 0 {
                scatter(size, out, self.run_case(case, left, right, &part), &positions[..len]);
            }
        }
    }

    fn run_case(&mut self, case: Case, left: &Values, right: &Values, batch: &Batch) -> &[u8] {
        let at = || batch.coordinates(self.orientation);
        match (case, &mut self.both) {
            (Case::Both, Some(kernel)) => kernel.run((left, batch.left(), at()), (right, batch.right(), at())),
            (Case::Left, _) => self.left.gather(left, batch.left()),
            _ => self.right.gather(right, batch.right()),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Left,
    Right,
    Both,
}
