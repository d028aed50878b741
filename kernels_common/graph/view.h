// A stored matrix as kernels see it, and searches in its sorted arrays. Mirrors src/gpu/graph/view.rs.

template <class T> LACUNA_FN T lesser(T a, typename NotDeduced<T>::Type b) { return b < a ? b : a; }
template <class T> LACUNA_FN T greater(T a, typename NotDeduced<T>::Type b) { return a < b ? b : a; }
template <class T> LACUNA_FN T divide_up(T a, typename NotDeduced<T>::Type b) { return (a + b - 1) / b; }

LACUNA_FN u64 global_warp() { return global_thread() / LANES; }
LACUNA_FN u64 global_warps() { return global_threads() / LANES; }

// The position of the set bit that has `rank` set bits below it.
template <class Word> LACUNA_FN int nth_bit(Word bits, int rank) {
    int position = 0;
#pragma unroll
    for (int half = 4 * sizeof(Word); half > 0; half /= 2) {
        const int below = count_bits(Word(bits >> position & ((Word(1) << half) - 1)));
        position += rank >= below ? half : 0;
        rank -= rank >= below ? below : 0;
    }
    return position;
}

// Neighbouring array elements that move in one instruction, if their size is a power of two.
template <class T, int COUNT> struct alignas(sizeof(T) * COUNT & (0 - sizeof(T) * COUNT)) Pack {
    T at[COUNT];
};

template <int COUNT, class T> LACUNA_FN Pack<T, COUNT> load_pack(const T *first) {
    return load_readonly(reinterpret_cast<const Pack<T, COUNT> *>(first));
}

// An array of 32-bit or 64-bit integers.
struct Integers {
    void *data;
    u64 wide;

    LACUNA_FN u64 operator[](u64 at) const {
        return wide ? load_readonly(static_cast<const u64 *>(data) + at)
                    : load_readonly(static_cast<const u32 *>(data) + at);
    }

    LACUNA_FN void set(u64 at, u64 value) const {
        if (wide) {
            static_cast<u64 *>(data)[at] = value;
        } else {
            static_cast<u32 *>(data)[at] = u32(value);
        }
    }
};

// The first position in [begin, end) whose element is at least `key`, or `end`.
template <class List, class At, class Key> LACUNA_FN At lower_bound(const List &list, At begin, At end, Key key) {
    while (begin < end) {
        const At middle = begin + (end - begin) / 2;
        if (list[middle] < key) {
            begin = middle + 1;
        } else {
            end = middle;
        }
    }
    return begin;
}

// The same, for an answer that is likely to be near `begin`.
template <class List, class At, class Key> LACUNA_FN At gallop(const List &list, At begin, At end, Key key) {
    At trial = begin;
    for (At step = 1; trial < end && list[trial] < key; step *= 2) {
        begin = trial + 1;
        trial += lesser(step, end - trial);
    }
    return lower_bound(list, begin, trial, key);
}

// `vectors` stored vectors of length `minors`. Arrays that the format lacks are null.
struct StoreView {
    Integers list, offsets, indices;
    const u8 *present;
    const void *values;
    u64 vectors, minors;
    // `inverted` makes `present` say which positions are absent.
    u32 iso, inverted;

    LACUNA_FN bool is_dense() const { return !offsets.data; }
    LACUNA_FN bool has(u64 position) const { return !present || load_readonly(present + position) != inverted; }
    LACUNA_FN u64 start(u64 vector) const { return is_dense() ? vector * minors : offsets[vector]; }
    LACUNA_FN u64 major(u64 vector) const { return list.data ? list[vector] : vector; }

    LACUNA_FN u64 minor(u64 vector, u64 position) const {
        return is_dense() ? position - vector * minors : indices[position];
    }

    // The stored vector with this major, or `vectors` if there is none.
    LACUNA_FN u64 find(u64 major) const {
        if (!list.data) {
            return major;
        }
        const u64 vector = lower_bound(list, u64(0), vectors, major);
        return vector < vectors && list[vector] == major ? vector : vectors;
    }

    // The stored vector that `position` is in.
    LACUNA_FN u64 vector_at(u64 position) const {
        if (vectors == 1) {
            return 0;
        }
        return is_dense() ? position / minors : lower_bound(offsets, u64(1), vectors, position + 1) - 1;
    }

    // The same, when it is `vector` or one soon after.
    LACUNA_FN u64 vector_from(u64 vector, u64 position) const {
        return is_dense() ? position / minors : gallop(offsets, vector + 1, vectors, position + 1) - 1;
    }

    // Calls `visit(vector, position)` for each of the first `positions`, across the grid. A thread's positions are
    // close together, so that only its first needs a full search.
    template <class Visit> LACUNA_FN void for_each_position(u64 positions, Visit visit) const {
        constexpr u64 STRETCH = POSITIONS_PER_THREAD * LANES;
        for (u64 first = global_warp() * STRETCH + lane_id(); first < positions; first += global_warps() * STRETCH) {
            u64 vector = vector_at(first);
            for (u64 position = first; position < lesser(first + STRETCH, positions); position += LANES) {
                vector = vector_from(vector, position);
                visit(vector, position);
            }
        }
    }

    template <class T> LACUNA_FN T value(u64 position) const {
        return load_readonly(static_cast<const T *>(values) + (iso ? 0 : position));
    }
};

template <class T> LACUNA_FN void copy_as(void *target, u64 to, const void *source, u64 from) {
    static_cast<T *>(target)[to] = load_readonly(static_cast<const T *>(source) + from);
}

// An array whose elements, of any size, are going to new positions in another. Size 0 stands for no array.
struct Move {
    void *target;
    const void *source;
    u64 size;

    LACUNA_FN void element(u64 to, u64 from) const {
        if (size == 4) {
            copy_as<u32>(target, to, source, from);
        } else if (size == 8) {
            copy_as<u64>(target, to, source, from);
        } else if (size == 16) {
            copy_as<Pack<u32, 4>>(target, to, source, from);
        } else {
#pragma unroll 1
            for (u64 byte = 0; byte < size; byte++) {
                copy_as<u8>(target, to * size + byte, source, from * size + byte);
            }
        }
    }
};
