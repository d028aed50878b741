#include "tuples.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void tuples_append(Tuples *tuples, Entry entry) {
    if (tuples->count == tuples->capacity) {
        tuples->capacity = 2 * tuples->capacity + 64;
        tuples->entries = realloc(tuples->entries, tuples->capacity * sizeof entry);
        CHECK(tuples->entries != NULL);
    }
    tuples->entries[tuples->count++] = entry;
}

static int by_place(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    return a->row != b->row ? (a->row > b->row) - (a->row < b->row) : (a->col > b->col) - (a->col < b->col);
}

void tuples_sort(Tuples *tuples) {
    if (tuples->count) qsort(tuples->entries, tuples->count, sizeof(Entry), by_place);
}

Tuples tuples_transposed(const Tuples *tuples) {
    Tuples transposed = {.rows = tuples->cols, .cols = tuples->rows};
    for (size_t at = 0; at < tuples->count; at++) {
        Entry entry = tuples->entries[at];
        tuples_append(&transposed, (Entry){entry.col, entry.row, entry.value});
    }
    tuples_sort(&transposed);
    return transposed;
}

void tuples_free(Tuples *tuples) {
    free(tuples->entries);
    *tuples = (Tuples){0};
}

const Entry *tuples_row(const Tuples *tuples, uint64_t row) {
    size_t low = 0, high = tuples->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (tuples->entries[middle].row < row) low = middle + 1;
        else high = middle;
    }
    return tuples->entries + low;
}

void tuples_stretch(Tuples *tuples, uint64_t row_factor, uint64_t col_factor) {
    tuples->rows *= row_factor;
    tuples->cols *= col_factor;
    for (size_t at = 0; at < tuples->count; at++) {
        tuples->entries[at].row *= row_factor;
        tuples->entries[at].col *= col_factor;
    }
}

static uint64_t draw_column(Random *random, Spread spread, double row_fraction, uint64_t cols, uint64_t length) {
    uint64_t skewed = (uint64_t)(pow(random_unit(random), 6) * (double)cols);
    switch (spread) {
    case TOP_HEAVY: return cols - 1 - skewed;
    case BOTTOM_HEAVY: return skewed;
    case CLUSTERED: return random_below(random, 16) * (cols / 16) + random_below(random, 64 + length / 4);
    case LATTICE: return random_below(random, cols / 1024) * 1024 + random_below(random, 6);
    case BANDED: return (uint64_t)(row_fraction * (double)cols) + random_below(random, 4 * length);
    default: return random_below(random, cols);
    }
}

Tuples tuples_draw(Random *random, uint64_t rows, uint64_t cols, const RowRecipe *recipe) {
    Tuples tuples = {.rows = rows, .cols = cols};
    bool *taken = test_alloc(cols, sizeof *taken);
    for (uint64_t row = 0, turn = 0; row < rows; row++, turn++) {
        turn = recipe->lengths[turn] == END ? 0 : turn;
        uint64_t length = recipe->spread == COMPLETE || recipe->lengths[turn] > cols ? cols : recipe->lengths[turn];
        size_t first = tuples.count;
        while (tuples.count - first < length) {
            uint64_t col = draw_column(random, recipe->spread, (double)row / (double)rows, cols, length) % cols;
            col = length == cols ? tuples.count - first : col;
            if (!taken[col]) tuples_append(&tuples, (Entry){row, col, random_between(random, 0, 3)});
            taken[col] = true;
        }
        for (size_t at = first; at < tuples.count; at++) taken[tuples.entries[at].col] = false;
    }
    free(taken);
    tuples_sort(&tuples);
    return tuples;
}

GrB_Matrix tuples_to_matrix(const Tuples *tuples, GrB_Type type, int format) {
    size_t count = tuples->count;
    GrB_Index *rows = test_alloc(count, sizeof *rows), *cols = test_alloc(count, sizeof *cols);
    int64_t *values = test_alloc(count, sizeof *values);
    for (size_t at = 0; at < count; at++) {
        rows[at] = tuples->entries[at].row;
        cols[at] = tuples->entries[at].col;
        values[at] = tuples->entries[at].value;
    }
    GrB_Matrix matrix;
    OK(GrB_Matrix_new(&matrix, type, tuples->rows, tuples->cols));
    OK(GrB_Matrix_build_INT64(matrix, rows, cols, values, count, NULL));
    OK(GrB_Matrix_set_INT32(matrix, format, GxB_SPARSITY_CONTROL));
    // A matrix on the GPU changes its format only when that is asked for.
    OK(GrB_Matrix_get_INT32(matrix, &(int32_t){0}, GxB_SPARSITY_STATUS));
    free(rows);
    free(cols);
    free(values);
    return matrix;
}

void check_matrix(GrB_Matrix matrix, const Tuples *expected) {
    GrB_Index count;
    OK(GrB_Matrix_wait(matrix, GrB_MATERIALIZE));
    OK(GrB_Matrix_nvals(&count, matrix));
    CHECK_EQUAL(count, expected->count);
    GrB_Index *rows = test_alloc(count, sizeof *rows), *cols = test_alloc(count, sizeof *cols);
    int64_t *values = test_alloc(count, sizeof *values);
    OK(GrB_Matrix_extractTuples_INT64(rows, cols, values, &count, matrix));
    // A matrix held by row gives its entries in order, which also shows that its rows are sorted.
    int32_t orientation;
    OK(GrB_Matrix_get_INT32(matrix, &orientation, GrB_STORAGE_ORIENTATION_HINT));
    Tuples actual = {0};
    for (size_t at = 0; at < count; at++) tuples_append(&actual, (Entry){rows[at], cols[at], values[at]});
    if (orientation != GrB_ROWMAJOR) tuples_sort(&actual);
    for (size_t at = 0; at < count; at++) {
        Entry got = actual.entries[at], want = expected->entries[at];
        CHECK_THAT(got.row == want.row && got.col == want.col && got.value == want.value,
                   "(%" PRIu64 ", %" PRIu64 ") = %" PRId64 " should be (%" PRIu64 ", %" PRIu64 ") = %" PRId64, got.row,
                   got.col, got.value, want.row, want.col, want.value);
    }
    tuples_free(&actual);
    free(rows);
    free(cols);
    free(values);
}

void check_gpu_log(const char *log, const char *words) {
    while (test_backend() != TEST_CPU && *words) {
        char word[64] = {0};
        size_t length = strcspn(words, " ");
        memcpy(word, words, length);
        CHECK_THAT(strstr(log, word), "the input was meant to reach %s, but the log is\n%s", word, log);
        words += length + (words[length] == ' ');
    }
}
