// What every product kernel starts from.
// Besides the monoid, the prelude gives LeftValue, RightValue, multiply(left, right, i, k, j) and these:
//   READS_LEFT, READS_RIGHT, POSITIONAL   what the multiply depends on
//   EQUAL_TERMS                           it gives the same value everywhere, so that a dot only counts its terms
//   FIRST_TERM_DECIDES                    the monoid is ANY
//   LEFT_DENSE, RIGHT_DENSE               the operand is bitmap or full
//   NARROW                                operands' indices are 32 bits wide, and every position fits in 31

#if NARROW
typedef u32 Index;
#else
typedef u64 Index;
#endif

// The positions of one vector's entries, or of some of them.
struct Span {
    Index begin, count;

    LACUNA_FN Index end() const { return begin + count; }
};

// A stored vector's entries; none for the vector after the last.
LACUNA_FN Span span_of(const StoreView &store, u64 vector, bool is_dense) {
    if (is_dense) {
        return {Index(vector * store.minors), Index(store.minors)};
    }
    if (vector == store.vectors) {
        return {};
    }
    const Index begin = Index(store.offsets[vector]);
    return {begin, Index(store.offsets[vector + 1]) - begin};
}

LACUNA_FN Span span_of(const StoreView &store, u64 vector) { return span_of(store, vector, store.is_dense()); }

// The indices of a sparse operand.
struct Keys {
    static constexpr int CHUNK = 16 / sizeof(Index);
    Integers array;

    LACUNA_FN Index operator[](Index at) const {
        return NARROW ? load_readonly(static_cast<const u32 *>(array.data) + at) : Index(array[at]);
    }

    // `at` is a multiple of CHUNK. Allocations are padded, so the chunk may pass the last index.
    LACUNA_FN Pack<Index, CHUNK> chunk(Index at) const {
        if (NARROW || array.wide) {
            return load_pack<CHUNK>(static_cast<const Index *>(array.data) + at);
        }
        const Pack<u32, 2> pair = load_pack<2>(static_cast<const u32 *>(array.data) + at);
        return {{pair.at[0], pair.at[1]}};
    }
};

template <class Value, bool READ, bool DENSE> struct Operand {
    StoreView store;

    LACUNA_FN Keys keys() const { return {store.indices}; }
    LACUNA_FN bool has(Index position) const { return !DENSE || store.has(position); }

    LACUNA_FN Span vector(u64 major) const { return span_of(store, DENSE ? major : store.find(major), DENSE); }

    LACUNA_FN Value value(Index position) const {
        if constexpr (READ) {
            return store.value<Value>(position);
        }
        return {};
    }
};

// A place's coordinates. They cost no registers or shuffles unless the multiply reads them.
#if POSITIONAL
struct Coordinates {
    u64 i, j;

    static LACUNA_FN Coordinates of(u64 i, u64 j) { return {i, j}; }
    LACUNA_FN Z term(LeftValue left, RightValue right, u64 k) const { return multiply(left, right, i, k, j); }
};
#else
struct Coordinates {
    static LACUNA_FN Coordinates of(u64, u64) { return {}; }
    LACUNA_FN Z term(LeftValue left, RightValue right, u64) const { return multiply(left, right, 0, 0, 0); }
};
#endif

// Stands in for a Fold of equal terms.
struct Count {
    Index found;

    LACUNA_FN void include(Z) { found++; }
    LACUNA_FN void merge(const Count &other) { found += other.found; }
    LACUNA_FN bool is_final() const { return FIRST_TERM_DECIDES && found; }
    template <class Send> LACUNA_FN Count sent(Send send) const { return {send(found)}; }

    // The sum of `found` copies of `term`, by doubling.
    LACUNA_FN Z times(Z term) const {
        Fold sum = {};
        for (Index copies = found; copies; copies /= 2) {
            if (copies % 2) {
                sum.include(term);
            }
            term = add(term, term);
        }
        return sum.value;
    }
};

#if EQUAL_TERMS
typedef Count Sum;
#else
typedef Fold Sum;
#endif
constexpr bool STOPS_EARLY = EQUAL_TERMS ? FIRST_TERM_DECIDES : HAS_TERMINAL;

struct Product {
    // Where dots are wanted. Its `present` bytes, if any, apply to sparse formats too.
    StoreView places;
    Operand<LeftValue, READS_LEFT, LEFT_DENSE> left;
    Operand<RightValue, READS_RIGHT, RIGHT_DENSE> right;
    u64 place_count;
    // One element for each place. `found` starts as zeros; `values` is null if the result is iso.
    u8 *found;
    Z *values;
    // If not null, the element that each place writes, rather than its own.
    Integers targets;

    LACUNA_FN Z term(Coordinates at, Index left_position, Index right_position, Index k) const {
        return at.term(left.value(left_position), right.value(right_position), k);
    }

    LACUNA_FN Z value_of(const Fold &sum) const { return sum.value; }
    LACUNA_FN Z value_of(const Count &sum) const { return sum.times(term(Coordinates::of(0, 0), 0, 0, 0)); }

    LACUNA_FN void write(u64 place, const Sum &sum) const {
        if (sum.found) {
            const u64 target = targets.data ? targets[place] : place;
            found[target] = 1;
            if (values) {
                values[target] = value_of(sum);
            }
        }
    }
};
