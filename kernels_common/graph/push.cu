// A product with few rows, into a bitmap: each entry left(i,k) adds its products with right(k,:) to row i.

// An entry of the left operand, and the part of the right operand's vector that is to be multiplied by it.
struct Ray {
    u64 i;
    Index k, left;
    Span right;
};

LACUNA_FN Ray ray_at(const Product &product, u64 position) {
    const StoreView &left = product.left.store;
    const u64 vector = left.vector_at(position), k = left.minor(vector, position);
    return {left.major(vector), Index(k), Index(position), product.right.vector(k)};
}

LACUNA_FN void push(const Product &product, const Ray &ray, Group group) {
    constexpr int IN_FLIGHT = 4;
    for (Index first = group.member(); first < ray.right.count; first += IN_FLIGHT * group.width()) {
        u64 places[IN_FLIGHT];
        Z terms[IN_FLIGHT];
        bool is_wanted[IN_FLIGHT];
#pragma unroll
        for (int turn = 0; turn < IN_FLIGHT; turn++) {
            // A step past the end repeats the first, so that no branch comes between the loads.
            const bool is_inside = first + turn * group.width() < ray.right.count;
            const Index right = ray.right.begin + first + (is_inside ? turn * group.width() : 0);
            const Index j = product.right.keys()[right];
            places[turn] = ray.i * product.places.minors + j;
            is_wanted[turn] = is_inside & product.places.has(places[turn]);
            terms[turn] = product.term(Coordinates::of(ray.i, j), ray.left, right, ray.k);
        }
#pragma unroll
        for (int turn = 0; turn < IN_FLIGHT; turn++) {
            if (is_wanted[turn]) {
                product.found[places[turn]] = 1;
                if (product.values) {
                    accumulate(product.values + places[turn], terms[turn]);
                }
            }
        }
    }
}

struct PushArguments {
    Product product;
    Pieces pieces;
    // The left operand's positions, and how many of them a warp takes at a time.
    u64 positions, batch;
};

LACUNA_KERNEL(THREADS) push_entries(PushArguments a) {
    constexpr Tiers TIERS = {4, 64, 3};
    const Product &product = a.product;
    for (u64 first = global_warp() * a.batch; first < a.positions; first += global_warps() * a.batch) {
        const u64 position = first + lane_id();
        Ray own = {};
        if (u64(lane_id()) < a.batch && position < a.positions && product.left.store.has(position)) {
            own = ray_at(product, position);
            own.right.count = a.pieces.take(position, own.right.count) ? 0 : own.right.count;
        }
        Sum unused = {};
        share_by_length(TIERS, own.right.count, own, unused, [&](const Ray &ray, Group group) {
            push(product, ray, group);
            return Sum{};
        });
    }
}

LACUNA_KERNEL(THREADS) push_pieces(PushArguments a) {
    a.pieces.for_each([&](const Piece &piece, u64 slot) {
        Ray ray = ray_at(a.product, piece.job);
        const Span part = piece.part(slot, ray.right.count);
        ray.right = {ray.right.begin + part.begin, part.count};
        push(a.product, ray, {WARP_BITS});
    });
}
