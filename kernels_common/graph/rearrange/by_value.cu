// What sorting each line by value needs around the radix sort: integer keys before it, and the results after it.

enum Encoding : u64 { UNSIGNED, SIGNED, FLOATING };

struct KeyArguments {
    StoreView source;
    u64 positions;
    // The values in the type that they are compared in.
    const void *compared;
    u64 size;
    Encoding encoding;
    u64 descends;
    Integers keys, vectors, order;
};

LACUNA_FN u64 bits_at(const void *values, u64 size, u64 at) {
    return size == 1   ? static_cast<const u8 *>(values)[at]
           : size == 2 ? static_cast<const u16 *>(values)[at]
           : size == 4 ? static_cast<const u32 *>(values)[at]
                       : static_cast<const u64 *>(values)[at];
}

LACUNA_KERNEL(THREADS) make_keys(KeyArguments a) {
    const u64 sign = u64(1) << (8 * a.size - 1), all = sign | (sign - 1);
    a.source.for_each_position(a.positions, [&](u64 vector, u64 position) {
        u64 key = bits_at(a.compared, a.size, position);
        if (a.encoding == SIGNED) {
            key ^= sign;
        } else if (a.encoding == FLOATING) {
            // The two zeros tie.
            key = key <= sign ? key | sign : key ^ all;
        }
        a.keys.set(position, a.descends ? key ^ all : key);
        a.vectors.set(position, vector);
        a.order.set(position, position);
    });
}

struct OrderArguments {
    StoreView source;
    u64 positions;
    // Where each entry comes from, or null if none moves.
    Integers order;
    // Null for a full store.
    Integers ranks;
    u64 *permutation;
    Move values;
};

LACUNA_KERNEL(THREADS) take_in_order(OrderArguments a) {
    a.source.for_each_position(a.positions, [&](u64 vector, u64 position) {
        const u64 from = a.order.data ? a.order[position] : position;
        a.values.element(position, from);
        a.permutation[position] = a.source.minor(vector, from);
        if (a.ranks.data) {
            a.ranks.set(position, position - a.source.start(vector));
        }
    });
}
