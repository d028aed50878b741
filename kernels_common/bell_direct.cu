// The Blocked-ELL product straight from the caches, for blocks or a B too small to fill the matrix units.
//
// A thread sums a patch of C, ROWS by COLS, taking a slice of DEPTH columns of a block at a time. COL_LANES lanes lie
// side by side along B, and SPLIT lanes share out one patch's sum. Address arithmetic is most of the work, so the
// host sends here only products whose sizes and strides fit in 31 bits.

constexpr int PATCHES_PER_BLOCK = (BLOCK + ROWS - 1) / ROWS, SLICES_PER_BLOCK = BLOCK / DEPTH;
constexpr int PATCHES_PER_WARP = LANES / (COL_LANES * SPLIT);

// EXTENT rows of A or columns of B, called x, in global memory.
template <int EXTENT, bool ALONG_K, int VECTOR> struct Strip {
    static constexpr int X_STEP = ALONG_K ? 1 : VECTOR, K_STEP = ALONG_K ? VECTOR : 1;
    struct __attribute__((may_alias, aligned(VECTOR * sizeof(Element)))) Vector {
        Element elements[VECTOR];
    };

    const Element *starts[EXTENT / X_STEP];
    u32 k_stride;

    // Rows or columns beyond `count` repeat the first, and their sums are dropped.
    LACUNA_FN Strip(const Element *origin, u32 pitch, i64 first_x, int count) : k_stride(ALONG_K ? 1 : pitch) {
#pragma unroll
        for (int x = 0; x < EXTENT; x += X_STEP) {
            starts[x / X_STEP] = origin + (first_x + (x < count ? x : 0)) * (ALONG_K ? pitch : 1);
        }
    }

    LACUNA_FN void read(Element (&slice)[DEPTH][EXTENT], u64 offset) const {
#pragma unroll
        for (int k = 0; k < DEPTH; k += K_STEP) {
#pragma unroll
            for (int x = 0; x < EXTENT; x += X_STEP) {
                const Vector vector = *(const Vector *)(starts[x / X_STEP] + offset + (u64)k * k_stride);
#pragma unroll
                for (int i = 0; i < VECTOR; i++) {
                    (ALONG_K ? slice[k + i][x] : slice[k][x + i]) = vector.elements[i];
                }
            }
        }
    }

    LACUNA_FN void read_one(Element (&line)[EXTENT], u64 offset) const {
#pragma unroll
        for (int x = 0; x < EXTENT; x++) {
            line[x] = starts[x / X_STEP][offset + x % X_STEP];
        }
    }
};

struct Patch {
    Element sums[ROWS][COLS] = {};

    LACUNA_FN void add_product(const Element (&a)[ROWS], bool conjugate_a, const Element (&b)[COLS]) {
#pragma unroll
        for (int at = 0; at < ROWS * COLS; at++) {
            Element &sum = sums[at / COLS][at % COLS];
            sum = sum.plus_product(a[at / COLS].conjugate_if(conjugate_a), b[at % COLS]);
        }
    }

    // Gives each of SPLIT lanes, `stride` apart, the sum of their patches.
    LACUNA_FN void combine(int stride) {
#pragma unroll
        for (int distance = 1; distance < SPLIT; distance *= 2) {
#pragma unroll
            for (int at = 0; at < ROWS * COLS * PARTS; at++) {
                Real &part = sums[at / PARTS / COLS][at / PARTS % COLS].part[at % PARTS];
                part += shuffle_xor(part, distance * stride);
            }
        }
    }

    LACUNA_FN void store(const Product &product, Element *c, int rows, int cols) const {
        const Element alpha = product.alpha.read(), beta = product.beta.read();
#pragma unroll
        for (int at = 0; at < ROWS * COLS; at++) {
            const int row = at / COLS, col = at % COLS;
            if (row < rows && col < cols) {
                Element &target = c[row * product.c_row_stride + col * product.c_col_stride];
                const Element result = scaled(product, alpha, sums[row][col]);
                target = beta.is_zero() ? result : result.plus_product(beta, target);
            }
        }
    }
};

// Adds every SPLIT-th slice of the block row, starting with slice `share`.
template <class A, class B>
LACUNA_FN void add_share(Patch &patch, const Product &product, const BlockRow &row, u32 share, const A &a, const B &b) {
    const u32 slices = row.slots * SLICES_PER_BLOCK, k_limit = product.k;
    // Slots are read a round ahead, so that a round waits for memory only once.
    Slot ahead[UNROLL];
#pragma unroll
    for (int u = 0; u < UNROLL; u++) {
        ahead[u] = row.read<u32>(product, INDEXING, (share + u * SPLIT) / SLICES_PER_BLOCK);
    }
    for (u32 first = share; first < slices; first += UNROLL * SPLIT) {
        u64 a_offsets[UNROLL];
        u32 ks[UNROLL];
        bool whole = true;
#pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            const u32 slice = first + u * SPLIT, within = slice % SLICES_PER_BLOCK * DEPTH;
            const Block block = row.decode<u32>(product, INDEXING, slice / SLICES_PER_BLOCK, ahead[u]);
            ahead[u] = row.read<u32>(product, INDEXING, (slice + UNROLL * SPLIT) / SLICES_PER_BLOCK);
            a_offsets[u] = block.values + (u64)within * a.k_stride;
            ks[u] = block.first_k + within;
            whole &= ks[u] + DEPTH <= k_limit;
        }

        Element from_a[UNROLL][DEPTH][ROWS], from_b[UNROLL][DEPTH][COLS];
        if (whole) {
#pragma unroll
            for (int u = 0; u < UNROLL; u++) {
                a.read(from_a[u], a_offsets[u]);
                b.read(from_b[u], (u64)ks[u] * b.k_stride);
            }
#pragma unroll
            for (int at = 0; at < UNROLL * DEPTH; at++) {
                patch.add_product(from_a[at / DEPTH][at % DEPTH], conjugates_a(product),
                                  from_b[at / DEPTH][at % DEPTH]);
            }
            continue;
        }
        // Some slice is padding, or crosses the last column of op(A).
#pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            if (ks[u] + DEPTH <= k_limit) {
                a.read(from_a[u], a_offsets[u]);
                b.read(from_b[u], (u64)ks[u] * b.k_stride);
#pragma unroll
                for (int k = 0; k < DEPTH; k++) {
                    patch.add_product(from_a[u][k], conjugates_a(product), from_b[u][k]);
                }
                continue;
            }
#pragma unroll 1
            for (u32 k = ks[u]; DEPTH > 1 && k < k_limit; k++) {
                a.read_one(from_a[u][0], a_offsets[u] + (u64)(k - ks[u]) * a.k_stride);
                b.read_one(from_b[u][0], (u64)k * b.k_stride);
                patch.add_product(from_a[u][0], conjugates_a(product), from_b[u][0]);
            }
        }
    }
}

LACUNA_KERNEL(THREADS, RESIDENT) bell_multiply(const Product product) {
    // Neighbouring lanes go the way in which A's values are contiguous.
    constexpr int SHARE_STRIDE = COL_LANES * (SPLIT_FIRST ? 1 : PATCHES_PER_WARP);
    constexpr int PATCH_STRIDE = COL_LANES * (SPLIT_FIRST ? SPLIT : 1);
    const TilePlace tile = this_tile(product);
    const int share = lane_id() / SHARE_STRIDE % SPLIT;
    const u32 patch_row =
        (tile.row * (THREADS / LANES) + warp_id()) * PATCHES_PER_WARP + lane_id() / PATCH_STRIDE % PATCHES_PER_WARP;
    const i64 block_row = patch_row / PATCHES_PER_BLOCK;
    const int first_row = patch_row % PATCHES_PER_BLOCK * ROWS;
    const i64 first_col = ((i64)tile.col * COL_LANES + lane_id() % COL_LANES) * COLS;
    const int rows = at_most(ROWS, at_most(BLOCK, product.m - block_row * BLOCK) - first_row);
    const int cols = at_most(COLS, product.n - first_col);

    Patch patch;
    if (rows > 0 && cols > 0) {
        const Strip<ROWS, A_ALONG_K, A_VECTOR> a(product.a, product.a_pitch, first_row, rows);
        const Strip<COLS, B_ALONG_K, B_VECTOR> b(product.b + tile.batch * product.b_batch_stride, product.b_pitch,
                                                 first_col, cols);
        add_share(patch, product, BlockRow(product, tile.batch, block_row), share, a, b);
    }
    patch.combine(SHARE_STRIDE);
    Element *c = product.c + tile.batch * product.c_batch_stride +
                 (block_row * BLOCK + first_row) * product.c_row_stride + first_col * product.c_col_stride;
    patch.store(product, c, share == 0 ? rows : 0, cols);
}
