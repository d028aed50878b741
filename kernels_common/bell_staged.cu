// The Blocked-ELL product through shared memory and the matrix units.
//
// A thread block makes one tile of C within one block row. It lists that row's blocks, and then treats them as one
// dense matrix, side by side, whose product with the matching rows of B it takes DEPTH columns at a time through a
// ring of STAGES buffers in shared memory. Its warps lie side by side along B.

constexpr int COLS = WARP_COLS * (THREADS / LANES);
constexpr int TILES_PER_BLOCK = (BLOCK + ROWS - 1) / ROWS;

struct Stage {
    Slab<ROWS, A_ALONG_K, A_VECTOR, A_LENGTH> a;
    Slab<COLS, B_ALONG_K, B_VECTOR, B_LENGTH> b;
};

struct Shared {
    union {
        Stage stages[STAGES];
        // The odd pitch lets it be read by rows or by columns.
        Element result[ROWS][COLS | 1];
    };
    Block blocks[LIST];
    int listed;
};
static_assert(sizeof(Shared) == SHARED_BYTES, "the host sizes shared memory differently");

// The part of C that a thread block makes.
struct Task {
    i64 batch, block_row, first_col;
    int first_row;   // within the block
    int rows, cols;  // that lie inside C
};

LACUNA_FN Task this_task(const Product &product) {
    const TilePlace tile = this_tile(product);
    Task task;
    task.batch = tile.batch;
    task.block_row = tile.row / TILES_PER_BLOCK;
    task.first_row = tile.row % TILES_PER_BLOCK * ROWS;
    task.first_col = (i64)tile.col * COLS;
    task.rows = at_most(ROWS, at_most(BLOCK, product.m - task.block_row * BLOCK) - task.first_row);
    task.cols = at_most(COLS, product.n - task.first_col);
    return task;
}

// Lists the blocks in up to LIST slots, without the padding. One warp calls it.
LACUNA_FN void list_blocks(Shared &shared, const Product &product, const BlockRow &row, i64 first_slot) {
    const int indexing = product.pattern.indexing;
    Slot slots[LIST / LANES];
#pragma unroll
    for (int round = 0; round < LIST / LANES; round++) {
        slots[round] = row.read<u64>(product, indexing, first_slot + round * LANES + lane_id());
    }
    int listed = 0;
#pragma unroll
    for (int round = 0; round < LIST / LANES; round++) {
        const Block block = row.decode<u64>(product, indexing, first_slot + round * LANES + lane_id(), slots[round]);
        const bool present = block.first_k < product.k;
        const lane_mask kept = ballot(present);
        if (present) {
            shared.blocks[listed + count_lanes(kept & lanes_below())] = block;
        }
        listed += count_lanes(kept);
    }
    if (lane_id() == 0) {
        shared.listed = listed;
    }
}

// Adds the product of the listed blocks to the tile.
LACUNA_FN void add_listed(Tile &tile, Shared &shared, const Product &product, const Task &task, int warp_col) {
    const u32 length = shared.listed * BLOCK;
    const int steps = (length + DEPTH - 1) / DEPTH;
    const Element *a = product.a + task.first_row * (A_ALONG_K ? product.a_pitch : 1);
    const Element *b =
        product.b + task.batch * product.b_batch_stride + task.first_col * (B_ALONG_K ? product.b_pitch : 1);

    // The block that holds column k of a step, and the column's place in that block.
    const auto find = [&](int step, int k, Block &block, int &within) {
        const u32 column = step * DEPTH + (BLOCK % DEPTH == 0 ? 0 : k);
        const bool listed = BLOCK % DEPTH == 0 || column < length;
        block = shared.blocks[listed ? column / BLOCK : 0];
        within = column % BLOCK + (BLOCK % DEPTH == 0 ? k : 0);
        return listed && block.first_k + within < product.k;
    };
    const auto fetch = [&](int step, Stage &stage) {
        if (step < steps) {
            Block block;
            int within;
            const auto a_line = [&](int k, bool &present) {
                present = find(step, k, block, within);
                return a + block.values + within * (A_ALONG_K ? 1 : product.a_pitch);
            };
            const auto b_line = [&](int k, bool &present) {
                present = find(step, k, block, within);
                return b + (block.first_k + within) * (B_ALONG_K ? 1 : product.b_pitch);
            };
            stage.a.fetch(a_line, product.a_pitch, task.rows);
            stage.b.fetch(b_line, product.b_pitch, task.cols);
        }
        close_copy_group();
    };

    // Operands are read one atom ahead of their use, also across the barrier, so that the matrix units stay busy.
    constexpr int SLICES = DEPTH / Atom::DEPTH;
    static_assert(SLICES % 2 == 0, "a step must end on the second set of operands");
#pragma unroll 1
    for (int step = 0; step < STAGES; step++) {
        fetch(step, shared.stages[step]);
    }
    await_copy_groups<STAGES - 1>();
    sync_block();
    Operands operands[2];
    operands[0].read(shared.stages[0], warp_col, 0);
    int ready = 0;
#pragma unroll 1
    for (int step = 0; step < steps; step++) {
        Stage &stage = shared.stages[ready];
#pragma unroll
        for (int slice = 0; slice + 1 < SLICES; slice++) {
            operands[(slice + 1) % 2].read(stage, warp_col, (slice + 1) * Atom::DEPTH);
            tile.add_product(operands[slice % 2], conjugates_a(product));
        }
        ready = ready + 1 < STAGES ? ready + 1 : 0;
        await_copy_groups<STAGES - 2>();
        sync_block();
        operands[0].read(shared.stages[ready], warp_col, 0);
        fetch(step + STAGES, stage);
        tile.add_product(operands[1], conjugates_a(product));
    }
}

// Adds beta * C to the result in shared memory and stores it, with neighbouring threads along the rows or columns.
template <bool BY_ROWS> LACUNA_FN void store(const Shared &shared, const Product &product, const Task &task) {
    const Element beta = product.beta.read();
    Element *c = product.c + task.batch * product.c_batch_stride +
                 (task.block_row * BLOCK + task.first_row) * product.c_row_stride +
                 task.first_col * product.c_col_stride;
    constexpr int LENGTH = BY_ROWS ? COLS : ROWS, ALONG = smaller(LENGTH, THREADS), ACROSS = THREADS / ALONG;
    const int lines = BY_ROWS ? task.rows : task.cols, length = BY_ROWS ? task.cols : task.rows;
    const i64 pitch = BY_ROWS ? product.c_row_stride : product.c_col_stride;
    if (threadIdx.x >= ALONG * ACROSS) {
        return;
    }
    for (int at = threadIdx.x % ALONG; at < length; at += ALONG) {
        const auto result = [&](int line) { return BY_ROWS ? shared.result[line][at] : shared.result[at][line]; };
        if (beta.is_zero()) {
#pragma unroll 8
            for (int line = threadIdx.x / ALONG; line < lines; line += ACROSS) {
                c[line * pitch + at] = result(line);
            }
        } else {
#pragma unroll 4
            for (int line = threadIdx.x / ALONG; line < lines; line += ACROSS) {
                c[line * pitch + at] = result(line).plus_product(beta, c[line * pitch + at]);
            }
        }
    }
}

LACUNA_KERNEL(THREADS, RESIDENT) bell_multiply(const Product product) {
    Shared &shared = *dynamic_shared<Shared>();
    const Task task = this_task(product);
    const int warp = warp_id();
    const int warp_col = warp * WARP_COLS;
    const BlockRow block_row(product, task.batch, task.block_row);

    Tile tile;
    for (i64 first = 0; first < block_row.slots; first += LIST) {
        if (warp == 0) {
            list_blocks(shared, product, block_row, first);
        }
        sync_block();
        add_listed(tile, shared, product, task, warp_col);
        sync_block();
    }

    const Element alpha = product.alpha.read();
    tile.for_each(
        [&](int row, int col, Number<Sum> sum) { shared.result[row][warp_col + col] = scaled(product, alpha, sum); });
    sync_block();
    if (product.c_col_stride == 1) {
        store<true>(shared, product, task);
    } else {
        store<false>(shared, product, task);
    }
}
