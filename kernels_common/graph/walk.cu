// The masked product one dot at a time, for any formats. Dots too long for a warp are cut into pieces.

LACUNA_FN Dot dot_at(const Product &product, u64 place) {
    const u64 vector = product.places.vector_at(place);
    const u64 i = product.places.major(vector), j = product.places.minor(vector, place);
    return trimmed(product, {Coordinates::of(i, j), product.left.vector(i), product.right.vector(j)});
}

struct WalkArguments {
    Product product;
    Pieces pieces;
    // The places that a warp takes at a time; at most LANES.
    u64 batch;
};

LACUNA_KERNEL(THREADS, WALK_BLOCKS) walk_dots(WalkArguments a) {
    // Where one of the first terms usually ends a dot, each lane tries those by itself.
    constexpr Index TRIAL_STEPS = 8;
    constexpr bool TRIES_FIRST = (LEFT_DENSE || RIGHT_DENSE) && STOPS_EARLY && (FIRST_TERM_DECIDES || sizeof(Z) == 1);
    const Product &product = a.product;
    for (u64 first = global_warp() * a.batch; first < product.place_count; first += global_warps() * a.batch) {
        const u64 place = first + lane_id();
        const bool is_wanted = u64(lane_id()) < a.batch && place < product.place_count && product.places.has(place);
        Dot dot = is_wanted ? dot_at(product, place) : Dot{};
        Sum sum = {};
        if constexpr (TRIES_FIRST) {
            sum = walk(product, dot, {0}, 0, lesser(dot.length(), TRIAL_STEPS));
            dot = sum.is_final() || dot.length() <= TRIAL_STEPS ? Dot{} : dot;
        }
        if (a.pieces.take(place, dot.length())) {
            dot = {};
            sum = {};
        }
        walk_all(product, dot, sum);
        product.write(place, sum);
    }
}

// The sum of one piece of a dot, in the first lane.
LACUNA_FN Sum walk_piece(const Product &product, const Piece &piece, u64 slot) {
    Dot dot = dot_at(product, piece.job);
    Span steps = piece.part(slot, dot.length());
    if constexpr (!LEFT_DENSE && !RIGHT_DENSE) {
        // As a dot of its own, the piece searches only its own stretch of the other vector.
        const Span part = {dot.walked().begin + steps.begin, steps.count};
        dot = trimmed(product, dot.walks_left() ? Dot{dot, part, dot.right} : Dot{dot, dot.left, part});
        steps = {0, dot.length()};
    }
    return sum_lanes(walk(product, dot, {WARP_BITS}, steps.begin, steps.end()), LANES);
}

// The warp that ends a dot's last piece adds them up, always in the same order.
LACUNA_KERNEL(THREADS, WALK_BLOCKS) walk_pieces(WalkArguments a) {
    a.pieces.for_each([&](const Piece &piece, u64 slot) {
        Sum sum = walk_piece(a.product, piece, slot);
        if (piece.count > 1) {
            Piece *all = a.pieces.list + piece.first;
            u32 done = 0;
            if (lane_id() == 0) {
                a.pieces.list[slot].sum = sum;
                fence_device();
                done = atomic_add(&all->done, 1) + 1;
            }
            if (shuffle(done, 0) < piece.count) {
                return;
            }
            sync_lanes();
            fence_device();
            sum = {};
            for (u32 other = lane_id(); other < piece.count; other += LANES) {
                sum.merge(all[other].sum);
            }
            sum = sum_lanes(sum, LANES);
        }
        if (lane_id() == 0) {
            a.product.write(piece.job, sum);
        }
    });
}
