//! The iterator struct, whose fields the macros in SuiteSparse's headers read, in its 10.x and 9.x layouts.

use std::ffi::c_void;
use std::ptr::null;

use crate::graphblas::io::release;
use crate::storage::{IndexSlice, View};

/// Defines a struct that starts with the fields which both layouts share.
macro_rules! with_position {
    ($(#[$attribute:meta])* $name:ident { $($field:ident: $type:ty,)* }) => {
        $(#[$attribute])*
        #[repr(C)]
        pub struct $name {
            /// The slots of the current line.
            pub pstart: i64,
            pub pend: i64,
            /// The current slot.
            pub p: i64,
            /// The current line, among those that are stored.
            pub k: i64,
            /// 0 in an iterator that the caller allocated.
            pub header_size: usize,
            /// The number of slots, or 0 if there is no entry.
            pub pmax: i64,
            /// The length of a line, the number of lines, and the number of those that are stored.
            pub avlen: i64,
            pub avdim: i64,
            pub anvec: i64,
            $(pub $field: $type,)*
        }
    };
}

with_position!(Position {});

with_position! {
    /// Of each pair of arrays, the one of the other width is NULL.
    GB_Iterator_opaque {
        Ap32: *const u32,
        Ap64: *const u64,
        Ah32: *const u32,
        Ah64: *const u64,
        Ai32: *const u32,
        Ai64: *const u64,
        Ab: *const i8,
        Ax: *const c_void,
        type_size: usize,
        A_sparsity: i32,
        iso: bool,
        by_col: bool,
        reserved_bool: [bool; 2],
        header_arena: i32,
        reserved: [u64; 8],
    }
}

with_position!(IteratorOfNine {
    Ap: *const u64,
    Ah: *const u64,
    Ab: *const i8,
    Ai: *const u64,
    Ax: *const c_void,
    type_size: usize,
    A_sparsity: i32,
    iso: bool,
    by_col: bool,
});

const _: () = assert!(size_of::<GB_Iterator_opaque>() == 224 && size_of::<IteratorOfNine>() == 128);

pub type GxB_Iterator = *mut GB_Iterator_opaque;

/// An array of either width, or none.
#[derive(Clone, Copy)]
pub struct Integers(*const u32, *const u64);

impl Integers {
    fn of(array: Option<IndexSlice>) -> Self {
        match array {
            Some(IndexSlice::Narrow(array)) => Self(array.as_ptr(), null()),
            Some(IndexSlice::Wide(array)) => Self(null(), array.as_ptr()),
            None => Self(null(), null()),
        }
    }

    /// # Safety
    /// If there is an array, `at` must lie within it.
    #[inline(always)]
    pub unsafe fn get(self, at: i64) -> Option<i64> {
        // SAFETY: passed on to the caller.
        unsafe {
            match self {
                Self(narrow, _) if !narrow.is_null() => Some((*narrow.offset(at as isize)).into()),
                Self(_, wide) if !wide.is_null() => Some(*wide.offset(at as isize) as i64),
                _ => None,
            }
        }
    }
}

/// What the two layouts hold in different places.
#[derive(Clone, Copy)]
pub struct Attachment {
    pub offsets: Integers,
    pub list: Integers,
    pub indices: Integers,
    pub present: *const i8,
    pub values: *const c_void,
    pub type_size: usize,
    pub sparsity: i32,
    pub iso: bool,
    pub by_col: bool,
}

impl Attachment {
    pub fn to(view: &View, sparsity: i32, by_col: bool) -> Self {
        Self {
            offsets: Integers::of(view.offsets),
            list: Integers::of(view.list),
            indices: Integers::of(view.indices),
            present: view.present.map_or(null(), |present| present.as_ptr().cast()),
            values: view.values.bytes.as_ptr().cast(),
            type_size: view.values.ty.size(),
            sparsity,
            iso: view.values.iso,
            by_col,
        }
    }

    /// # Safety
    /// `iterator` must have the layout of the current release.
    #[inline(always)]
    pub unsafe fn read(iterator: GxB_Iterator) -> Self {
        macro_rules! fields_of {
            ($it:ident, $offsets:expr, $list:expr, $indices:expr) => {
                Self {
                    offsets: $offsets,
                    list: $list,
                    indices: $indices,
                    present: $it.Ab,
                    values: $it.Ax,
                    type_size: $it.type_size,
                    sparsity: $it.A_sparsity,
                    iso: $it.iso,
                    by_col: $it.by_col,
                }
            };
        }
        if release::current().is_nine() {
            // SAFETY: passed on to the caller.
            let it = unsafe { &*iterator.cast::<IteratorOfNine>() };
            fields_of!(it, Integers(null(), it.Ap), Integers(null(), it.Ah), Integers(null(), it.Ai))
        } else {
            // SAFETY: passed on to the caller.
            let it = unsafe { &*iterator };
            fields_of!(it, Integers(it.Ap32, it.Ap64), Integers(it.Ah32, it.Ah64), Integers(it.Ai32, it.Ai64))
        }
    }

    /// # Safety
    /// As for [`Self::read`]. For a 9.x release the arrays must be wide.
    pub unsafe fn write(self, iterator: GxB_Iterator) {
        let Self { offsets, list, indices, .. } = self;
        let rest = (self.present, self.values, self.type_size, self.sparsity, self.iso, self.by_col);
        if release::current().is_nine() {
            // SAFETY: passed on to the caller.
            let it = unsafe { &mut *iterator.cast::<IteratorOfNine>() };
            (it.Ap, it.Ah, it.Ai) = (offsets.1, list.1, indices.1);
            (it.Ab, it.Ax, it.type_size, it.A_sparsity, it.iso, it.by_col) = rest;
        } else {
            // SAFETY: passed on to the caller.
            let it = unsafe { &mut *iterator };
            (Integers(it.Ap32, it.Ap64), Integers(it.Ah32, it.Ah64), Integers(it.Ai32, it.Ai64)) =
                (offsets, list, indices);
            (it.Ab, it.Ax, it.type_size, it.A_sparsity, it.iso, it.by_col) = rest;
        }
    }
}
