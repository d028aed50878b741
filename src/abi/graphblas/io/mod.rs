//! Settings, printing, and the calls that move a matrix's arrays across the interface.

pub mod context;
pub mod descriptor;
pub mod global;
pub mod matrix;
pub mod options;

use std::ffi::{CStr, c_int};

use super::constants::{GrB_COLMAJOR, GrB_ROWMAJOR, GxB_BY_COL, GxB_BY_ROW};
use super::properties::{Setting, no_such_field};
use crate::algebra::{Element, Value};
use crate::base::Result;
use crate::error;
use crate::graphblas::header::Header;
use crate::graphblas::require_castable;
use crate::storage::Orientation;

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
    crate::ensure!(!header.is_builtin(), InvalidValue, "a predefined object cannot be renamed");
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
