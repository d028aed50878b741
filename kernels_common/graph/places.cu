// One byte for each place of the result, saying whether the mask allows it.

struct AllowArguments {
    StoreView mask;
    u64 positions;
    u8 *allowed;
    // 0 for a structural mask.
    u32 value_size;
    // The size of the floating-point numbers in a value, or 0 for integers.
    u32 real_size;
    u32 complement;
    // Whether `allowed` is a bitmap although the mask is sparse.
    u32 scatter;
};

LACUNA_FN bool is_nonzero(const AllowArguments &a, u64 position) {
    const u8 *bytes = static_cast<const u8 *>(a.mask.values) + (a.mask.iso ? 0 : position * a.value_size);
    u32 bits = 0;
    for (u32 byte = 0; byte < a.value_size; byte++) {
        // Negative zero is zero.
        const bool holds_sign = a.real_size && ((byte + 1) & (a.real_size - 1)) == 0;
        bits |= bytes[byte] & (holds_sign ? 0x7f : 0xff);
    }
    return bits;
}

LACUNA_KERNEL(THREADS) allow_places(AllowArguments a) {
    const auto is_allowed = [&](u64 position) {
        return (a.mask.has(position) && (!a.value_size || is_nonzero(a, position))) != bool(a.complement);
    };
    if (a.scatter) {
        a.mask.for_each_position(a.positions, [&](u64 vector, u64 position) {
            a.allowed[a.mask.major(vector) * a.mask.minors + a.mask.indices[position]] = is_allowed(position);
        });
        return;
    }
    for (u64 position = global_thread(); position < a.positions; position += global_threads()) {
        a.allowed[position] = is_allowed(position);
    }
}
