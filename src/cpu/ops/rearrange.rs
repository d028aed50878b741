//! Moving entries to other places without changing their order: embedding, reshaping, resizing and diagonals.

use super::picks::{Block, covers};
use crate::base::{Result, threads};
use crate::cpu::assemble::{Contents, Sink, assemble, assemble_within};
use crate::cpu::batch::ABSENT;
use crate::cpu::convert::to_format;
use crate::cpu::span::require_walkable;
use crate::for_entries;
use crate::storage::{Format, IndexArray, Line, Pattern, Store, Width};

/// A sparse store that grows to over this many times its lines stops having an offset for each.
const HYPERSPARSE_GROWTH: u64 = 4;

/// Pushes a line that has no gaps, with `shift` added to its minors (modulo 2^64), its slots as the left ones, and
/// one right slot for all.
#[inline(always)]
pub(super) fn push_shifted(sink: &mut Sink, mut line: Line, shift: u64, right: usize) {
    if sink.counts(line.slots()) {
        return;
    }
    while line.slots() > 0 {
        sink.fill(|room| {
            let run = line.split_off_front(room.size());
            for_entries!(run, |minor, slot| room.set(slot - run.start, minor.wrapping_add(shift), slot, right));
            run.slots()
        });
    }
}

/// The store of `shape` with what `emit` gives for each line of `store`, or for each part of a long line.
fn moved(store: &Store, shape: (u64, u64), emit: &(dyn Fn(&mut Sink, u64, Line) + Sync)) -> Result<Store> {
    let view = store.view()?;
    require_walkable(view.slots)?;
    let tasks = threads::task_count(2 * view.slots);
    assemble_within(shape, &Contents::copied(view.values, store.ty), tasks, view.nvals as usize, &|task, sink| {
        view.lines_in(threads::share(view.slots, task, tasks)).for_each(|(major, line)| emit(sink, major, line));
    })
}

/// `t(majors[s], minors[u]) = a(s, u)` in an otherwise empty store of `shape`. The picks must rise.
pub fn embed(store: &Store, block @ (majors, minors): Block, shape: (u64, u64)) -> Result<Store> {
    if covers(block, shape) {
        return Ok(store.clone());
    }
    moved(store, shape, &|sink, major, line| {
        sink.line(majors.get(major));
        if (line.is_dense() && !store.is_complete()) || !sink.counts(line.slots()) {
            for_entries!(line, |minor, slot| sink.push(minors.get(minor), slot, ABSENT));
        }
    })
}

/// The same sequence of places, cut into lines of another length. It must have fewer than 2^64 places.
pub fn reshape(store: &Store, shape: (u64, u64)) -> Result<Store> {
    if store.is_dense() || shape == store.shape() {
        return Ok(with_shape(store, shape, store.pattern.clone()));
    }
    moved(store, shape, &|sink, major, line| {
        let (mut line_start, mut line_end) = (0, 0);
        for_entries!(line, |minor, slot| {
            let place = major * store.minors + minor;
            if place >= line_end {
                sink.line(place / shape.1);
                line_start = place - place % shape.1;
                line_end = line_start + shape.1;
            }
            sink.push(place - line_start, slot, ABSENT);
        });
    })
}

/// The format that [`grow`] gives.
pub fn grown_format(store: &Store, shape: (u64, u64)) -> Format {
    let lists_lines = store.format() == Format::Hypersparse || shape.0 / HYPERSPARSE_GROWTH > store.majors;
    if lists_lines { Format::Hypersparse } else { Format::Sparse }
}

/// The same entries in a larger store, which shares their arrays.
pub fn grow(store: &Store, shape: (u64, u64)) -> Result<Store> {
    let kept = to_format(store, grown_format(store, shape))?;
    let mut pattern = kept.pattern.clone();
    if let (Pattern::Sparse { offsets, .. }, true) = (&mut pattern, shape.0 > kept.majors) {
        let view = kept.view()?;
        let start = |line: usize| view.start(line.min(view.lines)) as u64;
        *offsets = IndexArray::from_fn(shape.0 as usize + 1, Width::holding(kept.nvals), start)?.into();
    }
    if let Pattern::Hypersparse { lines, list, .. } = &mut pattern {
        *list = list.with_width(*lines, Width::holding(shape.0))?;
    }
    if let Pattern::Hypersparse { indices, .. } | Pattern::Sparse { indices, .. } = &mut pattern {
        *indices = indices.with_width(kept.slots(), Width::holding(shape.1))?;
    }
    Ok(with_shape(&kept, shape, pattern))
}

fn with_shape(store: &Store, shape: (u64, u64), pattern: Pattern) -> Store {
    Store::new(store.ty, shape, store.nvals, pattern, store.values.clone(), store.iso)
}

/// The square store with a one-line store on the diagonal that starts at the place `corner`.
pub fn onto_diagonal(vector: &Store, corner: (u64, u64)) -> Result<Store> {
    let side = vector.minors + corner.0 + corner.1;
    moved(vector, (side, side), &|sink, _, line| {
        for_entries!(line, |index, slot| {
            sink.line(corner.0 + index);
            sink.push(corner.1 + index, slot, ABSENT);
        });
    })
}

/// The `len` places of the diagonal that starts at `corner`, as a one-line store.
pub fn diagonal(store: &Store, corner: (u64, u64), len: u64) -> Result<Store> {
    if let Some(value) = store.iso_value()?.filter(|_| store.is_complete()) {
        return Store::constant(&value, (1, len));
    }
    let view = store.view()?;
    let lines = view.line_from(corner.0)..view.line_from(corner.0 + len);
    let tasks = threads::task_count(8 * lines.len());
    assemble((1, len), &Contents::copied(view.values, store.ty), tasks, &|task, sink| {
        sink.line(0);
        for line in threads::share(lines.len(), task, tasks).map(|at| lines.start + at) {
            let index = view.major(line) - corner.0;
            if let Some(slot) = view.line(line).find(corner.1 + index) {
                sink.push(index, slot, ABSENT);
            }
        }
    })
}

/// The same entries in a format whose every slot holds one.
pub fn without_bitmap(store: &Store) -> Result<Store> {
    match store.format() {
        Format::Bitmap => to_format(store, if store.is_complete() { Format::Full } else { Format::Sparse }),
        _ => Ok(store.clone()),
    }
}
