//! `build` and `extractTuples` with vectors in place of C arrays.

use std::ptr::null_mut;

use crate::abi::graphblas::arguments::{options, scalar_value};
use crate::abi::graphblas::build::duplicates;
use crate::abi::graphblas::constants::{GxB_IS_STRIDE, GxB_USE_INDICES};
use crate::abi::graphblas::handles::{optional, required};
use crate::abi::graphblas::operators::GrB_BinaryOp;
use crate::abi::graphblas::{GrB_Descriptor, GrB_Matrix, GrB_Scalar, GrB_Vector};
use crate::base::Result;
use crate::cpu::build::Duplicates;
use crate::ensure;
use crate::graphblas::build::build;
use crate::graphblas::io::columns::{Column, tuples};
use crate::graphblas::matrix::Matrix;
use crate::storage::Values;

/// What a vector lists under the descriptor's setting for it.
unsafe fn list(vector: GrB_Vector, setting: i32, name: &str) -> Result<Column> {
    // SAFETY: passed on to the caller.
    let vector = unsafe { required(vector, name) }?;
    ensure!(setting != GxB_IS_STRIDE, InvalidValue, "{name} cannot be a stride");
    Column::listing(vector, setting == GxB_USE_INDICES)
}

enum Source {
    List(GrB_Vector, GrB_BinaryOp),
    Scalar(GrB_Scalar),
}

unsafe fn build_from(
    matrix: &Matrix,
    I: GrB_Vector,
    J: Option<GrB_Vector>,
    source: Source,
    desc: GrB_Descriptor,
) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe {
        let settings = options(desc)?;
        let (rows, cols) =
            (list(I, settings.row_list, "I")?, J.map(|J| list(J, settings.column_list, "J")).transpose()?);
        let len = rows.len;
        let require_len = |other: &Column| {
            ensure!(other.len == len, InvalidValue, "the lists must be equally long, not {len} and {}", other.len);
            Ok(())
        };
        cols.as_ref().map_or(Ok(()), require_len)?;
        let (rows, cols) = (rows.into_indices()?, cols.map(Column::into_indices).transpose()?);
        let (rows, cols) = (rows.host(len as usize)?, cols.as_ref().map(|cols| cols.host(len as usize)).transpose()?);
        match source {
            Source::Scalar(x) => build(matrix, rows, cols, Values::constant(&scalar_value(x)?), Duplicates::KeepLast),
            Source::List(X, dup) => {
                let values = list(X, settings.value_list, "X")?;
                require_len(&values)?;
                let ty = if len == 0 { matrix.ty() } else { values.ty };
                build(matrix, rows, cols, Values { ty, bytes: values.bytes()?, iso: false }, duplicates(dup)?)
            }
        }
    }
}

/// Makes each vector that is not null a full one, of the rows, the columns or the values.
unsafe fn extract_to(handles: [GrB_Vector; 3], matrix: &Matrix) -> Result<()> {
    let [I, J, X] = handles;
    let are_distinct = (I.is_null() || (I != J && I != X)) && (J.is_null() || J != X);
    ensure!(are_distinct, NotImplemented, "I, J and X must be different vectors");
    // SAFETY: passed on to the caller.
    let vectors = unsafe { [optional(I, "I")?, optional(J, "J")?, optional(X, "X")?] };
    vectors.iter().flatten().try_for_each(|vector| vector.lock().require_writable())?;
    let columns = tuples(&matrix.snapshot()?, vectors.map(|vector| vector.is_some()))?;
    let mut filled = vectors.into_iter().zip(columns).filter_map(|(vector, column)| vector.zip(column));
    filled.try_for_each(|(vector, column)| vector.lock().become_column(column))
}

exports!(
    #[reports_to(C)]
    fn GxB_Matrix_build_Vector(
        C: GrB_Matrix,
        I: GrB_Vector,
        J: GrB_Vector,
        X: GrB_Vector,
        dup: GrB_BinaryOp,
        desc: GrB_Descriptor,
    ) {
        build_from(required(C, "C")?, I, Some(J), Source::List(X, dup), desc)
    }

    #[reports_to(w)]
    fn GxB_Vector_build_Vector(w: GrB_Vector, I: GrB_Vector, X: GrB_Vector, dup: GrB_BinaryOp, desc: GrB_Descriptor) {
        build_from(required(w, "w")?, I, None, Source::List(X, dup), desc)
    }

    #[reports_to(C)]
    fn GxB_Matrix_build_Scalar_Vector(
        C: GrB_Matrix,
        I: GrB_Vector,
        J: GrB_Vector,
        x: GrB_Scalar,
        desc: GrB_Descriptor,
    ) {
        build_from(required(C, "C")?, I, Some(J), Source::Scalar(x), desc)
    }

    #[reports_to(w)]
    fn GxB_Vector_build_Scalar_Vector(w: GrB_Vector, I: GrB_Vector, x: GrB_Scalar, desc: GrB_Descriptor) {
        build_from(required(w, "w")?, I, None, Source::Scalar(x), desc)
    }

    fn GxB_Matrix_extractTuples_Vector(
        I: GrB_Vector,
        J: GrB_Vector,
        X: GrB_Vector,
        A: GrB_Matrix,
        _desc: GrB_Descriptor,
    ) {
        extract_to([I, J, X], required(A, "A")?)
    }

    fn GxB_Vector_extractTuples_Vector(I: GrB_Vector, X: GrB_Vector, v: GrB_Vector, _desc: GrB_Descriptor) {
        extract_to([I, null_mut(), X], required(v, "v")?)
    }
);
