// A list of jobs too long for one warp, cut into pieces. One kernel writes it, and the next works through it.

struct Piece {
    u64 job;
    // The job's pieces are in `count` slots from `first`. A count of 0 marks an unused slot.
    u32 first, count;
    // In a job's first piece: how many of them are done.
    u32 done;
    Sum sum;

    // This slot's part of [0, length).
    LACUNA_FN Span part(u64 slot, Index length) const {
        const u64 steps = divide_up(u64(length), count), begin = lesser((slot - first) * steps, length);
        return {Index(begin), Index(lesser(steps, length - begin))};
    }
};
static_assert(sizeof(Piece) <= PIECE_BYTES, "the host allocates the list");

struct Pieces {
    Piece *list;
    // Counts every attempt, and so may pass the capacity.
    u64 *listed;
    u64 capacity;
    u64 min_length;

    // Whether the job was taken. If not, the caller must do it.
    LACUNA_FN bool take(u64 job, u64 length) const {
        if (length < min_length) {
            return false;
        }
        const u64 count = lesser(divide_up(length, PIECE_STEPS), MOST_PIECES_PER_JOB);
        const u64 first = atomic_add(listed, count);
        const bool fits = first + count <= capacity;
        for (u64 slot = first; slot < lesser(first + count, capacity); slot++) {
            list[slot] = {job, u32(first), fits ? u32(count) : 0, 0, {}};
        }
        return fits;
    }

    // Calls `visit(piece, slot)` with a whole warp for each piece.
    template <class Visit> LACUNA_FN void for_each(Visit visit) const {
        const u64 slots = lesser(*listed, capacity);
        for (u64 slot = global_warp(); slot < slots; slot += global_warps()) {
            const Piece piece = {list[slot].job, list[slot].first, list[slot].count, 0, {}};
            if (piece.count) {
                visit(piece, slot);
            }
        }
    }
};
