// Reductions of lengths around the kernel's packs, rounds and grid, with the deciding value at each end.
#include "tuples.h"

static int64_t reduced(const Tuples *row, GrB_Type type, int format, GrB_Monoid monoid) {
    GrB_Matrix matrix = tuples_to_matrix(row, type, format);
    int64_t result;
    test_log_begin();
    GrB_Info info = GrB_Matrix_reduce_INT64(&result, NULL, monoid, matrix, NULL);
    const char *log = test_log_end();
    CHECK_THAT(info == GrB_SUCCESS, "the reduction gave %d\n%s", info, log);
    check_gpu_log(log, "kernel=reduce");
    OK(GrB_Matrix_free(&matrix));
    return result;
}

// `count` entries, in every `step`th column, with values in [1, 100].
static void check_row(uint64_t count, uint64_t step, int format) {
    test_case("%llu entries, %llu apart", (unsigned long long)count, (unsigned long long)step);
    Tuples row = {.rows = 1, .cols = count * step};
    int64_t sum = 0;
    for (uint64_t at = 0; at < count; at++) {
        tuples_append(&row, (Entry){0, at * step + step - 1, 1 + (int64_t)(at * 37 % 100)});
        sum += row.entries[at].value;
    }
    CHECK_EQUAL(reduced(&row, GrB_INT8, format, GrB_PLUS_MONOID_INT64), sum);
    CHECK_EQUAL(reduced(&row, GrB_FP64, format, GrB_PLUS_MONOID_FP64), sum);
    int64_t any = reduced(&row, GrB_FP64, format, GxB_ANY_INT64_MONOID);
    CHECK(any >= 1 && any <= 100);

    CHECK_EQUAL(reduced(&row, GrB_FP64, format, GrB_MIN_MONOID_UINT8), 1);
    const uint64_t places[] = {0, count / 2, count - 1};
    for (size_t turn = 0; turn < COUNT_OF(places); turn++) {
        int64_t *value = &row.entries[places[turn]].value, before = *value;
        *value = 0;
        CHECK_EQUAL(reduced(&row, GrB_FP64, format, GrB_MIN_MONOID_UINT8), 0);
        *value = before;
    }
    tuples_free(&row);
}

// The sums of the rows, and of the columns, of a matrix with far more of them than entries.
static void check_lines(GrB_Descriptor descriptor, GrB_Index line, int64_t expected) {
    const GrB_Index side = (1 << 20) + 1;
    test_case("sums of %s", descriptor ? "columns" : "rows");
    Entry entries[] = {{5, 9, 1}, {5, side - 1, 2}, {side - 1, 9, 4}};
    Tuples tuples = {.rows = side, .cols = side, .count = COUNT_OF(entries), .entries = entries};
    GrB_Matrix matrix = tuples_to_matrix(&tuples, GrB_INT64, GxB_HYPERSPARSE);
    GrB_Vector sums;
    OK(GrB_Vector_new(&sums, GrB_INT64, side));
    test_log_begin();
    GrB_Info info = GrB_Matrix_reduce_Monoid(sums, NULL, NULL, GrB_PLUS_MONOID_INT64, matrix, descriptor);
    check_gpu_log(test_log_end(), "kernel=walk");
    OK(info);
    GrB_Index count;
    int64_t sum;
    OK(GrB_Vector_nvals(&count, sums));
    OK(GrB_Vector_extractElement_INT64(&sum, sums, line));
    CHECK_EQUAL(count, 2);
    CHECK_EQUAL(sum, expected);
    OK(GrB_Vector_free(&sums));
    OK(GrB_Matrix_free(&matrix));
}

void test_reduce(void) {
    check_lines(NULL, 5, 3);
    check_lines(GrB_DESC_T0, 9, 5);
    const uint64_t counts[] = {2, 15, 16, 17, 511, 2049, 16385, 100003};
    for (size_t turn = 0; turn < COUNT_OF(counts); turn++) {
        check_row(counts[turn], 2, GxB_SPARSE);
        check_row(counts[turn], 3, GxB_BITMAP);
    }
    // Several rounds for each thread of a real GPU, so that some see another's terminal value.
    if (test_backend() == TEST_CUDA && !test_under_sanitizer()) check_row(5000011, 1, GxB_FULL);
}
