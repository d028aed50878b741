//! Index lists: an array with its length, or a vector.

use std::ffi::c_int;

use crate::abi::graphblas::arguments::{explicit_indices, is_all};
use crate::abi::graphblas::constants::{
    GxB_BACKWARDS, GxB_BEGIN, GxB_END, GxB_INC, GxB_IS_STRIDE, GxB_RANGE, GxB_STRIDE, GxB_USE_INDICES,
};
use crate::abi::graphblas::handles::{array, optional};
use crate::abi::graphblas::{GrB_Index, GrB_Vector};
use crate::base::Result;
use crate::graphblas::ops::lists::{IndexList, ListPart};

/// The parameters that give one index list, as a tuple.
pub trait ListArgument {
    /// `option` is the descriptor's field for this list.
    unsafe fn list<'a>(self, option: c_int) -> Result<IndexList<'a>>;
}

impl ListArgument for (*const GrB_Index, GrB_Index) {
    unsafe fn list<'a>(self, _: c_int) -> Result<IndexList<'a>> {
        let (indices, len) = self;
        // SAFETY: passed on to the caller.
        unsafe {
            Ok(match len {
                _ if is_all(indices) => IndexList::All,
                GxB_RANGE | GxB_STRIDE | GxB_BACKWARDS => {
                    let parts = array(indices, if len == GxB_RANGE { 2 } else { 3 }, "the index list")?;
                    let step = parts.get(GxB_INC).copied().unwrap_or(1);
                    IndexList::stride(parts[GxB_BEGIN], parts[GxB_END], step, len == GxB_BACKWARDS)
                }
                _ => IndexList::Array(explicit_indices(indices, len, "the index list")?),
            })
        }
    }
}

impl ListArgument for (GrB_Vector,) {
    unsafe fn list<'a>(self, option: c_int) -> Result<IndexList<'a>> {
        let part = match option {
            GxB_USE_INDICES => ListPart::Indices,
            GxB_IS_STRIDE => ListPart::Stride,
            _ => ListPart::Values,
        };
        // SAFETY: passed on to the caller.
        unsafe { optional(self.0, "the index list") }?
            .map_or(Ok(IndexList::All), |list| IndexList::of_vector(list, part))
    }
}
