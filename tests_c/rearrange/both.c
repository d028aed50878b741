#include "both.h"

#include <stdlib.h>
#include <string.h>

// NULL while the CPU has its turn.
static const char *expected_words;
static int watched_calls;

void check_watched(GrB_Info status, GrB_Info expected) {
    const char *log = test_log_end();
    CHECK_THAT(status == expected, "the call gave %d, not %d\n%s", status, expected, log);
    watched_calls++;
    if (!expected_words) {
        CHECK_THAT(!strstr(log, "kernel="), "the CPU's turn ran on the GPU\n%s", log);
        return;
    }
    check_gpu_log(log, expected_words);
    CHECK_THAT(!strstr(log, "backend=cpu") || strstr(expected_words, "backend=cpu"), "the CPU took a step\n%s", log);
}

static int32_t setting_of(GrB_Matrix matrix, int field) {
    int32_t setting;
    OK(GrB_Matrix_get_INT32(matrix, &setting, field));
    return setting;
}

typedef struct {
    GrB_Index count, *rows, *cols;
    double *values;
} Contents;

static Contents contents_of(GrB_Matrix matrix) {
    GrB_Index count;
    OK(GrB_Matrix_nvals(&count, matrix));
    Contents contents = {count, test_alloc(count, sizeof(GrB_Index)), test_alloc(count, sizeof(GrB_Index)),
                         test_alloc(count, sizeof(double))};
    OK(GrB_Matrix_extractTuples_FP64(contents.rows, contents.cols, contents.values, &count, matrix));
    return contents;
}

static void free_contents(Contents contents) {
    free(contents.rows);
    free(contents.cols);
    free(contents.values);
}

static GrB_Matrix take_turn(Operation *operation, const void *arguments, const char *words) {
    expected_words = words;
    watched_calls = 0;
    OK(GrB_Global_set_INT32(GrB_GLOBAL, words != NULL, GxB_NGPUS));
    GrB_Matrix result = operation(arguments);
    CHECK_EQUAL(watched_calls, 1);
    // This settles the format while the result's own side is still in use.
    setting_of(result, GxB_SPARSITY_STATUS);
    return result;
}

void check_on_both(Operation *operation, const void *arguments, const char *words) {
    GrB_Matrix on_cpu = take_turn(operation, arguments, NULL), on_gpu = take_turn(operation, arguments, words);
    CHECK_EQUAL(rows_of(on_gpu), rows_of(on_cpu));
    CHECK_EQUAL(cols_of(on_gpu), cols_of(on_cpu));
    CHECK_EQUAL(setting_of(on_gpu, GxB_SPARSITY_STATUS), setting_of(on_cpu, GxB_SPARSITY_STATUS));
    CHECK_EQUAL(setting_of(on_gpu, GxB_ISO), setting_of(on_cpu, GxB_ISO));
    const Contents expected = contents_of(on_cpu), actual = contents_of(on_gpu);
    CHECK_EQUAL(actual.count, expected.count);
    for (size_t at = 0; at < expected.count; at++) {
        CHECK_EQUAL(actual.rows[at], expected.rows[at]);
        CHECK_EQUAL(actual.cols[at], expected.cols[at]);
        const double got = actual.values[at], wanted = expected.values[at];
        CHECK_THAT(memcmp(&got, &wanted, sizeof got) == 0, "entry %zu is %.17g, not %.17g", at, got, wanted);
    }
    free_contents(expected);
    free_contents(actual);
    OK(GrB_Matrix_free(&on_cpu));
    OK(GrB_Matrix_free(&on_gpu));
}

GrB_Matrix make_input(const Input *input, GrB_Type type) {
    Random random = random_from_seed(input->rows + input->cols);
    Tuples tuples = tuples_draw(&random, input->rows, input->cols, &input->recipe);
    tuples_stretch(&tuples, (uint64_t)1 << input->stretch_bits, (uint64_t)1 << input->stretch_bits);
    for (size_t at = 0; at < tuples.count; at++) {
        tuples.entries[at].value = input->iso ? 7 : random_between(&random, -50, 50);
    }
    GrB_Matrix matrix = tuples_to_matrix(&tuples, type, input->format);
    if (input->by_col) OK(GrB_Matrix_set_INT32(matrix, GrB_COLMAJOR, GrB_STORAGE_ORIENTATION_HINT));
    tuples_free(&tuples);
    return matrix;
}

GrB_Matrix new_matrix(GrB_Type type, uint64_t rows, uint64_t cols) {
    GrB_Matrix matrix;
    OK(GrB_Matrix_new(&matrix, type, rows, cols));
    return matrix;
}

uint64_t rows_of(GrB_Matrix matrix) {
    GrB_Index rows;
    OK(GrB_Matrix_nrows(&rows, matrix));
    return rows;
}

uint64_t cols_of(GrB_Matrix matrix) {
    GrB_Index cols;
    OK(GrB_Matrix_ncols(&cols, matrix));
    return cols;
}
