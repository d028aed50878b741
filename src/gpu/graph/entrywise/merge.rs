//! The union of two sparse patterns, and the ranks that lead from its positions back to theirs.

use super::super::compact::{Flags, Kept, Ranks};
use super::super::view::{Integers, Resident, StoreView, allocate};
use super::launch::positions_per_thread;
use super::program::untyped;
use super::sparse::{NewIndices, NewOffsets};
use crate::algebra::Type;
use crate::base::Result;
use crate::device::{DevicePtr, Stream};
use crate::note;
use crate::storage::{Buffer, Indices, Pattern, Store, Width};

kernel_struct! {
    struct LocateArguments {
        larger: StoreView,
        smaller: StoreView,
        positions: u64,
        positions_per_thread: u64,
        earlier: Integers,
        is_new: DevicePtr,
    }
}

kernel_struct! {
    struct MarkArguments {
        earlier: Integers,
        only_in_smaller: Ranks,
        in_smaller: DevicePtr,
    }
}

kernel_struct! {
    struct MergeArguments {
        larger: StoreView,
        smaller: StoreView,
        merged: StoreView,
        ranks: [Ranks; 2],
    }
}

pub struct Merge<'a> {
    pub larger: &'a Store,
    pub smaller: &'a Store,
    /// Its values mean nothing.
    pub pattern: Store,
    in_smaller: Kept,
    only_in_smaller: Kept,
}

impl<'a> Merge<'a> {
    /// Both stores must be sparse or hypersparse.
    pub fn new(stream: Stream, first: &'a Store, second: &'a Store) -> Result<Self> {
        note!("kernel=merge");
        let (larger, smaller) = if first.nvals >= second.nvals { (first, second) } else { (second, first) };
        let (kernels, positions) = (untyped(stream)?, smaller.nvals);
        let arrays = (Resident::new(stream, larger, false)?, Resident::new(stream, smaller, false)?);
        let (width, each) = (Width::holding(larger.nvals), positions_per_thread(stream, positions));
        let (room, is_new) = (allocate(stream, positions, width.bytes())?, Flags::new(stream, positions)?);
        let earlier = Integers::new(room.ptr(), width);
        let arguments = LocateArguments {
            larger: arrays.0.view,
            smaller: arrays.1.view,
            positions,
            positions_per_thread: each,
            earlier,
            is_new: is_new.ptr(),
        };
        kernels.over_items("locate_entries", positions.div_ceil(each), &arguments)?;
        let only_in_smaller = is_new.rank()?;
        let nvals = larger.nvals + only_in_smaller.count;
        let marks = Flags::new(stream, nvals)?;
        let arguments = MarkArguments { earlier, only_in_smaller: only_in_smaller.ranks, in_smaller: marks.ptr() };
        kernels.over_items("mark_entries", positions, &arguments)?;
        let in_smaller = marks.rank()?;
        drop((room, is_new, marks));

        let mut merge = Self { larger, smaller, pattern: larger.clone(), in_smaller, only_in_smaller };
        if nvals > larger.nvals {
            let lists = list_as_vector(larger)?.zip(list_as_vector(smaller)?);
            let list =
                lists.map(|lists| Merge::new(stream, &lists.0, &lists.1).map(|merge| merge.pattern)).transpose()?;
            let offsets = NewOffsets::new(stream, larger.shape(), nvals, list.as_ref())?;
            let (indices, mut merged) = (NewIndices::new(stream, nvals, larger.minors)?, offsets.view);
            merged.indices = indices.view();
            let arguments =
                MergeArguments { larger: arrays.0.view, smaller: arrays.1.view, merged, ranks: merge.ranks() };
            kernels.over_items("merge_patterns", nvals.max(merged.vectors + 1), &arguments)?;
            let pattern = offsets.written(indices.written());
            merge.pattern = Store::new(Type::BOOL, larger.shape(), nvals, pattern, Buffer::zeros()?, true);
        }
        Ok(merge)
    }

    pub fn ranks(&self) -> [Ranks; 2] {
        [self.in_smaller.ranks, self.only_in_smaller.ranks]
    }
}

/// A hypersparse store's list as the pattern of a sparse vector.
fn list_as_vector(store: &Store) -> Result<Option<Store>> {
    let Pattern::Hypersparse { lines, list, .. } = &store.pattern else { return Ok(None) };
    let offsets = Indices { buffer: Buffer::copy_of(bytemuck::bytes_of(&[0, *lines as u64]))?, width: Width::W64 };
    let pattern = Pattern::Sparse { offsets, indices: list.clone() };
    Ok(Some(Store::new(Type::BOOL, (1, store.majors), *lines as u64, pattern, Buffer::zeros()?, true)))
}
