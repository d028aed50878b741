//! Saxpy a row at a time (Gustavson's method): rows are counted first, and then summed straight into the result.

use std::ops::Range;

use super::Problem;
use super::gate::Gate;
use super::row_set::RowSet;
use super::saxpy::{Workload, terms_of};
use super::sums::{NewSums, PatternOnly, Sums, Term};
use crate::base::{Array, Result, SharedSlice, threads};
use crate::cpu::batch::gather;
use crate::cpu::bits::Bits;
use crate::cpu::convert::list_occupied_lines;
use crate::note;
use crate::storage::{IndexArray, IndexSlice, Line, Pattern, SharedIndices, Store, Width};

/// A mask's line is copied into bits while it has at most this many entries a term.
const MASK_ENTRIES_PER_TERM: usize = 4;
/// Up to this many terms, counting costs more than making room for one entry a term.
const UNCOUNTED_TERMS: usize = 1 << 15;

pub fn multiply<S: Sums>(problem: &Problem, new_sums: NewSums<S>) -> Result<Store> {
    by_rows(problem, &|| Ok(Box::new(new_sums(0)?)))
}

/// The part of the kernel that is compiled for each semiring.
trait Rows {
    /// Sums the terms of `row` into its members' cells, of which there are up to `cells`.
    fn sum(&mut self, row: &Row, set: &mut RowSet, cells: usize) -> Result<&[u8]>;
}

impl<S: Sums> Rows for S {
    fn sum(&mut self, row: &Row, set: &mut RowSet, cells: usize) -> Result<&[u8]> {
        self.grow(cells)?;
        row.for_each_term(set, self);
        Ok(self.cells())
    }
}

struct Row<'a> {
    problem: &'a Problem<'a>,
    i: u64,
    left: Line<'a>,
    gate: Gate<'a>,
}

impl Row<'_> {
    /// Enters each allowed term in `set` and in `sums`.
    #[inline(always)]
    fn for_each_term(&self, set: &mut RowSet, sums: &mut impl Sums) {
        for (k, left) in self.left.entries() {
            let line = self.problem.right.line_at(k);
            let term = |j, right| Term { i: self.i, k, j, left, right };
            // The common cases get loops of their own.
            match (&mut *set, self.gate, line.sparse_minors()) {
                (RowSet::Direct(bits), Gate::Open, Some(IndexSlice::Narrow(minors))) => {
                    for (&j, right) in minors.iter().zip(line.start..) {
                        sums.put(j as usize, bits.insert(j as usize), term(j.into(), right));
                    }
                }
                (RowSet::Crowded(marks), Gate::Open, Some(IndexSlice::Narrow(minors))) => {
                    let marks = &mut **marks;
                    for (&j, right) in minors.iter().zip(line.start..) {
                        sums.put(j as usize, std::mem::replace(&mut marks[j as usize], 1) == 0, term(j.into(), right));
                    }
                }
                (RowSet::Direct(bits), Gate::Bits(mask, complement), Some(IndexSlice::Narrow(minors))) => {
                    for (&j, right) in minors.iter().zip(line.start..) {
                        if mask.contains(j as usize) != complement {
                            sums.put(j as usize, bits.insert(j as usize), term(j.into(), right));
                        }
                    }
                }
                (set, gate, _) => {
                    for (j, right) in line.entries().filter(|&(j, _)| gate.allows(j)) {
                        let (cell, is_new) = set.insert(j);
                        sums.put(cell, is_new, term(j, right));
                    }
                }
            }
        }
    }
}

/// One thread's workspace.
struct Worker<'a> {
    problem: &'a Problem<'a>,
    set: RowSet,
    mask_bits: Option<Bits>,
}

impl<'a> Worker<'a> {
    fn new(problem: &'a Problem<'a>, terms: usize, row_terms: usize) -> Result<Self> {
        // A mask keeps rows thin.
        let set = RowSet::new(problem.right.minors, terms, if problem.mask.is_some() { 0 } else { row_terms })?;
        let has_bits = !matches!(set, RowSet::Hashed(_)) && problem.mask.is_some_and(|mask| !mask.view.is_dense());
        Ok(Self { problem, set, mask_bits: has_bits.then(|| Bits::new(problem.right.minors as usize)).transpose()? })
    }

    /// What `form(row, set, cells)` gives for a stored line of the left operand, or 0 if the row is sure to be empty.
    fn with_row(&mut self, line: usize, form: impl FnOnce(&Row, &mut RowSet, usize) -> Result<usize>) -> Result<usize> {
        let (problem, i, left) = (self.problem, self.problem.left.major(line), self.problem.left.line(line));
        let mask = problem.mask.as_ref().map(|mask| (mask, mask.view.line_at(i)));
        let allowed = mask.filter(|(mask, _)| !mask.complement).map_or(usize::MAX, |(_, line)| line.slots());
        // A direct set without a mask has no use for the number of terms.
        let terms = match (allowed, &self.set) {
            (0, _) => 0,
            (_, RowSet::Direct(_) | RowSet::Crowded(_)) if mask.is_none() => left.slots(),
            _ => terms_of(problem, left),
        };
        if terms == 0 {
            return Ok(0);
        }
        let cells = self.set.begin(terms.min(allowed).min(problem.right.minors as usize))?;
        let (Some((mask, line)), Some(bits)) =
            (mask.filter(|(_, line)| line.slots() / MASK_ENTRIES_PER_TERM <= terms), &mut self.mask_bits)
        else {
            let gate = Gate::of(mask);
            return form(&Row { problem, i, left, gate }, &mut self.set, cells);
        };
        line.entries().filter(|&(_, slot)| mask.is_true(slot)).for_each(|(j, _)| bits.insert(j as usize));
        let entries = form(&Row { problem, i, left, gate: Gate::Bits(bits, mask.complement) }, &mut self.set, cells);
        line.entries().for_each(|(j, _)| bits.clear_around(j as usize));
        entries
    }
}

fn by_rows<'a>(problem: &Problem, new_rows: &(dyn Fn() -> Result<Box<dyn Rows + 'a>> + Sync)) -> Result<Store> {
    note!("kernel=gustavson");
    let (left, size, shape) = (&problem.left, problem.sum_size(), (problem.left.majors, problem.right.minors));
    let workload = Workload::of(problem, 0..left.slots)?;
    let (terms, tasks) = (workload.terms(), workload.tasks());
    if terms == 0 {
        return Store::empty(problem.ty(), shape);
    }
    let line_at = |slot: usize| if slot == left.slots { left.lines } else { left.line_of_slot(slot) };
    let cut = |task| if task == 0 { 0 } else { line_at(workload.share(task - 1, tasks).end) };
    let lines_of = |task| -> Range<usize> { cut(task)..cut(task + 1) };
    let new_worker = || Worker::new(problem, terms / tasks.min(threads::limit()), terms / left.lines);
    let count = |worker: &mut Worker, task| {
        let count_row = |row: &Row, set: &mut RowSet, _| {
            row.for_each_term(set, &mut PatternOnly);
            Ok(set.count_and_clear())
        };
        lines_of(task).map(|line| worker.with_row(line, count_row)).sum()
    };
    let counts = if tasks == 1 && terms <= UNCOUNTED_TERMS {
        vec![terms.min(left.lines.saturating_mul(shape.1 as usize))]
    } else {
        threads::try_map_with(tasks, new_worker, count)?
    };

    let room: usize = counts.iter().sum();
    let mut offsets = IndexArray::new(left.lines + 1, Width::holding(room as u64))?;
    let mut indices = IndexArray::new(room, Width::holding(shape.1))?;
    let mut sums = Array::<u8>::new(room.saturating_mul(size))?;
    offsets.set(0, 0);
    let (shared_offsets, out) =
        (offsets.shared(), Output { indices: indices.shared(), sums: SharedSlice::new(&mut sums), size });
    threads::try_for_each_with(
        tasks,
        || Ok((new_worker()?, new_rows()?)),
        |(worker, rows), task| {
            let mut next = counts[..task].iter().sum();
            for line in lines_of(task) {
                next +=
                    worker.with_row(line, |row, set, cells| Ok(out.write(next, rows.sum(row, set, cells)?, set)))?;
                // SAFETY: the tasks have disjoint lines.
                unsafe { shared_offsets.set(line + 1, next as u64) };
            }
            Ok(())
        },
    )?;

    let nvals = offsets.slice().get(left.lines) as usize;
    let (offsets, indices, sums) = (offsets.into(), indices.fitted(nvals)?, sums.fitted(nvals * size)?);
    let Some(majors) = left.list else {
        return problem.result(shape, nvals, Pattern::Sparse { offsets, indices }, sums);
    };
    let list = IndexArray::from_fn(left.lines, Width::holding(shape.0), |line| majors.get(line))?.into();
    list_occupied_lines(&problem.result(
        shape,
        nvals,
        Pattern::Hypersparse { lines: left.lines, list, offsets, indices },
        sums,
    )?)
}

struct Output<'a> {
    indices: SharedIndices<'a>,
    sums: SharedSlice<'a, u8>,
    size: usize,
}

impl Output<'_> {
    /// Moves a row out of `set` and `cells` to the slots from `first` on, and gives its length.
    fn write(&self, first: usize, cells: &[u8], set: &mut RowSet) -> usize {
        let mut next = first;
        set.drain(|minors, their_cells| {
            let own = next * self.size..(next + minors.len()) * self.size;
            // SAFETY: the counts give each task its own slots.
            unsafe {
                self.indices.copy(next, IndexSlice::Wide(minors));
                gather(self.size, self.sums.part(own), cells, their_cells);
            }
            next += minors.len();
        });
        next - first
    }
}
