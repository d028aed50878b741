// A warp or a whole block, for code that serves both.

struct WarpTeam {
    static constexpr int SIZE = LANES;
    static LACUNA_FN int member() { return lane_id(); }
    static LACUNA_FN void sync() { sync_lanes(); }

    static LACUNA_FN BlockScan scan(u64 number) {
        const u64 through = scan_lanes(number);
        return {through - number, shuffle(through, LANES - 1)};
    }
};

template <int BLOCK_THREADS> struct BlockTeam {
    static constexpr int SIZE = BLOCK_THREADS;
    static LACUNA_FN int member() { return threadIdx.x; }
    static LACUNA_FN void sync() { sync_block(); }

    static LACUNA_FN BlockScan scan(u64 number) {
        static_assert(BLOCK_THREADS == THREADS, "scan_block assumes this");
        return scan_block(number);
    }
};
