// Partial sums in a monoid. The prelude gives Z, add(x, y), HAS_TERMINAL and is_terminal(z).

// A sum that may have no terms yet. Its first term is copied, as not every identity is exact for NaN and infinity.
struct Fold {
    Z value;
    u32 found;

    LACUNA_FN void include(Z term) {
        value = found ? add(value, term) : term;
        found = 1;
    }

    LACUNA_FN void merge(const Fold &other) {
        if (other.found) {
            include(other.value);
        }
    }

    LACUNA_FN bool is_final() const { return found && is_terminal(value); }
    template <class Send> LACUNA_FN Fold sent(Send send) const { return {send(value), send(found)}; }
};

// The sum over each aligned group of `width` lanes, in the group's first lane.
template <class Sum> LACUNA_FN Sum sum_lanes(Sum sum, int width) {
    for (int distance = width / 2; distance > 0; distance /= 2) {
        sum.merge(sum.sent([=](auto part) { return shuffle_xor(part, distance); }));
    }
    return sum;
}
