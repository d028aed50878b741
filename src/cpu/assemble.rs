//! Making a store from entries that parallel tasks give in order.
//!
//! A kernel describes its result twice over, once to be counted and once to be written, so the result is allocated
//! once, at its exact size. It names each entry's slots in up to two operands; values follow from those in batches.

use super::batch::{ABSENT, Batch, Reader, bytes_of, move_value};
use crate::algebra::{Type, Value};
use crate::base::{Array, Result, SharedSlice, threads};
use crate::storage::{Buffer, IndexArray, Line, Pattern, SharedIndices, Store, Values, Width};

/// A result with fewer than one line in this many occupied is made hypersparse.
const HYPERSPARSE_RATIO: u64 = 16;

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
            None => Self::copied_per_task(ty, move |_| values),
        }
    }

    /// As [`Self::copied`], where each task has its own source.
    pub fn copied_per_task(ty: Type, source: impl Fn(usize) -> Values<'a> + Sync + 'a) -> Self {
        Self::computed(ty, move |task| {
            let values = source(task);
            let mut reader = Reader::new(values.ty, Some(ty))?;
            Ok(Box::new(move |batch, out| out.copy_from_slice(reader.gather(&values, batch.left()))))
        })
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

struct ValueWriter<'a> {
    ty: Type,
    source: Source<'a>,
    unwritten: &'a mut [u8],
}

enum Source<'a> {
    Moved(&'a [u8]),
    Computed(Evaluator<'a>, &'a mut Batch),
}

/// Takes one task's entries, in `(major, minor)` order.
#[derive(Default)]
pub struct Sink<'a> {
    progress: Progress,
    first_major: Option<u64>,
    major: u64,
    line_start: usize,
    structure: Option<Structure<'a>>,
    values: Option<ValueWriter<'a>>,
}

impl Sink<'_> {
    /// Starts the line that the next entries belong to. It may continue the previous task's last line.
    #[inline]
    pub fn line(&mut self, major: u64) {
        if self.progress.entries > self.line_start {
            self.close_line();
        }
        self.major = major;
    }

    #[inline(always)]
    pub fn push(&mut self, minor: u64, left: usize, right: usize) {
        if let Some(structure) = &self.structure {
            // SAFETY: the counting pass gave this task these entries.
            unsafe { structure.indices.set(self.progress.entries, minor) };
        }
        self.progress.entries += 1;
        let Some(ValueWriter { ty, source, unwritten }) = &mut self.values else { return };
        match source {
            Source::Moved(values) => move_value(take_front(unwritten, ty.size()), values, left),
            Source::Computed(evaluate, batch) => {
                if batch.push(self.major, minor, left, right) {
                    flush(*ty, evaluate, batch, unwritten);
                }
            }
        }
    }

    /// Whether entries are only being counted, so that their order and slots do not matter.
    #[inline]
    pub fn is_counting(&self) -> bool {
        self.structure.is_none() && self.values.is_none()
    }

    /// Takes this many entries unseen if they are only being counted. If it gives false, they must be pushed.
    #[inline]
    pub fn counts(&mut self, entries: usize) -> bool {
        self.progress.entries += if self.is_counting() { entries } else { 0 };
        self.is_counting()
    }

    /// Pushes a line's entries as they stand, with their slots as the left ones.
    #[inline]
    pub fn push_line(&mut self, line: Line) {
        let minors = match (line.sparse_minors(), &mut self.values) {
            (Some(minors), None) => minors,
            (Some(minors), Some(ValueWriter { ty, source: Source::Moved(values), unwritten })) => {
                let values = &values[bytes_of(line.start..line.end, *ty)];
                take_front(unwritten, values.len()).copy_from_slice(values);
                minors
            }
            _ => return line.entries().for_each(|(minor, slot)| self.push(minor, slot, ABSENT)),
        };
        if let Some(structure) = &self.structure {
            // SAFETY: the counting pass gave this task these entries.
            unsafe { structure.indices.copy(self.progress.entries, minors) };
        }
        self.progress.entries += minors.len();
    }

    fn close_line(&mut self) {
        let start = std::mem::replace(&mut self.line_start, self.progress.entries) as u64;
        self.first_major.get_or_insert(self.major);
        if self.major < self.progress.next_major {
            return;
        }
        // SAFETY: a line, and the empty ones before it, belong to the task that has its first entry.
        unsafe {
            match &self.structure {
                Some(Structure { list: Some(list), offsets, .. }) => {
                    list.set(self.progress.lines, self.major);
                    offsets.set(self.progress.lines, start);
                }
                Some(Structure { offsets, .. }) => {
                    (self.progress.next_major..=self.major).for_each(|major| offsets.set(major as usize, start));
                }
                None => {}
            }
        }
        self.progress.lines += 1;
        self.progress.next_major = self.major + 1;
    }

    fn finish(&mut self) {
        self.line(u64::MAX);
        if let Some(ValueWriter { ty, source: Source::Computed(evaluate, batch), unwritten }) = &mut self.values
            && !batch.is_empty()
        {
            flush(*ty, evaluate, batch, unwritten);
        }
    }
}

#[inline(always)]
fn take_front<'a>(unwritten: &mut &'a mut [u8], bytes: usize) -> &'a mut [u8] {
    let front;
    (front, *unwritten) = std::mem::take(unwritten).split_at_mut(bytes);
    front
}

fn flush(ty: Type, evaluate: &mut Evaluator, batch: &mut Batch, unwritten: &mut &mut [u8]) {
    evaluate(batch, take_front(unwritten, batch.len() * ty.size()));
    batch.clear();
}

/// The store whose entries `emit` gives, task after task. It is called twice a task, and must repeat itself.
pub fn assemble(
    shape: (u64, u64),
    contents: &Contents,
    tasks: usize,
    emit: &(dyn Fn(usize, &mut Sink) + Sync),
) -> Result<Store> {
    let starts = count(tasks, emit)?;
    let (total, ty) = (starts[tasks], contents.ty());
    if total.entries == 0 {
        return Store::empty(ty, shape);
    }
    let mut arrays = (total.entries as u64 != shape.0.saturating_mul(shape.1))
        .then(|| StructureArrays::new(shape, total))
        .transpose()?;
    let mut values = match contents {
        Contents::Iso(value) => Array::from_fn(ty.size(), |at| value.bytes()[at])?,
        _ => Array::new(total.entries.saturating_mul(ty.size()))?,
    };
    let (structure, shared_values) = (arrays.as_mut().map(StructureArrays::shared), SharedSlice::new(&mut values));
    threads::try_for_each(tasks, |task| {
        let (progress, end) = (starts[task], starts[task + 1].entries);
        if progress.entries == end {
            return Ok(());
        }
        let mut batch = None;
        let source = match contents {
            Contents::Iso(_) => None,
            Contents::Moved(_, source) => Some(Source::Moved(source(task))),
            Contents::Computed(_, evaluator) => {
                Some(Source::Computed(evaluator(task)?, batch.insert(Batch::default())))
            }
        };
        let mut sink = Sink { progress, line_start: progress.entries, structure, ..Sink::default() };
        if let Some(source) = source {
            // SAFETY: the tasks' ranges of entries are disjoint.
            let unwritten = unsafe { shared_values.part(bytes_of(progress.entries..end, ty)) };
            sink.values = Some(ValueWriter { ty, source, unwritten });
        }
        emit(task, &mut sink);
        sink.finish();
        assert_eq!(sink.progress.entries, end, "a kernel gave other entries than it counted");
        Ok(())
    })?;
    let pattern = arrays.map_or(Pattern::Full, |arrays| arrays.into_pattern(total));
    let iso = matches!(contents, Contents::Iso(_));
    Ok(Store::new(ty, shape, total.entries as u64, pattern, Buffer::from(values), iso))
}

/// Where each task starts, and last the totals.
fn count(tasks: usize, emit: &(dyn Fn(usize, &mut Sink) + Sync)) -> Result<Vec<Progress>> {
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
        let hypersparse = total.lines as u64 <= majors / HYPERSPARSE_RATIO;
        let (lines, written) =
            if hypersparse { (total.lines, total.lines) } else { (majors as usize, total.next_major as usize) };
        let mut offsets = IndexArray::new(lines + 1, Width::holding(total.entries as u64))?;
        (written..=lines).for_each(|line| offsets.set(line, total.entries as u64));
        let list = hypersparse.then(|| IndexArray::new(lines, Width::holding(majors))).transpose()?;
        Ok(Self { list, offsets, indices: IndexArray::new(total.entries, Width::holding(minors))? })
    }

    fn shared(&mut self) -> Structure<'_> {
        let list = self.list.as_mut().map(IndexArray::shared);
        Structure { list, offsets: self.offsets.shared(), indices: self.indices.shared() }
    }

    fn into_pattern(self, total: Progress) -> Pattern {
        let (offsets, indices) = (self.offsets.into(), self.indices.into());
        match self.list {
            Some(list) => Pattern::Hypersparse { lines: total.lines, list: list.into(), offsets, indices },
            None => Pattern::Sparse { offsets, indices },
        }
    }
}
