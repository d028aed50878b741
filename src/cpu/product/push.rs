//! Saxpy for a few long rows, such as a sparse vector's: the "push" form of a matrix-vector product.
//!
//! Threads expand a row's allowed terms into buckets of minors, and then each bucket is summed by one thread. That needs
//! no atomics and no array of sums as long as the row, and it adds terms in the order of `k` with any thread count.

use super::Problem;
use super::gate::Gate;
use super::part::{Part, concatenate};
use super::saxpy::Workload;
use super::sums::{NewSums, Sums, Term};
use crate::base::{Array, Result, prefetch, reserve, threads};
use crate::cpu::batch::{BATCH, gather, move_values, pieces};
use crate::cpu::bits::{MemberList, SparseBits};
use crate::cpu::build::{Duplicates, Tuples, build};
use crate::storage::{IndexSlice, Line, Orientation, Store, Values};
use crate::{for_entries, note, with_indices};

/// Terms a run holds: few enough to be sorted into buckets in cache.
const RUN: usize = 1 << 14;
/// The most buckets that are worth their bookkeeping.
const MOST_BUCKETS: usize = 256;
/// The minors of a bucket whose sums stay in cache, and the most that get a cell each rather than a sort.
const CACHED_MINORS: u64 = 1 << 17;
const MOST_CELLS: u64 = 1 << 21;
const MINORS_PER_TERM: u64 = 4;
/// How many of the left line's entries ahead the right operand is fetched.
const LOOK_AHEAD: usize = 8;

pub fn multiply<S: Sums>(problem: &Problem, new_sums: NewSums<S>) -> Result<Store> {
    by_rows(problem, &|| Ok(Box::new(new_sums(BATCH)?)))
}

/// The part of the kernel that is compiled for each semiring.
trait Expand {
    /// Gives `take` the minors and products of the allowed terms of part of row `i`, a batch at a time.
    fn expand(&mut self, problem: &Problem, row: &Row, left: Line, take: &mut Take) -> Result<()>;
}

struct Row<'a> {
    i: u64,
    gate: Gate<'a>,
}

type Take<'a> = dyn FnMut(&[u64], &[u8]) -> Result<()> + 'a;

impl<S: Sums> Expand for S {
    fn expand(&mut self, problem: &Problem, row: &Row, left: Line, take: &mut Take) -> Result<()> {
        let (mut minors, mut slots, mut len) = ([0; BATCH], [0; BATCH], 0);
        for (k, slot) in left.entries() {
            look_ahead(problem, left, slot);
            let mut right = problem.right.line_at(k);
            while right.slots() > 0 {
                let (piece, first) = (right.split_off_front(BATCH - len), len);
                len = keep_allowed(piece, &row.gate, &mut minors, &mut slots, len);
                for at in first..len {
                    self.put(at, true, Term { i: row.i, k, j: minors[at], left: slot, right: slots[at] });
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
#[inline(always)]
fn keep_allowed(
    piece: Line,
    gate: &Gate,
    minors: &mut [u64; BATCH],
    slots: &mut [usize; BATCH],
    mut len: usize,
) -> usize {
    // Every entry is written and only allowed ones are kept, which takes no branch.
    for_entries!(piece, |j, slot| {
        (minors[len], slots[len]) = (j, slot);
        len += usize::from(gate.allows(j));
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
        let mask = problem.mask.as_ref().map(|mask| (mask, mask.view.line_at(i)));
        // Many terms repay turning the mask's line into bits, which stay in cache.
        let is_busy = workload.terms() as u64 >= minors / MINORS_PER_TERM;
        let allowed = mask.filter(|_| is_busy).map(|(mask, line)| mask.allowed_bits(line)).transpose()?;
        let gate = allowed.as_ref().map_or(Gate::of(mask), |bits| Gate::Bits(bits, false));
        let wanted = ((minors / CACHED_MINORS) as usize).max(tasks).min(MOST_BUCKETS);
        let shift = minors.div_ceil(wanted as u64).next_power_of_two().ilog2();
        let buckets = Buckets { count: minors.div_ceil(1 << shift) as usize, shift };
        let runs = threads::try_map_with(tasks, new_expander, |expander, task| {
            let (mut runs, mut run) = (Vec::new(), Run::default());
            let room = (workload.terms() / tasks).min(RUN) + BATCH;
            expander.expand(
                problem,
                &Row { i, gate },
                row.part(workload.share(task, tasks)),
                &mut |minors, products| {
                    let more = if run.minors.is_empty() { room } else { minors.len() };
                    reserve(&mut run.minors, more).map(|()| run.minors.extend_from_slice(minors))?;
                    reserve(&mut run.products, more * size).map(|()| run.products.extend_from_slice(products))?;
                    if run.minors.len() >= RUN {
                        reserve(&mut runs, 1)?;
                        runs.push(std::mem::take(&mut run).sorted_into(buckets, size)?);
                    }
                    Ok(())
                },
            )?;
            runs.push(run.sorted_into(buckets, size)?);
            Ok(runs)
        })?;
        let terms = runs.iter().flatten().map(|run| run.minors.len()).sum::<usize>();
        let groups = threads::task_count(terms * 4).min(buckets.count);
        let new_cells = || (1 << shift <= MOST_CELLS).then(|| Cells::new(1 << shift, size)).transpose();
        parts.extend(threads::try_map_with(groups, new_cells, |cells, group| {
            let mut part = Part::new(minors);
            for bucket in threads::share(buckets.count, group, groups) {
                let terms = runs.iter().flatten().map(|run| run.bucket(bucket, size));
                let take = &mut |minors: &[u64], sums: &[u8]| part.extend(i, minors, sums);
                match cells {
                    Some(cells) => cells.sum(problem, (bucket as u64) << shift, terms, take)?,
                    None => sum_by_sorting(problem, terms, take)?,
                }
            }
            Ok(part)
        })?);
    }
    concatenate(problem, (left.majors, minors), &parts)
}

/// A cell for each minor of a bucket.
struct Cells {
    in_use: SparseBits,
    sums: Array<u8>,
    room: Array<u8>,
}

impl Cells {
    fn new(minors: usize, size: usize) -> Result<Self> {
        let (sums, room) = (Array::workspace(minors * size)?, Array::workspace(BATCH * size)?);
        Ok(Self { in_use: SparseBits::new(minors)?, sums, room })
    }

    /// Gives `take` each distinct minor of a bucket that starts at `first`, in order, with its sum.
    fn sum<'a>(
        &mut self,
        problem: &Problem,
        first: u64,
        terms: impl Iterator<Item = (&'a [u64], &'a [u8])>,
        take: &mut Take,
    ) -> Result<()> {
        let (Self { in_use, sums, room }, size) = (self, problem.sum_size());
        let (mut firsts, mut others, mut targets) = ([0u32; BATCH], [0u32; BATCH], [0; BATCH]);
        for (minors, products) in terms {
            let cell = |at: usize| (minors[at] - first) as usize;
            if size == 0 {
                (0..minors.len()).for_each(|at| _ = in_use.insert(cell(at)));
                continue;
            }
            for piece in pieces(0..minors.len()) {
                let (mut first_count, mut other_count) = (0, 0);
                for at in piece {
                    let is_first = in_use.insert(cell(at));
                    (firsts[first_count], others[other_count], targets[other_count]) = (at as u32, at as u32, cell(at));
                    first_count += usize::from(is_first);
                    other_count += usize::from(!is_first);
                }
                move_values(
                    size,
                    sums,
                    products,
                    firsts[..first_count].iter().map(|&at| (cell(at as usize), at as usize)),
                );
                move_values(size, room, products, others[..other_count].iter().map(|&at| at as usize).enumerate());
                problem.product.semiring.add.op.scatter(sums, &targets[..other_count], &room[..other_count * size]);
            }
        }
        let (mut list, mut minors, mut outcome) = (MemberList::default(), [0; BATCH], Ok(()));
        let mut pass_on = |members: &[u64], cells: &[usize]| {
            minors.iter_mut().zip(members).for_each(|(minor, member)| *minor = first + member);
            gather(size, room, sums, cells);
            outcome = outcome.clone().and_then(|()| take(&minors[..cells.len()], &room[..cells.len() * size]));
        };
        in_use.drain_words(|first, word| list.add(first, word, &mut pass_on));
        list.finish(&mut pass_on);
        outcome
    }
}

/// As [`Cells::sum`], for a bucket of any width.
fn sum_by_sorting<'a>(
    problem: &Problem,
    terms: impl Iterator<Item = (&'a [u64], &'a [u8])> + Clone,
    take: &mut Take,
) -> Result<()> {
    let (ty, size) = (problem.ty(), problem.sum_size());
    let len = terms.clone().map(|(minors, _)| minors.len()).sum();
    if len == 0 {
        return Ok(());
    }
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
