//! Saxpy with a bitmap or full right operand, whose rows are added up a piece at a time into a bitmap.

use std::ops::Range;

use super::Problem;
use super::blocks::{self, Block, by_blocks};
use super::sums::{NewSums, Sums, Term};
use crate::base::{Result, threads};
use crate::cpu::batch::BATCH;
use crate::note;
use crate::storage::Store;

/// Most rows of the result must have terms, or a bitmap would be waste.
pub fn suits(problem: &Problem) -> bool {
    let Problem { left, right, .. } = problem;
    let is_crowded = left.nvals >= left.majors / 2 && right.nvals >= right.slots as u64 / 4;
    right.is_dense() && right.slots < usize::MAX && is_crowded && blocks::suits(problem, right.minors)
}

pub fn multiply<S: Sums>(problem: &Problem, new_sums: NewSums<S>) -> Result<Store> {
    note!("kernel=spread");
    let (left, minors) = (&problem.left, problem.right.minors as usize);
    let across = minors.div_ceil(BATCH);
    let tasks = threads::fine_task_count((left.slots + left.lines).saturating_mul(minors));
    let schedule = |task, visit: &mut dyn FnMut(usize, Range<usize>)| {
        for block in threads::share(left.lines * across, task, tasks) {
            let first = block % across * BATCH;
            visit(block / across, first..minors.min(first + BATCH));
        }
    };
    by_blocks(problem, minors, tasks, &schedule, &|| Ok(Box::new(Worker { problem, sums: new_sums(BATCH)? })))
}

struct Worker<'a, S> {
    problem: &'a Problem<'a>,
    sums: S,
}

impl<S: Sums> Block for Worker<'_, S> {
    fn compute(&mut self, i: usize, js: Range<usize>, found: &mut [u8]) -> &[u8] {
        let Problem { left, right, .. } = self.problem;
        let (started, mut is_first) = (&mut [0; BATCH][..js.len()], true);
        let is_whole = right.present.is_none() && !found.contains(&0);
        for (k, slot) in left.line(i).entries() {
            let first = right.start(k as usize) + js.start;
            let term =
                |cell: usize| Term { i: i as u64, k, j: (js.start + cell) as u64, left: slot, right: first + cell };
            if is_whole {
                for cell in 0..js.len() {
                    self.sums.put(cell, is_first, term(cell));
                }
                is_first = false;
                continue;
            }
            for (cell, started) in started.iter_mut().enumerate() {
                if found[cell] != 0 && right.present.is_none_or(|present| present[first + cell] != 0) {
                    self.sums.put(cell, std::mem::replace(started, 1) == 0, term(cell));
                }
            }
        }
        if !is_whole || is_first {
            found.copy_from_slice(started);
        }
        self.sums.cells()
    }
}
