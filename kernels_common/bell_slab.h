// A slice of one operand in shared memory: DEPTH inner indices k, by EXTENT rows of A or columns of B, called x.

constexpr int smaller(int x, int y) { return x < y ? x : y; }
constexpr int larger(int x, int y) { return x > y ? x : y; }
constexpr int power_of_two_below(int x) { return x > 1 ? 2 * power_of_two_below(x / 2) : 1; }

// Elements in a cache line, which is also one row of shared memory's banks.
constexpr int CACHE_LINE = 128 / sizeof(Element);

// A slab keeps the order of global memory: lines of LENGTH elements that run ALONG_K, or else along x. A copy moves
// VECTOR elements. LENGTH is a power of two or a whole number of cache lines.
template <int EXTENT, bool ALONG_K, int VECTOR, int LENGTH> struct alignas(16) Slab {
    Element elements[(ALONG_K ? EXTENT : DEPTH) * LENGTH];

    // An atom reads a short run from each of several lines. Each line has its runs in another order, so that they
    // fall in different banks. Padding would do that too, but it splits the copies, which costs a tenth of L2's rate.
    static constexpr int RUN = ALONG_K ? 4 : CACHE_LINE / 4;
    static constexpr int ORDERS = larger(smaller(LENGTH, CACHE_LINE) / RUN, 1);
    static constexpr int LINES_PER_ORDER = larger(CACHE_LINE / LENGTH, 1);
    static constexpr int PERIOD = ORDERS * LINES_PER_ORDER;

    // The element at `place` + `offset`. With a constant offset, most of it folds into the instruction.
    LACUNA_FN Element *at(Place place, Place offset) {
        const u32 line = ALONG_K ? place.x : place.y, within = ALONG_K ? place.y : place.x;
        const u32 more_lines = ALONG_K ? offset.x : offset.y, further = ALONG_K ? offset.y : offset.x;
        const u32 order = (line + more_lines % PERIOD) / LINES_PER_ORDER % ORDERS;
        const u32 varying = (line * LENGTH + ((within + further % CACHE_LINE) ^ order * RUN)) * sizeof(Element);
        return (Element *)((u8 *)elements + varying) + (more_lines * LENGTH + further / CACHE_LINE * CACHE_LINE);
    }

    // Threads share out the copies so that neighbours read neighbouring memory, and each needs few values of k.
    static constexpr int K_STEP = ALONG_K ? VECTOR : 1, X_STEP = ALONG_K ? 1 : VECTOR;
    static constexpr int K_COPIES = DEPTH / K_STEP, X_COPIES = EXTENT / X_STEP;
    static constexpr int PER_K = power_of_two_below(THREADS / K_COPIES);
    static constexpr int X_THREADS = ALONG_K ? PER_K : smaller(X_COPIES, larger(PER_K, CACHE_LINE / VECTOR));
    static constexpr int K_THREADS = smaller(K_COPIES, THREADS / X_THREADS);

    // Starts to fill the slab. locate(k, present) gives the address of x = 0, and `x_count` values of x exist.
    // What does not exist is zero here and is never read there.
    template <class Locate> LACUNA_FN void fetch(Locate locate, i64 pitch, int x_count) {
        const int thread = threadIdx.x;
        if (X_THREADS * K_THREADS < THREADS && thread >= X_THREADS * K_THREADS) {
            return;
        }
        const Place first = {(ALONG_K ? thread / K_THREADS : thread % X_THREADS) * X_STEP,
                             (ALONG_K ? thread % K_THREADS : thread / X_THREADS) * K_STEP};
        const i64 x_stride = ALONG_K ? pitch : 1;
#pragma unroll
        for (int k = 0; k < DEPTH; k += K_THREADS * K_STEP) {
            if (k + K_THREADS * K_STEP > DEPTH && first.y + k >= DEPTH) {
                break;
            }
            bool present;
            const Element *from = locate(first.y + k, present) + first.x * x_stride;
            const int x_left = present ? x_count - first.x : 0;
#pragma unroll
            for (int x = 0; x < EXTENT; x += X_THREADS * X_STEP) {
                if (x + X_THREADS * X_STEP <= EXTENT || first.x + x < EXTENT) {
                    start_copy<VECTOR * sizeof(Element)>(at(first, {x, k}), from, x < x_left);
                }
                from += X_THREADS * X_STEP * x_stride;
            }
        }
    }
};
