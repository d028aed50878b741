// From a store to a list of entries, and from a sorted list back.

enum Placing : u64 { SHIFTED, IN_FULL_STORE, RESHAPED, ON_DIAGONAL };

struct ListArguments {
    StoreView source;
    u64 positions;
    Placing placing;
    u64 corner_major, corner_minor;
    // The length of the target's lines, and the target's position for the first entry.
    u64 length, first;
    Places target;
    Move values;
};

LACUNA_KERNEL(THREADS) list_entries(ListArguments a) {
    a.source.for_each_position(a.positions, [&](u64 vector, u64 position) {
        u64 major = a.source.major(vector), minor = a.source.minor(vector, position);
        if (a.placing == RESHAPED) {
            const u64 place = major * a.source.minors + minor;
            major = place / a.length;
            minor = place % a.length;
        }
        major = a.corner_major + (a.placing == ON_DIAGONAL ? minor : major);
        minor += a.corner_minor;
        const u64 at = a.placing == IN_FULL_STORE ? major * a.length + minor : a.first + position;
        a.target.set(at, major, minor);
        a.values.element(at, a.source.iso ? 0 : position);
    });
}

struct RunArguments {
    Places sorted;
    u64 count;
    u8 *ends_run;
};

LACUNA_KERNEL(THREADS) flag_run_ends(RunArguments a) {
    for (u64 at = global_thread(); at < a.count; at += global_threads()) {
        a.ends_run[at] = at + 1 == a.count || a.sorted.differ(at, at + 1);
    }
}

struct OffsetArguments {
    Integers majors;
    u64 count;
    // Null unless the result is hypersparse.
    Integers list;
    u64 vectors;
    Integers offsets;
};

LACUNA_KERNEL(THREADS) find_offsets(OffsetArguments a) {
    for (u64 vector = global_thread(); vector <= a.vectors; vector += global_threads()) {
        if (vector == 0 || vector == a.vectors) {
            a.offsets.set(vector, vector == 0 ? 0 : a.count);
        } else {
            a.offsets.set(vector, lower_bound(a.majors, u64(0), a.count, a.list.data ? a.list[vector] : vector));
        }
    }
}

struct UniformArguments {
    const u8 *values;
    // The bytes of one value, and of all the others.
    u64 size, compared;
    Tally tally;
};

// Counts the threads that find a value unlike the next.
LACUNA_KERNEL(THREADS) find_difference(UniformArguments a) {
    bool differs = false;
    for (u64 byte = global_thread(); byte < a.compared && !differs; byte += global_threads()) {
        differs = a.values[byte] != a.values[byte + a.size];
    }
    a.tally.add(differs);
}
