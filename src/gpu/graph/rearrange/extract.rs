//! Submatrices of a sparse or hypersparse store, and diagonals of any.

use bytemuck::Zeroable;

use super::super::compact::Flags;
use super::super::entrywise::{Picks, gather, to_format};
use super::super::launch::POSITIONS_PER_THREAD;
use super::super::scan::scan;
use super::super::view::{Integers, Move, Resident, StoreView, allocate};
use super::entries::{Entries, Field, Places, Placing, moved_bytes};
use super::program::for_picking;
use crate::algebra::{Type, Value};
use crate::base::Result;
use crate::device::{DevicePtr, Stream};
use crate::note;
use crate::storage::{Format, IndexSlice, Store};

/// A search in a line costs about as much as visiting this many of its entries.
const ENTRIES_PER_SEARCH: u64 = 32;
const NUMBER_BYTES: usize = size_of::<u64>();

kernel_struct! {
    struct Stride {
        first: u64,
        step: i64,
        length: u64,
    }
}

kernel_struct! {
    struct Candidates {
        count: u64,
        majors: DevicePtr,
        firsts: DevicePtr,
        starts: DevicePtr,
    }
}

kernel_struct! {
    struct LineArguments {
        source: StoreView,
        listed: Integers,
        majors: Stride,
        minors: Stride,
        by_stored_line: u64,
        candidates: Candidates,
    }
}

kernel_struct! {
    struct PickArguments {
        indices: Integers,
        candidates: Candidates,
        visited: u64,
        minors: Stride,
        inverse: StoreView,
        stretch_starts: DevicePtr,
        is_counting: u64,
        target: Places,
        values: Move,
    }
}

kernel_struct! {
    struct DiagonalArguments {
        source: StoreView,
        corner: [u64; 2],
        length: u64,
        is_found: DevicePtr,
        target: Places,
        values: Move,
    }
}

/// A stride that holds every pick from a dimension of `limit`, and the picks if they are a list.
fn parts(picks: Picks<'_>, limit: u64) -> (Stride, Option<IndexSlice<'_>>) {
    match picks {
        Picks::Stride { first, step, len } => (Stride { first, step, length: len }, None),
        Picks::List(indices) => (Stride { first: 0, step: 1, length: limit }, Some(indices)),
    }
}

/// `t(s, u) = a(majors[s], minors[u])`, with at least one pick of each kind, and at least one entry in `store`.
pub fn extract(stream: Stream, store: &Store, block: (Picks, Picks), minors_rise: bool) -> Result<Store> {
    note!("kernel=extract");
    let ((majors, major_list), (minors, minor_list)) = (parts(block.0, store.majors), parts(block.1, store.minors));
    let length = |stride: Stride, list: Option<IndexSlice>| list.map_or(stride.length, |list| list.len() as u64);
    let shape = (length(majors, major_list), length(minors, minor_list));
    let (kernels, arrays) = (for_picking(stream)?, Resident::new(stream, store, !store.iso)?);

    let listed = Field::of_integers(stream, major_list.map_or(0, |_| shape.0), store.majors)?;
    major_list.map_or(Ok(()), |list| listed.upload(list))?;
    let by_stored_line = major_list.is_none() && arrays.view.vectors < shape.0;
    let count = if by_stored_line { arrays.view.vectors } else { shape.0 };
    let memory = allocate(stream, 3 * count + 1, NUMBER_BYTES)?;
    let array = |number: u64| memory.ptr().offset((number * count) as usize * NUMBER_BYTES);
    let candidates = Candidates { count, majors: array(0), firsts: array(1), starts: array(2) };
    let lines = LineArguments {
        source: arrays.view,
        listed: major_list.map_or(Integers::zeroed(), |_| listed.integers()),
        majors,
        minors,
        by_stored_line: by_stored_line.into(),
        candidates,
    };
    kernels.over_items("pick_lines", count, &lines)?;
    let visited = total(stream, candidates.starts, count)?;
    if visited / ENTRIES_PER_SEARCH > shape.0.saturating_mul(shape.1) {
        let found = gather(stream, store, block)?;
        return if found.nvals == 0 {
            Store::empty(store.ty, shape)
        } else {
            to_format(stream, &found, Format::Sparse)
        };
    }
    if visited == 0 {
        return Store::empty(store.ty, shape);
    }

    let inverse =
        minor_list.map(|list| Resident::new(stream, &invert(stream, list, store.minors, minors_rise)?, false));
    let inverse = inverse.transpose()?;
    let mut picking = PickArguments {
        indices: arrays.view.indices,
        candidates,
        visited,
        minors,
        inverse: inverse.as_ref().map_or(StoreView::zeroed(), |inverse| inverse.view),
        ..PickArguments::zeroed()
    };
    let stretches = visited.div_ceil(POSITIONS_PER_THREAD * kernels.lanes());
    let pick = |arguments| kernels.over_items("pick_entries", stretches * kernels.lanes(), &arguments);
    let (stretch_starts, mut count) = (allocate(stream, stretches + 1, NUMBER_BYTES)?, visited);
    if minor_list.is_some() || minors.step.unsigned_abs() > 1 {
        picking.stretch_starts = stretch_starts.ptr();
        pick(PickArguments { is_counting: 1, ..picking })?;
        count = total(stream, stretch_starts.ptr(), stretches)?;
    }
    if count == 0 {
        return Store::empty(store.ty, shape);
    }
    let mut entries = Entries::new(stream, shape, count, moved_bytes(store))?;
    pick(PickArguments {
        target: entries.places(),
        values: entries.values.filled_from(arrays.view.values),
        ..picking
    })?;
    if !minors_rise {
        entries = entries.sorted_by_minor(shape.1 - 1)?.sorted_by_major(shape.0 - 1)?;
    }
    entries.into_store(store)
}

/// Scans the numbers, and waits for their sum.
fn total(stream: Stream, numbers: DevicePtr, count: u64) -> Result<u64> {
    scan(stream, numbers, count)?;
    stream.read(numbers.offset(count as usize * NUMBER_BYTES))
}

/// The pattern whose line `m` holds the positions at which `list` has `m`.
fn invert(stream: Stream, list: IndexSlice, limit: u64, rises: bool) -> Result<Store> {
    let (count, model) = (list.len() as u64, Store::constant(&Value::zero(Type::BOOL), (1, 1))?);
    let entries = Entries::new(stream, (limit, count), count, 0)?;
    entries.list(StoreView::dense(1, count), count, Placing::Shifted((0, 0), 0))?;
    entries.majors.upload(list)?;
    entries.sorted_by_major(if rises { 0 } else { limit - 1 })?.into_sparse_store(&model)
}

/// The `length` places of the diagonal that starts at `corner`, as a one-line store.
pub fn diagonal(stream: Stream, store: &Store, corner: (u64, u64), length: u64) -> Result<Store> {
    note!("kernel=diagonal");
    let (shape, lines, arrays) = ((1, length), store.lines() as u64, Resident::new(stream, store, !store.iso)?);
    let (entries, flags) = (Entries::new(stream, shape, lines, moved_bytes(store))?, Flags::new(stream, lines)?);
    let arguments = DiagonalArguments {
        source: arrays.view,
        corner: corner.into(),
        length,
        is_found: flags.ptr(),
        target: entries.places(),
        values: entries.values.filled_from(arrays.view.values),
    };
    for_picking(stream)?.over_items("pick_diagonal", lines, &arguments)?;
    let found = flags.rank()?;
    if found.count == 0 { Store::empty(store.ty, shape) } else { entries.keep(&found)?.into_store(store) }
}
