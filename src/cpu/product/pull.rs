//! A few dense lines times a sparse matrix, as dots into a bitmap: the "pull" form of a matrix-vector product.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::Problem;
use super::sums::{NewSums, Sums, Term};
use crate::base::{Array, Result, SharedSlice, prefetch, threads};
use crate::cpu::batch::{BATCH, pieces};
use crate::cpu::bits::Bits;
use crate::storage::{Pattern, Store};
use crate::{note, with_indices};

/// How many entries ahead the dense operand is fetched, once it is larger than a core's own cache.
const LOOK_AHEAD: usize = 48;
const OWN_CACHE: usize = 1 << 20;

pub fn suits(problem: &Problem) -> bool {
    let Problem { left, right, mask, .. } = problem;
    let lists_few_places = mask.is_some_and(|mask| !mask.complement && !mask.view.is_dense());
    let fits = left.slots < 1 << 40 && left.lines.saturating_mul(right.lines) < 1 << 40;
    left.is_dense() && !right.is_dense() && right.list.is_none() && !lists_few_places && fits
}

pub fn multiply<S: Sums>(problem: &Problem, new_sums: NewSums<S>) -> Result<Store> {
    let present = problem.left.present.map(Bits::of_bytes).transpose()?;
    let new_worker = || -> Result<Box<dyn Block>> {
        Ok(Box::new(Worker { problem, present: present.as_ref(), sums: new_sums(BATCH)? }))
    };
    by_blocks(problem, &new_worker)
}

trait Block {
    /// Computes row `i` for up to a batch of `j`, marks which are not empty, and gives their cells.
    fn dots(&mut self, i: usize, js: Range<usize>, found: &mut [u8]) -> &[u8];
}

fn by_blocks<'a>(problem: &Problem, new_worker: &(dyn Fn() -> Result<Box<dyn Block + 'a>> + Sync)) -> Result<Store> {
    note!("kernel=pull");
    let (Problem { left, right, .. }, size) = (problem, problem.sum_size());
    let places = left.lines * right.lines;
    let (mut present, mut sums) = (Array::<u8>::new(places)?, Array::<u8>::new(places * size)?);
    let (shared_present, shared_sums) = (SharedSlice::new(&mut present), SharedSlice::new(&mut sums));
    let weight_before = |j: usize| right.start(j) + 4 * j;
    let weight = weight_before(right.lines);
    let tasks = threads::task_count(weight.saturating_mul(left.lines));
    let cut =
        |task| threads::first_where(0..right.lines, |j| weight_before(j) >= threads::share(weight, task, tasks).start);
    let counts = threads::try_map_with(tasks, new_worker, |worker, task| {
        let mut count = 0;
        // A block of the sparse operand stays in cache for all of the dense lines.
        for (js, i) in pieces(cut(task)..cut(task + 1)).flat_map(|js| (0..left.lines).map(move |i| (js.clone(), i))) {
            let own = i * right.lines + js.start..i * right.lines + js.end;
            // SAFETY: the tasks have disjoint ranges of `j`.
            let (found, out) =
                unsafe { (shared_present.part(own.clone()), shared_sums.part(own.start * size..own.end * size)) };
            out.copy_from_slice(&worker.dots(i, js, found)[..out.len()]);
            count += found.iter().map(|&found| usize::from(found)).sum::<usize>();
        }
        Ok(count)
    })?;
    let nvals = counts.into_iter().sum();
    let pattern = if nvals == places { Pattern::Full } else { Pattern::Bitmap { present: present.into() } };
    problem.result((left.majors, right.majors), nvals, pattern, sums)
}

struct Worker<'a, S> {
    problem: &'a Problem<'a>,
    /// The left operand's bitmap at an eighth of its size.
    present: Option<&'a Bits>,
    sums: S,
}

impl<S: Sums> Block for Worker<'_, S> {
    fn dots(&mut self, i: usize, js: Range<usize>, found: &mut [u8]) -> &[u8] {
        let Problem { left, right, mask, .. } = self.problem;
        let (origin, size) = (left.start(i), left.values.ty.size());
        match mask {
            Some(mask) => mask.verdicts(mask.view.line_at(i as u64), js.start as u64, found),
            None => found.fill(1),
        }
        let fetched =
            Some(left.values.bytes).filter(|bytes| bytes.len() > OWN_CACHE).map(|bytes| &bytes[origin * size..]);
        let (Some(offsets), Some(indices)) = (right.offsets, right.indices) else { return &[] };
        with_indices!(indices, |indices| {
            for ((cell, j), found) in js.enumerate().zip(found).filter(|(_, found)| **found != 0) {
                let slots = offsets.get(j) as usize..offsets.get(j + 1) as usize;
                let terms = indices[slots.clone()].iter().zip(slots).map(|(&k, right)| Term {
                    i: i as u64,
                    k: k.into(),
                    j: j as u64,
                    left: origin + k as usize,
                    right,
                });
                *found = u8::from(match self.present {
                    // An empty place reads a slot that is in cache.
                    Some(present) => self.sums.dot_where(
                        cell,
                        terms.map(|term| {
                            let is_held = present.contains(term.left);
                            (is_held, Term { left: select_unpredictable(is_held, term.left, origin), ..term })
                        }),
                    ),
                    None => self.sums.dot(
                        cell,
                        terms.inspect(|term| {
                            if let Some((bytes, &k)) = fetched.zip(indices.get(term.right + LOOK_AHEAD)) {
                                prefetch(bytes, k as usize * size);
                            }
                        }),
                    ),
                });
            }
        });
        self.sums.cells()
    }
}
