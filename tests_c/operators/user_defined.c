// The caller's own types, operators and monoids: what is refused, what outlives what, and how they print.
#define _GNU_SOURCE
#include <GraphBLAS.h>
#include <lacuna.h>

#include "support/support.h"

// Wider than any built-in type.
typedef struct {
    int64_t part[5];
} Wide;

static void add_wide(void *z, const void *x, const void *y) {
    for (int at = 0; at < 5; at++) ((Wide *)z)->part[at] = ((const Wide *)x)->part[at] + ((const Wide *)y)->part[at];
}

// Needs more room than it is first offered.
static int64_t print_wide(char *text, size_t capacity, const void *value, int verbose) {
    return snprintf(text, capacity, "%2000s%" PRId64 "/%d", "wide ", ((const Wide *)value)->part[4], verbose);
}

static void bad_arguments_are_refused(void) {
    GrB_Type type = GrB_BOOL;
    CHECK_EQUAL(GrB_Type_new(NULL, 4), GrB_NULL_POINTER);
    CHECK_EQUAL(GrB_Type_new(&type, 0), GrB_INVALID_VALUE);
    CHECK(type == NULL);
    CHECK_EQUAL(GrB_Type_new(&type, SIZE_MAX), GrB_INVALID_VALUE);
    CHECK_EQUAL(GxB_Type_new_arena(&type, 4, NULL, NULL, 5), GrB_INVALID_VALUE);

    const char *message;
    OK(GrB_Type_new(&type, 4));
    CHECK_EQUAL(GrB_Type_set_INT32(type, 1, GrB_EL_TYPE_CODE), GrB_INVALID_VALUE);
    OK(GrB_Type_error(&message, type));
    CHECK(*message == 0 && strstr(lacuna_last_error(), "no field"));
    OK(GrB_Type_free(&type));

    GrB_BinaryOp op;
    CHECK_EQUAL(GrB_BinaryOp_new(&op, NULL, GrB_BOOL, GrB_BOOL, GrB_BOOL), GrB_NULL_POINTER);
    CHECK_EQUAL(GrB_BinaryOp_new(&op, add_wide, GrB_BOOL, NULL, GrB_BOOL), GrB_NULL_POINTER);
    CHECK_EQUAL(GrB_BinaryOp_new(&op, add_wide, GrB_BOOL, (GrB_Type)GrB_LOR, GrB_BOOL), GrB_UNINITIALIZED_OBJECT);

    GrB_Monoid monoid;
    CHECK_EQUAL(GrB_Monoid_new_FP32(&monoid, GrB_PLUS_FP64, 0), GrB_DOMAIN_MISMATCH);
    CHECK_EQUAL(GrB_Monoid_new_BOOL(&monoid, GrB_EQ_INT8, true), GrB_DOMAIN_MISMATCH);
    CHECK_EQUAL(GrB_Monoid_new_INT64(&monoid, GxB_FIRSTI_INT64, 0), GrB_DOMAIN_MISMATCH);
    CHECK_EQUAL(GrB_Monoid_new_UDT(&monoid, GrB_PLUS_FP64, &(double){0}), GrB_DOMAIN_MISMATCH);
    CHECK_EQUAL(GrB_Monoid_new_UDT(&monoid, GrB_PLUS_FP64, NULL), GrB_NULL_POINTER);
    CHECK_EQUAL(GrB_Monoid_new_BOOL(&monoid, GxB_IGNORE_DUP, false), GrB_INVALID_OBJECT);

    GrB_Semiring semiring;
    CHECK_EQUAL(GrB_Semiring_new(&semiring, GrB_PLUS_MONOID_FP32, GrB_TIMES_FP64), GrB_DOMAIN_MISMATCH);
    CHECK(semiring == NULL);
}

static void predefined_objects_are_not_freed(void) {
    GrB_Semiring semiring = GxB_PLUS_PAIR_INT64;
    OK(GrB_Semiring_free(&semiring));
    CHECK(semiring == GxB_PLUS_PAIR_INT64);
    OK(GrB_Semiring_wait(semiring, GrB_MATERIALIZE));
    OK(GrB_Semiring_free(NULL));
}

static void monoid_outlives_its_operator_and_prints(void) {
    GrB_Type type;
    GrB_BinaryOp op;
    GrB_Monoid monoid;
    OK(GxB_Type_new(&type, sizeof(Wide), "Wide", NULL));
    OK(GrB_Type_set_VOID(type, (void *)print_wide, GxB_PRINT_FUNCTION, sizeof(GxB_print_function)));
    OK(GrB_BinaryOp_new(&op, add_wide, type, type, type));
    OK(GxB_Monoid_terminal_new_UDT(&monoid, op, &(Wide){{0}}, &(Wide){{0, 0, 0, 0, 99}}));
    OK(GrB_Monoid_set_String(monoid, "100%s wide", GrB_NAME));
    OK(GrB_BinaryOp_free(&op));
    CHECK(op == NULL);

    GrB_Matrix A;
    Wide sum;
    OK(GrB_Matrix_new(&A, type, 10, 10));
    for (int at = 0; at < 10; at++) OK(GrB_Matrix_setElement_UDT(A, &(Wide){{1, 0, 0, 0, at}}, at, at));
    OK(GrB_Matrix_reduce_UDT(&sum, NULL, monoid, A, NULL));
    CHECK(sum.part[0] == 10 && sum.part[4] == 45);

    char *text;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    OK(GxB_Monoid_fprint(monoid, "silent", GxB_SILENT, file));
    CHECK(ftell(file) == 0);
    OK(GxB_Monoid_fprint(monoid, "%n", GxB_COMPLETE_VERBOSE, file));
    OK(GxB_Semiring_fprint(GrB_MIN_PLUS_SEMIRING_FP64, NULL, GxB_SHORT, file));
    fclose(file);
    const char *expected[] = {"Monoid: %n", "[100%s wide]", "[Wide] size: 40", "wide 99/1 ]", "(min,plus)", "Inf ]"};
    for (size_t at = 0; at < COUNT_OF(expected); at++) CHECK_THAT(strstr(text, expected[at]), "no %s", expected[at]);
    free(text);
    OK(GrB_Matrix_free(&A));
    OK(GrB_Monoid_free(&monoid));
    OK(GrB_Type_free(&type));
}

int main(void) {
    test_backend();
    OK(GrB_init(GrB_NONBLOCKING));
    bad_arguments_are_refused();
    predefined_objects_are_not_freed();
    monoid_outlives_its_operator_and_prints();
    return GrB_finalize();
}
