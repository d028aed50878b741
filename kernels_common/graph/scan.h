// Prefix sums across a warp, and across a block of THREADS threads.

// The sum of this lane's number and those of the lanes below.
LACUNA_FN u64 scan_lanes(u64 number) {
    for (int distance = 1; distance < LANES; distance *= 2) {
        const u64 lower = shuffle_up(number, distance);
        number += lane_id() >= distance ? lower : 0;
    }
    return number;
}

struct BlockScan {
    u64 before, total;
};

// The sum of the earlier threads' numbers, and of the whole block's.
LACUNA_FN BlockScan scan_block(u64 number) {
    constexpr int WARPS = THREADS / LANES;
    LACUNA_SHARED u64 warp_totals[WARPS];
    const u64 through = scan_lanes(number);
    if (lane_id() == LANES - 1) {
        warp_totals[warp_id()] = through;
    }
    sync_block();
    BlockScan scan = {through - number, 0};
    for (int warp = 0; warp < WARPS; warp++) {
        scan.before += warp < warp_id() ? warp_totals[warp] : 0;
        scan.total += warp_totals[warp];
    }
    sync_block();
    return scan;
}
