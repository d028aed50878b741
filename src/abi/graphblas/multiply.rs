//! `mxm`, `mxv` and `vxm`.

use super::arguments::target;
use super::handles::required;
use super::operators::{GrB_BinaryOp, GrB_Semiring};
use super::{GrB_Descriptor, GrB_Matrix, GrB_Vector};
use crate::graphblas::multiply::{mxm, vxm};

exports!(
    /// `C<Mask> = accum(C, A * B)`
    #[reports_to(C)]
    fn GrB_mxm(
        C: GrB_Matrix,
        Mask: GrB_Matrix,
        accum: GrB_BinaryOp,
        semiring: GrB_Semiring,
        A: GrB_Matrix,
        B: GrB_Matrix,
        desc: GrB_Descriptor,
    ) {
        let (a, b) = (required(A, "A")?, required(B, "B")?);
        mxm(&target(C, Mask, accum, desc)?, required(semiring, "the semiring")?.usable()?, a, b)
    }

    /// `w<mask> = accum(w, A * u)`
    #[reports_to(w)]
    fn GrB_mxv(
        w: GrB_Vector,
        mask: GrB_Vector,
        accum: GrB_BinaryOp,
        semiring: GrB_Semiring,
        A: GrB_Matrix,
        u: GrB_Vector,
        desc: GrB_Descriptor,
    ) {
        let (a, u, mut target) = (required(A, "A")?, required(u, "u")?, target(w, mask, accum, desc)?);
        target.descriptor.transpose_second = false;
        mxm(&target, required(semiring, "the semiring")?.usable()?, a, u)
    }

    /// `w'<mask'> = accum(w', u' * A)`
    #[reports_to(w)]
    fn GrB_vxm(
        w: GrB_Vector,
        mask: GrB_Vector,
        accum: GrB_BinaryOp,
        semiring: GrB_Semiring,
        u: GrB_Vector,
        A: GrB_Matrix,
        desc: GrB_Descriptor,
    ) {
        let (u, a) = (required(u, "u")?, required(A, "A")?);
        vxm(&target(w, mask, accum, desc)?, required(semiring, "the semiring")?.usable()?, u, a)
    }
);
