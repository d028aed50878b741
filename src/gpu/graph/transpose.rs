//! The transpose of a sparse or hypersparse store, by a stable sort of its entries on their minor index.

use bytemuck::Zeroable;

use super::compact::Flags;
use super::launch::Kernels;
use super::prelude::Prelude;
use super::sort::sort;
use super::view::{Column, Integers, Resident, StoreView, allocate, into_buffer, into_indices};
use crate::base::Result;
use crate::device::{DeviceBuffer, DevicePtr, Program, Source, Stream};
use crate::storage::{Pattern, Store, Width};
use crate::{ensure, note, source};

/// The result is hypersparse if it has more lines than this for each entry.
const MOST_LINES_PER_ENTRY: u64 = 4;

kernel_struct! {
    struct MajorArguments {
        store: StoreView,
        positions: u64,
        majors: Integers,
    }
}

kernel_struct! {
    struct RunArguments {
        sorted: Integers,
        positions: u64,
        starts_run: DevicePtr,
    }
}

kernel_struct! {
    struct FindArguments {
        sorted: Integers,
        positions: u64,
        list: Integers,
        vectors: u64,
        offsets: Integers,
    }
}

pub fn program() -> Program {
    const SOURCES: &[Source] =
        &[Source::PRELUDE, source!("kernels_common/graph/view.h"), source!("kernels_common/graph/transpose.cu")];
    Program::new("graph_transpose", SOURCES, Prelude::new().into())
}

/// Takes any type, user-defined ones included.
pub fn transpose(stream: Stream, store: &Store) -> Result<Store> {
    ensure!(!store.is_dense(), NotImplemented, "bitmap and full matrices are transposed on the CPU only");
    let (shape, positions) = ((store.minors, store.majors), store.nvals);
    if positions == 0 {
        return Store::empty(store.ty, shape);
    }
    note!("kernel=transpose");
    let kernels = Kernels::load(stream, &program())?;
    let arrays = Resident::new(stream, store, !store.iso)?;
    let index_width = Width::holding(store.majors);
    let spelt_out = allocate(stream, positions, index_width.bytes())?;
    let majors = Integers::new(spelt_out.ptr(), index_width);
    kernels.over_positions("spell_out_majors", positions, &MajorArguments { store: arrays.view, positions, majors })?;

    let keys = arrays.view.indices;
    let values = if store.iso { Column::NONE } else { Column { data: arrays.view.values, size: store.ty.size() } };
    let [minors, indices, values] = sort(stream, keys, positions, store.minors - 1, [majors.column(), values])?;
    let sorted = Integers::new(minors.ptr(), keys.width());

    let is_hypersparse = store.minors / MOST_LINES_PER_ENTRY > positions;
    let list = is_hypersparse.then(|| distinct(kernels, sorted, positions)).transpose()?;
    let (vectors, list_view) = match &list {
        Some((count, list)) => (*count, Integers::new(list.ptr(), keys.width())),
        None => (store.minors, Integers::zeroed()),
    };
    let offset_width = Width::holding(positions);
    let starts = allocate(stream, vectors + 1, offset_width.bytes())?;
    let offsets = Integers::new(starts.ptr(), offset_width);
    let arguments = FindArguments { sorted, positions, list: list_view, vectors, offsets };
    kernels.over_items("find_offsets", vectors + 1, &arguments)?;

    let (offsets, indices) = (into_indices(starts, offset_width), into_indices(indices, index_width));
    let pattern = match list {
        Some((lines, list)) => {
            Pattern::Hypersparse { lines: lines as usize, list: into_indices(list, keys.width()), offsets, indices }
        }
        None => Pattern::Sparse { offsets, indices },
    };
    let values = if store.iso { store.values.clone() } else { into_buffer(values) };
    Ok(Store::new(store.ty, shape, positions, pattern, values, store.iso))
}

/// The number of distinct values in a sorted array, and those values.
fn distinct(kernels: Kernels, sorted: Integers, positions: u64) -> Result<(u64, DeviceBuffer)> {
    let flags = Flags::new(kernels.stream, positions)?;
    kernels.over_items("flag_runs", positions, &RunArguments { sorted, positions, starts_run: flags.ptr() })?;
    let runs = flags.rank()?;
    Ok((runs.count, runs.gather(sorted.column(), Column::NONE)?.0))
}
