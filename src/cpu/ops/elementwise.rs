//! `t(i, j) = op(a(i, j), b(i, j))`, on the intersection or the union of two patterns.

use super::dense::{Side, aligned_values, with_entries};
pub use super::pairwise::Lone;
use super::pairwise::Pairwise;
use crate::algebra::BinaryOp;
use crate::base::{Array, Result, SharedSlice, threads};
use crate::cpu::apply::{Map, apply, map_slots};
use crate::cpu::assemble::Evaluator;
use crate::cpu::batch::{ABSENT, BATCH, Batch, bytes_of, scatter};
use crate::cpu::flags::Flags;
use crate::cpu::merge::{intersection, push_common, union};
use crate::cpu::span::{Cursor, dense_slots, require_walkable, spans};
use crate::for_entries;
use crate::storage::{Orientation, Pattern, Store, View};

pub fn elementwise(op: &BinaryOp, lone: Lone, a: &Store, b: &Store, orientation: Orientation) -> Result<Store> {
    let (left, right) = (&a.view()?, &b.view()?);
    let aligned = (a.is_complete() && b.is_complete()) || shares_pattern(a, b);
    let lone = if aligned { Lone::Dropped } else { lone };
    let pairwise = Pairwise { op, lone, left: left.values, right: right.values, orientation };
    match pairwise.lone_maps() {
        None if a.nvals == 0 || b.nvals == 0 => Store::empty(op.z_type(), a.shape()),
        None if aligned => on_pattern_of(a, &pairwise, left, right),
        Some((map, _)) if b.nvals == 0 => apply(a, map, orientation),
        Some((_, map)) if a.nvals == 0 => apply(b, map, orientation),
        _ if a.is_dense() && b.is_dense() => on_pattern_of(&joint_pattern(a, b, lone)?, &pairwise, left, right),
        Some((map, _)) if a.is_dense() => overlay(&pairwise, a, map, right, Side::Right),
        Some((_, map)) if b.is_dense() => overlay(&pairwise, b, map, left, Side::Left),
        Some(_) => union(left, right, &pairwise.contents()),
        None if b.is_complete() && !a.is_dense() => on_pattern_of(a, &pairwise, left, right),
        None if a.is_complete() && !b.is_dense() => on_pattern_of(b, &pairwise, left, right),
        None => intersection(left, right, &pairwise.contents(), &|sink, left, right| {
            push_common(sink, left, right);
        }),
    }
}

fn shares_pattern(a: &Store, b: &Store) -> bool {
    (a.format(), a.nvals) == (b.format(), b.nvals)
        && a.pattern_buffers().zip(b.pattern_buffers()).all(|(left, right)| left.is_same_as(right))
}

/// A store with the pattern of the result, for two dense operands that are not both complete.
fn joint_pattern(a: &Store, b: &Store, lone: Lone) -> Result<Store> {
    let intersects = matches!(lone, Lone::Dropped);
    let (Some(left), Some(right)) = (a.view()?.present, b.view()?.present) else {
        return Ok(if a.is_complete() == intersects { b.clone() } else { a.clone() });
    };
    with_entries(a, &|piece| {
        let (left, right) = (Flags::held(Some(left), piece), Flags::held(Some(right), piece));
        if intersects { left & right } else { left | right }
    })
}

/// The result, given a store with its pattern. Each operand is dense or complete, or has that same pattern.
fn on_pattern_of(store: &Store, pairwise: &Pairwise, left: &View, right: &View) -> Result<Store> {
    if let Some(value) = pairwise.iso_value() {
        return store.with_iso_value(&value);
    }
    let (view, ty) = (store.view()?, pairwise.ty());
    require_walkable(view.slots)?;
    let same_slots = |operand: &View| operand.slots == view.slots;
    let is_aligned = |operand: &View| same_slots(operand) || (operand.values.iso && operand.present.is_none());
    if !pairwise.op.is_positional() && is_aligned(left) && is_aligned(right) {
        return Ok(store.with_values(ty, aligned_values(pairwise, left, right, view.slots)?.into(), false));
    }
    let slot_in = |operand: &View, place: u64, slot: usize| match operand.present {
        _ if !same_slots(operand) => place as usize,
        Some(present) if present[slot] == 0 => ABSENT,
        _ => slot,
    };
    let mut values = if view.present.is_some() { Array::zeroed } else { Array::new }(view.slots * ty.size())?;
    let (shared, tasks) = (SharedSlice::new(&mut values), threads::task_count(4 * view.slots));
    threads::try_for_each(tasks, |task| {
        let slots = threads::share(view.slots, task, tasks);
        // SAFETY: the shares of different tasks are disjoint.
        let mut writer = Writer::new(pairwise, unsafe { shared.part(bytes_of(slots.clone(), ty)) })?;
        for (major, line) in view.lines_in(slots.clone()) {
            for_entries!(line, |minor, slot| {
                // With more places than can be numbered a complete operand is iso, so any slot will do.
                let place = major.wrapping_mul(view.minors).wrapping_add(minor);
                writer.push(
                    (major, minor),
                    (slot_in(left, place, slot), slot_in(right, place, slot)),
                    slot - slots.start,
                );
            });
        }
        writer.flush();
        Ok(())
    })?;
    Ok(store.with_values(ty, values.into(), false))
}

/// The union of a dense and a sparse operand: `map` of the dense one, then the sparse one's places anew.
fn overlay(pairwise: &Pairwise, dense: &Store, map: Map, sparse: &View, sparse_side: Side) -> Result<Store> {
    let (view, ty, iso) = (dense.view()?, pairwise.ty(), pairwise.iso_value());
    let mut result = match &iso {
        Some(value) => dense.with_iso_value(value)?,
        None => dense.with_values(ty, map_slots(&view, map, ty, pairwise.orientation)?.into(), false),
    };
    let values = if iso.is_some() { None } else { Some(SharedSlice::new(result.values.host_mut()?.as_mut_slice())) };
    let present = match &mut result.pattern {
        Pattern::Bitmap { present } => Some(SharedSlice::new(present.host_mut()?.as_mut_slice::<u8>())),
        _ => None,
    };
    if values.is_none() && present.is_none() {
        return Ok(result);
    }
    let spans = spans(&[sparse])?;
    let gains = threads::try_map(spans.len(), |task| {
        let own = dense_slots(&spans[task], view.shape());
        // SAFETY: the spans, and so their slots, are disjoint.
        let (values, mut present) = unsafe {
            (values.map(|all| all.part(bytes_of(own.clone(), ty))), present.map(|all| all.part(own.clone())))
        };
        let (mut writer, mut gained) = (values.map(|values| Writer::new(pairwise, values)).transpose()?, 0);
        for (major, line) in Cursor::new(sparse, &spans[task]) {
            for_entries!(line, |minor, sparse_slot| {
                let slot = (major * view.minors + minor) as usize;
                let target = slot - own.start;
                let was_present =
                    present.as_mut().is_none_or(|present| std::mem::replace(&mut present[target], 1) != 0);
                gained += u64::from(!was_present);
                let dense_slot = if was_present { slot } else { ABSENT };
                let slots =
                    if sparse_side == Side::Left { (sparse_slot, dense_slot) } else { (dense_slot, sparse_slot) };
                writer.iter_mut().for_each(|writer| writer.push((major, minor), slots, target));
            });
        }
        writer.iter_mut().for_each(Writer::flush);
        Ok(gained)
    })?;
    result.nvals += gains.into_iter().sum::<u64>();
    Ok(result)
}

/// Computes batches of entries and puts each in its own slot of `values`.
struct Writer<'a> {
    values: &'a mut [u8],
    evaluate: Evaluator<'a>,
    batch: Batch,
    targets: [usize; BATCH],
    room: Array<u8>,
}

impl<'a> Writer<'a> {
    #[inline]
    fn new(pairwise: &Pairwise<'a>, values: &'a mut [u8]) -> Result<Self> {
        let (evaluate, room) = (pairwise.evaluator()?, Array::workspace(BATCH * pairwise.ty().size())?);
        Ok(Self { values, evaluate, batch: Batch::default(), targets: [0; BATCH], room })
    }

    #[inline(always)]
    fn push(&mut self, (major, minor): (u64, u64), (left, right): (usize, usize), target: usize) {
        self.targets[self.batch.len()] = target;
        if self.batch.push(major, minor, left, right) {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if !self.batch.is_empty() {
            let size = self.room.len() / BATCH;
            let new = &mut self.room[..self.batch.len() * size];
            (self.evaluate)(&self.batch, new);
            scatter(size, self.values, new, &self.targets[..self.batch.len()]);
            self.batch.clear();
        }
    }
}
