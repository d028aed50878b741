// A dense vector times a matrix laid out by panel_layout.cu. A panel's sums stay in shared memory while its entries
// go by in order of index, so that neighbouring lanes gather from the same cache lines of the vector.

struct PanelArguments {
    // The right operand's values are in the order of `entries`.
    Product product;
    const u32 *entries, *slot_majors, *tile_starts;
    u32 positions, slots, slot_bits, tiles_per_panel, tiles;
    // The entries that each block takes.
    u32 share;
};

struct Panel {
    Z *sums;
    // Kept only for a bitmap vector. With a full one, every slot has a term in some block.
    u32 *touched;

    LACUNA_FN void add_entries(const PanelArguments &a, u32 begin, u32 end, u32 first_index) const {
        constexpr int IN_FLIGHT = 4;
        for (u32 first = begin + threadIdx.x; first < end; first += IN_FLIGHT * PANEL_THREADS) {
            u32 slots[IN_FLIGHT];
            Z terms[IN_FLIGHT];
            bool exists[IN_FLIGHT];
#pragma unroll
            for (int turn = 0; turn < IN_FLIGHT; turn++) {
                // A step past the end repeats the first, so that no branch comes between the loads.
                const bool is_inside = first + turn * PANEL_THREADS < end;
                const u32 position = is_inside ? first + turn * PANEL_THREADS : first;
                const u32 entry = load_readonly(a.entries + position), k = first_index + (entry >> a.slot_bits);
                slots[turn] = entry & ((1u << a.slot_bits) - 1);
                exists[turn] = is_inside & a.product.left.has(k);
                terms[turn] = a.product.term(Coordinates::of(0, 0), k, position, k);
            }
#pragma unroll
            for (int turn = 0; turn < IN_FLIGHT; turn++) {
                if (exists[turn]) {
                    accumulate(sums + slots[turn], terms[turn]);
                    if (touched) {
                        atomic_or(touched + slots[turn] / 32, 1u << slots[turn] % 32);
                    }
                }
            }
        }
    }

    LACUNA_FN void clear(u32 slots) const {
        for (u32 slot = threadIdx.x; slot < slots; slot += PANEL_THREADS) {
            sums[slot] = neutral();
            if (touched && slot % 32 == 0) {
                touched[slot / 32] = 0;
            }
        }
    }

    LACUNA_FN void add_to_result(const PanelArguments &a, u32 first_slot, u32 slots) const {
        for (u32 slot = threadIdx.x; slot < slots; slot += PANEL_THREADS) {
            if (!touched || (touched[slot / 32] >> slot % 32 & 1)) {
                const u32 place = a.slot_majors[first_slot + slot];
                a.product.found[place] = 1;
                if (bits_of(sums[slot]) != bits_of(neutral())) {
                    accumulate(a.product.values + place, sums[slot]);
                }
            }
        }
    }
};

LACUNA_KERNEL(PANEL_THREADS, PANEL_BLOCKS) pull_panels(PanelArguments a) {
    Z *sums = dynamic_shared<Z>();
    u32 *touched = reinterpret_cast<u32 *>(sums + (1u << a.slot_bits));
    const Panel panel = {sums, a.product.left.store.present ? touched : nullptr};
    const u32 end = lesser((blockIdx.x + 1) * a.share, a.positions);
    for (u32 begin = blockIdx.x * a.share; begin < end;) {
        u32 tile = lower_bound(a.tile_starts, 1u, a.tiles, begin + 1) - 1;
        const u32 first_tile = tile - tile % a.tiles_per_panel, first_slot = tile / a.tiles_per_panel << a.slot_bits;
        const u32 slots = lesser(a.slots - first_slot, 1u << a.slot_bits);
        panel.clear(slots);
        sync_block();
        for (; tile < first_tile + a.tiles_per_panel && begin < end; tile++) {
            const u32 tile_end = lesser(a.tile_starts[tile + 1], end);
            panel.add_entries(a, begin, tile_end, (tile - first_tile) << (32 - a.slot_bits));
            begin = tile_end;
        }
        sync_block();
        panel.add_to_result(a, first_slot, slots);
        sync_block();
    }
}
