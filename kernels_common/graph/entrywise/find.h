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
    const u64 end = store.offsets[vector + 1], position = lower_bound(store.indices, start, end, minor);
    return {position, position < end && store.indices[position] == minor};
}

// For a store of any format.
LACUNA_FN Found find(const StoreView &store, u64 major, u64 minor) {
    const u64 place = major * store.minors + minor;
    return store.is_dense() ? Found{place, store.has(place)} : search(store, major, minor);
}

// As StoreView::for_each_position, with `each` positions for a thread at a time, so that a short list still spreads
// over many threads. `visit(position, major, minor)` gets zeros for the place unless `with_places` is set.
template <class Visit>
LACUNA_FN void for_each_entry(const StoreView &store, u64 positions, u32 each, bool with_places, Visit visit) {
    const u64 stretch = u64(each) * LANES;
    for (u64 first = global_warp() * stretch + lane_id(); first < positions; first += global_warps() * stretch) {
        u64 vector = with_places ? store.vector_at(first) : 0, major = 0, minor = 0;
        for (u64 position = first; position < lesser(first + stretch, positions); position += LANES) {
            if (with_places) {
                vector = store.vector_from(vector, position);
                major = store.major(vector);
                minor = store.minor(vector, position);
            }
            visit(position, major, minor);
        }
    }
}
