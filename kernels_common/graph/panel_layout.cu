// Lays a sparse matrix out in panels. Each vector has a slot for every ENTRIES_PER_SLOT of its entries, which are
// dealt to those slots in turn so that no slot is contended. A panel is 2^slot_bits slots, with their entries in
// order of index. An entry is one word: its slot in the panel, below as much of its index as fits. The entries of a
// panel that share the rest of the index are a tile.

struct LayoutArguments {
    StoreView store;
    u64 positions, slot_bits, tiles_per_panel, tiles;
    // For each vector: its number of slots, and after a scan its first.
    u64 *first_slots;
    u32 *keys, *entries, *slot_majors, *tile_starts;
};

struct NearArguments {
    const u32 *indices;
    u64 positions;
    Tally tally;
};

// Each warp samples an entry, and counts it if one shortly before it gathers from the same cache line.
LACUNA_KERNEL(THREADS) count_near(NearArguments a) {
    constexpr u64 LOOK_BACK = 256, INDICES_PER_LINE = 32;
    const u64 position = global_warp() * a.positions / global_warps();
    bool is_near = false;
    for (u64 back = 1 + lane_id(); back <= lesser(LOOK_BACK, position); back += LANES) {
        is_near |= a.indices[position - back] / INDICES_PER_LINE == a.indices[position] / INDICES_PER_LINE;
    }
    a.tally.add(any_lane(is_near) && lane_id() == 0);
}

LACUNA_KERNEL(THREADS) count_slots(LayoutArguments a) {
    for (u64 vector = global_thread(); vector < a.store.vectors; vector += global_threads()) {
        a.first_slots[vector] = divide_up(a.store.start(vector + 1) - a.store.start(vector), ENTRIES_PER_SLOT);
    }
}

// Keys leave out an index's low UNSORTED_BITS, as a warp's gathers share cache lines in any order.
LACUNA_FN u32 first_key(const LayoutArguments &a, u64 tile) { return u32(tile << (32 - a.slot_bits - UNSORTED_BITS)); }

LACUNA_KERNEL(THREADS) pack_entries(LayoutArguments a) {
    a.store.for_each_position(a.positions, [&](u64 vector, u64 position) {
        const u32 first = u32(a.first_slots[vector]), slots = u32(a.first_slots[vector + 1]) - first;
        const u32 entry = u32(position - a.store.start(vector)), slot = first + entry % slots;
        const u32 index = u32(a.store.indices[position]);
        a.keys[position] = first_key(a, (slot >> a.slot_bits) * a.tiles_per_panel) + (index >> UNSORTED_BITS);
        a.entries[position] = index << a.slot_bits | (slot & ((1u << a.slot_bits) - 1));
        if (entry < slots) {
            a.slot_majors[slot] = u32(a.store.major(vector));
        }
    });
}

// For sorted keys.
LACUNA_KERNEL(THREADS) find_tiles(LayoutArguments a) {
    for (u64 tile = global_thread(); tile <= a.tiles; tile += global_threads()) {
        a.tile_starts[tile] = u32(lower_bound(a.keys, u64(0), a.positions, first_key(a, tile)));
    }
}
