//! `build` and `extractTuples`.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::arguments::{explicit_indices, scalar_value, user_type};
use super::handles::{array, optional, optional_array_mut, output, required};
use super::operators::GrB_BinaryOp;
use super::{GrB_Index, GrB_Matrix, GrB_Scalar, GrB_Vector};
use crate::algebra::Type;
use crate::base::Result;
use crate::cpu::build::Duplicates;
use crate::ensure;
use crate::graphblas::build::{TupleArrays, build, extract_tuples};
use crate::graphblas::matrix::Matrix;
use crate::storage::{IndexSlice, Values};

/// What a `dup` argument says about duplicates.
pub unsafe fn duplicates<'a>(dup: GrB_BinaryOp) -> Result<Duplicates<'a>> {
    // SAFETY: passed on to the caller.
    Ok(match unsafe { optional(dup, "dup") }? {
        None => Duplicates::Refuse,
        Some(op) if op.is_ignore_dup() => Duplicates::KeepLast,
        Some(op) => Duplicates::Combine(op.usable()?),
    })
}

/// The caller's row indices, and its column indices unless it builds a vector.
#[derive(Clone, Copy)]
struct Places(*const GrB_Index, Option<*const GrB_Index>, GrB_Index);

impl Places {
    unsafe fn slices<'a>(self) -> Result<(IndexSlice<'a>, Option<IndexSlice<'a>>)> {
        let Self(rows, cols, len) = self;
        // SAFETY: passed on to the caller.
        let list = |indices, name| unsafe { explicit_indices(indices, len, name) }.map(IndexSlice::Wide);
        Ok((list(rows, "the list of rows")?, cols.map(|cols| list(cols, "the list of columns")).transpose()?))
    }
}

/// With no type given, the values have the matrix's, even if that is built in.
unsafe fn build_from(
    matrix: &Matrix,
    places: Places,
    values: *const u8,
    ty: Option<Type>,
    dup: GrB_BinaryOp,
) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe {
        let ((rows, cols), ty) = (places.slices()?, ty.unwrap_or(matrix.ty()));
        let bytes = array(values, places.2.saturating_mul(ty.size() as u64), "the list of values")?;
        build(matrix, rows, cols, Values { ty, bytes, iso: false }, duplicates(dup)?)
    }
}

unsafe fn build_iso(matrix: &Matrix, places: Places, scalar: GrB_Scalar) -> Result<()> {
    // SAFETY: passed on to the caller.
    let (value, (rows, cols)) = unsafe { (scalar_value(scalar)?, places.slices()?) };
    build(matrix, rows, cols, Values::constant(&value), Duplicates::KeepLast)
}

unsafe fn extract_to(
    (rows, cols, values): (*mut GrB_Index, *mut GrB_Index, *mut u8),
    ty: Option<Type>,
    nvals: *mut GrB_Index,
    matrix: &Matrix,
) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe {
        let (room, ty) = (output(nvals, "nvals")?, ty.map_or_else(|| user_type(matrix.ty()), Ok)?);
        let wants_any = !(rows.is_null() && cols.is_null() && values.is_null());
        *room = extract_tuples(matrix, ty, |nvals| {
            ensure!(nvals <= *room || !wants_any, InsufficientSpace, "{nvals} entries do not fit in {room} places");
            let nvals = if wants_any { nvals } else { 0 };
            Ok(TupleArrays {
                rows: optional_array_mut(rows, nvals, "the list of rows")?,
                cols: optional_array_mut(cols, nvals, "the list of columns")?,
                values: optional_array_mut(values, nvals.saturating_mul(ty.size() as u64), "the list of values")?,
            })
        })?;
    }
    Ok(())
}

macro_rules! tuple_calls {
    ($prefix:ident, $suffix:ident, $c_type:ty) => {
        tuple_calls!($prefix, $suffix, $c_type, Some(Type::$suffix));
    };
    ($prefix:ident, $suffix:ident, $c_type:ty, $ty:expr) => {
        pastey::paste! {exports!(
            #[reports_to(C)]
            fn [<$prefix _Matrix_build_ $suffix>](
                C: GrB_Matrix, I: *const GrB_Index, J: *const GrB_Index, X: *const $c_type, nvals: GrB_Index,
                dup: GrB_BinaryOp,
            ) {
                build_from(required(C, "C")?, Places(I, Some(J), nvals), X.cast(), $ty, dup)
            }

            #[reports_to(w)]
            fn [<$prefix _Vector_build_ $suffix>](
                w: GrB_Vector, I: *const GrB_Index, X: *const $c_type, nvals: GrB_Index, dup: GrB_BinaryOp,
            ) {
                build_from(required(w, "w")?, Places(I, None, nvals), X.cast(), $ty, dup)
            }

            fn [<$prefix _Matrix_extractTuples_ $suffix>](
                I: *mut GrB_Index, J: *mut GrB_Index, X: *mut $c_type, nvals: *mut GrB_Index, A: GrB_Matrix,
            ) {
                extract_to((I, J, X.cast()), $ty, nvals, required(A, "A")?)
            }

            fn [<$prefix _Vector_extractTuples_ $suffix>](
                I: *mut GrB_Index, X: *mut $c_type, nvals: *mut GrB_Index, v: GrB_Vector,
            ) {
                extract_to((I, null_mut(), X.cast()), $ty, nvals, required(v, "v")?)
            }
        );}
    };
}
for_each_type!(tuple_calls);
tuple_calls!(GrB, UDT, c_void, None);

exports!(
    #[reports_to(C)]
    fn GxB_Matrix_build_Scalar(
        C: GrB_Matrix,
        I: *const GrB_Index,
        J: *const GrB_Index,
        x: GrB_Scalar,
        nvals: GrB_Index,
    ) {
        build_iso(required(C, "C")?, Places(I, Some(J), nvals), x)
    }

    #[reports_to(w)]
    fn GxB_Vector_build_Scalar(w: GrB_Vector, I: *const GrB_Index, x: GrB_Scalar, nvals: GrB_Index) {
        build_iso(required(w, "w")?, Places(I, None, nvals), x)
    }
);
