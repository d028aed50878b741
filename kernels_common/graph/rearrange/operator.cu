// The kernels that apply one binary operator. The prelude has its types X, Y and Z, and `apply`.

#if IS_CLOSED
struct CombineArguments {
    // Flags the last tuple of each run that shares a place.
    Ranks ends;
    Z *values;
};

// Leaves the sum of each run, taken from left to right, in its last value.
LACUNA_KERNEL(THREADS) combine_runs(CombineArguments a) {
    for (u64 first = global_thread(); first < a.ends.positions; first += global_threads()) {
        if (a.ends.is_kept(first) || (first > 0 && !a.ends.is_kept(first - 1))) {
            continue;
        }
        // With the end known beforehand, a long run's loads need not wait for one another.
        u64 word = first / WORD_BITS, flags = a.ends.words[word] & ~u64(0) << first % WORD_BITS;
        while (!flags) {
            flags = a.ends.words[++word];
        }
        const u64 last = word * WORD_BITS + trailing_zeros(flags);
        Z sum = a.values[first];
#pragma unroll 8
        for (u64 at = first + 1; at <= last; at++) {
            sum = apply(lacuna::cast<X>(sum), lacuna::cast<Y>(a.values[at]), 0, 0, 0, 0);
        }
        a.values[last] = sum;
    }
}
#endif

struct KroneckerArguments {
    // Neither is a bitmap. Values that the operator does not read are null.
    StoreView left, right;
    u64 right_majors, right_positions, count;
    // Whether majors are columns.
    u64 flipped;
    Places target;
    // Null if the result is iso.
    Z *values;
};

// t(i * m + k, j * n + l) = apply(left(i, j), right(k, l)), where `right` is m by n.
LACUNA_KERNEL(THREADS) kronecker(KroneckerArguments a) {
    const StoreView &left = a.left, &right = a.right;
    for (u64 at = global_thread(); at < a.count; at += global_threads()) {
        // A left line makes a band of the result's lines, one for each right line.
        const u64 left_vector = left.vector_at(at / a.right_positions), left_start = left.start(left_vector);
        const u64 left_length = left.start(left_vector + 1) - left_start;
        const u64 in_band = at - left_start * a.right_positions;
        const u64 right_vector = right.vector_at(in_band / left_length), right_start = right.start(right_vector);
        const u64 right_length = right.start(right_vector + 1) - right_start;
        const u64 in_line = in_band - right_start * left_length;
        const u64 left_at = left_start + in_line / right_length, right_at = right_start + in_line % right_length;

        const u64 i = left.major(left_vector), j = left.minor(left_vector, left_at);
        const u64 k = right.major(right_vector), l = right.minor(right_vector, right_at);
        a.target.set(at, i * a.right_majors + k, j * right.minors + l);
        if (a.values) {
            const X x = left.values ? left.value<X>(left_at) : X{};
            const Y y = right.values ? right.value<Y>(right_at) : Y{};
            a.values[at] = a.flipped ? apply(x, y, j, i, l, k) : apply(x, y, i, j, k, l);
        }
    }
}
