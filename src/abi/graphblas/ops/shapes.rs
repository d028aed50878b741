//! `resize`, `reshape`, `diag`, `concat`, `split` and `sort`.

use std::ffi::c_int;
use std::ptr::null_mut;

use crate::abi::graphblas::arguments::options;
use crate::abi::graphblas::handles::{array, create, optional, optional_array_mut, output, required};
use crate::abi::graphblas::operators::GrB_BinaryOp;
use crate::abi::graphblas::{GrB_Descriptor, GrB_Index, GrB_Matrix, GrB_Vector};
use crate::base::{Result, reserve};
use crate::ensure;
use crate::graphblas::matrix::Matrix;
use crate::graphblas::ops::shapes::{
    extract_diagonal, new_diagonal_matrix, reshape, reshaped_copy, resize, set_diagonal_matrix,
};
use crate::graphblas::ops::sort::sort;
use crate::graphblas::ops::tiles::{concat, split};
use crate::storage::Orientation;

fn orientation(by_col: bool) -> Orientation {
    if by_col { Orientation::ByCol } else { Orientation::ByRow }
}

/// The header's and the data's arena, if the caller names them.
type Arenas = Option<(c_int, c_int)>;

fn in_arenas(matrix: Matrix, arenas: Arenas) -> Result<Matrix> {
    match arenas {
        Some((header, data)) => matrix.in_arenas(header, data),
        None => Ok(matrix),
    }
}

fn tile_count(m: GrB_Index, n: GrB_Index) -> Result<u64> {
    ensure!(m > 0 && n > 0, InvalidValue, "a grid of {m} by {n} has no tiles");
    Ok(m.saturating_mul(n))
}

/// `heights` and `widths` are arrays with their lengths.
unsafe fn split_into(
    handles: *mut GrB_Matrix,
    (heights, m): (*const GrB_Index, GrB_Index),
    (widths, n): (*const GrB_Index, GrB_Index),
    a: &Matrix,
    arenas: Arenas,
) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe {
        let count = tile_count(m, n)?;
        let (heights, widths) = (array(heights, m, "Tile_nrows")?, array(widths, n, "Tile_ncols")?);
        let handles = optional_array_mut(output(handles, "Tiles")?, count, "Tiles")?.unwrap_or_default();
        handles.fill(null_mut());
        let tiles: Result<Vec<_>> =
            split(a, heights, widths)?.into_iter().map(|tile| in_arenas(tile, arenas)).collect();
        handles.iter_mut().zip(tiles?).try_for_each(|(handle, tile)| create(handle, "Tiles", || Ok(tile)))
    }
}

macro_rules! resize_calls {
    ($prefix:ident) => {
        pastey::paste! {exports!(
            #[reports_to(C)]
            fn [<$prefix _Matrix_resize>](C: GrB_Matrix, nrows: GrB_Index, ncols: GrB_Index) {
                resize(required(C, "C")?, (nrows, ncols))
            }

            #[reports_to(w)]
            fn [<$prefix _Vector_resize>](w: GrB_Vector, n: GrB_Index) {
                resize(required(w, "w")?, (n, 1))
            }
        );}
    };
}
resize_calls!(GrB);
resize_calls!(GxB);

/// The calls that make new matrices, with or without the arenas' parameters.
macro_rules! creating_calls {
    ($diag:ident, $reshape:ident, $split:ident $(, $header:ident, $data:ident)?) => {
        exports!(
            /// A new square matrix with `v` on its diagonal `k`.
            fn $diag(C: *mut GrB_Matrix, v: GrB_Vector, k: i64 $(, $header: c_int, $data: c_int)?) {
                let arenas = None$(.or(Some(($header, $data))))?;
                create(C, "C", || in_arenas(new_diagonal_matrix(required(v, "v")?, k)?, arenas))
            }

            fn $reshape(
                C: *mut GrB_Matrix, A: GrB_Matrix, by_col: bool, nrows: GrB_Index, ncols: GrB_Index,
                $($header: c_int, $data: c_int,)? desc: GrB_Descriptor,
            ) {
                options(desc)?;
                let copy = || reshaped_copy(required(A, "A")?, orientation(by_col), (nrows, ncols));
                create(C, "C", || in_arenas(copy()?, None$(.or(Some(($header, $data))))?))
            }

            /// Fills the `m`-by-`n` array `Tiles`, row by row, with new matrices that make up `A`.
            fn $split(
                Tiles: *mut GrB_Matrix, m: GrB_Index, n: GrB_Index, Tile_nrows: *const GrB_Index,
                Tile_ncols: *const GrB_Index, A: GrB_Matrix, $($header: c_int, $data: c_int,)? desc: GrB_Descriptor,
            ) {
                options(desc)?;
                let arenas = None$(.or(Some(($header, $data))))?;
                split_into(Tiles, (Tile_nrows, m), (Tile_ncols, n), required(A, "A")?, arenas)
            }
        );
    };
}
creating_calls!(GrB_Matrix_diag, GxB_Matrix_reshapeDup, GxB_Matrix_split);
creating_calls!(GxB_Matrix_diag_arena, GxB_Matrix_reshapeDup_arena, GxB_Matrix_split_arena, header_arena, data_arena);

exports!(
    #[reports_to(C)]
    fn GxB_Matrix_reshape(C: GrB_Matrix, by_col: bool, nrows: GrB_Index, ncols: GrB_Index, desc: GrB_Descriptor) {
        options(desc)?;
        reshape(required(C, "C")?, orientation(by_col), (nrows, ncols))
    }

    /// Makes `C` the matrix with `v` on its diagonal `k`.
    #[reports_to(C)]
    fn GxB_Matrix_diag(C: GrB_Matrix, v: GrB_Vector, k: i64, desc: GrB_Descriptor) {
        options(desc)?;
        set_diagonal_matrix(required(C, "C")?, required(v, "v")?, k)
    }

    /// Makes `v` the diagonal `k` of `A`.
    #[reports_to(v)]
    fn GxB_Vector_diag(v: GrB_Vector, A: GrB_Matrix, k: i64, desc: GrB_Descriptor) {
        options(desc)?;
        extract_diagonal(required(v, "v")?, required(A, "A")?, k)
    }

    /// Joins the `m`-by-`n` array `Tiles`, which is listed row by row.
    #[reports_to(C)]
    fn GxB_Matrix_concat(C: GrB_Matrix, Tiles: *const GrB_Matrix, m: GrB_Index, n: GrB_Index, desc: GrB_Descriptor) {
        options(desc)?;
        let (matrix, handles) = (required(C, "C")?, array(Tiles, tile_count(m, n)?, "Tiles")?);
        let mut tiles = Vec::new();
        reserve(&mut tiles, handles.len())?;
        handles.iter().try_for_each(|&tile| required(tile, "a tile").map(|tile| tiles.push(tile)))?;
        concat(matrix, &tiles, n as usize)
    }

    /// Sorts each row of `A`, or with a transposing descriptor each column, into `C`. `P` gets the old indices.
    #[reports_to(C)]
    fn GxB_Matrix_sort(C: GrB_Matrix, P: GrB_Matrix, op: GrB_BinaryOp, A: GrB_Matrix, desc: GrB_Descriptor) {
        let (op, lines) = (required(op, "the operator")?.usable()?, orientation(options(desc)?.transpose_first));
        sort(optional(C, "C")?, optional(P, "P")?, op, required(A, "A")?, lines)
    }

    #[reports_to(w)]
    fn GxB_Vector_sort(w: GrB_Vector, p: GrB_Vector, op: GrB_BinaryOp, u: GrB_Vector, desc: GrB_Descriptor) {
        options(desc)?;
        let op = required(op, "the operator")?.usable()?;
        sort(optional(w, "w")?, optional(p, "p")?, op, required(u, "u")?, Orientation::ByCol)
    }
);
