//! The Rust types of built-in values, and the casts between them.

use std::fmt::Debug;

use bytemuck::{Pod, Zeroable};
pub use num_complex::{Complex32, Complex64};

use super::Type;

/// C's `bool` as plain data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Bool(pub u8);

impl Bool {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    #[inline(always)]
    pub const fn get(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Bool {
    #[inline(always)]
    fn from(truth: bool) -> Self {
        Self(truth.into())
    }
}

pub trait Element: Pod + PartialEq + Debug + Send + Sync {
    const TYPE: Type;
    const ZERO: Self;
    const ONE: Self;

    /// GraphBLAS's typecast. It is C's, but floats saturate on becoming integers and NaN becomes 0.
    fn cast<To: Element>(self) -> To;

    fn from_signed(x: i64) -> Self;
    fn from_unsigned(x: u64) -> Self;
    fn from_real(x: f64) -> Self;

    #[inline(always)]
    fn from_complex(x: Complex64) -> Self {
        Self::from_real(x.re)
    }

    #[inline(always)]
    fn from_bool(truth: bool) -> Self {
        Self::from_unsigned(truth.into())
    }

    #[inline(always)]
    fn is_nonzero(self) -> bool {
        self != Self::ZERO
    }
}

/// `$widen` and `$from` say how the type is cast from; `$narrow` how it is made from any real number `$x`.
macro_rules! element {
    ($t:ty, $ty:ident, $zero:expr, $one:expr, $from:ident(|$own:ident| $widen:expr), |$x:ident| $narrow:expr
        $(, |$z:ident| $from_complex:expr)?) => {
        #[allow(clippy::unnecessary_cast)]
        impl Element for $t {
            const TYPE: Type = Type::$ty;
            const ZERO: Self = $zero;
            const ONE: Self = $one;

            #[inline(always)]
            fn cast<To: Element>(self) -> To {
                let $own = self;
                To::$from($widen)
            }

            #[inline(always)]
            fn from_signed($x: i64) -> Self {
                $narrow
            }

            #[inline(always)]
            fn from_unsigned($x: u64) -> Self {
                $narrow
            }

            #[inline(always)]
            fn from_real($x: f64) -> Self {
                $narrow
            }

            $(
                #[inline(always)]
                fn from_complex($z: Complex64) -> Self {
                    $from_complex
                }
            )?
        }
    };
}

macro_rules! primitive_elements {
    ($from:ident: $($t:ident $ty:ident),*) => {
        $(element!($t, $ty, 0 as $t, 1 as $t, $from(|x| x as _), |x| x as $t);)*
    };
}

macro_rules! complex_element {
    ($t:ident, $ty:ident, $part:ident) => {
        element!(
            $t,
            $ty,
            $t::new(0.0, 0.0),
            $t::new(1.0, 0.0),
            from_complex(|x| Complex64::new(x.re as f64, x.im as f64)),
            |x| $t::new(x as $part, 0.0),
            |x| $t::new(x.re as $part, x.im as $part)
        );
    };
}

element!(Bool, BOOL, Bool::FALSE, Bool::TRUE, from_bool(|x| x.get()), |x| x.is_nonzero().into(), |x| {
    x.is_nonzero().into()
});
primitive_elements!(from_signed: i8 INT8, i16 INT16, i32 INT32, i64 INT64);
primitive_elements!(from_unsigned: u8 UINT8, u16 UINT16, u32 UINT32, u64 UINT64);
primitive_elements!(from_real: f32 FP32, f64 FP64);
complex_element!(Complex32, FC32, f32);
complex_element!(Complex64, FC64, f64);

/// Evaluates `$body` with `$T` naming the [`Element`] of the type `$ty`, or `$user` for a user-defined type:
/// `with_element_type!(ty, T => size_of::<T>(), user => ty.size())`.
#[macro_export]
macro_rules! with_element_type {
    ($ty:expr, $T:ident => $body:expr, user => $user:expr $(,)?) => {
        $crate::with_element_type!(@arms $ty, $T, $body, $user,
            Bool $crate::algebra::Bool, Int8 i8, Int16 i16, Int32 i32, Int64 i64,
            Uint8 u8, Uint16 u16, Uint32 u32, Uint64 u64, Fp32 f32, Fp64 f64,
            Fc32 $crate::algebra::Complex32, Fc64 $crate::algebra::Complex64)
    };
    (@arms $ty:expr, $T:ident, $body:expr, $user:expr, $($code:ident $element:ty),*) => {
        match $ty.code() {
            $($crate::algebra::TypeCode::$code => {
                type $T = $element;
                $body
            })*
            $crate::algebra::TypeCode::User => $user,
        }
    };
}
