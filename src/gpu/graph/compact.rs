//! Keeping the flagged entries of a store.

use super::launch::Kernels;
use super::scan::scan;
use super::view::{Column, Integers, Move, StoreView, allocate, into_buffer, into_indices};
use crate::algebra::Type;
use crate::base::Result;
use crate::device::{DeviceBuffer, DevicePtr, Stream, Tally, TallyView};
use crate::storage::{Buffer, Pattern, Store, Width};

const WORD_BITS: u64 = 64;

kernel_struct! {
    pub struct Ranks {
        words: DevicePtr,
        before: DevicePtr,
        positions: u64,
    }
}

kernel_struct! {
    struct PackArguments {
        ranks: Ranks,
        flags: DevicePtr,
    }
}

kernel_struct! {
    struct CountArguments {
        flags: DevicePtr,
        packs: u64,
        tally: TallyView,
    }
}

kernel_struct! {
    struct KeepArguments {
        ranks: Ranks,
        moves: [Move; 2],
    }
}

kernel_struct! {
    struct OffsetArguments {
        ranks: Ranks,
        target: Integers,
        source: Integers,
        vectors: u64,
        occupied: DevicePtr,
    }
}

/// A byte for each position, at first 0, that a kernel sets to 1 to keep it.
pub struct Flags {
    bytes: DeviceBuffer,
    positions: u64,
}

impl Flags {
    pub fn new(stream: Stream, positions: u64) -> Result<Self> {
        let padded = (positions + 1).next_multiple_of(WORD_BITS);
        Ok(Self { bytes: stream.alloc_zeroed(padded as usize)?, positions })
    }

    pub fn ptr(&self) -> DevicePtr {
        self.bytes.ptr()
    }

    /// Waits to learn how many positions are flagged.
    pub fn count(&self) -> Result<u64> {
        const PACK_BYTES: usize = 16;
        const PACKS_PER_THREAD: u64 = 4;
        let stream = self.bytes.stream();
        let (packs, tally) = ((self.bytes.bytes() / PACK_BYTES) as u64, Tally::new(stream)?);
        let arguments = CountArguments { flags: self.ptr(), packs, tally: tally.view() };
        Kernels::untyped(stream)?.over_items("count_flags", packs.div_ceil(PACKS_PER_THREAD), &arguments)?;
        Ok(tally.wait()?.unsigned_abs())
    }

    /// Numbers the flagged positions, and waits to learn how many there are.
    pub fn rank(&self) -> Result<Kept> {
        let stream = self.bytes.stream();
        let kernels = Kernels::untyped(stream)?;
        let words = self.positions / WORD_BITS + 1;
        let memory = allocate(stream, 2 * words + 1, size_of::<u64>())?;
        let word = |number: u64| memory.ptr().offset(number as usize * size_of::<u64>());
        let ranks = Ranks { words: word(0), before: word(words), positions: self.positions };
        kernels.over_items("pack_flags", words, &PackArguments { ranks, flags: self.ptr() })?;
        scan(stream, ranks.before, words)?;
        let count = stream.read(word(2 * words))?;
        Ok(Kept { kernels, ranks, count, _memory: memory })
    }
}

pub struct Kept {
    kernels: Kernels,
    pub ranks: Ranks,
    pub count: u64,
    _memory: DeviceBuffer,
}

impl Kept {
    /// The kept elements of two arrays.
    pub fn gather(&self, first: Column, second: Column) -> Result<(DeviceBuffer, DeviceBuffer)> {
        let room = |column: Column| allocate(self.kernels.stream, self.count, column.size);
        let targets = (room(first)?, room(second)?);
        let moves = [first.moving_to(&targets.0), second.moving_to(&targets.1)];
        self.kernels.over_items("keep_flagged", self.ranks.positions, &KeepArguments { ranks: self.ranks, moves })?;
        Ok(targets)
    }

    /// The sparse or hypersparse pattern of the kept entries, given their indices. A list loses its emptied lines.
    pub fn pattern(&self, view: StoreView, indices: DeviceBuffer) -> Result<Pattern> {
        let (stream, width) = (self.kernels.stream, Width::holding(self.count));
        let offsets = allocate(stream, view.vectors + 1, width.bytes())?;
        let target = Integers::new(offsets.ptr(), width);
        let is_hypersparse = view.list.data != DevicePtr::NULL;
        let occupied = is_hypersparse.then(|| Flags::new(stream, view.vectors + 1)).transpose()?;
        let arguments = OffsetArguments {
            ranks: self.ranks,
            target,
            source: view.offsets,
            vectors: view.vectors,
            occupied: occupied.as_ref().map_or(DevicePtr::NULL, Flags::ptr),
        };
        self.kernels.over_items("rank_offsets", view.vectors + 1, &arguments)?;
        let indices = into_indices(indices, view.indices.width());
        let Some(occupied) = occupied else {
            return Ok(Pattern::Sparse { offsets: into_indices(offsets, width), indices });
        };
        // The closing offset is flagged too, but the list has no element to go with it.
        let mut lines = occupied.rank()?;
        let (offsets, _) = lines.gather(target.column(), Column::NONE)?;
        lines.count -= 1;
        lines.ranks.positions -= 1;
        let (list, _) = lines.gather(view.list.column(), Column::NONE)?;
        Ok(Pattern::Hypersparse {
            lines: lines.count as usize,
            list: into_indices(list, view.list.width()),
            offsets: into_indices(offsets, width),
            indices,
        })
    }
}

/// A value for each position of a pattern, or one for all.
pub struct Values {
    pub ty: Type,
    pub buffer: Buffer,
    pub iso: bool,
}

/// The store with the flagged positions of a pattern, which `view` shows on the device. A dense one gives a bitmap.
pub fn keep_flagged(
    flags: Flags,
    shape: (u64, u64),
    pattern: &Pattern,
    view: StoreView,
    values: Values,
) -> Result<Store> {
    let is_dense = matches!(pattern, Pattern::Bitmap { .. } | Pattern::Full);
    let kept = (!is_dense).then(|| flags.rank()).transpose()?;
    let count = kept.as_ref().map_or_else(|| flags.count(), |kept| Ok(kept.count))?;
    let store = |pattern, buffer| Ok(Store::new(values.ty, shape, count, pattern, buffer, values.iso));
    if count == 0 {
        return Store::empty(values.ty, shape);
    }
    if count == flags.positions {
        return store(if is_dense { Pattern::Full } else { pattern.clone() }, values.buffer);
    }
    let Some(kept) = kept else {
        let present = Buffer::on_device(flags.bytes, flags.positions as usize);
        return store(Pattern::Bitmap { present }, values.buffer);
    };
    drop(flags);
    let all_values = (!values.iso).then(|| values.buffer.device(kept.kernels.stream.gpu())).transpose()?;
    let column = all_values.as_ref().map_or(Column::NONE, |all| Column { data: all.ptr(), size: values.ty.size() });
    let (indices, kept_values) = kept.gather(view.indices.column(), column)?;
    store(kept.pattern(view, indices)?, if values.iso { values.buffer } else { into_buffer(kept_values) })
}
