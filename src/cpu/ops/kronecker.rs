//! `t(i * m + k, j * n + l) = op(a(i, j), b(k, l))`, where `b` is `m` by `n`.

use super::rearrange::{push_shifted, without_bitmap};
use crate::algebra::BinaryOp;
use crate::base::{Result, threads};
use crate::cpu::assemble::{Contents, Evaluator, Sink, assemble};
use crate::cpu::batch::{Batch, BinaryKernel, constant_result};
use crate::cpu::span::require_walkable;
use crate::storage::{Orientation, Store, View};

/// The result's dimensions must fit in 64 bits.
pub fn kronecker(op: &BinaryOp, a: &Store, b: &Store, orientation: Orientation) -> Result<Store> {
    let shape = (a.majors * b.majors, a.minors * b.minors);
    if a.nvals == 0 || b.nvals == 0 {
        return Store::empty(op.z_type(), shape);
    }
    let iso = constant_result(op, a.iso_value()?.as_ref(), b.iso_value()?.as_ref());
    if let Some(value) = iso.as_ref().filter(|_| a.is_complete() && b.is_complete()) {
        return Store::constant(value, shape);
    }
    let entries = a.nvals.saturating_mul(b.nvals) as usize;
    require_walkable(entries)?;
    let (a, b) = (without_bitmap(a)?, without_bitmap(b)?);
    let (a, b) = (&a.view()?, &b.view()?);
    let contents =
        iso.map_or_else(|| Contents::computed(op.z_type(), |_| evaluator(op, a, b, orientation)), Contents::Iso);
    let tasks = threads::task_count(4 * entries);
    assemble(shape, &contents, tasks, &|task, sink| {
        let (mut next, share) = (None, threads::share(entries, task, tasks));
        let mut slot = share.start;
        while slot < share.end {
            let at = next.unwrap_or_else(|| Position::of(a, b, slot));
            slot += emit_line(sink, a, b, at, share.end - slot);
            // Empty lines are skipped by a search.
            let b_line = at.b_line + 1;
            next = (b_line < b.lines && b.line(b_line).slots() > 0).then_some(Position { b_line, skipped: 0, ..at });
        }
    })
}

/// A place among the result's entries: the stored lines that make its line, and how many entries precede it there.
#[derive(Clone, Copy)]
struct Position {
    a_line: usize,
    b_line: usize,
    skipped: usize,
}

impl Position {
    fn of(a: &View, b: &View, slot: usize) -> Self {
        let a_line = a.line_of_slot(slot / b.slots);
        let (length, in_band) = (a.line(a_line).slots(), slot - a.start(a_line) * b.slots);
        let b_line = b.line_of_slot(in_band / length);
        Self { a_line, b_line, skipped: in_band - b.start(b_line) * length }
    }
}

/// Gives up to `most` entries of one line, and returns how many.
fn emit_line(sink: &mut Sink, a: &View, b: &View, at: Position, most: usize) -> usize {
    let (a_line, b_line) = (a.line(at.a_line), b.line(at.b_line));
    let count = most.min(a_line.slots() * b_line.slots() - at.skipped);
    sink.line(a.major(at.a_line) * b.majors + b.major(at.b_line));
    if sink.counts(count) {
        return count;
    }
    let (mut a_slot, mut skipped) = (a_line.start + at.skipped / b_line.slots(), at.skipped % b_line.slots());
    let mut left = count;
    while left > 0 {
        let run = b_line.part(b_line.start + skipped..b_line.end).split_off_front(left);
        push_shifted(sink, run, a_line.minor(a_slot) * b.minors, a_slot);
        (a_slot, skipped, left) = (a_slot + 1, 0, left - run.slots());
    }
    count
}

/// An entry's left slot is in `b`, and its right one in `a`.
fn evaluator<'a>(op: &'a BinaryOp, a: &'a View, b: &'a View, orientation: Orientation) -> Result<Evaluator<'a>> {
    let mut kernel = BinaryKernel::new(op, a.values.ty, b.values.ty, op.z_type())?;
    let (mut in_a, mut in_b) = (Batch::default(), Batch::default());
    Ok(Box::new(move |batch, out| {
        if op.is_positional() {
            in_a.clear();
            in_b.clear();
            for (major, minor) in batch.majors().iter().zip(batch.minors()) {
                in_a.push(major / b.majors, minor / b.minors, 0, 0);
                in_b.push(major % b.majors, minor % b.minors, 0, 0);
            }
        }
        let x = (&a.values, batch.right(), in_a.coordinates(orientation));
        out.copy_from_slice(kernel.run(x, (&b.values, batch.left(), in_b.coordinates(orientation))));
    }))
}
