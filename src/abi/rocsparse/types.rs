//! rocSPARSE's scalar types and enumerations, and what they mean to us.

use crate::base::Result;
use crate::blas::bell::Operation;
use crate::error;
use crate::storage::bell::{Order, ValueType};

pub const ROCSPARSE_VERSION_MAJOR: i32 = 3;
pub const ROCSPARSE_VERSION_MINOR: i32 = 2;
pub const ROCSPARSE_VERSION_PATCH: i32 = 0;

pub type rocsparse_int = i32;

pub struct ihipStream_t {
    _private: (),
}

/// On NVIDIA GPUs, a `cudaStream_t` cast to this type.
pub type hipStream_t = *mut ihipStream_t;

#[repr(C)]
pub struct rocsparse_float_complex {
    pub x: f32,
    pub y: f32,
}

#[repr(C)]
pub struct rocsparse_double_complex {
    pub x: f64,
    pub y: f64,
}

enumerations! {
    rocsparse_operation as rocsparse_operation { none = 111, transpose = 112, conjugate_transpose = 113 }
    rocsparse_index_base as rocsparse_index_base { zero = 0, one = 1 }
    rocsparse_direction as rocsparse_direction { row = 0, column = 1 }
    rocsparse_order as rocsparse_order { row = 0, column = 1 }
    rocsparse_pointer_mode as rocsparse_pointer_mode { host = 0, device = 1 }
    rocsparse_indextype as rocsparse_indextype { u16 = 1, i32 = 2, i64 = 3 }
    rocsparse_datatype as rocsparse_datatype {
        f16_r = 150, f32_r = 151, f64_r = 152, f32_c = 154, f64_c = 155,
        i8_r = 160, u8_r = 161, i32_r = 162, u32_r = 163, bf16_r = 168,
    }
    rocsparse_format as rocsparse_format { coo = 0, coo_aos = 1, csr = 2, csc = 3, ell = 4, bell = 5, bsr = 6 }
    rocsparse_spmat_attribute as rocsparse_spmat { fill_mode = 0, diag_type = 1, matrix_type = 2, storage_mode = 3 }
    rocsparse_fill_mode as rocsparse_fill_mode { lower = 0, upper = 1 }
    rocsparse_diag_type as rocsparse_diag_type { non_unit = 0, unit = 1 }
    rocsparse_matrix_type as rocsparse_matrix_type { general = 0, symmetric = 1, hermitian = 2, triangular = 3 }
    rocsparse_storage_mode as rocsparse_storage_mode { sorted = 0, unsorted = 1 }
    rocsparse_spmm_alg as rocsparse_spmm_alg {
        default = 0, csr = 1, coo_segmented = 2, coo_atomic = 3, csr_row_split = 4, csr_merge = 5,
        coo_segmented_atomic = 6, bell = 7, bsr = 8, csr_merge_path = 9,
    }
    rocsparse_spmm_stage as rocsparse_spmm_stage { buffer_size = 1, preprocess = 2, compute = 3 }

    /// How a Blocked-ELL matrix is stored. It has `mb = ceil(rows / b)` block rows of `w = ell_cols / b` slots.
    lacuna_bell_layout as lacuna_bell_layout {
        /// That of the rocSPARSE release that Lacuna answers as.
        default = 0,
        /// ROCm 7 and earlier: `col_ind[slot * mb + block_row]`, and whole blocks of values in the same order.
        by_slots = 1,
        /// rocSPARSE 5 and cuSPARSE: `col_ind[block_row * w + slot]`, and row-major values, `rows` by `ell_cols`.
        by_rows = 2,
    }
}

pub(super) fn operation(value: rocsparse_operation, parameter: &str) -> Result<Operation> {
    Ok(match check_rocsparse_operation(value, parameter)? {
        rocsparse_operation_none => Operation::None,
        rocsparse_operation_transpose => Operation::Transpose,
        _ => Operation::ConjugateTranspose,
    })
}

/// For an order or a direction, which have the same values.
pub(super) fn order_of(checked: rocsparse_order) -> Order {
    if checked == rocsparse_order_row { Order::ByRows } else { Order::ByColumns }
}

pub(super) fn value_type(checked: rocsparse_datatype) -> Result<ValueType> {
    match checked {
        rocsparse_datatype_f32_r => Ok(ValueType::F32),
        rocsparse_datatype_f64_r => Ok(ValueType::F64),
        rocsparse_datatype_f32_c => Ok(ValueType::C32),
        rocsparse_datatype_f64_c => Ok(ValueType::C64),
        _ => Err(error!(NotImplemented, "data type {checked} is none of f32_r, f64_r, f32_c and f64_c")),
    }
}

pub(super) fn size(value: i64, parameter: &str) -> Result<usize> {
    value.try_into().map_err(|_| error!(InvalidSize, "{parameter} is {value}, which is negative"))
}

pub(super) fn batch_count(value: rocsparse_int) -> Result<usize> {
    let count = usize::try_from(value).ok().filter(|&count| count > 0);
    count.ok_or_else(|| error!(InvalidValue, "batch_count is {value}; it must be at least 1"))
}
