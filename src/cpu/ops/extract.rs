//! `t(s, u) = a(majors[s], minors[u])`

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use super::inverse::Inverse;
use super::picks::{Block, Picks, Stride, covers, shape_of};
use super::rearrange::push_shifted;
use crate::base::{Array, Result, SharedSlice, prefetch, reserve, threads};
use crate::cpu::assemble::{Contents, Sink, assemble};
use crate::cpu::batch::{ABSENT, move_values};
use crate::cpu::bits::count_ones;
use crate::cpu::span::require_walkable;
use crate::storage::{Buffer, Line, Pattern, Store, View};
use crate::{ensure, for_entries, with_indices};

/// A search in a line costs about as much as scanning this many of its entries.
const ENTRIES_PER_SEARCH: u64 = 8;
/// Inverting a list of minors pays only if more lines than this use it.
const FEW_LINES: usize = 2;
const LINES_AHEAD: usize = 8;

/// The picks must be in range.
pub fn extract(store: &Store, block: Block) -> Result<Store> {
    let shape = shape_of(block);
    if covers(block, store.shape()) {
        return Ok(store.clone());
    }
    if store.nvals == 0 || shape.0 == 0 || shape.1 == 0 {
        return Store::empty(store.ty, shape);
    }
    match store.iso_value()? {
        Some(value) if store.is_complete() => Store::constant(&value, shape),
        _ if store.is_dense() => from_dense(store, block),
        _ => from_sparse(&store.view()?, block),
    }
}

fn from_dense(store: &Store, block: Block) -> Result<Store> {
    let (view, shape) = (store.view()?, shape_of(block));
    let places = shape.0.saturating_mul(shape.1);
    require_walkable(places as usize)?;
    let gathered = |source, size| gather_block(source, size, view.minors, block);
    let values = if store.iso { store.values.clone() } else { gathered(view.values.bytes, store.ty.size())?.into() };
    let (nvals, pattern) = match view.present.map(|present| gathered(present, 1)).transpose()? {
        Some(present) => (count_ones(&present)?, Pattern::Bitmap { present: Buffer::from(present) }),
        None => (places, Pattern::Full),
    };
    Ok(Store::new(store.ty, shape, nvals, pattern, values, store.iso))
}

/// A block of a dense array whose lines hold `length` elements of `size` bytes.
fn gather_block(source: &[u8], size: usize, length: u64, (majors, minors): Block) -> Result<Array<u8>> {
    let (width, length) = (minors.len() as usize, length as usize);
    let places = majors.len() as usize * width;
    let mut target = Array::new(places.saturating_mul(size))?;
    let shared = SharedSlice::new(&mut target);
    threads::for_each_range(places, |share| {
        for line in share.start / width..share.end.div_ceil(width) {
            let own = share.start.max(line * width)..share.end.min((line + 1) * width);
            let positions = own.start - line * width..own.end - line * width;
            let source = &source[majors.get(line as u64) as usize * length * size..][..length * size];
            // SAFETY: the ranges of different tasks are disjoint.
            let target = unsafe { shared.part(own.start * size..own.end * size) };
            match minors {
                Picks::Stride(Stride { first, step: 1, .. }) => {
                    target.copy_from_slice(&source[(first as usize + positions.start) * size..][..target.len()]);
                }
                Picks::Stride(stride) => {
                    move_values(size, target, source, positions.map(|at| stride.get(at as u64) as usize).enumerate());
                }
                Picks::List { indices, .. } => with_indices!(indices.part(positions), |minors| {
                    move_values(size, target, source, minors.iter().map(|&minor| minor as usize).enumerate());
                }),
            }
        }
    });
    Ok(target)
}

/// The lines worth looking at: one for each picked major, or each stored one within a stride, whichever are fewer.
struct Candidates<'a> {
    view: &'a View<'a>,
    majors: Picks<'a>,
    stored: Option<(Stride, Range<usize>)>,
}

impl<'a> Candidates<'a> {
    fn new(view: &'a View<'a>, majors: Picks<'a>) -> Self {
        let stored = match majors {
            Picks::Stride(stride) if view.list.is_some() => {
                let lines = view.line_from(stride.extent().start)..view.line_from(stride.extent().end);
                (lines.len() as u64 <= stride.len).then_some((stride, lines))
            }
            _ => None,
        };
        Self { view, majors, stored }
    }

    fn len(&self) -> usize {
        self.stored.as_ref().map_or(self.majors.len() as usize, |(_, lines)| lines.len())
    }

    /// The major in the result, and the source's line.
    #[inline(always)]
    fn get(&self, candidate: usize) -> Option<(u64, Line<'a>)> {
        let (major, line) = match &self.stored {
            Some((stride, lines)) => {
                let line = if stride.step > 0 { lines.start + candidate } else { lines.end - 1 - candidate };
                (stride.position_of(self.view.major(line))?, self.view.line(line))
            }
            None => (candidate as u64, self.view.line_at(self.majors.get(candidate as u64))),
        };
        (line.slots() > 0).then_some((major, line))
    }

    /// Listed lines lie anywhere in memory, so their entries are asked for ahead of time.
    #[inline(always)]
    fn prefetch(&self, candidate: usize, with_values: bool) {
        let View { list: None, indices: Some(minors), values, .. } = *self.view else { return };
        if let (Picks::List { indices, rising: false }, true) = (self.majors, candidate < self.len()) {
            let start = self.view.start(indices.get(candidate) as usize);
            with_indices!(minors, |minors| prefetch(minors, start));
            if with_values && !values.iso {
                prefetch(values.bytes, start * values.ty.size());
            }
        }
    }
}

/// One task's candidates, and its positions among the minors.
type Piece = (Range<usize>, Range<u64>);

/// Pieces of about equal work, and their total work. A heavy line is cut up if `may_cut_lines`.
fn plan(candidates: &Candidates, width: u64, may_cut_lines: bool) -> Result<(Vec<Piece>, usize)> {
    const MOST_BLOCKS: usize = 1 << 14;
    let (len, most_per_line) = (candidates.len(), width.saturating_mul(ENTRIES_PER_SEARCH) as usize);
    let typical = len.saturating_mul(1 + candidates.view.slots / candidates.view.lines);
    if threads::task_count(typical.saturating_mul(4)) == 1 && (len > FEW_LINES || threads::limit() == 1) {
        return Ok((vec![(0..len, 0..width)], typical));
    }
    let blocks = len.min(MOST_BLOCKS);
    let weigh = |candidate| 1 + candidates.get(candidate).map_or(0, |(_, line)| line.slots().min(most_per_line));
    let weights = Array::from_fn(blocks, |block| threads::share(len, block, blocks).map(weigh).sum::<usize>())?;
    let total: usize = weights.iter().sum();
    let quota = total.div_ceil(threads::task_count(4 * total));
    let (mut pieces, mut start, mut weight) = (Vec::new(), 0, 0);
    for (block, own) in weights.iter().enumerate() {
        let lines = threads::share(len, block, blocks);
        weight += own;
        if may_cut_lines && lines.len() == 1 && *own >= 2 * quota {
            pieces.push((start..lines.start, 0..width));
            let parts = (0..own / quota).map(|part| threads::share(width as usize, part, own / quota));
            pieces.extend(parts.map(|part| (lines.clone(), part.start as u64..part.end as u64)));
        } else if weight >= quota || block + 1 == blocks {
            pieces.push((start..lines.end, 0..width));
        } else {
            continue;
        }
        (start, weight) = (lines.end, 0);
    }
    Ok((pieces, total))
}

fn from_sparse(view: &View, block @ (majors, minors): Block) -> Result<Store> {
    let candidates = Candidates::new(view, majors);
    if candidates.len() == 0 {
        return Store::empty(view.values.ty, shape_of(block));
    }
    if minors.len() == 1 && candidates.len() > FEW_LINES {
        return one_minor(&candidates, minors.get(0));
    }
    let inverted = match minors {
        Picks::List { indices, .. } if candidates.len() > FEW_LINES => Some(indices),
        _ => None,
    };
    let (pieces, work) = plan(&candidates, minors.len(), inverted.is_none())?;
    let inverse = inverted.map(|indices| Inverse::new(indices, view.minors, work)).transpose()?;
    let (contents, out_of_memory) = (Contents::copied(view.values, view.values.ty), AtomicBool::new(false));
    let takes_whole_lines = minors.is_all(view.minors);
    let store = assemble(shape_of(block), &contents, pieces.len(), &|task, sink| {
        let ((lines, positions), mut found) = (&pieces[task], Vec::new());
        for candidate in lines.clone() {
            candidates.prefetch(candidate + LINES_AHEAD, !sink.is_counting());
            let Some((major, line)) = candidates.get(candidate) else { continue };
            sink.line(major);
            let is_short = line.slots() as u64 / ENTRIES_PER_SEARCH <= positions.end - positions.start;
            match (minors, &inverse) {
                _ if takes_whole_lines && positions.end - positions.start == view.minors => sink.push_line(line),
                (Picks::Stride(stride), _) if is_short || stride.step == 1 => scan(sink, line, stride, positions),
                (_, Some(inverse)) if is_short && inverse.is_permutation() && sink.counts(line.slots()) => {}
                (_, Some(inverse)) if is_short && (minors.is_rising() || sink.is_counting()) => {
                    look_up(line, inverse, |position, slot| sink.push(position, slot, ABSENT));
                }
                (_, Some(inverse)) if is_short => {
                    if push_sorted(sink, line, inverse, &mut found).is_err() {
                        out_of_memory.store(true, Ordering::Relaxed);
                    }
                }
                _ => search(sink, line, minors, positions),
            }
        }
    })?;
    ensure!(!out_of_memory.into_inner(), OutOfMemory, "out of memory: could not sort the extracted entries");
    Ok(store)
}

/// Searches each line once, which for so few entries is nearly all of the work.
fn one_minor(candidates: &Candidates, minor: u64) -> Result<Store> {
    let find = |candidate| candidates.get(candidate).and_then(|(_, line)| line.find(minor)).unwrap_or(ABSENT);
    let (slots, values) = (Array::from_fn(candidates.len(), find)?, candidates.view.values);
    let tasks = threads::task_count(slots.len());
    assemble((candidates.majors.len(), 1), &Contents::copied(values, values.ty), tasks, &|task, sink| {
        let found = threads::share(slots.len(), task, tasks).filter(|&candidate| slots[candidate] != ABSENT);
        for (candidate, (major, _)) in found.filter_map(|candidate| Some((candidate, candidates.get(candidate)?))) {
            sink.line(major);
            sink.push(0, slots[candidate], ABSENT);
        }
    })
}

/// Goes through the entries that lie within the stride.
#[inline(always)]
fn scan(sink: &mut Sink, line: Line, stride: Stride, positions: &Range<u64>) {
    let line = line.clip(stride.part(positions).extent());
    match (stride.first, stride.step) {
        (0, 1) => sink.push_line(line),
        (first, 1) => push_shifted(sink, line, first.wrapping_neg(), ABSENT),
        (_, step) => {
            for at in 0..line.slots() {
                let slot = if step > 0 { line.start + at } else { line.end - 1 - at };
                if let Some(position) = stride.position_of(line.minor(slot)) {
                    sink.push(position, slot, ABSENT);
                }
            }
        }
    }
}

/// Looks for each picked minor in the line.
fn search(sink: &mut Sink, mut line: Line, minors: Picks, positions: &Range<u64>) {
    for position in positions.clone() {
        let minor = minors.get(position);
        if let Some(slot) = if minors.is_rising() { line.seek(minor) } else { line.find(minor) } {
            sink.push(position, slot, ABSENT);
        }
    }
}

#[inline(always)]
fn look_up(line: Line, inverse: &Inverse, mut visit: impl FnMut(u64, usize)) {
    for_entries!(line, |minor, slot| inverse.for_each_position(minor, |position| visit(position, slot)));
}

/// Pushes as many entries as were counted even when it fails, though then out of order.
fn push_sorted(sink: &mut Sink, line: Line, inverse: &Inverse, found: &mut Vec<(u64, usize)>) -> Result<()> {
    let mut outcome = Ok(());
    found.clear();
    look_up(line, inverse, |position, slot| match reserve(found, 1) {
        Ok(()) => found.push((position, slot)),
        Err(error) => {
            outcome = Err(error);
            sink.push(position, slot, ABSENT);
        }
    });
    found.sort_unstable_by_key(|&(position, _)| position);
    found.iter().for_each(|&(position, slot)| sink.push(position, slot, ABSENT));
    outcome
}
