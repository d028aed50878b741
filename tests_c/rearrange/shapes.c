// Kronecker products, tiles, diagonals, changes of shape and sorting, each on inputs of every format.
#include <math.h>

#include "both.h"

static const Input INPUTS[] = {
    {12, 90, {UNIFORM, {3, 0, 40, 1, END}}, .format = GxB_SPARSE},
    {12, 14, {UNIFORM, {5, 0, 14, END}}, GxB_HYPERSPARSE, .stretch_bits = 24},
    {12, 14, {UNIFORM, {6, 0, 14, END}}, GxB_BITMAP, .by_col = true},
    {6, 8, {COMPLETE, {END}}, .format = GxB_FULL},
    {12, 14, {UNIFORM, {14, 2, END}}, GxB_SPARSE, .iso = true},
};

static GrB_Matrix without(GrB_Matrix input, GrB_Matrix result) {
    OK(GrB_Matrix_free(&input));
    return result;
}

typedef struct {
    const Input *left, *right;
    GrB_BinaryOp op;
} Kronecker;

static GrB_Matrix kronecker(const void *arguments) {
    const Kronecker *c = arguments;
    GrB_Matrix left = make_input(c->left, GrB_INT32), right = make_input(c->right, GrB_FP64);
    GrB_Matrix result = new_matrix(GrB_FP64, rows_of(left) * rows_of(right), cols_of(left) * cols_of(right));
    if (c->left->by_col) OK(GrB_Matrix_set_INT32(result, GrB_COLMAJOR, GrB_STORAGE_ORIENTATION_HINT));
    WATCH(GrB_Matrix_kronecker_BinaryOp(result, NULL, NULL, c->op, left, right, NULL));
    return without(left, without(right, result));
}

// A grid of two by two, in which one tile has another type.
static GrB_Matrix concat(const void *input) {
    GrB_Matrix tile = make_input(input, GrB_FP64), other = make_input(input, GrB_INT32);
    GrB_Matrix result = new_matrix(GrB_FP64, 2 * rows_of(tile), 2 * cols_of(tile));
    WATCH(GxB_Matrix_concat(result, (GrB_Matrix[]){tile, tile, other, tile}, 2, 2, NULL));
    return without(tile, without(other, result));
}

// An iso tile above another.
static GrB_Matrix stack(const void *input) {
    Input constant = *(const Input *)input;
    constant.iso = true;
    GrB_Matrix top = make_input(&constant, GrB_FP64), bottom = make_input(input, GrB_FP64);
    GrB_Matrix result = new_matrix(GrB_FP64, 2 * rows_of(top), cols_of(top));
    WATCH(GxB_Matrix_concat(result, (GrB_Matrix[]){top, bottom}, 2, 1, NULL));
    return without(top, without(bottom, result));
}

static GrB_Matrix split(const void *input) {
    GrB_Matrix matrix = make_input(input, GrB_FP64), tiles[4];
    const GrB_Index heights[] = {2, rows_of(matrix) - 2}, widths[] = {3, cols_of(matrix) - 3};
    WATCH(GxB_Matrix_split(tiles, 2, 2, heights, widths, matrix, NULL));
    return without(matrix, without(tiles[0], without(tiles[1], without(tiles[2], tiles[3]))));
}

// Takes a diagonal, and then puts it on another.
static GrB_Matrix move_diagonal(const void *input, bool watches_taking) {
    GrB_Matrix matrix = make_input(input, GrB_INT32);
    const GrB_Index skipped = rows_of(matrix) / 6, length = rows_of(matrix) - skipped;
    GrB_Matrix result = new_matrix(GrB_FP64, length + 3, length + 3);
    GrB_Vector diagonal;
    OK(GrB_Vector_new(&diagonal, GrB_INT32, length));
    if (watches_taking) {
        WATCH(GxB_Vector_diag(diagonal, matrix, -(int64_t)skipped, NULL));
        OK(GxB_Matrix_diag(result, diagonal, 3, NULL));
    } else {
        OK(GxB_Vector_diag(diagonal, matrix, -(int64_t)skipped, NULL));
        WATCH(GxB_Matrix_diag(result, diagonal, -3, NULL));
    }
    OK(GrB_Vector_free(&diagonal));
    return without(matrix, result);
}

static GrB_Matrix take_diagonal(const void *input) { return move_diagonal(input, true); }
static GrB_Matrix put_diagonal(const void *input) { return move_diagonal(input, false); }

static GrB_Matrix reshape(const void *input) {
    GrB_Matrix matrix = make_input(input, GrB_INT32);
    WATCH(GxB_Matrix_reshape(matrix, false, rows_of(matrix) * 2, cols_of(matrix) / 2, NULL));
    return matrix;
}

static GrB_Matrix grow_and_shrink(const void *input) {
    GrB_Matrix matrix = make_input(input, GrB_INT32);
    WATCH(GrB_Matrix_resize(matrix, rows_of(matrix) * 2, cols_of(matrix) - 3));
    return matrix;
}

static GrB_Matrix grow_vastly(const void *input) {
    GrB_Matrix matrix = make_input(input, GrB_INT32);
    OK(GrB_Matrix_set_INT32(matrix, GxB_AUTO_SPARSITY, GxB_SPARSITY_CONTROL));
    WATCH(GrB_Matrix_resize(matrix, (uint64_t)1 << 50, (uint64_t)1 << 50));
    return matrix;
}

typedef struct {
    const Input *input;
    GrB_Type type;
    GrB_BinaryOp op;
    bool returns_permutation;
} Sort;

static GrB_Matrix sort(const void *arguments) {
    const Sort *c = arguments;
    GrB_Matrix matrix = make_input(c->input, c->type);
    if (c->type == GrB_FP64 && !c->input->iso) {
        const double special[] = {0.0, NAN, -0.0, -INFINITY, 0.0, INFINITY};
        for (size_t at = 0; at < COUNT_OF(special); at++) OK(GrB_Matrix_setElement_FP64(matrix, special[at], 0, at));
        OK(GrB_Matrix_wait(matrix, GrB_MATERIALIZE));
    }
    GrB_Matrix values = new_matrix(c->type, rows_of(matrix), cols_of(matrix));
    GrB_Matrix permutation = new_matrix(GrB_UINT64, rows_of(matrix), cols_of(matrix));
    WATCH(GxB_Matrix_sort(values, permutation, c->op, matrix, NULL));
    return without(matrix, c->returns_permutation ? without(values, permutation) : without(permutation, values));
}

static void test_sorts(void) {
    const Input long_row = {1, 6000, {UNIFORM, {5000, END}}, .format = GxB_SPARSE};
    const Sort cases[] = {
        {&INPUTS[0], GrB_FP64, GrB_LT_FP64, false}, {&INPUTS[0], GrB_FP64, GrB_GT_FP32, true},
        {&INPUTS[1], GrB_INT16, GrB_GT_INT16, true}, {&INPUTS[2], GrB_INT64, GrB_LT_INT64, false},
        {&INPUTS[3], GrB_UINT32, GrB_LT_UINT32, true}, {&INPUTS[3], GrB_BOOL, GrB_GT_BOOL, true},
        {&INPUTS[4], GrB_FP64, GrB_LT_FP64, true}, {&long_row, GrB_INT8, GrB_LT_INT8, true},
    };
    for (size_t number = 0; number < COUNT_OF(cases); number++) {
        test_case("sort %zu", number);
        check_on_both(sort, &cases[number], "kernel=sort");
    }
    test_case("a sort that has no kernel");
    check_on_both(sort, &(Sort){&INPUTS[0], GrB_INT32, GrB_LE_INT32, true}, "fallback= backend=cpu");
}

void test_shapes(void) {
    const GrB_BinaryOp operators[] = {GrB_MINUS_FP64, GrB_MINUS_FP64, GxB_FIRSTJ_INT64, GrB_MINUS_FP64, GrB_FIRST_FP64};
    for (size_t number = 0; number < COUNT_OF(INPUTS); number++) {
        const Input *input = &INPUTS[number];
        const bool is_dense = input->format & (GxB_BITMAP | GxB_FULL);
        const struct {
            const char *name;
            Operation *operation;
            const char *words;
        } steps[] = {
            {"concat", concat, "kernel=concat"},
            {"stack", stack, "kernel=concat"},
            {"split", split, is_dense ? "kernel=gather" : "kernel=extract"},
            {"take a diagonal", take_diagonal, "kernel=diagonal"},
            {"put a diagonal", put_diagonal, "kernel=onto_diagonal"},
            {"reshape", reshape, is_dense ? "" : "kernel=reshape"},
            {"grow and shrink", grow_and_shrink, "kernel=embed"},
            {"grow vastly", grow_vastly, "kernel=embed"},
        };
        for (size_t step = 0; step < COUNT_OF(steps); step++) {
            test_case("%s, input %zu", steps[step].name, number);
            check_on_both(steps[step].operation, input, steps[step].words);
        }
        test_case("kronecker, input %zu", number);
        const Kronecker product = {input, &INPUTS[3 * number % COUNT_OF(INPUTS)], operators[number]};
        check_on_both(kronecker, &product, "kernel=kronecker");
    }
    test_case("kronecker of full matrices");
    check_on_both(kronecker, &(Kronecker){&INPUTS[3], &INPUTS[3], GrB_MINUS_FP64}, "kernel=kronecker");
    test_sorts();
}
