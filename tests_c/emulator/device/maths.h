// The device's mathematical functions, from the host's library.

#define EMULATED_MATHS_1(name)                                                                                         \
    extern "C" double name(double);                                                                                    \
    extern "C" float name##f(float);                                                                                   \
    inline float name(float x) { return name##f(x); }
#define EMULATED_MATHS_2(name)                                                                                         \
    extern "C" double name(double, double);                                                                            \
    extern "C" float name##f(float, float);                                                                            \
    inline float name(float x, float y) { return name##f(x, y); }

EMULATED_MATHS_1(fabs) EMULATED_MATHS_1(sqrt) EMULATED_MATHS_1(cbrt)
EMULATED_MATHS_1(ceil) EMULATED_MATHS_1(floor) EMULATED_MATHS_1(round) EMULATED_MATHS_1(trunc) EMULATED_MATHS_1(rint)
EMULATED_MATHS_1(exp) EMULATED_MATHS_1(exp2) EMULATED_MATHS_1(expm1)
EMULATED_MATHS_1(log) EMULATED_MATHS_1(log2) EMULATED_MATHS_1(log10) EMULATED_MATHS_1(log1p)
EMULATED_MATHS_1(sin) EMULATED_MATHS_1(cos) EMULATED_MATHS_1(tan)
EMULATED_MATHS_1(asin) EMULATED_MATHS_1(acos) EMULATED_MATHS_1(atan)
EMULATED_MATHS_1(sinh) EMULATED_MATHS_1(cosh) EMULATED_MATHS_1(tanh)
EMULATED_MATHS_1(asinh) EMULATED_MATHS_1(acosh) EMULATED_MATHS_1(atanh)
EMULATED_MATHS_1(erf) EMULATED_MATHS_1(erfc) EMULATED_MATHS_1(lgamma) EMULATED_MATHS_1(tgamma)
EMULATED_MATHS_2(fmin) EMULATED_MATHS_2(fmax) EMULATED_MATHS_2(pow) EMULATED_MATHS_2(atan2)
EMULATED_MATHS_2(hypot) EMULATED_MATHS_2(fmod) EMULATED_MATHS_2(remainder) EMULATED_MATHS_2(copysign)

extern "C" {
double fma(double, double, double), ldexp(double, int), scalbn(double, int), frexp(double, int *);
float fmaf(float, float, float), ldexpf(float, int), scalbnf(float, int), frexpf(float, int *);
}
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
inline float ldexp(float x, int exponent) { return ldexpf(x, exponent); }
inline float scalbn(float x, int exponent) { return scalbnf(x, exponent); }
inline float frexp(float x, int *exponent) { return frexpf(x, exponent); }

template <class T> bool isnan(T x) { return __builtin_isnan(x); }
template <class T> bool isinf(T x) { return __builtin_isinf(x); }
template <class T> bool isfinite(T x) { return __builtin_isfinite(x); }
template <class T> bool signbit(T x) { return __builtin_signbit(x); }

// As on the device, these take two arguments of one type, and a NaN loses.
#define EMULATED_ORDER(T)                                                                                              \
    inline T min(T x, T y) { return y < x || x != x ? y : x; }                                                         \
    inline T max(T x, T y) { return y > x || x != x ? y : x; }
EMULATED_ORDER(int) EMULATED_ORDER(unsigned) EMULATED_ORDER(long long) EMULATED_ORDER(unsigned long long)
EMULATED_ORDER(float) EMULATED_ORDER(double)
