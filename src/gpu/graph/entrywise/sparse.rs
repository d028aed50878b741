//! The arrays of a sparse pattern that a kernel is about to write.

use bytemuck::Zeroable;

use super::super::view::{Integers, Resident, StoreView, allocate, into_indices};
use crate::base::Result;
use crate::device::{DeviceBuffer, Stream};
use crate::error;
use crate::storage::{Indices, Pattern, Store, Width};

/// It becomes a stored array only once its kernel is queued, as those may be downloaded at any time.
pub struct NewIndices {
    array: DeviceBuffer,
    width: Width,
}

impl NewIndices {
    /// Room for `count` numbers up to `largest`.
    pub fn new(stream: Stream, count: u64, largest: u64) -> Result<Self> {
        let width = Width::holding(largest);
        Ok(Self { array: allocate(stream, count, width.bytes())?, width })
    }

    pub fn view(&self) -> Integers {
        Integers::new(self.array.ptr(), self.width)
    }

    pub fn written(self) -> Indices {
        into_indices(self.array, self.width)
    }
}

/// A view of `vectors` lines with these arrays.
pub fn sparse_view((vectors, minors): (u64, u64), [list, offsets, indices]: [Option<Integers>; 3]) -> StoreView {
    let mut view = StoreView::dense(vectors, minors);
    [view.list, view.offsets, view.indices] = [list, offsets, indices].map(|array| array.unwrap_or(Integers::zeroed()));
    view
}

/// The offsets, still to be written, of all the lines of a store or of those in a list.
pub struct NewOffsets {
    /// A view with the list and the offsets.
    pub view: StoreView,
    list: Option<(Indices, Resident)>,
    offsets: NewIndices,
}

impl NewOffsets {
    /// `list` is a sparse vector with an entry for each line that is to be stored.
    pub fn new(stream: Stream, (majors, minors): (u64, u64), nvals: u64, list: Option<&Store>) -> Result<Self> {
        let lines = list.map_or(majors, |list| list.nvals);
        let list = list.map(|list| Ok((arrays_of(list)?.1, Resident::new(stream, list, false)?))).transpose()?;
        let offsets = NewIndices::new(stream, lines + 1, nvals)?;
        let arrays = [list.as_ref().map(|(_, arrays)| arrays.view.indices), Some(offsets.view()), None];
        Ok(Self { view: sparse_view((lines, minors), arrays), list, offsets })
    }

    pub fn written(self, indices: Indices) -> Pattern {
        let (lines, offsets) = (self.view.vectors as usize, self.offsets.written());
        match self.list {
            Some((list, _)) => Pattern::Hypersparse { lines, list, offsets, indices },
            None => Pattern::Sparse { offsets, indices },
        }
    }
}

/// The offsets and indices of a sparse or hypersparse store.
pub fn arrays_of(store: &Store) -> Result<(Indices, Indices)> {
    match store.pattern.clone() {
        Pattern::Hypersparse { offsets, indices, .. } | Pattern::Sparse { offsets, indices } => Ok((offsets, indices)),
        _ => Err(error!(Internal, "a dense store has no indices")),
    }
}
