// Dots of a left and a right vector, for kernels that hold neither.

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

constexpr int DENSE_STEPS = 4, STEPS_IN_FLIGHT = LEFT_DENSE || RIGHT_DENSE ? DENSE_STEPS : 1;

// Adds the terms at several steps of a walk against a dense vector. Each kind of load is issued for all of the steps
// before any is needed: a step past the end repeats the first, and is then dropped.
LACUNA_FN void dense_steps(const Product &product, const Dot &dot, Index first, Index end, Index stride, Sum &sum) {
    Index keys[STEPS_IN_FLIGHT] = {};
    bool exists[STEPS_IN_FLIGHT];
    LeftValue left_values[STEPS_IN_FLIGHT] = {};
    RightValue right_values[STEPS_IN_FLIGHT] = {};
    const auto step_of = [=](int turn) { return first + turn * stride < end ? first + turn * stride : first; };
    const auto left_at = [&](int turn) { return dot.left.begin + (LEFT_DENSE ? keys[turn] : step_of(turn)); };
    const auto right_at = [&](int turn) { return dot.right.begin + (RIGHT_DENSE ? keys[turn] : step_of(turn)); };
#pragma unroll
    for (int turn = 0; turn < STEPS_IN_FLIGHT; turn++) {
        keys[turn] = !LEFT_DENSE    ? product.left.keys()[left_at(turn)]
                     : !RIGHT_DENSE ? product.right.keys()[right_at(turn)]
                                    : step_of(turn);
    }
#pragma unroll
    for (int turn = 0; turn < STEPS_IN_FLIGHT; turn++) {
        const bool is_inside = first + turn * stride < end;
        exists[turn] = is_inside & product.left.has(left_at(turn)) & product.right.has(right_at(turn));
    }
#pragma unroll
    for (int turn = 0; turn < STEPS_IN_FLIGHT; turn++) {
        if (exists[turn]) {
            left_values[turn] = product.left.value(left_at(turn));
            right_values[turn] = product.right.value(right_at(turn));
        }
    }
#pragma unroll
    for (int turn = 0; turn < STEPS_IN_FLIGHT; turn++) {
        if (exists[turn]) {
            sum.include(dot.term(left_values[turn], right_values[turn], keys[turn]));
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
    constexpr u32 LANE_LIMIT = 8, GROUP_LIMIT = 128, GROUP_BITS = 3;
    share_by_length({LANE_LIMIT, GROUP_LIMIT, GROUP_BITS}, own.length(), own, sum,
                    [&](const Dot &dot, Group group) { return walk(product, dot, group, 0, dot.length()); });
}
