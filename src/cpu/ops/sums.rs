//! The sum of each line of a store, or of each minor across its lines, as a store of one line.

use std::ops::Range;

use super::rearrange::without_bitmap;
use crate::algebra::Monoid;
use crate::base::{Array, Result, threads};
use crate::cpu::apply::cast;
use crate::cpu::assemble::{Contents, assemble};
use crate::cpu::batch::{BATCH, Reader, bytes_of, for_each_batch};
use crate::cpu::update::Update;
use crate::storage::{Orientation, Pattern, Store, View};

/// With fewer lines, whole ones do not share out well between threads.
const FEW_LINES: usize = 64;

/// Whether [`along_lines`], or else [`across_lines`], takes this store at a cost that follows its entries.
pub fn suits(store: &Store, along: bool) -> bool {
    let has_room = if along { store.lines() >= FEW_LINES } else { store.minors <= store.nvals };
    has_room && !store.iso && u32::try_from(store.slots()).is_ok()
}

pub fn along_lines(store: &Store, monoid: &Monoid) -> Result<Store> {
    let (ty, store) = (monoid.ty(), cast(&without_bitmap(store)?, monoid.ty())?);
    let view = store.view()?;
    // An entry's left and right slots are where its line starts and ends.
    let contents = Contents::computed(ty, |_| {
        let mut ends = [0; BATCH];
        Ok(Box::new(move |batch, out| {
            let slots = batch.left()[0]..batch.right()[batch.len() - 1];
            ends.iter_mut().zip(batch.right()).for_each(|(end, slot)| *end = (slot - slots.start) as u32);
            monoid.fold_segments(out, &view.values.bytes[bytes_of(slots, ty)], &ends[..batch.len()]);
        }))
    });
    let tasks = threads::task_count(view.slots);
    let first_line = |slot| if slot < view.slots { view.line_of_slot(slot) } else { view.lines };
    assemble((1, view.majors), &contents, tasks, &|task, sink| {
        let share = threads::share(view.slots, task, tasks);
        sink.line(0);
        for line in first_line(share.start)..first_line(share.end) {
            let (start, end) = (view.start(line), view.start(line + 1));
            if start < end {
                sink.push(view.major(line), start, end);
            }
        }
    })
}

pub fn across_lines(store: &Store, monoid: &Monoid) -> Result<Store> {
    let view = store.view()?;
    // Each task has a sum for each minor, and all of those together stay below the size of the input.
    let most = threads::limit().max(2).min(view.slots / view.minors.max(1) as usize / 2 + 1);
    let tasks = threads::task_count(4 * view.slots).min(most);
    let mut parts = threads::try_map(tasks, |task| sum_share(&view, threads::share(view.slots, task, tasks), monoid))?;
    let mut total = parts.remove(0);
    for part in parts {
        let (result, accum) = (part.view()?, Some(&monoid.op));
        Update { result, mask: None, accum, replace: false, orientation: Orientation::ByRow }.in_place(&mut total)?;
    }
    Ok(total)
}

/// A sum starts from its first entry, not from the identity, which would lose a lone NaN or negative zero.
fn sum_share(view: &View, slots: Range<usize>, monoid: &Monoid) -> Result<Store> {
    let (ty, minors) = (monoid.ty(), view.minors as usize);
    let (mut present, mut sums) = (Array::<u8>::scratch(minors)?, Array::<u8>::scratch(minors * ty.size())?);
    let (mut reader, mut nvals) = (Reader::new(view.values.ty, Some(ty))?, 0);
    let (mut targets, mut sources) = ([[0; BATCH]; 2], [[0; BATCH]; 2]);
    for_each_batch(view, slots, &mut |batch| {
        let (mut first, mut later) = (0, 0);
        for (&minor, &slot) in batch.minors().iter().zip(batch.left()) {
            let was_present = usize::from(std::mem::replace(&mut present[minor as usize], 1));
            (targets[0][first], sources[0][first]) = (minor as usize, slot);
            (targets[1][later], sources[1][later]) = (minor as usize, slot);
            (first, later) = (first + 1 - was_present, later + was_present);
        }
        reader.gather_into(&view.values, &sources[0][..first], &mut sums, &targets[0][..first]);
        monoid.op.scatter(&mut sums, &targets[1][..later], reader.gather(&view.values, &sources[1][..later]));
        nvals += first as u64;
        true
    });
    Ok(Store::new(ty, (1, view.minors), nvals, Pattern::Bitmap { present: present.into() }, sums.into(), false))
}
