// Flags the entries that an operator keeps. The prelude gives Stored, Thunk, keeps(x, i, j, thunk), READS_VALUE
// and POSITIONAL.

struct SelectArguments {
    StoreView store;
    u64 positions;
    // Whether majors are columns.
    u64 flipped;
    u8 *kept;
    u8 thunk[16];
};

LACUNA_KERNEL(THREADS) flag_selected(SelectArguments a) {
    Thunk thunk;
    memcpy(&thunk, a.thunk, sizeof thunk);
    const auto flag = [&](u64 position, u64 i, u64 j) {
        const Stored value = READS_VALUE ? a.store.value<Stored>(position) : Stored{};
        a.kept[position] = a.store.has(position) && keeps(value, i, j, thunk);
    };
    if constexpr (POSITIONAL) {
        a.store.for_each_position(a.positions, [&](u64 vector, u64 position) {
            const u64 major = a.store.major(vector), minor = a.store.minor(vector, position);
            flag(position, a.flipped ? minor : major, a.flipped ? major : minor);
        });
    } else {
        for (u64 position = global_thread(); position < a.positions; position += global_threads()) {
            flag(position, 0, 0);
        }
    }
}
