// What the C definitions of user-defined operators expect of C and its library. Each one is compiled as C++, between
// LACUNA_BEGIN_C and LACUNA_END_C, in a namespace within lacuna_c. See src/algebra/c_source/gpu.rs.

// NVRTC is told by an option that every function is a device function.
#if LACUNA_HIP
#define LACUNA_BEGIN_C _Pragma("clang force_cuda_host_device begin")
#define LACUNA_END_C _Pragma("clang force_cuda_host_device end")
#else
#define LACUNA_BEGIN_C
#define LACUNA_END_C
#endif

#define restrict __restrict__
#define register
#define _Bool bool
#define _Static_assert static_assert

#define INT8_MAX 127
#define INT8_MIN (-128)
#define UINT8_MAX 255
#define INT16_MAX 32767
#define INT16_MIN (-32768)
#define UINT16_MAX 65535
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295u
#define INT64_MAX 9223372036854775807ll
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615ull
#define INT_MAX INT32_MAX
#define INT_MIN INT32_MIN
#define UINT_MAX UINT32_MAX
#define INT64_C(digits) digits##ll
#define UINT64_C(digits) digits##ull
#define GrB_INDEX_MAX ((1ull << 60) - 1)
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define INFINITY ::bit_cast<float>(0x7f800000u)
#define NAN ::bit_cast<float>(0x7fc00000u)
#define HUGE_VAL double(INFINITY)
#define M_PI 3.14159265358979323846
#define M_E 2.7182818284590452354

namespace lacuna_c {

typedef i8 int8_t;
typedef i16 int16_t;
typedef i32 int32_t;
typedef i64 int64_t;
typedef u8 uint8_t;
typedef u16 uint16_t;
typedef u32 uint32_t;
typedef u64 uint64_t;
typedef u64 GrB_Index;

// These hide C++'s overloads, which would take sqrt of a float in single precision and abs of a double unrounded.
#define LACUNA_REAL_1(name)                                                                                            \
    LACUNA_FN double name(double x) { return ::name(x); }
#define LACUNA_REAL_2(name)                                                                                            \
    LACUNA_FN double name(double x, double y) { return ::name(x, y); }

LACUNA_REAL_1(fabs) LACUNA_REAL_1(sqrt) LACUNA_REAL_1(cbrt)
LACUNA_REAL_1(ceil) LACUNA_REAL_1(floor) LACUNA_REAL_1(round) LACUNA_REAL_1(trunc) LACUNA_REAL_1(rint)
LACUNA_REAL_1(exp) LACUNA_REAL_1(exp2) LACUNA_REAL_1(expm1)
LACUNA_REAL_1(log) LACUNA_REAL_1(log2) LACUNA_REAL_1(log10) LACUNA_REAL_1(log1p)
LACUNA_REAL_1(sin) LACUNA_REAL_1(cos) LACUNA_REAL_1(tan) LACUNA_REAL_1(asin) LACUNA_REAL_1(acos) LACUNA_REAL_1(atan)
LACUNA_REAL_1(sinh) LACUNA_REAL_1(cosh) LACUNA_REAL_1(tanh)
LACUNA_REAL_1(asinh) LACUNA_REAL_1(acosh) LACUNA_REAL_1(atanh)
LACUNA_REAL_1(erf) LACUNA_REAL_1(erfc) LACUNA_REAL_1(lgamma) LACUNA_REAL_1(tgamma)
LACUNA_REAL_2(fmin) LACUNA_REAL_2(fmax) LACUNA_REAL_2(pow) LACUNA_REAL_2(atan2)
LACUNA_REAL_2(hypot) LACUNA_REAL_2(fmod) LACUNA_REAL_2(remainder) LACUNA_REAL_2(copysign)

LACUNA_FN double fma(double x, double y, double z) { return ::fma(x, y, z); }
LACUNA_FN double ldexp(double x, int exponent) { return ::ldexp(x, exponent); }
LACUNA_FN double scalbn(double x, int exponent) { return ::scalbn(x, exponent); }
LACUNA_FN double frexp(double x, int *exponent) { return ::frexp(x, exponent); }
LACUNA_FN int abs(int x) { return x < 0 ? -x : x; }
LACUNA_FN i64 labs(i64 x) { return x < 0 ? -x : x; }
LACUNA_FN i64 llabs(i64 x) { return labs(x); }

// Variables by the names of the other overloaded functions, so that a call of one does not compile.
constexpr struct HostOnly {
} fdim{}, nextafter{}, nearbyint{}, logb{}, ilogb{}, exp10{}, modf{}, remquo{};

// With no arithmetic, since lacuna::complex does not follow C in mixed precision or at infinity.
struct GxB_FC32_t {
    float lacuna_re, lacuna_im;
};
struct GxB_FC64_t {
    double lacuna_re, lacuna_im;
};
LACUNA_FN GxB_FC32_t GxB_CMPLXF(float re, float im) { return {re, im}; }
LACUNA_FN GxB_FC64_t GxB_CMPLX(double re, double im) { return {re, im}; }
template <class T> LACUNA_FN double creal(T z) { return z.lacuna_re; }
template <class T> LACUNA_FN double cimag(T z) { return z.lacuna_im; }
template <class T> LACUNA_FN double cabs(T z) { return hypot(z.lacuna_re, z.lacuna_im); }
template <class T> LACUNA_FN float crealf(T z) { return float(z.lacuna_re); }
template <class T> LACUNA_FN float cimagf(T z) { return float(z.lacuna_im); }

template <class T> constexpr u64 SIZE_OF = sizeof(T);
template <> constexpr u64 SIZE_OF<void> = 0;
template <> constexpr u64 SIZE_OF<const void> = 0;

// Converts to whatever pointer the function takes, as `void *` does in C.
template <u64 SIZE> struct Address {
    void *bytes;

    template <class T> LACUNA_FN operator T *() const {
        static_assert(SIZE_OF<T> <= SIZE, "a parameter is larger than the operator's type");
        return static_cast<T *>(bytes);
    }
};

// One argument or result. It is copied as bytes, so the function may read it as any type.
template <u64 SIZE> struct Cell {
    alignas(16) u8 bytes[SIZE];

    LACUNA_FN Cell() : bytes{} {}
    template <class T> LACUNA_FN Cell(const T &value) {
        static_assert(sizeof(T) == SIZE, "an operand has the operator's type");
        memcpy(bytes, &value, SIZE);
    }

    LACUNA_FN Address<SIZE> address() { return {bytes}; }
    template <class T> LACUNA_FN T as() const { return bit_cast<T>(bytes); }
};

} // namespace lacuna_c
