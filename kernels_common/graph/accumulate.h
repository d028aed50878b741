// Adding to sums that other threads add to. The prelude gives SUM_IS_PLUS, SUM_IS_MIN, SUM_IS_MAX and neutral(),
// the value that such a sum starts from.

template <class T> LACUNA_FN u64 bits_of(T value) {
    u64 bits = 0;
    memcpy(&bits, &value, sizeof value);
    return bits;
}

template <class T> LACUNA_FN void add_atomically(T *sum, T term) {
    if constexpr (lacuna::is_complex<T>) {
        add_atomically(&sum->re, term.re);
        add_atomically(&sum->im, term.im);
    } else if constexpr (lacuna::is_float<T> && sizeof(T) == 4) {
        // The hardware's addition may flush subnormal numbers, which changes a sum only if its term is this small.
        if (fabs(term) < 0x1p-100f) {
            atomic_update(sum, [=](T old) { return old + term; });
        } else {
            atomic_add(sum, term);
        }
    } else {
        atomic_add(sum, term);
    }
}

// Sums of more than 8 bytes must be complex numbers under PLUS.
template <class T> LACUNA_FN void accumulate(T *sum, T term) {
    constexpr bool IS_WORD = sizeof(T) >= 4, IS_INTEGER = !lacuna::is_float<T> && !lacuna::is_complex<T>;
    if constexpr (FIRST_TERM_DECIDES && !lacuna::is_complex<T>) {
        *sum = term;
    } else if constexpr (SUM_IS_PLUS && IS_WORD) {
        add_atomically(sum, term);
    } else if constexpr (SUM_IS_MIN && IS_WORD && IS_INTEGER) {
        atomic_min(sum, term);
    } else if constexpr (SUM_IS_MAX && IS_WORD && IS_INTEGER) {
        atomic_max(sum, term);
    } else {
        // A term that leaves part of a sum unchanged leaves the whole unchanged, so a stale value will do here.
        const T seen = *sum;
        if (bits_of(add(seen, term)) != bits_of(seen)) {
            atomic_update(sum, [=](T old) { return add(old, term); });
        }
    }
}

LACUNA_KERNEL(THREADS) start_sums(Product product) {
    for (u64 place = global_thread(); place < product.place_count; place += global_threads()) {
        product.values[place] = neutral();
    }
}
