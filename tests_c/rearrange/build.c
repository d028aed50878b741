// Building from tuples: their order, duplicates, casts, equal values, and errors.
#include <stdlib.h>

#include "both.h"

typedef enum { RANDOM_VALUES, EQUAL_VALUES, LAST_ONE_DIFFERS, ONE_SCALAR } ValueKind;
typedef enum { SHUFFLED, IN_ORDER, LAST_OUT_OF_RANGE } PlaceKind;

typedef struct {
    const char *name;
    uint64_t rows, cols, count;
    GrB_Type type;
    GrB_BinaryOp dup;
    PlaceKind places;
    ValueKind values;
    GrB_Info status;
    // What the log must show, if not the GPU's build.
    const char *words;
} Case;

static GrB_Matrix build(const void *arguments) {
    const Case *c = arguments;
    Random random = random_from_seed(c->count);
    GrB_Index *rows = test_alloc(c->count, sizeof *rows), *cols = test_alloc(c->count, sizeof *cols);
    double *values = test_alloc(c->count, sizeof *values);
    for (uint64_t at = 0; at < c->count; at++) {
        const uint64_t place = at * c->rows * c->cols / c->count;
        rows[at] = c->places == IN_ORDER ? place / c->cols : random_below(&random, c->rows);
        cols[at] = c->places == IN_ORDER ? place % c->cols : random_below(&random, c->cols);
        values[at] = c->values == RANDOM_VALUES ? 200 * random_unit(&random) - 100 : 3;
    }
    if (c->places == LAST_OUT_OF_RANGE) cols[c->count - 1] += (uint64_t)1 << 32;
    if (c->values == LAST_ONE_DIFFERS) values[c->count - 1] = 4;

    GrB_Matrix matrix = new_matrix(c->type, c->rows, c->cols);
    GrB_Scalar scalar;
    OK(GrB_Scalar_new(&scalar, GrB_FP32));
    OK(GrB_Scalar_setElement_FP32(scalar, 2.5f));
    WATCH_FOR(c->values == ONE_SCALAR ? GxB_Matrix_build_Scalar(matrix, rows, cols, scalar, c->count)
                                      : GrB_Matrix_build_FP64(matrix, rows, cols, values, c->count, c->dup),
              c->status);
    OK(GrB_Scalar_free(&scalar));
    free(rows);
    free(cols);
    free(values);
    return matrix;
}

// Values of a size that no built-in type has, in a vector whose indices arrive backwards and twice each.
static void test_user_type(void) {
    enum { PLACES = 100, TUPLES = 2 * PLACES };
    typedef struct {
        int32_t first, second, third;
    } Triple;
    test_case("a user-defined type");
    GrB_Index indices[TUPLES], count = TUPLES;
    Triple values[TUPLES];
    for (int at = 0; at < TUPLES; at++) {
        indices[at] = 1000 * (PLACES - 1 - at % PLACES);
        values[at] = (Triple){1, 2, at};
    }
    GrB_Type type;
    GrB_Vector vector;
    OK(GrB_Type_new(&type, sizeof(Triple)));
    OK(GrB_Vector_new(&vector, type, 1000 * PLACES));
    test_log_begin();
    OK(GrB_Vector_build_UDT(vector, indices, values, TUPLES, GxB_IGNORE_DUP));
    check_gpu_log(test_log_end(), "kernel=build");
    OK(GrB_Vector_extractTuples_UDT(indices, values, &count, vector));
    CHECK_EQUAL(count, PLACES);
    for (int at = 0; at < PLACES; at++) {
        CHECK_EQUAL(indices[at], 1000 * at);
        CHECK(values[at].first == 1 && values[at].second == 2 && values[at].third == TUPLES - 1 - at);
    }
    OK(GrB_Vector_free(&vector));
    OK(GrB_Type_free(&type));
}

void test_build(void) {
    test_user_type();
    const uint64_t huge = (uint64_t)1 << 60;
    const Case cases[] = {
        {"several tiles of the sort", 300, 700, 9000, GrB_FP64, .dup = GrB_MINUS_FP64},
        {"long runs in a full matrix", 3, 4, 2000, GrB_FP64, .dup = GrB_MINUS_FP64},
        {"one place", 1, 1, 200, GrB_FP64, .dup = GrB_MINUS_FP64},
        {"a column", 3000, 1, 100, GrB_FP64, .dup = GrB_MINUS_FP64},
        {"a bitmap, cast twice", 20, 20, 500, GrB_INT8, .dup = GrB_MIN_INT32},
        {"the last of each", 40, 90, 700, GxB_FC64, .dup = GxB_IGNORE_DUP},
        {"hypersparse", huge, huge, 300, GrB_INT16, .dup = NULL},
        {"as many lines as a list may have", 160, 50, 10, GrB_FP64, NULL, .places = IN_ORDER},
        {"one line more", 160, 50, 11, GrB_FP64, NULL, .places = IN_ORDER},
        {"in order, with duplicates", 10, 30, 700, GrB_FP64, GrB_MINUS_FP64, .places = IN_ORDER},
        {"several staged pieces", 1000, 900, 40000, GrB_FP32, NULL, .places = IN_ORDER},
        {"equal values", 50, 50, 400, GrB_INT32, GrB_MIN_INT32, .values = EQUAL_VALUES},
        {"equal values that sum differently", 50, 50, 400, GrB_FP64, GrB_MINUS_FP64, .values = EQUAL_VALUES},
        {"equal but for the last", 50, 50, 400, GrB_FP64, NULL, IN_ORDER, .values = LAST_ONE_DIFFERS},
        {"one tuple", 50, 50, 1, GrB_FP64, .dup = NULL},
        {"a scalar", 50, 50, 400, GrB_INT32, .values = ONE_SCALAR},
        {"refused duplicates", 9, 9, 100, GrB_FP64, .status = GrB_INVALID_VALUE},
        {"out of range", 9, 9, 100, GrB_FP64, GrB_MINUS_FP64, LAST_OUT_OF_RANGE, .status = GrB_INDEX_OUT_OF_BOUNDS,
         .words = "error="},
        {"an operator of two types", 9, 9, 100, GrB_BOOL, GrB_LT_FP64, .words = "fallback= backend=cpu"},
    };
    for (const Case *c = cases; c < cases + COUNT_OF(cases); c++) {
        test_case("%s", c->name);
        check_on_both(build, c, c->words ? c->words : "kernel=build");
    }
}
