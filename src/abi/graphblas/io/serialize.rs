//! Serializing and deserializing, and asking about a blob.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;

use super::matrix::{integer_bits, integer_hint};
use super::orientation_code;
use crate::abi::graphblas::arguments::options;
use crate::abi::graphblas::constants::*;
use crate::abi::graphblas::handles::{Opaque, array, create, optional, output, required};
use crate::abi::graphblas::operators::GrB_Type;
use crate::abi::graphblas::properties::{Form, Properties, Property, Setting, get, no_such_field, write_c_name};
use crate::abi::graphblas::{GrB_Descriptor, GrB_Index, GrB_Matrix, GrB_Scalar, GrB_Vector};
use crate::algebra::Value;
use crate::base::{HostBuffer, Result};
use crate::ensure;
use crate::graphblas::format::format_bit;
use crate::graphblas::io::arena;
use crate::graphblas::io::blob::{Blob, Draft, Method};
use crate::graphblas::matrix::Matrix;
use crate::storage::Orientation;

unsafe fn parse<'a>(blob: *const c_void, size: u64) -> Result<Blob<'a>> {
    ensure!(blob.is_null() || isize::try_from(size).is_ok(), InvalidObject, "a blob cannot have {size} bytes");
    // SAFETY: passed on to the caller.
    Blob::parse(unsafe { array(blob.cast(), size, "the blob") }?)
}

/// Gives the caller a blob from the arena that it names, or else from its context's.
unsafe fn serialize(
    (blob, size): (*mut *mut c_void, *mut GrB_Index),
    matrix: &Matrix,
    data_arena: Option<c_int>,
    desc: GrB_Descriptor,
) -> Result<()> {
    // SAFETY: passed on to the caller.
    let (blob, size, options) = unsafe { (output(blob, "blob")?, output(size, "blob_size")?, options(desc)?) };
    (*blob, *size) = (null_mut(), 0);
    let (heap, mut allocated) = (arena::allocator(arena::for_data(data_arena)?)?, None);
    let (method, slot) = (Method::from_code(options.compression), &mut allocated);
    *size = Draft::of(matrix)?
        .write(method, |bytes| Ok(slot.insert(HostBuffer::new_in(bytes, heap)?).as_mut_slice()))? as u64;
    *blob = allocated.map_or(null_mut(), |buffer| buffer.into_raw().as_ptr().cast());
    Ok(())
}

/// Where a deserialized object goes.
struct Destination<H> {
    handle: *mut *mut H,
    is_vector: bool,
    arenas: Option<(c_int, c_int)>,
}

unsafe fn deserialize<H: Opaque<Object = Matrix>>(
    to: Destination<H>,
    ty: GrB_Type,
    blob: *const c_void,
    size: u64,
) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe {
        create(to.handle, "the output", || {
            let matrix = parse(blob, size)?.to_matrix(optional(ty, "the type")?)?;
            if to.is_vector {
                let (rows, cols) = matrix.shape();
                ensure!(cols == 1, InvalidObject, "the blob holds a matrix of {rows} by {cols}, not a vector");
                matrix.lock().set_orientation(Orientation::ByCol)?;
            }
            let (header, data) = to.arenas.unzip();
            matrix.in_arenas(arena::for_header(header)?, arena::for_data(data)?)
        })
    }
}

macro_rules! blob_calls {
    ($kind:ident, $is_vector:literal) => {
        pastey::paste! {exports!(
            /// The caller frees the blob.
            fn [<GxB_ $kind _serialize>](
                blob: *mut *mut c_void, blob_size: *mut GrB_Index, object: [<GrB_ $kind>], desc: GrB_Descriptor,
            ) {
                serialize((blob, blob_size), required(object, "the input")?, None, desc)
            }

            fn [<GxB_ $kind _serialize_arena>](
                blob: *mut *mut c_void, blob_size: *mut GrB_Index, object: [<GrB_ $kind>], data_arena: c_int,
                desc: GrB_Descriptor,
            ) {
                serialize((blob, blob_size), required(object, "the input")?, Some(data_arena), desc)
            }

            /// The type may be NULL, unless the blob's is user-defined.
            fn [<GxB_ $kind _deserialize>](
                object: *mut [<GrB_ $kind>], ty: GrB_Type, blob: *const c_void, blob_size: GrB_Index,
                _desc: GrB_Descriptor,
            ) {
                deserialize(Destination { handle: object, is_vector: $is_vector, arenas: None }, ty, blob, blob_size)
            }

            fn [<GxB_ $kind _deserialize_arena>](
                object: *mut [<GrB_ $kind>], ty: GrB_Type, blob: *const c_void, blob_size: GrB_Index,
                header_arena: c_int, data_arena: c_int, _desc: GrB_Descriptor,
            ) {
                let arenas = Some((header_arena, data_arena));
                deserialize(Destination { handle: object, is_vector: $is_vector, arenas }, ty, blob, blob_size)
            }
        );}
    };
}
blob_calls!(Matrix, false);
blob_calls!(Vector, true);

impl Properties for Blob<'_> {
    fn property(&self, field: c_int, _: Form) -> Result<Property> {
        let integer = integer_bits(self.widths(), self.orientation(), field);
        if let Some(bits) = integer.or(integer_hint(&mut self.hints(), field).copied()) {
            return Ok(Property::Int(bits));
        }
        Ok(match field {
            GrB_NAME => Property::text(self.name.to_bytes()),
            GxB_JIT_C_NAME => Property::text(self.c_type_name),
            GrB_EL_TYPE_STRING => Property::text(self.type_name.to_bytes()),
            GrB_EL_TYPE_CODE => self.builtin_type.map_or(Property::Int(GrB_UDT_CODE), Property::type_code),
            GrB_STORAGE_ORIENTATION_HINT | GxB_FORMAT => Property::Int(orientation_code(self.orientation())),
            GxB_SPARSITY_CONTROL => Property::Int(self.policy().allowed.into()),
            GxB_SPARSITY_STATUS => Property::Int(format_bit(self.format).into()),
            GxB_ISO => Property::Int(self.is_iso().into()),
            GxB_HYPER_SWITCH => Property::Number(Value::of(f64::from(self.policy().hyper_switch))),
            GxB_BITMAP_SWITCH => Property::Number(Value::of(f64::from(self.policy().bitmap_switch))),
            _ => return Err(no_such_field(field)),
        })
    }

    unsafe fn set_property(&self, field: c_int, _: Setting) -> Result<()> {
        Err(no_such_field(field))
    }
}

macro_rules! getters {
    ($($suffix:ident $form:ident $value:ty;)*) => {pastey::paste! {exports!($(
        fn [<GxB_Serialized_get_ $suffix>](blob: *const c_void, value: $value, field: c_int, blob_size: usize) {
            get(&parse(blob, blob_size as u64)?, field, Form::$form, value.cast())
        }
    )*);}};
}

getters! {
    Scalar Scalar GrB_Scalar;
    String String *mut c_char;
    INT32 Int32 *mut i32;
    SIZE Size *mut usize;
    VOID Void *mut c_void;
}

exports!(
    /// An upper bound, which takes no compression to find.
    fn GrB_Matrix_serializeSize(blob_size: *mut GrB_Index, A: GrB_Matrix) {
        *output(blob_size, "blob_size")? = Draft::of(required(A, "A")?)?.size_bound() as u64;
        Ok(())
    }

    fn GrB_Matrix_serialize(blob: *mut c_void, blob_size: *mut GrB_Index, A: GrB_Matrix) {
        ensure!(!blob.is_null(), NullPointer, "blob is NULL");
        let size = output(blob_size, "blob_size")?;
        let room = |bytes: usize| {
            ensure!(bytes as u64 <= *size, InsufficientSpace, "the blob needs {bytes} bytes, and has {size}");
            Ok(std::slice::from_raw_parts_mut(blob.cast(), bytes))
        };
        *size = Draft::of(required(A, "A")?)?.write(Method::from_code(GxB_COMPRESSION_DEFAULT), room)? as u64;
        Ok(())
    }

    fn GrB_Matrix_deserialize(C: *mut GrB_Matrix, ty: GrB_Type, blob: *const c_void, blob_size: GrB_Index) {
        deserialize(Destination { handle: C, is_vector: false, arenas: None }, ty, blob, blob_size)
    }

    fn GxB_deserialize_type_name(type_name: *mut c_char, blob: *const c_void, blob_size: GrB_Index) {
        write_c_name(type_name, parse(blob, blob_size)?.c_type_name)
    }
);
