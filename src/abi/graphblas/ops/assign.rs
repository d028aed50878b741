//! `assign` and `subassign`.

use std::ffi::c_void;

use super::lists::ListArgument;
use crate::abi::graphblas::arguments::{target, typed_value, user_value, vector_target};
use crate::abi::graphblas::handles::required;
use crate::abi::graphblas::operators::GrB_BinaryOp;
use crate::abi::graphblas::{GrB_Descriptor, GrB_Index, GrB_Matrix, GrB_Scalar, GrB_Vector};
use crate::algebra::Type;
use crate::base::{Error, ErrorKind, Result};
use crate::graphblas::matrix::Matrix;
use crate::graphblas::ops::assign::{Scope, Source, assign};
use crate::graphblas::ops::lists::IndexList;
use crate::graphblas::output::Target;

/// Whether the mask lies over the block alone.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Assign,
    Subassign,
}

/// `scope` is that of the plain form. For a row, the mask and the input are vectors to be laid flat.
fn assign_as(form: Form, scope: Scope, target: &Target, source: Source, lists: (&IndexList, &IndexList)) -> Result<()> {
    let mask = target.mask.map(Matrix::snapshot).transpose()?.map(|mask| mask.transposed_if(scope == Scope::Row));
    assign(target, (if form == Form::Assign { scope } else { Scope::Block }, mask), source, lists)
}

fn entries_of(a: &Matrix, transpose: bool) -> Result<Source> {
    Ok(Source::Matrix(a.snapshot()?.transposed_if(transpose)))
}

fn assign_scalar(
    form: Form,
    target: &Target,
    scalar: &Matrix,
    lists: (&IndexList, &IndexList),
    is_vector: bool,
) -> Result<()> {
    let entry = scalar.lock().element(0, 0)?;
    let source = entry.map_or_else(|| Source::Nothing(scalar.ty()), Source::Value);
    // For one unmasked place SuiteSparse gives the status of `setElement`.
    let is_single = |list: &IndexList| matches!(list, IndexList::Array([_]) | IndexList::Shared(_, 1));
    let is_plain = target.mask.is_none() && !target.descriptor.complement && !target.descriptor.replace;
    let is_element = is_plain && is_single(lists.0) && (is_vector || is_single(lists.1));
    assign_as(form, Scope::Matrix, target, source, lists).map_err(|error| match error.kind() {
        ErrorKind::IndexOutOfBounds if is_element => Error::new(ErrorKind::InvalidIndex, error.to_string()),
        _ => error,
    })
}

/// The calls on a matrix and on a vector that assign the parameter `$x`. `$body` may use the target and the lists.
macro_rules! block_calls {
    (
        $prefix:ident, $name:ident, ($($I:ident: $I_type:ty),*), ($($J:ident: $J_type:ty),*),
        $x:ident: $matrix_x_type:ty | $vector_x_type:ty, |$target:ident, $lists:ident, $is_vector:pat_param| $body:expr
    ) => {
        pastey::paste! {exports!(
            #[reports_to(C)]
            fn [<$prefix _Matrix_ $name>](
                C: GrB_Matrix, Mask: GrB_Matrix, accum: GrB_BinaryOp, $x: $matrix_x_type,
                $($I: $I_type,)* $($J: $J_type,)* desc: GrB_Descriptor,
            ) {
                let $target = &target(C, Mask, accum, desc)?;
                let rows = ($($I,)*).list($target.descriptor.row_list)?;
                let ($lists, $is_vector) = ((&rows, &($($J,)*).list($target.descriptor.column_list)?), false);
                $body
            }

            #[reports_to(w)]
            fn [<$prefix _Vector_ $name>](
                w: GrB_Vector, mask: GrB_Vector, accum: GrB_BinaryOp, $x: $vector_x_type, $($I: $I_type,)*
                desc: GrB_Descriptor,
            ) {
                let $target = &vector_target(w, mask, accum, desc)?;
                let ($lists, $is_vector) = ((&($($I,)*).list($target.descriptor.row_list)?, &IndexList::All), true);
                $body
            }
        );}
    };
}

/// The calls whose input is an object. The name is `$name`, then `$tail` if there is one.
macro_rules! object_calls {
    (
        $prefix:ident, $form:ident, $name:ident $($tail:ident)?,
        ($($I:ident: $I_type:ty),*), ($($J:ident: $J_type:ty),*)
    ) => {
        pastey::paste! {
            block_calls!(
                $prefix, [<$name $($tail)?>], ($($I: $I_type),*), ($($J: $J_type),*), A: GrB_Matrix | GrB_Vector,
                |to, lists, _| {
                    let source = entries_of(required(A, "the input")?, to.descriptor.transpose_first)?;
                    assign_as(Form::$form, Scope::Matrix, to, source, lists)
                }
            );
            block_calls!(
                $prefix, [<$name _Scalar $($tail)?>], ($($I: $I_type),*), ($($J: $J_type),*),
                x: GrB_Scalar | GrB_Scalar,
                |to, lists, is_vector| assign_scalar(Form::$form, to, required(x, "the scalar")?, lists, is_vector)
            );
            exports!(
                #[reports_to(C)]
                fn [<$prefix _Row_ $name $($tail)?>](
                    C: GrB_Matrix, mask: GrB_Vector, accum: GrB_BinaryOp, u: GrB_Vector, i: GrB_Index,
                    $($J: $J_type,)* desc: GrB_Descriptor,
                ) {
                    let (target, source) = (target(C, mask, accum, desc)?, entries_of(required(u, "u")?, true)?);
                    let cols = ($($J,)*).list(target.descriptor.column_list)?;
                    assign_as(Form::$form, Scope::Row, &target, source, (&IndexList::single(i), &cols))
                }

                #[reports_to(C)]
                fn [<$prefix _Col_ $name $($tail)?>](
                    C: GrB_Matrix, mask: GrB_Vector, accum: GrB_BinaryOp, u: GrB_Vector, $($I: $I_type,)*
                    j: GrB_Index, desc: GrB_Descriptor,
                ) {
                    let (target, source) = (target(C, mask, accum, desc)?, entries_of(required(u, "u")?, false)?);
                    let rows = ($($I,)*).list(target.descriptor.row_list)?;
                    assign_as(Form::$form, Scope::Column, &target, source, (&rows, &IndexList::single(j)))
                }
            );
        }
    };
}
object_calls!(GrB, Assign, assign, (I: *const GrB_Index, ni: GrB_Index), (J: *const GrB_Index, nj: GrB_Index));
object_calls!(GxB, Subassign, subassign, (I: *const GrB_Index, ni: GrB_Index), (J: *const GrB_Index, nj: GrB_Index));
object_calls!(GxB, Assign, assign _Vector, (I: GrB_Vector), (J: GrB_Vector));
object_calls!(GxB, Subassign, subassign _Vector, (I: GrB_Vector), (J: GrB_Vector));

/// The calls whose input is a C value. `$value` reads the parameter `$x`, and may use the target `$to`.
macro_rules! value_calls {
    ($prefix:ident, $suffix:ident, $c_type:ty) => {
        value_calls!($prefix, $suffix, $c_type, |to, x| typed_value(Type::$suffix, x));
    };
    ($prefix:ident, $suffix:ident, $c_type:ty, |$to:ident, $x:ident| $value:expr) => {
        value_calls!($prefix, Assign, assign, $suffix, $c_type, |$to, $x| $value);
        value_calls!(GxB, Subassign, subassign, $suffix, $c_type, |$to, $x| $value);
    };
    ($prefix:ident, $form:ident, $name:ident, $suffix:ident, $c_type:ty, |$to:ident, $x:ident| $value:expr) => {
        pastey::paste! {block_calls!(
            $prefix, [<$name _ $suffix>], (I: *const GrB_Index, ni: GrB_Index), (J: *const GrB_Index, nj: GrB_Index),
            $x: $c_type | $c_type,
            |$to, lists, _| assign_as(Form::$form, Scope::Matrix, $to, Source::Value($value), lists)
        );}
    };
}
for_each_type!(value_calls);
value_calls!(GrB, UDT, *mut c_void, |to, x| user_value(x, to.matrix.ty())?);
