//! `out(i, :) = sum over k of left(i, k) * right(k, :)`, a row at a time (Gustavson's method).

use std::ops::Range;

use super::Problem;
use super::part::{Part, concatenate};
use super::sums::{Sums, Term};
use super::table::{ALLOWED, BLOCKED, FIRST_SUM, Table, UNSEEN};
use crate::base::{Result, reserve, threads};
use crate::cpu::assemble::Contents;
use crate::cpu::merge::{Merge, union};
use crate::cpu::span::require_walkable;
use crate::ensure;
use crate::storage::{Line, Orientation, Store};

/// The grain at which work is measured and shared out.
const MOST_CHUNKS: usize = 4096;
/// A cell for every minor is affordable while there are at most this many minors a term.
const MINORS_PER_TERM: usize = 32;
/// A mask's line is copied into the table while it has at most this many entries a term.
const MASK_ENTRIES_PER_TERM: usize = 4;

pub fn multiply<S: Sums>(problem: &Problem, new_sums: &(dyn Fn() -> Result<S> + Sync)) -> Result<Store> {
    let plan = Plan::new(problem)?;
    let (shape, minors) = ((problem.left.majors, problem.right.minors), problem.right.minors as usize);
    let direct = minors / MINORS_PER_TERM <= plan.terms / plan.tasks.len().min(threads::limit());
    let new_table = || if direct { Table::direct(minors) } else { Table::hashed() };
    let parts = threads::try_map_with(plan.tasks.len(), new_table, |table, task| {
        let (mut part, mut sums) = (Part::default(), new_sums()?);
        for (i, line) in problem.left.lines_in(plan.tasks[task].clone()) {
            if let Some(row) = Row::begin(problem, i, line, table, &mut part)? {
                sums.reserve(row.most_entries)?;
                row.accumulate(problem, table, &mut part, &mut sums);
                row.end(table, &mut part)?;
            }
        }
        sums.finish();
        Ok((part, sums))
    })?;
    if plan.splits_rows {
        add_up(problem, parts.into_iter().map(|part| concatenate(problem, shape, &[part])).collect::<Result<_>>()?)
    } else {
        concatenate(problem, shape, &parts)
    }
}

/// Ranges of the left operand's slots with about the same number of terms.
struct Plan {
    tasks: Vec<Range<usize>>,
    terms: usize,
    /// Whether a row is so heavy that tasks share it, and their results overlap.
    splits_rows: bool,
}

impl Plan {
    fn new(problem: &Problem) -> Result<Self> {
        let left = &problem.left;
        require_walkable(left.slots)?;
        let chunks = left.slots.clamp(1, MOST_CHUNKS);
        let (slots_of, groups) =
            (|chunk| threads::share(left.slots, chunk, chunks), threads::task_count(left.slots * 4));
        let terms_in =
            |slots| left.lines_in(slots).fold(0, |sum: usize, (_, line)| sum.saturating_add(terms(problem, line)));
        let whole = |terms| Ok(Self { tasks: std::iter::once(0..left.slots).collect(), terms, splits_rows: false });
        if groups == 1 {
            let terms = terms_in(0..left.slots);
            require_walkable(terms / 1024)?;
            if threads::task_count(terms * 4) == 1 {
                return whole(terms);
            }
        }
        let of_group =
            |group| Ok(threads::share(chunks, group, groups).map(slots_of).map(terms_in).collect::<Vec<_>>());
        let mut before = vec![0usize];
        for terms in threads::try_map(groups, of_group)?.into_iter().flatten() {
            before.push(terms.saturating_add(before[before.len() - 1]));
        }
        let terms = before[chunks];
        require_walkable(terms / 1024)?;
        if terms == 0 {
            return whole(0);
        }

        let cuts = |tasks: usize| {
            let before = &before;
            (1..tasks).map(move |task| before.partition_point(|&sum| sum < threads::share(terms, task, tasks).start))
        };
        let slot_at = |chunk: usize| slots_of(chunk).start.min(left.slots - 1);
        let row_start = |slot| left.start(left.line_of_slot(slot));
        let tasks = threads::task_count(terms * 4);
        let mut starts: Vec<_> = cuts(tasks).map(slot_at).map(row_start).collect();
        let workers = tasks.min(threads::limit().max(2));
        let splits_rows = starts.chunk_by(PartialEq::eq).any(|same_row| (same_row.len() + 1) * workers > 3 * tasks / 2);
        if splits_rows {
            starts = cuts(workers).map(slot_at).collect();
        }
        let starts = std::iter::once(0).chain(starts);
        let tasks = starts.clone().zip(starts.skip(1).chain([left.slots])).map(|(start, end)| start..end);
        Ok(Self { tasks: tasks.filter(|slots| !slots.is_empty()).collect(), terms, splits_rows })
    }
}

fn terms(problem: &Problem, line: Line) -> usize {
    line.entries().fold(0, |sum: usize, (k, _)| sum.saturating_add(problem.right.line_at(k).slots()))
}

/// The sum of partial products, two at a time.
fn add_up(problem: &Problem, mut stores: Vec<Store>) -> Result<Store> {
    if stores.len() == 1 {
        return Ok(stores.remove(0));
    }
    let later = stores.split_off(stores.len() / 2);
    let (first, second) = (add_up(problem, stores)?, add_up(problem, later)?);
    let (left, right, add) = (first.view()?, second.view()?, &problem.product.semiring.add);
    let (op, orientation) = (Some(&add.op), Orientation::ByRow);
    let merge = Merge { ty: add.ty(), left: left.values, right: right.values, op, orientation };
    union(&left, &right, &problem.product.iso.clone().map_or_else(|| merge.contents(), Contents::Iso))
}

struct Row<'a> {
    i: u64,
    left: Line<'a>,
    /// The mask's line, if its verdicts are in the table.
    tabled_mask: Option<Line<'a>>,
    /// The mask's line, if it must be asked about each new minor.
    consulted_mask: Option<Line<'a>>,
    /// False when the table lists the only minors allowed.
    admits_unseen: bool,
    most_entries: usize,
    first_entry: usize,
}

impl<'a> Row<'a> {
    /// `None` if the row is empty.
    fn begin(
        problem: &Problem<'a>,
        i: u64,
        left: Line<'a>,
        table: &mut Table,
        part: &mut Part,
    ) -> Result<Option<Self>> {
        let mask = problem.mask.as_ref().map(|mask| (mask, mask.view.line_at(i)));
        let allowed = mask.filter(|(mask, _)| !mask.complement).map_or(usize::MAX, |(_, line)| line.slots());
        let terms = if allowed == 0 { 0 } else { terms(problem, left) };
        if terms == 0 {
            return Ok(None);
        }
        let most_entries = terms.min(allowed).min(problem.right.minors as usize);
        let countable = most_entries < (u32::MAX - FIRST_SUM) as usize;
        ensure!(countable, OutOfMemory, "out of memory: one row of the product may have over 2^32 entries");
        let tabled = mask.filter(|(_, line)| !line.is_dense() && line.slots() / MASK_ENTRIES_PER_TERM <= terms);
        table.begin_row(most_entries + tabled.map_or(0, |(_, line)| line.slots()))?;
        reserve(&mut part.entries, most_entries)?;
        if let Some((mask, line)) = tabled {
            let verdict = if mask.complement { BLOCKED } else { ALLOWED };
            line.entries().filter(|&(_, slot)| mask.is_true(slot)).for_each(|(j, _)| *table.cell(j) = verdict);
        }
        Ok(Some(Self {
            i,
            left,
            tabled_mask: tabled.map(|(_, line)| line),
            consulted_mask: mask.filter(|_| tabled.is_none()).map(|(_, line)| line),
            admits_unseen: tabled.is_none_or(|(mask, _)| mask.complement),
            most_entries,
            first_entry: part.entries.len(),
        }))
    }

    fn accumulate(&self, problem: &Problem, table: &mut Table, part: &mut Part, sums: &mut impl Sums) {
        let consulted = problem.mask.as_ref().zip(self.consulted_mask);
        for (k, left) in self.left.entries() {
            problem.right.line_at(k).entries().for_each(|(j, right)| {
                let (cell, term) = (table.cell(j), Term { i: self.i, k, j, left, right });
                if *cell >= FIRST_SUM {
                    sums.add(self.first_entry + (*cell - FIRST_SUM) as usize, term);
                } else if *cell == ALLOWED
                    || (*cell == UNSEEN
                        && self.admits_unseen
                        && consulted.is_none_or(|(mask, line)| mask.allows(line.find(j))))
                {
                    *cell = FIRST_SUM + (part.entries.len() - self.first_entry) as u32;
                    part.entries.push((j, part.entries.len()));
                    sums.start(term);
                }
            });
        }
    }

    /// Puts the row's entries in order, and clears the table.
    fn end(&self, table: &mut Table, part: &mut Part) -> Result<()> {
        let entries = &mut part.entries[self.first_entry..];
        match table.in_order().filter(|cells| cells.len() / 16 <= entries.len()) {
            Some(cells) => {
                let started = (0..).zip(cells).filter(|&(_, &cell)| cell >= FIRST_SUM);
                let in_order = started.map(|(j, cell)| (j, self.first_entry + (cell - FIRST_SUM) as usize));
                entries.iter_mut().zip(in_order).for_each(|(entry, next)| *entry = next);
            }
            None => entries.sort_unstable_by_key(|entry| entry.0),
        }
        let tabled = self.tabled_mask.into_iter().flat_map(Line::entries);
        table.end_row(entries.iter().copied().chain(tabled).map(|(j, _)| j));
        part.end_line(self.i)
    }
}
