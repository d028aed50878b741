//! `eWiseAdd`, `eWiseMult`, `eWiseUnion`, `kronecker`, and `reduce` to a vector.

use crate::abi::graphblas::arguments::{scalar_value, target, vector_target};
use crate::abi::graphblas::handles::required;
use crate::abi::graphblas::operators::{GrB_BinaryOp, GrB_Monoid, GrB_Semiring};
use crate::abi::graphblas::{GrB_Descriptor, GrB_Matrix, GrB_Scalar, GrB_Vector};
use crate::algebra::BinaryOp;
use crate::base::Result;
use crate::cpu::ops::elementwise::Lone;
use crate::graphblas::matrix::Matrix;
use crate::graphblas::ops::elementwise::{elementwise, kronecker};
use crate::graphblas::ops::reduce::reduce_rows;
use crate::graphblas::output::Target;
use crate::graphblas::reduce::monoid_of;

fn add(target: &Target, op: &BinaryOp, a: &Matrix, b: &Matrix) -> Result<()> {
    elementwise(target, op, Lone::Copied, a, b)
}

fn multiply(target: &Target, op: &BinaryOp, a: &Matrix, b: &Matrix) -> Result<()> {
    elementwise(target, op, Lone::Dropped, a, b)
}

/// One call on two inputs. The fields `$field` lead from what the handle holds to its binary operator.
macro_rules! binary_call {
    ($name:ident, $object:ty, $target:ident, $operation:ident, $op_type:ty $(, $field:ident)*) => {
        exports!(
            #[reports_to(C)]
            fn $name(
                C: $object, Mask: $object, accum: GrB_BinaryOp, op: $op_type, A: $object, B: $object,
                desc: GrB_Descriptor,
            ) {
                let op = &(*required(op, "the operator")?.usable()?)$(.$field)*;
                let (a, b) = (required(A, "the first input")?, required(B, "the second input")?);
                $operation(&$target(C, Mask, accum, desc)?, op, a, b)
            }
        );
    };
}

/// The calls that take an operator, a monoid and a semiring. The fields `$field` pick the semiring's operator.
macro_rules! binary_calls {
    ($name:ident, $object:ty, $target:ident, $operation:ident, $($field:ident).*) => {
        pastey::paste! {
            binary_call!([<$name _BinaryOp>], $object, $target, $operation, GrB_BinaryOp);
            binary_call!([<$name _Monoid>], $object, $target, $operation, GrB_Monoid, op);
            binary_call!([<$name _Semiring>], $object, $target, $operation, GrB_Semiring $(, $field)*);
        }
    };
}
binary_calls!(GrB_Matrix_eWiseAdd, GrB_Matrix, target, add, add.op);
binary_calls!(GrB_Vector_eWiseAdd, GrB_Vector, vector_target, add, add.op);
binary_calls!(GrB_Matrix_eWiseMult, GrB_Matrix, target, multiply, multiply);
binary_calls!(GrB_Vector_eWiseMult, GrB_Vector, vector_target, multiply, multiply);
binary_calls!(GrB_Matrix_kronecker, GrB_Matrix, target, kronecker, multiply);
binary_call!(GxB_kron, GrB_Matrix, target, kronecker, GrB_BinaryOp);

macro_rules! union_call {
    ($name:ident, $object:ty, $target:ident) => {
        exports!(
            /// As `eWiseAdd`, but with `alpha` for each entry that `A` lacks and `beta` for each that `B` lacks.
            #[reports_to(C)]
            fn $name(
                C: $object,
                Mask: $object,
                accum: GrB_BinaryOp,
                op: GrB_BinaryOp,
                A: $object,
                alpha: GrB_Scalar,
                B: $object,
                beta: GrB_Scalar,
                desc: GrB_Descriptor,
            ) {
                let (target, op) = ($target(C, Mask, accum, desc)?, required(op, "the operator")?.usable()?);
                let (a, b) = (required(A, "the first input")?, required(B, "the second input")?);
                elementwise(&target, op, Lone::Filled(&scalar_value(alpha)?, &scalar_value(beta)?), a, b)
            }
        );
    };
}
union_call!(GxB_Matrix_eWiseUnion, GrB_Matrix, target);
union_call!(GxB_Vector_eWiseUnion, GrB_Vector, vector_target);

exports!(
    /// `w<mask> = accum(w, the sum of each row of A)`
    #[reports_to(w)]
    fn GrB_Matrix_reduce_Monoid(
        w: GrB_Vector,
        mask: GrB_Vector,
        accum: GrB_BinaryOp,
        monoid: GrB_Monoid,
        A: GrB_Matrix,
        desc: GrB_Descriptor,
    ) {
        reduce_rows(&target(w, mask, accum, desc)?, required(monoid, "the monoid")?.usable()?, required(A, "A")?)
    }

    #[reports_to(w)]
    fn GrB_Matrix_reduce_BinaryOp(
        w: GrB_Vector,
        mask: GrB_Vector,
        accum: GrB_BinaryOp,
        op: GrB_BinaryOp,
        A: GrB_Matrix,
        desc: GrB_Descriptor,
    ) {
        let monoid = monoid_of(required(op, "the operator")?.usable()?)?;
        reduce_rows(&target(w, mask, accum, desc)?, &monoid, required(A, "A")?)
    }
);
