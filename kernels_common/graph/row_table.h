// A row of the left operand held in shared memory, and the dot of a streamed vector with it.
//
// The table is two bitmaps. The window has a bit for each index in a range at one end of the row: with vertices in
// order of degree, nearly every probe lands there. The filter covers the rest of the row with a bit for each 2^shift
// indices, so a set bit only says where in the row to look. Neither can overflow.

// The slots in `words` words, less the one past the end, which is never set.
constexpr LACUNA_FN u32 slots_in(u32 words) { return 32 * words - 1; }

template <bool EXACT> struct RowBitmap {
    static constexpr bool RANKED = !EXACT || (READS_LEFT && !EQUAL_TERMS);
    u32 *words;
    // For each word with a bit set, how many of the entries come before that word.
    u32 *ranks;
    Span entries;
    Index first_key, key_range;
    int shift;
    u32 slots;

    // The bitmap of `entries`, in `capacity` words of `memory` followed by as many ranks.
    static LACUNA_FN RowBitmap over(Keys keys, Span entries, u32 *memory, u32 capacity) {
        RowBitmap bitmap = {memory, memory + capacity, entries, 0, 0, 0, 0};
        if (entries.count) {
            bitmap.first_key = keys[entries.begin];
            const Index last = keys[entries.end() - 1] - bitmap.first_key;
            if constexpr (!EXACT) {
                const Index most = slots_in(capacity);
                bitmap.shift = greater(leading_zeros(most) - leading_zeros(last), 0);
                bitmap.shift += last >> bitmap.shift >= most;
            }
            bitmap.key_range = last + 1;
            bitmap.slots = u32(last >> bitmap.shift) + 1;
        }
        return bitmap;
    }

    LACUNA_FN u32 slot(Index key) const { return u32(lesser((key - first_key) >> (EXACT ? 0 : shift), slots)); }

    template <class Team> LACUNA_FN void clear() const {
        for (u32 word = 4 * Team::member(); word <= slots / 32; word += 4 * Team::SIZE) {
            *reinterpret_cast<Pack<u32, 4> *>(words + word) = {};
        }
    }

    template <class Team> LACUNA_FN void fill(Keys keys) const {
        for (Index entry = Team::member(); entry < entries.count; entry += Team::SIZE) {
            const u32 own = slot(keys[entries.begin + entry]);
            atomic_or(words + own / 32, 1u << own % 32);
            if (RANKED && (entry == 0 || slot(keys[entries.begin + entry - 1]) / 32 != own / 32)) {
                ranks[own / 32] = u32(entry);
            }
        }
    }

    // A bit for each of the keys whose slot is set.
    template <int COUNT> LACUNA_FN u32 test(const Index (&keys)[COUNT]) const {
        u32 hits = 0;
#pragma unroll
        for (int item = 0; item < COUNT; item++) {
            const u32 own = slot(keys[item]);
            hits = hits >> 1 | words[own / 32] >> own % 32 << 31;
        }
        return hits >> (32 - COUNT);
    }

    template <int COUNT> LACUNA_FN bool spans_any(const Index (&keys)[COUNT]) const {
        Index nearest = ~Index(0);
#pragma unroll
        for (int item = 0; item < COUNT; item++) {
            nearest = lesser(nearest, keys[item] - first_key);
        }
        return nearest < key_range;
    }

    // For a key whose slot is set: its position if the bitmap is exact, else the earliest that it can have.
    LACUNA_FN Index position(Index key) const {
        if constexpr (RANKED) {
            const u32 own = slot(key);
            return entries.begin + ranks[own / 32] + count_bits(words[own / 32] & ((1u << own % 32) - 1));
        }
        return 0;
    }
};

typedef RowBitmap<true> Window;
typedef RowBitmap<false> Filter;

// A vector of the right operand, or the part of it that can meet the held row.
struct Streamed : Coordinates {
    Span right;
};

// The indices that a lane looks at in one step: CHUNKS chunks, `spacing` positions apart.
template <int CHUNKS> struct ProbeChunks {
    static constexpr int CHUNK = Keys::CHUNK, COUNT = CHUNK * CHUNKS;
    Index keys[COUNT];
    Index first, spacing;
    // A bit for each key that belongs to the vector.
    u32 valid;

    LACUNA_FN Index position(int item) const { return first + item / CHUNK * spacing + item % CHUNK; }

    static LACUNA_FN ProbeChunks load(Keys source, Span span, Index first, Index spacing) {
        ProbeChunks probes = {{}, first, spacing, 0};
#pragma unroll
        for (int item = 0; item < COUNT; item += CHUNK) {
            const Index at = probes.position(item);
            Pack<Index, CHUNK> chunk;
            memset(&chunk, 0xff, sizeof chunk);
            if (item == 0 || at < span.end()) {
                chunk = source.chunk(at);
                probes.valid |= ((1u << lesser(span.end() - at, CHUNK)) - 1) << item;
            }
            memcpy(probes.keys + item, &chunk, sizeof chunk);
        }
        probes.valid &= ~0u << (greater(span.begin, first) - first);
        return probes;
    }
};

template <bool WINDOWED> struct RowTable {
    // Heavy rows meet long vectors, and counting leaves registers free for one more load.
    static constexpr int CHUNKS_IN_FLIGHT = WINDOWED && EQUAL_TERMS ? 3 : 2;
    typedef ProbeChunks<CHUNKS_IN_FLIGHT> Probes;

    Window window;
    Filter filter;

    template <class Team> LACUNA_FN void build(Keys keys) const {
        Team::sync();
        filter.clear<Team>();
        if constexpr (WINDOWED) {
            window.clear<Team>();
        }
        Team::sync();
        filter.fill<Team>(keys);
        if constexpr (WINDOWED) {
            window.fill<Team>(keys);
        }
        Team::sync();
    }

    LACUNA_FN void probe_window(const Product &, Coordinates, const Probes &probes, Count &sum) const {
        sum.found += count_bits(window.test(probes.keys) & probes.valid);
    }

    LACUNA_FN void probe_window(const Product &product, Coordinates at, const Probes &probes, Fold &sum) const {
        const u32 hits = window.test(probes.keys) & probes.valid;
#pragma unroll
        for (int first = 0; first < Probes::COUNT; first += Probes::CHUNK) {
            struct Meeting {
                LeftValue left;
                RightValue right;
                Index k;
            } meetings[Probes::CHUNK] = {};
#pragma unroll
            for (int item = 0; item < Probes::CHUNK; item++) {
                if (const Index k = probes.keys[first + item]; hits >> (first + item) & 1) {
                    const Index right = probes.position(first + item);
                    meetings[item] = {product.left.value(window.position(k)), product.right.value(right), k};
                }
            }
            // A real loop, since unrolled the compiler saves registers by waiting for each pair of loads in turn.
            for (u32 rest = hits >> first & ((1u << Probes::CHUNK) - 1); rest; rest &= rest - 1) {
                Meeting first_hit = meetings[Probes::CHUNK - 1];
#pragma unroll
                for (int item = Probes::CHUNK - 2; item >= 0; item--) {
                    first_hit = rest >> item & 1 ? meetings[item] : first_hit;
                }
                sum.include(at.term(first_hit.left, first_hit.right, first_hit.k));
            }
        }
    }

    LACUNA_FN void probe_filter(const Product &product, Coordinates at, const Probes &probes, Sum &sum) const {
        const Keys held = product.left.keys();
        for (u32 hits = filter.test(probes.keys) & probes.valid; hits; hits &= hits - 1) {
            // Reading the key again is cheaper than picking it from registers.
            const Index right = probes.position(trailing_zeros(hits)), k = product.right.keys()[right];
            const Index left = gallop(held, filter.position(k), filter.entries.end() - 1, k);
            if (held[left] == k) {
                sum.include(product.term(at, left, right, k));
            }
        }
    }

    // This lane's part of the dot.
    LACUNA_FN Sum stream(const Product &product, const Streamed &vector, Group group) const {
        const Index spacing = Keys::CHUNK << group.bits;
        const Index first = (vector.right.begin / Keys::CHUNK + group.member()) * Keys::CHUNK;
        Sum sum = {};
        step_until_final(group, sum, first, vector.right.end(), spacing * CHUNKS_IN_FLIGHT, [&](Index at) {
            const Probes probes = Probes::load(product.right.keys(), vector.right, at, spacing);
            if (WINDOWED && window.slots) {
                probe_window(product, vector, probes, sum);
            }
            if (!WINDOWED || filter.spans_any(probes.keys)) {
                probe_filter(product, vector, probes, sum);
            }
        });
        return sum;
    }
};
