//! Saxpy for a few long rows, such as a sparse vector's: the "push" form of a matrix-vector product.
//!
//! Threads expand a row's allowed terms into buckets of minors, and then each bucket is summed by one thread. That needs
//! no atomics and no array of sums as long as the row, and it adds terms in the order of `k` with any thread count.

use super::Problem;
use super::part::{Part, concatenate};
use super::saxpy::Workload;
use super::sums::{NewSums, Sums, Term};
use crate::base::{Array, Result, prefetch, reserve, threads};
use crate::cpu::batch::{BATCH, move_values, pieces};
use crate::cpu::bits::SparseBits;
use crate::cpu::build::{Duplicates, Tuples, build};
use crate::cpu::mask::Mask;
use crate::storage::{IndexSlice, Line, Orientation, Store, Values};
use crate::{for_entries, note, with_indices};

/// Terms a run holds: few enough to be sorted into buckets in cache.
const RUN: usize = 1 << 14;
/// Terms a bucket should get, and the most buckets that are worth their bookkeeping.
const BUCKET: usize = 1 << 16;
const MOST_BUCKETS: usize = 256;
/// A bucket is summed through bits while it has at most this many minors a term, and else by sorting.
const MINORS_PER_TERM: u64 = 1 << 14;
/// How many of the left line's entries ahead the right operand is fetched.
const LOOK_AHEAD: usize = 8;

pub fn multiply<S: Sums>(problem: &Problem, new_sums: NewSums<S>) -> Result<Store> {
    by_rows(problem, &|| Ok(Box::new(new_sums(BATCH)?)))
}

/// The part of the kernel that is compiled for each semiring.
trait Expand {
    /// Gives `take` the minors and products of the allowed terms of part of row `i`, a batch at a time.
    fn expand(&mut self, problem: &Problem, i: u64, left: Line, take: &mut Take) -> Result<()>;
}

type Take<'a> = dyn FnMut(&[u64], &[u8]) -> Result<()> + 'a;

impl<S: Sums> Expand for S {
    fn expand(&mut self, problem: &Problem, i: u64, left: Line, take: &mut Take) -> Result<()> {
        let (mut minors, mut slots, mut len) = ([0; BATCH], [0; BATCH], 0);
        let mask = problem.mask.as_ref().map(|mask| (mask, mask.view.line_at(i)));
        for (k, slot) in left.entries() {
            look_ahead(problem, left, slot);
            let mut right = problem.right.line_at(k);
            while right.slots() > 0 {
                let (piece, first) = (right.split_off_front(BATCH - len), len);
                len = keep_allowed(piece, mask, &mut minors, &mut slots, len);
                for at in first..len {
                    self.put(at, true, Term { i, k, j: minors[at], left: slot, right: slots[at] });
                }
                if len > BATCH - BATCH / 8 {
                    take(&minors[..len], &self.cells()[..len * problem.sum_size()])?;
                    len = 0;
                }
            }
        }
        take(&minors[..len], &self.cells()[..len * problem.sum_size()])
    }
}

/// Appends the allowed entries of `piece` to the `len` in `minors` and `slots`, and gives their new number.
#[inline]
fn keep_allowed(
    piece: Line,
    mask: Option<(&Mask, Line)>,
    minors: &mut [u64; BATCH],
    slots: &mut [usize; BATCH],
    mut len: usize,
) -> usize {
    // Every entry is written and only allowed ones are kept, which takes no branch.
    for_entries!(piece, |j, slot| {
        (minors[len], slots[len]) = (j, slot);
        len += usize::from(mask.as_ref().is_none_or(|(mask, line)| mask.allows_in(line, j)));
    });
    len
}

#[inline(always)]
fn look_ahead(problem: &Problem, left: Line, slot: usize) {
    let right = &problem.right;
    let (Some(offsets), Some(indices), None) = (right.offsets, right.indices, right.list) else { return };
    if slot + 2 * LOOK_AHEAD < left.end && !left.is_dense() {
        with_indices!(offsets, |offsets| prefetch(offsets, left.minor(slot + 2 * LOOK_AHEAD) as usize));
        let start = offsets.get(left.minor(slot + LOOK_AHEAD) as usize) as usize;
        with_indices!(indices, |indices| prefetch(indices, start));
        prefetch(right.values.bytes, if right.values.iso { 0 } else { start * right.values.ty.size() });
    }
}

/// Some terms in order of bucket, and else in the order that they came in.
#[derive(Default)]
struct Run {
    minors: Vec<u64>,
    products: Vec<u8>,
    /// Where each bucket starts, if there are several.
    starts: Vec<u32>,
}

/// Bucket `b` has the minors whose bits from `shift` up are `b`.
#[derive(Clone, Copy)]
struct Buckets {
    count: usize,
    shift: u32,
}

impl Run {
    fn sorted_into(self, buckets: Buckets, size: usize) -> Result<Self> {
        if buckets.count == 1 {
            return Ok(self);
        }
        let bucket_of = |minor: &u64| (minor >> buckets.shift) as usize;
        let mut starts = vec![0; buckets.count + 2];
        self.minors.iter().for_each(|minor| starts[bucket_of(minor) + 2] += 1);
        (2..starts.len()).for_each(|bucket| starts[bucket] += starts[bucket - 1]);
        let (mut minors, mut products) = (Vec::new(), Vec::new());
        reserve(&mut minors, self.minors.len()).map(|()| minors.resize(self.minors.len(), 0))?;
        reserve(&mut products, self.products.len()).map(|()| products.resize(self.products.len(), 0))?;
        let moves = self.minors.iter().enumerate().map(|(from, minor)| {
            let cursor = &mut starts[bucket_of(minor) + 1];
            let to = std::mem::replace(cursor, *cursor + 1) as usize;
            minors[to] = *minor;
            (to, from)
        });
        move_values(size, &mut products, &self.products, moves);
        Ok(Self { minors, products, starts })
    }

    fn bucket(&self, bucket: usize, size: usize) -> (&[u64], &[u8]) {
        let (start, end) = match self.starts.is_empty() {
            true => (0, self.minors.len()),
            false => (self.starts[bucket] as usize, self.starts[bucket + 1] as usize),
        };
        (&self.minors[start..end], &self.products[start * size..end * size])
    }
}

fn by_rows<'a>(problem: &Problem, new_expander: &(dyn Fn() -> Result<Box<dyn Expand + 'a>> + Sync)) -> Result<Store> {
    note!("kernel=push");
    let (left, size, minors) = (&problem.left, problem.sum_size(), problem.right.minors);
    let mut parts = Vec::new();
    for (i, row) in left.lines_in(0..left.slots) {
        let workload = Workload::of(problem, row.start..row.end)?;
        let tasks = workload.tasks();
        let wanted = (workload.terms() / BUCKET).max(tasks).min(MOST_BUCKETS);
        let shift = minors.div_ceil(wanted as u64).next_power_of_two().ilog2();
        let buckets = Buckets { count: minors.div_ceil(1 << shift) as usize, shift };
        let runs = threads::try_map_with(tasks, new_expander, |expander, task| {
            let (mut runs, mut run) = (Vec::new(), Run::default());
            let room = (workload.terms() / tasks).min(RUN) + BATCH;
            expander.expand(problem, i, row.part(workload.share(task, tasks)), &mut |minors, products| {
                let more = if run.minors.is_empty() { room } else { minors.len() };
                reserve(&mut run.minors, more).map(|()| run.minors.extend_from_slice(minors))?;
                reserve(&mut run.products, more * size).map(|()| run.products.extend_from_slice(products))?;
                if run.minors.len() >= RUN {
                    reserve(&mut runs, 1)?;
                    runs.push(std::mem::take(&mut run).sorted_into(buckets, size)?);
                }
                Ok(())
            })?;
            runs.push(run.sorted_into(buckets, size)?);
            Ok(runs)
        })?;
        let terms = runs.iter().flatten().map(|run| run.minors.len()).sum::<usize>();
        let groups = threads::task_count(terms * 4).min(buckets.count);
        parts.extend(threads::try_map(groups, |group| {
            let mut part = Part::new(minors);
            for bucket in threads::share(buckets.count, group, groups) {
                let terms = runs.iter().flatten().map(|run| run.bucket(bucket, size));
                let first = (bucket as u64) << shift;
                sum_bucket(problem, first..minors.min(first + (1 << shift)), terms, &mut |minors, sums| {
                    part.extend(i, minors, sums)
                })?;
            }
            Ok(part)
        })?);
    }
    concatenate(problem, (left.majors, minors), &parts)
}

/// Gives `take` each distinct minor of some terms, in order, with its sum.
fn sum_bucket<'a>(
    problem: &Problem,
    span: std::ops::Range<u64>,
    terms: impl Iterator<Item = (&'a [u64], &'a [u8])> + Clone,
    take: &mut Take,
) -> Result<()> {
    let (len, size) = (terms.clone().map(|(minors, _)| minors.len()).sum::<usize>(), problem.sum_size());
    if len == 0 {
        return Ok(());
    }
    if (span.end - span.start) / MINORS_PER_TERM > len as u64 || span.end - span.start > u32::MAX.into() {
        return sum_by_sorting(problem, len, terms, take);
    }
    let mut set = SparseBits::new((span.end - span.start) as usize)?;
    let member = |minor: &u64| (minor - span.start) as usize;
    let (mut is_first, mut next) = (Array::<u8>::workspace(len)?, 0);
    for (minors, _) in terms.clone() {
        is_first[next..]
            .iter_mut()
            .zip(minors)
            .for_each(|(is_first, minor)| *is_first = set.insert(member(minor)).into());
        next += minors.len();
    }
    let ranks = set.ranks()?;
    let (mut distinct, mut sums) =
        (Array::<u64>::workspace(ranks.members())?, Array::<u8>::workspace(ranks.members() * size)?);
    let (mut addends, mut is_first) = (Array::<u8>::workspace(BATCH * size)?, &is_first[..]);
    let (mut firsts, mut others, mut targets) = ([(0, 0); BATCH], [0; BATCH], [0; BATCH]);
    for (minors, products) in terms {
        for piece in pieces(0..minors.len()) {
            let (mut first_count, mut other_count) = (0, 0);
            for at in piece {
                let rank = ranks.of(member(&minors[at]));
                (distinct[rank], firsts[first_count]) = (minors[at], (rank, at));
                (targets[other_count], others[other_count]) = (rank, at);
                first_count += usize::from(is_first[at]);
                other_count += usize::from(is_first[at] == 0);
            }
            if size > 0 {
                move_values(size, &mut sums, products, firsts[..first_count].iter().copied());
                move_values(size, &mut addends, products, others[..other_count].iter().copied().enumerate());
                problem.product.semiring.add.op.scatter(
                    &mut sums,
                    &targets[..other_count],
                    &addends[..other_count * size],
                );
            }
        }
        is_first = &is_first[minors.len()..];
    }
    take(&distinct, &sums)
}

fn sum_by_sorting<'a>(
    problem: &Problem,
    len: usize,
    terms: impl Iterator<Item = (&'a [u64], &'a [u8])>,
    take: &mut Take,
) -> Result<()> {
    let (ty, size) = (problem.ty(), problem.sum_size());
    let (mut minors, mut products, mut next) = (Array::workspace(len)?, Array::workspace(len * size)?, 0);
    for (some_minors, their_products) in terms {
        minors[next..][..some_minors.len()].copy_from_slice(some_minors);
        products[next * size..][..their_products.len()].copy_from_slice(their_products);
        next += some_minors.len();
    }
    let (values, duplicates) = match &problem.product.iso {
        Some(value) => (Values::constant(value), Duplicates::KeepLast),
        None => (Values { ty, bytes: &products, iso: false }, Duplicates::Combine(&problem.product.semiring.add.op)),
    };
    let tuples = Tuples { majors: None, minors: IndexSlice::Wide(&minors), values };
    let sums = build((1, problem.right.minors), Orientation::ByRow, &tuples, duplicates, ty)?;
    let sums = sums.view()?;
    minors.iter_mut().zip(sums.line(0).entries()).for_each(|(minor, entry)| *minor = entry.0);
    take(&minors[..sums.slots], &sums.values.bytes[..sums.slots * size])
}
