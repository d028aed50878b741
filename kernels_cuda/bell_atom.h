// The Atom of kernels_common/bell_atom.h on the double-precision tensor cores (compute capability 8.0 and later).
//
// Single precision is widened and runs here too. That is faster than the f32 multiply-add units, and unlike TF32
// splitting it gives exact products and the usual rules for Inf, NaN and subnormal numbers.
//
// The instruction computes the transpose, so that its short side, of 8, falls on the rows of a block.
struct Atom {
    typedef double Sum;

    static constexpr int ROWS = 8, COLS = 16, DEPTH = 4;
    static constexpr int A_COUNT = 1, B_COUNT = 2, SUM_COUNT = 4;

    static LACUNA_FN Place a_place(int lane, int) { return {lane / 4, lane % 4}; }
    static LACUNA_FN Place b_place(int lane, int i) { return {lane / 4 + 8 * i, lane % 4}; }
    static LACUNA_FN Place sum_place(int lane, int i) { return {2 * (lane % 4) + i % 2, lane / 4 + 8 * (i / 2)}; }

    static LACUNA_FN void multiply(Sum (&sums)[SUM_COUNT], const Sum (&a)[A_COUNT], const Sum (&b)[B_COUNT]) {
#if __CUDA_ARCH__ >= 900
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
            : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
            : "d"(b[0]), "d"(b[1]), "d"(a[0]));
#else
#pragma unroll
        for (int half = 0; half < 2; half++) {
            asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
                : "+d"(sums[2 * half]), "+d"(sums[2 * half + 1])
                : "d"(b[half]), "d"(a[0]));
        }
#endif
    }
};
