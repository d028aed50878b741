//! `t(i, j) = op(a(i, j), b(i, j))`, on the intersection or the union of two patterns.

use std::ops::Range;

pub use super::pairwise::Lone;
use super::pairwise::{Pairwise, RunKernel};
use crate::algebra::BinaryOp;
use crate::base::{Array, Result, SharedSlice, threads};
use crate::cpu::apply::{Map, apply, map_slots};
use crate::cpu::assemble::Evaluator;
use crate::cpu::batch::{ABSENT, BATCH, Batch, bytes_of, pieces, scatter};
use crate::cpu::bits::count_ones;
use crate::cpu::merge::{intersection, push_common, union};
use crate::cpu::span::{Cursor, require_walkable, spans};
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
    let mut present = Array::<u8>::new(left.len())?;
    threads::for_each_chunk(&mut present, |first, chunk| {
        for (held, (left, right)) in chunk.iter_mut().zip(left[first..].iter().zip(&right[first..])) {
            *held = if intersects { left & right } else { left | right };
        }
    });
    let nvals = count_ones(&present)?;
    Ok(Store::new(a.ty, a.shape(), nvals, Pattern::Bitmap { present: present.into() }, a.values.clone(), a.iso))
}

/// The result, given a store with its pattern. Each operand is dense or complete, or has that same pattern.
fn on_pattern_of(store: &Store, pairwise: &Pairwise, left: &View, right: &View) -> Result<Store> {
    if let Some(value) = pairwise.iso_value() {
        return store.with_iso_value(&value);
    }
    let (view, ty) = (store.view()?, pairwise.ty());
    require_walkable(view.slots)?;
    let mut values = if view.present.is_some() { Array::zeroed } else { Array::new }(view.slots * ty.size())?;
    let (shared, tasks) = (SharedSlice::new(&mut values), threads::task_count(view.slots));
    let same_slots = |operand: &View| operand.slots == view.slots;
    let in_runs = !pairwise.op.is_positional() && [left, right].iter().all(|view| same_slots(view) || view.values.iso);
    let is_filled = |operand: &View, slots: &Range<usize>| {
        operand
            .present
            .is_none_or(|present| operand.nvals == present.len() as u64 || !present[slots.clone()].contains(&0))
    };
    let slot_in = |operand: &View, (major, minor): (u64, u64), slot: usize| match operand.present {
        _ if !same_slots(operand) => major.wrapping_mul(view.minors).wrapping_add(minor) as usize,
        Some(present) if present[slot] == 0 => ABSENT,
        _ => slot,
    };
    threads::try_for_each(tasks, |task| {
        let slots = threads::share(view.slots, task, tasks);
        // SAFETY: the shares of different tasks are disjoint.
        let mut writer = Writer::new(pairwise, unsafe { shared.part(bytes_of(slots.clone(), ty)) });
        let mut runs = RunKernel::new(pairwise)?;
        for piece in pieces(slots.clone()) {
            if in_runs && is_filled(left, &piece) && is_filled(right, &piece) {
                let out = &mut writer.values[bytes_of(piece.start - slots.start..piece.end - slots.start, ty)];
                runs.run(&left.values, &right.values, piece, out);
                continue;
            }
            let pending = writer.pending()?;
            for (major, line) in view.lines_in(piece) {
                line.entries().for_each(|(minor, slot)| {
                    let place = (major, minor);
                    pending.push(place, slot_in(left, place, slot), slot_in(right, place, slot), slot - slots.start);
                });
            }
            writer.flush();
        }
        Ok(())
    })?;
    Ok(store.with_values(ty, values.into(), false))
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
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
        let slot_of = |(major, minor): (u64, u64)| major.saturating_mul(view.minors).saturating_add(minor) as usize;
        let own = slot_of(spans[task].start)..slot_of(spans[task].end).min(view.slots);
        // SAFETY: the spans, and so their slots, are disjoint.
        let mut writer = values.map(|all| Writer::new(pairwise, unsafe { all.part(bytes_of(own.clone(), ty)) }));
        let mut gained = 0;
        for (major, line) in Cursor::new(sparse, &spans[task]) {
            for (minor, sparse_slot) in line.entries() {
                let slot = slot_of((major, minor));
                let was_present = view.present.is_none_or(|present| present[slot] != 0);
                // SAFETY: as above.
                present.inspect(|present| unsafe { present.set(slot, 1) });
                gained += u64::from(!was_present);
                let Some(writer) = &mut writer else { continue };
                let dense_slot = if was_present { slot } else { ABSENT };
                let (left, right) =
                    if sparse_side == Side::Left { (sparse_slot, dense_slot) } else { (dense_slot, sparse_slot) };
                if writer.pending()?.push((major, minor), left, right, slot - own.start) {
                    writer.flush();
                }
            }
        }
        writer.iter_mut().for_each(Writer::flush);
        Ok(gained)
    })?;
    result.nvals += gains.into_iter().sum::<u64>();
    Ok(result)
}

/// Computes batches of entries and puts each in its own slot of `values`.
struct Writer<'a> {
    pairwise: &'a Pairwise<'a>,
    values: &'a mut [u8],
    /// Made on first use, as operands without gaps never need it.
    pending: Option<Box<Pending<'a>>>,
}

struct Pending<'a> {
    evaluate: Evaluator<'a>,
    batch: Batch,
    targets: [usize; BATCH],
    room: Array<u8>,
}

impl Pending<'_> {
    /// Tells whether the batch is now full.
    #[inline(always)]
    fn push(&mut self, (major, minor): (u64, u64), left: usize, right: usize, target: usize) -> bool {
        self.targets[self.batch.len()] = target;
        self.batch.push(major, minor, left, right)
    }
}

impl<'a> Writer<'a> {
    fn new(pairwise: &'a Pairwise<'a>, values: &'a mut [u8]) -> Self {
        Self { pairwise, values, pending: None }
    }

    #[inline]
    fn pending(&mut self) -> Result<&mut Pending<'a>> {
        match &mut self.pending {
            Some(pending) => Ok(pending),
            unmade => {
                let (evaluate, room) =
                    (self.pairwise.evaluator()?, Array::workspace(BATCH * self.pairwise.ty().size())?);
                Ok(unmade.insert(Box::new(Pending { evaluate, batch: Batch::default(), targets: [0; BATCH], room })))
            }
        }
    }

    fn flush(&mut self) {
        let Some(Pending { evaluate, batch, targets, room }) = self.pending.as_deref_mut() else { return };
        if !batch.is_empty() {
            let size = self.pairwise.ty().size();
            let new = &mut room[..batch.len() * size];
            evaluate(batch, new);
            scatter(size, self.values, new, &targets[..batch.len()]);
            batch.clear();
        }
    }
}
