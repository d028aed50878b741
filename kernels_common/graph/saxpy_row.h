// One row of T(i,:) = sum over k of left(i,k) * right(k,:), in shared memory. A row with few terms is sorted; one
// with many is marked in a bitmap, a window of columns at a time. Either way its entries come out in order.

struct SaxpyArguments {
    // Its `places` are the mask's, and its `values` the result's.
    Product product;
    u32 has_mask, complement;
    // If not null, the column that each of the right operand's indices stands for.
    Integers columns;
    // The first pass leaves each row's number of entries here, and a scan turns them into offsets for the second.
    u64 *starts;
    // Null in the first pass.
    Integers offsets, indices;
    // Rows for blocks, which the first pass lists: the heaviest from the front, and the others from the back.
    u64 *block_rows;
    struct Counters {
        u64 front, back, started[2];
    } *counters;

    LACUNA_FN bool is_filling() const { return indices.data; }
    LACUNA_FN u64 column(u64 key) const { return columns.data ? columns[key] : key; }
};

// A team's turn of the row's entries: where each one's terms end, and the position that term 0 would have.
template <class Team> struct Turn {
    Index ends[Team::SIZE], origins[Team::SIZE];
};

template <int TERMS> struct SortMemory {
    // Each term's key, times TERMS, plus its number.
    u64 order[TERMS];
    Z terms[TERMS];
};

struct WindowMemory {
    static constexpr u32 WORDS = 4096, KEYS = 32 * WORDS;
    u32 words[WORDS], ranks[WORDS];
};

template <class Team> struct SaxpyRow {
    const SaxpyArguments &a;
    Turn<Team> &turn;
    u64 i;
    Span left, mask;

    static LACUNA_FN SaxpyRow of(const SaxpyArguments &a, Turn<Team> &turn, u64 vector) {
        const u64 i = a.product.left.store.major(vector);
        const Span mask = a.has_mask ? span_of(a.product.places, a.product.places.find(i)) : Span{};
        return {a, turn, i, span_of(a.product.left.store, vector), mask};
    }

    LACUNA_FN Span right_of(Index entry) const {
        return a.product.right.vector(a.product.left.keys()[left.begin + entry]);
    }

    LACUNA_FN bool allows(u64 key) const {
        if (!a.has_mask) {
            return true;
        }
        const StoreView &places = a.product.places;
        const u64 j = a.column(key);
        const u64 at = places.is_dense() ? mask.begin + j : lower_bound(places.indices, mask.begin, mask.end(), j);
        const bool is_stored = places.is_dense() || (at < mask.end() && places.indices[at] == j);
        return (is_stored && places.has(at)) != bool(a.complement);
    }

    // Calls `visit(number, key, term)` for each term, or if `clips` for each with a key in [low, high).
    template <class Visit> LACUNA_FN void for_each_term(bool clips, Index low, Index high, Visit visit) const {
        constexpr int IN_FLIGHT = 4;
        const Keys keys = a.product.right.keys();
        for (Index first = 0, numbered = 0; first < left.count; first += Team::SIZE) {
            Span own = first + Team::member() < left.count ? right_of(first + Team::member()) : Span{};
            if (clips) {
                const Index begin = lower_bound(keys, own.begin, own.end(), low);
                own = {begin, lower_bound(keys, begin, own.end(), high) - begin};
            }
            const BlockScan scan = Team::scan(own.count);
            const Index total = Index(scan.total);
            turn.ends[Team::member()] = Index(scan.before) + own.count;
            turn.origins[Team::member()] = own.begin - Index(scan.before);
            Team::sync();
            for (Index number = Team::member(), entry = 0; number < total; number += IN_FLIGHT * Team::SIZE) {
                Index found[IN_FLIGHT];
                Z terms[IN_FLIGHT];
#pragma unroll
                for (int step = 0; step < IN_FLIGHT; step++) {
                    if (const Index at = number + step * Team::SIZE; at < total) {
                        entry = gallop(turn.ends, entry, Index(Team::SIZE - 1), at + 1);
                        const Index from = left.begin + first + entry, right = turn.origins[entry] + at;
                        found[step] = keys[right];
                        const Coordinates place = Coordinates::of(i, POSITIONAL ? a.column(found[step]) : 0);
                        terms[step] = a.product.term(place, from, right, a.product.left.keys()[from]);
                    }
                }
#pragma unroll
                for (int step = 0; step < IN_FLIGHT; step++) {
                    if (number + step * Team::SIZE < total) {
                        visit(numbered + number + step * Team::SIZE, found[step], terms[step]);
                    }
                }
            }
            numbered += total;
            Team::sync();
        }
    }

    // A bitonic sort of `count` keys, a power of two.
    static LACUNA_FN void sort(u64 *keys, u32 count) {
        for (u32 run = 2; run <= count; run *= 2) {
            for (u32 gap = run / 2; gap > 0; gap /= 2) {
                for (u32 pair = Team::member(); pair < count / 2; pair += Team::SIZE) {
                    const u32 lower = 2 * pair - (pair & (gap - 1));
                    const u64 first = keys[lower], second = keys[lower + gap];
                    if ((first > second) == ((lower & run) == 0)) {
                        keys[lower] = second;
                        keys[lower + gap] = first;
                    }
                }
                Team::sync();
            }
        }
    }

    // Both of these return the row's number of entries, and in the second pass write them from `start`.
    template <int TERMS> LACUNA_FN u64 by_sorting(SortMemory<TERMS> &memory, u32 terms, u64 start) const {
        const u32 padded = 1u << (32 - leading_zeros(terms - 1));
        for (u32 spare = terms + Team::member(); spare < padded; spare += Team::SIZE) {
            memory.order[spare] = ~u64(0);
        }
        for_each_term(false, 0, 0, [&](Index number, Index key, Z term) {
            memory.order[number] = u64(key) * TERMS + number;
            memory.terms[number] = term;
        });
        sort(memory.order, padded);
        u64 entries = 0;
        for (u32 first = 0; first < terms; first += Team::SIZE) {
            const u32 own = first + Team::member();
            const u64 key = own < terms ? memory.order[own] / TERMS : 0;
            const bool is_entry = own < terms && (own == 0 || memory.order[own - 1] / TERMS != key) && allows(key);
            const BlockScan scan = Team::scan(is_entry);
            if (is_entry && a.is_filling()) {
                Fold sum = {};
                for (u32 at = own; at < terms && memory.order[at] / TERMS == key; at++) {
                    sum.include(memory.terms[memory.order[at] % TERMS]);
                }
                write(start + entries + scan.before, key, sum.value);
            }
            entries += scan.total;
        }
        Team::sync();
        return entries;
    }

    // The row's keys are all in [low, high).
    LACUNA_FN u64 by_windows(WindowMemory &memory, Index low, Index high, u64 start) const {
        const bool clips = high - low > WindowMemory::KEYS;
        u64 entries = 0;
        for (Index base = low; base < high; base += WindowMemory::KEYS) {
            const Index end = base + lesser(high - base, WindowMemory::KEYS);
            const u32 words = u32(divide_up(end - base, 32));
            for (u32 word = Team::member(); word < words; word += Team::SIZE) {
                memory.words[word] = 0;
            }
            for_each_term(clips, base, end, [&](Index, Index key, Z) {
                atomic_or(&memory.words[(key - base) / 32], 1u << (key - base) % 32);
            });
            const u32 count = rank_window(memory, base, words);
            if (a.is_filling() && count) {
                fill_window(memory, clips, base, end, count, start + entries);
            }
            entries += count;
        }
        return entries;
    }

    // Clears the bits that the mask forbids, and numbers the rest.
    LACUNA_FN u32 rank_window(WindowMemory &memory, Index base, u32 words) const {
        // An odd share keeps the members in different banks.
        const u32 share = divide_up(words, Team::SIZE) | 1;
        const u32 first = lesser(Team::member() * share, words), end = lesser(first + share, words);
        u32 rank = 0;
        for (u32 word = first; word < end; word++) {
            for (u32 rest = a.has_mask ? memory.words[word] : 0; rest; rest &= rest - 1) {
                const int bit = trailing_zeros(rest);
                memory.words[word] ^= u32(!allows(base + 32 * word + bit)) << bit;
            }
            rank += count_bits(memory.words[word]);
        }
        const BlockScan scan = Team::scan(rank);
        rank = u32(scan.before);
        for (u32 word = first; word < end; word++) {
            memory.ranks[word] = rank;
            rank += count_bits(memory.words[word]);
        }
        Team::sync();
        return u32(scan.total);
    }

    LACUNA_FN void fill_window(WindowMemory &memory, bool clips, Index base, Index end, u32 count, u64 start) const {
        const u32 words = u32(divide_up(end - base, 32));
        for (u32 rank = Team::member(); rank < count; rank += Team::SIZE) {
            const u32 word = lower_bound(memory.ranks, 1u, words, rank + 1) - 1;
            write(start + rank, base + 32 * word + nth_bit(memory.words[word], rank - memory.ranks[word]), neutral());
        }
        Team::sync();
        if (a.product.values) {
            for_each_term(clips, base, end, [&](Index, Index key, Z term) {
                const u32 word = u32(key - base) / 32, bits = memory.words[word], own = 1u << (key - base) % 32;
                if (bits & own) {
                    accumulate(a.product.values + start + memory.ranks[word] + count_bits(bits & (own - 1)), term);
                }
            });
        }
    }

    LACUNA_FN void write(u64 position, u64 key, Z value) const {
        a.indices.set(position, a.column(key));
        if (a.product.values) {
            a.product.values[position] = value;
        }
    }
};
