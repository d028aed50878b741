//! Checking, in parallel, that arrays from outside keep the rules of their format, and sorting their lines.

use std::ops::Range;

use super::arrays::Tolerance;
use crate::base::{Array, Result, SharedSlice, reserve, threads};
use crate::cpu::batch::{bytes_of, move_values};
use crate::cpu::bits::sum_of_flags;
use crate::cpu::build::{Duplicates, Tuples, build};
use crate::cpu::convert;
use crate::storage::{Buffer, Format, IndexArray, IndexSlice, Indices, Orientation, Pattern, Store, View, Width};
use crate::{ensure, error, note, with_indices};

/// `store` must have arrays that are long enough, and offsets that end at its number of entries.
pub fn valid(mut store: Store, tolerance: Tolerance) -> Result<Store> {
    let view = store.view()?;
    if let Some(present) = view.present {
        let count = count_present(present)?;
        let stated = std::mem::replace(&mut store.nvals, count);
        ensure!(tolerance.miscounted || count == stated, InvalidObject, "the bitmap has {count} entries, not {stated}");
        return Ok(store);
    }
    let Some((offsets, indices)) = view.offsets.zip(view.indices) else { return Ok(store) };
    ensure!(offsets.get(0) == 0, InvalidObject, "the offsets start at {}, not at 0", offsets.get(0));
    ensure!(Survey::of(offsets)?.falls == 0, InvalidObject, "the offsets decrease");
    if let Some(list) = view.list.filter(|list| !list.is_empty()) {
        let Survey { stalls, largest, .. } = Survey::of(list)?;
        ensure!(stalls == 0, InvalidObject, "the hyperlist does not increase");
        ensure!(largest < view.majors, InvalidObject, "the hyperlist has line {largest} of only {}", view.majors);
    }
    if view.slots == 0 {
        return Ok(store);
    }
    let Survey { stalls, largest, .. } = Survey::of(indices)?;
    ensure!(largest < view.minors, InvalidObject, "index {largest} is out of range for a length of {}", view.minors);
    if stalls == stalls_between_lines(&view, indices)? {
        return Ok(store);
    }
    ensure!(tolerance.unsorted, InvalidObject, "the indices of a row or column do not increase");
    note!("sorted=yes");
    sort_lines(&store, &view)
}

/// The sum of `count` over even parts of `0..len`.
fn total(len: usize, count: impl Fn(Range<usize>) -> Result<u64> + Sync) -> Result<u64> {
    let tasks = threads::task_count(len);
    Ok(threads::try_map(tasks, |task| count(threads::share(len, task, tasks)))?.into_iter().sum())
}

fn count_present(present: &[u8]) -> Result<u64> {
    total(present.len(), |range| {
        let part = &present[range];
        ensure!(part.iter().fold(0, |all, byte| all | byte) <= 1, InvalidObject, "the bitmap has a byte above 1");
        Ok(sum_of_flags(part))
    })
}

/// How an array of integers runs.
#[derive(Clone, Copy, Default)]
struct Survey {
    /// The elements that are below the one before.
    falls: u64,
    /// The elements that are not above the one before.
    stalls: u64,
    largest: u64,
}

impl Survey {
    /// `array` must not be empty.
    fn of(array: IndexSlice) -> Result<Self> {
        let (pairs, tasks) = (array.len() - 1, threads::task_count(array.len()));
        let surveys = threads::try_map(tasks, |task| {
            let share = threads::share(pairs, task, tasks);
            Ok(with_indices!(array.part(share.start..share.end + 1), |part| {
                let of_pair = |(&before, &after)| Self {
                    falls: (after < before).into(),
                    stalls: (after <= before).into(),
                    largest: u64::from(after),
                };
                part.iter().zip(&part[1..]).map(of_pair).fold(Self::default(), Self::join)
            }))
        })?;
        Ok(surveys.into_iter().fold(Self { largest: array.get(0), ..Self::default() }, Self::join))
    }

    #[inline(always)]
    fn join(self, other: Self) -> Self {
        let largest = self.largest.max(other.largest);
        Self { falls: self.falls + other.falls, stalls: self.stalls + other.stalls, largest }
    }
}

/// The stalls at the starts of lines, which are the only ones in a sorted store.
fn stalls_between_lines(view: &View, indices: IndexSlice) -> Result<u64> {
    total(view.lines, |lines| {
        let starts = lines.map(|line| view.line(line)).filter(|line| line.start > 0 && line.slots() > 0);
        Ok(starts.filter(|line| indices.get(line.start) <= indices.get(line.start - 1)).count() as u64)
    })
}

/// The same store with new, sorted arrays of indices and values.
fn sort_lines(store: &Store, view: &View) -> Result<Store> {
    let (indices, values) = if view.lines == 1 { sort_one_line(view)? } else { sort_each_line(view)? };
    let mut sorted = store.with_values(store.ty, values.unwrap_or_else(|| store.values.clone()), store.iso);
    if let Pattern::Hypersparse { indices: old, .. } | Pattern::Sparse { indices: old, .. } = &mut sorted.pattern {
        *old = indices;
    }
    Ok(sorted)
}

/// Sorted indices, and values unless they are iso.
type Sorted = (Indices, Option<Buffer>);

const DUPLICATES: &str = "a row or column has the same index twice";

/// One long line is shared between threads by the general sort.
fn sort_one_line(view: &View) -> Result<Sorted> {
    let tuples = Tuples { majors: None, minors: view.indices.unwrap_or(IndexSlice::Wide(&[])), values: view.values };
    let built = build((1, view.minors), Orientation::ByCol, &tuples, Duplicates::KeepLast, view.values.ty)?;
    let built = convert::to_format(&built, Format::Sparse)?;
    match built.pattern {
        Pattern::Sparse { indices, .. } if built.nvals == view.nvals => {
            Ok((indices, (!view.values.iso).then_some(built.values)))
        }
        _ => Err(error!(InvalidObject, "{DUPLICATES}")),
    }
}

fn sort_each_line(view: &View) -> Result<Sorted> {
    let ty = view.values.ty;
    let mut indices = IndexArray::new(view.slots, Width::holding(view.minors))?;
    let mut values = (!view.values.iso).then(|| Array::<u8>::new(view.slots * ty.size())).transpose()?;
    let (shared_indices, shared_values) = (indices.shared(), values.as_deref_mut().map(SharedSlice::new));
    let tasks = threads::fine_task_count(8 * view.slots);
    // A task takes the lines that start in its share of the slots.
    let first_line = |slot| threads::first_where(0..view.lines, |line| view.start(line) >= slot);
    let sort_share = |entries: &mut Vec<(u64, usize)>, task| {
        let share = threads::share(view.slots, task, tasks);
        for line in (first_line(share.start)..first_line(share.end)).map(|line| view.line(line)) {
            entries.clear();
            reserve(entries, line.slots())?;
            line.entries().for_each(|entry| entries.push(entry));
            entries.sort_unstable_by_key(|&(minor, _)| minor);
            ensure!(entries.is_sorted_by(|before, after| before.0 < after.0), InvalidObject, "{DUPLICATES}");
            // SAFETY: each line belongs to one task.
            unsafe {
                entries.iter().zip(line.start..).for_each(|(&(minor, _), slot)| shared_indices.set(slot, minor));
                if let Some(values) = shared_values {
                    let moves = entries.iter().map(|&(_, slot)| slot).enumerate();
                    move_values(ty.size(), values.part(bytes_of(line.start..line.end, ty)), view.values.bytes, moves);
                }
            }
        }
        Ok(())
    };
    threads::try_for_each_with(tasks, || Ok(Vec::new()), sort_share)?;
    Ok((indices.into(), values.map(Buffer::from)))
}
