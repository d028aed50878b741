//! The places of a product's result, and which of them the mask allows.

use super::launch::Kernels;
use super::view::{Resident, StoreView};
use crate::base::Result;
use crate::device::{DeviceBuffer, DevicePtr, Stream};
use crate::storage::{Format, Pattern, Store};

kernel_struct! {
    struct AllowArguments {
        mask: StoreView,
        positions: u64,
        allowed: DevicePtr,
        value_size: u32,
        real_size: u32,
        complement: u32,
        scatter: u32,
    }
}

#[derive(Clone, Copy)]
pub struct Mask<'a> {
    pub store: &'a Store,
    pub structural: bool,
    pub complement: bool,
}

pub struct Places {
    pub shape: (u64, u64),
    pub pattern: Pattern,
    /// Its `present` bytes, if any, say which places are allowed.
    pub view: StoreView,
    pub count: u64,
    _mask: Option<Resident>,
    _allowed: Option<DeviceBuffer>,
}

impl Places {
    /// The mask's own places, and whether each is true. It is taken as not complemented.
    pub fn of_entries(stream: Stream, mask: Mask) -> Result<Self> {
        let Mask { store, structural, .. } = mask;
        let arrays = Resident::new(stream, store, !structural)?;
        let (mut view, count) = (arrays.view, store.slots() as u64);
        let mask = Mask { complement: false, ..mask };
        let allowed = (!structural).then(|| allow(stream, mask, view, count, false)).transpose()?;
        view.present = allowed.as_ref().map_or(view.present, DeviceBuffer::ptr);
        let (shape, pattern) = (store.shape(), store.pattern.clone());
        Ok(Self { shape, pattern, view, count, _mask: Some(arrays), _allowed: allowed })
    }

    /// Every place of the result.
    pub fn everywhere(stream: Stream, shape: (u64, u64), mask: Option<Mask>) -> Result<Self> {
        let (view, count) = (StoreView::dense(shape.0, shape.1), shape.0.saturating_mul(shape.1));
        let mut places = Self { shape, pattern: Pattern::Full, view, count, _mask: None, _allowed: None };
        let Some(mask) = mask else { return Ok(places) };
        let arrays = places._mask.insert(Resident::new(stream, mask.store, !mask.structural)?);
        if mask.structural && mask.store.format() == Format::Bitmap {
            (places.view.present, places.view.inverted) = (arrays.view.present, mask.complement.into());
        } else {
            let allowed = allow(stream, mask, arrays.view, count, !mask.store.is_dense())?;
            places.view.present = places._allowed.insert(allowed).ptr();
        }
        Ok(places)
    }
}

/// A byte for each of `count` places: the mask's positions, or with `scatter` those of a bitmap of its shape.
fn allow(stream: Stream, mask: Mask, view: StoreView, count: u64, scatter: bool) -> Result<DeviceBuffer> {
    let allowed = stream.alloc(count as usize)?;
    if scatter {
        stream.fill(allowed.ptr(), mask.complement.into(), allowed.bytes())?;
    }
    let (ty, positions) = (mask.store.ty, mask.store.slots() as u64);
    let (size, parts) = (ty.size() as u32, if ty.is_complex() { 2 } else { 1 });
    let arguments = AllowArguments {
        mask: view,
        positions,
        allowed: allowed.ptr(),
        value_size: if mask.structural { 0 } else { size },
        real_size: if ty.is_inexact() { size / parts } else { 0 },
        complement: mask.complement.into(),
        scatter: scatter.into(),
    };
    Kernels::untyped(stream)?.over_positions("allow_places", positions, &arguments)?;
    Ok(allowed)
}
