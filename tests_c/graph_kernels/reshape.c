// Select and transpose, at the seams of the scan, the compaction and the sort that they are built from.
#include "tuples.h"

typedef struct {
    const char *name;
    uint64_t rows, cols;
    RowRecipe recipe;
    int format;
    // Rows and columns are multiplied by 2 to this power.
    int stretch_bits;
} Case;

static const Case CASES[] = {
    {"one word of flags", 8, 200, {UNIFORM, {8, END}}, GxB_SPARSE, 0},
    {"one tile of the sort", 64, 256, {UNIFORM, {64, END}}, GxB_SPARSE, 0},
    {"one entry more", 17, 257, {UNIFORM, {241, END}}, GxB_SPARSE, 0},
    {"several stretches of the scan", 900, 70000, {TOP_HEAVY, {0, 0, 0, 1, 700, 2, 31, END}}, GxB_SPARSE, 0},
    {"few entries in many columns", 50, 1 << 25, {CLUSTERED, {30, 0, END}}, GxB_SPARSE, 0},
    {"hypersparse", 256, 256, {UNIFORM, {1, 0, 2, 60, END}}, GxB_HYPERSPARSE, 52},
    {"bitmap", 37, 71, {UNIFORM, {0, 71, 20, END}}, GxB_BITMAP, 0},
    {"full", 37, 71, {COMPLETE, {END}}, GxB_FULL, 0},
};

static GrB_Matrix new_matrix(uint64_t rows, uint64_t cols) {
    GrB_Matrix matrix;
    OK(GrB_Matrix_new(&matrix, GrB_INT32, rows, cols));
    return matrix;
}

static void check_result(GrB_Info info, const char *reaches, GrB_Matrix result, Tuples *expected) {
    const char *log = test_log_end();
    CHECK_THAT(info == GrB_SUCCESS, "the call gave %d\n%s", info, log);
    check_gpu_log(log, reaches);
    check_matrix(result, expected);
    tuples_free(expected);
    OK(GrB_Matrix_free(&result));
}

// Keeps the entries up to a diagonal, or else those below a value.
static void check_select(const Tuples *tuples, GrB_Matrix matrix, bool by_diagonal, int64_t thunk) {
    Tuples expected = {0};
    for (size_t at = 0; at < tuples->count; at++) {
        Entry entry = tuples->entries[at];
        bool is_kept = by_diagonal ? (int64_t)(entry.col - entry.row) <= thunk : entry.value < thunk;
        if (is_kept) tuples_append(&expected, entry);
    }
    GrB_Matrix result = new_matrix(tuples->rows, tuples->cols);
    GrB_IndexUnaryOp op = by_diagonal ? GrB_TRIL : GrB_VALUELT_INT64;
    test_log_begin();
    GrB_Info info = GrB_Matrix_select_INT64(result, NULL, NULL, op, matrix, thunk, NULL);
    check_result(info, test_backend() == TEST_CUDA ? "backend=cuda" : "backend=hip", result, &expected);
}

static void check_transpose(const Tuples *tuples, GrB_Matrix matrix, const char *reaches) {
    Tuples expected = tuples_transposed(tuples);
    GrB_Matrix result = new_matrix(tuples->cols, tuples->rows);
    test_log_begin();
    check_result(GrB_transpose(result, NULL, NULL, matrix, NULL), reaches, result, &expected);
}

void test_reshape(void) {
    for (size_t number = 0; number < COUNT_OF(CASES); number++) {
        const Case *c = &CASES[number];
        test_case("%s", c->name);
        Random random = random_from_seed(number);
        Tuples tuples = tuples_draw(&random, c->rows, c->cols, &c->recipe);
        tuples_stretch(&tuples, (uint64_t)1 << c->stretch_bits, (uint64_t)1 << c->stretch_bits);
        GrB_Matrix matrix = tuples_to_matrix(&tuples, GrB_INT32, c->format);
        // None of the entries, some, and all.
        for (int64_t limit = 0; limit <= 4; limit += 2) check_select(&tuples, matrix, false, limit);
        check_select(&tuples, matrix, true, (int64_t)(tuples.cols / 8));
        check_transpose(&tuples, matrix, c->format & (GxB_SPARSE | GxB_HYPERSPARSE) ? "kernel=transpose" : "");
        OK(GrB_Matrix_free(&matrix));
        tuples_free(&tuples);
    }
}
