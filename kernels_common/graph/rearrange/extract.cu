// t(s, u) = a(majors[s], minors[u]) for a sparse or hypersparse store. The picked lines are laid end to end, and each
// of their entries yields one result for every position at which its minor is picked.

struct Stride {
    u64 first;
    i64 step;
    u64 length;

    LACUNA_FN u64 operator[](u64 at) const { return first + u64(step) * at; }
    LACUNA_FN u64 least() const { return step > 0 ? first : (*this)[length - 1]; }
    LACUNA_FN u64 greatest() const { return step > 0 ? (*this)[length - 1] : first; }

    LACUNA_FN u64 position_of(u64 index) const {
        if (index < least() || index > greatest()) {
            return ABSENT;
        }
        const u64 distance = step > 0 ? index - first : first - index, pace = step > 0 ? step : -step;
        return pace == 1 ? distance : distance % pace == 0 ? distance / pace : ABSENT;
    }
};

// The lines worth looking at, in the result's order.
struct Candidates {
    u64 count;
    // Each one's major in the result, its first position in the source, and its start among the visited entries.
    u64 *majors, *firsts, *starts;
};

struct LineArguments {
    StoreView source;
    // Null if the majors are a stride.
    Integers listed;
    Stride majors, minors;
    // Whether there is a candidate for each stored line, rather than for each picked major.
    u64 by_stored_line;
    Candidates candidates;
};

// Leaves each candidate's length in `starts`.
LACUNA_KERNEL(THREADS) pick_lines(LineArguments a) {
    const StoreView &source = a.source;
    for (u64 candidate = global_thread(); candidate < a.candidates.count; candidate += global_threads()) {
        u64 vector, major = candidate, begin = 0, end = 0;
        if (a.by_stored_line) {
            vector = a.majors.step > 0 ? candidate : source.vectors - 1 - candidate;
            major = a.majors.position_of(source.major(vector));
        } else {
            vector = source.find(a.listed.data ? a.listed[candidate] : a.majors[candidate]);
        }
        if (major != ABSENT && vector < source.vectors) {
            begin = source.offsets[vector];
            end = source.offsets[vector + 1];
        }
        if (a.minors.length < source.minors) {
            begin = lower_bound(source.indices, begin, end, a.minors.least());
            end = lower_bound(source.indices, begin, end, a.minors.greatest() + 1);
        }
        a.candidates.majors[candidate] = major;
        a.candidates.firsts[candidate] = begin;
        a.candidates.starts[candidate] = end - begin;
    }
}

struct PickArguments {
    Integers indices;
    Candidates candidates;
    u64 visited;
    Stride minors;
    // For a list of minors, line m holds the positions that pick m. For a stride it has no offsets.
    StoreView inverse;
    // Receives the number of results of each stretch while counting, and later says where they start. Null if
    // every visited entry yields one.
    u64 *stretch_starts;
    u64 is_counting;
    Places target;
    Move values;
};

// Positions in the stride, or in the indices of the inverse.
struct Matches {
    u64 begin, end;
};

LACUNA_FN Matches matches_of(const PickArguments &a, u64 minor) {
    if (!a.inverse.offsets.data) {
        const u64 position = a.minors.position_of(minor);
        return position == ABSENT ? Matches{} : Matches{position, position + 1};
    }
    const u64 vector = a.inverse.find(minor);
    return vector == a.inverse.vectors ? Matches{} : Matches{a.inverse.offsets[vector], a.inverse.offsets[vector + 1]};
}

LACUNA_KERNEL(THREADS) pick_entries(PickArguments a) {
    constexpr u64 STRETCH = POSITIONS_PER_THREAD * LANES;
    StoreView walk = {};
    walk.offsets = {a.candidates.starts, true};
    walk.vectors = a.candidates.count;
    for (u64 stretch = global_warp(); stretch * STRETCH < a.visited; stretch += global_warps()) {
        const u64 first = stretch * STRETCH, end = lesser(first + STRETCH, a.visited);
        u64 candidate = walk.vector_at(first);
        u64 next = a.is_counting ? 0 : a.stretch_starts ? a.stretch_starts[stretch] : first;
        for (u64 round = first; round < end; round += LANES) {
            const u64 visit = round + lane_id();
            u64 position = 0;
            Matches matches = {};
            if (visit < end) {
                candidate = walk.vector_from(candidate, visit);
                position = a.candidates.firsts[candidate] + (visit - walk.offsets[candidate]);
                matches = matches_of(a, a.indices[position]);
            }
            const u64 count = matches.end - matches.begin;
            if (a.is_counting) {
                next += count;
                continue;
            }
            const u64 through = scan_lanes(count);
            for (u64 match = matches.begin, at = next + through - count; match < matches.end; match++, at++) {
                const u64 minor = a.inverse.offsets.data ? a.inverse.indices[match] : match;
                a.target.set(at, a.candidates.majors[candidate], minor);
                a.values.element(at, position);
            }
            next += shuffle(through, LANES - 1);
        }
        if (a.is_counting) {
            const u64 total = scan_lanes(next);
            if (lane_id() == LANES - 1) {
                a.stretch_starts[stretch] = total;
            }
        }
    }
}

struct DiagonalArguments {
    StoreView source;
    u64 corner_major, corner_minor, length;
    // A flag and an entry for each stored line.
    u8 *is_found;
    Places target;
    Move values;
};

LACUNA_KERNEL(THREADS) pick_diagonal(DiagonalArguments a) {
    for (u64 vector = global_thread(); vector < a.source.vectors; vector += global_threads()) {
        // A major before the corner wraps around.
        const u64 major = a.source.major(vector), index = major - a.corner_major;
        const Found found = index < a.length ? find(a.source, major, a.corner_minor + index) : Found{};
        if (found.is_there) {
            a.is_found[vector] = true;
            a.target.set(vector, 0, index);
            a.values.element(vector, found.position);
        }
    }
}
