//! What `GrB_get` and `GrB_set` see of matrices, vectors and scalars, and the older calls for the same facts.

use std::ffi::{c_char, c_int};

use super::{global, name_of, orientation_code, orientation_from, rename};
use crate::abi::graphblas::constants::*;
use crate::abi::graphblas::handles::{create, handle_of, output, required};
use crate::abi::graphblas::operators::GrB_Type;
use crate::abi::graphblas::properties::{Form, Properties, Property, Setting, no_such_field, write_c_type_name};
use crate::abi::graphblas::{GrB_Index, GrB_Matrix, GrB_Scalar, GrB_Vector};
use crate::algebra::Value;
use crate::base::Result;
use crate::ensure;
use crate::graphblas::format::{ANY_FORMAT, format_bit};
use crate::graphblas::io::layout::Widths;
use crate::graphblas::matrix::{Hints, Matrix, State};
use crate::storage::Orientation;

pub fn integer_hint(hints: &mut Hints, field: c_int) -> Option<&mut i32> {
    match field {
        GxB_ROWINDEX_INTEGER_HINT => Some(&mut hints.row_index_bits),
        GxB_COLINDEX_INTEGER_HINT => Some(&mut hints.column_index_bits),
        GxB_OFFSET_INTEGER_HINT => Some(&mut hints.offset_bits),
        _ => None,
    }
}

pub fn integer_bits(widths: Widths, orientation: Orientation, field: c_int) -> Option<i32> {
    let (rows, cols) = orientation.order((widths.majors, widths.minors));
    let width = match field {
        GxB_ROWINDEX_INTEGER_BITS => rows,
        GxB_COLINDEX_INTEGER_BITS => cols,
        GxB_OFFSET_INTEGER_BITS => widths.offsets,
        _ => return None,
    };
    Some(8 * width.bytes() as i32)
}

fn integer_field(state: &mut State, field: c_int) -> Result<i32> {
    Ok(match field {
        GrB_STORAGE_ORIENTATION_HINT | GxB_FORMAT => orientation_code(state.orientation()),
        GxB_SPARSITY_CONTROL => state.policy.allowed.into(),
        GxB_SPARSITY_STATUS => format_bit(state.settled()?.store.format()).into(),
        GxB_ISO => state.finished()?.store.iso.into(),
        GxB_IS_READONLY => state.is_readonly().into(),
        GxB_WILL_WAIT => state.has_pending_work().into(),
        GxB_HYPER_HASH => (!state.hints.no_hyper_hash).into(),
        GxB_ROWINDEX_INTEGER_BITS..=GxB_OFFSET_INTEGER_BITS => {
            integer_bits(state.widths()?, state.orientation(), field).ok_or_else(|| no_such_field(field))?
        }
        GxB_ARENA_HEADER => state.hints.header_arena,
        GxB_ARENA_DATA => state.hints.data_arena,
        _ => *integer_hint(&mut state.hints, field).ok_or_else(|| no_such_field(field))?,
    })
}

fn set_number(state: &mut State, field: c_int, setting: &Setting) -> Result<()> {
    let int = || setting.number::<i32>(field);
    match field {
        GxB_HYPER_SWITCH => state.policy.hyper_switch = setting.number(field)?,
        GxB_BITMAP_SWITCH => state.policy.bitmap_switch = setting.number(field)?,
        GxB_SPARSITY_CONTROL => {
            state.policy.allowed = Some(int()? as u8 & ANY_FORMAT).filter(|&set| set != 0).unwrap_or(ANY_FORMAT);
        }
        GxB_FORMAT => state.set_orientation(orientation_from(int()?)?)?,
        GrB_STORAGE_ORIENTATION_HINT => {
            state.set_orientation(orientation_from(int()?).unwrap_or(Orientation::ByRow))?
        }
        GxB_ISO => state.set_iso(int()? != 0)?,
        GxB_HYPER_HASH => state.hints.no_hyper_hash = int()? == 0,
        GxB_ARENA_DATA => state.set_arenas(state.hints.header_arena, int()?)?,
        _ => {
            let (hint, bits) = (integer_hint(&mut state.hints, field).ok_or_else(|| no_such_field(field))?, int()?);
            ensure!(matches!(bits, 0 | 32 | 64), InvalidValue, "an integer hint must be 0, 32 or 64, not {bits}");
            *hint = bits;
        }
    }
    state.reformat()
}

impl Properties for Matrix {
    fn property(&self, field: c_int, _: Form) -> Result<Property> {
        let mut state = self.lock();
        Ok(match field {
            GrB_NAME => Property::Text(name_of(&self.header)),
            GrB_EL_TYPE_CODE => Property::type_code(state.ty()),
            GrB_EL_TYPE_STRING => Property::type_name(state.ty()),
            GxB_JIT_C_NAME => Property::text(state.type_object.c_name()),
            GxB_HYPER_SWITCH => Property::Number(Value::of(f64::from(state.policy.hyper_switch))),
            GxB_BITMAP_SWITCH => Property::Number(Value::of(f64::from(state.policy.bitmap_switch))),
            _ => Property::Int(integer_field(&mut state, field)?),
        })
    }

    unsafe fn set_property(&self, field: c_int, setting: Setting) -> Result<()> {
        if let (GrB_NAME, Setting::Text(name)) = (field, &setting) {
            return rename(&self.header, name);
        }
        let mut state = self.lock();
        state.require_writable()?;
        let policy = state.policy;
        set_number(&mut state, field, &setting).inspect_err(|_| state.policy = policy)
    }
}

/// A vector or a scalar, which is always held by column and has fewer settings than a matrix.
pub struct Column<'a> {
    matrix: &'a Matrix,
    is_scalar: bool,
}

pub unsafe fn vector<'a>(v: GrB_Vector) -> Result<Column<'a>> {
    // SAFETY: passed on to the caller.
    Ok(Column { matrix: unsafe { required(v, "the vector") }?, is_scalar: false })
}

unsafe fn scalar<'a>(s: GrB_Scalar) -> Result<Column<'a>> {
    // SAFETY: passed on to the caller.
    Ok(Column { matrix: unsafe { required(s, "the scalar") }?, is_scalar: true })
}

impl Properties for Column<'_> {
    fn property(&self, field: c_int, form: Form) -> Result<Property> {
        self.matrix.property(field, form)
    }

    unsafe fn set_property(&self, field: c_int, setting: Setting) -> Result<()> {
        match (field, self.is_scalar) {
            (GrB_STORAGE_ORIENTATION_HINT, _) | (GxB_FORMAT, false) => setting.number::<i32>(field).map(drop),
            (GxB_HYPER_SWITCH, _) => Err(no_such_field(field)),
            // SAFETY: passed on to the caller.
            (GrB_NAME, _) | (_, false) => unsafe { self.matrix.set_property(field, setting) },
            _ => Err(no_such_field(field)),
        }
    }
}

properties!(GrB_Matrix, INT32);
properties!(GrB_Vector, INT32, vector);
properties!(GrB_Scalar, INT32, scalar);

macro_rules! common_calls {
    ($kind:ident($($dimension:ident),*) => $shape:expr) => {
        pastey::paste! {exports!(
            fn [<GxB_ $kind _type>](ty: *mut GrB_Type, object: [<GrB_ $kind>]) {
                *output(ty, "type")? = handle_of(required(object, "the object")?.lock().type_object);
                Ok(())
            }

            fn [<GxB_ $kind _type_name>](type_name: *mut c_char, object: [<GrB_ $kind>]) {
                write_c_type_name(type_name, Some(required(object, "the object")?.ty()))
            }

            fn [<GxB_ $kind _memoryUsage>](size: *mut usize, object: [<GrB_ $kind>]) {
                let count_readonly = global::is_on(GxB_INCLUDE_READONLY_STATISTICS);
                *output(size, "size")? = required(object, "the object")?.lock().memory_usage(count_readonly);
                Ok(())
            }

            fn [<GxB_ $kind _new_arena>](
                object: *mut [<GrB_ $kind>], ty: GrB_Type, $($dimension: GrB_Index,)* header_arena: c_int,
                data_arena: c_int,
            ) {
                let new = || Matrix::new(required(ty, "the type")?, $shape);
                create(object, "the object", || new()?.in_arenas(header_arena, data_arena))
            }

            fn [<GxB_ $kind _dup_arena>](
                copy: *mut [<GrB_ $kind>], object: [<GrB_ $kind>], header_arena: c_int, data_arena: c_int,
            ) {
                let duplicate = || required(object, "the input")?.duplicate();
                create(copy, "the copy", || duplicate()?.in_arenas(header_arena, data_arena))
            }

            /// The handle does not change.
            fn [<GxB_ $kind _set_arenas>](object: *mut [<GrB_ $kind>], header_arena: c_int, data_arena: c_int) {
                match object.as_ref().filter(|handle| !handle.is_null()) {
                    Some(&handle) => required(handle, "the object")?.lock().set_arenas(header_arena, data_arena),
                    None => Ok(()),
                }
            }
        );}
    };
}
common_calls!(Matrix(nrows, ncols) => (nrows, ncols));
common_calls!(Vector(n) => (n, 1));
common_calls!(Scalar() => (1, 1));

exports!(
    fn GxB_Matrix_iso(iso: *mut bool, A: GrB_Matrix) {
        *output(iso, "iso")? = required(A, "A")?.snapshot()?.store.iso;
        Ok(())
    }

    fn GxB_Vector_iso(iso: *mut bool, v: GrB_Vector) {
        *output(iso, "iso")? = required(v, "v")?.snapshot()?.store.iso;
        Ok(())
    }
);
