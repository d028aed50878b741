//! Moving entries between a matrix and the block that two index lists pick from it.

use bytemuck::Zeroable;

use super::super::launch::MOST_POSITIONS;
use super::super::view::{Column, Integers, Move, Resident, StoreView, allocate, into_buffer};
use super::formats::to_format;
use super::program::untyped;
use super::sparse::{NewIndices, arrays_of, sparse_view};
use crate::base::Result;
use crate::device::{DeviceBuffer, DevicePtr, Stream, Tally, TallyView};
use crate::storage::{Format, IndexSlice, Pattern, Store, Width};
use crate::{ensure, note};

/// Indices that are in range.
#[derive(Clone, Copy)]
pub enum Picks<'a> {
    Stride { first: u64, step: i64, len: u64 },
    List(IndexSlice<'a>),
}

kernel_struct! {
    struct PicksView {
        list: Integers,
        first: u64,
        step: i64,
    }
}

kernel_struct! {
    struct GatherArguments {
        source: StoreView,
        picks: [PicksView; 2],
        places: u64,
        width: u64,
        present: DevicePtr,
        tally: TallyView,
        values: Move,
    }
}

kernel_struct! {
    struct EmbedArguments {
        source: StoreView,
        target: StoreView,
        picks: [PicksView; 2],
        positions: u64,
    }
}

impl Picks<'_> {
    fn len(self) -> u64 {
        match self {
            Self::Stride { len, .. } => len,
            Self::List(indices) => indices.len() as u64,
        }
    }

    fn upload(self, stream: Stream) -> Result<(PicksView, Option<DeviceBuffer>)> {
        let (array, width) = match self {
            Self::Stride { first, step, .. } => return Ok((PicksView { first, step, ..PicksView::zeroed() }, None)),
            Self::List(IndexSlice::Narrow(indices)) => (stream.alloc_from(indices)?, Width::W32),
            Self::List(IndexSlice::Wide(indices)) => (stream.alloc_from(indices)?, Width::W64),
        };
        Ok((PicksView { list: Integers::new(array.ptr(), width), ..PicksView::zeroed() }, Some(array)))
    }
}

/// `t(s, u) = a(majors[s], minors[u])` as a bitmap or full store, by looking up each place. Neither may be empty.
pub fn gather(stream: Stream, store: &Store, (majors, minors): (Picks, Picks)) -> Result<Store> {
    let (shape, places) = ((majors.len(), minors.len()), majors.len().saturating_mul(minors.len()));
    ensure!(places <= MOST_POSITIONS, NotImplemented, "the result has too many places for a bitmap");
    note!("kernel=gather");
    let (kernels, arrays) = (untyped(stream)?, Resident::new(stream, store, !store.iso)?);
    let (majors, minors) = (majors.upload(stream)?, minors.upload(stream)?);
    let column = if store.iso { Column::NONE } else { Column { data: arrays.view.values, size: store.ty.size() } };
    let values = allocate(stream, places, column.size)?;
    let gaps = if store.is_complete() { None } else { Some((stream.alloc(places as usize)?, Tally::new(stream)?)) };
    let (present, tally) =
        gaps.as_ref().map_or((DevicePtr::NULL, TallyView::zeroed()), |(present, tally)| (present.ptr(), tally.view()));
    let arguments = GatherArguments {
        source: arrays.view,
        picks: [majors.0, minors.0],
        places,
        width: shape.1,
        present,
        tally,
        values: column.moving_to(&values),
    };
    kernels.over_items("gather_block", places, &arguments)?;
    let (nvals, pattern) = match gaps {
        Some((present, tally)) => (tally.wait()? as u64, Pattern::Bitmap { present: into_buffer(present) }),
        None => (places, Pattern::Full),
    };
    let values = if store.iso { store.values.clone() } else { into_buffer(values) };
    Ok(Store::new(store.ty, shape, nvals, pattern, values, store.iso))
}

/// `t(majors[s], minors[u]) = a(s, u)` in an otherwise empty store of `shape`. The picks must rise.
pub fn embed(stream: Stream, store: &Store, (majors, minors): (Picks, Picks), shape: (u64, u64)) -> Result<Store> {
    if store.nvals == 0 {
        return Store::empty(store.ty, shape);
    }
    note!("kernel=embed");
    let store = if store.is_dense() { to_format(stream, store, Format::Sparse)? } else { store.clone() };
    let (lines, source) = (store.lines(), Resident::new(stream, &store, false)?);
    let has_every_line = store.format() == Format::Sparse && majors.len() == shape.0;
    let list = (!has_every_line).then(|| NewIndices::new(stream, lines as u64, shape.0)).transpose()?;
    let indices = NewIndices::new(stream, store.nvals, shape.1)?;
    let target =
        sparse_view((lines as u64, shape.1), [list.as_ref().map(NewIndices::view), None, Some(indices.view())]);
    let (majors, minors) = (majors.upload(stream)?, minors.upload(stream)?);
    let arguments = EmbedArguments { source: source.view, target, picks: [majors.0, minors.0], positions: store.nvals };
    untyped(stream)?.over_items("embed_block", store.nvals.max(lines as u64), &arguments)?;
    let (offsets, indices) = (arrays_of(&store)?.0, indices.written());
    let pattern = match list {
        Some(list) => Pattern::Hypersparse { lines, list: list.written(), offsets, indices },
        None => Pattern::Sparse { offsets, indices },
    };
    Ok(Store::new(store.ty, shape, store.nvals, pattern, store.values.clone(), store.iso))
}
