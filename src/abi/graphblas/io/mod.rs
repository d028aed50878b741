//! Settings, printing, and the calls that move a matrix's arrays across the interface.

pub mod container;
pub mod context;
pub mod describe;
pub mod descriptor;
pub mod global;
pub mod import;
pub mod iterator;
pub mod matrix;
pub mod options;
pub mod pack;
pub mod serialize;
pub mod tuples;

use std::ffi::{CStr, c_int};
use std::ptr::NonNull;

use super::constants::{GrB_COLMAJOR, GrB_ROWMAJOR, GxB_BY_COL, GxB_BY_ROW};
use super::properties::{Setting, no_such_field};
use crate::algebra::{Element, Type, Value};
use crate::base::allocator::Allocator;
use crate::base::{HostBuffer, Result};
use crate::graphblas::header::Header;
use crate::graphblas::require_castable;
use crate::storage::{Buffer, Orientation};
use crate::{ensure, error};

impl Setting<'_> {
    /// The number given to a setter of either numeric form.
    fn number<T: Element>(&self, field: c_int) -> Result<T> {
        match self {
            Self::Int(number) => Ok(Value::of(*number).get()),
            Self::Scalar(Some(value)) => require_castable(value.ty(), T::TYPE, "the scalar").map(|()| value.get()),
            Self::Scalar(None) => Err(error!(EmptyObject, "the scalar must contain an entry")),
            _ => Err(no_such_field(field)),
        }
    }
}

/// The `GrB_NAME` of an object.
fn name_of(header: &Header) -> Vec<u8> {
    header.builtin_name().map_or_else(|| header.user_name().unwrap_or_default().into(), Vec::from)
}

fn rename(header: &Header, name: &CStr) -> Result<()> {
    ensure!(!header.is_builtin(), InvalidValue, "a predefined object cannot be renamed");
    header.set_user_name(Some(name));
    Ok(())
}

/// `GxB_FORMAT` and `GrB_STORAGE_ORIENTATION_HINT` share these values.
fn orientation_code(orientation: Orientation) -> c_int {
    const { assert!(GxB_BY_ROW == GrB_ROWMAJOR && GxB_BY_COL == GrB_COLMAJOR) };
    orientation.order((GxB_BY_ROW, GxB_BY_COL)).0
}

fn orientation_from(code: c_int) -> Result<Orientation> {
    let found = [Orientation::ByRow, Orientation::ByCol].into_iter().find(|&it| orientation_code(it) == code);
    found.ok_or_else(|| error!(InvalidValue, "the orientation must be by row or by column, not {code}"))
}

/// The alignment that C gives an array of this type, as far as our kernels rely on it.
fn alignment_of(ty: Type) -> usize {
    match ty.size() {
        _ if !ty.is_builtin() => 1,
        size if ty.is_complex() => size / 2,
        size => size,
    }
}

/// The caller's array as a buffer, which frees it through `owner` or with none only borrows it. A null array is empty.
///
/// # Safety
/// As for [`HostBuffer::from_raw`], but that the alignment is checked.
unsafe fn wrap(data: *mut u8, bytes: u64, alignment: usize, owner: Option<Allocator>, name: &str) -> Result<Buffer> {
    let Some(data) = NonNull::new(data) else {
        ensure!(bytes == 0, NullPointer, "{name} is NULL");
        return Buffer::zeros();
    };
    ensure!(bytes <= 1 << 60, InvalidValue, "{name} cannot have {bytes} bytes");
    ensure!(data.addr().get() % alignment == 0, InvalidValue, "{name} is not aligned to {alignment} bytes");
    // SAFETY: passed on to the caller.
    Ok(Buffer::on_host(unsafe { HostBuffer::from_raw(data, bytes as usize, owner) }))
}
