// The masked product one dot at a time, for any formats. Dots too long for a warp are cut into pieces.

LACUNA_FN Dot dot_at(const Product &product, u64 place) {
    const u64 vector = product.places.vector_at(place);
    const u64 i = product.places.major(vector), j = product.places.minor(vector, place);
    return trimmed(product, {Coordinates::of(i, j), product.left.vector(i), product.right.vector(j)});
}

struct WalkArguments {
    Product product;
    LongDots long_dots;
    // The places that a warp takes at a time; at most LANES.
    u64 batch;
};

LACUNA_KERNEL(THREADS) walk_dots(WalkArguments a) {
    const Product &product = a.product;
    for (u64 first = global_warp() * a.batch; first < product.place_count; first += global_warps() * a.batch) {
        const u64 place = first + lane_id();
        Dot dot = {};
        if (u64(lane_id()) < a.batch && place < product.place_count && product.places.has(place)) {
            dot = dot_at(product, place);
            dot = a.long_dots.take(place, dot.length()) ? Dot{} : dot;
        }
        Sum sum = {};
        walk_all(product, dot, sum);
        product.write(place, sum);
    }
}

struct PieceArguments {
    Product product;
    const u64 *places;
    u64 dots, pieces_per_dot;
    Sum *piece_sums;
};
static_assert(sizeof(Sum) <= SUM_BYTES, "the host allocates the pieces' sums");

LACUNA_KERNEL(THREADS) walk_pieces(PieceArguments a) {
    constexpr u64 SHORTEST_PIECE = 4 * LANES;
    for (u64 piece = global_warp(); piece < a.dots * a.pieces_per_dot; piece += global_warps()) {
        Dot dot = dot_at(a.product, a.places[piece / a.pieces_per_dot]);
        const u64 length = dot.length(), steps = greater(divide_up(length, a.pieces_per_dot), SHORTEST_PIECE);
        Index first = Index(lesser(piece % a.pieces_per_dot * steps, length));
        Index end = Index(lesser(first + steps, length));
        if constexpr (!LEFT_DENSE && !RIGHT_DENSE) {
            // As a dot of its own, the piece searches only its own stretch of the other vector.
            const Span part = {dot.walked().begin + first, end - first};
            dot = trimmed(a.product, dot.walks_left() ? Dot{dot, part, dot.right} : Dot{dot, dot.left, part});
            first = 0;
            end = dot.length();
        }
        const Sum sum = sum_lanes(walk(a.product, dot, {WARP_BITS}, first, end), LANES);
        if (lane_id() == 0) {
            a.piece_sums[piece] = sum;
        }
    }
}

LACUNA_KERNEL(THREADS) join_pieces(PieceArguments a) {
    for (u64 dot = global_warp(); dot < a.dots; dot += global_warps()) {
        Sum sum = {};
        for (u64 piece = lane_id(); piece < a.pieces_per_dot; piece += LANES) {
            sum.merge(a.piece_sums[dot * a.pieces_per_dot + piece]);
        }
        sum = sum_lanes(sum, LANES);
        if (lane_id() == 0) {
            a.product.write(a.places[dot], sum);
        }
    }
}
