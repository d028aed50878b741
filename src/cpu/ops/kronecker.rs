//! `t(i * m + k, j * n + l) = op(a(i, j), b(k, l))`, where `b` is `m` by `n`.

use super::rearrange::without_bitmap;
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
        let mut share = threads::share(entries, task, tasks);
        while !share.is_empty() {
            share.start += emit_line(sink, a, b, share.start, share.len());
        }
    })
}

/// Gives up to `most` entries of one line, from the result's slot `first` on, and returns how many.
fn emit_line(sink: &mut Sink, a: &View, b: &View, first: usize, most: usize) -> usize {
    let a_at = a.line_of_slot(first / b.slots);
    let a_line = a.line(a_at);
    let in_band = first - a_line.start * b.slots;
    let b_at = b.line_of_slot(in_band / a_line.slots());
    let b_line = b.line(b_at);
    let in_line = in_band - b_line.start * a_line.slots();
    let count = most.min(a_line.slots() * b_line.slots() - in_line);
    sink.line(a.major(a_at) * b.majors + b.major(b_at));
    if sink.counts(count) {
        return count;
    }
    let (mut a_slot, mut skipped, mut left) =
        (a_line.start + in_line / b_line.slots(), in_line % b_line.slots(), count);
    while left > 0 {
        let (mut run, origin) = (b_line, a_line.minor(a_slot) * b.minors);
        run.start += skipped;
        run.end = run.end.min(run.start + left);
        run.entries().for_each(|(minor, b_slot)| sink.push(origin + minor, a_slot, b_slot));
        (a_slot, skipped, left) = (a_slot + 1, 0, left - run.slots());
    }
    count
}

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
        let x = (&a.values, batch.left(), in_a.coordinates(orientation));
        out.copy_from_slice(kernel.run(x, (&b.values, batch.right(), in_b.coordinates(orientation))));
    }))
}
