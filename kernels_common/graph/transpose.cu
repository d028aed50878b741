// What a sparse transpose needs besides a sort by minor index: each entry's major before it, and offsets after it.

struct MajorArguments {
    StoreView store;
    u64 positions;
    Integers majors;
};

LACUNA_KERNEL(THREADS) spell_out_majors(MajorArguments a) {
    a.store.for_each_position(a.positions,
                              [&](u64 vector, u64 position) { a.majors.set(position, a.store.major(vector)); });
}

struct RunArguments {
    Integers sorted;
    u64 positions;
    u8 *starts_run;
};

LACUNA_KERNEL(THREADS) flag_runs(RunArguments a) {
    for (u64 position = global_thread(); position < a.positions; position += global_threads()) {
        a.starts_run[position] = position == 0 || a.sorted[position] != a.sorted[position - 1];
    }
}

struct FindArguments {
    Integers sorted;
    u64 positions;
    // Null unless the result is hypersparse.
    Integers list;
    u64 vectors;
    Integers offsets;
};

LACUNA_KERNEL(THREADS) find_offsets(FindArguments a) {
    for (u64 vector = global_thread(); vector <= a.vectors; vector += global_threads()) {
        const u64 major = vector == a.vectors ? ~u64(0) : a.list.data ? a.list[vector] : vector;
        a.offsets.set(vector, lower_bound(a.sorted, u64(0), a.positions, major));
    }
}
