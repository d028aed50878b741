// Looking up a place in a store of any format.

constexpr u64 ABSENT = ~u64(0);

// The first stored vector whose major is at least `major`.
LACUNA_FN u64 vector_for(const StoreView &store, u64 major) {
    return store.list.data ? lower_bound(store.list, u64(0), store.vectors, major) : lesser(major, store.vectors);
}

struct Found {
    // Where the place's entry is, or would go.
    u64 position;
    bool is_there;
};

// For a sparse or hypersparse store.
LACUNA_FN Found search(const StoreView &store, u64 major, u64 minor) {
    const u64 vector = vector_for(store, major), start = store.offsets[vector];
    if (vector == store.vectors || store.major(vector) != major) {
        return {start, false};
    }
    const u64 end = store.offsets[vector + 1];
    if (!store.indices.wide && minor == u32(minor)) {
        // 32-bit arithmetic halves the instructions of a step.
        const u32 *line = static_cast<const u32 *>(store.indices.data) + start, length = u32(end - start);
        const u32 at = lower_bound(line, 0u, length, u32(minor));
        return {start + at, at < length && line[at] == u32(minor)};
    }
    const u64 position = lower_bound(store.indices, start, end, minor);
    return {position, position < end && store.indices[position] == minor};
}

// For a store of any format.
LACUNA_FN Found find(const StoreView &store, u64 major, u64 minor) {
    const u64 place = major * store.minors + minor;
    return store.is_dense() ? Found{place, store.has(place)} : search(store, major, minor);
}

// Calls `visit(position, major, minor)` for each entry of a sparse or hypersparse store, across the grid. A thread
// takes `each` nearby positions at a time, so that a short list can still spread over many threads. The place is given
// as zeros unless `with_places` is set.
template <class Visit>
LACUNA_FN void for_each_entry(const StoreView &store, u64 positions, u32 each, bool with_places, Visit visit) {
    const u64 stretch = u64(each) * LANES;
    for (u64 first = global_warp() * stretch + lane_id(); first < positions; first += global_warps() * stretch) {
        const u64 last = lesser(first + stretch, positions);
        // The vector after the current one, and where it starts.
        u64 next = with_places ? lower_bound(store.offsets, u64(1), store.vectors, first + 1) - 1 : 0, next_start = 0;
        u64 major = 0;
        for (u64 position = first; position < last; position += LANES) {
            if (with_places && position >= next_start) {
                next = gallop(store.offsets, next + 1, store.vectors, position + 1);
                next_start = store.offsets[next];
                major = store.major(next - 1);
            }
            visit(position, major, with_places ? store.indices[position] : 0);
        }
    }
}
