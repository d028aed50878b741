//! A list of entries on the device, one array for each coordinate and one for the values.

use bytemuck::Zeroable;

use super::super::compact::{Flags, Kept};
use super::super::entrywise::to_format;
use super::super::launch::MOST_POSITIONS;
use super::super::sort::sort;
use super::super::view::{Column, Integers, Move, StoreView, allocate, into_buffer};
use super::program::for_entries;
use crate::base::{Result, threads};
use crate::device::{DeviceBuffer, DevicePtr, Stream};
use crate::storage::{Format, IndexSlice, Indices, Pattern, Store, Width};
use crate::{ensure, with_indices};

kernel_struct! {
    pub struct Places {
        pub majors: Integers,
        pub minors: Integers,
    }
}

kernel_struct! {
    struct ListArguments {
        source: StoreView,
        positions: u64,
        placing: u64,
        corner: [u64; 2],
        length: u64,
        first: u64,
        target: Places,
        values: Move,
    }
}

kernel_struct! {
    struct RunArguments {
        sorted: Places,
        count: u64,
        ends_run: DevicePtr,
    }
}

kernel_struct! {
    struct OffsetArguments {
        majors: Integers,
        count: u64,
        list: Integers,
        vectors: u64,
        offsets: Integers,
    }
}

/// A device array that this list owns. Elements of size 0 stand for no array.
pub struct Field {
    pub memory: DeviceBuffer,
    size: usize,
}

impl Field {
    pub fn new(stream: Stream, count: u64, size: usize) -> Result<Self> {
        ensure!(count <= MOST_POSITIONS, NotImplemented, "there are too many entries for a GPU");
        Ok(Self { memory: allocate(stream, count, size)?, size })
    }

    pub fn none(stream: Stream) -> Result<Self> {
        Self::new(stream, 0, 0)
    }

    /// Room for integers up to `largest`.
    pub fn of_integers(stream: Stream, count: u64, largest: u64) -> Result<Self> {
        Self::new(stream, count, Width::holding(largest).bytes())
    }

    pub fn column(&self) -> Column {
        if self.size == 0 { Column::NONE } else { Column { data: self.memory.ptr(), size: self.size } }
    }

    pub fn integers(&self) -> Integers {
        Integers::new(self.column().data, self.width())
    }

    fn width(&self) -> Width {
        if self.size == Width::W64.bytes() { Width::W64 } else { Width::W32 }
    }

    /// Elements on their way here from `source`.
    pub fn filled_from(&self, source: DevicePtr) -> Move {
        Column { data: source, size: self.size }.moving_to(&self.memory)
    }

    /// Changes the indices to this array's width as they are staged, so that no more bytes than needed cross the bus.
    pub fn upload(&self, indices: IndexSlice) -> Result<()> {
        self.memory.stream().upload_with(self.memory.ptr(), self.memory.bytes(), &|offset, staged| {
            with_indices!(indices.part(offset / self.size..indices.len()), |rest| match self.width() {
                Width::W32 => stage(staged, rest, |index| u64::from(index) as u32),
                Width::W64 => stage(staged, rest, u64::from),
            });
        })
    }

    pub fn into_indices(self) -> Indices {
        Indices { width: self.width(), buffer: into_buffer(self.memory) }
    }
}

fn stage<From: Copy + Sync, To: bytemuck::Pod + Send>(
    staged: &mut [u8],
    source: &[From],
    convert: impl Fn(From) -> To + Sync,
) {
    threads::for_each_chunk(bytemuck::cast_slice_mut(staged), |first, chunk| {
        chunk.iter_mut().zip(&source[first..]).for_each(|(to, &from)| *to = convert(from));
    });
}

/// The `count` keys, none above `largest`, and their followers, in a stable order of the keys.
pub fn sorted(stream: Stream, keys: Integers, count: u64, largest: u64, followers: [Column; 2]) -> Result<[Field; 3]> {
    let mut sizes = [keys.column(), followers[0], followers[1]].into_iter().map(|column| column.size);
    let arrays = sort(stream, keys, count, largest, followers)?;
    Ok(arrays.map(|memory| Field { memory, size: sizes.next().unwrap_or_default() }))
}

/// The bytes that each of a store's entries takes along when it moves.
pub fn moved_bytes(store: &Store) -> usize {
    if store.iso { 0 } else { store.ty.size() }
}

/// The same entries in a format whose every slot holds one.
pub fn without_bitmap(stream: Stream, store: &Store) -> Result<Store> {
    match store.format() {
        Format::Bitmap => to_format(stream, store, if store.is_complete() { Format::Full } else { Format::Sparse }),
        _ => Ok(store.clone()),
    }
}

/// Where the entries of a store go in a list. The order is that of `Placing` in `entries.cu`.
#[derive(Clone, Copy)]
pub enum Placing {
    /// Moved by the corner, and listed from a position on.
    Shifted((u64, u64), u64),
    /// Moved by the corner, and listed at their slots in a full store.
    InFullStore((u64, u64)),
    /// In the same sequence of places, cut into the list's lines.
    Reshaped,
    /// Those of a single line, along the diagonal that starts at the corner.
    OnDiagonal((u64, u64)),
}

/// At least one entry of a store of `shape`. A single line has no majors.
pub struct Entries {
    pub shape: (u64, u64),
    pub count: u64,
    pub majors: Field,
    pub minors: Field,
    pub values: Field,
}

impl Entries {
    /// Room for the entries.
    pub fn new(stream: Stream, shape: (u64, u64), count: u64, value_bytes: usize) -> Result<Self> {
        let majors = if shape.0 > 1 { Field::of_integers(stream, count, shape.0) } else { Field::none(stream) }?;
        let (minors, values) = (Field::of_integers(stream, count, shape.1)?, Field::new(stream, count, value_bytes)?);
        Ok(Self { shape, count, majors, minors, values })
    }

    fn stream(&self) -> Stream {
        self.values.memory.stream()
    }

    pub fn places(&self) -> Places {
        Places { majors: self.majors.integers(), minors: self.minors.integers() }
    }

    /// Writes the first `positions` entries of `source`, which is no bitmap, to those arrays that the list has.
    pub fn list(&self, source: StoreView, positions: u64, placing: Placing) -> Result<()> {
        let (placing, corner, first) = match placing {
            Placing::Shifted(corner, first) => (0, corner, first),
            Placing::InFullStore(corner) => (1, corner, 0),
            Placing::Reshaped => (2, (0, 0), 0),
            Placing::OnDiagonal(corner) => (3, corner, 0),
        };
        let (target, values, length) = (self.places(), self.values.filled_from(source.values), self.shape.1);
        let arguments =
            ListArguments { source, positions, placing, corner: corner.into(), length, first, target, values };
        for_entries(self.stream())?.over_positions("list_entries", positions, &arguments)
    }

    /// In a stable order of their minors, none of which is above `largest`.
    pub fn sorted_by_minor(self, largest: u64) -> Result<Self> {
        if largest == 0 {
            return Ok(self);
        }
        let followers = [self.majors.column(), self.values.column()];
        let [minors, majors, values] = sorted(self.stream(), self.minors.integers(), self.count, largest, followers)?;
        Ok(Self { majors, minors, values, ..self })
    }

    pub fn sorted_by_major(self, largest: u64) -> Result<Self> {
        self.flipped().sorted_by_minor(largest).map(Self::flipped)
    }

    fn flipped(self) -> Self {
        Self { shape: (self.shape.1, self.shape.0), majors: self.minors, minors: self.majors, ..self }
    }

    /// The last entry of each run that agrees in `places`.
    pub fn run_ends(&self, places: Places) -> Result<Kept> {
        let flags = Flags::new(self.stream(), self.count)?;
        let arguments = RunArguments { sorted: places, count: self.count, ends_run: flags.ptr() };
        for_entries(self.stream())?.over_items("flag_run_ends", self.count, &arguments)?;
        flags.rank()
    }

    pub fn keep(mut self, kept: &Kept) -> Result<Self> {
        if kept.count < self.count {
            (self.minors.memory, self.values.memory) = kept.gather(self.minors.column(), self.values.column())?;
            self.majors.memory = kept.gather(self.majors.column(), Column::NONE)?.0;
        }
        Ok(Self { count: kept.count, ..self })
    }

    /// The store of entries that are in order, with the type of `model`. A list without values takes the model's.
    pub fn into_store(self, model: &Store) -> Result<Store> {
        if self.count < self.shape.0.saturating_mul(self.shape.1) {
            return self.into_sparse_store(model);
        }
        Ok(store_of(self.shape, self.count, Pattern::Full, self.values, model))
    }

    /// As [`Self::into_store`], but sparse or hypersparse even with an entry in every place.
    pub fn into_sparse_store(self, model: &Store) -> Result<Store> {
        let list = self.few_lines()?;
        let (offsets, indices) = (self.offsets(list.as_ref())?, self.minors.into_indices());
        let pattern = match list {
            Some((lines, list)) => {
                Pattern::Hypersparse { lines: lines as usize, list: list.into_indices(), offsets, indices }
            }
            None => Pattern::Sparse { offsets, indices },
        };
        Ok(store_of(self.shape, self.count, pattern, self.values, model))
    }

    /// The number of occupied lines and their majors, if the store is to be hypersparse.
    fn few_lines(&self) -> Result<Option<(u64, Field)>> {
        let most = Store::most_listed_lines(self.shape.0);
        if most == 0 {
            return Ok(None);
        }
        let lines = self.run_ends(Places { minors: Integers::zeroed(), ..self.places() })?;
        if lines.count > most {
            return Ok(None);
        }
        let (memory, _) = lines.gather(self.majors.column(), Column::NONE)?;
        Ok(Some((lines.count, Field { memory, size: self.majors.size })))
    }

    fn offsets(&self, list: Option<&(u64, Field)>) -> Result<Indices> {
        let (vectors, list) =
            list.map_or((self.shape.0, Integers::zeroed()), |(lines, list)| (*lines, list.integers()));
        let offsets = Field::of_integers(self.stream(), vectors + 1, self.count)?;
        let (majors, count) = (self.majors.integers(), self.count);
        let arguments = OffsetArguments { majors, count, list, vectors, offsets: offsets.integers() };
        for_entries(self.stream())?.over_items("find_offsets", vectors + 1, &arguments)?;
        Ok(offsets.into_indices())
    }
}

fn store_of(shape: (u64, u64), count: u64, pattern: Pattern, values: Field, model: &Store) -> Store {
    let (values, iso) =
        if values.size == 0 { (model.values.clone(), model.iso) } else { (into_buffer(values.memory), false) };
    Store::new(model.ty, shape, count, pattern, values, iso)
}
