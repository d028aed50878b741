// One pass of a stable radix sort. Blocks count the digits of their tiles; after a scan of the counts they order
// each tile in shared memory, so that equal digits leave as one contiguous write.

constexpr int DIGITS = 1 << DIGIT_BITS, WARPS = THREADS / LANES, ROUNDS = TILE / THREADS;
static_assert(DIGITS == THREADS, "each thread looks after one digit");

struct SortArguments {
    Integers keys;
    u64 count, tiles, shift;
    // For each digit, a number for each tile.
    u64 *starts;
    Move moves[3];

    LACUNA_FN u32 digit(u64 position) const { return keys[position] >> shift & (DIGITS - 1); }
};

LACUNA_KERNEL(THREADS) count_digits(SortArguments a) {
    LACUNA_SHARED u32 counts[DIGITS];
    for (u64 tile = blockIdx.x; tile < a.tiles; tile += gridDim.x) {
        counts[threadIdx.x] = 0;
        sync_block();
        const u64 end = lesser((tile + 1) * TILE, a.count);
        for (u64 position = tile * TILE + threadIdx.x; position < end; position += THREADS) {
            atomic_add(&counts[a.digit(position)], 1);
        }
        sync_block();
        a.starts[threadIdx.x * a.tiles + tile] = counts[threadIdx.x];
    }
}

// How many earlier items of this warp have the same digit, given and updating the warp's counts so far.
LACUNA_FN u32 rank_in_warp(bool has_item, u32 digit, u32 *counts) {
    lane_mask peers = ballot(has_item);
#pragma unroll
    for (int bit = 0; bit < DIGIT_BITS; bit++) {
        const lane_mask set = ballot(digit >> bit & 1);
        peers &= digit >> bit & 1 ? set : ~set;
    }
    const u32 rank = counts[digit] + count_lanes(peers & lanes_below());
    sync_lanes();
    if (has_item && peers >> lane_id() == 1) {
        counts[digit] = rank + 1;
    }
    sync_lanes();
    return rank;
}

LACUNA_KERNEL(THREADS) move_by_digit(SortArguments a) {
    LACUNA_SHARED u32 warp_starts[WARPS][DIGITS];
    // Where the tile's first item would go, if it had this digit.
    LACUNA_SHARED u64 origins[DIGITS];
    // Each item's number in the tile, times DIGITS, plus its digit.
    LACUNA_SHARED u32 sorted[TILE];
    for (u64 tile = blockIdx.x; tile < a.tiles; tile += gridDim.x) {
        const u64 first = tile * TILE;
        const u32 items = u32(lesser(a.count - first, TILE)), warp_first = warp_id() * ROUNDS * LANES;
        u32 *own_starts = warp_starts[warp_id()];
        for (int digit = lane_id(); digit < DIGITS; digit += LANES) {
            own_starts[digit] = 0;
        }
        sync_lanes();

        // The digit, and then also its rank in the warp, times DIGITS.
        u32 ranked[ROUNDS];
#pragma unroll
        for (int round = 0; round < ROUNDS; round++) {
            const u32 item = warp_first + round * LANES + lane_id();
            ranked[round] = item < items ? a.digit(first + item) : 0;
        }
#pragma unroll
        for (int round = 0; round < ROUNDS; round++) {
            const u32 round_first = warp_first + round * LANES;
            if (round_first < items) {
                ranked[round] += DIGITS * rank_in_warp(round_first + lane_id() < items, ranked[round], own_starts);
            }
        }
        sync_block();

        u32 total = 0;
        for (const auto &counts : warp_starts) {
            total += counts[threadIdx.x];
        }
        u32 start = u32(scan_block(total).before);
        origins[threadIdx.x] = a.starts[threadIdx.x * a.tiles + tile] - start;
        for (auto &counts : warp_starts) {
            const u32 count = counts[threadIdx.x];
            counts[threadIdx.x] = start;
            start += count;
        }
        sync_block();

#pragma unroll
        for (int round = 0; round < ROUNDS; round++) {
            const u32 item = warp_first + round * LANES + lane_id(), digit = ranked[round] % DIGITS;
            if (item < items) {
                sorted[own_starts[digit] + ranked[round] / DIGITS] = item * DIGITS + digit;
            }
        }
        sync_block();

#pragma unroll
        for (const Move &move : a.moves) {
            for (u32 item = threadIdx.x; item < items; item += THREADS) {
                move.element(origins[sorted[item] % DIGITS] + item, first + sorted[item] / DIGITS);
            }
        }
    }
}
