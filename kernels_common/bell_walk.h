// What the product kernels share: which tile of C to make, which blocks of op(A) it needs, and how to scale it.

// What a slot holds, not yet looked at: an index, or from a column list a block's first column and its values.
struct Slot {
    u32 low, high;
    i64 values;
};

// A block row of op(A) as a sequence of slots. Size is u64, or u32 where the sizes and strides are known to fit.
struct BlockRow {
    i64 first_index, first_value, slots;

    LACUNA_FN BlockRow(const Product &product, i64 batch, i64 block_row) {
        const Pattern &pattern = product.pattern;
        first_index = pattern.index_strides.at(batch, block_row, 0);
        first_value = pattern.value_strides.at(batch, block_row, 0);
        slots = pattern.slots;
        if (pattern.indexing == COLUMN_LISTS) {
            const i64 list = (pattern.batches > 1 ? batch : 0) * pattern.block_cols + block_row;
            first_index = product.columns.begins[list];
            slots = product.columns.counts[list];
        }
        // With alpha = 0 neither A nor B is read, so a NaN in them does not reach C.
        if (product.alpha.read().is_zero()) {
            slots = 0;
        }
    }

    template <class Size> LACUNA_FN Slot read(const Product &product, int indexing, Size slot) const {
        const Pattern &pattern = product.pattern;
        const u64 offset = (u64)slot * (Size)pattern.index_strides.slot;
        const auto split = [](u64 bits, i64 values) { return Slot{u32(bits), u32(bits >> 32), values}; };
        if (slot >= (Size)slots) {
            return split(indexing == COLUMN_LISTS ? product.k : -1, 0);
        }
        if (indexing == COLUMN_LISTS) {
            const Block block = (product.columns.blocks + first_index)[slot];
            return split(block.first_k, block.values);
        }
        return split(indexing == WIDE_INDICES ? ((const u64 *)pattern.indices + first_index)[offset]
                                              : ((const u32 *)pattern.indices + first_index)[offset],
                     0);
    }

    // Padding, an index beyond the last block column and a slot beyond the last all give a block that starts at k.
    template <class Size> LACUNA_FN Block decode(const Product &product, int indexing, Size slot, Slot held) const {
        const Pattern &pattern = product.pattern;
        const u64 bits = indexing == NARROW_INDICES ? (i64)(i32)held.low : u64(held.high) << 32 | held.low;
        if (indexing == COLUMN_LISTS) {
            return {held.values, (i64)bits};
        }
        const Size column = bits - pattern.base;
        const bool present = (indexing == WIDE_INDICES ? bits - pattern.base : column) < (Size)pattern.block_cols;
        return {first_value + i64((u64)slot * (Size)pattern.value_strides.slot),
                i64(present ? column * BLOCK : (Size)product.k)};
    }
};

// The tile of C that a thread block makes.
struct TilePlace {
    i64 batch;
    u32 row, col;
};

// Tiles go panel by panel, so that the columns of B in use stay in L2, and within a panel row by row.
LACUNA_FN TilePlace this_tile(const Product &product) {
    const u32 row_tiles = product.row_tiles, col_tiles = product.col_tiles, panel_tiles = product.panel_tiles;
    const u32 tile = product.first_tile + blockIdx.x;
    const u32 in_batch = tile % (row_tiles * col_tiles);
    const u32 panel_start = in_batch / (row_tiles * panel_tiles) * panel_tiles;
    const u32 in_panel = in_batch - panel_start * row_tiles;
    const u32 width = col_tiles - panel_start < panel_tiles ? col_tiles - panel_start : panel_tiles;
    return {tile / (row_tiles * col_tiles), in_panel / width, panel_start + in_panel % width};
}

// The kernels multiply by B as it is stored. A * conj(B) = conj(conj(A) * B) makes up for that.
LACUNA_FN bool conjugates_a(const Product &product) { return product.conjugate_a != product.conjugate_b; }

template <class Sum> LACUNA_FN Element scaled(const Product &product, Element alpha, Number<Sum> sum) {
    return Number<Sum>{}.plus_product(alpha.to<Sum>(), sum.conjugate_if(product.conjugate_b)).template to<Real>();
}
