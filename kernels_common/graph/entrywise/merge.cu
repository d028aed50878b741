// The union of two sparse patterns. Only the smaller one's entries are searched for; the rest follows from ranks.

struct LocateArguments {
    StoreView larger, smaller;
    u64 positions, positions_per_thread;
    // For each entry of the smaller: how many of the larger's come before it, and whether the larger lacks it.
    Integers earlier;
    u8 *is_new;
};

LACUNA_KERNEL(THREADS) locate_entries(LocateArguments a) {
    for_each_entry(a.smaller, a.positions, a.positions_per_thread, true, [&](u64 position, u64 major, u64 minor) {
        const Found found = search(a.larger, major, minor);
        a.earlier.set(position, found.position);
        a.is_new[position] = !found.is_there;
    });
}

struct MarkArguments {
    Integers earlier;
    Ranks only_in_smaller;
    u8 *in_smaller;
};

LACUNA_KERNEL(THREADS) mark_entries(MarkArguments a) {
    for (u64 position = global_thread(); position < a.only_in_smaller.positions; position += global_threads()) {
        a.in_smaller[a.earlier[position] + a.only_in_smaller.rank(position)] = 1;
    }
}

struct MergeArguments {
    StoreView larger, smaller, merged;
    Ranks in_smaller, only_in_smaller;
};

LACUNA_KERNEL(THREADS) merge_patterns(MergeArguments a) {
    for (u64 position = global_thread(); position < a.in_smaller.positions; position += global_threads()) {
        const u64 smaller = a.in_smaller.rank(position);
        a.merged.indices.set(position, a.in_smaller.is_kept(position)
                                           ? a.smaller.indices[smaller]
                                           : a.larger.indices[position - a.only_in_smaller.rank(smaller)]);
    }
    for (u64 vector = global_thread(); vector <= a.merged.vectors; vector += global_threads()) {
        const u64 major = vector < a.merged.vectors ? a.merged.major(vector) : ABSENT;
        const auto start = [=](const StoreView &store) { return store.offsets[vector_for(store, major)]; };
        a.merged.offsets.set(vector, start(a.larger) + a.only_in_smaller.rank(start(a.smaller)));
    }
}
