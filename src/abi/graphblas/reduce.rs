//! `reduce` to a scalar.

use std::ffi::c_void;

use super::arguments::{accumulator, options, user_type};
use super::handles::{optional_array_mut, output, required};
use super::operators::{GrB_BinaryOp, GrB_Monoid};
use super::{GrB_Descriptor, GrB_Matrix, GrB_Scalar, GrB_Vector};
use crate::algebra::{Type, Value};
use crate::base::Result;
use crate::graphblas::matrix::Matrix;
use crate::graphblas::reduce::{monoid_of, reduce_to_scalar, reduce_to_value};

/// With no type given, the variable has the monoid's user-defined one.
unsafe fn reduce_into(
    variable: *mut u8,
    ty: Option<Type>,
    accum: GrB_BinaryOp,
    monoid: GrB_Monoid,
    a: &Matrix,
) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe {
        output(variable, "the result")?;
        let (accum, monoid) = (accumulator(accum)?, required(monoid, "the monoid")?.usable()?);
        let ty = ty.map_or_else(|| user_type(monoid.ty()), Ok)?;
        let variable = optional_array_mut(variable, ty.size() as u64, "the result")?.unwrap_or_default();
        let old = if accum.is_some() { Value::from_bytes(ty, variable) } else { Value::zero(ty) };
        variable.copy_from_slice(reduce_to_value(&old, accum, monoid, a)?.bytes());
    }
    Ok(())
}

macro_rules! reduce_calls {
    ($prefix:ident, $suffix:ident, $c_type:ty) => {
        reduce_calls!(Matrix, $prefix, $suffix, $c_type, Some(Type::$suffix));
        reduce_calls!(Vector, $prefix, $suffix, $c_type, Some(Type::$suffix));
    };
    ($kind:ident, $prefix:ident, $suffix:ident, $c_type:ty, $ty:expr) => {
        pastey::paste! {exports!(
            fn [<$prefix _ $kind _reduce_ $suffix>](
                c: *mut $c_type, accum: GrB_BinaryOp, monoid: GrB_Monoid, A: [<GrB_ $kind>], desc: GrB_Descriptor,
            ) {
                options(desc)?;
                reduce_into(c.cast(), $ty, accum, monoid, required(A, "the input")?)
            }
        );}
    };
}
for_each_type!(reduce_calls);

macro_rules! untyped_reduce_calls {
    ($kind:ident) => {
        reduce_calls!($kind, GrB, UDT, c_void, None);
        pastey::paste! {exports!(
            #[reports_to(c)]
            fn [<GrB_ $kind _reduce_Monoid_Scalar>](
                c: GrB_Scalar, accum: GrB_BinaryOp, monoid: GrB_Monoid, A: [<GrB_ $kind>], desc: GrB_Descriptor,
            ) {
                options(desc)?;
                let monoid = required(monoid, "the monoid")?.usable()?;
                reduce_to_scalar(required(c, "the scalar")?, accumulator(accum)?, monoid, required(A, "the input")?)
            }

            #[reports_to(c)]
            fn [<GrB_ $kind _reduce_BinaryOp_Scalar>](
                c: GrB_Scalar, accum: GrB_BinaryOp, op: GrB_BinaryOp, A: [<GrB_ $kind>], desc: GrB_Descriptor,
            ) {
                options(desc)?;
                let monoid = monoid_of(required(op, "the operator")?.usable()?)?;
                reduce_to_scalar(required(c, "the scalar")?, accumulator(accum)?, &monoid, required(A, "the input")?)
            }
        );}
    };
}
untyped_reduce_calls!(Matrix);
untyped_reduce_calls!(Vector);
