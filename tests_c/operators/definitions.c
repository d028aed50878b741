// Types and operators given as C text: they run on the GPU where that is sound, and on the CPU where it is not.
// Each is also compiled into this program, which works out the answers with it.
#include "grid.h"

enum { N = 72 };

// Three bytes, a size that suits no load or shuffle.
DEFINE(Colour, typedef struct { uint8_t part[3]; } Colour;)
// The first part would be 0 under C++'s rules, where sqrt would take the float in single precision.
DEFINE(paint, void paint(Colour *restrict z, const float *x) {
    z->part[0] = (uint8_t)(fabs(sqrt(*x) - sqrtf(*x)) * 1e8);
    z->part[1] = (uint8_t)fmin(*x * 4, UINT8_MAX);
    z->part[2] = (uint8_t)floorf(*x);
})
DEFINE(brighter, static inline uint8_t most(uint8_t x, uint8_t y) { return x > y ? x : y; }
       void brighter(void *z, const void *x, const void *y) {
           Colour left, right;
           memcpy(&left, x, sizeof left);
           memcpy(&right, y, sizeof right);
           for (int k = 0; k < 3; k++) ((Colour *)z)->part[k] = most(left.part[k], right.part[k]);
       })
DEFINE(is_chosen, void is_chosen(bool *z, const Colour *x, GrB_Index i, GrB_Index j, const Colour *y) {
    *z = x->part[2] + i > y->part[1] + 2 * j;
})

// Too wide for an atomic operation.
DEFINE(Tally, typedef struct { double sum; int32_t low, high; int64_t count; } Tally;)
DEFINE(pool, void pool(Tally *z, const Tally *x, const Tally *y) {
    z->sum = x->sum + y->sum;
    z->low = x->low < y->low ? x->low : y->low;
    z->high = x->high > y->high ? x->high : y->high;
    z->count = x->count + y->count;
})
DEFINE(contrast, void contrast(Tally *z, const Tally *x, const Tally *y) {
    z->sum = x->sum - 2 * y->sum;
    z->low = x->low - y->high;
    z->high = abs(x->high - y->low);
    z->count = x->count * y->count;
})

// One atomic word.
DEFINE(Route, typedef struct { float length; int32_t label; } Route;)
DEFINE(shorter, void shorter(Route *z, const Route *x, const Route *y) {
    *z = x->length < y->length || (x->length == y->length && x->label < y->label) ? *x : *y;
})
DEFINE(extend, void extend(Route *z, const float *x, GrB_Index ix, GrB_Index jx, const float *y, GrB_Index iy,
                           GrB_Index jy, const Colour *theta) {
    z->length = *x + 2 * *y;
    z->label = (int32_t)(ix * 1000000 + jx * 1000 + iy + jy * 100000) + theta->part[2];
})

static GrB_Type colour, tally, route;
static Colour THETA = {{1, 2, 77}};

static void make_real(void *value, int number) { *(float *)value = (float)number; }
static void make_colour(void *value, int number) { paint(value, &(float){(float)number}); }
static void make_tally(void *value, int number) { *(Tally *)value = (Tally){number, -number, number % 7, number % 3}; }

static GrB_BinaryOp closed_op(GxB_binary_function function, GrB_Type type, const char *name, const char *text) {
    GrB_BinaryOp op;
    OK(GxB_BinaryOp_new(&op, function, type, type, type, name, text));
    return op;
}

static void apply_select_and_reduce(void) {
    GrB_UnaryOp painter;
    GrB_IndexUnaryOp chooser;
    GrB_Monoid brightest;
    GrB_BinaryOp op = closed_op(NULL, colour, "brighter", brighter_text);
    OK(GxB_UnaryOp_new(&painter, NULL, colour, GrB_FP32, "paint", paint_text));
    OK(GxB_IndexUnaryOp_new(&chooser, NULL, GrB_BOOL, colour, colour, "is_chosen", is_chosen_text));
    OK(GxB_Monoid_terminal_new_UDT(&brightest, op, &(Colour){{0}}, &(Colour){{255, 255, 255}}));

    const Grid reals = grid_random(GrB_FP32, N, N + 1, 0.7, make_real), painted = grid_new(colour, N, N + 1);
    const Grid chosen = grid_new(colour, N, N + 1), chosen_of_iso = grid_new(colour, N, N + 1);
    Colour sum = {{0}}, found;
    FOR_PLACES(reals, i, j) {
        Colour value;
        bool is_kept;
        is_chosen(&is_kept, &THETA, i, j, &THETA);
        if (is_kept) grid_put(chosen_of_iso, i, j, &THETA, NULL);
        if (!grid_at(reals, i, j)) continue;
        paint(&value, grid_at(reals, i, j));
        grid_put(painted, i, j, &value, NULL);
        brighter(&sum, &sum, &value);
        is_chosen(&is_kept, &value, i, j, &THETA);
        if (is_kept) grid_put(chosen, i, j, &value, NULL);
    }
    CHECK(sum.part[0] > 0);
    GrB_Matrix A = matrix_of(reals, GxB_BITMAP), P = matrix_like(painted), C = matrix_like(chosen);
    ON_GPU(GrB_Matrix_apply(P, NULL, NULL, painter, A, NULL), "kernel=sweep");
    ON_GPU(GrB_Matrix_reduce_UDT(&found, NULL, brightest, P, NULL), "kernel=reduce");
    CHECK(memcmp(&found, &sum, sizeof sum) == 0);
    ON_GPU(GrB_Matrix_select_UDT(C, NULL, NULL, chooser, P, &THETA, NULL), "kernel=");
    check_matrix(P, painted);
    check_matrix(C, chosen);
    OK(GrB_Matrix_assign_UDT(P, NULL, NULL, &THETA, GrB_ALL, N, GrB_ALL, N + 1, NULL));
    ON_GPU(GrB_Matrix_select_UDT(C, NULL, NULL, chooser, P, &THETA, NULL), "kernel=");
    check_matrix(C, chosen_of_iso);

    OK(GrB_UnaryOp_free(&painter));
    OK(GrB_IndexUnaryOp_free(&chooser));
    OK(GrB_Monoid_free(&brightest));
    OK(GrB_BinaryOp_free(&op));
    grid_free_all();
}

// With Route as the type the multiplier is `extend`, and otherwise `contrast`.
static Grid product(GrB_Type type, const Grid *mask, Grid a, Grid b) {
    const Grid c = grid_new(type, a.rows, b.cols);
    FOR_PLACES(c, i, j) {
        for (size_t k = 0; k < a.cols && (!mask || grid_at(*mask, i, j)); k++) {
            const void *x = grid_at(a, i, k), *y = grid_at(b, k, j);
            if (x && y && type == route) {
                Route term;
                extend(&term, x, i, k, y, k, j, &THETA);
                grid_put(c, i, j, &term, (GxB_binary_function)shorter);
            } else if (x && y) {
                Tally term;
                contrast(&term, x, y);
                grid_put(c, i, j, &term, (GxB_binary_function)pool);
            }
        }
    }
    return c;
}

static void wide_values(void) {
    // The text comes last, when the operator is already part of a monoid.
    GrB_BinaryOp add, multiply = closed_op(NULL, tally, "contrast", contrast_text);
    GrB_Monoid monoid;
    GrB_Semiring semiring;
    OK(GrB_BinaryOp_new(&add, (GxB_binary_function)pool, tally, tally, tally));
    OK(GrB_Monoid_new_UDT(&monoid, add, &(Tally){0, INT32_MAX, INT32_MIN, 0}));
    OK(GrB_Semiring_new(&semiring, monoid, multiply));
    const Grid a = grid_random(tally, N, N, 0.3, make_tally), b = grid_random(tally, N, N, 0.3, make_tally);
    const Grid mask = grid_random(GrB_FP32, N, N, 0.6, make_real), expected = product(tally, &mask, a, b);
    GrB_Matrix A = matrix_of(a, GxB_SPARSE), B = matrix_of(b, GxB_SPARSE), M = matrix_of(mask, GxB_SPARSE);
    GrB_Matrix C = matrix_like(expected);
    ON_CPU(GrB_mxm(C, M, NULL, semiring, A, B, GrB_DESC_RS), "no GPU kernel");
    check_matrix(C, expected);
    OK(GrB_BinaryOp_set_String(add, "pool", GxB_JIT_C_NAME));
    OK(GrB_BinaryOp_set_String(add, (char *)pool_text, GxB_JIT_C_DEFINITION));
    ON_GPU(GrB_mxm(C, M, NULL, semiring, A, B, GrB_DESC_RS), "kernel=held");
    check_matrix(C, expected);

    FOR_PLACES(a, i, j) {
        const Tally *x = grid_at(a, i, j), *y = grid_at(b, i, j);
        Tally term;
        if (x && y) contrast(&term, x, y);
        if (x || y) grid_put(expected, i, j, !x ? y : !y ? x : &term, (GxB_binary_function)pool);
    }
    ON_GPU(GrB_Matrix_eWiseAdd_BinaryOp(C, NULL, add, multiply, A, B, NULL), "kernel=");
    check_matrix(C, expected);

    // Rows so long that they are summed in pieces.
    const Grid lines = grid_random(tally, 3, 3000, 0.9, make_tally), sums = grid_new(tally, 3, 1);
    FOR_PLACES(lines, i, j) {
        if (grid_at(lines, i, j)) grid_put(sums, i, 0, grid_at(lines, i, j), (GxB_binary_function)pool);
    }
    GrB_Matrix L = matrix_of(lines, GxB_SPARSE);
    GrB_Vector w;
    OK(GrB_Vector_new(&w, tally, 3));
    ON_GPU(GrB_Matrix_reduce_Monoid(w, NULL, NULL, monoid, L, NULL), "pieces=");
    check_matrix((GrB_Matrix)w, sums);

    OK(GrB_Vector_free(&w));
    OK(GrB_Semiring_free(&semiring));
    OK(GrB_Monoid_free(&monoid));
    OK(GrB_BinaryOp_free(&add));
    OK(GrB_BinaryOp_free(&multiply));
    grid_free_all();
}

static void products_of_positions(void) {
    GxB_IndexBinaryOp extender;
    GrB_BinaryOp add = closed_op(NULL, route, "shorter", shorter_text), multiply;
    GrB_Scalar theta;
    GrB_Monoid monoid;
    GrB_Semiring semiring;
    OK(GxB_IndexBinaryOp_new(&extender, NULL, route, GrB_FP32, GrB_FP32, colour, "extend", extend_text));
    OK(GrB_Scalar_new(&theta, colour));
    OK(GrB_Scalar_setElement_UDT(theta, &THETA));
    OK(GxB_BinaryOp_new_IndexOp(&multiply, extender, theta));
    OK(GrB_Monoid_new_UDT(&monoid, add, &(Route){INFINITY, INT32_MAX}));
    OK(GrB_Semiring_new(&semiring, monoid, multiply));
    OK(GxB_IndexBinaryOp_free(&extender));
    OK(GrB_BinaryOp_free(&multiply));
    OK(GrB_BinaryOp_free(&add));

    const struct {
        size_t rows;
        int sparsity;
        const char *kernel;
    } cases[] = {{N, GxB_SPARSE, "kernel=saxpy"}, {2, GxB_SPARSE, "kernel=push"}, {N, GxB_BITMAP, "kernel=tiled"}};
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        const Grid a = grid_random(GrB_FP32, cases[at].rows, N, 0.2, make_real);
        const Grid b = grid_random(GrB_FP32, N, N + 5, 0.2, make_real), expected = product(route, NULL, a, b);
        GrB_Matrix A = matrix_of(a, cases[at].sparsity), B = matrix_of(b, cases[at].sparsity);
        GrB_Matrix C = matrix_like(expected);
        ON_GPU(GrB_mxm(C, NULL, NULL, semiring, A, B, NULL), cases[at].kernel);
        check_matrix(C, expected);
    }
    OK(GrB_Semiring_free(&semiring));
    OK(GrB_Monoid_free(&monoid));
    OK(GrB_Scalar_free(&theta));
    grid_free_all();
}

static void build_kronecker_and_assign(void) {
    enum { TUPLES = 300, SIDE = 7 };
    GrB_BinaryOp op = closed_op(NULL, tally, "contrast", contrast_text);
    const Grid a = grid_new(tally, SIDE, SIDE), b = grid_random(tally, 3, 4, 0.6, make_tally);
    GrB_Index rows[TUPLES], cols[TUPLES];
    Tally values[TUPLES];
    for (int at = 0; at < TUPLES; at++) {
        rows[at] = at * at % SIDE;
        cols[at] = at / 3 % SIDE;
        make_tally(&values[at], at);
        grid_put(a, rows[at], cols[at], &values[at], (GxB_binary_function)contrast);
    }
    GrB_Matrix A = matrix_like(a), B = matrix_of(b, GxB_SPARSE);
    ON_GPU(GrB_Matrix_build_UDT(A, rows, cols, values, TUPLES, op), "kernel=build");
    check_matrix(A, a);

    const Grid c = grid_new(tally, SIDE * b.rows, SIDE * b.cols);
    FOR_PLACES(c, i, j) {
        const Tally *x = grid_at(a, i / b.rows, j / b.cols), *y = grid_at(b, i % b.rows, j % b.cols);
        Tally term;
        if (!x || !y) continue;
        contrast(&term, x, y);
        grid_put(c, i, j, &term, NULL);
    }
    GrB_Matrix C = matrix_like(c);
    ON_GPU(GrB_Matrix_kronecker_BinaryOp(C, NULL, NULL, op, A, B, NULL), "kernel=kronecker");
    check_matrix(C, c);

    const Grid d = grid_random(colour, SIDE, SIDE, 0.5, make_colour);
    const Grid mask = grid_random(GrB_FP32, SIDE, SIDE, 0.3, make_real);
    GrB_Matrix D = matrix_of(d, GxB_BITMAP), M = matrix_of(mask, GxB_SPARSE);
    FOR_PLACES(mask, i, j) {
        if (grid_at(mask, i, j)) grid_put(d, i, j, &THETA, NULL);
    }
    ON_GPU(GrB_Matrix_assign_UDT(D, M, NULL, &THETA, GrB_ALL, SIDE, GrB_ALL, SIDE, GrB_DESC_S), "kernel=");
    check_matrix(D, d);
    OK(GrB_BinaryOp_free(&op));
    grid_free_all();
}

// Checks C += A, in place, where the accumulator does what `brighter` does. A null `reason` means the GPU.
static void check_accumulation(GrB_Type type, GxB_binary_function function, const char *text, const char *reason) {
    const Grid a = grid_random(type, 9, 9, 0.7, make_colour), c = grid_random(type, 9, 9, 0.7, make_colour);
    GrB_Matrix A = matrix_of(a, GxB_BITMAP), C = matrix_of(c, GxB_BITMAP);
    FOR_PLACES(a, i, j) {
        if (grid_at(a, i, j)) grid_put(c, i, j, grid_at(a, i, j), function);
    }
    GrB_BinaryOp op = closed_op(function, type, "brighter", text);
    test_case("%s", text);
    test_log_begin();
    const GrB_Info status = GrB_Matrix_assign(C, NULL, op, A, GrB_ALL, 9, GrB_ALL, 9, NULL);
    check_side(status, !reason, reason ? reason : "kernel=");
    check_matrix(C, c);
    OK(GrB_BinaryOp_free(&op));
    grid_free_all();
}

static void brighter_of_large(void *z, const void *x, const void *y) {
    memset(z, 0, LARGEST_VALUE);
    brighter(z, x, y);
}

static void what_suits_no_gpu_runs_on_the_cpu(void) {
    char text[2048];
    // The kernels use these names too.
    sprintf(text, "#include <string.h>\n#define THREADS 3\n#define lesser(x) (x + 1) // one\n%s", brighter_text);
    check_accumulation(colour, brighter, text, NULL);
    sprintf(text, "#define LANES 3\n%s", brighter_text);
    check_accumulation(colour, brighter, text, "redefines the macro LANES");
    sprintf(text, "static int class(void) { return 0; } %s", brighter_text);
    check_accumulation(colour, brighter, text, "does not compile");
    sprintf(text, "static int peek(uint64_t address) { return *(int *)address; } %s", brighter_text);
    check_accumulation(colour, brighter, text, "makes a pointer");
    check_accumulation(colour, brighter, NULL, "no GPU kernel");

    OK(GrB_Global_set_INT32(GrB_GLOBAL, GxB_JIT_OFF, GxB_JIT_C_CONTROL));
    check_accumulation(colour, brighter, brighter_text, "no GPU kernel");
    OK(GrB_Global_set_INT32(GrB_GLOBAL, GxB_JIT_ON, GxB_JIT_C_CONTROL));

    GrB_Type misdeclared, large;
    OK(GxB_Type_new(&misdeclared, sizeof(Colour), "Colour", "typedef struct { uint8_t part[2]; } Colour;"));
    check_accumulation(misdeclared, brighter, brighter_text, "said to have 3 bytes");
    OK(GrB_Type_new(&large, LARGEST_VALUE));
    check_accumulation(large, brighter_of_large, brighter_text, "256 bytes");
    OK(GrB_Type_free(&misdeclared));
    OK(GrB_Type_free(&large));
}

int main(void) {
    const TestBackend backend = test_backend();
    OK(GrB_init(GrB_NONBLOCKING));
    OK(GxB_Type_new(&colour, sizeof(Colour), "Colour", Colour_text));
    OK(GxB_Type_new(&tally, 0, "Tally", Tally_text));
    OK(GrB_Type_new(&route, sizeof(Route)));
    OK(GrB_Type_set_String(route, (char *)Route_text, GxB_JIT_C_DEFINITION));
    OK(GrB_Type_set_String(route, "Route", GxB_JIT_C_NAME));

    apply_select_and_reduce();
    wide_values();
    products_of_positions();
    build_kronecker_and_assign();
    what_suits_no_gpu_runs_on_the_cpu();
    if (backend == TEST_CPU) check_definition_errors();

    OK(GrB_Type_free(&colour));
    OK(GrB_Type_free(&tally));
    OK(GrB_Type_free(&route));
    return GrB_finalize();
}
