// How many terms a product has, for choosing between pushing and pulling.

struct TermArguments {
    StoreView left, right;
    u64 positions;
    Tally tally;
};

LACUNA_KERNEL(THREADS) count_terms(TermArguments a) {
    // A block's sum must fit in 31 bits, and the choice is clear long before that.
    constexpr u64 MOST = (1u << 30) / THREADS;
    u64 terms = 0;
    for (u64 position = global_thread(); position < a.positions; position += global_threads()) {
        if (a.left.has(position)) {
            const u64 vector = a.right.find(a.left.minor(a.left.vector_at(position), position));
            terms += vector < a.right.vectors ? a.right.start(vector + 1) - a.right.start(vector) : 0;
        }
    }
    a.tally.add(i32(lesser(terms, MOST)));
}
