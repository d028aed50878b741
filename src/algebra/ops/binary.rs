//! The table of built-in binary operators and monoids.

use super::{Binary, ComplexOf, Positional, Reduction, each_type, first_type, is_read, optional, table};
use crate::algebra::binary::Definition;
use crate::algebra::math::{self, RealFunctions};
use crate::algebra::{Bool, Complex32, Complex64, Element, Type};

macro_rules! row {
    ($t:ident ($op:ident (|$ix:tt, $jx:tt, $iy:tt, $jy:tt| $body:expr, $gpu:literal))) => {{
        impl Positional<$t> for $op {
            #[inline(always)]
            fn apply($ix: i64, $jx: i64, $iy: i64, $jy: i64) -> $t {
                $body.cast()
            }
        }
        Definition::positional::<$op, $t>(BinaryOpcode::$op, $gpu)
    }};
    ($t:ident ($op:ident ($(-> $z:ty,)? |$x:tt, $y:tt $(: $y_type:ident)?| $body:expr $(, $gpu:literal)?
        $(, identity: $identity:expr $(, terminal: $terminal:expr)?)?))) => {{
        type T = $t;
        type Y = first_type!($($y_type,)? T);
        type Z = first_type!($($z,)? T);
        impl Binary<T, Y, Z> for $op {
            const READS_X: bool = is_read!($x);
            const READS_Y: bool = is_read!($y);

            #[inline(always)]
            fn apply($x: T, $y: Y) -> Z {
                $body
            }
        }
        $(impl Reduction<T> for $op {
            const IDENTITY: T = $identity;
            const TERMINAL: Option<T> = optional!($($terminal)?);
        })?
        row!(@definition $op, optional!($($gpu)?) $(, $identity)?)
    }};
    (@definition $op:ident, $gpu:expr) => {
        Definition::new::<$op, T, Y, Z>(BinaryOpcode::$op, $gpu)
    };
    (@definition $op:ident, $gpu:expr, $identity:expr) => {
        Definition::reduction::<$op, T>(BinaryOpcode::$op, $gpu)
    };
}

table! {
    BinaryOpcode, Definition, row;

    First "first" { all: (|x, _| x, "x") }
    Second "second" { all: (|_, y| y, "y") }
    Pair "pair" { all: (|_, _| T::ONE, "1") }
    Any "any" { all: (|_, y| y, "y", identity: T::ZERO, terminal: T::ZERO) }

    Min "min" {
        boolean: (|x, y| x.min(y), "x && y")
        integers: (|x, y| x.min(y), "y < x ? y : x", identity: T::MAX, terminal: T::MIN)
        floats: (|x, y| x.min(y), "fmin(x, y)", identity: T::INFINITY)
    }
    Max "max" {
        boolean: (|x, y| x.max(y), "x || y")
        integers: (|x, y| x.max(y), "y > x ? y : x", identity: T::MIN, terminal: T::MAX)
        floats: (|x, y| x.max(y), "fmax(x, y)", identity: T::NEG_INFINITY)
    }
    Plus "plus" {
        boolean: (|x, y| Lor::apply(x, y), "x || y")
        integers: (|x, y| x.wrapping_add(y), "lacuna::wrapping_add(x, y)", identity: 0)
        inexact: (|x, y| x + y, "x + y", identity: T::ZERO)
    }
    Minus "minus" {
        boolean: (|x, y| Lxor::apply(x, y), "x != y")
        integers: (|x, y| x.wrapping_sub(y), "lacuna::wrapping_sub(x, y)")
        inexact: (|x, y| x - y, "x - y")
    }
    Rminus "rminus" {
        boolean: (|x, y| Minus::apply(y, x), "y != x")
        integers: (|x, y| Minus::apply(y, x), "lacuna::wrapping_sub(y, x)")
        inexact: (|x, y| Minus::apply(y, x), "y - x")
    }
    Times "times" {
        boolean: (|x, y| Land::apply(x, y), "x && y")
        integers: (|x, y| x.wrapping_mul(y), "lacuna::wrapping_mul(x, y)", identity: 1, terminal: 0)
        inexact: (|x, y| x * y, "x * y", identity: T::ONE)
    }
    Div "div" {
        boolean: (|x, _| x, "x")
        integers: (|x, y| math::divide_integers(x, y), "lacuna::divide_integers(x, y)")
        floats: (|x, y| x / y, "x / y")
        complex: (|x, y| math::divide_complex(x, y), "lacuna::divide_complex(x, y)")
    }
    Rdiv "rdiv" {
        boolean: (|_, y| y, "y")
        integers: (|x, y| Div::apply(y, x), "lacuna::divide_integers(y, x)")
        floats: (|x, y| Div::apply(y, x), "y / x")
        complex: (|x, y| Div::apply(y, x), "lacuna::divide_complex(y, x)")
    }
    Pow "pow" {
        boolean: (|x, y| (x >= y).into(), "x >= y")
        [i8 i16 i32 u8 u16 u32]: (|x, y| Pow::apply(f64::from(x), f64::from(y)) as T, "lacuna::integer_power(x, y)")
        // Above 2^53 these are as the C library's `pow` rounds them, which no GPU reproduces.
        [i64 u64]: (|x, y| Pow::apply(x as f64, y as f64) as T)
        floats: (|x, y| math::real_power(x, y), "lacuna::real_power(x, y)")
        complex: (|x, y| math::complex_power(x, y))
    }

    Iseq "iseq" { all: (|x, y| T::from_bool(x == y), "x == y") }
    Isne "isne" { all: (|x, y| T::from_bool(x != y), "x != y") }
    Isgt "isgt" { reals: (|x, y| T::from_bool(x > y), "x > y") }
    Islt "islt" { reals: (|x, y| T::from_bool(x < y), "x < y") }
    Isge "isge" { reals: (|x, y| T::from_bool(x >= y), "x >= y") }
    Isle "isle" { reals: (|x, y| T::from_bool(x <= y), "x <= y") }

    Eq "eq" {
        boolean: (|x, y| (x == y).into(), "x == y", identity: Bool::TRUE)
        numbers: (-> Bool, |x, y| (x == y).into(), "x == y")
        complex: (-> Bool, |x, y| (x == y).into(), "x == y")
    }
    Ne "ne" { all: (-> Bool, |x, y| (x != y).into(), "x != y") }
    Gt "gt" { reals: (-> Bool, |x, y| (x > y).into(), "x > y") }
    Lt "lt" { reals: (-> Bool, |x, y| (x < y).into(), "x < y") }
    Ge "ge" { reals: (-> Bool, |x, y| (x >= y).into(), "x >= y") }
    Le "le" { reals: (-> Bool, |x, y| (x <= y).into(), "x <= y") }

    Lor "or" {
        boolean: (|x, y| Bool(x.0 | y.0), "x || y", identity: Bool::FALSE, terminal: Bool::TRUE)
        numbers: (|x, y| T::from_bool(x.is_nonzero() | y.is_nonzero()), "x != 0 || y != 0")
    }
    Land "and" {
        boolean: (|x, y| Bool(x.0 & y.0), "x && y", identity: Bool::TRUE, terminal: Bool::FALSE)
        numbers: (|x, y| T::from_bool(x.is_nonzero() & y.is_nonzero()), "x != 0 && y != 0")
    }
    Lxor "xor" {
        boolean: (|x, y| Bool(x.0 ^ y.0), "x != y", identity: Bool::FALSE)
        numbers: (|x, y| T::from_bool(x.is_nonzero() ^ y.is_nonzero()), "(x != 0) != (y != 0)")
    }

    Bor "bitor" {
        signed: (|x, y| x | y, "x | y")
        unsigned: (|x, y| x | y, "x | y", identity: 0, terminal: T::MAX)
    }
    Band "bitand" {
        signed: (|x, y| x & y, "x & y")
        unsigned: (|x, y| x & y, "x & y", identity: T::MAX, terminal: 0)
    }
    Bxor "bitxor" {
        signed: (|x, y| x ^ y, "x ^ y")
        unsigned: (|x, y| x ^ y, "x ^ y", identity: 0)
    }
    Bxnor "bitxnor" {
        signed: (|x, y| !(x ^ y), "~(x ^ y)")
        unsigned: (|x, y| !(x ^ y), "~(x ^ y)", identity: T::MAX)
    }
    Bget "bitget" { integers: (|x, y| T::from_bool(x & math::bit(y) != 0), "(x & lacuna::bit(y)) != 0") }
    Bset "bitset" { integers: (|x, y| x | math::bit(y), "x | lacuna::bit(y)") }
    Bclr "bitclear" { integers: (|x, y| x & !math::bit(y), "x & ~lacuna::bit(y)") }
    Bshift "bitshift" { integers: (|x, y: i8| math::shift(x, y), "lacuna::shift(x, y)") }

    Atan2 "atan2" { floats: (|x, y| x.atan2(y), "atan2(x, y)") }
    Hypot "hypot" { floats: (|x, y| x.hypot(y), "hypot(x, y)") }
    Fmod "fmod" { floats: (|x, y| x % y, "fmod(x, y)") }
    Remainder "remainder" { floats: (|x, y| x.remainder(y), "remainder(x, y)") }
    Copysign "copysign" { floats: (|x, y| x.copysign(y), "copysign(x, y)") }
    Ldexp "ldexp" { floats: (|x, y| x.ldexp(y.cast()), "ldexp(x, lacuna::cast<i32>(y))") }
    Cmplx "cmplx" { floats: (-> ComplexOf<T>, |x, y| Z::new(x, y), "lacuna::make_complex(x, y)") }

    Firsti "firsti" { indices: (|ix, _, _, _| ix, "ix") }
    Firsti1 "firsti1" { indices: (|ix, _, _, _| ix + 1, "ix + 1") }
    Firstj "firstj" { indices: (|_, jx, _, _| jx, "jx") }
    Firstj1 "firstj1" { indices: (|_, jx, _, _| jx + 1, "jx + 1") }
    Secondi "secondi" { indices: (|_, _, iy, _| iy, "iy") }
    Secondi1 "secondi1" { indices: (|_, _, iy, _| iy + 1, "iy + 1") }
    Secondj "secondj" { indices: (|_, _, _, jy| jy, "jy") }
    Secondj1 "secondj1" { indices: (|_, _, _, jy| jy + 1, "jy + 1") }
}

impl BinaryOpcode {
    /// The one opcode that stands for all those that mean the same on booleans.
    pub const fn on_booleans(self) -> Self {
        match self {
            Self::Div => Self::First,
            Self::Rdiv => Self::Second,
            Self::Min | Self::Times => Self::Land,
            Self::Max | Self::Plus => Self::Lor,
            Self::Minus | Self::Rminus | Self::Isne | Self::Ne => Self::Lxor,
            Self::Iseq => Self::Eq,
            Self::Isgt => Self::Gt,
            Self::Islt => Self::Lt,
            Self::Isge | Self::Pow => Self::Ge,
            Self::Isle => Self::Le,
            other => other,
        }
    }
}
