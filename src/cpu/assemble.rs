//! Making a store from entries that parallel tasks give in order.
//!
//! A kernel describes its result twice over, once to be counted and once to be written, so the result is allocated
//! once, at its exact size. It names each entry's slots in up to two operands; values follow from those in batches.

use super::batch::{ABSENT, BATCH, Batch, Reader, Room, bytes_of, gather};
use crate::algebra::{Type, Value};
use crate::base::{HostBuffer, Result, SharedSlice, threads};
use crate::for_entries;
use crate::storage::{Buffer, IndexArray, IndexSlice, Line, Pattern, SharedIndices, Store, Values, Width};

/// Up to this many entries, making room for the most there can be is cheaper than counting them.
const MOST_UNCOUNTED: usize = 1 << 16;
/// A run of this many entries is worth copying as a whole.
const LONG_RUN: usize = 24;

/// Computes the values of a batch of entries.
pub type Evaluator<'a> = Box<dyn FnMut(&Batch, &mut [u8]) + 'a>;

/// Where a result's values come from.
pub enum Contents<'a> {
    Iso(Value),
    /// The result's type, and a maker of each task's evaluator.
    Computed(Type, Box<dyn Fn(usize) -> Result<Evaluator<'a>> + Sync + 'a>),
    /// The values in the left slots of each task's source, which have the result's type and are not iso.
    Moved(Type, Box<dyn Fn(usize) -> &'a [u8] + Sync + 'a>),
}

impl<'a> Contents<'a> {
    pub fn computed(ty: Type, evaluator: impl Fn(usize) -> Result<Evaluator<'a>> + Sync + 'a) -> Self {
        Self::Computed(ty, Box::new(evaluator))
    }

    /// Each entry takes the value in its left slot, cast to `ty`.
    pub fn copied(values: Values<'a>, ty: Type) -> Self {
        match values.iso_value() {
            Some(value) => Self::Iso(value.cast(ty)),
            None if values.ty == ty => Self::Moved(ty, Box::new(move |_| values.bytes)),
            None => Self::computed(ty, move |_| {
                let mut reader = Reader::new(values.ty, Some(ty))?;
                Ok(Box::new(move |batch, out| out.copy_from_slice(reader.gather(&values, batch.left()))))
            }),
        }
    }

    fn ty(&self) -> Type {
        match self {
            Self::Iso(value) => value.ty(),
            Self::Computed(ty, _) | Self::Moved(ty, _) => *ty,
        }
    }
}

/// How far a result has got.
#[derive(Clone, Copy, Default)]
struct Progress {
    entries: usize,
    lines: usize,
    /// One past the last major that has an entry.
    next_major: u64,
}

#[derive(Clone, Copy)]
struct Structure<'a> {
    list: Option<SharedIndices<'a>>,
    offsets: SharedIndices<'a>,
    indices: SharedIndices<'a>,
}

/// Where one task's entries go, once they have been counted.
struct Writer<'a> {
    structure: Option<Structure<'a>>,
    ty: Type,
    source: Source<'a>,
    unwritten: &'a mut [u8],
}

enum Source<'a> {
    Iso,
    Moved(&'a [u8]),
    Computed(Evaluator<'a>),
}

/// Takes one task's entries, in `(major, minor)` order.
#[derive(Default)]
pub struct Sink<'a> {
    /// Leaves out the entries in `batch`.
    progress: Progress,
    first_major: Option<u64>,
    major: u64,
    line_start: usize,
    writer: Option<Writer<'a>>,
    batch: Batch,
}

impl Sink<'_> {
    /// Starts the line that the next entries belong to. It may continue the previous task's last line.
    #[inline(always)]
    pub fn line(&mut self, major: u64) {
        let entries = self.progress.entries + self.batch.len();
        if entries > self.line_start {
            let start = std::mem::replace(&mut self.line_start, entries);
            self.close_line(start as u64);
        }
        self.major = major;
    }

    #[inline(always)]
    pub fn push(&mut self, minor: u64, left: usize, right: usize) {
        if self.batch.push(self.major, minor, left, right) {
            self.flush();
        }
    }

    /// Has `write` push entries into some room, which is never empty, and say how many.
    #[inline(always)]
    pub fn fill(&mut self, write: impl FnOnce(&mut Room) -> usize) {
        self.batch.extend(self.major, write);
        if self.batch.len() > BATCH - BATCH / 8 {
            self.flush();
        }
    }

    /// Whether entries are only being counted, so that their order and slots do not matter.
    #[inline]
    pub fn is_counting(&self) -> bool {
        self.writer.is_none()
    }

    /// Takes this many entries unseen if they are only being counted. If it gives false, they must be pushed.
    #[inline]
    pub fn counts(&mut self, entries: usize) -> bool {
        self.progress.entries += if self.is_counting() { entries } else { 0 };
        self.is_counting()
    }

    /// Pushes a line's entries as they stand, with their slots as the left ones.
    #[inline(always)]
    pub fn push_line(&mut self, line: Line) {
        let is_done = !line.is_dense() && (self.counts(line.slots()) || (line.slots() >= LONG_RUN && self.copy(line)));
        if !is_done {
            for_entries!(line, |minor, slot| self.push(minor, slot, ABSENT));
        }
    }

    /// Copies a sparse line's entries as a whole, unless their values must be computed.
    fn copy(&mut self, line: Line) -> bool {
        if self.writer.as_ref().is_some_and(|writer| matches!(writer.source, Source::Computed(_))) {
            return false;
        }
        self.flush();
        let Some((writer, minors)) = self.writer.as_mut().zip(line.sparse_minors()) else { return false };
        writer.write_minors(self.progress.entries, minors);
        if let Source::Moved(values) = writer.source {
            let values = &values[bytes_of(line.start..line.end, writer.ty)];
            take_front(&mut writer.unwritten, values.len()).copy_from_slice(values);
        }
        self.progress.entries += minors.len();
        true
    }

    #[inline(always)]
    fn close_line(&mut self, start: u64) {
        if self.major < self.progress.next_major {
            return;
        }
        // SAFETY: a line, and the empty ones before it, belong to the task that has its first entry.
        unsafe {
            match self.writer.as_ref().map(|writer| &writer.structure) {
                Some(Some(Structure { list: Some(list), offsets, .. })) => {
                    list.set(self.progress.lines, self.major);
                    offsets.set(self.progress.lines, start);
                }
                Some(Some(Structure { offsets, .. })) => {
                    offsets.set(self.major as usize, start);
                    (self.progress.next_major..self.major).for_each(|major| offsets.set(major as usize, start));
                }
                Some(None) => {}
                None => _ = self.first_major.get_or_insert(self.major),
            }
        }
        self.progress.lines += 1;
        self.progress.next_major = self.major + 1;
    }

    #[inline(never)]
    fn flush(&mut self) {
        let batch = &self.batch;
        if let Some(writer) = self.writer.as_mut().filter(|_| !batch.is_empty()) {
            writer.write_minors(self.progress.entries, IndexSlice::Wide(batch.minors()));
            let (size, unwritten) = (writer.ty.size(), &mut writer.unwritten);
            match &mut writer.source {
                Source::Iso => {}
                Source::Moved(values) => gather(size, take_front(unwritten, batch.len() * size), values, batch.left()),
                Source::Computed(evaluate) => evaluate(batch, take_front(unwritten, batch.len() * size)),
            }
        }
        self.progress.entries += batch.len();
        self.batch.clear();
    }

    fn finish(&mut self) {
        self.line(u64::MAX);
        self.flush();
    }
}

impl Writer<'_> {
    fn write_minors(&self, first: usize, minors: IndexSlice) {
        if let Some(structure) = &self.structure {
            // SAFETY: the counting pass gave this task these entries, or it is the only task.
            unsafe { structure.indices.copy(first, minors) };
        }
    }
}

#[inline(always)]
fn take_front<'a>(unwritten: &mut &'a mut [u8], bytes: usize) -> &'a mut [u8] {
    let front;
    (front, *unwritten) = std::mem::take(unwritten).split_at_mut(bytes);
    front
}

type Emit<'a> = &'a (dyn Fn(usize, &mut Sink) + Sync);

/// The store whose entries `emit` gives, task after task. It is called twice a task, and must repeat itself.
pub fn assemble(shape: (u64, u64), contents: &Contents, tasks: usize, emit: Emit) -> Result<Store> {
    let starts = count(tasks, emit)?;
    let is_complete = starts[tasks].entries as u64 == shape.0.saturating_mul(shape.1);
    let store = write(shape, contents, &starts, is_complete, emit)?;
    assert_eq!(store.nvals, starts[tasks].entries as u64, "a kernel gave other entries than it counted");
    Ok(store)
}

/// As [`assemble`], for a result known to have at most `most` entries. A small one is then not counted first.
pub fn assemble_within(shape: (u64, u64), contents: &Contents, tasks: usize, most: usize, emit: Emit) -> Result<Store> {
    if tasks > 1 || most > MOST_UNCOUNTED {
        return assemble(shape, contents, tasks, emit);
    }
    write(shape, contents, &[Progress::default(), Progress { entries: most, lines: most, next_major: 0 }], false, emit)
}

/// `starts` has each task's start, and last the totals or bounds on them.
fn write(shape: (u64, u64), contents: &Contents, starts: &[Progress], is_complete: bool, emit: Emit) -> Result<Store> {
    let (room, ty) = (starts[starts.len() - 1], contents.ty());
    if room.entries == 0 {
        return Store::empty(ty, shape);
    }
    let mut arrays = (!is_complete).then(|| StructureArrays::new(shape, room)).transpose()?;
    let (iso, mut values) = match contents {
        Contents::Iso(value) => (true, HostBuffer::copy_of(value.bytes())?),
        _ => (false, HostBuffer::new(room.entries.saturating_mul(ty.size()))?),
    };
    let (structure, shared) = (arrays.as_mut().map(StructureArrays::shared), SharedSlice::new(values.as_mut_slice()));
    let ends = threads::try_map(starts.len() - 1, |task| {
        let (progress, end) = (starts[task], starts[task + 1].entries);
        if progress.entries == end {
            return Ok(progress);
        }
        let source = match contents {
            Contents::Iso(_) => Source::Iso,
            Contents::Moved(_, source) => Source::Moved(source(task)),
            Contents::Computed(_, evaluator) => Source::Computed(evaluator(task)?),
        };
        // SAFETY: the tasks' ranges of entries are disjoint.
        let unwritten = if iso { &mut [] } else { unsafe { shared.part(bytes_of(progress.entries..end, ty)) } };
        let writer = Some(Writer { structure, ty, source, unwritten });
        let mut sink = Sink { progress, line_start: progress.entries, writer, ..Sink::default() };
        emit(task, &mut sink);
        sink.finish();
        Ok(sink.progress)
    })?;
    let total = ends[ends.len() - 1];
    if total.entries == 0 {
        return Store::empty(ty, shape);
    }
    let pattern = arrays.map_or(Ok(Pattern::Full), |arrays| arrays.into_pattern(shape.0, total))?;
    let values = values.fitted(if iso { 1 } else { total.entries } * ty.size())?;
    Ok(Store::new(ty, shape, total.entries as u64, pattern, Buffer::on_host(values), iso))
}

/// Where each task starts, and last the totals.
fn count(tasks: usize, emit: Emit) -> Result<Vec<Progress>> {
    let counts = threads::try_map(tasks, |task| {
        let mut sink = Sink::default();
        emit(task, &mut sink);
        sink.finish();
        Ok((sink.progress, sink.first_major))
    })?;
    let mut total = Progress::default();
    let mut starts = vec![total];
    for (own, first_major) in counts {
        let continues_line = first_major.is_some_and(|major| major < total.next_major);
        total.entries += own.entries;
        total.lines += own.lines - usize::from(continues_line);
        total.next_major = total.next_major.max(own.next_major);
        starts.push(total);
    }
    Ok(starts)
}

struct StructureArrays {
    list: Option<IndexArray>,
    offsets: IndexArray,
    indices: IndexArray,
}

impl StructureArrays {
    fn new((majors, minors): (u64, u64), total: Progress) -> Result<Self> {
        let hypersparse = total.lines as u64 <= Store::most_listed_lines(majors);
        let lines = if hypersparse { total.lines } else { majors as usize };
        let offsets = IndexArray::new(lines + 1, Width::holding(total.entries as u64))?;
        let list = hypersparse.then(|| IndexArray::new(lines, Width::holding(majors))).transpose()?;
        Ok(Self { list, offsets, indices: IndexArray::new(total.entries, Width::holding(minors))? })
    }

    fn shared(&mut self) -> Structure<'_> {
        let list = self.list.as_mut().map(IndexArray::shared);
        Structure { list, offsets: self.offsets.shared(), indices: self.indices.shared() }
    }

    fn into_pattern(mut self, majors: u64, total: Progress) -> Result<Pattern> {
        let unset =
            if self.list.is_some() { total.lines..=total.lines } else { total.next_major as usize..=majors as usize };
        unset.clone().for_each(|line| self.offsets.set(line, total.entries as u64));
        let (offsets, indices) = (self.offsets.fitted(unset.end() + 1)?, self.indices.fitted(total.entries)?);
        Ok(match self.list {
            Some(list) => {
                Pattern::Hypersparse { lines: total.lines, list: list.fitted(total.lines)?, offsets, indices }
            }
            None => Pattern::Sparse { offsets, indices },
        })
    }
}
