#include "grid.h"

enum { MOST_MADE = 64 };

static Grid grids[MOST_MADE];
static GrB_Matrix matrices[MOST_MADE];
static size_t grid_count, matrix_count;

Grid grid_new(GrB_Type type, size_t rows, size_t cols) {
    size_t size;
    OK(GrB_Type_get_SIZE(type, &size, GrB_SIZE));
    CHECK(grid_count < MOST_MADE && size <= LARGEST_VALUE);
    grids[grid_count] = (Grid){type, size, rows, cols, test_alloc(rows * cols, 1), test_alloc(rows * cols, size)};
    return grids[grid_count++];
}

Grid grid_random(GrB_Type type, size_t rows, size_t cols, double density, void (*make)(void *, int)) {
    const Grid grid = grid_new(type, rows, cols);
    Random random = random_from_seed(grid_count);
    FOR_PLACES(grid, i, j) {
        grid.present[i * cols + j] = random_chance(&random, density);
        make(grid.values + (i * cols + j) * grid.size, (int)random_below(&random, 100));
    }
    return grid;
}

void *grid_at(Grid grid, size_t i, size_t j) {
    return grid.present[i * grid.cols + j] ? grid.values + (i * grid.cols + j) * grid.size : NULL;
}

void grid_put(Grid grid, size_t i, size_t j, const void *value, GxB_binary_function add) {
    _Alignas(16) char sum[LARGEST_VALUE];
    if (add && grid_at(grid, i, j)) {
        add(sum, grid_at(grid, i, j), value);
        value = sum;
    }
    grid.present[i * grid.cols + j] = true;
    memcpy(grid_at(grid, i, j), value, grid.size);
}

void grid_free_all(void) {
    while (matrix_count > 0) OK(GrB_Matrix_free(&matrices[--matrix_count]));
    for (; grid_count > 0; grid_count--) {
        free(grids[grid_count - 1].present);
        free(grids[grid_count - 1].values);
    }
}

GrB_Matrix matrix_like(Grid grid) {
    CHECK(matrix_count < MOST_MADE);
    OK(GrB_Matrix_new(&matrices[matrix_count], grid.type, grid.rows, grid.cols));
    return matrices[matrix_count++];
}

GrB_Matrix matrix_of(Grid grid, int sparsity) {
    GrB_Matrix matrix = matrix_like(grid);
    FOR_PLACES(grid, i, j) {
        void *value = grid_at(grid, i, j);
        if (value && grid.type == GrB_FP32) OK(GrB_Matrix_setElement_FP32(matrix, *(float *)value, i, j));
        if (value && grid.type != GrB_FP32) OK(GrB_Matrix_setElement_UDT(matrix, value, i, j));
    }
    int32_t format;
    OK(GrB_Matrix_set_INT32(matrix, sparsity, GxB_SPARSITY_CONTROL));
    OK(GrB_Matrix_get_INT32(matrix, &format, GxB_SPARSITY_STATUS));
    CHECK_EQUAL(format, sparsity);
    return matrix;
}

void check_matrix(GrB_Matrix matrix, Grid expected) {
    GrB_Index count = expected.rows * expected.cols, wanted = 0;
    GrB_Index *rows = test_alloc(count, sizeof *rows), *cols = test_alloc(count, sizeof *cols);
    char *values = test_alloc(count, expected.size);
    OK(expected.type == GrB_FP32 ? GrB_Matrix_extractTuples_FP32(rows, cols, (float *)values, &count, matrix)
                                 : GrB_Matrix_extractTuples_UDT(rows, cols, values, &count, matrix));
    FOR_PLACES(expected, i, j) wanted += grid_at(expected, i, j) != NULL;
    CHECK(wanted > 0);
    CHECK_EQUAL(count, wanted);
    for (size_t at = 0; at < count; at++) {
        const void *value = grid_at(expected, rows[at], cols[at]);
        CHECK_THAT(value && memcmp(value, values + at * expected.size, expected.size) == 0,
                   "the entry at (%" PRIu64 ", %" PRIu64 ") is wrong", rows[at], cols[at]);
    }
    free(rows);
    free(cols);
    free(values);
}

void check_side(GrB_Info status, bool on_gpu, const char *words) {
    const char *log = test_log_end();
    CHECK_THAT(status == GrB_SUCCESS, "status %d: %s", status, log);
    const bool has_gpu = test_backend() != TEST_CPU, used_cpu = strstr(log, "backend=cpu");
    const bool used_gpu = strstr(log, "backend=cuda") || strstr(log, "backend=hip");
    CHECK_THAT(has_gpu && on_gpu ? used_gpu && !used_cpu : used_cpu, "ran on the wrong side: %s", log);
    CHECK_THAT(!has_gpu || strstr(log, words), "no '%s' in %s", words, log);
}
