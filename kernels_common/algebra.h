// What the GPU expressions of src/algebra/ops call: GraphBLAS's typecasts and its rules for edge cases.
// Follows complex.h.

namespace lacuna {

template <typename T> constexpr bool is_bool = false;
template <> constexpr bool is_bool<bool> = true;

template <typename T> constexpr bool is_float = false;
template <> constexpr bool is_float<float> = true;
template <> constexpr bool is_float<double> = true;

template <typename T> struct integer_limits {
    static constexpr int width = 8 * sizeof(T);
    static constexpr bool is_signed = T(-1) < T(1);
    static constexpr T highest = T(~u64(0) >> (64 - width + is_signed));
    static constexpr T lowest = T(~highest);
};

template <typename T> LACUNA_FN bool is_infinite(T x) { return fabs(x) == T(bit_cast<double>(0x7ffull << 52)); }
template <typename T> LACUNA_FN bool is_infinite(complex<T> x) { return is_infinite(x.re) || is_infinite(x.im); }

template <int BYTES> struct Word;
template <> struct Word<1> { typedef u8 Type; };
template <> struct Word<2> { typedef u16 Type; };
template <> struct Word<4> { typedef u32 Type; };
template <> struct Word<8> { typedef u64 Type; };

// A value of a user-defined type, in the widest words that every element of an array of them is aligned to.
template <int SIZE> struct Bytes {
    static constexpr int WORD = SIZE % 8 ? SIZE & -SIZE : 8;
    typename Word<WORD>::Type words[SIZE / WORD];

    static LACUNA_FN Bytes of(const u8 (&bytes)[SIZE]) { return bit_cast<Bytes>(bytes); }

    LACUNA_FN bool operator==(const Bytes &other) const {
        bool is_equal = true;
#pragma unroll
        for (int word = 0; word < SIZE / WORD; word++) {
            is_equal &= words[word] == other.words[word];
        }
        return is_equal;
    }
};

// C's conversion, but floats saturate on becoming integers and NaN becomes 0.
template <typename To, typename From> LACUNA_FN To cast(From x) {
    if constexpr (is_bool<To>) {
        return x != From(0);
    } else if constexpr (is_complex<To> && is_complex<From>) {
        return To(x.re, x.im);
    } else if constexpr (is_complex<From>) {
        return cast<To>(x.re);
    } else if constexpr (is_float<From> && !is_float<To> && !is_complex<To>) {
        constexpr To lowest = integer_limits<To>::lowest, highest = integer_limits<To>::highest;
        return x != x ? To(0) : x <= From(lowest) ? lowest : x >= From(highest) ? highest : To(x);
    } else {
        return To(x);
    }
}

// Unsigned arithmetic, since signed overflow is undefined. Compilers narrow it back to the width of T.
template <typename T> LACUNA_FN T wrapping_add(T x, T y) { return T(u64(x) + u64(y)); }
template <typename T> LACUNA_FN T wrapping_sub(T x, T y) { return T(u64(x) - u64(y)); }
template <typename T> LACUNA_FN T wrapping_mul(T x, T y) { return T(u64(x) * u64(y)); }
template <typename T> LACUNA_FN T wrapping_neg(T x) { return T(0 - u64(x)); }

// 0 / 0 is 0, any other x / 0 is the extreme of its sign, and lowest / -1 wraps.
template <typename T> LACUNA_FN T divide_integers(T x, T y) {
    constexpr T lowest = integer_limits<T>::lowest, highest = integer_limits<T>::highest;
    if (y == 0) return x == 0 ? x : x > 0 ? highest : lowest;
    if (integer_limits<T>::is_signed && y == T(-1)) return wrapping_neg(x);
    return T(x / y);
}

// The value with only bit `position` set, counting from 1; zero when there is no such bit.
template <typename T> LACUNA_FN T bit(T position) {
    u64 distance = u64(position) - 1;
    return distance < u64(integer_limits<T>::width) ? T(u64(1) << distance) : T(0);
}

// Left by a positive count and arithmetically right by a negative one, of any size.
template <typename T> LACUNA_FN T shift(T x, i8 count) {
    constexpr int width = integer_limits<T>::width;
    if (count >= 0) return count < width ? T(u64(x) << count) : T(0);
    return -count < width ? T(x >> -count) : T(x >> (width - 1) >> 1);
}

// For integers of at most 32 bits. The GPU's pow is not exact on whole numbers, but these products are, until
// they are so large that the result saturates.
template <typename T> LACUNA_FN T integer_power(T x, T y) {
    i64 exponent = y;
    double power = 1, square = x;
    for (u64 rest = exponent < 0 ? -exponent : exponent; rest != 0; rest >>= 1, square *= square) {
        if (rest & 1) power *= square;
    }
    return cast<T>(exponent < 0 ? 1 / power : power);
}

// Unlike C's pow, this gives NaN for every NaN operand.
template <typename T> LACUNA_FN T real_power(T x, T y) { return x != x ? x : y != y ? y : T(pow(x, y)); }

template <typename T> LACUNA_FN T binary_fraction(T x) {
    int exponent;
    return T(frexp(x, &exponent));
}

template <typename T> LACUNA_FN T binary_exponent(T x) {
    int exponent = 0;
    if (x == x && !is_infinite(x)) (void)frexp(x, &exponent);
    return T(exponent);
}

// Smith's division in double precision, which overflows only when the quotient does.
template <typename T> LACUNA_FN complex<T> divide_complex(complex<T> x, complex<T> y) {
    double a = x.re, b = x.im, c = y.re, d = y.im;
    if (d == 0) return {T(a / c), T(b / c)};
    if (c == 0) return {T(b / d), T(-a / d)};
    if (fabs(c) >= fabs(d)) {
        double ratio = is_infinite(d) ? ((c < 0) == (d < 0) ? 1.0 : -1.0) : d / c;
        double scale = c + d * ratio;
        return {T((a + b * ratio) / scale), T((b - a * ratio) / scale)};
    }
    double ratio = c / d;
    double scale = c * ratio + d;
    return {T((a * ratio + b) / scale), T((b * ratio - a) / scale)};
}

template <typename T> LACUNA_FN complex<T> complex_sign(complex<T> x) {
    if (x == complex<T>(0)) return {0, 0};
    T modulus = T(hypot(x.re, x.im));
    return {x.re / modulus, x.im / modulus};
}

} // namespace lacuna
