//! `t(j, i) = a(i, j)`: the same matrix with majors and minors exchanged.

use super::batch::move_values;
use super::build::{Duplicates, Tuples, build};
use super::convert::to_format;
use super::tuples;
use crate::base::{Array, Result, SharedSlice, threads};
use crate::storage::{
    Buffer, Format, IndexArray, IndexSlice, Indices, Line, Orientation, Pattern, SharedIndices, Store, View, Width,
};

use crate::{for_entries, with_indices};

/// The side of a dense tile, whose lines stay in cache while it is copied.
const TILE: usize = 32;
/// Counting by minor pays while there are at most this many minors an entry.
const MINORS_PER_ENTRY: u64 = 8;

pub fn transpose(store: &Store) -> Result<Store> {
    let shape = (store.minors, store.majors);
    if store.is_dense() {
        return transpose_dense(store);
    }
    match store.nvals {
        0 => Store::empty(store.ty, shape),
        _ if store.is_complete() => transpose_dense(&to_format(store, Format::Full)?),
        nvals if store.minors / MINORS_PER_ENTRY <= nvals => transpose_by_counting(store),
        _ => transpose_by_sorting(&store.view()?),
    }
}

fn transpose_dense(store: &Store) -> Result<Store> {
    let (majors, minors) = (store.majors as usize, store.minors as usize);
    let exchange = |source: &Buffer, size: usize| -> Result<Buffer> {
        if majors <= 1 || minors <= 1 {
            return Ok(source.clone());
        }
        let (source, mut target) = (source.host()?.as_slice(), Array::new(majors * minors * size)?);
        let (shared, across) = (SharedSlice::new(&mut target), majors.div_ceil(TILE));
        let (tiles, tasks) = (across * minors.div_ceil(TILE), threads::task_count(majors * minors));
        threads::for_each(tasks, |task| {
            for tile in threads::share(tiles, task, tasks) {
                let (first_major, first_minor) = (tile % across * TILE, tile / across * TILE);
                let tile_majors = first_major..majors.min(first_major + TILE);
                for minor in first_minor..minors.min(first_minor + TILE) {
                    let first = minor * majors + first_major;
                    // SAFETY: the tiles are disjoint.
                    let run = unsafe { shared.part(first * size..(first + tile_majors.len()) * size) };
                    move_values(size, run, source, tile_majors.clone().map(|major| major * minors + minor).enumerate());
                }
            }
        });
        Ok(target.into())
    };
    let pattern = match &store.pattern {
        Pattern::Bitmap { present } => Pattern::Bitmap { present: exchange(present, 1)? },
        _ => Pattern::Full,
    };
    let values = if store.iso { store.values.clone() } else { exchange(&store.values, store.ty.size())? };
    Ok(Store::new(store.ty, (store.minors, store.majors), store.nvals, pattern, values, store.iso))
}

fn transpose_by_counting(store: &Store) -> Result<Store> {
    let (view, ty) = (store.view()?, store.ty);
    let (minors, slots) = (view.minors as usize, view.slots);
    // Each task has a counter for each minor, and all of those together stay below the size of the result.
    let tasks = threads::task_count(slots * 4).min(threads::limit().max(2)).min(slots / minors / 2 + 1);
    let mut cursors = Array::<usize>::scratch(tasks * minors)?;
    let shared_cursors = SharedSlice::new(&mut cursors);
    // SAFETY: in the first and last pass each task has its own counters; between them each minor has one task.
    let own_cursors = |task: usize| unsafe { shared_cursors.part(task * minors..(task + 1) * minors) };
    threads::for_each(tasks, |task| {
        let counts = own_cursors(task);
        let Some(indices) = view.indices else { return };
        with_indices!(indices.part(threads::share(slots, task, tasks)), |indices| {
            indices.iter().for_each(|&minor| counts[minor as usize] += 1);
        });
    });
    let offsets = counts_to_cursors(shared_cursors, tasks, minors, slots)?;

    let mut indices = IndexArray::new(slots, Width::holding(view.majors))?;
    let mut values = if store.iso { None } else { Some(Array::<u8>::new(slots * ty.size())?) };
    let (shared_indices, shared_values) = (indices.shared(), values.as_deref_mut().map(SharedSlice::new));
    threads::for_each(tasks, |task| {
        let (lines, cursors) = (view.lines_in(threads::share(slots, task, tasks)), own_cursors(task));
        let values = shared_values.map(|target| (target, view.values.bytes));
        // SAFETY: the counts give each task its own slots in each line of the result.
        unsafe {
            match (shared_indices, values.map_or(0, |_| ty.size())) {
                (indices @ SharedIndices::Narrow(_), 0) => distribute(lines, cursors, indices, None, 0),
                (indices @ SharedIndices::Narrow(_), 4) => distribute(lines, cursors, indices, values, 4),
                (indices @ SharedIndices::Narrow(_), 8) => distribute(lines, cursors, indices, values, 8),
                (indices, size) => distribute(lines, cursors, indices, values, size),
            }
        }
    });
    let values = values.map_or_else(|| store.values.clone(), Buffer::from);
    let pattern = Pattern::Sparse { offsets, indices: indices.into() };
    Ok(Store::new(ty, (view.minors, view.majors), view.nvals, pattern, values, store.iso))
}

/// Moves each entry to its minor's cursor. It is inlined for each common `size` of value.
///
/// # Safety
/// No other task may use the slots that the cursors pass over.
#[inline(always)]
unsafe fn distribute<'a>(
    lines: impl Iterator<Item = (u64, Line<'a>)>,
    cursors: &mut [usize],
    indices: SharedIndices,
    values: Option<(SharedSlice<u8>, &[u8])>,
    size: usize,
) {
    for (major, line) in lines {
        for_entries!(line, |minor, slot| {
            let cursor = &mut cursors[minor as usize];
            let to = std::mem::replace(cursor, *cursor + 1);
            // SAFETY: passed on to the caller.
            unsafe {
                indices.set(to, major);
                if let Some((target, source)) = values {
                    target.part(to * size..(to + 1) * size).copy_from_slice(&source[slot * size..][..size]);
                }
            }
        });
    }
}

/// Turns each task's count of each minor into its first slot in the result, and gives the result's offsets.
fn counts_to_cursors(counts: SharedSlice<usize>, tasks: usize, minors: usize, slots: usize) -> Result<Indices> {
    let parts = threads::task_count(tasks * minors);
    let counters = |part| {
        let own = threads::share(minors, part, parts);
        // SAFETY: the parts have disjoint minors.
        (0..tasks).map(move |task| unsafe { counts.part(task * minors + own.start..task * minors + own.end) })
    };
    let totals = threads::try_map(parts, |part| Ok(counters(part).map(|counts| counts.iter().sum::<usize>()).sum()))?;
    let mut offsets = IndexArray::new(minors + 1, Width::holding(slots as u64))?;
    offsets.set(minors, slots as u64);
    let shared = offsets.shared();
    threads::for_each(parts, |part| {
        let (mut next, mut counters): (usize, Vec<_>) = (totals[..part].iter().sum(), counters(part).collect());
        for (at, minor) in threads::share(minors, part, parts).enumerate() {
            // SAFETY: as above.
            unsafe { shared.set(minor, next as u64) };
            counters.iter_mut().for_each(|counts| next += std::mem::replace(&mut counts[at], next));
        }
    });
    Ok(offsets.into())
}

fn transpose_by_sorting(view: &View) -> Result<Store> {
    let mut majors = Array::workspace(view.slots)?;
    tuples::extract(view, Some(&mut majors), None, None)?;
    let tuples = Tuples { majors: view.indices, minors: IndexSlice::Wide(&majors), values: view.values };
    build((view.minors, view.majors), Orientation::ByRow, &tuples, Duplicates::KeepLast, view.values.ty)
}
