//! Arithmetic whose edge cases GraphBLAS settles in its own way, and the C library's functions.

use std::f64::consts::{LN_2, LN_10};
use std::ffi::c_int;

use num_complex::Complex;
use num_traits::{Float, PrimInt, WrappingNeg};

use super::{Complex32, Complex64, Element};

/// Declares the trait `$trait` of C library functions, for `$double` and (with `f` appended) `$single`.
macro_rules! c_functions {
    ($trait:ident for $single:ty, $double:ty: $($name:ident($($extra:ident: $extra_type:ty)?))*) => {
        pub trait $trait: Sized {
            $(fn $name(self $(, $extra: $extra_type)?) -> Self;)*
        }

        pastey::paste! {
            c_functions!(@impl $trait for $single: $($name [<$name f>] ($($extra: $extra_type)?))*);
            c_functions!(@impl $trait for $double: $($name $name ($($extra: $extra_type)?))*);
        }
    };
    (@impl $trait:ident for $t:ty: $($name:ident $symbol:ident ($($extra:ident: $extra_type:ty)?))*) => {
        impl $trait for $t {
            $(
                #[inline]
                fn $name(self $(, $extra: $extra_type)?) -> Self {
                    unsafe extern "C" {
                        safe fn $symbol(x: $t $(, $extra: c_functions!(@type $t, $extra))?) -> $t;
                    }
                    $symbol(self $(, $extra)?)
                }
            )*
        }
    };
    (@type $t:ty, exponent) => { c_int };
    (@type $t:ty, y) => { $t };
}

c_functions! {
    RealFunctions for f32, f64:
    asinh() acosh() atanh() lgamma() tgamma() erf() erfc() remainder(y: Self) ldexp(exponent: c_int)
}

// On the 64-bit ABIs that we support, C passes a complex number as it does a struct of its two parts.
c_functions! {
    ComplexFunctions for Complex32, Complex64:
    csqrt() clog() cexp() csin() ccos() ctan() casin() cacos() catan() csinh() ccosh() ctanh() casinh() cacosh()
    catanh() cpow(y: Self)
}

/// `x / y` that never traps: `0 / 0` is 0, any other `x / 0` is the extreme of its sign, and `MIN / -1` wraps.
#[inline]
pub fn divide_integers<T: PrimInt + WrappingNeg>(x: T, y: T) -> T {
    match x.checked_div(&y) {
        Some(quotient) => quotient,
        None if !y.is_zero() => x.wrapping_neg(),
        None if x.is_zero() => x,
        None if x > T::zero() => T::max_value(),
        None => T::min_value(),
    }
}

/// The value with only bit `position` set, counting from 1; zero when there is no such bit.
#[inline]
pub fn bit<T: PrimInt + Element>(position: T) -> T {
    let shift = position.cast::<u64>().wrapping_sub(1);
    if shift < 8 * size_of::<T>() as u64 { T::ONE << shift as usize } else { T::ZERO }
}

/// Shifts left by a positive `count` and arithmetically right by a negative one, of any size.
#[inline]
pub fn shift<T: PrimInt>(x: T, count: i8) -> T {
    let (distance, width) = (usize::from(count.unsigned_abs()), 8 * size_of::<T>());
    match (count >= 0, distance < width) {
        (true, true) => x << distance,
        (true, false) => T::zero(),
        (false, true) => x >> distance,
        (false, false) => x >> (width - 1) >> 1,
    }
}

/// Unlike C's `pow`, this gives NaN for every NaN operand.
#[inline]
pub fn real_power<T: Float>(x: T, y: T) -> T {
    if x.is_nan() || y.is_nan() { T::nan() } else { x.powf(y) }
}

#[inline]
pub fn real_sign<T: Float>(x: T) -> T {
    if x.is_zero() { T::zero() } else { x.signum() }
}

/// Smith's division in double precision, which overflows only when the quotient does.
pub fn divide_complex<T: Element>(x: T, y: T) -> T {
    let (x, y) = (x.cast::<Complex64>(), y.cast::<Complex64>());
    let quotient = if y.im == 0.0 {
        x.unscale(y.re)
    } else if y.re == 0.0 {
        Complex64::new(x.im, -x.re).unscale(y.im)
    } else if y.re.abs() >= y.im.abs() {
        let ratio = if y.im.is_infinite() { y.im.signum() * y.re.signum() } else { y.im / y.re };
        Complex64::new(x.re + x.im * ratio, x.im - x.re * ratio).unscale(y.re + y.im * ratio)
    } else {
        let ratio = y.re / y.im;
        Complex64::new(x.re * ratio + x.im, x.im * ratio - x.re).unscale(y.re * ratio + y.im)
    };
    quotient.cast()
}

/// Stays on the real axis where the real power exists, and so is exact there.
pub fn complex_power<T: Float>(x: Complex<T>, y: Complex<T>) -> Complex<T>
where
    Complex<T>: ComplexFunctions,
{
    let has_real_power = x.re >= T::zero() || y.re.is_nan() || y.re == y.re.trunc();
    if x.im.is_zero() && y.im.is_zero() && has_real_power {
        Complex::new(real_power(x.re, y.re), T::zero())
    } else if [x.re, x.im, y.re, y.im].into_iter().any(T::is_nan) {
        Complex::new(T::nan(), T::nan())
    } else if y.re.is_zero() && y.im.is_zero() {
        Complex::new(T::one(), T::zero())
    } else {
        x.cpow(y)
    }
}

pub fn complex_exp2<T: Float>(x: Complex<T>) -> Complex<T>
where
    Complex<T>: ComplexFunctions,
{
    let real = |re| Complex::new(re, T::zero());
    if x.im.is_zero() { real(x.re.exp2()) } else { complex_power(real(T::one() + T::one()), x) }
}

pub fn complex_log2<T: Element + ComplexFunctions>(x: T) -> T {
    divide_complex(x.clog(), LN_2.cast())
}

pub fn complex_log10<T: Element + ComplexFunctions>(x: T) -> T {
    divide_complex(x.clog(), LN_10.cast())
}

pub fn complex_sign<T: Float>(x: Complex<T>) -> Complex<T> {
    if x.re.is_zero() && x.im.is_zero() { Complex::new(T::zero(), T::zero()) } else { x.unscale(x.norm()) }
}

#[inline]
pub fn each_part<T>(x: Complex<T>, function: impl Fn(T) -> T) -> Complex<T> {
    Complex::new(function(x.re), function(x.im))
}
