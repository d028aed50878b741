// The smallest product that a group of lanes makes together, here from plain multiply-adds on any GPU.
// The vendors' files of this name give the same interface on their matrix units.
struct Atom {
    // The type in which products are formed and summed: Real, or wider.
    typedef Real Sum;

    // sums (ROWS by COLS) += a (ROWS by DEPTH) * b (DEPTH by COLS)
    static constexpr int ROWS = 4, COLS = LANES / ROWS, DEPTH = 1;
    // How many numbers of each matrix a lane holds.
    static constexpr int A_COUNT = 1, B_COUNT = 1, SUM_COUNT = 1;

    // Where a lane's number `i` lies: {row, k} in a, {column, k} in b, and {row, column} in the sums.
    // For a and b, place(lane, i) must equal place(lane, 0) + place(0, i).
    static LACUNA_FN Place a_place(int lane, int) { return {lane / COLS, 0}; }
    static LACUNA_FN Place b_place(int lane, int) { return {lane % COLS, 0}; }
    static LACUNA_FN Place sum_place(int lane, int) { return {lane / COLS, lane % COLS}; }

    static LACUNA_FN void multiply(Sum (&sums)[SUM_COUNT], const Sum (&a)[A_COUNT], const Sum (&b)[B_COUNT]) {
        sums[0] += a[0] * b[0];
    }
};
