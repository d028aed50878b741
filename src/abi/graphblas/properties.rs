//! `GrB_get` and `GrB_set` for any kind of object, and the calls that all kinds share.
//!
//! An object says what a field holds; this module fits that to the form of the call, or refuses.

use std::ffi::{CStr, c_char, c_int, c_void};

use super::constants::*;
use super::handles::{Opaque, required};
use super::{GrB_Info, GrB_Scalar};
use crate::algebra::{Type, TypeCode, Value};
use crate::base::{Error, Result};
use crate::graphblas::operators::{MAX_NAME_LEN, TypeObject};
use crate::{ensure, error};

/// Which of the five getters was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Scalar,
    String,
    Int32,
    Size,
    Void,
}

/// What a field holds, and so which getters can read it.
#[derive(Clone, Debug)]
pub enum Property {
    /// For `INT32` and `Scalar`.
    Int(i32),
    /// For `SIZE` and `Scalar`.
    Size(usize),
    /// For `Scalar`, cast to the scalar's type.
    Number(Value),
    /// For a `Scalar` of this very type, which `None` empties.
    Exact(Type, Option<Value>),
    /// For `String`; `SIZE` gives the room that it needs.
    Text(Vec<u8>),
    /// For `VOID`; `SIZE` gives the room that it needs.
    Bytes(Vec<u8>),
    /// `GrB_NO_VALUE` in place of an `Int`.
    NoInt,
    /// `GrB_NO_VALUE` in place of a `Text`.
    NoText,
}

impl Property {
    pub fn text(text: impl AsRef<[u8]>) -> Self {
        Self::Text(text.as_ref().into())
    }

    pub fn array<T: bytemuck::Pod>(elements: &[T]) -> Self {
        Self::Bytes(bytemuck::cast_slice(elements).into())
    }

    /// A handle or a function pointer.
    pub fn address(address: usize) -> Self {
        Self::Bytes(address.to_ne_bytes().into())
    }

    pub fn type_code(ty: Type) -> Self {
        Self::Int(type_code(ty))
    }

    /// The `GrB_NAME` of a type.
    pub fn type_name(ty: Type) -> Self {
        Self::Text(TypeObject::of(ty).map(TypeObject::name).unwrap_or_default())
    }
}

/// The argument of one of the four setters.
#[derive(Clone, Debug)]
pub enum Setting<'a> {
    /// `None` for an empty scalar.
    Scalar(Option<Value>),
    Text(&'a CStr),
    Int(i32),
    /// The caller's pointer, which may be null, and the size given with it.
    Void(*mut c_void, usize),
}

pub trait Properties {
    /// `form` is for the few fields that differ by getter. An unknown field is [`no_such_field`].
    fn property(&self, field: c_int, form: Form) -> Result<Property>;

    /// # Safety
    /// A [`Setting::Void`] must point to what the field takes.
    unsafe fn set_property(&self, field: c_int, setting: Setting) -> Result<()>;
}

impl<T: Properties> Properties for &T {
    fn property(&self, field: c_int, form: Form) -> Result<Property> {
        T::property(self, field, form)
    }

    unsafe fn set_property(&self, field: c_int, setting: Setting) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { T::set_property(self, field, setting) }
    }
}

pub unsafe fn object_of<'a, H: Opaque>(handle: *mut H) -> Result<&'a H::Object> {
    // SAFETY: passed on to the caller.
    unsafe { required(handle, "object") }
}

pub fn no_such_field(field: c_int) -> Error {
    error!(InvalidValue, "this object has no field {field} that this call can reach")
}

pub fn type_code(ty: Type) -> GrB_Type_Code {
    match ty.code() {
        TypeCode::Bool => GrB_BOOL_CODE,
        TypeCode::Int8 => GrB_INT8_CODE,
        TypeCode::Int16 => GrB_INT16_CODE,
        TypeCode::Int32 => GrB_INT32_CODE,
        TypeCode::Int64 => GrB_INT64_CODE,
        TypeCode::Uint8 => GrB_UINT8_CODE,
        TypeCode::Uint16 => GrB_UINT16_CODE,
        TypeCode::Uint32 => GrB_UINT32_CODE,
        TypeCode::Uint64 => GrB_UINT64_CODE,
        TypeCode::Fp32 => GrB_FP32_CODE,
        TypeCode::Fp64 => GrB_FP64_CODE,
        TypeCode::Fc32 => GxB_FC32_CODE,
        TypeCode::Fc64 => GxB_FC64_CODE,
        TypeCode::User => GrB_UDT_CODE,
    }
}

/// The caller's string, or `None` for a null pointer.
pub unsafe fn optional_text<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: passed on to the caller.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

pub unsafe fn required_text<'a>(text: *const c_char, name: &str) -> Result<&'a CStr> {
    // SAFETY: passed on to the caller.
    unsafe { optional_text(text) }.ok_or_else(|| error!(NullPointer, "{name} is NULL"))
}

/// Copies bytes to the caller's buffer, which has room for them and any alignment.
pub unsafe fn write_bytes(target: *mut c_void, bytes: &[u8], name: &str) -> Result<()> {
    ensure!(!target.is_null(), NullPointer, "{name} is NULL");
    // SAFETY: passed on to the caller.
    unsafe { target.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len()) };
    Ok(())
}

/// Fills the caller's buffer of `GxB_MAX_NAME_LEN` bytes with the C name of a type, or with "".
pub unsafe fn write_c_type_name(target: *mut c_char, ty: Option<Type>) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe { write_c_name(target, ty.and_then(TypeObject::of).map_or(&[], TypeObject::c_name)) }
}

/// Fills the caller's buffer of `GxB_MAX_NAME_LEN` bytes with a shorter name.
pub unsafe fn write_c_name(target: *mut c_char, name: &[u8]) -> Result<()> {
    let mut padded = [0; MAX_NAME_LEN];
    padded[..name.len()].copy_from_slice(name);
    // SAFETY: passed on to the caller.
    unsafe { write_bytes(target.cast(), &padded, "type_name") }
}

/// Serves a getter: `value` is the caller's `GrB_Scalar`, or its pointer of the type that `form` names.
pub unsafe fn get(object: &dyn Properties, field: c_int, form: Form, value: *mut c_void) -> Result<GrB_Info> {
    ensure!(!value.is_null(), NullPointer, "value is NULL");
    // SAFETY: the caller gives room for what it asks for.
    unsafe {
        let write = |bytes: &[u8], found: bool| write_bytes(value, bytes, "value").map(|()| found.into());
        if form == Form::String {
            write(&[0], true)?;
        }
        match (form, object.property(field, form)?) {
            (Form::Scalar, property) => get_scalar(value.cast(), field, property),
            (Form::String, Property::Text(text)) => write(&[&text[..], &[0]].concat(), true),
            (Form::String, Property::NoText) => Ok(false.into()),
            (Form::Int32, Property::Int(number)) => write(&number.to_ne_bytes(), true),
            (Form::Int32, Property::NoInt) => write(&(-1i32).to_ne_bytes(), false),
            (Form::Size, Property::Size(size)) => write(&size.to_ne_bytes(), true),
            (Form::Size, Property::Text(text)) => write(&(text.len() + 1).to_ne_bytes(), true),
            (Form::Size, Property::NoText) => write(&1usize.to_ne_bytes(), false),
            (Form::Size, Property::Bytes(bytes)) => write(&bytes.len().to_ne_bytes(), true),
            (Form::Void, Property::Bytes(bytes)) => write(&bytes, true),
            _ => Err(no_such_field(field)),
        }
    }
}

unsafe fn get_scalar(scalar: GrB_Scalar, field: c_int, property: Property) -> Result<GrB_Info> {
    // SAFETY: passed on to the caller.
    let scalar = unsafe { required(scalar, "value") }?;
    let value = match property {
        Property::Int(number) => Some(Value::of(number)),
        Property::Size(size) => Some(Value::of(size as u64)),
        Property::Number(value) => Some(value),
        Property::Exact(ty, value) => {
            ensure!(scalar.ty() == ty, DomainMismatch, "field {field} is {ty}, and the scalar is {}", scalar.ty());
            value
        }
        Property::NoInt => return Ok(false.into()),
        _ => return Err(no_such_field(field)),
    };
    let mut scalar = scalar.lock();
    match value {
        Some(value) => scalar.set_element(0, 0, &value),
        None => scalar.clear(),
    }
    .map(GrB_Info::from)
}

/// Exports the nine getters and setters of the handle type `$handle`, whose object implements [`Properties`].
/// The integer ones end in `$int`: `properties!(GrB_Matrix, INT32)`. `$resolve` may turn the handle into some other
/// implementor.
macro_rules! properties {
    ($handle:ident, $int:ident) => {
        properties!($handle, $int, $crate::abi::graphblas::properties::object_of);
    };
    ($handle:ident, $int:ident, $resolve:path) => {
        pastey::paste! {
            properties!(@get $handle, $resolve, [<$handle _get_Scalar>], Scalar, $crate::abi::graphblas::GrB_Scalar);
            properties!(@get $handle, $resolve, [<$handle _get_String>], String, *mut std::ffi::c_char);
            properties!(@get $handle, $resolve, [<$handle _get_ $int>], Int32, *mut i32);
            properties!(@get $handle, $resolve, [<$handle _get_SIZE>], Size, *mut usize);
            properties!(@get $handle, $resolve, [<$handle _get_VOID>], Void, *mut std::ffi::c_void);
            properties!(@set $handle, $resolve, [<$handle _set_Scalar>], value: $crate::abi::graphblas::GrB_Scalar =>
                Scalar($crate::abi::graphblas::handles::required(value, "value")?.lock().element(0, 0)?));
            properties!(@set $handle, $resolve, [<$handle _set_String>], value: *mut std::ffi::c_char =>
                Text($crate::abi::graphblas::properties::required_text(value, "value")?));
            properties!(@set $handle, $resolve, [<$handle _set_ $int>], value: i32 => Int(value));
            properties!(@set $handle, $resolve, [<$handle _set_VOID>], value: *mut std::ffi::c_void, size =>
                Void(value, size));
        }
    };
    (@get $handle:ident, $resolve:path, $name:ident, $form:ident, $value:ty) => {
        exports! {
            fn $name(object: $handle, value: $value, field: std::ffi::c_int) {
                use $crate::abi::graphblas::properties::{Form, get};
                get(&$resolve(object)?, field, Form::$form, value.cast())
            }
        }
    };
    (
        @set $handle:ident, $resolve:path, $name:ident,
        $value:ident: $type:ty $(, $size:ident)? => $variant:ident $arguments:tt
    ) => {
        exports! {
            #[reports_to(object)]
            fn $name(object: $handle, $value: $type, field: std::ffi::c_int $(, $size: usize)?) {
                use $crate::abi::graphblas::properties::{Properties, Setting};
                $resolve(object)?.set_property(field, Setting::$variant $arguments)
            }
        }
    };
}

/// Exports `_free`, `_wait` and `_error` for a handle type whose objects have no pending work.
macro_rules! lifecycle {
    ($handle:ident) => {
        lifecycle!($handle, $crate::abi::graphblas::properties::object_of);
    };
    ($handle:ident, $resolve:path) => {
        pastey::paste! {
            exports! {
                #[any_time(true)]
                fn [<$handle _free>](object: *mut $handle) {
                    $crate::abi::graphblas::handles::destroy(object)
                }

                fn [<$handle _wait>](object: $handle, _waitmode: std::ffi::c_int) {
                    $resolve(object).map(drop)
                }

                #[any_time(true)]
                fn [<$handle _error>](error: *mut *const std::ffi::c_char, object: $handle) {
                    use $crate::abi::graphblas::handles::{header, output};
                    *output(error, "error")? = header(object).map_or(c"".as_ptr(), |header| header.error());
                    Ok(())
                }
            }
        }
    };
}
