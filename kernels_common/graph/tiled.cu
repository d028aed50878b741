// The product of two bitmap or full operands into a bitmap. A block computes a square tile of places, staging
// DEPTH columns of each operand in shared memory; a thread holds a smaller square in registers.
// The prelude adds HAS_GAPS: whether either operand is a bitmap.

constexpr int SIDE = 16, OWN = TILE / SIDE, DEPTH = 16, WARPS = THREADS / LANES;
static_assert(SIDE * SIDE == THREADS && OWN * OWN <= 32, "the threads cover the tile, with a bit for each place");

template <class Value> struct Stage {
    // The padding spreads a vector's entries over the banks.
    Value values[DEPTH][TILE + 1];
    u8 present[DEPTH][TILE + 4];

    template <class Source> LACUNA_FN void load(const Source &operand, u64 first_vector, Index first_k) {
        for (int item = threadIdx.x; item < TILE * DEPTH; item += THREADS) {
            const int vector = item / DEPTH, step = item % DEPTH;
            const Index position = Index((first_vector + vector) * operand.store.minors) + first_k + step;
            const bool inside = first_vector + vector < operand.store.vectors && first_k + step < operand.store.minors;
            values[step][vector] = inside ? operand.value(position) : Value{};
            if constexpr (HAS_GAPS) {
                present[step][vector] = inside && operand.store.has(position);
            }
        }
    }
};

// A thread's places: OWN rows and OWN columns, SIDE apart.
struct OwnPlaces {
    u64 first_i, first_j;
    // A bit for each place that is inside the result and allowed.
    u32 wanted;
    Sum sums[OWN][OWN];

    static LACUNA_FN int row(int r) { return threadIdx.x / SIDE + r * SIDE; }
    static LACUNA_FN int column(int c) { return threadIdx.x % SIDE + c * SIDE; }

    // Calls `visit(i, j, r, c)` for each.
    template <class Visit> LACUNA_FN void each(Visit visit) const {
#pragma unroll
        for (int r = 0; r < OWN; r++) {
#pragma unroll
            for (int c = 0; c < OWN; c++) {
                visit(first_i + row(r), first_j + column(c), r, c);
            }
        }
    }

    LACUNA_FN bool wants(int r, int c) const { return wanted >> (r * OWN + c) & 1; }

    LACUNA_FN bool is_unfinished() const {
        bool unfinished = false;
        each([&](u64, u64, int r, int c) { unfinished |= wants(r, c) && !sums[r][c].is_final(); });
        return unfinished;
    }

    LACUNA_FN void include(const Stage<LeftValue> &left, const Stage<RightValue> &right, int step, Index k) {
        each([&](u64 i, u64 j, int r, int c) {
            if (!HAS_GAPS || (left.present[step][row(r)] & right.present[step][column(c)])) {
                const Coordinates at = Coordinates::of(i, j);
                sums[r][c].include(at.term(left.values[step][row(r)], right.values[step][column(c)], k));
            }
        });
    }
};

LACUNA_KERNEL(THREADS) tiled_dots(Product product) {
    LACUNA_SHARED Stage<LeftValue> left;
    LACUNA_SHARED Stage<RightValue> right;
    LACUNA_SHARED bool warp_is_unfinished[WARPS];
    const u64 rows = product.places.vectors, columns = product.places.minors;
    const u64 tiles_across = divide_up(columns, TILE);
    const Index depth = Index(product.left.store.minors);
    for (u64 tile = blockIdx.x; tile < divide_up(rows, TILE) * tiles_across; tile += gridDim.x) {
        OwnPlaces own = {tile / tiles_across * TILE, tile % tiles_across * TILE, 0, {}};
        own.each([&](u64 i, u64 j, int r, int c) {
            own.wanted |= u32(i < rows && j < columns && product.places.has(i * columns + j)) << (r * OWN + c);
        });
        for (Index first_k = 0; first_k < depth; first_k += DEPTH) {
            const bool unfinished = any_lane(own.is_unfinished());
            sync_block();
            left.load(product.left, own.first_i, first_k);
            right.load(product.right, own.first_j, first_k);
            if (lane_id() == 0) {
                warp_is_unfinished[warp_id()] = unfinished;
            }
            sync_block();
            bool tile_is_unfinished = false;
            for (bool flag : warp_is_unfinished) {
                tile_is_unfinished |= flag;
            }
            if (!tile_is_unfinished) {
                break;
            }
            // Apart from the loop, so that with no gaps the compiler knows that every later term has one before it.
            own.include(left, right, 0, first_k);
            const int steps = int(lesser(depth - first_k, DEPTH));
#pragma unroll 3
            for (int step = 1; step < steps; step++) {
                own.include(left, right, step, first_k + step);
            }
        }
        own.each([&](u64 i, u64 j, int r, int c) {
            if (own.wants(r, c)) {
                product.write(i * columns + j, own.sums[r][c]);
            }
        });
    }
}
