// Moving entries between a matrix and the block that two index lists pick from it.

// A list of indices, or else a stride.
struct Picks {
    Integers list;
    u64 first, step;

    LACUNA_FN u64 operator[](u64 at) const { return list.data ? list[at] : first + step * at; }
};

struct GatherArguments {
    StoreView source;
    Picks majors, minors;
    u64 places, width;
    // Both null if the source has every entry.
    u8 *present;
    Tally tally;
    Move values;
};

LACUNA_KERNEL(THREADS) gather_block(GatherArguments a) {
    int entries = 0;
    for (u64 place = global_thread(); place < a.places; place += global_threads()) {
        const u64 line = place < a.width ? 0 : place / a.width;
        const Found found = find(a.source, a.majors[line], a.minors[place - line * a.width]);
        if (found.is_there) {
            a.values.element(place, found.position);
        }
        if (a.present) {
            a.present[place] = found.is_there;
        }
        entries += found.is_there;
    }
    if (a.present) {
        a.tally.add(entries);
    }
}

struct EmbedArguments {
    StoreView source, target;
    Picks majors, minors;
    u64 positions;
};

LACUNA_KERNEL(THREADS) embed_block(EmbedArguments a) {
    for (u64 position = global_thread(); position < a.positions; position += global_threads()) {
        a.target.indices.set(position, a.minors[a.source.indices[position]]);
    }
    for (u64 vector = global_thread(); a.target.list.data && vector < a.source.vectors; vector += global_threads()) {
        a.target.list.set(vector, a.majors[a.source.major(vector)]);
    }
}
