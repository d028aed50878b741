//! The Blocked-ELL product in one typed call, declared in `lacuna.h`.

use std::ffi::c_void;

use super::spmm::multiplication;
use super::types::*;
use super::{_rocsparse_dnmat_descr as DenseMatrix, _rocsparse_spmat_descr as SparseMatrix, objects, rocsparse_handle};
use crate::blas::bell::Operation;

macro_rules! bellmm {
    ($($name:ident: $value:ty = $data_type:ident,)*) => {calls! {$(
        /// `C = alpha * op(A) * op(B) + beta * C`, as `rocsparse_spmm` computes it, without descriptors or a buffer.
        /// A is `rows` by `cols` before `trans_A` applies, and C has `n` columns.
        #[takes(handle)]
        fn $name(
            handle: rocsparse_handle,
            trans_A: rocsparse_operation,
            trans_B: rocsparse_operation,
            rows: i64,
            cols: i64,
            n: i64,
            alpha: *const $value,
            layout: lacuna_bell_layout,
            ell_block_dir: rocsparse_direction,
            ell_block_dim: i64,
            ell_cols: i64,
            ell_col_ind: *const c_void,
            ell_val: *const $value,
            idx_type: rocsparse_indextype,
            idx_base: rocsparse_index_base,
            B: *const $value,
            ldb: i64,
            order_B: rocsparse_order,
            beta: *const $value,
            C: *mut $value,
            ldc: i64,
            order_C: rocsparse_order,
        ) {
            let (op_a, op_b) = (operation(trans_A, "trans_A")?, operation(trans_B, "trans_B")?);
            let (sizes, arrays) = ([rows, cols, ell_block_dim, ell_cols], [ell_col_ind, ell_val.cast()]);
            let mut a = SparseMatrix::new(sizes, ell_block_dir, arrays, idx_type, idx_base, $data_type)?;
            a.layout = check_lacuna_bell_layout(layout, "layout")?;
            let (m, k) = if op_a == Operation::None { (rows, cols) } else { (cols, rows) };
            let b_sizes = if op_b == Operation::None { [k, n, ldb] } else { [n, k, ldb] };
            let b = DenseMatrix::new(b_sizes, B.cast(), $data_type, order_B)?;
            let c = DenseMatrix::new([m, n, ldc], C.cast(), $data_type, order_C)?;
            let multiplication = multiplication((op_a, &a), (op_b, &b), &c, [alpha.cast(), beta.cast()])?;
            multiplication.run(&objects::get(handle, "handle")?.context, None)
        }
    )*}};
}

bellmm! {
    lacuna_sbellmm: f32 = rocsparse_datatype_f32_r,
    lacuna_dbellmm: f64 = rocsparse_datatype_f64_r,
    lacuna_cbellmm: rocsparse_float_complex = rocsparse_datatype_f32_c,
    lacuna_zbellmm: rocsparse_double_complex = rocsparse_datatype_f64_c,
}
