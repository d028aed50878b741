//! The option calls that came before `GrB_get` and `GrB_set`, and reach the same fields.

use std::ffi::{c_char, c_int, c_void};

use super::context::GxB_Context;
use super::descriptor::or_default;
use super::global::{self, GLOBAL};
use super::matrix::vector;
use crate::abi::graphblas::constants::*;
use crate::abi::graphblas::handles::{output, required};
use crate::abi::graphblas::properties::{
    Form, Properties, Property, Setting, no_such_field, required_text, write_bytes,
};
use crate::abi::graphblas::{GrB_Descriptor, GrB_Matrix, GrB_Vector};
use crate::algebra::Value;
use crate::base::Result;
use crate::ensure;

/// The sizes that `GxB_MEMORY_POOL` lists. The field is accepted, and reads as zeros.
const POOL_SIZES: usize = 64;

unsafe fn get_integers(object: &dyn Properties, field: c_int, value: *mut i32) -> Result<()> {
    let bytes = match (field, object.property(field, Form::Int32)?) {
        (_, Property::Int(number)) => number.to_ne_bytes().into(),
        (GxB_LIBRARY_VERSION | GxB_API_VERSION | GxB_COMPILER_VERSION, Property::Bytes(numbers)) => numbers,
        _ => return Err(no_such_field(field)),
    };
    // SAFETY: passed on to the caller.
    unsafe { write_bytes(value.cast(), &bytes, "value") }
}

unsafe fn get_reals(object: &dyn Properties, field: c_int, value: *mut f64) -> Result<()> {
    let bytes = match (field, object.property(field, Form::Scalar)?) {
        (_, Property::Number(number)) => number.get::<f64>().to_ne_bytes().into(),
        (_, Property::Int(number)) => f64::from(number).to_ne_bytes().into(),
        (GxB_BITMAP_SWITCH, Property::Bytes(numbers)) => numbers,
        _ => return Err(no_such_field(field)),
    };
    // SAFETY: passed on to the caller.
    unsafe { write_bytes(value.cast(), &bytes, "value") }
}

/// Exports the four typed calls that start with `$prefix`, on the fields of `$target`.
macro_rules! typed_options {
    ($prefix:ident($($object:ident: $handle:ty)?) => $target:expr) => {
        pastey::paste! {exports!(
            fn [<$prefix _get_INT32>]($($object: $handle,)? field: c_int, value: *mut i32) {
                get_integers($target, field, value)
            }

            fn [<$prefix _get_FP64>]($($object: $handle,)? field: c_int, value: *mut f64) {
                get_reals($target, field, value)
            }

            $(#[reports_to($object)])?
            fn [<$prefix _set_INT32>]($($object: $handle,)? field: c_int, value: i32) {
                Properties::set_property($target, field, Setting::Int(value))
            }

            $(#[reports_to($object)])?
            fn [<$prefix _set_FP64>]($($object: $handle,)? field: c_int, value: f64) {
                Properties::set_property($target, field, Setting::Scalar(Some(Value::of(value))))
            }
        );}
    };
}
typed_options!(GxB_Global_Option() => &GLOBAL);
typed_options!(GxB_Matrix_Option(A: GrB_Matrix) => required(A, "A")?);
typed_options!(GxB_Vector_Option(v: GrB_Vector) => &vector(v)?);
typed_options!(GxB_Desc(desc: GrB_Descriptor) => or_default(desc)?);
typed_options!(GxB_Context(context: GxB_Context) => required(context, "the context")?);

exports!(
    fn GxB_Descriptor_get(value: *mut i32, desc: GrB_Descriptor, field: c_int) {
        get_integers(or_default(desc)?, field, value)
    }

    fn GxB_Global_Option_get_INT64(field: c_int, value: *mut i64) {
        ensure!(field == GxB_MEMORY_POOL, InvalidValue, "field {field} is not a list of 64-bit integers");
        write_bytes(value.cast(), bytemuck::bytes_of(&[0i64; POOL_SIZES]), "value")
    }

    fn GxB_Global_Option_set_INT64_ARRAY(field: c_int, _value: *mut i64) {
        ensure!(field == GxB_MEMORY_POOL, InvalidValue, "field {field} is not a list of 64-bit integers");
        Ok(())
    }

    fn GxB_Global_Option_set_FP64_ARRAY(field: c_int, value: *mut f64) {
        ensure!(field == GxB_BITMAP_SWITCH, InvalidValue, "field {field} is not a list of doubles");
        GLOBAL.set_property(field, Setting::Void(value.cast(), size_of::<[f64; GxB_NBITMAP_SWITCH]>()))
    }

    /// The text is the library's, and is valid until the field is set.
    fn GxB_Global_Option_get_CHAR(field: c_int, value: *mut *const c_char) {
        *output(value, "value")? = global::text(field).ok_or_else(|| no_such_field(field))?;
        Ok(())
    }

    fn GxB_Global_Option_set_CHAR(field: c_int, value: *const c_char) {
        GLOBAL.set_property(field, Setting::Text(required_text(value, "value")?))
    }

    fn GxB_Global_Option_get_FUNCTION(field: c_int, value: *mut *mut c_void) {
        match (field, GLOBAL.property(field, Form::Void)?) {
            (GxB_PRINTF | GxB_FLUSH | GxB_MALLOC_FUNCTION..=GxB_FREE_FUNCTION, Property::Bytes(address)) => {
                write_bytes(value.cast(), &address, "value")
            }
            _ => Err(no_such_field(field)),
        }
    }

    fn GxB_Global_Option_set_FUNCTION(field: c_int, value: *mut c_void) {
        ensure!(matches!(field, GxB_PRINTF | GxB_FLUSH), InvalidValue, "field {field} is not a function to set");
        GLOBAL.set_property(field, Setting::Void(value, size_of_val(&value)))
    }
);

/// Stable Rust cannot define a variadic function, and a Rust library exports no C symbol. So each name is exported as a
/// jump to its body in `variadic.c`, which leaves the registers and the stack as the caller set them.
macro_rules! variadic {
    ($($name:ident)*) => {pastey::paste! {$(
        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        pub unsafe extern "C" fn $name() {
            #[cfg(target_arch = "x86_64")]
            std::arch::naked_asm!("jmp {}", sym [<lacuna_variadic_ $name>]);
            #[cfg(target_arch = "aarch64")]
            std::arch::naked_asm!("b {}", sym [<lacuna_variadic_ $name>]);
        }

        unsafe extern "C" {
            fn [<lacuna_variadic_ $name>]();
        }
    )*}};
}

variadic! {
    GxB_Global_Option_get GxB_Global_Option_set
    GxB_Matrix_Option_get GxB_Matrix_Option_set
    GxB_Vector_Option_get GxB_Vector_Option_set
    GxB_Desc_get GxB_Desc_set
    GxB_Context_get GxB_Context_set
}
