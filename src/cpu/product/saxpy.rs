//! `out(i, :) = sum over k of left(i, k) * right(k, :)`: measures the work, and picks the kernel.

use std::ops::Range;

use super::sums::{NewSums, Sums};
use super::{Problem, gustavson, push};
use crate::base::{Result, threads};
use crate::cpu::span::require_walkable;
use crate::for_entries;
use crate::storage::{Line, Store};

/// The grain at which work is measured and shared out.
const MOST_CHUNKS: usize = 2048;
/// Below this many terms and minors, nothing repays setting up buckets.
const SMALL: usize = 1 << 14;
/// Steps of work in a term.
const TERM_STEPS: usize = 4;

pub fn multiply<S: Sums>(problem: &Problem, new_sums: NewSums<S>) -> Result<Store> {
    let Problem { left, right, .. } = problem;
    let is_small = right.slots.saturating_mul(left.lines) < SMALL && right.minors < SMALL as u64;
    // Too few rows to keep every thread busy.
    if left.lines < 2 * threads::limit().max(4) && !(is_small && threads::task_count(0) == 1) {
        push::multiply(problem, new_sums)
    } else {
        gustavson::multiply(problem, new_sums)
    }
}

/// The number of terms that part of a line of the left operand gives.
pub fn terms_of(problem: &Problem, line: Line) -> usize {
    let mut terms = 0usize;
    for_entries!(line, |k, _| terms = terms.saturating_add(problem.right.line_at(k).slots()));
    terms
}

/// How the terms are spread over a range of the left operand's slots.
pub struct Workload {
    slots: Range<usize>,
    /// The terms before each even chunk of the slots, and last their total.
    before: Vec<usize>,
}

impl Workload {
    pub fn of(problem: &Problem, slots: Range<usize>) -> Result<Self> {
        require_walkable(slots.len())?;
        let groups = threads::task_count(slots.len() * TERM_STEPS);
        if groups == 1 {
            let whole = Self::in_chunks(problem, slots.clone(), 1, 1)?;
            if whole.tasks() == 1 {
                return Ok(whole);
            }
        }
        Self::in_chunks(problem, slots.clone(), slots.len().clamp(1, MOST_CHUNKS), groups)
    }

    fn in_chunks(problem: &Problem, slots: Range<usize>, chunks: usize, groups: usize) -> Result<Self> {
        let terms_in = |chunk| {
            let own = threads::share(slots.len(), chunk, chunks);
            let lines = problem.left.lines_in(slots.start + own.start..slots.start + own.end);
            lines.fold(0, |sum: usize, (_, line)| sum.saturating_add(terms_of(problem, line)))
        };
        let of_group = |group| Ok(threads::share(chunks, group, groups).map(terms_in).collect::<Vec<_>>());
        let mut before = vec![0usize];
        for terms in threads::try_map(groups, of_group)?.into_iter().flatten() {
            before.push(terms.saturating_add(before[before.len() - 1]));
        }
        // A result may be far smaller than its terms.
        require_walkable(before[chunks] / 1024)?;
        Ok(Self { slots, before })
    }

    pub fn terms(&self) -> usize {
        self.before[self.before.len() - 1]
    }

    pub fn tasks(&self) -> usize {
        threads::task_count(self.terms() * TERM_STEPS)
    }

    /// The slots of part `task` of `tasks` with about the same number of terms.
    pub fn share(&self, task: usize, tasks: usize) -> Range<usize> {
        let cut = |task| {
            let chunk = self.before.partition_point(|&terms| terms < threads::share(self.terms(), task, tasks).start);
            self.slots.start + threads::share(self.slots.len(), chunk, self.before.len() - 1).start
        };
        cut(task)..if task + 1 == tasks { self.slots.end } else { cut(task + 1) }
    }
}
