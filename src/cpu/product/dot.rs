//! `out(i, j) = left(i, :) . right(j, :)` for each place that the mask allows.

use std::ops::Range;

use super::Problem;
use super::part::{Part, concatenate};
use super::sums::{Sums, Term};
use crate::base::{Array, Result, reserve, threads};
use crate::cpu::merge::common;
use crate::cpu::span::require_walkable;
use crate::storage::{Line, Store};
use crate::with_indices;

/// A line this many times longer than its partner is searched, not scanned.
const SKEW: usize = 16;
/// Marking a line pays when it has at most this many entries for each dot it is in.
const ENTRIES_PER_DOT: usize = 64;

pub fn multiply<S: Sums>(problem: &Problem, new_sums: &(dyn Fn() -> Result<S> + Sync)) -> Result<Store> {
    let Problem { left, right, .. } = problem;
    let candidates = candidates(problem);
    require_walkable(candidates)?;
    let length = (left.slots / left.lines.max(1)).min(right.slots / right.lines.max(1));
    let work = candidates.saturating_mul(length.saturating_add(8));
    let tasks = threads::fine_task_count(work).min(candidates.max(1));
    let markable = !left.is_dense() && !right.is_dense() && left.minors <= work as u64;
    let new_marks = || markable.then(|| Marks::new(left.minors as usize)).transpose();
    let parts = threads::try_map_with(tasks, new_marks, |marks, task| {
        let mut worker = Worker { part: Part::default(), sums: new_sums()?, marks };
        for_each_row(problem, threads::share(candidates, task, tasks), &mut |i, dots, partners| {
            worker.row(i, left.line_at(i), dots, partners)
        })?;
        worker.sums.finish();
        Ok((worker.part, worker.sums))
    })?;
    concatenate(problem, (left.majors, right.majors), &parts)
}

/// Candidates are the mask's slots if it lists the allowed places, else all pairs of stored lines.
fn candidates(problem: &Problem) -> usize {
    match &problem.mask {
        Some(mask) if !mask.complement => mask.view.slots,
        _ => problem.left.lines.saturating_mul(problem.right.lines),
    }
}

/// The `j` and `right(j, :)` of each dot in a row.
type Partners<'a, 'b> = &'a mut dyn Iterator<Item = (u64, Line<'b>)>;

/// Calls `row(i, number of candidates, partners)` for each row in a range of candidates.
fn for_each_row<'a>(
    problem: &Problem<'a>,
    candidates: Range<usize>,
    row: &mut dyn FnMut(u64, usize, Partners<'_, 'a>) -> Result<()>,
) -> Result<()> {
    let Problem { left, right, mask, .. } = problem;
    if let Some(mask) = mask.as_ref().filter(|mask| !mask.complement) {
        return mask.view.lines_in(candidates).try_for_each(|(i, mask_line)| {
            let allowed = mask_line.entries().filter(|&(_, slot)| mask.is_true(slot));
            row(i, mask_line.slots(), &mut allowed.map(|(j, _)| (j, right.line_at(j))))
        });
    }
    let mut next = candidates.start;
    while next < candidates.end {
        let (i, first) = (left.major(next / right.lines), next % right.lines);
        let lines = first..right.lines.min(first + candidates.end - next);
        next += lines.len();
        let mut mask_line = mask.as_ref().map(|mask| (mask, mask.view.line_at(i)));
        let allowed = lines.clone().filter(|&line| {
            mask_line.as_mut().is_none_or(|(mask, mask_line)| mask.allows(mask_line.seek(right.major(line))))
        });
        row(i, lines.len(), &mut allowed.map(|line| (right.major(line), right.line(line))))?;
    }
    Ok(())
}

/// One sparse line spread out, so that a probe costs one bit test.
struct Marks {
    bits: Array<u64>,
    slots: Array<usize>,
}

impl Marks {
    fn new(minors: usize) -> Result<Self> {
        Ok(Self { bits: Array::scratch(minors.div_ceil(64))?, slots: Array::scratch(minors)? })
    }

    fn set(&mut self, line: Line) {
        line.entries().for_each(|(k, slot)| {
            self.bits[k as usize / 64] |= 1 << (k % 64);
            self.slots[k as usize] = slot;
        });
    }

    fn clear(&mut self, line: Line) {
        line.entries().for_each(|(k, _)| self.bits[k as usize / 64] = 0);
    }
}

struct Worker<'a, S> {
    part: Part,
    sums: S,
    marks: &'a mut Option<Marks>,
}

impl<S: Sums> Worker<'_, S> {
    fn row(&mut self, i: u64, left: Line, dots: usize, partners: Partners) -> Result<()> {
        if left.slots() == 0 {
            return Ok(());
        }
        let mut marks = self.marks.as_mut().filter(|_| left.slots() <= dots.saturating_mul(ENTRIES_PER_DOT));
        if let Some(marks) = &mut marks {
            marks.set(left);
        }
        let extent = left.minor(left.end - 1) + 1;
        for (j, right) in partners.filter(|(_, right)| right.slots() > 0) {
            self.sums.reserve(1)?;
            let term = move |(k, left, right)| Term { i, k, j, left, right };
            let scanned = right.sparse_minors().filter(|minors| minors.len() / SKEW <= left.slots());
            let found = match (scanned, &marks) {
                (Some(minors), _) if left.is_dense() => with_indices!(minors, |minors| {
                    let pairs = minors.iter().zip(right.start..);
                    let slots = pairs.map(|(&k, slot)| (u64::from(k), left.start + k as usize, slot));
                    self.sums.dot(slots.filter(|&(_, slot, _)| left.holds(slot)).map(term))
                }),
                (Some(_), Some(marks)) => {
                    let (right, bits, slots) = (right.clip(0..extent), &*marks.bits, &*marks.slots);
                    let hits = right.entries().filter(|&(k, _)| bits[k as usize / 64] >> (k % 64) & 1 == 1);
                    // No bounds check, so that a semiring that reads no value loses the load and the branch.
                    let left_slot = |k: u64| slots.get(k as usize).copied().unwrap_or_default();
                    self.sums.dot(hits.map(|(k, slot)| term((k, left_slot(k), slot))))
                }
                _ => self.sums.dot(common(left, right).map(term)),
            };
            if found {
                reserve(&mut self.part.entries, 1)?;
                self.part.entries.push((j, self.part.entries.len()));
            }
        }
        if let Some(marks) = marks {
            marks.clear(left);
        }
        self.part.end_line(i)
    }
}
