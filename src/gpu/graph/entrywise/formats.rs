//! Changing a store's format, expanding its iso value, and transposing a dense one.

use bytemuck::Zeroable;

use super::super::compact::{Flags, Kept, Ranks};
use super::super::launch::{MOST_POSITIONS, THREADS};
use super::super::view::{Column, Move, Resident, StoreView, allocate, into_buffer};
use super::launch::{Route, Target, launch};
use super::plan::spread_out;
use super::program::untyped;
use super::sparse::{NewIndices, NewOffsets, arrays_of};
use super::step::{Step, Term};
use crate::algebra::Type;
use crate::base::Result;
use crate::device::{DevicePtr, Stream};
use crate::storage::{Buffer, Format, Pattern, Store};
use crate::{ensure, note};

const TILE_PLACES: u64 = 1024;
const TILE_SIDE: u64 = TILE_PLACES.isqrt();

kernel_struct! {
    struct CompressArguments {
        ranks: Ranks,
        sparse: StoreView,
        values: Move,
    }
}

kernel_struct! {
    struct ListArguments {
        source: StoreView,
        target: StoreView,
    }
}

kernel_struct! {
    struct OccupiedArguments {
        store: StoreView,
        is_occupied: DevicePtr,
    }
}

kernel_struct! {
    struct ExchangeArguments {
        moves: [Move; 2],
        majors: u64,
        minors: u64,
        tile_majors: u32,
        tile_minors: u32,
    }
}

/// The same entries in `format`, sharing what arrays it can. The store must have an entry, and be complete to be full.
pub fn to_format(stream: Stream, store: &Store, format: Format) -> Result<Store> {
    let is_walked = store.is_dense() || format == Format::Bitmap;
    ensure!(!is_walked || store.places() <= MOST_POSITIONS, NotImplemented, "the matrix has too many places");
    match (store.format(), format) {
        (from, to) if from == to => Ok(store.clone()),
        (_, Format::Full) => Ok(store.with_pattern(Pattern::Full)),
        (_, Format::Bitmap) if store.is_complete() => {
            let present = stream.alloc(store.places() as usize)?;
            stream.fill(present.ptr(), 1, present.bytes())?;
            Ok(store.with_pattern(Pattern::Bitmap { present: into_buffer(present) }))
        }
        (_, Format::Bitmap) => spread_out(stream, store),
        (Format::Hypersparse, _) => with_list(stream, store, None),
        (Format::Sparse, _) => {
            let lines = compress(stream, &rank_occupied(stream, store)?, (1, store.majors), None)?;
            with_list(stream, store, Some(&lines))
        }
        _ => {
            let (flags, arrays) = (Flags::new(stream, store.places())?, Resident::new(stream, store, false)?);
            match arrays.view.present {
                DevicePtr::NULL => stream.fill(flags.ptr(), 1, store.slots())?,
                present => stream.copy(flags.ptr(), present, store.slots())?,
            }
            to_format(stream, &compress(stream, &flags.rank()?, store.shape(), Some(store))?, format)
        }
    }
}

/// The sparse store of the kept places, with the values that `source` has there.
fn compress(stream: Stream, kept: &Kept, shape: (u64, u64), source: Option<&Store>) -> Result<Store> {
    note!("kernel=compress");
    let offsets = NewOffsets::new(stream, shape, kept.count, None)?;
    let (indices, mut sparse) = (NewIndices::new(stream, kept.count, shape.1)?, offsets.view);
    sparse.indices = indices.view();
    let moved = source.filter(|store| !store.iso && !store.is_complete());
    let all_values = moved.map(|store| store.values.device(stream.gpu())).transpose()?;
    let size = moved.map_or(0, |store| store.ty.size());
    let values = allocate(stream, kept.count, size)?;
    let column = all_values.as_ref().map_or(Column::NONE, |all| Column { data: all.ptr(), size });
    let arguments = CompressArguments { ranks: kept.ranks, sparse, values: column.moving_to(&values) };
    untyped(stream)?.over_items("compress_places", shape.0 * shape.1 + 1, &arguments)?;
    let pattern = offsets.written(indices.written());
    Ok(match source {
        Some(source) if moved.is_none() => source.with_pattern(pattern),
        Some(source) => Store::new(source.ty, shape, kept.count, pattern, into_buffer(values), false),
        None => Store::new(Type::BOOL, shape, kept.count, pattern, Buffer::zeros()?, true),
    })
}

/// The same entries with offsets for the lines that the sparse vector `list` names, or for all.
fn with_list(stream: Stream, store: &Store, list: Option<&Store>) -> Result<Store> {
    let (source, offsets) =
        (Resident::new(stream, store, false)?, NewOffsets::new(stream, store.shape(), store.nvals, list)?);
    let arguments = ListArguments { source: source.view, target: offsets.view };
    untyped(stream)?.over_items("offsets_for_list", offsets.view.vectors + 1, &arguments)?;
    Ok(store.with_pattern(offsets.written(arrays_of(store)?.1)))
}

fn rank_occupied(stream: Stream, store: &Store) -> Result<Kept> {
    let (flags, arrays) = (Flags::new(stream, store.lines() as u64)?, Resident::new(stream, store, false)?);
    let arguments = OccupiedArguments { store: arrays.view, is_occupied: flags.ptr() };
    untyped(stream)?.over_items("flag_occupied", store.lines() as u64, &arguments)?;
    flags.rank()
}

/// The number of lines that have an entry, in a sparse format.
pub fn occupied_lines(stream: Stream, store: &Store) -> Result<usize> {
    Ok(rank_occupied(stream, store)?.count as usize)
}

/// The same store with one value a slot.
pub fn without_iso(stream: Stream, store: &Store) -> Result<Store> {
    let Some(value) = store.iso_value()? else { return Ok(store.clone()) };
    let values = allocate(stream, store.slots() as u64, store.ty.size())?;
    let slots = Store::constant(&value, (1, store.slots() as u64))?;
    let target = Target { values: values.ptr(), ..Target::zeroed() };
    launch(stream, &Step::making(Term::copy_of(&slots), store.ty), Route::AllPlaces, target, false)?;
    Ok(store.with_values(store.ty, into_buffer(values), false))
}

/// The transpose of a bitmap or full store with several lines of several places.
pub fn transpose_dense(stream: Stream, store: &Store) -> Result<Store> {
    note!("kernel=exchange");
    let ((majors, minors), arrays) = (store.shape(), Resident::new(stream, store, !store.iso)?);
    let column = |data, size| if data == DevicePtr::NULL { Column::NONE } else { Column { data, size } };
    let columns = [column(arrays.view.present, 1), column(arrays.view.values, store.ty.size())];
    let [present, values] = columns.map(|column| allocate(stream, store.places(), column.size));
    let (present, values) = (present?, values?);
    let tile_majors = majors.next_power_of_two().min(TILE_SIDE.max(TILE_PLACES / minors.next_power_of_two()));
    let tile_minors = TILE_PLACES / tile_majors;
    let arguments = ExchangeArguments {
        moves: [columns[0].moving_to(&present), columns[1].moving_to(&values)],
        majors,
        minors,
        tile_majors: tile_majors as u32,
        tile_minors: tile_minors as u32,
    };
    let tiles = majors.div_ceil(tile_majors) * minors.div_ceil(tile_minors);
    untyped(stream)?.over_blocks("exchange_tiles", tiles, THREADS, &arguments)?;
    let pattern = match store.pattern {
        Pattern::Bitmap { .. } => Pattern::Bitmap { present: into_buffer(present) },
        _ => Pattern::Full,
    };
    let values = if store.iso { store.values.clone() } else { into_buffer(values) };
    Ok(Store::new(store.ty, (minors, majors), store.nvals, pattern, values, store.iso))
}
