// What may cross the bus: no array in a loop of vector operations, nor for a few elements of a large result.
#include <stdlib.h>
#include <string.h>

#include "model.h"

enum { LENGTH = 400000, FEW_BYTES = 1024 };

// The bytes that the calls since test_log_begin() moved, either way.
static long bytes_moved(void) {
    const char *log = test_log_end();
    long bytes = 0;
    while ((log = strstr(log, "loaded="))) {
        log += strlen("loaded=");
        bytes += atol(log);
    }
    return bytes;
}

// Entry i is i. With `sparse`, the last one is left out and the format is sparse.
static GrB_Vector ramp(bool sparse) {
    GrB_Vector vector;
    OK(GrB_Vector_new(&vector, GrB_INT64, LENGTH));
    OK(GrB_Vector_assign_INT64(vector, NULL, NULL, 0, GrB_ALL, LENGTH, NULL));
    OK(GrB_Vector_apply_IndexOp_INT64(vector, NULL, NULL, GrB_ROWINDEX_INT64, vector, 0, NULL));
    if (sparse) {
        int32_t format;
        OK(GrB_Vector_select_INT64(vector, NULL, NULL, GrB_VALUELT_INT64, vector, LENGTH - 1, NULL));
        OK(GrB_Vector_set_INT32(vector, GxB_SPARSE, GxB_SPARSITY_CONTROL));
        OK(GrB_Vector_get_INT32(vector, &format, GxB_SPARSITY_STATUS));
        CHECK_EQUAL(format, GxB_SPARSE);
    }
    return vector;
}

// -1 where there is no entry.
static int64_t entry_at(GrB_Vector vector, GrB_Index index) {
    int64_t value = -1;
    const GrB_Info status = GrB_Vector_extractElement_INT64(&value, vector, index);
    CHECK(status == GrB_SUCCESS || status == GrB_NO_VALUE);
    return value;
}

static GrB_Index count_of(GrB_Vector vector) {
    GrB_Index count;
    OK(GrB_Vector_nvals(&count, vector));
    return count;
}

// Gives each index the number of the round whose bound it first falls below.
static void test_loop(void) {
    enum { ROUNDS = 4, EACH = 1000 };
    GrB_Vector rounds, frontier, copy;
    test_case("a loop");
    test_log_begin();
    GrB_Vector indices = ramp(false);
    OK(GrB_Vector_new(&rounds, GrB_INT64, LENGTH));
    OK(GrB_Vector_new(&frontier, GrB_INT64, LENGTH));
    OK(GrB_Vector_set_INT32(rounds, GxB_BITMAP | GxB_FULL, GxB_SPARSITY_CONTROL));
    OK(GrB_Vector_setElement_INT64(rounds, 0, 5));
    for (int round = 1; round <= ROUNDS; round++) {
        OK(GrB_Vector_set_INT32(frontier, round % 2 ? GxB_SPARSE : GxB_BITMAP, GxB_SPARSITY_CONTROL));
        OK(GrB_Vector_select_INT64(frontier, rounds, NULL, GrB_VALUELT_INT64, indices, round * EACH, GrB_DESC_RSC));
        CHECK_EQUAL(count_of(frontier), EACH - (round == 1));
        OK(GrB_Vector_dup(&copy, frontier));
        OK(GrB_Vector_clear(frontier));
        OK(GrB_Vector_assign_INT64(rounds, copy, NULL, round, GrB_ALL, LENGTH, GrB_DESC_S));
        OK(GrB_Vector_free(&copy));
    }
    CHECK_EQUAL(count_of(rounds), ROUNDS * EACH);
    CHECK_EQUAL(entry_at(rounds, 5), 0);
    CHECK_EQUAL(entry_at(rounds, 2 * EACH), 3);
    CHECK_EQUAL(entry_at(rounds, ROUNDS * EACH), -1);
    CHECK(bytes_moved() < FEW_BYTES);
    OK(GrB_Vector_free(&indices));
    OK(GrB_Vector_free(&rounds));
    OK(GrB_Vector_free(&frontier));
}

static void test_elements(TestBackend backend, bool sparse) {
    GrB_Vector before;
    test_case("elements of a %s vector", sparse ? "sparse" : "full");
    test_log_begin();
    GrB_Vector vector = ramp(sparse);
    OK(GrB_Vector_dup(&before, vector));
    CHECK_EQUAL(entry_at(vector, 77), 77);
    OK(GrB_Vector_setElement_INT64(vector, 5, 77));
    OK(GrB_Vector_removeElement(vector, 78));
    OK(GrB_Vector_setElement_INT64(vector, 6, LENGTH - 1));
    CHECK_EQUAL(count_of(vector), LENGTH - 1);
    CHECK_EQUAL(entry_at(vector, 77), 5);
    CHECK_EQUAL(entry_at(vector, 78), -1);
    CHECK_EQUAL(entry_at(vector, LENGTH - 1), 6);
    CHECK_EQUAL(entry_at(before, 77), 77);
    CHECK_EQUAL(entry_at(before, LENGTH - 1), sparse ? -1 : LENGTH - 1);
    CHECK(bytes_moved() < FEW_BYTES);

    // A long run of reads brings the vector home, once. A change made before that must not hide a later one.
    test_log_begin();
    OK(GrB_Vector_setElement_INT64(vector, 7, 79));
    for (GrB_Index index = 100; index < 200; index++) {
        CHECK_EQUAL(entry_at(vector, index), index);
    }
    CHECK((bytes_moved() >= LENGTH * (long)sizeof(int64_t)) == (backend != TEST_CPU));
    test_log_begin();
    CHECK_EQUAL(entry_at(vector, 79), 7);
    OK(GrB_Vector_setElement_INT64(vector, 8, 79));
    CHECK_EQUAL(entry_at(vector, 79), 8);
    CHECK_EQUAL(bytes_moved(), 0);
    OK(GrB_Vector_free(&vector));
    OK(GrB_Vector_free(&before));
}

// The first change to a constant vector makes its array where it will be used.
static void test_constant(void) {
    GrB_Vector vector;
    int64_t sum;
    test_case("a constant vector");
    test_log_begin();
    OK(GrB_Vector_new(&vector, GrB_INT64, LENGTH));
    OK(GrB_Vector_set_INT32(vector, GxB_BITMAP, GxB_SPARSITY_CONTROL));
    OK(GrB_Vector_assign_INT64(vector, NULL, NULL, 3, GrB_ALL, LENGTH, NULL));
    OK(GrB_Vector_setElement_INT64(vector, 1, 9));
    OK(GrB_Vector_removeElement(vector, 10));
    OK(GrB_Vector_reduce_INT64(&sum, NULL, GrB_PLUS_MONOID_INT64, vector, NULL));
    CHECK_EQUAL(sum, 3 * (LENGTH - 2) + 1);
    CHECK(bytes_moved() < LENGTH / 8);
    OK(GrB_Vector_free(&vector));
}

void test_residency(TestBackend backend) {
    test_loop();
    test_elements(backend, false);
    test_elements(backend, true);
    test_constant();
}
