// Complex numbers, laid out as C's _Complex and aligned only as their parts are.

namespace lacuna {

template <typename T> struct complex {
    T re, im;

    // Trivial, so that arrays of these can live in shared memory.
    complex() = default;
    LACUNA_FN constexpr complex(T re, T im = 0) : re(re), im(im) {}

    friend LACUNA_FN complex operator-(complex x) { return {-x.re, -x.im}; }
    friend LACUNA_FN complex operator+(complex x, complex y) { return {x.re + y.re, x.im + y.im}; }
    friend LACUNA_FN complex operator-(complex x, complex y) { return {x.re - y.re, x.im - y.im}; }
    friend LACUNA_FN complex operator*(complex x, complex y) {
        return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
    }
    friend LACUNA_FN bool operator==(complex x, complex y) { return x.re == y.re && x.im == y.im; }
    friend LACUNA_FN bool operator!=(complex x, complex y) { return !(x == y); }

    LACUNA_FN complex &operator+=(complex y) { return *this = *this + y; }
    LACUNA_FN complex &operator-=(complex y) { return *this = *this - y; }
    LACUNA_FN complex &operator*=(complex y) { return *this = *this * y; }
};

template <typename T> LACUNA_FN complex<T> make_complex(T re, T im) { return {re, im}; }

// A real number is its own conjugate.
template <typename T> LACUNA_FN T conj(T x) { return x; }
template <typename T> LACUNA_FN complex<T> conj(complex<T> x) { return {x.re, -x.im}; }

template <typename T> constexpr bool is_complex = false;
template <typename T> constexpr bool is_complex<complex<T>> = true;

} // namespace lacuna
