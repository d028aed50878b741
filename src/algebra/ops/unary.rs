//! The table of built-in unary and index-unary operators.

use super::{IndexUnary, RealOf, Unary, each_type, first_type, is_read, optional, table};
use crate::algebra::math::{self, ComplexFunctions, RealFunctions};
use crate::algebra::unary::Definition;
use crate::algebra::{Bool, Complex32, Complex64, Element, Type};

macro_rules! row {
    ($t:ident ($op:ident ($(-> $z:ty,)? |$x:tt| $body:expr $(, $gpu:literal)?))) => {{
        type T = $t;
        type Z = first_type!($($z,)? T);
        impl Unary<T, Z> for $op {
            #[inline(always)]
            fn apply($x: T) -> Z {
                $body
            }
        }
        Definition::unary::<$op, T, Z, { is_read!($x) }>(UnaryOpcode::$op, optional!($($gpu)?))
    }};
    ($t:ident ($op:ident ($(-> $z:ty,)? |$x:tt, $i:tt, $j:tt, $y:tt| $body:expr, $gpu:literal))) => {{
        type T = $t;
        type Z = first_type!($($z,)? T);
        impl IndexUnary<T, Z> for $op {
            #[inline(always)]
            fn apply($x: T, $i: i64, $j: i64, $y: T) -> Z {
                $body
            }
        }
        Definition::index_unary::<$op, T, Z, { is_read!($x) }, { is_read!($i) || is_read!($j) }>(
            UnaryOpcode::$op,
            is_read!($y),
            $gpu,
        )
    }};
}

/// How far right of the diagonal `(i, j)` lies. Indices are at most 2^60, so this cannot overflow.
#[inline(always)]
fn diagonal(i: i64, j: i64) -> i64 {
    j - i
}

table! {
    UnaryOpcode, Definition, row;

    One "one" { all: (|_| T::ONE, "1") }
    Identity "identity" { all: (|x| x, "x") }
    Ainv "ainv" {
        boolean: (|x| x, "x")
        integers: (|x| x.wrapping_neg(), "lacuna::wrapping_neg(x)")
        inexact: (|x| -x, "-x")
    }
    Minv "minv" {
        boolean: (|_| T::ONE, "1")
        integers: (|x| math::divide_integers(1, x), "lacuna::divide_integers<decltype(x)>(1, x)")
        floats: (|x| 1.0 / x, "1 / x")
        complex: (|x| math::divide_complex(T::ONE, x), "lacuna::divide_complex(decltype(x)(1), x)")
    }
    Abs "abs" {
        [Bool u8 u16 u32 u64]: (|x| x, "x")
        signed: (|x| x.wrapping_abs(), "x < 0 ? lacuna::wrapping_neg(x) : x")
        floats: (|x| x.abs(), "fabs(x)")
        complex: (-> RealOf<T>, |x| x.norm(), "hypot(x.re, x.im)")
    }
    Lnot "not" { reals: (|x| T::from_bool(x == T::ZERO), "x == 0") }
    Bnot "bnot" { integers: (|x| !x, "~x") }

    Sqrt "sqrt" { floats: (|x| x.sqrt(), "sqrt(x)") complex: (|x| x.csqrt()) }
    Log "log" { floats: (|x| x.ln(), "log(x)") complex: (|x| x.clog()) }
    Exp "exp" { floats: (|x| x.exp(), "exp(x)") complex: (|x| x.cexp()) }
    Sin "sin" { floats: (|x| x.sin(), "sin(x)") complex: (|x| x.csin()) }
    Cos "cos" { floats: (|x| x.cos(), "cos(x)") complex: (|x| x.ccos()) }
    Tan "tan" { floats: (|x| x.tan(), "tan(x)") complex: (|x| x.ctan()) }
    Asin "asin" { floats: (|x| x.asin(), "asin(x)") complex: (|x| x.casin()) }
    Acos "acos" { floats: (|x| x.acos(), "acos(x)") complex: (|x| x.cacos()) }
    Atan "atan" { floats: (|x| x.atan(), "atan(x)") complex: (|x| x.catan()) }
    Sinh "sinh" { floats: (|x| x.sinh(), "sinh(x)") complex: (|x| x.csinh()) }
    Cosh "cosh" { floats: (|x| x.cosh(), "cosh(x)") complex: (|x| x.ccosh()) }
    Tanh "tanh" { floats: (|x| x.tanh(), "tanh(x)") complex: (|x| x.ctanh()) }
    // Rust's own inverse hyperbolic functions are less accurate than the C library's.
    Asinh "asinh" { floats: (|x| RealFunctions::asinh(x), "asinh(x)") complex: (|x| x.casinh()) }
    Acosh "acosh" { floats: (|x| RealFunctions::acosh(x), "acosh(x)") complex: (|x| x.cacosh()) }
    Atanh "atanh" { floats: (|x| RealFunctions::atanh(x), "atanh(x)") complex: (|x| x.catanh()) }
    Exp2 "exp2" { floats: (|x| x.exp2(), "exp2(x)") complex: (|x| math::complex_exp2(x)) }
    Log2 "log2" { floats: (|x| x.log2(), "log2(x)") complex: (|x| math::complex_log2(x)) }
    Log10 "log10" { floats: (|x| x.log10(), "log10(x)") complex: (|x| math::complex_log10(x)) }
    Expm1 "expm1" { floats: (|x| x.exp_m1(), "expm1(x)") complex: (|x| (x.cast::<Complex64>().cexp() - 1.0).cast()) }
    Log1p "log1p" { floats: (|x| x.ln_1p(), "log1p(x)") complex: (|x| (x.cast::<Complex64>() + 1.0).clog().cast()) }
    Lgamma "lgamma" { floats: (|x| x.lgamma(), "lgamma(x)") }
    Tgamma "tgamma" { floats: (|x| x.tgamma(), "tgamma(x)") }
    Erf "erf" { floats: (|x| RealFunctions::erf(x), "erf(x)") }
    Erfc "erfc" { floats: (|x| RealFunctions::erfc(x), "erfc(x)") }
    Cbrt "cbrt" { floats: (|x| x.cbrt(), "cbrt(x)") }
    Frexpx "frexpx" { floats: (|x| libm::frexp(x.cast()).0.cast(), "lacuna::binary_fraction(x)") }
    Frexpe "frexpe" { floats: (|x| libm::frexp(x.cast()).1.cast(), "lacuna::binary_exponent(x)") }

    Signum "signum" {
        floats: (|x| math::real_sign(x), "x != x ? x : (x > 0) - (x < 0)")
        complex: (|x| math::complex_sign(x), "lacuna::complex_sign(x)")
    }
    Ceil "ceil" {
        floats: (|x| x.ceil(), "ceil(x)")
        complex: (|x| math::each_part(x, Ceil::apply), "decltype(x)(ceil(x.re), ceil(x.im))")
    }
    Floor "floor" {
        floats: (|x| x.floor(), "floor(x)")
        complex: (|x| math::each_part(x, Floor::apply), "decltype(x)(floor(x.re), floor(x.im))")
    }
    Round "round" {
        floats: (|x| x.round(), "round(x)")
        complex: (|x| math::each_part(x, Round::apply), "decltype(x)(round(x.re), round(x.im))")
    }
    Trunc "trunc" {
        floats: (|x| x.trunc(), "trunc(x)")
        complex: (|x| math::each_part(x, Trunc::apply), "decltype(x)(trunc(x.re), trunc(x.im))")
    }

    Isinf "isinf" {
        floats: (-> Bool, |x| x.is_infinite().into(), "lacuna::is_infinite(x)")
        complex: (-> Bool, |x| (x.re.is_infinite() || x.im.is_infinite()).into(), "lacuna::is_infinite(x)")
    }
    Isnan "isnan" { inexact: (-> Bool, |x| x.is_nan().into(), "x != x") }
    Isfinite "isfinite" { inexact: (-> Bool, |x| x.is_finite().into(), "x == x && !lacuna::is_infinite(x)") }
    Conj "conj" { complex: (|x| x.conj(), "lacuna::conj(x)") }
    Creal "creal" { complex: (-> RealOf<T>, |x| x.re, "x.re") }
    Cimag "cimag" { complex: (-> RealOf<T>, |x| x.im, "x.im") }
    Carg "carg" { complex: (-> RealOf<T>, |x| x.arg(), "atan2(x.im, x.re)") }

    Positioni "positioni" { indices: (|_, i, _, _| i.cast(), "i") }
    Positioni1 "positioni1" { indices: (|_, i, _, _| (i + 1).cast(), "i + 1") }
    Positionj "positionj" { indices: (|_, _, j, _| j.cast(), "j") }
    Positionj1 "positionj1" { indices: (|_, _, j, _| (j + 1).cast(), "j + 1") }

    Rowindex "rowindex" { indices: (|_, i, _, y| y.wrapping_add(i.cast()), "u64(i) + y") }
    Colindex "colindex" { indices: (|_, _, j, y| y.wrapping_add(j.cast()), "u64(j) + y") }
    Diagindex "diagindex" { indices: (|_, i, j, y| diagonal(i, j).cast::<T>().wrapping_sub(y), "u64(j) - i - y") }
    Flipdiagindex "flipdiagindex" {
        indices: (|_, i, j, y| diagonal(j, i).cast::<T>().wrapping_sub(y), "u64(i) - j - y")
    }
    Tril "tril" { [i64]: (-> Bool, |_, i, j, y| (diagonal(i, j) <= y).into(), "i64(j) - i64(i) <= y") }
    Triu "triu" { [i64]: (-> Bool, |_, i, j, y| (diagonal(i, j) >= y).into(), "i64(j) - i64(i) >= y") }
    Diag "diag" { [i64]: (-> Bool, |_, i, j, y| (diagonal(i, j) == y).into(), "i64(j) - i64(i) == y") }
    Offdiag "offdiag" { [i64]: (-> Bool, |_, i, j, y| (diagonal(i, j) != y).into(), "i64(j) - i64(i) != y") }
    Colle "colle" { [i64]: (-> Bool, |_, _, j, y| (j <= y).into(), "i64(j) <= y") }
    Colgt "colgt" { [i64]: (-> Bool, |_, _, j, y| (j > y).into(), "i64(j) > y") }
    Rowle "rowle" { [i64]: (-> Bool, |_, i, _, y| (i <= y).into(), "i64(i) <= y") }
    Rowgt "rowgt" { [i64]: (-> Bool, |_, i, _, y| (i > y).into(), "i64(i) > y") }
    // SuiteSparse marks a deleted entry with a negative index. No entry of ours is ever so marked.
    Nonzombie "nonzombie" { [i64]: (-> Bool, |_, i, _, _y| (i >= 0).into(), "i64(i) >= 0") }

    Valueeq "valueeq" { all: (-> Bool, |x, _, _, y| (x == y).into(), "x == y") }
    Valuene "valuene" { all: (-> Bool, |x, _, _, y| (x != y).into(), "x != y") }
    Valuegt "valuegt" { reals: (-> Bool, |x, _, _, y| (x > y).into(), "x > y") }
    Valuelt "valuelt" { reals: (-> Bool, |x, _, _, y| (x < y).into(), "x < y") }
    Valuege "valuege" { reals: (-> Bool, |x, _, _, y| (x >= y).into(), "x >= y") }
    Valuele "valuele" { reals: (-> Bool, |x, _, _, y| (x <= y).into(), "x <= y") }
}
