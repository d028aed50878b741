// The product of sparse operands row by row, in two passes: one counts each row's entries and one writes them.
// No memory is needed for the terms. Warps take the rows with few terms, and list the others for blocks.

constexpr int WARP_TERMS = 128, BLOCK_TERMS = sizeof(Z) > 8 ? 1024 : 2048;

LACUNA_KERNEL(THREADS) saxpy_by_warps(SaxpyArguments a) {
    constexpr int WARPS = THREADS / LANES;
    // Rows with more terms or entries than these start first.
    constexpr u64 MANY_TERMS = 1 << 16, MANY_ENTRIES = 1024;
    LACUNA_SHARED Turn<WarpTeam> turns[WARPS];
    LACUNA_SHARED SortMemory<WARP_TERMS> memories[WARPS];
    const u64 vectors = a.product.left.store.vectors;
    if (a.is_filling()) {
        for (u64 vector = global_thread(); vector <= vectors; vector += global_threads()) {
            a.offsets.set(vector, a.starts[vector]);
        }
    }
    for (u64 vector = global_warp(); vector < vectors; vector += global_warps()) {
        const auto row = SaxpyRow<WarpTeam>::of(a, turns[warp_id()], vector);
        u64 terms = row.left.count > MANY_ENTRIES ? MANY_TERMS : 0;
        for (Index entry = lane_id(); entry < row.left.count && terms < MANY_TERMS; entry += LANES) {
            terms += row.right_of(entry).count;
        }
        terms = WarpTeam::scan(terms).total;
        if (terms == 0) {
            continue;
        }
        if (terms <= WARP_TERMS) {
            const u64 entries = row.by_sorting(memories[warp_id()], u32(terms), a.is_filling() ? a.starts[vector] : 0);
            if (!a.is_filling() && lane_id() == 0) {
                a.starts[vector] = entries;
            }
        } else if (!a.is_filling() && lane_id() == 0) {
            const bool is_heaviest = terms >= MANY_TERMS;
            const u64 slot = atomic_add(is_heaviest ? &a.counters->front : &a.counters->back, 1);
            a.block_rows[is_heaviest ? slot : vectors - 1 - slot] = vector;
        }
    }
}

// A row's number of terms, and the range [low, high) of their keys.
struct Survey {
    u64 terms, low, high;

    LACUNA_FN void merge(const Survey &other) {
        *this = {terms + other.terms, lesser(low, other.low), greater(high, other.high)};
    }
};

typedef SaxpyRow<BlockTeam<THREADS>> BlockRow;

LACUNA_FN void survey_row(const BlockRow &row, Survey &all) {
    const Keys keys = row.a.product.right.keys();
    Survey own = {0, ~u64(0), 0};
    for (Index entry = threadIdx.x; entry < row.left.count; entry += THREADS) {
        if (const Span right = row.right_of(entry); right.count) {
            own.merge({right.count, keys[right.begin], u64(keys[right.end() - 1]) + 1});
        }
    }
    for (int distance = LANES / 2; distance > 0; distance /= 2) {
        own.merge(shuffle_xor(own, distance));
    }
    if (lane_id() == 0 && own.terms) {
        atomic_add(&all.terms, own.terms);
        atomic_min(&all.low, own.low);
        atomic_max(&all.high, own.high);
    }
    sync_block();
}

LACUNA_KERNEL(THREADS, SAXPY_BLOCKS) saxpy_by_blocks(SaxpyArguments a) {
    // Sorting a term costs about as much as a window's keys, this many at a time.
    constexpr u64 KEYS_PER_TERM = 256;
    LACUNA_SHARED Turn<BlockTeam<THREADS>> turn;
    LACUNA_SHARED union Memory {
        SortMemory<BLOCK_TERMS> sort;
        WindowMemory window;
    } memory;
    LACUNA_SHARED Survey survey;
    LACUNA_SHARED u64 number;
    const u64 front = a.counters->front, rows = front + a.counters->back;
    while (true) {
        sync_block();
        if (threadIdx.x == 0) {
            number = atomic_add(&a.counters->started[a.is_filling()], 1);
            survey = {0, ~u64(0), 0};
        }
        sync_block();
        if (number >= rows) {
            return;
        }
        const u64 vector = a.block_rows[number < front ? number : a.product.left.store.vectors - 1 - (number - front)];
        const BlockRow row = BlockRow::of(a, turn, vector);
        survey_row(row, survey);
        const auto [terms, low, high] = survey;
        if (terms == 0) {
            continue;
        }
        const u64 start = a.is_filling() ? a.starts[vector] : 0;
        const u64 entries = terms <= BLOCK_TERMS && high - low > KEYS_PER_TERM * terms
                                ? row.by_sorting(memory.sort, u32(terms), start)
                                : row.by_windows(memory.window, Index(low), Index(high), start);
        if (!a.is_filling() && threadIdx.x == 0) {
            a.starts[vector] = entries;
        }
    }
}
