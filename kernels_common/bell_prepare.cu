// Kernels that put an operand, in the workspace, into the form that the product wants.

// The first pass counts the blocks in each block column of A, and the last one lists them.
template <bool LIST_BLOCKS> LACUNA_FN void visit_blocks(const Product &product) {
    const Pattern &pattern = product.pattern;
    const ColumnLists &lists = product.columns;
    for (i64 at = global_thread(); at < pattern.batches * pattern.block_rows * pattern.slots; at += global_threads()) {
        const i64 slot = at % pattern.slots, block_row = at / pattern.slots % pattern.block_rows;
        const i64 batch = at / pattern.slots / pattern.block_rows;
        const i64 position = pattern.index_strides.at(batch, block_row, slot);
        const i64 index = pattern.indexing == WIDE_INDICES ? ((const i64 *)pattern.indices)[position]
                                                           : ((const i32 *)pattern.indices)[position];
        const u64 column = (u64)index - pattern.base;
        if (column >= (u64)pattern.block_cols) {
            continue;
        }
        const i64 list = batch * pattern.block_cols + column;
        const u64 place = atomic_add(&lists.counts[list], 1);
        if (LIST_BLOCKS) {
            lists.blocks[lists.begins[list] + place] = {pattern.value_strides.at(batch, block_row, slot),
                                                        block_row * pattern.block};
        }
    }
}

LACUNA_KERNEL(THREADS) bell_count_columns(const Product product) { visit_blocks<false>(product); }

// Lists may lie in any order, so each claims its room without a scan.
LACUNA_KERNEL(THREADS) bell_place_columns(const Product product) {
    const ColumnLists &lists = product.columns;
    for (i64 at = global_thread(); at < product.pattern.batches * product.pattern.block_cols; at += global_threads()) {
        lists.begins[at] = atomic_add(lists.cursor, lists.counts[at]);
        lists.counts[at] = 0;
    }
}

LACUNA_KERNEL(THREADS) bell_list_columns(const Product product) { visit_blocks<true>(product); }

struct Packing {
    const Element *from;
    Element *to;  // row-major, `pitch` columns, with the batches end to end
    i64 rows, cols, batches;
    i64 row_stride, col_stride, batch_stride;
    i64 pitch;
};

// Copies op(B) into aligned rows that are padded with zeros, a square tile at a time.
LACUNA_KERNEL(THREADS) bell_pack(const Packing packing) {
    LACUNA_SHARED Element tile[PACK_TILE][PACK_TILE + 1];
    const i64 down = (packing.rows + PACK_TILE - 1) / PACK_TILE, across = (packing.pitch + PACK_TILE - 1) / PACK_TILE;
    const int along = threadIdx.x % PACK_TILE, first_line = threadIdx.x / PACK_TILE;
    for (i64 at = blockIdx.x; at < packing.batches * down * across; at += gridDim.x) {
        const i64 batch = at / (down * across);
        const i64 first_row = at / across % down * PACK_TILE, first_col = at % across * PACK_TILE;
        const int rows = at_most(PACK_TILE, packing.rows - first_row);
        const int cols = at_most(PACK_TILE, packing.cols - first_col);
        const Element *from = packing.from + batch * packing.batch_stride + first_row * packing.row_stride +
                              first_col * packing.col_stride;
#pragma unroll
        for (int more = 0; more < PACK_TILE; more += THREADS / PACK_TILE) {
            const int line = first_line + more;
            const int row = packing.row_stride == 1 ? along : line, col = packing.row_stride == 1 ? line : along;
            tile[row][col] =
                row < rows && col < cols ? from[row * packing.row_stride + col * packing.col_stride] : Element{};
        }
        sync_block();
        Element *to = packing.to + (batch * packing.rows + first_row) * packing.pitch + first_col;
#pragma unroll
        for (int more = 0; more < PACK_TILE; more += THREADS / PACK_TILE) {
            const int row = first_line + more;
            if (row < rows && first_col + along < packing.pitch) {
                to[row * packing.pitch + along] = tile[row][along];
            }
        }
        sync_block();
    }
}
