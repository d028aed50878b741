//! `apply`

use std::ffi::c_void;

use crate::abi::graphblas::arguments::{scalar_value, target, typed_value, user_value, vector_target};
use crate::abi::graphblas::handles::required;
use crate::abi::graphblas::operators::{GrB_BinaryOp, GrB_IndexUnaryOp, GrB_UnaryOp};
use crate::abi::graphblas::{GrB_Descriptor, GrB_Matrix, GrB_Scalar, GrB_Vector};
use crate::algebra::Type;
use crate::cpu::apply::Map;
use crate::graphblas::ops::elementwise::apply;

/// The call on a matrix and on a vector. The scalar's parameter, if any, stands before or after the input.
macro_rules! apply_call {
    ($prefix:ident, $name:ident, $($rest:tt)*) => {
        apply_call!(@ Matrix, target, $prefix, $name, $($rest)*);
        apply_call!(@ Vector, vector_target, $prefix, $name, $($rest)*);
    };
    (
        @ $kind:ident, $target:ident, $prefix:ident, $name:ident, $op:ident: $op_type:ty,
        ($($x:ident: $x_type:ty)?), ($($y:ident: $y_type:ty)?), $map:expr
    ) => {
        pastey::paste! {exports!(
            #[reports_to(C)]
            fn [<$prefix _ $kind _ $name>](
                C: [<GrB_ $kind>], Mask: [<GrB_ $kind>], accum: GrB_BinaryOp, $op: $op_type, $($x: $x_type,)?
                A: [<GrB_ $kind>], $($y: $y_type,)? desc: GrB_Descriptor,
            ) {
                let (target, a) = ($target(C, Mask, accum, desc)?, required(A, "the input")?);
                let $op = required($op, "the operator")?.usable()?;
                apply(&target, $map, a)
            }
        );}
    };
}
apply_call!(GrB, apply, op: GrB_UnaryOp, (), (), Map::Unary(op, None));

/// `$read(scalar, the type that the operator takes)` gives the scalar's value.
macro_rules! bound_calls {
    ($prefix:ident, $first:ident, $second:ident, $c_type:ty, $read:expr) => {
        apply_call!(
            $prefix, $first, op: GrB_BinaryOp, (x: $c_type), (),
            Map::BindFirst(op, &$read(x, op.declared_x_type())?)
        );
        apply_call!(
            $prefix, $second, op: GrB_BinaryOp, (), (y: $c_type),
            Map::BindSecond(op, &$read(y, op.declared_y_type())?)
        );
    };
}

macro_rules! scalar_calls {
    ($prefix:ident, $suffix:ident, $c_type:ty) => {
        scalar_calls!($prefix, $suffix, $c_type, |x, _| crate::base::Result::Ok(typed_value(Type::$suffix, x)));
    };
    ($prefix:ident, $suffix:ident, $c_type:ty, $read:expr) => {
        pastey::paste! {
            bound_calls!($prefix, [<apply_BinaryOp1st_ $suffix>], [<apply_BinaryOp2nd_ $suffix>], $c_type, $read);
            apply_call!(
                $prefix, [<apply_IndexOp_ $suffix>], op: GrB_IndexUnaryOp, (), (y: $c_type),
                Map::Unary(op, Some(&$read(y, op.thunk_type().unwrap_or(Type::INT64))?))
            );
        }
    };
}
for_each_type!(scalar_calls);
scalar_calls!(GrB, UDT, *const c_void, user_value);
scalar_calls!(GrB, Scalar, GrB_Scalar, |scalar, _| scalar_value(scalar));
bound_calls!(GxB, apply_BinaryOp1st, apply_BinaryOp2nd, GrB_Scalar, |scalar, _| scalar_value(scalar));
