//! What `GrB_get` and `GrB_set` see of types, operators, monoids and semirings.

use std::ffi::{CStr, c_char, c_int, c_void};

use super::signature::{self, Operator, Signature};
use super::*;
use crate::abi::graphblas::constants::*;
use crate::abi::graphblas::handles::{destroy, output, required};
use crate::abi::graphblas::properties::{Form, Properties, Property, Setting, no_such_field};
use crate::algebra::{Monoid, Type};
use crate::base::Result;
use crate::ensure;
use crate::graphblas::header::Header;
use crate::graphblas::operators::{Details, PrintFunction};

/// The `GrB_NAME` of an object: the caller's, or else that of the predefined object which it equals.
pub fn name(header: &Header, equal: Option<&Header>) -> Vec<u8> {
    let builtin = || equal.and_then(Header::builtin_name).unwrap_or_default().into();
    header.user_name().map_or_else(builtin, Vec::from)
}

pub fn monoid_name(monoid: &MonoidObject) -> Vec<u8> {
    name(&monoid.header, predefined::monoid(monoid.get()).map(|equal| &equal.header))
}

pub fn semiring_name(semiring: &SemiringObject) -> Vec<u8> {
    name(&semiring.header, predefined::semiring(semiring.get()).map(|equal| &equal.header))
}

fn given_text(details: Option<&Details>, text: fn(&Details) -> Option<&CStr>) -> Property {
    Property::text(details.and_then(text).unwrap_or_default().to_bytes())
}

fn arena(details: Option<&Details>) -> Property {
    Property::Int(details.map_or(0, |details| details.arena))
}

fn signature_property(signature: Signature, field: c_int) -> Result<Property> {
    let code = |ty: Option<Type>| ty.map_or(Property::NoInt, Property::type_code);
    let name = |ty: Option<Type>| ty.map_or(Property::NoText, Property::type_name);
    Ok(match (field, signature.theta) {
        (GrB_OUTP_TYPE_CODE, _) => code(signature.z),
        (GrB_INP0_TYPE_CODE, _) => code(signature.x),
        (GrB_INP1_TYPE_CODE, _) => code(signature.y),
        (GxB_THETA_TYPE_CODE, _) => code(signature.theta_type),
        (GrB_OUTP_TYPE_STRING, _) => name(signature.z),
        (GrB_INP0_TYPE_STRING, _) => name(signature.x),
        (GrB_INP1_TYPE_STRING, _) => name(signature.y),
        (GxB_THETA_TYPE_STRING, _) => name(signature.theta_type),
        (GxB_THETA, Some(theta)) => Property::Exact(theta.ty(), Some(theta)),
        _ => return Err(no_such_field(field)),
    })
}

fn operator_property(
    header: &Header,
    details: Option<&Details>,
    signature: Signature,
    field: c_int,
    form: Form,
) -> Result<Property> {
    Ok(match field {
        GrB_NAME => Property::Text(name(header, Some(header))),
        GxB_JIT_C_NAME => signature.builtin_name.map_or_else(|| given_text(details, Details::c_name), Property::text),
        GxB_JIT_C_DEFINITION => given_text(details, Details::definition),
        GxB_ARENA_HEADER => arena(details),
        _ => match signature_property(signature, field)? {
            // Asked for its size, the name of a type that has none is reported as absent.
            Property::Text(name) if name.is_empty() && form == Form::Size => Property::NoText,
            property => property,
        },
    })
}

fn monoid_value(monoid: &Monoid, field: c_int) -> Property {
    let value = if field == GxB_MONOID_IDENTITY { Some(&monoid.identity) } else { monoid.terminal.as_ref() };
    Property::Exact(monoid.ty(), value.cloned())
}

/// Only an object of the caller's own can be named, and only once. `source` is there if it can have C source.
fn set_text(header: &Header, source: Option<&Details>, field: c_int, setting: Setting) -> Result<()> {
    ensure!(!header.is_builtin(), InvalidValue, "a predefined object cannot be changed");
    match (field, setting, source) {
        (GrB_NAME, Setting::Text(name), _) => {
            ensure!(header.user_name().is_none(), AlreadySet, "the name is already set");
            header.set_user_name(Some(name).filter(|name| !name.is_empty()));
            Ok(())
        }
        (GxB_JIT_C_NAME, Setting::Text(name), Some(source)) => source.set_c_name(name),
        (GxB_JIT_C_DEFINITION, Setting::Text(text), Some(source)) => source.set_definition(text),
        _ => Err(no_such_field(field)),
    }
}

impl Properties for TypeObject {
    fn property(&self, field: c_int, form: Form) -> Result<Property> {
        Ok(match field {
            GrB_NAME | GrB_EL_TYPE_STRING => Property::Text(self.name()),
            GrB_EL_TYPE_CODE => Property::type_code(*self.get()),
            GrB_SIZE => Property::Size(self.get().size()),
            GxB_JIT_C_NAME => Property::text(self.c_name()),
            GxB_JIT_C_DEFINITION => given_text(self.details.as_ref(), Details::definition),
            GxB_ARENA_HEADER => arena(self.details.as_ref()),
            GxB_PRINT_FUNCTION if form == Form::Void && !self.header.is_builtin() => {
                Property::address(self.print_function.lock().map_or(0, |function| function as usize))
            }
            _ => return Err(no_such_field(field)),
        })
    }

    unsafe fn set_property(&self, field: c_int, setting: Setting) -> Result<()> {
        let Setting::Void(function, size) = setting else {
            return set_text(&self.header, self.details.as_ref(), field, setting);
        };
        ensure!(!function.is_null(), NullPointer, "value is NULL");
        if field != GxB_PRINT_FUNCTION || size != size_of::<PrintFunction>() || self.header.is_builtin() {
            return Err(no_such_field(field));
        }
        // SAFETY: this field takes the function itself, cast to a data pointer.
        *self.print_function.lock() = Some(unsafe { std::mem::transmute::<*mut c_void, PrintFunction>(function) });
        Ok(())
    }
}

macro_rules! operator_properties {
    ($($object:ty),*) => {$(
        impl Properties for $object {
            fn property(&self, field: c_int, form: Form) -> Result<Property> {
                operator_property(&self.header, self.details(), self.signature(), field, form)
            }

            unsafe fn set_property(&self, field: c_int, setting: Setting) -> Result<()> {
                set_text(&self.header, self.details(), field, setting)
            }
        }
    )*};
}

operator_properties!(UnaryOpObject, IndexUnaryOpObject, BinaryOpObject, IndexBinaryOpObject);

impl Properties for MonoidObject {
    fn property(&self, field: c_int, form: Form) -> Result<Property> {
        Ok(match (field, form) {
            (GrB_NAME, _) => Property::Text(monoid_name(self)),
            (GxB_ARENA_HEADER, Form::Int32) => arena(self.details()),
            (GxB_MONOID_IDENTITY | GxB_MONOID_TERMINAL, _) => monoid_value(self.get(), field),
            (GxB_MONOID_OPERATOR, _) => Property::address(signature::monoid_operator(self).expose_provenance()),
            (GxB_THETA_TYPE_STRING, _) | (GxB_THETA_TYPE_CODE, Form::Scalar) => return Err(no_such_field(field)),
            _ => signature_property(self.get().op.signature(), field)?,
        })
    }

    unsafe fn set_property(&self, field: c_int, setting: Setting) -> Result<()> {
        set_text(&self.header, None, field, setting)
    }
}

impl Properties for SemiringObject {
    fn property(&self, field: c_int, form: Form) -> Result<Property> {
        Ok(match field {
            GrB_NAME => Property::Text(semiring_name(self)),
            GxB_ARENA_HEADER => arena(self.details()),
            GxB_MONOID_IDENTITY | GxB_MONOID_TERMINAL => monoid_value(&self.get().add, field),
            GxB_MONOID_OPERATOR => Property::address(signature::semiring_monoid_operator(self).expose_provenance()),
            GxB_SEMIRING_MONOID => Property::address(signature::semiring_monoid(self).expose_provenance()),
            GxB_SEMIRING_MULTIPLY => Property::address(signature::semiring_multiplier(self).expose_provenance()),
            _ => match signature_property(self.get().multiply.signature(), field)? {
                Property::NoText if form == Form::Size => Property::text(""),
                property => property,
            },
        })
    }

    unsafe fn set_property(&self, field: c_int, setting: Setting) -> Result<()> {
        set_text(&self.header, None, field, setting)
    }
}

macro_rules! common_calls {
    ($($handle:ident),*) => {$(
        properties!($handle, INT32);
        lifecycle!($handle);
    )*};
}

common_calls!(GrB_UnaryOp, GrB_IndexUnaryOp, GrB_BinaryOp, GxB_IndexBinaryOp, GrB_Monoid, GrB_Semiring);
properties!(GrB_Type, INT32);

exports! {
    #[any_time(true)]
    fn GrB_Type_free(ty: *mut GrB_Type) {
        destroy(ty)
    }

    fn GrB_Type_wait(ty: GrB_Type, _waitmode: c_int) {
        required(ty, "type").map(drop)
    }

    /// Always "", which clients of SuiteSparse count on. `lacuna_last_error` has the message.
    #[any_time(true)]
    fn GrB_Type_error(error: *mut *const c_char, _ty: GrB_Type) {
        output(error, "error").map(|error| *error = c"".as_ptr())
    }
}
