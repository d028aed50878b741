// C<M> = accum(C, T) at a few neighbouring places, with T computed on the spot from one or two operands.
// Mirrors src/gpu/graph/entrywise/launch.rs. The prelude gives the types Left, Right, Term and Out; the structs
// Operator and Accumulator; RULE, which is one of the rules below; ACCUMULATES and POSITIONAL.

#define COPY 1
#define SELECT 2
#define INTERSECT 3
#define UNITE 4
#define UNITE_FILLED 5

// How an operand's slot follows from the place being visited.
enum Link : u64 { NOWHERE, EVERYWHERE, BY_PLACE, BY_POSITION, BY_SEARCH, LARGER_OF_MERGE, SMALLER_OF_MERGE };

struct Constant {
    u8 bytes[16];

    template <class T> LACUNA_FN T as() const {
        T value = {};
        memcpy(&value, bytes, sizeof value < sizeof bytes ? sizeof value : sizeof bytes);
        return value;
    }
};

constexpr u64 alignment_for(u64 bytes) { return bytes % 16 ? bytes & (0 - bytes) : 16; }

// Neighbouring values, which move in as few instructions as their size allows.
template <class T, int N> struct alignas(alignment_for(sizeof(T) * N)) Items {
    T at[N];
};

// Up to four flags, one a byte as in a bitmap.
template <int N> constexpr u32 ALL = 0x01010101u >> 8 * (4 - N);

LACUNA_FN u32 flag(int item) { return 1u << 8 * item; }

// Its arrays may be the target's, so they are not read through the read-only cache.
struct Operand {
    StoreView view;
    Link link;
    // Every entry's value, if the view has no values.
    Constant constant;

    template <int N> LACUNA_FN u32 held(u64 slot) const {
        if (slot == ABSENT || !view.present) {
            return slot == ABSENT ? 0 : ALL<N>;
        }
        return N == 1 ? view.present[slot] : *reinterpret_cast<const u32 *>(view.present + slot);
    }

    template <class T, int N> LACUNA_FN Items<T, N> values(u64 slot, bool is_wanted) const {
        if (view.values && is_wanted) {
            return *reinterpret_cast<const Items<T, N> *>(static_cast<const T *>(view.values) + slot);
        }
        Items<T, N> items;
#pragma unroll
        for (int item = 0; item < N; item++) {
            items.at[item] = constant.as<T>();
        }
        return items;
    }
};

struct Mask {
    Operand entries;
    // The bits of a word of a value that tell it from zero, which a float's sign does not.
    u64 telling_bits;
    // 0 for a structural mask.
    u32 value_size;
    u32 complement;

    LACUNA_FN bool is_true(u64 slot) const {
        const void *values = entries.view.values;
        const u64 *words = static_cast<const u64 *>(values);
        return telling_bits & (value_size == 1   ? static_cast<const u8 *>(values)[slot]
                               : value_size == 2 ? static_cast<const u16 *>(values)[slot]
                               : value_size == 4 ? static_cast<const u32 *>(values)[slot]
                               : value_size == 8 ? words[slot]
                                                 : words[2 * slot] | words[2 * slot + 1]);
    }

    template <int N> LACUNA_FN u32 allowed(u64 slot) const {
        u32 set = entries.held<N>(slot);
        if (value_size && set) {
#pragma unroll 1
            for (int item = 0; item < N; item++) {
                set ^= (set & flag(item)) && !is_true(slot + item) ? flag(item) : 0;
            }
        }
        return complement ? set ^ ALL<N> : set;
    }
};

// An array is null if it is not to be written. One that is `in_place` already holds what the old entries give it.
struct Target {
    u8 *present;
    Out *values;
    u32 present_in_place, values_in_place;
};

struct Step {
    Operand old, left, right;
    Mask mask;
    // What UNITE_FILLED puts in place of a missing operand.
    Constant left_fill, right_fill;
    Target target;
    // Null unless the change in the number of entries is wanted.
    Tally tally;
    u64 minors;
    u32 unites, replace, accumulates, flipped;
};

struct Slots {
    u64 old, left, right, mask, target;
};

// Gives T's value at one place, and says whether it has one there.
LACUNA_FN bool make_term(const Step &step, bool has_left, Left left, bool has_right, Right right, u64 major, u64 minor,
                         Term &term) {
#if RULE == COPY
    term = left;
#else
    typedef Operator::X X;
    typedef Operator::Y Y;
    const X x = RULE == UNITE_FILLED && !has_left ? step.left_fill.as<X>() : Operator::x_from(left);
    const Y y = RULE == UNITE_FILLED && !has_right ? step.right_fill.as<Y>() : Operator::y_from(right);
    const i64 i = step.flipped ? minor : major, j = step.flipped ? major : minor;
#if RULE == SELECT
    term = left;
    return lacuna::cast<bool>(Operator::apply(x, y, i, j));
#elif RULE == UNITE
    term = !has_right ? lacuna::cast<Term>(left) : !has_left ? lacuna::cast<Term>(right) : Operator::apply(x, y, i, j);
#else
    term = Operator::apply(x, y, i, j);
#endif
#endif
    return true;
}

LACUNA_FN Out accumulate([[maybe_unused]] Out old, Term term) {
#if ACCUMULATES
    return lacuna::cast<Out>(Accumulator::apply(Accumulator::x_from(old), Accumulator::y_from(term), 0, 0));
#else
    return lacuna::cast<Out>(term);
#endif
}

// Updates N places from (major, minor) on, and returns how many entries the target gains.
template <int N> LACUNA_FN int update(const Step &step, const Slots &slots, u64 major, u64 minor) {
    const u32 had = step.old.held<N>(slots.old), allowed = step.mask.allowed<N>(slots.mask);
    const u32 in_left = step.left.held<N>(slots.left), in_right = step.right.held<N>(slots.right);
    const u32 kept = had & ((step.accumulates ? allowed : 0) | (step.replace ? 0 : ~allowed));
    u32 made = allowed & (step.unites ? in_left | in_right : in_left & in_right);

    const Target &target = step.target;
    const bool writes_values = target.values && (target.values_in_place ? made : made | kept);
    if (writes_values || (RULE == SELECT && made)) {
        const Items<Left, N> left = step.left.values<Left, N>(slots.left, made & in_left);
        const Items<Right, N> right = step.right.values<Right, N>(slots.right, made & in_right);
        Items<Out, N> out = step.old.values<Out, N>(slots.old, writes_values && kept);
#pragma unroll
        for (int item = 0; item < N; item++, minor++) {
            if (POSITIONAL && minor == step.minors) {
                major++;
                minor = 0;
            }
            const u32 own = flag(item);
            Term term;
            if (!(made & own) ||
                !make_term(step, in_left & own, left.at[item], in_right & own, right.at[item], major, minor, term)) {
                made &= ~own;
                continue;
            }
            out.at[item] = kept & own ? accumulate(out.at[item], term) : lacuna::cast<Out>(term);
        }
        if (writes_values) {
            *reinterpret_cast<Items<Out, N> *>(target.values + slots.target) = out;
        }
    }

    const u32 before = target.present_in_place ? had : 0, now = made | kept;
    if (target.present && (!target.present_in_place || now != before)) {
        if constexpr (N == 1) {
            target.present[slots.target] = now;
        } else {
            *reinterpret_cast<u32 *>(target.present + slots.target) = now;
        }
    }
    return count_bits(now) - count_bits(before);
}
