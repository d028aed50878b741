// The masked product of sparse operands, a row at a time: left(i,:) is held in shared memory, and right(j,:)
// streams past it for every place (i,j). A warp takes each light row. Heavy rows are weighed, cut into tasks of
// bounded work, and taken by blocks, heaviest first.

// Searching for an index costs about as much as streaming this many.
constexpr Index SEARCH_COST = 16;
// Vectors up to these lengths are streamed by groups of 2^bits lanes, and longer ones by the whole warp.
constexpr Index NARROW_STREAM = 128, WIDE_STREAM = 1024;
constexpr int NARROW_BITS = 2, WIDE_BITS = 3;
// The bitmap of a warp's row.
constexpr u32 LIGHT_WORDS = 256;

struct Row {
    u64 i;
    Index vector;
    Span places, left;
};

LACUNA_FN u64 column_of(const Product &product, const Row &row, Index place) {
    return product.places.minor(row.vector, place);
}

LACUNA_FN bool is_worth_streaming(Index right_count, Index left_count) {
    return right_count / SEARCH_COST <= left_count;
}

// Drops most of the entries of `span` that are outside [low, high]. Streaming the last few is cheaper than a search.
LACUNA_FN Span clipped(Keys keys, Span span, Index low, Index high) {
    constexpr Index SLACK = 32;
    if (span.count <= 2 * SLACK) {
        return span;
    }
    const bool starts_low = keys[span.begin + SLACK] < low;
    Index begin = span.begin, end = span.end();
    for (Index inside = begin; end - inside > SLACK;) {
        const Index middle = inside + (end - inside) / 2;
        (keys[middle] > high ? end : inside) = middle;
    }
    for (Index inside = starts_low ? end : begin; inside - begin > SLACK;) {
        const Index middle = begin + (inside - begin) / 2;
        (keys[middle] < low ? begin : inside) = middle;
    }
    return {begin, end - begin};
}

template <bool HEAVY> struct HeldRow {
    Row row;
    Index low, high;
    // If not, the row is too long for the little work it has, and is searched where it lies.
    bool is_in_table;
    RowTable<HEAVY> table;

    static LACUNA_FN HeldRow of(Keys keys, const Row &row, bool is_in_table, const RowTable<HEAVY> &table) {
        return {row, keys[row.left.begin], keys[row.left.end() - 1], is_in_table, table};
    }

    // Computes `count` neighbouring places from `first`, at most LANES of them, with the whole warp.
    LACUNA_FN void compute(const Product &product, Index first, Index count, const Pieces &long_dots) const {
        const Index place = first + lane_id();
        Streamed own = {};
        if (Index(lane_id()) < count && product.places.has(place)) {
            const u64 j = column_of(product, row, place);
            own = {Coordinates::of(row.i, j), clipped(product.right.keys(), product.right.vector(j), low, high)};
        }
        const bool streams = is_in_table && is_worth_streaming(own.right.count, row.left.count);
        if (HEAVY && long_dots.take(place, streams ? own.right.count : lesser(own.right.count, row.left.count))) {
            own.right = {};
        }
        Sum sum = {};
        stream_all(product, own, streams ? own.right.count : 0, sum);
        if (any_lane(!streams && own.right.count)) {
            walk_all(product, streams ? Dot{} : trimmed(product, {own, row.left, own.right}), sum);
        }
        product.write(place, sum);
    }

    // Short vectors go to groups sized for the longest of them, and long ones to the whole warp.
    LACUNA_FN void stream_all(const Product &product, const Streamed &own, Index length, Sum &sum) const {
        const bool is_long = length > WIDE_STREAM;
        const int short_bits = any_lane(!is_long && length > NARROW_STREAM) ? WIDE_BITS : NARROW_BITS;
#pragma unroll 1
        for (int pass = 0; pass < 2; pass++) {
            const Group group = {pass ? WARP_BITS : short_bits};
            share_out(length > 0 && is_long == bool(pass), own, group, sum,
                      [&](const Streamed &vector) { return table.stream(product, vector, group); });
        }
    }
};

struct HeavyRow {
    Row row;
    // An estimate, in streamed indices.
    u64 work;
    // The row's entries that go in the window; the others lie on one side of them.
    Span window;
    // The row's places are dealt to its tasks in turn, `batch` at a time.
    u32 tasks, batch;
    bool is_in_table;
};
static_assert(sizeof(HeavyRow) <= HEAVY_ROW_BYTES, "the host allocates the list of heavy rows");

struct Task {
    u32 row, turn;
};

struct Totals {
    u64 heavy_rows, heavy_work;
    u64 large_tasks, small_tasks, started_tasks;
};

struct LightArguments {
    Product product;
    // Rows are dealt in turn into this many hands of at most LANES, as neighbouring rows are often alike in work.
    u64 hands;
    HeavyRow *heavy_rows;
    Totals *totals;
};

LACUNA_KERNEL(LIGHT_THREADS, LIGHT_BLOCKS) light_rows(LightArguments a) {
    alignas(16) LACUNA_SHARED u32 memory[LIGHT_THREADS / LANES][2 * LIGHT_WORDS];
    const Product &product = a.product;
    const Keys keys = product.left.keys();
    for (u64 hand = global_warp(); hand < a.hands; hand += global_warps()) {
        const u64 vector = hand + lane_id() * a.hands;
        Row own = {};
        if (vector < product.places.vectors) {
            const u64 i = product.places.major(vector);
            own = {i, Index(vector), span_of(product.places, vector), product.left.vector(i)};
        }
        const bool has_work = own.places.count && own.left.count;
        const bool is_heavy = has_work && greater(own.places.count, own.left.count) > LIGHT_LIMIT;
        if (is_heavy) {
            a.heavy_rows[atomic_add(&a.totals->heavy_rows, 1)].row = own;
        }
        for (lane_mask pending = ballot(has_work && !is_heavy); pending; pending &= pending - 1) {
            const Row row = shuffle(own, first_lane(pending));
            const Filter filter = Filter::over(keys, row.left, memory[warp_id()], LIGHT_WORDS);
            const auto held = HeldRow<false>::of(keys, row, true, {{}, filter});
            held.table.build<WarpTeam>(keys);
            for (Index place = row.places.begin; place < row.places.end(); place += LANES) {
                held.compute(product, place, row.places.end() - place, {});
            }
        }
    }
}

// Estimates each heavy row's work from a sample of its places.
LACUNA_KERNEL(THREADS) weigh_rows(LightArguments a) {
    constexpr u64 SAMPLES = 4 * LANES, PLACE_COST = 16;
    for (u64 listed = global_warp(); listed < a.totals->heavy_rows; listed += global_warps()) {
        const Row row = a.heavy_rows[listed].row;
        u64 work = 0;
        for (u64 sample = lane_id(); sample < SAMPLES; sample += LANES) {
            const Index place = row.places.begin + Index(sample * row.places.count / SAMPLES);
            const u64 length = a.product.right.vector(column_of(a.product, row, place)).count;
            work += PLACE_COST + (a.product.places.has(place) ? lesser(length, u64(SEARCH_COST) * row.left.count) : 0);
        }
        work = WarpTeam::scan(work).total / SAMPLES * row.places.count;
        if (lane_id() == 0) {
            a.heavy_rows[listed].work = work;
            atomic_add(&a.totals->heavy_work, work);
        }
    }
}

struct HeavyArguments {
    Product product;
    Pieces long_dots;
    HeavyRow *heavy_rows;
    Totals *totals;
    // Large tasks fill it from the front, and small ones from the back.
    Task *tasks;
    u64 task_capacity, task_work;
};

// A block's table. A row with a window leaves a quarter to its filter.
constexpr u32 WINDOW_MEMORY = HEAVY_WORDS / 4 * 3, WINDOW_WORDS = WINDOW_MEMORY / (Window::RANKED ? 2 : 1);

// The entries at whichever end of the row has more in a window's range, unless they are too few to pay for it.
LACUNA_FN Span choose_window(Keys keys, Span row) {
    constexpr Index REACH = slots_in(WINDOW_WORDS) - 1, LEAST_SHARE = 8;
    const Index low = keys[row.begin], high = keys[row.end() - 1];
    if (high - low <= REACH) {
        return row;
    }
    const Index bottom = lower_bound(keys, row.begin, row.end(), low + REACH + 1) - row.begin;
    const Index top = row.end() - lower_bound(keys, row.begin, row.end(), high - REACH);
    const Span best = top >= bottom ? Span{row.end() - top, top} : Span{row.begin, bottom};
    return best.count > row.count / LEAST_SHARE ? best : Span{row.begin, 0};
}

LACUNA_KERNEL(THREADS) plan_tasks(HeavyArguments a) {
    // What holding an entry costs in streamed indices, and the most entries that 32-bit ranks can count.
    constexpr u64 HOLD_COST = 4, MOST_HELD = ~u32(0);
    constexpr u64 WARPS = HEAVY_THREADS / LANES;
    for (u64 listed = global_thread(); listed < a.totals->heavy_rows; listed += global_threads()) {
        HeavyRow &heavy = a.heavy_rows[listed];
        const u64 places = heavy.row.places.count, entries = heavy.row.left.count;
        const bool is_in_table = HOLD_COST * entries <= SEARCH_COST * heavy.work && entries <= MOST_HELD;
        const u64 task_work = greater(a.task_work, is_in_table ? HOLD_COST * entries : 0);
        const u64 tasks = lesser(divide_up(heavy.work, task_work), divide_up(places, WARPS));
        const u64 per_warp = divide_up(places, tasks * WARPS);
        heavy.is_in_table = is_in_table;
        heavy.tasks = u32(tasks);
        heavy.batch = u32(divide_up(per_warp, divide_up(per_warp, LANES)));
        heavy.window = choose_window(a.product.left.keys(), heavy.row.left);

        const bool is_large = 4 * heavy.work >= a.task_work;
        const u64 first = atomic_add(is_large ? &a.totals->large_tasks : &a.totals->small_tasks, tasks);
        for (u64 turn = 0; turn < tasks; turn++) {
            a.tasks[is_large ? first + turn : a.task_capacity - 1 - first - turn] = {u32(listed), u32(turn)};
        }
    }
}

LACUNA_FN RowTable<true> table_of(Keys keys, const HeavyRow &heavy, u32 *memory) {
    const Span row = heavy.row.left, window = heavy.window;
    const Span rest = {window.begin == row.begin ? window.end() : row.begin, row.count - window.count};
    // An empty window still clears its first pack of words.
    const u32 taken = window.count ? WINDOW_MEMORY : 8;
    return {Window::over(keys, window, memory, WINDOW_WORDS),
            Filter::over(keys, rest, memory + taken, (HEAVY_WORDS - taken) / 2)};
}

LACUNA_KERNEL(HEAVY_THREADS, HEAVY_BLOCKS) heavy_rows(HeavyArguments a) {
    LACUNA_SHARED u32 next_task, next_batch;
    const Keys keys = a.product.left.keys();
    const u32 large_tasks = u32(a.totals->large_tasks), tasks = large_tasks + u32(a.totals->small_tasks);
    while (true) {
        sync_block();
        if (threadIdx.x == 0) {
            next_task = u32(atomic_add(&a.totals->started_tasks, 1));
            next_batch = 0;
        }
        sync_block();
        const u32 number = next_task;
        if (number >= tasks) {
            return;
        }
        const Task task = a.tasks[number < large_tasks ? number : a.task_capacity - 1 - (number - large_tasks)];
        const HeavyRow heavy = a.heavy_rows[task.row];
        const auto held =
            HeldRow<true>::of(keys, heavy.row, heavy.is_in_table, table_of(keys, heavy, dynamic_shared<u32>()));
        if (heavy.is_in_table) {
            held.table.build<BlockTeam<HEAVY_THREADS>>(keys);
        }
        const Span places = heavy.row.places;
        while (true) {
            const u32 round = shuffle(lane_id() == 0 ? atomic_add(&next_batch, 1) : 0, 0);
            const u64 first = (u64(round) * heavy.tasks + task.turn) * heavy.batch;
            if (first >= places.count) {
                break;
            }
            const Index count = lesser(places.count - Index(first), heavy.batch);
            held.compute(a.product, places.begin + Index(first), count, a.long_dots);
        }
    }
}
