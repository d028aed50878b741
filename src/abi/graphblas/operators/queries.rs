//! The getters that came before `GrB_get`.

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

use super::signature::{self, Operator};
use super::*;
use crate::abi::graphblas::handles::{handle_of, output, required};
use crate::abi::graphblas::properties::{required_text, write_bytes, write_c_type_name};
use crate::algebra::Type;

/// The handle of a type, or null if the caller has freed it.
pub fn type_handle(ty: Type) -> GrB_Type {
    TypeObject::of(ty).map_or(null_mut(), handle_of)
}

/// The built-in type with this C or GraphBLAS name.
pub fn type_named(name: &[u8]) -> Option<Type> {
    match name {
        b"float complex" | b"float _Complex" => Some(Type::FC32),
        b"double complex" | b"double _Complex" => Some(Type::FC64),
        _ => Type::BUILTIN
            .into_iter()
            .find(|ty| ty.name().as_bytes() == name || ty.c_name().map(str::as_bytes) == Some(name)),
    }
}

macro_rules! type_getters {
    ($($handle:ty, $role:ident: $by_name:ident $($by_handle:ident)?;)*) => {$(
        exports! {
            fn $by_name(type_name: *mut c_char, op: $handle) {
                write_c_type_name(type_name, required(op, "op")?.signature().$role)
            }

            $(fn $by_handle(ty: *mut GrB_Type, op: $handle) {
                *output(ty, "type")? = required(op, "op")?.signature().$role.map_or(null_mut(), type_handle);
                Ok(())
            })?
        }
    )*};
}

type_getters! {
    GrB_UnaryOp, z: GxB_UnaryOp_ztype_name GxB_UnaryOp_ztype;
    GrB_UnaryOp, x: GxB_UnaryOp_xtype_name GxB_UnaryOp_xtype;
    GrB_BinaryOp, z: GxB_BinaryOp_ztype_name GxB_BinaryOp_ztype;
    GrB_BinaryOp, x: GxB_BinaryOp_xtype_name GxB_BinaryOp_xtype;
    GrB_BinaryOp, y: GxB_BinaryOp_ytype_name GxB_BinaryOp_ytype;
    GrB_IndexUnaryOp, z: GxB_IndexUnaryOp_ztype_name;
    GrB_IndexUnaryOp, x: GxB_IndexUnaryOp_xtype_name;
    GrB_IndexUnaryOp, y: GxB_IndexUnaryOp_ytype_name;
}

/// Exports getters that store one value made from the object.
macro_rules! getters {
    ($($name:ident($result:ident: $result_type:ty, $object:ident: $handle:ty) = $value:expr;)*) => {$(
        exports! {
            fn $name($result: *mut $result_type, $object: $handle) {
                let target = output($result, stringify!($result))?;
                *target = $value(required($object, stringify!($object))?);
                Ok(())
            }
        }
    )*};
}

getters! {
    GxB_Type_size(size: usize, ty: GrB_Type) = |ty: &TypeObject| ty.get().size();
    // Every select operator takes any type.
    GxB_SelectOp_xtype(ty: GrB_Type, op: GxB_SelectOp) = |_| null_mut();
    GxB_SelectOp_ttype(ty: GrB_Type, op: GxB_SelectOp) = |_| null_mut();
    GxB_Monoid_operator(op: GrB_BinaryOp, monoid: GrB_Monoid) = signature::monoid_operator;
    GxB_Semiring_add(add: GrB_Monoid, semiring: GrB_Semiring) = signature::semiring_monoid;
    GxB_Semiring_multiply(multiply: GrB_BinaryOp, semiring: GrB_Semiring) = signature::semiring_multiplier;
}

exports! {
    fn GxB_Type_name(type_name: *mut c_char, ty: GrB_Type) {
        write_c_type_name(type_name, Some(*required(ty, "type")?.get()))
    }

    /// Gives NULL for any name but a built-in type's.
    #[any_time(true)]
    fn GxB_Type_from_name(ty: *mut GrB_Type, type_name: *const c_char) {
        let name = required_text(type_name, "type_name")?;
        *output(ty, "type")? = type_named(name.to_bytes()).map_or(null_mut(), type_handle);
        Ok(())
    }

    fn GxB_Monoid_identity(identity: *mut c_void, monoid: GrB_Monoid) {
        write_bytes(identity, required(monoid, "monoid")?.get().identity.bytes(), "identity")
    }

    fn GxB_Monoid_terminal(has_terminal: *mut bool, terminal: *mut c_void, monoid: GrB_Monoid) {
        let value = required(monoid, "monoid")?.get().terminal.as_ref();
        *output(has_terminal, "has_terminal")? = value.is_some();
        write_bytes(terminal, value.map_or(&[], |value| value.bytes()), "terminal")
    }
}
