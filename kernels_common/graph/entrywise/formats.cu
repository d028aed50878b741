// Changes of format that leave the values' type out of it, and the dense transpose.

struct CompressArguments {
    Ranks ranks;
    StoreView sparse;
    Move values;
};

LACUNA_KERNEL(THREADS) compress_places(CompressArguments a) {
    for (u64 place = global_thread(); place < a.ranks.positions; place += global_threads()) {
        if (a.ranks.is_kept(place)) {
            const u64 rank = a.ranks.rank(place);
            a.sparse.indices.set(rank, a.sparse.vectors == 1 ? place : place % a.sparse.minors);
            a.values.element(rank, place);
        }
    }
    for (u64 vector = global_thread(); vector <= a.sparse.vectors; vector += global_threads()) {
        a.sparse.offsets.set(vector, a.ranks.rank(vector * a.sparse.minors));
    }
}

struct ListArguments {
    StoreView source, target;
};

// The target's list, if it has one, must name every vector of the source that has an entry.
LACUNA_KERNEL(THREADS) offsets_for_list(ListArguments a) {
    for (u64 vector = global_thread(); vector <= a.target.vectors; vector += global_threads()) {
        const u64 major = vector < a.target.vectors ? a.target.major(vector) : ABSENT;
        a.target.offsets.set(vector, a.source.offsets[vector_for(a.source, major)]);
    }
}

struct OccupiedArguments {
    StoreView store;
    u8 *is_occupied;
};

LACUNA_KERNEL(THREADS) flag_occupied(OccupiedArguments a) {
    for (u64 vector = global_thread(); vector < a.store.vectors; vector += global_threads()) {
        a.is_occupied[vector] = a.store.offsets[vector] < a.store.offsets[vector + 1];
    }
}

struct ExchangeArguments {
    Move moves[2];
    u64 majors, minors;
    // Powers of two. A tile's lines stay in cache while its block writes it out the other way.
    u32 tile_majors, tile_minors;
};

LACUNA_KERNEL(THREADS) exchange_tiles(ExchangeArguments a) {
    const u64 across = divide_up(a.majors, a.tile_majors), tiles = across * divide_up(a.minors, a.tile_minors);
    for (u64 tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        const u64 first_major = tile % across * a.tile_majors, first_minor = tile / across * a.tile_minors;
        for (u32 at = threadIdx.x; at < a.tile_majors * a.tile_minors; at += THREADS) {
            const u64 major = first_major + at % a.tile_majors, minor = first_minor + at / a.tile_majors;
            if (major < a.majors && minor < a.minors) {
#pragma unroll
                for (const Move &move : a.moves) {
                    move.element(minor * a.majors + major, major * a.minors + minor);
                }
            }
        }
    }
}
