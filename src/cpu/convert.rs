//! Changing a store's format, or expanding its iso value.

use super::assemble::{Contents, assemble_within};
use super::batch::{broadcast, bytes_of, move_values};
use super::span::require_walkable;
use crate::base::{Array, Result, SharedSlice, threads};
use crate::ensure;
use crate::storage::{Buffer, Format, IndexArray, Pattern, Store, View, Width};

/// The same entries in `format`, sharing what arrays it can. Only a complete store can be full.
pub fn to_format(store: &Store, format: Format) -> Result<Store> {
    match (store.format(), format) {
        (from, to) if from == to => Ok(store.clone()),
        (_, Format::Full) => {
            ensure!(store.is_complete(), InvalidValue, "a matrix with missing entries cannot be held as full");
            Ok(store.with_pattern(Pattern::Full))
        }
        (_, Format::Bitmap) if store.is_complete() => {
            let present = Array::from_fn(store.places() as usize, |_| 1u8)?.into();
            Ok(store.with_pattern(Pattern::Bitmap { present }))
        }
        (_, Format::Bitmap) => scatter_to_bitmap(&store.view()?, store),
        (Format::Hypersparse, _) => list_every_line(store),
        (Format::Sparse, _) => list_occupied_lines(store),
        _ if store.is_complete() && store.nvals > 0 => to_format(&index_every_place(store)?, format),
        _ => to_format(&compress_bitmap(&store.view()?)?, format),
    }
}

/// The same store with one value a slot.
pub fn without_iso(store: &Store) -> Result<Store> {
    let Some(value) = store.iso_value()? else { return Ok(store.clone()) };
    let mut values = Array::new(store.slots().saturating_mul(store.ty.size()))?;
    fill(&mut values, value.bytes());
    Ok(store.with_values(store.ty, values.into(), false))
}

/// Fills `values` with copies of `value`, in parallel.
pub fn fill(values: &mut [u8], value: &[u8]) {
    let (len, size, shared) = (values.len() / value.len(), value.len(), SharedSlice::new(values));
    threads::for_each_range(len, |range| {
        // SAFETY: the ranges of different tasks are disjoint.
        broadcast(unsafe { shared.part(range.start * size..range.end * size) }, value);
    });
}

/// The number of lines that have an entry, in a sparse format.
pub fn occupied_lines(view: &View) -> Result<usize> {
    let tasks = threads::task_count(view.lines);
    let count = |task| Ok(occupied(view, threads::share(view.lines, task, tasks)).count());
    Ok(threads::try_map(tasks, count)?.into_iter().sum())
}

fn occupied(view: &View, lines: std::ops::Range<usize>) -> impl Iterator<Item = usize> {
    lines.filter(|&line| view.start(line) < view.start(line + 1))
}

fn scatter_to_bitmap(view: &View, store: &Store) -> Result<Store> {
    let (places, ty) = (store.places() as usize, store.ty);
    let mut present = Array::<u8>::zeroed(places)?;
    let mut values = if store.iso { None } else { Some(Array::<u8>::zeroed(places.saturating_mul(ty.size()))?) };
    let (shared_present, shared_values) = (SharedSlice::new(&mut present), values.as_deref_mut().map(SharedSlice::new));
    threads::for_each_range(view.slots, |slots| {
        for (major, line) in view.lines_in(slots).filter(|(_, line)| line.slots() > 0) {
            let (origin, first) = ((major * view.minors) as usize, line.minor(line.start) as usize);
            let own = origin + first..origin + line.minor(line.end - 1) as usize + 1;
            let moves = || line.entries().map(|(minor, slot)| (minor as usize - first, slot));
            // SAFETY: entries are sorted, so those of different tasks span disjoint places.
            unsafe {
                let present = shared_present.part(own.clone());
                moves().for_each(|(place, _)| present[place] = 1);
                if let Some(values) = shared_values {
                    move_values(ty.size(), values.part(bytes_of(own, ty)), view.values.bytes, moves());
                }
            }
        }
    });
    let values = values.map_or_else(|| store.values.clone(), Buffer::from);
    Ok(Store::new(ty, store.shape(), store.nvals, Pattern::Bitmap { present: present.into() }, values, store.iso))
}

fn compress_bitmap(view: &View) -> Result<Store> {
    let tasks = threads::task_count(view.slots / 8 + view.nvals as usize);
    assemble_within(
        view.shape(),
        &Contents::copied(view.values, view.values.ty),
        tasks,
        view.nvals as usize,
        &|task, sink| {
            for (major, line) in view.lines_in(threads::share(view.slots, task, tasks)) {
                sink.line(major);
                sink.push_line(line);
            }
        },
    )
}

fn index_every_place(store: &Store) -> Result<Store> {
    let (slots, minors) = (store.slots(), store.minors);
    require_walkable(slots)?;
    let indices = IndexArray::from_fn(slots, Width::holding(minors), |slot| slot as u64 % minors)?.into();
    let offsets = IndexArray::from_fn(store.lines() + 1, Width::holding(store.nvals), |line| line as u64 * minors)?;
    Ok(store.with_pattern(Pattern::Sparse { offsets: offsets.into(), indices }))
}

fn list_every_line(store: &Store) -> Result<Store> {
    let Pattern::Hypersparse { indices, .. } = &store.pattern else { return Ok(store.clone()) };
    let (view, len) = (store.view()?, store.majors as usize + 1);
    let mut offsets = IndexArray::new(len, Width::holding(store.nvals))?;
    let shared = offsets.shared();
    threads::for_each_range(len, |majors| {
        let mut line = view.line_from(majors.start as u64);
        for major in majors {
            // SAFETY: the ranges of different tasks are disjoint.
            unsafe { shared.set(major, view.start(line) as u64) };
            line += usize::from(line < view.lines && view.major(line) == major as u64);
        }
    });
    Ok(store.with_pattern(Pattern::Sparse { offsets: offsets.into(), indices: indices.clone() }))
}

/// A sparse or hypersparse store as a hypersparse one that lists no empty line.
pub fn list_occupied_lines(store: &Store) -> Result<Store> {
    let (Pattern::Sparse { indices, .. } | Pattern::Hypersparse { indices, .. }) = &store.pattern else {
        return to_format(store, Format::Hypersparse);
    };
    let view = store.view()?;
    let tasks = threads::task_count(view.lines);
    let share = |task| occupied(&view, threads::share(view.lines, task, tasks));
    let counts = threads::try_map(tasks, |task| Ok(share(task).count()))?;
    let lines = counts.iter().sum();
    let mut list = IndexArray::new(lines, Width::holding(store.majors))?;
    let mut offsets = IndexArray::new(lines + 1, Width::holding(store.nvals))?;
    offsets.set(lines, store.nvals);
    let (shared_list, shared_offsets) = (list.shared(), offsets.shared());
    threads::for_each(tasks, |task| {
        for (line, at) in share(task).zip(counts[..task].iter().sum()..) {
            // SAFETY: the counts give each task its own positions.
            unsafe {
                shared_list.set(at, view.major(line));
                shared_offsets.set(at, view.start(line) as u64);
            }
        }
    });
    let (list, offsets, indices) = (list.into(), offsets.into(), indices.clone());
    Ok(store.with_pattern(Pattern::Hypersparse { lines, list, offsets, indices }))
}
