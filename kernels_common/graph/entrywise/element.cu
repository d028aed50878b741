// Reads one entry of a store.

struct FetchArguments {
    StoreView store;
    u64 major, minor;
    // Receives the entry's slot, or ABSENT.
    u64 *slot;
    Move value;
};

LACUNA_KERNEL(THREADS) fetch_entry(FetchArguments a) {
    if (global_thread() != 0) {
        return;
    }
    const Found found = find(a.store, a.major, a.minor);
    *a.slot = found.is_there ? found.position : ABSENT;
    if (found.is_there) {
        a.value.element(0, found.position);
    }
}
