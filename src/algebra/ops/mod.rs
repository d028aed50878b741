//! The built-in operators, each a zero-sized type whose body fused loops can inline.
//!
//! A table row reads `types: |operands| Rust body, GPU expression`. In it `T` is the operands' type, `_` marks an
//! operand that is not read, and the result is a `T` unless `-> Type` says otherwise. `docs/operators.md` has more.

mod binary;
mod unary;

pub use binary::*;
pub use unary::*;

use super::{Complex32, Complex64, Element};

/// `z = f(x)`.
pub trait Unary<X, Z = X> {
    fn apply(x: X) -> Z;
}

/// `z = f(x, i, j, y)` for the entry `x` in row `i` and column `j`, and the caller's scalar `y`.
pub trait IndexUnary<T, Z = T> {
    fn apply(x: T, i: i64, j: i64, y: T) -> Z;
}

/// `z = f(x, y)`.
pub trait Binary<X, Y = X, Z = X> {
    const READS_X: bool;
    const READS_Y: bool;

    fn apply(x: X, y: Y) -> Z;
}

/// `z = f(ix, jx, iy, jy)`, from the row and column of each operand.
pub trait Positional<Z> {
    fn apply(ix: i64, jx: i64, iy: i64, jy: i64) -> Z;
}

/// A binary operator that is a built-in monoid.
pub trait Reduction<T>: Binary<T> {
    const IDENTITY: T;
    /// The value that no further operand changes. For [`Any`] every operand is terminal.
    const TERMINAL: Option<T>;
}

/// The real and the complex type of one precision.
pub trait Precision {
    type Real: Element;
    type Complex: Element;
}

macro_rules! precision {
    ($real:ty, $complex:ty: $($t:ty),*) => {
        $(impl Precision for $t {
            type Real = $real;
            type Complex = $complex;
        })*
    };
}

precision!(f32, Complex32: f32, Complex32);
precision!(f64, Complex64: f64, Complex64);

type RealOf<T> = <T as Precision>::Real;
type ComplexOf<T> = <T as Precision>::Complex;

/// `&[$row!(T, $arguments), ...]` for each type of a class, or of a bracketed list.
macro_rules! each_type {
    ([$($t:ident)*] $row:ident $arguments:tt) => { &[$($row!($t $arguments)),*] };
    (boolean $($rest:tt)*) => { each_type!([Bool] $($rest)*) };
    (signed $($rest:tt)*) => { each_type!([i8 i16 i32 i64] $($rest)*) };
    (unsigned $($rest:tt)*) => { each_type!([u8 u16 u32 u64] $($rest)*) };
    (integers $($rest:tt)*) => { each_type!([i8 i16 i32 i64 u8 u16 u32 u64] $($rest)*) };
    (indices $($rest:tt)*) => { each_type!([i32 i64] $($rest)*) };
    (floats $($rest:tt)*) => { each_type!([f32 f64] $($rest)*) };
    (complex $($rest:tt)*) => { each_type!([Complex32 Complex64] $($rest)*) };
    (inexact $($rest:tt)*) => { each_type!([f32 f64 Complex32 Complex64] $($rest)*) };
    (numbers $($rest:tt)*) => { each_type!([i8 i16 i32 i64 u8 u16 u32 u64 f32 f64] $($rest)*) };
    (reals $($rest:tt)*) => { each_type!([Bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64] $($rest)*) };
    (all $($rest:tt)*) => {
        each_type!([Bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 Complex32 Complex64] $($rest)*)
    };
}

/// Makes the opcode enum, the zero-sized types and the definitions of a table whose rows `$row` reads.
macro_rules! table {
    ($opcode:ident, $definition:ty, $row:ident; $($op:ident $name:literal { $($types:tt: $body:tt)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $opcode {
            $($op,)*
            User,
        }

        $(
            #[derive(Clone, Copy, Debug, Default)]
            pub struct $op;
        )*

        #[allow(non_local_definitions)]
        static DEFINITIONS: &[&[&[$definition]]] = &[$(&[$(each_type!($types $row ($op $body))),*]),*];

        impl $opcode {
            /// Every opcode but `User`, in order.
            pub const BUILTIN: &[Self] = &[$(Self::$op),*];

            /// The short name that printing uses.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$op => $name,)*
                    Self::User => $crate::algebra::USER_DEFINED,
                }
            }

            pub(in crate::algebra) const fn definition(self, ty: Type) -> Option<&'static $definition> {
                if matches!(self, Self::User) {
                    return None;
                }
                let mut rows = DEFINITIONS[self as usize];
                while let [row, later_rows @ ..] = rows {
                    let mut candidates = *row;
                    while let [candidate, others @ ..] = candidates {
                        if candidate.ty.code() as u8 == ty.code() as u8 {
                            return Some(candidate);
                        }
                        candidates = others;
                    }
                    rows = later_rows;
                }
                None
            }
        }
    };
}

macro_rules! is_read {
    (_) => {
        false
    };
    ($operand:ident) => {
        true
    };
}

/// The first of its arguments: an optional part of a row, followed by its default.
macro_rules! first_type {
    ($first:ty $(, $rest:ty)*) => {
        $first
    };
}

macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

use {each_type, first_type, is_read, optional, table};
