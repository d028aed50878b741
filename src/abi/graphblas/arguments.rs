//! Arguments that many entry points share.

use std::ffi::c_void;

use super::constants::{GxB_BACKWARDS, GxB_RANGE, GxB_STRIDE};
use super::handles::{Opaque, array, optional, required};
use super::operators::GrB_BinaryOp;
use super::typed::CScalar;
use super::{GrB_Descriptor, GrB_Index, GrB_Scalar};
use crate::algebra::{BinaryOp, Type, Value};
use crate::base::Result;
use crate::graphblas::descriptor::Descriptor;
use crate::graphblas::matrix::{MAX_DIMENSION, Matrix};
use crate::graphblas::operators::BinaryOpObject;
use crate::graphblas::output::Target;
use crate::{ensure, error};

static EVERY_INDEX: GrB_Index = 0;

/// In place of an index list: all indices, in order.
#[unsafe(no_mangle)]
pub static mut GrB_ALL: *const GrB_Index = &raw const EVERY_INDEX;

pub fn is_all(indices: *const GrB_Index) -> bool {
    std::ptr::eq(indices, &EVERY_INDEX)
}

pub unsafe fn options(desc: GrB_Descriptor) -> Result<Descriptor> {
    // SAFETY: passed on to the caller.
    Ok(unsafe { optional(desc, "the descriptor") }?.map_or(Descriptor::DEFAULT, |desc| *desc.options.lock()))
}

pub unsafe fn accumulator<'a>(accum: GrB_BinaryOp) -> Result<Option<&'a BinaryOp>> {
    // SAFETY: passed on to the caller.
    unsafe { optional(accum, "the accumulator") }?.map(BinaryOpObject::usable).transpose()
}

/// The output, mask, accumulator and descriptor of an operation on matrices or on vectors.
pub unsafe fn target<'a, H: Opaque<Object = Matrix>, M: Opaque<Object = Matrix>>(
    output: *mut H,
    mask: *mut M,
    accum: GrB_BinaryOp,
    desc: GrB_Descriptor,
) -> Result<Target<'a>> {
    // SAFETY: passed on to the caller.
    unsafe {
        let (matrix, mask) = (required(output, "the output")?, optional(mask, "the mask")?);
        Ok(Target { matrix, mask, accum: accumulator(accum)?, descriptor: options(desc)? })
    }
}

/// As [`target`], for a call that takes only vectors and so ignores the descriptor's transposes.
pub unsafe fn vector_target<'a, H: Opaque<Object = Matrix>>(
    output: *mut H,
    mask: *mut H,
    accum: GrB_BinaryOp,
    desc: GrB_Descriptor,
) -> Result<Target<'a>> {
    // SAFETY: passed on to the caller.
    let target = unsafe { target(output, mask, accum, desc) }?;
    Ok(Target { descriptor: target.descriptor.without_transposes(), ..target })
}

#[inline]
pub fn typed_value(ty: Type, value: impl CScalar) -> Value {
    Value::from_bytes(ty, value.bytes())
}

/// The type of the `void *` in a `_UDT` call, which is the type that it meets.
pub fn user_type(meets: Type) -> Result<Type> {
    ensure!(!meets.is_builtin(), DomainMismatch, "a user-defined value cannot be cast to {meets}");
    Ok(meets)
}

/// The value behind the `void *` of a `_UDT` call.
pub unsafe fn user_value(value: *const c_void, meets: Type) -> Result<Value> {
    // SAFETY: passed on to the caller.
    let bytes = unsafe { array(value.cast::<u8>(), meets.size() as u64, "the value") }?;
    Ok(Value::from_bytes(user_type(meets)?, bytes))
}

/// The entry of a `GrB_Scalar`, which must have one.
pub unsafe fn scalar_value(scalar: GrB_Scalar) -> Result<Value> {
    // SAFETY: passed on to the caller.
    let entry = unsafe { required(scalar, "the scalar") }?.lock().element(0, 0)?;
    entry.ok_or_else(|| error!(EmptyObject, "the scalar must contain an entry"))
}

/// An explicit list of `len` indices, where `GrB_ALL` and ranges have no meaning.
pub unsafe fn explicit_indices<'a>(indices: *const GrB_Index, len: GrB_Index, name: &str) -> Result<&'a [GrB_Index]> {
    ensure!(!indices.is_null(), NullPointer, "{name} is NULL");
    ensure!(!is_all(indices), InvalidValue, "{name} cannot be GrB_ALL");
    ensure!(![GxB_RANGE, GxB_STRIDE, GxB_BACKWARDS].contains(&len), InvalidValue, "{name} cannot be a range");
    ensure!(len <= MAX_DIMENSION, InvalidValue, "{len} indices exceed the limit of 2^60");
    // SAFETY: passed on to the caller.
    unsafe { array(indices, len, name) }
}
