// Dots computed by groups of lanes. Each lane sets one dot up, and then the warp shares the dots out.

// 2^bits neighbouring lanes that work on one dot.
struct Group {
    int bits;

    LACUNA_FN int width() const { return 1 << bits; }
    LACUNA_FN int member() const { return lane_id() & (width() - 1); }
    LACUNA_FN bool any(bool vote) const {
        return ballot(vote) & (ALL_LANES >> (LANES - width()) << (lane_id() - member()));
    }
};

constexpr int WARP_BITS = LANES == 64 ? 6 : 5;

// Calls `step(at)` for `at` from `first` below `end`, `stride` apart, until a sum in the group is final.
template <class Step>
LACUNA_FN void step_until_final(Group group, const Sum &sum, Index first, Index end, Index stride, Step step) {
    for (Index at = first; STOPS_EARLY ? any_lane(at < end) : at < end; at += stride) {
        if (at < end) {
            step(at);
        }
        if constexpr (STOPS_EARLY) {
            end = group.any(sum.is_final()) ? 0 : end;
        }
    }
}

// Has groups run `work(job)` for the `own` job of each lane that wants it, and gives that lane the sum.
// A group with nothing to do gets an empty job.
template <class Job, class Work>
LACUNA_FN void share_out(bool wanted, const Job &own, Group group, Sum &own_sum, Work work) {
    const int groups = LANES >> group.bits;
    for (lane_mask pending = ballot(wanted); pending;) {
        const int first = first_lane(pending), owner = first + (lane_id() >> group.bits);
        const Job offered = shuffle(own, owner);
        const bool is_offered = owner < LANES && (pending >> owner & 1);
        Sum sum = work(is_offered ? offered : Job{});
        if (any_lane(sum.found)) {
            const int turn = lane_id() - first, leader = turn * group.width() & (LANES - 1);
            sum = sum_lanes(sum, group.width()).sent([=](auto part) { return shuffle(part, leader); });
            if (wanted && turn >= 0 && turn < groups) {
                own_sum = sum;
            }
        }
        pending = first + groups < LANES ? pending & ALL_LANES << (first + groups) : 0;
    }
}

// A dot that is computed by walking along one vector and looking each index up in the other.
struct Dot : Coordinates {
    Span left, right;

    LACUNA_FN bool walks_left() const {
        return LEFT_DENSE || RIGHT_DENSE ? RIGHT_DENSE : left.count <= right.count;
    }

    LACUNA_FN Span walked() const { return walks_left() ? left : right; }
    LACUNA_FN Index length() const { return walked().count; }
};

// The part of `span` whose indices are within the range of those of the non-empty `other`.
LACUNA_FN Span overlap(Keys keys, Span span, Keys other_keys, Span other) {
    const Index begin = lower_bound(keys, span.begin, span.end(), other_keys[other.begin]);
    return {begin, lower_bound(keys, begin, span.end(), other_keys[other.end() - 1] + 1) - begin};
}

// Leaves out of long sparse vectors the entries that cannot meet.
LACUNA_FN Dot trimmed(const Product &product, Dot dot) {
    constexpr Index WORTH_TRIMMING = 32;
    if (!LEFT_DENSE && !RIGHT_DENSE && dot.length() >= WORTH_TRIMMING) {
        dot.left = overlap(product.left.keys(), dot.left, product.right.keys(), dot.right);
        dot.right = dot.left.count ? overlap(product.right.keys(), dot.right, product.left.keys(), dot.left) : Span{};
    }
    return dot;
}

// Adds the term, if any, at one step of a walk between sparse vectors.
LACUNA_FN void search_step(const Product &product, const Dot &dot, Index step, Sum &sum) {
    const bool walks_left = dot.walks_left();
    const Keys walked_keys = walks_left ? product.left.keys() : product.right.keys();
    const Keys other_keys = walks_left ? product.right.keys() : product.left.keys();
    const Span other = walks_left ? dot.right : dot.left;
    const Index at = dot.walked().begin + step, k = walked_keys[at];
    const Index match = lower_bound(other_keys, other.begin, other.end() - 1, k);
    if (other_keys[match] == k) {
        sum.include(product.term(dot, walks_left ? at : match, walks_left ? match : at, k));
    }
}

constexpr int STEPS_IN_FLIGHT = LEFT_DENSE || RIGHT_DENSE ? 4 : 1;

// Adds the terms at several steps of a walk against a dense vector. The loads have no branches between them, so
// that they overlap: a step past the end repeats the first, and its term is dropped.
LACUNA_FN void dense_steps(const Product &product, const Dot &dot, Index first, Index end, Index stride, Sum &sum) {
    Z terms[STEPS_IN_FLIGHT];
    bool exists[STEPS_IN_FLIGHT];
#pragma unroll
    for (int turn = 0; turn < STEPS_IN_FLIGHT; turn++) {
        const bool is_inside = first + turn * stride < end;
        const Index step = is_inside ? first + turn * stride : first;
        const Index k = !LEFT_DENSE    ? product.left.keys()[dot.left.begin + step]
                        : !RIGHT_DENSE ? product.right.keys()[dot.right.begin + step]
                                       : step;
        const Index left = dot.left.begin + (LEFT_DENSE ? k : step), right = dot.right.begin + (RIGHT_DENSE ? k : step);
        exists[turn] = is_inside & product.left.has(left) & product.right.has(right);
        terms[turn] = product.term(dot, left, right, k);
    }
#pragma unroll
    for (int turn = 0; turn < STEPS_IN_FLIGHT; turn++) {
        if (exists[turn]) {
            sum.include(terms[turn]);
        }
    }
}

// This lane's part of the terms that steps [first, end) of the walk give.
LACUNA_FN Sum walk(const Product &product, const Dot &dot, Group group, Index first, Index end) {
    Sum sum = {};
    step_until_final(group, sum, first + group.member(), end, STEPS_IN_FLIGHT * group.width(), [&](Index step) {
        if constexpr (LEFT_DENSE || RIGHT_DENSE) {
            dense_steps(product, dot, step, end, group.width(), sum);
        } else {
            search_step(product, dot, step, sum);
        }
    });
    return sum;
}

// Computes each lane's dot into its `sum`, with a lane, a group or the warp, by length. Empty dots leave it alone.
LACUNA_FN void walk_all(const Product &product, const Dot &own, Sum &sum) {
    constexpr Index LANE_LIMIT = 8, GROUP_LIMIT = 128;
    constexpr int GROUP_BITS = 3;
    const Index length = own.length();
    const int own_bits = length <= LANE_LIMIT ? 0 : length <= GROUP_LIMIT ? GROUP_BITS : WARP_BITS;
    for (lane_mask pending = ballot(length > 0); pending;) {
        const Group group = {shuffle(own_bits, first_lane(pending))};
        const bool wanted = length > 0 && own_bits == group.bits;
        share_out(wanted, own, group, sum, [&](const Dot &dot) { return walk(product, dot, group, 0, dot.length()); });
        pending &= ~ballot(wanted);
    }
}
