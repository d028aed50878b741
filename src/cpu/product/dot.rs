//! `out(i, j) = left(i, :) . right(j, :)` for each place that the mask allows.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::Problem;
use super::part::{Part, concatenate};
use super::sums::{NewSums, Sums, Term};
use crate::base::{Array, Result, prefetch, threads};
use crate::cpu::batch::BATCH;
use crate::cpu::bits::Bits;
use crate::cpu::merge::common;
use crate::cpu::span::require_walkable;
use crate::storage::{Line, Store};
use crate::{for_entries, note, with_indices};

/// A line this many times longer than its partner is searched, not scanned.
const SKEW: usize = 16;
/// Marking a line pays when it has at most this many entries for each dot it is in.
const ENTRIES_PER_DOT: usize = 64;
/// Dots are looked up this many at a time, so that their cache misses overlap.
const GROUP: usize = 32;

pub fn multiply<S: Sums>(problem: &Problem, new_sums: NewSums<S>) -> Result<Store> {
    by_rows(problem, &|| Ok(Box::new(new_sums(BATCH)?)))
}

/// The part of the kernel that is compiled for each semiring.
trait Dots {
    /// Computes each dot into the next of the first cells, and keeps in `js` those that are not empty.
    fn dots(&mut self, row: &Row, js: &mut [u64], rights: &[Line]) -> (usize, &[u8]);
}

struct Row<'a> {
    i: u64,
    left: Line<'a>,
    marks: Option<&'a Marks>,
}

fn by_rows<'a>(problem: &Problem, new_dots: &(dyn Fn() -> Result<Box<dyn Dots + 'a>> + Sync)) -> Result<Store> {
    note!("kernel=dot");
    let Problem { left, right, mask, .. } = problem;
    // Candidates are the mask's slots if it lists the allowed places, else all pairs of stored lines.
    let listed = mask.filter(|mask| !mask.complement);
    let candidates = listed.map_or(left.lines.saturating_mul(right.lines), |mask| mask.view.slots);
    require_walkable(candidates)?;
    let length = (left.slots / left.lines.max(1)).min(right.slots / right.lines.max(1));
    let work = candidates.saturating_mul(length.saturating_add(16));
    let tasks = threads::fine_task_count(work).min(candidates.max(1));
    let markable = !left.is_dense() && !right.is_dense() && left.minors <= work as u64;
    let new_worker = || {
        let marks = markable.then(|| Marks::new(left.minors as usize)).transpose()?;
        Ok(Worker { problem, dots: new_dots()?, marks, js: [0; GROUP], rights: [Line::EMPTY; GROUP] })
    };
    let parts = threads::try_map_with(tasks, new_worker, |worker, task| {
        let (mut part, own) = (Part::new(right.majors), threads::share(candidates, task, tasks));
        match &listed {
            Some(mask) => {
                for (i, mask_line) in mask.view.lines_in(own) {
                    let allowed = mask_line.entries().filter(|&(_, slot)| mask.is_true(slot));
                    worker.row(i, mask_line.slots(), allowed.map(|(j, _)| (j, right.line_at(j))), &mut part)?;
                }
            }
            None => worker.pairs(own, &mut part)?,
        }
        Ok(part)
    })?;
    concatenate(problem, (left.majors, right.majors), &parts)
}

/// One sparse line spread out, so that a probe costs one bit test.
struct Marks {
    bits: Bits,
    slots: Array<usize>,
}

impl Marks {
    fn new(minors: usize) -> Result<Self> {
        Ok(Self { bits: Bits::new(minors)?, slots: Array::workspace(minors)? })
    }
}

struct Worker<'a> {
    problem: &'a Problem<'a>,
    dots: Box<dyn Dots + 'a>,
    marks: Option<Marks>,
    js: [u64; GROUP],
    rights: [Line<'a>; GROUP],
}

impl<'a> Worker<'a> {
    /// A range of the pairs of stored lines.
    fn pairs(&mut self, pairs: Range<usize>, part: &mut Part) -> Result<()> {
        let Problem { left, right, mask, .. } = self.problem;
        let mut next = pairs.start;
        while next < pairs.end {
            let (i, first) = (left.major(next / right.lines), next % right.lines);
            let lines = first..right.lines.min(first + pairs.end - next);
            next += lines.len();
            let mut mask_line = mask.as_ref().map(|mask| (mask, mask.view.line_at(i)));
            let allowed = lines.clone().filter(|&line| {
                mask_line.as_mut().is_none_or(|(mask, mask_line)| mask.allows(mask_line.seek(right.major(line))))
            });
            self.row(i, lines.len(), allowed.map(|line| (right.major(line), right.line(line))), part)?;
        }
        Ok(())
    }

    /// Row `i` with up to `most` partners, each a `j` and `right(j, :)`.
    fn row(
        &mut self,
        i: u64,
        most: usize,
        mut partners: impl Iterator<Item = (u64, Line<'a>)>,
        part: &mut Part,
    ) -> Result<()> {
        let (left, size) = (self.problem.left.line_at(i), self.problem.sum_size());
        if left.slots() == 0 || most == 0 {
            return Ok(());
        }
        let mut marks = self.marks.as_mut().filter(|_| left.slots() / ENTRIES_PER_DOT <= most);
        if let Some(marks) = &mut marks {
            for_entries!(left, |k, _| marks.bits.insert(k as usize));
            if self.problem.reads_left() {
                for_entries!(left, |k, slot| marks.slots[k as usize] = slot);
            }
        }
        let row = Row { i, left, marks: marks.as_deref() };
        let (js, rights) = (&mut self.js, &mut self.rights);
        loop {
            let mut len = 0;
            for (j, right) in partners.by_ref() {
                if let Some(minors) = right.sparse_minors() {
                    with_indices!(minors, |minors| prefetch(minors, 0));
                }
                (js[len], rights[len]) = (j, right);
                len += usize::from(right.slots() > 0);
                if len == GROUP {
                    break;
                }
            }
            let (found, sums) = self.dots.dots(&row, &mut js[..len], &rights[..len]);
            part.extend(i, &js[..found], &sums[..found * size])?;
            if len < GROUP {
                break;
            }
        }
        if let Some(marks) = marks {
            for_entries!(left, |k, _| marks.bits.clear_around(k as usize));
        }
        Ok(())
    }
}

impl<S: Sums> Dots for S {
    fn dots(&mut self, &Row { i, left, marks }: &Row, js: &mut [u64], rights: &[Line]) -> (usize, &[u8]) {
        let (extent, mut found) = (left.minor(left.end - 1) + 1, 0);
        for (at, &right) in rights.iter().enumerate() {
            let j = js[at];
            let term = move |(k, left, right)| Term { i, k, j, left, right };
            let is_found = match marks.filter(|_| right.slots() / SKEW <= left.slots()).zip(right.sparse_minors()) {
                Some((Marks { bits, slots }, minors)) => with_indices!(minors, |minors| {
                    let len = if minors.len() > SKEW { right.slot_from(extent) - right.start } else { minors.len() };
                    let probes = minors[..len].iter().zip(right.start..).map(|(&k, slot)| {
                        let is_marked = bits.contains(k as usize);
                        // No bounds check, so that a semiring that reads no value loses the load.
                        let marked = slots.get(select_unpredictable(is_marked, k as usize, 0)).copied().unwrap_or(0);
                        (is_marked, term((k.into(), select_unpredictable(is_marked, marked, left.start), slot)))
                    });
                    self.dot_where(found, probes)
                }),
                None => self.dot(found, common(left, right).map(term)),
            };
            js[found] = j;
            found += usize::from(is_found);
        }
        (found, self.cells())
    }
}
