// Many products of one large matrix with a vector. On a GPU the matrix gains a transpose and then a layout in
// panels, and the direction follows the vector; the answers must not notice.
#include <string.h>

#include "tuples.h"

// More than one tile of a panel covers.
#define INNER 1100000
#define MOST_ROUNDS 40

typedef struct {
    Random random;
    Tuples by_column;
    GrB_Matrix matrix;
} Loop;

// A vector u, and u * A.
typedef struct {
    GrB_Matrix u;
    GrB_Semiring semiring;
    Tuples expected;
} Trial;

// The vector has an entry in every `step`th place.
static Trial new_trial(Loop *loop, uint64_t step, bool is_weighted) {
    Tuples vector = {.rows = 1, .cols = INNER}, expected = {0};
    for (uint64_t k = 0; k < INNER; k += step) {
        tuples_append(&vector, (Entry){0, k, random_between(&loop->random, -2, 2)});
    }
    for (size_t at = 0; at < loop->by_column.count; at++) {
        Entry entry = loop->by_column.entries[at];
        if (entry.col % step) continue;
        if (!expected.count || expected.entries[expected.count - 1].col != entry.row) {
            tuples_append(&expected, (Entry){0, entry.row, 0});
        }
        int64_t term = vector.entries[entry.col / step].value * (is_weighted ? entry.value : 1);
        expected.entries[expected.count - 1].value += term;
    }
    GrB_Matrix u = tuples_to_matrix(&vector, GrB_FP32, GxB_BITMAP + GxB_FULL);
    tuples_free(&vector);
    return (Trial){u, is_weighted ? GrB_PLUS_TIMES_SEMIRING_INT64 : GxB_PLUS_FIRST_FP32, expected};
}

// Checks the product, and says whether the log shows `word`.
static bool multiply(const Loop *loop, const Trial *trial, const char *word) {
    GrB_Matrix w;
    OK(GrB_Matrix_new(&w, GrB_FP32, 1, loop->by_column.rows));
    test_log_begin();
    GrB_Info info = GrB_mxm(w, NULL, NULL, trial->semiring, trial->u, loop->matrix, NULL);
    const char *log = test_log_end();
    CHECK_THAT(info == GrB_SUCCESS, "GrB_mxm gave %d\n%s", info, log);
    bool is_shown = test_backend() == TEST_CPU || strstr(log, word);
    check_matrix(w, &trial->expected);
    OK(GrB_Matrix_free(&w));
    return is_shown;
}

// Repeats a product until each of the kernels has run in turn.
static void run(Loop *loop, uint64_t step, bool is_weighted, const char *const *kernels) {
    Trial trial = new_trial(loop, step, is_weighted);
    for (; *kernels; kernels++) {
        test_case("every %d places, waiting for %s", (int)step, *kernels);
        for (int round = 0; !multiply(loop, &trial, *kernels); round++) CHECK(round < MOST_ROUNDS);
    }
    tuples_free(&trial.expected);
    OK(GrB_Matrix_free(&trial.u));
}

void test_loop(void) {
    // A real GPU lays out only matrices that fill it.
    uint64_t columns = test_backend() == TEST_CUDA ? 130000 : 5000;
    const RowRecipe recipe = {UNIFORM, {0, 1, 40, 257, 3, 0, 9, 2, 30, 12, END}};
    Loop loop = {.random = random_from_seed(1)};
    loop.by_column = tuples_draw(&loop.random, columns, INNER, &recipe);
    Tuples by_row = tuples_transposed(&loop.by_column);
    loop.matrix = tuples_to_matrix(&by_row, GrB_INT16, GxB_SPARSE);
    tuples_free(&by_row);

    run(&loop, 1, false, (const char *[]){"kernel=push", "kernel=walk", "kernel=panels", NULL});
    run(&loop, 2, true, (const char *[]){"kernel=panels", NULL});
    // Against a matrix this large, a vector with few entries is pushed again.
    if (test_backend() == TEST_CUDA) run(&loop, 50, false, (const char *[]){"kernel=push", NULL});
    OK(GrB_Matrix_free(&loop.matrix));
    tuples_free(&loop.by_column);
}
