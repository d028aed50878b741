//! The constructors of types, operators, monoids and semirings.
//!
//! Each comes plain, with the C name and definition, and with those and an arena.

use std::ffi::{c_char, c_int, c_void};

use super::*;
use crate::abi::graphblas::GrB_Scalar;
use crate::abi::graphblas::arguments::scalar_value;
use crate::abi::graphblas::handles::{array, create, required};
use crate::abi::graphblas::io::global::toolchain;
use crate::abi::graphblas::properties::optional_text;
use crate::abi::graphblas::typed::CScalar;
use crate::algebra::c_source::CFunction;
use crate::algebra::{BinaryOp, IndexBinaryOp, Monoid, Type, UnaryOp, Value};
use crate::base::Result;
use crate::graphblas::io::arena;
use crate::graphblas::operators::Details;
use crate::{ensure, error};

const COMPILER_IS_OFF: &str = "GxB_JIT_C_CONTROL does not allow compiling the definition";

/// What the caller says about a new type or operator. Null pointers say nothing.
#[derive(Clone, Copy)]
struct Source {
    name: *const c_char,
    definition: *const c_char,
    arena: Option<c_int>,
}

impl Source {
    const NONE: Self = Self { name: std::ptr::null(), definition: std::ptr::null(), arena: None };

    unsafe fn details(self) -> Result<Details> {
        let arena = arena::for_header(self.arena)?;
        // SAFETY: passed on to the caller.
        Ok(unsafe { Details::new(optional_text(self.name), optional_text(self.definition), arena) })
    }
}

/// Exports the constructors named, which hand their `Source` to `$body`.
macro_rules! constructors {
    ([$named:ident, $in_arena:ident $(, $plain:ident)?], $parameters:tt, |$source:ident| $body:block) => {
        $(constructors!(@export $plain $parameters () { let $source = Source::NONE; $body });)?
        constructors!(@export $named $parameters (name: *const c_char, definition: *const c_char) {
            let $source = Source { name, definition, arena: None };
            $body
        });
        constructors!(@export $in_arena $parameters (name: *const c_char, definition: *const c_char, arena: c_int) {
            let $source = Source { name, definition, arena: Some(arena) };
            $body
        });
    };
    (@export $name:ident ($($parameters:tt)*) ($($more:tt)*) $body:block) => {
        exports! { fn $name($($parameters)*, $($more)*) $body }
    };
}

constructors!([GxB_Type_new, GxB_Type_new_arena, GrB_Type_new], (ty: *mut GrB_Type, size: usize), |source| {
    create(ty, "type", || {
        let details = source.details()?;
        let size = if size == 0 { toolchain().size(&details.source)? } else { Some(size) };
        TypeObject::new(size.ok_or_else(|| error!(InvalidValue, "the size is 0, and {COMPILER_IS_OFF}"))?, details)
    })?;
    required(*ty, "type").map(|object| object.register())
});

/// The caller's function, or else the one that its definition compiles to. `F` must be a function pointer.
unsafe fn given_or_compiled<F: Copy>(given: Option<F>, source: &CFunction) -> Result<F> {
    if let Some(function) = given {
        return Ok(function);
    }
    let address = toolchain().function(source)?;
    let address = address.ok_or_else(|| error!(NullPointer, "function is NULL, and {COMPILER_IS_OFF}"))?;
    // SAFETY: the caller says that the definition is of a function of this kind.
    Ok(unsafe { std::mem::transmute_copy(&std::ptr::with_exposed_provenance::<c_void>(address)) })
}

/// The constructors of each kind of operator, whose value `$value` makes from the function and the types.
macro_rules! operator_constructors {
    ($($names:tt -> $handle:ty = $object:ident($value:path, $function:ty $(, $ty:ident)*);)*) => {$(
        constructors!($names, (op: *mut $handle, function: $function $(, $ty: GrB_Type)*), |source| {
            create(op, "op", || {
                $(let $ty = required($ty, stringify!($ty))?;)*
                let details = source.details()?;
                let source = CFunction::new(details.source.clone(), vec![$($ty.parameter()),*]);
                let function = given_or_compiled(function, &source)?;
                Ok($object::new($value(function, Some(source) $(, *$ty.get())*), details))
            })
        });
    )*};
}

operator_constructors! {
    [GxB_UnaryOp_new, GxB_UnaryOp_new_arena, GrB_UnaryOp_new] -> GrB_UnaryOp =
        UnaryOpObject(UnaryOp::user, GxB_unary_function, ztype, xtype);
    [GxB_IndexUnaryOp_new, GxB_IndexUnaryOp_new_arena, GrB_IndexUnaryOp_new] -> GrB_IndexUnaryOp =
        IndexUnaryOpObject(UnaryOp::user_index, GxB_index_unary_function, ztype, xtype, ytype);
    [GxB_BinaryOp_new, GxB_BinaryOp_new_arena, GrB_BinaryOp_new] -> GrB_BinaryOp =
        BinaryOpObject(BinaryOp::user, GxB_binary_function, ztype, xtype, ytype);
    [GxB_IndexBinaryOp_new, GxB_IndexBinaryOp_new_arena] -> GxB_IndexBinaryOp =
        IndexBinaryOpObject(IndexBinaryOp::user, GxB_index_binary_function, ztype, xtype, ytype, theta_type);
}

unsafe fn bind(
    op: *mut GrB_BinaryOp,
    index_op: GxB_IndexBinaryOp,
    theta: GrB_Scalar,
    named: Option<c_int>,
) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe {
        create(op, "op", || {
            let index_op = required(index_op, "index_op")?;
            let theta = scalar_value(theta)?;
            let mut details = index_op.details().cloned().unwrap_or_default();
            details.arena = arena::for_header(named)?;
            Ok(BinaryOpObject::new(index_op.get().bind(&theta)?, details))
        })
    }
}

unsafe fn new_semiring(
    semiring: *mut GrB_Semiring,
    add: GrB_Monoid,
    multiply: GrB_BinaryOp,
    named: Option<c_int>,
) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe {
        create(semiring, "semiring", || {
            SemiringObject::new(required(add, "add")?, required(multiply, "multiply")?, arena::for_header(named)?)
        })
    }
}

exports! {
    fn GxB_BinaryOp_new_IndexOp(op: *mut GrB_BinaryOp, index_op: GxB_IndexBinaryOp, theta: GrB_Scalar) {
        bind(op, index_op, theta, None)
    }

    fn GxB_BinaryOp_new_IndexOp_arena(
        op: *mut GrB_BinaryOp,
        index_op: GxB_IndexBinaryOp,
        theta: GrB_Scalar,
        arena: c_int,
    ) {
        bind(op, index_op, theta, Some(arena))
    }

    fn GrB_Semiring_new(semiring: *mut GrB_Semiring, add: GrB_Monoid, multiply: GrB_BinaryOp) {
        new_semiring(semiring, add, multiply, None)
    }

    fn GxB_Semiring_new_arena(semiring: *mut GrB_Semiring, add: GrB_Monoid, multiply: GrB_BinaryOp, arena: c_int) {
        new_semiring(semiring, add, multiply, Some(arena))
    }
}

/// `ty` is the type in the constructor's name, and `None` for the user-defined type of the operator.
unsafe fn new_monoid(
    monoid: *mut GrB_Monoid,
    op: GrB_BinaryOp,
    ty: Option<Type>,
    identity: *const u8,
    terminal: Option<*const u8>,
    named: Option<c_int>,
) -> Result<()> {
    // SAFETY: the caller gives values of type `ty`.
    unsafe {
        create(monoid, "monoid", || {
            let object = required(op, "op")?;
            let op = object.usable()?;
            ensure!(!identity.is_null() && terminal.is_none_or(|at| !at.is_null()), NullPointer, "a value is NULL");
            let ty = ty.or(Some(op.z_type()).filter(|ty| !ty.is_builtin()));
            let ty = ty.ok_or_else(|| error!(DomainMismatch, "the operator's type is not user-defined"))?;
            let read = |at| array(at, ty.size() as u64, "a value").map(|bytes| Value::from_bytes(ty, bytes));
            let value = Monoid::new(op, read(identity)?, terminal.map(read).transpose()?)?;
            Ok(MonoidObject::new(value, object, arena::for_header(named)?))
        })
    }
}

/// `$address` finds the bytes of an argument of type `$c_type`.
macro_rules! monoid_constructor {
    ($name:ident($($terminal:ident)? $(; $arena:ident)?), $c_type:ty, $ty:expr, $address:expr) => {
        exports! {
            fn $name(
                monoid: *mut GrB_Monoid,
                op: GrB_BinaryOp,
                identity: $c_type,
                $($terminal: $c_type,)?
                $($arena: c_int,)?
            ) {
                let address: fn(&$c_type) -> *const u8 = $address;
                let terminal = None$(.or(Some(address(&$terminal))))?;
                new_monoid(monoid, op, $ty, address(&identity), terminal, None$(.or(Some($arena)))?)
            }
        }
    };
}

macro_rules! monoid_constructors {
    ($prefix:ident, $suffix:ident, $c_type:ty) => {
        monoid_constructors!($prefix, $suffix, $c_type, Some(Type::$suffix), |value| value.bytes().as_ptr());
    };
    ($prefix:ident, $suffix:ident, $c_type:ty, $ty:expr, $address:expr) => {
        pastey::paste! {
            monoid_constructor!([<$prefix _Monoid_new_ $suffix>](), $c_type, $ty, $address);
            monoid_constructor!([<GxB_Monoid_new_arena_ $suffix>](; arena), $c_type, $ty, $address);
            monoid_constructor!([<GxB_Monoid_terminal_new_ $suffix>](terminal), $c_type, $ty, $address);
            monoid_constructor!([<GxB_Monoid_terminal_new_arena_ $suffix>](terminal; arena), $c_type, $ty, $address);
        }
    };
}

for_each_type!(monoid_constructors);
monoid_constructors!(GrB, UDT, *mut c_void, None, |value| value.cast());
