// The sum of a store's values, as one partial sum per block. The prelude adds Stored and BITMAP.

struct ReduceArguments {
    const Stored *values;
    const u8 *present;
    u64 positions;
    // Set once any thread reaches the terminal value.
    u32 *stop;
    Z *sums;
    u8 *found;
};

constexpr int PACK = 16 % sizeof(Stored) ? 1 : 16 / sizeof(Stored);
constexpr int PACKS_IN_FLIGHT = 4;
// Every warp reads the flag from the same cache line, so it must be read seldom.
constexpr int ROUNDS_PER_LOOK = 8;

// Adds PACKS packs, `stride` packs apart.
template <int PACKS> LACUNA_FN void include_packs(const ReduceArguments &a, u64 first, u64 stride, Fold &sum) {
    Pack<Stored, PACK> values[PACKS];
    Pack<u8, PACK> present[PACKS] = {};
#pragma unroll
    for (int pack = 0; pack < PACKS; pack++) {
        const u64 position = (first + pack * stride) * PACK;
        values[pack] = load_pack<PACK>(a.values + position);
        if constexpr (BITMAP) {
            present[pack] = load_pack<PACK>(a.present + position);
        }
    }
#pragma unroll
    for (int pack = 0; pack < PACKS; pack++) {
#pragma unroll
        for (int item = 0; item < PACK; item++) {
            if (!BITMAP || present[pack].at[item]) {
                sum.include(lacuna::cast<Z>(values[pack].at[item]));
            }
        }
    }
}

LACUNA_FN Fold sum_own_share(const ReduceArguments &a) {
    Fold sum = {};
    const u64 packs = a.positions / PACK, stride = global_threads();
    const u64 leftover = packs * PACK + global_thread();
    if (leftover < a.positions && (!BITMAP || a.present[leftover])) {
        sum.include(lacuna::cast<Z>(a.values[leftover]));
    }
    u64 pack = global_thread();
    for (int round = 0; pack + (PACKS_IN_FLIGHT - 1) * stride < packs; round++) {
        include_packs<PACKS_IN_FLIGHT>(a, pack, stride, sum);
        pack += PACKS_IN_FLIGHT * stride;
        if constexpr (HAS_TERMINAL) {
            if (sum.is_final() || (round % ROUNDS_PER_LOOK == 1 && *static_cast<volatile u32 *>(a.stop))) {
                return sum;
            }
        }
    }
    for (; pack < packs; pack += stride) {
        include_packs<1>(a, pack, stride, sum);
    }
    return sum;
}

LACUNA_KERNEL(THREADS) reduce(ReduceArguments a) {
    constexpr int WARPS = THREADS / LANES;
    LACUNA_SHARED Fold warp_sums[WARPS];
    Fold sum = sum_own_share(a);
    if constexpr (HAS_TERMINAL) {
        if (sum.is_final() && !*static_cast<volatile u32 *>(a.stop)) {
            *static_cast<volatile u32 *>(a.stop) = 1;
        }
    }
    sum = sum_lanes(sum, LANES);
    if (lane_id() == 0) {
        warp_sums[warp_id()] = sum;
    }
    sync_block();
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < WARPS; warp++) {
            sum.merge(warp_sums[warp]);
        }
        a.sums[blockIdx.x] = sum.value;
        a.found[blockIdx.x] = sum.found;
    }
}
