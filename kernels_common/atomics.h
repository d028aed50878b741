// Relaxed atomics on global or shared memory. Each returns the value that was there before.

#define LACUNA_ATOMIC(name, vendor_name)                                                                               \
    template <class T> LACUNA_FN T name(T *address, typename NotDeduced<T>::Type value) {                              \
        return vendor_name(address, value);                                                                            \
    }

// All take i32, u32 and u64. Add and exchange also take float; add takes double and i64; min and max take i64.
LACUNA_ATOMIC(atomic_add, atomicAdd)
LACUNA_ATOMIC(atomic_min, atomicMin)
LACUNA_ATOMIC(atomic_max, atomicMax)
LACUNA_ATOMIC(atomic_and, atomicAnd)
LACUNA_ATOMIC(atomic_or, atomicOr)
LACUNA_ATOMIC(atomic_xor, atomicXor)
LACUNA_ATOMIC(atomic_exchange, atomicExch)
#undef LACUNA_ATOMIC

LACUNA_FN i64 atomic_add(i64 *address, i64 value) { return atomicAdd(reinterpret_cast<u64 *>(address), u64(value)); }

// Stores `desired` if `expected` is there. Takes i32, u32 and u64.
template <class T>
LACUNA_FN T atomic_cas(T *address, typename NotDeduced<T>::Type expected, typename NotDeduced<T>::Type desired) {
    return atomicCAS(address, expected, desired);
}

template <bool WIDE> struct AtomicWord {
    typedef u32 Type;
};
template <> struct AtomicWord<true> {
    typedef u64 Type;
};

// Replaces the value by `change(value)`, for any type of 1, 2, 4 or 8 bytes at an address aligned to its size.
template <class T, class Change> LACUNA_FN T atomic_update(T *address, Change change) {
    static_assert(sizeof(T) <= 8 && (sizeof(T) & (sizeof(T) - 1)) == 0, "the value must fit one atomic word");
    typedef typename AtomicWord<sizeof(T) == 8>::Type Word;
    const int offset = sizeof(T) < sizeof(Word) ? reinterpret_cast<u64>(address) % sizeof(Word) : 0;
    Word *word = reinterpret_cast<Word *>(reinterpret_cast<u8 *>(address) - offset);
    const int shift = 8 * offset;
    const Word field = ~Word(0) >> 8 * (sizeof(Word) - sizeof(T)) << shift;
    for (Word seen = *static_cast<volatile Word *>(word);;) {
        Word bits = seen >> shift;
        T before;
        memcpy(&before, &bits, sizeof(T));
        const T after = change(before);
        memcpy(&bits, &after, sizeof(T));
        const Word found = atomicCAS(word, seen, (seen & ~field) | (bits << shift & field));
        if (found == seen) {
            return before;
        }
        seen = found;
    }
}
