// Keeps the flagged elements of arrays, in order.

struct PackArguments {
    Ranks ranks;
    // Each 0 or 1, and padded with zeros to fill the last word.
    const u8 *flags;
};

LACUNA_KERNEL(THREADS) pack_flags(PackArguments a) {
    // The product gathers the low bits of four bytes in its top byte.
    constexpr u32 GATHER = 0x01020408;
    for (u64 word = global_thread(); word <= a.ranks.positions / WORD_BITS; word += global_threads()) {
        const u32 *quads = reinterpret_cast<const u32 *>(a.flags + word * WORD_BITS);
        u64 bits = 0;
#pragma unroll
        for (int first = 0; first < WORD_BITS / 4; first += 4) {
            const Pack<u32, 4> pack = load_pack<4>(quads + first);
#pragma unroll
            for (int quad = 0; quad < 4; quad++) {
                bits |= u64(pack.at[quad] * GATHER >> 24) << 4 * (first + quad);
            }
        }
        a.ranks.words[word] = bits;
        a.ranks.before[word] = count_bits(bits);
    }
}

struct CountArguments {
    const u8 *flags;
    u64 packs;
    Tally tally;
};

LACUNA_KERNEL(THREADS) count_flags(CountArguments a) {
    i32 count = 0;
    for (u64 pack = global_thread(); pack < a.packs; pack += global_threads()) {
        for (u32 quad : load_pack<4>(reinterpret_cast<const u32 *>(a.flags) + 4 * pack).at) {
            count += count_bits(quad);
        }
    }
    a.tally.add(count);
}

struct KeepArguments {
    Ranks ranks;
    Move moves[2];
};

// For narrow indices with values of a known size, or with none. Several loads are in flight before the first store.
template <class Value> LACUNA_FN void keep_entries(const KeepArguments &a) {
    constexpr int BATCH = 4;
    const Move &indices = a.moves[0], &values = a.moves[1];
    const u64 stride = global_warps() * BATCH * LANES;
    for (u64 first = global_warp() * BATCH * LANES + lane_id(); first < a.ranks.positions; first += stride) {
        bool is_kept[BATCH];
        u32 index[BATCH] = {};
        Value value[BATCH] = {};
#pragma unroll
        for (int item = 0; item < BATCH; item++) {
            const u64 position = first + item * LANES;
            is_kept[item] = position < a.ranks.positions && a.ranks.is_kept(position);
        }
#pragma unroll
        for (int item = 0; item < BATCH; item++) {
            if (is_kept[item]) {
                index[item] = load_readonly(static_cast<const u32 *>(indices.source) + first + item * LANES);
            }
            if (is_kept[item] && values.size) {
                value[item] = load_readonly(static_cast<const Value *>(values.source) + first + item * LANES);
            }
        }
#pragma unroll
        for (int item = 0; item < BATCH; item++) {
            if (is_kept[item]) {
                const u64 rank = a.ranks.rank(first + item * LANES);
                static_cast<u32 *>(indices.target)[rank] = index[item];
                if (values.size) {
                    static_cast<Value *>(values.target)[rank] = value[item];
                }
            }
        }
    }
}

LACUNA_KERNEL(THREADS) keep_flagged(KeepArguments a) {
    const u64 value_size = a.moves[1].size;
    if (a.moves[0].size == 4 && (value_size == 0 || value_size == 4 || value_size == 8)) {
        return value_size == 8 ? keep_entries<u64>(a) : keep_entries<u32>(a);
    }
    for (u64 position = global_thread(); position < a.ranks.positions; position += global_threads()) {
        if (a.ranks.is_kept(position)) {
            const u64 rank = a.ranks.rank(position);
#pragma unroll
            for (const Move &move : a.moves) {
                move.element(rank, position);
            }
        }
    }
}

struct OffsetArguments {
    Ranks ranks;
    Integers target, source;
    u64 vectors;
    // If not null, receives whether each vector keeps an entry.
    u8 *occupied;
};

LACUNA_KERNEL(THREADS) rank_offsets(OffsetArguments a) {
    for (u64 vector = global_thread(); vector <= a.vectors; vector += global_threads()) {
        const u64 start = a.ranks.rank(a.source[vector]);
        a.target.set(vector, start);
        if (a.occupied) {
            a.occupied[vector] = vector == a.vectors || a.ranks.rank(a.source[vector + 1]) > start;
        }
    }
}
