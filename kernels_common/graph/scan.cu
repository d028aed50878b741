// Exclusive prefix sums in place. Each block owns one stretch: first it totals it, then it scans it.

struct ScanArguments {
    // `count` numbers, and room after them for their total.
    u64 *numbers;
    u64 count, stretch;
    u64 *stretch_totals;
};

LACUNA_FN u64 total_of(const u64 *numbers, u64 begin, u64 end) {
    u64 sum = 0;
    for (u64 at = begin + threadIdx.x; at < end; at += THREADS) {
        sum += numbers[at];
    }
    return scan_block(sum).total;
}

LACUNA_KERNEL(THREADS) total_stretches(ScanArguments a) {
    const u64 begin = blockIdx.x * a.stretch;
    const u64 total = total_of(a.numbers, begin, lesser(begin + a.stretch, a.count));
    if (threadIdx.x == 0) {
        a.stretch_totals[blockIdx.x] = total;
    }
}

LACUNA_KERNEL(THREADS) scan_stretches(ScanArguments a) {
    const u64 begin = blockIdx.x * a.stretch, end = lesser(begin + a.stretch, a.count);
    u64 carried = blockIdx.x ? total_of(a.stretch_totals, 0, blockIdx.x) : 0;
    for (u64 tile = begin; tile < end; tile += THREADS) {
        const u64 at = tile + threadIdx.x;
        const BlockScan scan = scan_block(at < end ? a.numbers[at] : 0);
        if (at < end) {
            a.numbers[at] = carried + scan.before;
        }
        carried += scan.total;
    }
    if (threadIdx.x == 0 && blockIdx.x == gridDim.x - 1) {
        a.numbers[a.count] = carried;
    }
}
