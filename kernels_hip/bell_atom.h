// The Atom of kernels_common/bell_atom.h on the matrix cores of gfx90a and gfx942, in the precision of Real.
// Launch code uses it only where Gpu::has_matrix_cores has seen it give a known product.
struct Atom {
    typedef Real Sum;

    static constexpr int ROWS = 16, COLS = 16, DEPTH = 4;
    static constexpr int A_COUNT = 1, B_COUNT = 1, SUM_COUNT = 4;
    static_assert(LANES * SUM_COUNT == ROWS * COLS, "the matrix cores need a wavefront of 64");

    static LACUNA_FN Place a_place(int lane, int) { return {lane % 16, lane / 16}; }
    static LACUNA_FN Place b_place(int lane, int) { return {lane % 16, lane / 16}; }

    // A lane's four sums are neighbours in single precision, and four rows apart in double.
    static LACUNA_FN Place sum_place(int lane, int i) {
        return {sizeof(Sum) == 4 ? 4 * (lane / 16) + i : 4 * i + lane / 16, lane % 16};
    }

    static LACUNA_FN void multiply(Sum (&sums)[SUM_COUNT], const Sum (&a)[A_COUNT], const Sum (&b)[B_COUNT]) {
        typedef Sum Registers __attribute__((vector_size(SUM_COUNT * sizeof(Sum))));
        const Registers updated = instruction(a[0], b[0], Registers{sums[0], sums[1], sums[2], sums[3]});
#pragma unroll
        for (int i = 0; i < SUM_COUNT; i++) {
            sums[i] = updated[i];
        }
    }

  private:
    // The three zeros ask for no broadcast or swizzle between lanes.
    template <class Registers> static LACUNA_FN Registers instruction(float a, float b, Registers sums) {
        return __builtin_amdgcn_mfma_f32_16x16x4f32(a, b, sums, 0, 0, 0);
    }
    template <class Registers> static LACUNA_FN Registers instruction(double a, double b, Registers sums) {
        return __builtin_amdgcn_mfma_f64_16x16x4f64(a, b, sums, 0, 0, 0);
    }
};
