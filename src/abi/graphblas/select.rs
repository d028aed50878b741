//! `select` and `transpose`.

use std::ffi::c_void;

use super::arguments::{scalar_value, target, typed_value, user_value, vector_target};
use super::handles::{optional, required};
use super::operators::{GrB_BinaryOp, GrB_IndexUnaryOp, GxB_SelectOp};
use super::{GrB_Descriptor, GrB_Matrix, GrB_Scalar, GrB_Vector};
use crate::algebra::Type;
use crate::graphblas::select::{select, transpose};

/// `$thunk` gives the value of the parameter `$y`, and may use the operator `$op`.
macro_rules! select_calls {
    ($prefix:ident, $suffix:ident, $c_type:ty) => {
        select_calls!($prefix, $suffix, $c_type, |_op, y| typed_value(Type::$suffix, y));
    };
    ($prefix:ident, $suffix:ident, $c_type:ty, |$op:ident, $y:ident| $thunk:expr) => {
        select_calls!(Matrix, target, $prefix, $suffix, $c_type, |$op, $y| $thunk);
        select_calls!(Vector, vector_target, $prefix, $suffix, $c_type, |$op, $y| $thunk);
    };
    ($kind:ident, $target:ident, $prefix:ident, $suffix:ident, $c_type:ty, |$op:ident, $y:ident| $thunk:expr) => {
        pastey::paste! {exports!(
            #[reports_to(C)]
            fn [<$prefix _ $kind _select_ $suffix>](
                C: [<GrB_ $kind>], Mask: [<GrB_ $kind>], accum: GrB_BinaryOp, op: GrB_IndexUnaryOp,
                A: [<GrB_ $kind>], $y: $c_type, desc: GrB_Descriptor,
            ) {
                let $op = required(op, "the operator")?.usable()?;
                select(&$target(C, Mask, accum, desc)?, $op, required(A, "the input")?, &$thunk)
            }
        );}
    };
}
for_each_type!(select_calls);
select_calls!(GrB, Scalar, GrB_Scalar, |_op, y| scalar_value(y)?);
select_calls!(GrB, UDT, *const c_void, |operator, y| user_value(y, operator.thunk_type().unwrap_or(Type::INT64))?);

macro_rules! historical_select {
    ($kind:ident, $target:ident) => {pastey::paste! {exports!(
        #[reports_to(C)]
        fn [<GxB_ $kind _select>](
            C: [<GrB_ $kind>], Mask: [<GrB_ $kind>], accum: GrB_BinaryOp, op: GxB_SelectOp, A: [<GrB_ $kind>],
            thunk: GrB_Scalar, desc: GrB_Descriptor,
        ) {
            let (target, a) = ($target(C, Mask, accum, desc)?, required(A, "the input")?);
            let thunk = optional(thunk, "the thunk")?.map(|thunk| thunk.lock().element(0, 0)).transpose()?.flatten();
            let (op, thunk) = required(op, "the operator")?.resolve(a.ty(), thunk.as_ref())?;
            select(&target, &op, a, &thunk)
        }
    );}};
}
historical_select!(Matrix, target);
historical_select!(Vector, vector_target);

exports!(
    /// `C<Mask> = accum(C, A')`
    #[reports_to(C)]
    fn GrB_transpose(C: GrB_Matrix, Mask: GrB_Matrix, accum: GrB_BinaryOp, A: GrB_Matrix, desc: GrB_Descriptor) {
        transpose(&target(C, Mask, accum, desc)?, required(A, "A")?)
    }
);
