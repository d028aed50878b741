//! The union of two sparse patterns, and the ranks that lead from its positions back to theirs.

use super::super::compact::{Flags, Kept, Ranks};
use super::super::view::{Integers, Resident, StoreView, allocate, into_indices};
use super::launch::positions_per_thread;
use super::program::untyped;
use crate::algebra::Type;
use crate::base::Result;
use crate::device::{DevicePtr, Stream};
use crate::storage::{Buffer, Indices, Pattern, Store, Width};
use crate::{error, note};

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
            let pattern = merge.room_for_pattern(stream, nvals)?;
            merge.pattern = Store::new(Type::BOOL, larger.shape(), nvals, pattern, Buffer::zeros()?, true);
            let merged = Resident::new(stream, &merge.pattern, false)?;
            let arguments = MergeArguments {
                larger: arrays.0.view,
                smaller: arrays.1.view,
                merged: merged.view,
                ranks: merge.ranks(),
            };
            kernels.over_items("merge_patterns", nvals.max(merged.view.vectors + 1), &arguments)?;
        }
        Ok(merge)
    }

    pub fn ranks(&self) -> [Ranks; 2] {
        [self.in_smaller.ranks, self.only_in_smaller.ranks]
    }

    /// The union's list, if it needs one, and its other arrays still to be written.
    fn room_for_pattern(&self, stream: Stream, nvals: u64) -> Result<Pattern> {
        let (majors, minors) = self.larger.shape();
        let indices = index_array(stream, nvals, minors)?;
        let (Some(first), Some(second)) = (list_as_vector(self.larger)?, list_as_vector(self.smaller)?) else {
            return Ok(Pattern::Sparse { offsets: index_array(stream, majors + 1, nvals)?, indices });
        };
        let lines = Merge::new(stream, &first, &second)?.pattern;
        let offsets = index_array(stream, lines.nvals + 1, nvals)?;
        match lines.pattern {
            Pattern::Sparse { indices: list, .. } => {
                Ok(Pattern::Hypersparse { lines: lines.nvals as usize, list, offsets, indices })
            }
            _ => Err(error!(Internal, "the union of two sparse vectors is not sparse")),
        }
    }
}

/// Room for `count` numbers up to `largest`.
pub fn index_array(stream: Stream, count: u64, largest: u64) -> Result<Indices> {
    let width = Width::holding(largest);
    Ok(into_indices(allocate(stream, count, width.bytes())?, width))
}

/// A hypersparse store's list as the pattern of a sparse vector.
fn list_as_vector(store: &Store) -> Result<Option<Store>> {
    let Pattern::Hypersparse { lines, list, .. } = &store.pattern else { return Ok(None) };
    let offsets = Indices { buffer: Buffer::copy_of(bytemuck::bytes_of(&[0, *lines as u64]))?, width: Width::W64 };
    let pattern = Pattern::Sparse { offsets, indices: list.clone() };
    Ok(Some(Store::new(Type::BOOL, (1, store.majors), *lines as u64, pattern, Buffer::zeros()?, true)))
}
