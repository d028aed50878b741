// A count that a kernel sends to the host as its last block ends. Mirrors src/device/tally.rs.

struct Tally {
    // The sum so far, above the number of blocks that have added to it. Zero between launches.
    u64 *counter;
    // In pinned host memory.
    u64 *report;

    // Every thread of a one-dimensional grid of fewer than 2^20 blocks must call this once. A block's sum must fit
    // in 32 bits, and the grid's in 44.
    LACUNA_FN void add(i32 amount) const {
        constexpr int BLOCK_BITS = 20, MOST_WARPS = 1024 / LANES;
        LACUNA_SHARED i32 warp_sums[MOST_WARPS];
        for (int distance = LANES / 2; distance > 0; distance /= 2) {
            amount += shuffle_xor(amount, distance);
        }
        if (lane_id() == 0) {
            warp_sums[warp_id()] = amount;
        }
        sync_block();
        if (threadIdx.x != 0) {
            return;
        }
#pragma unroll 1
        for (u32 warp = 1; warp < blockDim.x / LANES; warp++) {
            amount += warp_sums[warp];
        }
        const u64 share = (u64(i64(amount)) << BLOCK_BITS) + 1;
        const u64 sum = atomic_add(counter, share) + share;
        if (sum % (1 << BLOCK_BITS) == gridDim.x) {
            *counter = 0;
            *static_cast<volatile u64 *>(report) = sum;
        }
    }
};
