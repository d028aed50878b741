//! Setting, reading and removing single entries.

use std::ffi::c_void;

use super::arguments::{typed_value, user_type, user_value};
use super::handles::{output, required};
use super::{GrB_Index, GrB_Matrix, GrB_Scalar, GrB_Vector};
use crate::algebra::{Type, Value};
use crate::base::Result;
use crate::cpu::batch::move_value;
use crate::graphblas::matrix::Matrix;
use crate::graphblas::require_castable;

/// Writes the entry, if there is one, to `target` as a `ty`; with no type given, as the matrix's user-defined one.
unsafe fn extract(target: *mut u8, ty: Option<Type>, matrix: &Matrix, row: u64, col: u64) -> Result<bool> {
    // SAFETY: passed on to the caller.
    unsafe { output(target, "x") }?;
    let mut state = matrix.lock();
    if let Some(entry) = state.peek(row, col).filter(|_| ty == Some(state.ty())) {
        // SAFETY: the caller's variable has the entry's type.
        let target = |entry: &[u8]| unsafe { std::slice::from_raw_parts_mut(target, entry.len()) };
        return Ok(entry.map(|entry| move_value(target(entry), entry, 0)).is_some());
    }
    let entry = state.element(row, col)?;
    let ty = ty.map_or_else(|| user_type(state.ty()), Ok)?;
    require_castable(state.ty(), ty, "the entry")?;
    // SAFETY: the caller's variable is a `ty`.
    Ok(entry.map(|entry| unsafe { target.copy_from(entry.cast(ty).bytes().as_ptr(), ty.size()) }).is_some())
}

/// Sets the place to `entry`, or with none removes what is there.
fn put(matrix: &Matrix, entry: Option<Value>, row: u64, col: u64) -> Result<()> {
    match entry {
        Some(value) => matrix.lock().set_element(row, col, &value),
        None => matrix.lock().remove_element(row, col),
    }
}

fn copy_to_scalar(scalar: &Matrix, matrix: &Matrix, row: u64, col: u64) -> Result<()> {
    let entry = matrix.lock().element(row, col)?;
    require_castable(matrix.ty(), scalar.ty(), "the entry")?;
    put(scalar, entry, 0, 0)
}

fn copy_from_scalar(matrix: &Matrix, scalar: &Matrix, row: u64, col: u64) -> Result<()> {
    let entry = scalar.lock().element(0, 0)?;
    put(matrix, entry, row, col)
}

/// The set and extract calls for one kind of object and one type. `$place` is the row and the column.
macro_rules! accessors {
    ($prefix:ident, $kind:ident, UDT, ($($index:ident),*), ($($place:expr),*)) => {pastey::paste! {exports!(
        #[reports_to(C)]
        fn [<$prefix _ $kind _setElement_UDT>](C: [<GrB_ $kind>], x: *mut c_void $(, $index: GrB_Index)*) {
            let matrix = required(C, "the output")?;
            put(matrix, Some(user_value(x, matrix.ty())?), $($place),*)
        }

        fn [<$prefix _ $kind _extractElement_UDT>](x: *mut c_void, A: [<GrB_ $kind>] $(, $index: GrB_Index)*) {
            extract(x.cast(), None, required(A, "the input")?, $($place),*)
        }
    );}};
    ($prefix:ident, $kind:ident, $suffix:ident: $c_type:ty, ($($index:ident),*), ($($place:expr),*)) => {
        pastey::paste! {exports!(
            #[reports_to(C)]
            fn [<$prefix _ $kind _setElement_ $suffix>](C: [<GrB_ $kind>], x: $c_type $(, $index: GrB_Index)*) {
                required(C, "the output")?.lock().set_element($($place),*, &typed_value(Type::$suffix, x))
            }

            fn [<$prefix _ $kind _extractElement_ $suffix>](x: *mut $c_type, A: [<GrB_ $kind>] $(, $index: GrB_Index)*) {
                extract(x.cast(), Some(Type::$suffix), required(A, "the input")?, $($place),*)
            }
        );}
    };
}

macro_rules! typed_accessors {
    ($prefix:ident, $suffix:ident $(, $c_type:ty)?) => {
        accessors!($prefix, Matrix, $suffix $(: $c_type)?, (i, j), (i, j));
        accessors!($prefix, Vector, $suffix $(: $c_type)?, (i), (i, 0));
        accessors!(GxB, Scalar, $suffix $(: $c_type)?, (), (0, 0));
        typed_accessors!(@standard $prefix, $suffix $(: $c_type)?);
    };
    // Scalars began as an extension, so their calls for the standard types have both prefixes.
    (@standard GrB, $($type:tt)*) => { accessors!(GrB, Scalar, $($type)*, (), (0, 0)); };
    (@standard GxB, $($type:tt)*) => {};
}
for_each_type!(typed_accessors);
typed_accessors!(GrB, UDT);

macro_rules! untyped_accessors {
    ($kind:ident, ($($index:ident),*), ($($place:expr),*)) => {pastey::paste! {exports!(
        /// An empty scalar removes the entry.
        #[reports_to(C)]
        fn [<GrB_ $kind _setElement_Scalar>](C: [<GrB_ $kind>], x: GrB_Scalar $(, $index: GrB_Index)*) {
            copy_from_scalar(required(C, "the output")?, required(x, "the scalar")?, $($place),*)
        }

        #[reports_to(x)]
        fn [<GrB_ $kind _extractElement_Scalar>](x: GrB_Scalar, A: [<GrB_ $kind>] $(, $index: GrB_Index)*) {
            copy_to_scalar(required(x, "the scalar")?, required(A, "the input")?, $($place),*)
        }

        #[reports_to(C)]
        fn [<GrB_ $kind _removeElement>](C: [<GrB_ $kind>] $(, $index: GrB_Index)*) {
            put(required(C, "the output")?, None, $($place),*)
        }

        fn [<GxB_ $kind _isStoredElement>](A: [<GrB_ $kind>] $(, $index: GrB_Index)*) {
            Ok(required(A, "the input")?.lock().element($($place),*)?.is_some())
        }
    );}};
}
untyped_accessors!(Matrix, (i, j), (i, j));
untyped_accessors!(Vector, (i), (i, 0));
