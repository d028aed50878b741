//! The places of a product's result, and which of them the mask allows.

use super::launch::Kernels;
use super::view::{Resident, StoreView};
use crate::base::Result;
use crate::device::{DeviceBuffer, DevicePtr, Stream};
use crate::storage::{Pattern, Store};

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

/// The entries of a sparse mask that is not complemented; otherwise the whole result.
pub struct Places {
    pub pattern: Pattern,
    /// Its `present` bytes, if any, say which places are allowed.
    pub view: StoreView,
    pub count: u64,
    _arrays: (Option<Resident>, Option<DeviceBuffer>),
}

impl Places {
    pub fn everywhere(shape: (u64, u64)) -> Self {
        let view = StoreView::dense(shape.0, shape.1);
        Self { pattern: Pattern::Full, view, count: shape.0 * shape.1, _arrays: (None, None) }
    }

    pub fn under(stream: Stream, mask: &Store, structural: bool, complement: bool) -> Result<Self> {
        let resident = Resident::new(stream, mask, !structural)?;
        let positions = mask.slots() as u64;
        let scatter = complement && !mask.is_dense();
        let mut places = match scatter {
            true => Self::everywhere(mask.shape()),
            false => {
                Self { pattern: mask.pattern.clone(), view: resident.view, count: positions, _arrays: (None, None) }
            }
        };
        if complement || !structural {
            let allowed = stream.alloc(places.count as usize)?;
            if scatter {
                stream.fill(allowed.ptr(), 1, allowed.bytes())?;
            }
            let (size, parts) = (mask.ty.size() as u32, if mask.ty.is_complex() { 2 } else { 1 });
            let arguments = AllowArguments {
                mask: resident.view,
                positions,
                allowed: allowed.ptr(),
                value_size: if structural { 0 } else { size },
                real_size: if mask.ty.is_inexact() { size / parts } else { 0 },
                complement: complement.into(),
                scatter: scatter.into(),
            };
            Kernels::untyped(stream)?.over_positions("allow_places", positions, &arguments)?;
            places.view.present = allowed.ptr();
            places._arrays.1 = Some(allowed);
        }
        places._arrays.0 = Some(resident);
        Ok(places)
    }
}
