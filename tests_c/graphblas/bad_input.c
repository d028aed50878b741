// Bad input gets the interface's status and a message, and leaves the caller's objects as they were.
// With an argument, LACUNA_BACKEND names a back end that cannot be used, and the message must hold that text.
#include <lacuna.h>
#include <stdlib.h>
#include <string.h>

#include "matrices.h"

#define PLUS_TIMES GrB_PLUS_TIMES_SEMIRING_FP64

static GrB_Matrix c, a, wide;
static double *c_before, *a_before;

static void check_unharmed(void) {
    check_cells(c, c_before);
    check_cells(a, a_before);
}

// The word is one that a reader of the message would look for.
static void check_message(const char *message, const char *word) {
    CHECK_THAT(strstr(message, word), "no \"%s\" in the message \"%s\"", word, message);
}

#define REFUSED(call, status) (test_case("%s", #call), CHECK_EQUAL(call, status), check_unharmed())

static void check_error_of_c(const char *word) {
    const char *message;
    OK(GrB_Matrix_error(&message, c));
    check_message(message, word);
}

// GrB_error is read first, as the next call on the output may clear it.
#define EXPLAINED(call, status, word) \
    (test_case("%s", #call), CHECK_EQUAL(call, status), check_error_of_c(word), check_unharmed())

static void null_handles(void) {
    GrB_Matrix freed = copy_of(a);
    OK(GrB_Matrix_free(&freed));
    CHECK(freed == NULL);
    OK(GrB_Matrix_free(&freed));
    OK(GrB_Matrix_free(NULL));

    double sum;
    GrB_Index count;
    REFUSED(GrB_mxm(freed, NULL, NULL, PLUS_TIMES, a, a, NULL), GrB_NULL_POINTER);
    REFUSED(GrB_mxm(c, NULL, NULL, NULL, a, a, NULL), GrB_NULL_POINTER);
    REFUSED(GrB_mxm(c, NULL, NULL, PLUS_TIMES, freed, a, NULL), GrB_NULL_POINTER);
    REFUSED(GrB_mxm(c, NULL, NULL, PLUS_TIMES, a, freed, NULL), GrB_NULL_POINTER);
    check_message(lacuna_last_error(), "B is NULL");
    REFUSED(GrB_transpose(c, NULL, NULL, freed, NULL), GrB_NULL_POINTER);
    REFUSED(GrB_Matrix_select_INT64(c, NULL, NULL, NULL, a, 0, NULL), GrB_NULL_POINTER);
    REFUSED(GrB_Matrix_reduce_FP64(NULL, NULL, GrB_PLUS_MONOID_FP64, a, NULL), GrB_NULL_POINTER);
    REFUSED(GrB_Matrix_reduce_FP64(&sum, NULL, NULL, a, NULL), GrB_NULL_POINTER);
    REFUSED(GrB_Matrix_nvals(&count, freed), GrB_NULL_POINTER);
    REFUSED(GrB_Matrix_nvals(NULL, a), GrB_NULL_POINTER);
    REFUSED(GrB_Matrix_new(NULL, GrB_FP64, 1, 1), GrB_NULL_POINTER);
    REFUSED(GrB_Matrix_new(&freed, NULL, 1, 1), GrB_NULL_POINTER);
    REFUSED(GrB_Matrix_dup(&freed, NULL), GrB_NULL_POINTER);
    REFUSED(GrB_Matrix_wait(freed, GrB_MATERIALIZE), GrB_NULL_POINTER);
}

static void mismatched_sizes(void) {
    EXPLAINED(GrB_mxm(c, NULL, NULL, PLUS_TIMES, wide, a, NULL), GrB_DIMENSION_MISMATCH, "13");
    EXPLAINED(GrB_mxm(c, NULL, NULL, PLUS_TIMES, a, wide, NULL), GrB_DIMENSION_MISMATCH, "13");
    EXPLAINED(GrB_mxm(c, NULL, NULL, PLUS_TIMES, wide, wide, GrB_DESC_T0), GrB_DIMENSION_MISMATCH, "13");
    EXPLAINED(GrB_mxm(c, wide, NULL, PLUS_TIMES, a, a, GrB_DESC_R), GrB_DIMENSION_MISMATCH, "mask");
    EXPLAINED(GrB_transpose(c, NULL, NULL, wide, NULL), GrB_DIMENSION_MISMATCH, "13");
    EXPLAINED(GrB_Matrix_select_INT64(c, NULL, NULL, GrB_TRIL, wide, 0, NULL), GrB_DIMENSION_MISMATCH, "13");

    GrB_Matrix too_large;
    REFUSED(GrB_Matrix_new(&too_large, GrB_FP64, GrB_INDEX_MAX + 2, 1), GrB_INVALID_VALUE);
    CHECK(too_large == NULL);
    GrB_Index row, col, room = 1;
    double value;
    REFUSED(GrB_Matrix_extractTuples_FP64(&row, &col, &value, &room, a), GrB_INSUFFICIENT_SPACE);
}

static void mismatched_types(void) {
    GrB_Type triple;
    OK(GrB_Type_new(&triple, 3));
    GrB_Matrix opaque = new_matrix(triple, 6, 6);
    double sum;
    EXPLAINED(GrB_mxm(c, NULL, NULL, PLUS_TIMES, opaque, a, NULL), GrB_DOMAIN_MISMATCH, "type");
    EXPLAINED(GrB_mxm(c, opaque, NULL, PLUS_TIMES, a, a, NULL), GrB_DOMAIN_MISMATCH, "type");
    EXPLAINED(GrB_transpose(c, NULL, NULL, opaque, NULL), GrB_DOMAIN_MISMATCH, "type");
    EXPLAINED(GrB_mxm(c, NULL, GxB_FIRSTI_INT64, PLUS_TIMES, a, a, NULL), GrB_DOMAIN_MISMATCH, "accum");
    REFUSED(GrB_Matrix_reduce_FP64(&sum, NULL, GrB_PLUS_MONOID_FP64, opaque, NULL), GrB_DOMAIN_MISMATCH);
    GrB_Index room = 1;
    REFUSED(GrB_Matrix_extractTuples_UDT(NULL, NULL, &sum, &room, a), GrB_DOMAIN_MISMATCH);
    OK(GrB_Matrix_free(&opaque));
    OK(GrB_Type_free(&triple));
}

static void indices_out_of_range(void) {
    double value, values[] = {1, 2};
    EXPLAINED(GrB_Matrix_setElement_FP64(c, 1, 6, 0), GrB_INVALID_INDEX, "6");
    EXPLAINED(GrB_Matrix_removeElement(c, 0, 99), GrB_INVALID_INDEX, "99");
    REFUSED(GrB_Matrix_extractElement_FP64(&value, a, 0, UINT64_MAX), GrB_INVALID_INDEX);

    const GrB_Index good[] = {0, 1}, bad[] = {0, 42}, repeated[] = {1, 1};
    EXPLAINED(GrB_Matrix_build_FP64(c, good, good, values, 2, NULL), GrB_OUTPUT_NOT_EMPTY, "entries");
    GrB_Matrix empty = new_matrix(GrB_FP64, 6, 6);
    REFUSED(GrB_Matrix_build_FP64(empty, good, bad, values, 2, NULL), GrB_INDEX_OUT_OF_BOUNDS);
    check_message(lacuna_last_error(), "42");
    REFUSED(GrB_Matrix_build_FP64(empty, repeated, repeated, values, 2, NULL), GrB_INVALID_VALUE);
    REFUSED(GrB_Matrix_build_FP64(empty, good, NULL, values, 2, NULL), GrB_NULL_POINTER);
    CHECK_EQUAL(entries_of(empty), 0);
    OK(GrB_Matrix_build_FP64(empty, good, good, values, 2, NULL));
    CHECK(entries_of(empty) == 2 && element(empty, 1, 1) == 2);
    OK(GrB_Matrix_free(&empty));
}

int main(int argc, char **argv) {
    if (argc > 1) {
        CHECK(GrB_init(GrB_NONBLOCKING) < GrB_SUCCESS);
        check_message(lacuna_last_error(), argv[1]);
        return EXIT_SUCCESS;
    }
    test_backend();
    CHECK_EQUAL(GrB_Matrix_new(&c, GrB_FP64, 1, 1), GrB_PANIC);
    check_message(lacuna_last_error(), "GrB_init");
    CHECK_EQUAL(GrB_init(99), GrB_INVALID_VALUE);
    OK(GrB_init(GrB_BLOCKING));
    CHECK_EQUAL(GrB_init(GrB_BLOCKING), GrB_INVALID_VALUE);

    Random random = random_from_seed(1);
    c = random_matrix(&random, 6, 6, 0.5);
    a = random_matrix(&random, 6, 6, 0.5);
    wide = random_matrix(&random, 6, 13, 0.5);
    c_before = cells_of(c);
    a_before = cells_of(a);
    null_handles();
    mismatched_sizes();
    mismatched_types();
    indices_out_of_range();

    test_case("a good call after the bad ones");
    OK(GrB_mxm(c, random_matrix(&random, 6, 6, 1), NULL, PLUS_TIMES, a, a, NULL));
    check_cells(c, cells_of_product(a, a, false));
    OK(GrB_finalize());
}
