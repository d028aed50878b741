//! Products whose result is a bitmap, computed a short piece of a row at a time.

use std::ops::Range;

use super::Problem;
use crate::base::{Array, Result, SharedSlice, threads};
use crate::cpu::bits::sum_of_flags;
use crate::storage::{Pattern, Store};

/// The part of a kernel that is compiled for each semiring.
pub trait Block {
    /// Computes row `i` at those of up to a batch of `js` where `found` is 1, clears `found` where there is no term,
    /// and gives the cells.
    fn compute(&mut self, i: usize, js: Range<usize>, found: &mut [u8]) -> &[u8];
}

pub type NewBlock<'a, 'b> = &'b (dyn Fn() -> Result<Box<dyn Block + 'a>> + Sync);

/// Calls its argument with each `i` and `js` of one task.
pub type Schedule<'a> = &'a (dyn Fn(usize, &mut dyn FnMut(usize, Range<usize>)) + Sync);

/// Whether a bitmap result suits the mask, and can be numbered.
pub fn suits(problem: &Problem, minors: u64) -> bool {
    let lists_few_places = problem.mask.is_some_and(|mask| !mask.complement && !mask.view.is_dense());
    problem.left.list.is_none() && !lists_few_places && problem.left.majors.saturating_mul(minors) < 1 << 40
}

/// The tasks of `schedule` must between them give each place once.
pub fn by_blocks(
    problem: &Problem,
    minors: usize,
    tasks: usize,
    schedule: Schedule,
    new_block: NewBlock,
) -> Result<Store> {
    let (places, size) = (problem.left.lines * minors, problem.sum_size());
    let (mut present, mut sums) = (Array::<u8>::new(places)?, Array::<u8>::new(places * size)?);
    let (shared_present, shared_sums) = (SharedSlice::new(&mut present), SharedSlice::new(&mut sums));
    let counts = threads::try_map_with(tasks, new_block, |block, task| {
        let mut count = 0;
        schedule(task, &mut |i, js| {
            let own = i * minors + js.start..i * minors + js.end;
            // SAFETY: each place is given to one task.
            let (found, out) =
                unsafe { (shared_present.part(own.clone()), shared_sums.part(own.start * size..own.end * size)) };
            match &problem.mask {
                Some(mask) => mask.verdicts(mask.view.line_at(i as u64), js.start as u64, found),
                None => found.fill(1),
            }
            out.copy_from_slice(&block.compute(i, js, found)[..out.len()]);
            count += sum_of_flags(found) as usize;
        });
        Ok(count)
    })?;
    let nvals = counts.into_iter().sum();
    let pattern = if nvals == places { Pattern::Full } else { Pattern::Bitmap { present: present.into() } };
    problem.result((problem.left.majors, minors as u64), nvals, pattern, sums)
}
