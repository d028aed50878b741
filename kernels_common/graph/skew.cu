// Finds the places whose right vector is so much longer than their left one that it is the one to hold.

struct SkewArguments {
    Product product;
    // For estimate_saving: receives the total over `samples` evenly spaced places.
    u64 samples;
    u64 *saving;
    // For split_places: an element for each place.
    u8 *stays, *swaps;
    Integers numbers;
};

// What swapping the operands of a place's dot saves, in streamed indices.
LACUNA_FN u64 saving_at(const Product &product, u64 vector, u64 place) {
    // For sorting the place by column, and writing its dot back out of order.
    constexpr u64 SWAP_COST = 128;
    if (!product.places.has(place)) {
        return 0;
    }
    const u64 left = product.left.vector(product.places.major(vector)).count;
    const u64 right = product.right.vector(product.places.minor(vector, place)).count;
    const u64 as_given = lesser(right, SEARCH_COST * left), swapped = left + SWAP_COST;
    return greater(as_given, swapped) - swapped;
}

LACUNA_KERNEL(THREADS) estimate_saving(SkewArguments a) {
    for (u64 sample = global_thread(); sample < a.samples; sample += global_threads()) {
        const u64 place = sample * a.product.place_count / a.samples;
        if (const u64 saving = saving_at(a.product, a.product.places.vector_at(place), place)) {
            atomic_add(a.saving, saving);
        }
    }
}

LACUNA_KERNEL(THREADS) split_places(SkewArguments a) {
    a.product.places.for_each_position(a.product.place_count, [&](u64 vector, u64 place) {
        const bool swaps = saving_at(a.product, vector, place) > 0;
        a.stays[place] = !swaps && a.product.places.has(place);
        a.swaps[place] = swaps;
        a.numbers.set(place, place);
    });
}
