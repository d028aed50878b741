//! A few dense lines times a sparse matrix, as dots into a bitmap: the "pull" form of a matrix-vector product.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::Problem;
use super::blocks::{self, Block, by_blocks};
use super::sums::{NewSums, Sums, Term};
use crate::base::{Result, prefetch, threads};
use crate::cpu::batch::{BATCH, pieces};
use crate::cpu::bits::Bits;
use crate::storage::Store;
use crate::{note, with_indices};

/// How many entries ahead the dense operand is fetched, once it is larger than a core's own cache.
const LOOK_AHEAD: usize = 48;
const OWN_CACHE: usize = 1 << 20;

pub fn suits(problem: &Problem) -> bool {
    let Problem { left, right, .. } = problem;
    left.is_dense()
        && left.slots < 1 << 40
        && !right.is_dense()
        && right.list.is_none()
        && blocks::suits(problem, right.majors)
}

pub fn multiply<S: Sums>(problem: &Problem, new_sums: NewSums<S>) -> Result<Store> {
    note!("kernel=pull");
    let Problem { left, right, .. } = problem;
    let present = left.present.filter(|_| left.nvals < left.slots as u64).map(Bits::of_bytes).transpose()?;
    let weight_before = |j: usize| right.start(j) + 4 * j;
    let weight = weight_before(right.lines);
    let tasks = threads::task_count(weight.saturating_mul(left.lines));
    let cut =
        |task| threads::first_where(0..right.lines, |j| weight_before(j) >= threads::share(weight, task, tasks).start);
    // Short dense lines share each block of the sparse operand. Long ones take turns, so that one at a time is in cache.
    let together = if left.minors as usize * left.values.ty.size() <= OWN_CACHE { left.lines } else { 1 };
    let tasks_in_all = tasks * left.lines.div_ceil(together.max(1));
    let schedule = |task: usize, visit: &mut dyn FnMut(usize, Range<usize>)| {
        let (first, task) = (task / tasks * together, task % tasks);
        for js in pieces(cut(task)..cut(task + 1)) {
            (first..first + together).for_each(|i| visit(i, js.clone()));
        }
    };
    let present = present.as_ref();
    by_blocks(problem, right.lines, tasks_in_all, &schedule, &|| {
        Ok(Box::new(Worker { problem, present, sums: new_sums(BATCH)? }))
    })
}

struct Worker<'a, S> {
    problem: &'a Problem<'a>,
    /// The left operand's bitmap at an eighth of its size.
    present: Option<&'a Bits>,
    sums: S,
}

impl<S: Sums> Block for Worker<'_, S> {
    fn compute(&mut self, i: usize, js: Range<usize>, found: &mut [u8]) -> &[u8] {
        let Problem { left, right, .. } = self.problem;
        let (origin, size) = (left.start(i), left.values.ty.size());
        let is_far = self.problem.reads_left() && left.values.bytes.len() > OWN_CACHE;
        let fetched = is_far.then(|| &left.values.bytes[origin * size..]);
        let (Some(offsets), Some(indices)) = (right.offsets, right.indices) else { return &[] };
        with_indices!(indices, |indices| {
            for ((cell, j), found) in js.enumerate().zip(found).filter(|(_, found)| **found != 0) {
                let slots = offsets.get(j) as usize..offsets.get(j + 1) as usize;
                let (i, j, ks) = (i as u64, j as u64, &indices[slots.clone()]);
                let terms = ks.iter().zip(slots.start..).map(|(&k, right)| Term {
                    i,
                    k: k.into(),
                    j,
                    left: origin + k as usize,
                    right,
                });
                *found = u8::from(match (self.present, fetched) {
                    (Some(present), _) => {
                        if let Some((bytes, ahead)) =
                            fetched.zip(indices.get(slots.start + LOOK_AHEAD..slots.end + LOOK_AHEAD))
                        {
                            for &k in ahead {
                                prefetch(
                                    bytes,
                                    select_unpredictable(present.contains(origin + k as usize), k as usize, 0) * size,
                                );
                            }
                        }
                        self.sums.dot_where(
                            cell,
                            terms.map(
                                #[inline(always)]
                                |term| held(present, origin, term),
                            ),
                        )
                    }
                    (None, Some(bytes)) => {
                        let fetch = |term: &Term| {
                            prefetch(bytes, indices.get(term.right + LOOK_AHEAD).map_or(0, |&k| k as usize) * size);
                        };
                        self.sums.dot(cell, terms.inspect(fetch))
                    }
                    (None, None) => self.sums.dot(cell, terms),
                });
            }
        });
        self.sums.cells()
    }
}

/// Whether the term's left factor is there. If not, the term reads the slot `spare`, which is in cache.
#[inline(always)]
fn held(present: &Bits, spare: usize, term: Term) -> (bool, Term) {
    let is_held = present.contains(term.left);
    (is_held, Term { left: select_unpredictable(is_held, term.left, spare), ..term })
}
