//! Iterators over the rows, columns or entries of a matrix or vector.
//!
//! An iterator holds bare pointers into its matrix's host arrays, which stay put until the matrix changes. Only
//! making and attaching one are logged: the other calls are made once an entry, and cannot fail.

mod cursor;
mod layout;

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use cursor::Cursor;
pub use layout::GxB_Iterator;
use layout::{Attachment, GB_Iterator_opaque, Position};

use super::orientation_code;
use crate::abi::graphblas::constants::{GxB_BY_COL, GxB_BY_ROW, GxB_NO_FORMAT};
use crate::abi::graphblas::handles::{output, required};
use crate::abi::graphblas::{GrB_Descriptor, GrB_Index, GrB_Info, GrB_Matrix, GrB_Vector};
use crate::base::Result;
use crate::ensure;
use crate::graphblas::format::format_bit;
use crate::graphblas::io::arena;
use crate::graphblas::matrix::Matrix;

unsafe fn new_iterator(target: *mut GxB_Iterator, header_arena: Option<c_int>) -> Result<()> {
    // SAFETY: every field may be zero, and the rest is passed on to the caller.
    let (target, blank) = unsafe { (output(target, "the iterator")?, std::mem::zeroed()) };
    *target = null_mut();
    let (header_size, header_arena) = (size_of::<GB_Iterator_opaque>(), arena::for_header(header_arena)?);
    *target = Box::into_raw(Box::new(GB_Iterator_opaque { header_size, header_arena, ..blank }));
    Ok(())
}

/// `format` is the orientation that the matrix must have, if any.
unsafe fn attach(iterator: GxB_Iterator, matrix: &Matrix, format: c_int) -> Result<()> {
    // SAFETY: passed on to the caller.
    let at = unsafe { output(iterator.cast::<Position>(), "the iterator") }?;
    let mut state = matrix.lock();
    let held = orientation_code(state.orientation());
    let is_across = [GxB_BY_ROW, GxB_BY_COL].contains(&format) && format != held;
    ensure!(
        !is_across,
        NotImplemented,
        "a row iterator needs a matrix held by row, and a column iterator one by column"
    );
    let store = &state.pinned()?.store;
    let view = store.view()?;
    (at.pstart, at.pend, at.p, at.k) = (0, 0, 0, 0);
    at.pmax = if view.nvals == 0 { 0 } else { view.slots.min(i64::MAX as usize) as i64 };
    (at.avlen, at.avdim, at.anvec) = (view.minors as i64, view.majors as i64, view.lines as i64);
    // SAFETY: `pinned` gives wide arrays to a 9.x release.
    unsafe { Attachment::to(&view, format_bit(store.format()).into(), held == GxB_BY_COL).write(iterator) };
    Ok(())
}

exports!(
    fn GxB_Iterator_new(iterator: *mut GxB_Iterator) {
        new_iterator(iterator, None)
    }

    fn GxB_Iterator_new_arena(iterator: *mut GxB_Iterator, header_arena: c_int) {
        new_iterator(iterator, Some(header_arena))
    }

    #[any_time(true)]
    fn GxB_Iterator_free(iterator: *mut GxB_Iterator) {
        if iterator.as_ref().and_then(|it| it.cast::<Position>().as_ref()).is_some_and(|it| it.header_size > 0) {
            drop(Box::from_raw(iterator.replace(null_mut())));
        }
        Ok(())
    }

    fn GB_Iterator_attach(iterator: GxB_Iterator, A: GrB_Matrix, format: c_int, _desc: GrB_Descriptor) {
        attach(iterator, required(A, "A")?, format)
    }

    fn GxB_rowIterator_attach(iterator: GxB_Iterator, A: GrB_Matrix, _desc: GrB_Descriptor) {
        attach(iterator, required(A, "A")?, GxB_BY_ROW)
    }

    fn GxB_colIterator_attach(iterator: GxB_Iterator, A: GrB_Matrix, _desc: GrB_Descriptor) {
        attach(iterator, required(A, "A")?, GxB_BY_COL)
    }

    fn GxB_Matrix_Iterator_attach(iterator: GxB_Iterator, A: GrB_Matrix, _desc: GrB_Descriptor) {
        attach(iterator, required(A, "A")?, GxB_NO_FORMAT)
    }

    fn GxB_Vector_Iterator_attach(iterator: GxB_Iterator, v: GrB_Vector, _desc: GrB_Descriptor) {
        attach(iterator, required(v, "v")?, GxB_NO_FORMAT)
    }
);

/// Exports calls on an attached iterator, which give `$if_null` for a null one.
macro_rules! cursor_calls {
    ($result:ty, $if_null:expr; $($($name:ident)+: $parameters:tt |$cursor:ident| $body:expr;)*) => {$($(
        cursor_calls!(@export $name $parameters $result, $if_null, |$cursor| $body);
    )+)*};
    (@export $name:ident ($($parameter:ident: $type:ty),*) $result:ty, $if_null:expr, |$cursor:ident| $body:expr) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name(iterator: GxB_Iterator $(, $parameter: $type)*) -> $result {
            // SAFETY: the C caller vouches for its iterator.
            unsafe { Cursor::of(iterator) }.as_mut().map_or($if_null, |$cursor| $body)
        }
    };
}

cursor_calls! {
    GrB_Info, GrB_Info::GrB_NULL_POINTER;
    GxB_rowIterator_seekRow GxB_colIterator_seekCol: (index: GrB_Index) |it| it.seek_major(index);
    GxB_rowIterator_kseek GxB_colIterator_kseek: (k: GrB_Index) |it| it.seek_stored_line(k);
    GxB_rowIterator_nextRow GxB_colIterator_nextCol: () |it| it.next_line();
    GxB_rowIterator_nextCol GxB_colIterator_nextRow: () |it| it.next_in_line();
    GxB_Matrix_Iterator_seek: (p: GrB_Index) |it| it.seek_entry(p);
    GxB_Matrix_Iterator_next: () |it| it.seek_entry(it.at.p as u64 + 1);
    GxB_Vector_Iterator_seek: (p: GrB_Index) |it| it.seek_slot(p);
    GxB_Vector_Iterator_next: () |it| it.seek_slot(it.at.p as u64 + 1);
    GB_Iterator_rc_seek: (j: GrB_Index, jth_vector: bool) |it| {
        if jth_vector { it.seek_stored_line(j) } else { it.seek_major(j) }
    };
    GB_Iterator_rc_bitmap_next: () |it| it.settle_in_line();
    GB_Vector_Iterator_bitmap_seek: () |it| it.seek_slot(it.at.p as u64);
}

cursor_calls! {
    GrB_Index, 0;
    GxB_rowIterator_kount GxB_colIterator_kount: () |it| it.at.anvec as u64;
    GxB_rowIterator_getRowIndex GxB_colIterator_getColIndex: () |it| it.major();
    GxB_rowIterator_getColIndex GxB_colIterator_getRowIndex: () |it| it.minor();
    GxB_Matrix_Iterator_getpmax GxB_Vector_Iterator_getpmax: () |it| it.at.pmax as u64;
    GxB_Matrix_Iterator_getp GxB_Vector_Iterator_getp: () |it| it.at.p as u64;
    GxB_Vector_Iterator_getIndex: () |it| it.minor_from(0);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn GxB_Matrix_Iterator_getIndex(
    iterator: GxB_Iterator,
    row: *mut GrB_Index,
    col: *mut GrB_Index,
) {
    // SAFETY: the C caller vouches for its iterator and its variables.
    unsafe {
        if let Some(cursor) = Cursor::of(iterator).filter(|_| !row.is_null() && !col.is_null()) {
            (*row, *col) = cursor.row_and_column();
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn GxB_Iterator_get_UDT(iterator: GxB_Iterator, value: *mut c_void) {
    // SAFETY: the C caller vouches for its iterator, and gives room for one value.
    unsafe {
        if let Some(cursor) = Cursor::of(iterator).filter(|_| !value.is_null()) {
            value.cast::<u8>().copy_from(cursor.value().as_ptr(), cursor.value().len());
        }
    }
}

/// Values are not cast. A call for a type of another size gives 0.
macro_rules! getter {
    ($prefix:ident, BOOL, $c_type:ty) => {
        cursor_calls! { bool, false; GxB_Iterator_get_BOOL: () |it| matches!(it.value(), &[byte] if byte != 0); }
    };
    ($prefix:ident, $suffix:ident, $c_type:ty) => {
        pastey::paste! {cursor_calls! {
            $c_type, Default::default();
            [<GxB_Iterator_get_ $suffix>]: () |it| bytemuck::try_pod_read_unaligned(it.value()).unwrap_or_default();
        }}
    };
}
for_each_type!(getter);
