//! Types, operators, monoids and semirings: their handles, the predefined objects, and the calls on them.

mod create;
mod describe;
mod fields;
mod predefined;
mod queries;
mod signature;

use std::ffi::{c_char, c_int, c_void};

pub use queries::{type_handle, type_named};

use super::GrB_Index;
use crate::graphblas::operators::{
    BinaryOpObject, IndexBinaryOpObject, IndexUnaryOpObject, MonoidObject, SelectOpObject, SemiringObject, TypeObject,
    UnaryOpObject,
};

macro_rules! handle_types {
    ($($handle:ident, $opaque:ident, $object:ty;)*) => {$(
        pub struct $opaque(());
        pub type $handle = *mut $opaque;
        handles!($opaque => $object);
    )*};
}

handle_types! {
    GrB_Type, GB_Type_opaque, TypeObject;
    GrB_UnaryOp, GB_UnaryOp_opaque, UnaryOpObject;
    GrB_IndexUnaryOp, GB_IndexUnaryOp_opaque, IndexUnaryOpObject;
    GxB_SelectOp, GB_SelectOp_opaque, SelectOpObject;
    GrB_BinaryOp, GB_BinaryOp_opaque, BinaryOpObject;
    GxB_IndexBinaryOp, GB_IndexBinaryOp_opaque, IndexBinaryOpObject;
    GrB_Monoid, GB_Monoid_opaque, MonoidObject;
    GrB_Semiring, GB_Semiring_opaque, SemiringObject;
}

pub type GxB_unary_function = Option<unsafe extern "C" fn(z: *mut c_void, x: *const c_void)>;
pub type GxB_binary_function = Option<unsafe extern "C" fn(z: *mut c_void, x: *const c_void, y: *const c_void)>;
pub type GxB_index_unary_function =
    Option<unsafe extern "C" fn(z: *mut c_void, x: *const c_void, i: GrB_Index, j: GrB_Index, y: *const c_void)>;
pub type GxB_index_binary_function = Option<
    unsafe extern "C" fn(
        z: *mut c_void,
        x: *const c_void,
        ix: GrB_Index,
        jx: GrB_Index,
        y: *const c_void,
        iy: GrB_Index,
        jy: GrB_Index,
        theta: *const c_void,
    ),
>;
pub type GxB_print_function =
    Option<unsafe extern "C" fn(string: *mut c_char, string_len: usize, value: *const c_void, verbose: c_int) -> i64>;
