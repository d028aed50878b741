//! The product of a sparse and a dense matrix, through descriptors.

use std::ffi::c_void;
use std::sync::atomic::Ordering;

use super::types::*;
use super::{
    _rocsparse_dnmat_descr, _rocsparse_spmat_descr, objects, rocsparse_const_dnmat_descr, rocsparse_const_spmat_descr,
    rocsparse_dnmat_descr, rocsparse_handle,
};
use crate::base::Result;
use crate::blas::bell::{Multiplication, Operation, Request};
use crate::blas::{Scalar, Workspace};
use crate::ensure;
use crate::storage::bell::Borrowed;

/// Callers take the null that allocators give for no bytes as a failure, or pass it where it is refused.
const LEAST_BUFFER: usize = 4;

pub(super) fn multiplication(
    (op_a, a): (Operation, &_rocsparse_spmat_descr),
    (op_b, b): (Operation, &_rocsparse_dnmat_descr),
    c: &_rocsparse_dnmat_descr,
    [alpha, beta]: [*const c_void; 2],
) -> Result<Multiplication> {
    let alpha = Scalar { name: "alpha", memory: Borrowed::new(alpha) };
    let beta = Scalar { name: "beta", memory: Borrowed::new(beta) };
    let ty = value_type(a.data_type)?;
    Multiplication::new(&Request { ty, a: a.view()?, op_a, b: b.view(), op_b, c: c.view(), alpha, beta })
}

calls! {
    /// `C = alpha * op(A) * op(B) + beta * C` for a Blocked-ELL A. The preprocess stage is optional: it compiles and
    /// loads the kernels. The compute stage is queued on the handle's stream if the arrays are on a GPU.
    #[takes(handle)]
    fn rocsparse_spmm(
        handle: rocsparse_handle,
        trans_A: rocsparse_operation,
        trans_B: rocsparse_operation,
        alpha: *const c_void,
        mat_A: rocsparse_const_spmat_descr,
        mat_B: rocsparse_const_dnmat_descr,
        beta: *const c_void,
        mat_C: rocsparse_dnmat_descr,
        compute_type: rocsparse_datatype,
        alg: rocsparse_spmm_alg,
        stage: rocsparse_spmm_stage,
        buffer_size: *mut usize,
        temp_buffer: *mut c_void,
    ) {
        let (op_a, op_b) = (operation(trans_A, "trans_A")?, operation(trans_B, "trans_B")?);
        let (a, b, c) = (objects::get(mat_A, "mat_A")?, objects::get(mat_B, "mat_B")?, objects::get(mat_C, "mat_C")?);
        check_rocsparse_datatype(compute_type, "compute_type")?;
        let uniform = [a.data_type, b.data_type, c.data_type] == [compute_type; 3];
        ensure!(uniform, NotImplemented, "A, B and C must all have the compute type");
        let fits = matches!(alg, rocsparse_spmm_alg_default | rocsparse_spmm_alg_bell);
        ensure!(fits, InvalidValue, "alg is {alg}, which is not for Blocked-ELL matrices");
        check_rocsparse_spmm_stage(stage, "stage")?;
        ensure!(!buffer_size.is_null() || !temp_buffer.is_null(), NullPointer, "buffer_size and temp_buffer are null");

        let multiplication = multiplication((op_a, a), (op_b, b), c, [alpha, beta])?;
        match stage {
            rocsparse_spmm_stage_buffer_size => {
                let bytes = multiplication.workspace_bytes().max(LEAST_BUFFER);
                a.reported_buffer.fetch_max(bytes, Ordering::Relaxed);
                give!(buffer_size = bytes)
            }
            rocsparse_spmm_stage_preprocess => multiplication.prepare(),
            _ => {
                let bytes = a.reported_buffer.load(Ordering::Relaxed);
                let lent = (!temp_buffer.is_null()).then_some(Workspace { memory: Borrowed(temp_buffer), bytes });
                multiplication.run(&objects::get(handle, "handle")?.context, lent)
            }
        }
    }
}
