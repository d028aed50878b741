// C<M> = A * B' against a merge of the two rows for each place.
#include "tuples.h"

// One for each way that the kernels add up a dot.
typedef enum {
    COUNT = 1,        // terms are equal, so they are counted
    WEIGHTED = 2,     // both values are read and cast, and their order matters
    TERMINAL = 4,     // a zero term ends the dot
    POSITIONAL = 8,   // the inner index is read
    EXISTS = 16,      // the first term ends the dot, and the result is iso
    COLUMN = 32,      // the place's column is read
    ISO_WEIGHTED = 64 // terms are equal because both operands are iso
} Arithmetic;

// The last two masks are complemented: by value, and by structure.
typedef enum { STRUCTURAL, VALUED, NO_MASK, COMPLEMENTED, ABSENT } MaskKind;

typedef struct {
    const char *name;
    uint64_t rows, cols, inner;
    RowRecipe mask, a, b;
    int arithmetics;
    // What the log must show on a GPU.
    const char *reaches;
    MaskKind mask_kind;
    // Sparse unless given.
    int mask_format, a_format, b_format;
    // Rows and columns, and inner indices, are multiplied by 2 to these powers.
    int outer_bits, inner_bits;
    // Whether the product is written A * B, with B transposed beforehand, rather than A * B'.
    bool b_by_inner;
} Case;

#define SHORT_SEAMS 0, 1, 2, 3, 4, 5, 7, 8, 9, 31, 32, 33, 63, 64, 65, 127, 128
#define LONG_SEAMS 0, 1, 8, 33, 64, 65, 66, 128, 129, 255, 511, 1024, 1025
#define ALL_HELD (COUNT | WEIGHTED | TERMINAL)
#define EVERYWHERE {COMPLETE, {END}}
#define HYPERSPARSE .mask_format = GxB_HYPERSPARSE, .a_format = GxB_HYPERSPARSE, .b_format = GxB_HYPERSPARSE

static const Case CASES[] = {
    {"light rows at each seam", 85, 300, 3000, {UNIFORM, {128, 0, 1, 31, 32, 33, 63, 64, 65, 5, 9, END}},
     {UNIFORM, {SHORT_SEAMS, END}}, {UNIFORM, {LONG_SEAMS, END}}, ALL_HELD | EXISTS, .reaches = "kernel=held"},
    {"light rows in a band", 300, 300, 900, {BANDED, {7, 12, END}}, {BANDED, {9, 27, 40, END}},
     {BANDED, {27, 5, END}}, COUNT | WEIGHTED, .reaches = "kernel=held", .mask_kind = VALUED},
    {"light rows in clusters", 64, 200, 1 << 22, {UNIFORM, {40, END}}, {CLUSTERED, {100, 128, 17, END}},
     {CLUSTERED, {60, 200, END}}, COUNT | WEIGHTED, .reaches = "kernel=held"},
    {"heavy rows inside a window", 18, 700, 5000, {UNIFORM, {129, 700, 1, 40, 256, 0, END}},
     {UNIFORM, {129, 2000, 3, 128, 700, END}}, {UNIFORM, {LONG_SEAMS, END}}, ALL_HELD | EXISTS,
     .reaches = "heavy_rows="},
    {"a window at the top", 12, 400, 1 << 22, {UNIFORM, {200, 300, END}}, {TOP_HEAVY, {9000, 200, 1500, END}},
     {TOP_HEAVY, {LONG_SEAMS, END}}, ALL_HELD, .reaches = "heavy_rows="},
    {"a window at the bottom", 12, 400, 1 << 22, {UNIFORM, {200, 300, END}}, {BOTTOM_HEAVY, {9000, 200, 1500, END}},
     {BOTTOM_HEAVY, {LONG_SEAMS, END}}, COUNT | WEIGHTED, .reaches = "heavy_rows=", .mask_kind = VALUED},
    {"a window's last indices", 16, 140, 300 << 10, EVERYWHERE, {LATTICE, {1500, 900, END}},
     {LATTICE, {300, 90, END}}, COUNT | WEIGHTED, .reaches = "heavy_rows="},
    {"no window and a crowded filter", 8, 300, 1 << 25, EVERYWHERE, {CLUSTERED, {20000, 300, END}},
     {CLUSTERED, {20, 150, 600, END}}, COUNT | WEIGHTED, .reaches = "heavy_rows="},
    {"clipping at both ends", 40, 60, 6000, EVERYWHERE, {BANDED, {20, 150, END}}, {UNIFORM, {3000, 66, 700, END}},
     COUNT | WEIGHTED, .reaches = "heavy_rows="},
    {"one row with most of the places", 9, 9000, 4000, {UNIFORM, {9000, 2, 0, 7, 1, 3, 5, 1, 2, END}},
     {UNIFORM, {1000, 5, END}}, {TOP_HEAVY, {1, 4, 40, 0, 9, END}}, COUNT | WEIGHTED, .reaches = "heavy_rows="},
    {"a huge row with little work", 60, 80, 200000, {UNIFORM, {3, 80, 80, 80, 80, 80, 80, 80, 80, 80, 80, 80, END}},
     {UNIFORM, {30000, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, END}}, {UNIFORM, {5, 30, END}}, COUNT | WEIGHTED,
     .reaches = "heavy_rows="},
    {"a few huge dots among short ones", 24, 96, 100000, EVERYWHERE,
     {UNIFORM, {3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 40000, END}},
     {UNIFORM, {9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 50000, END}}, ALL_HELD,
     .reaches = "heavy_rows= pieces="},
    {"a bitmap mask over held rows", 40, 150, 2000, {UNIFORM, {100, 3, END}}, {UNIFORM, {50, 300, END}},
     {UNIFORM, {SHORT_SEAMS, END}}, COUNT, .reaches = "heavy_rows=", .mask_kind = VALUED, .mask_format = GxB_BITMAP},
    {"hypersparse with 32-bit indices", 40, 300, 3000, {UNIFORM, {200, 0, 30, END}}, {UNIFORM, {0, 50, 300, 9, END}},
     {UNIFORM, {SHORT_SEAMS, END}}, COUNT, .reaches = "heavy_rows=", HYPERSPARSE, .outer_bits = 45, .inner_bits = 19},
    {"hypersparse to 2^60", 32, 256, 1 << 12, {UNIFORM, {200, 0, 30, 129, END}}, {TOP_HEAVY, {0, 50, 600, 9, 128, END}},
     {TOP_HEAVY, {LONG_SEAMS, END}}, WEIGHTED | POSITIONAL, .reaches = "heavy_rows=", HYPERSPARSE, .outer_bits = 52,
     .inner_bits = 48},
    {"right rows much longer than left ones", 130, 100, 1 << 13, {UNIFORM, {100, 70, END}},
     {UNIFORM, {250, 300, 0, 280, 260, END}}, {UNIFORM, {4500, 4000, 5000, 30, END}}, COUNT | WEIGHTED,
     .reaches = "swapped=", .mask_kind = VALUED},
    {"long right rows at every place", 96, 96, 1 << 14, EVERYWHERE, {UNIFORM, {200, END}}, {UNIFORM, {3000, END}},
     COLUMN, .reaches = "swapped=9215", HYPERSPARSE, .outer_bits = 33, .inner_bits = 40},

    {"walks at each seam", 170, 140, 3000, {UNIFORM, {1, 0, 2, 7, END}}, {UNIFORM, {SHORT_SEAMS, 129, 900, END}},
     {UNIFORM, {LONG_SEAMS, END}}, ALL_HELD | EXISTS | ISO_WEIGHTED, .reaches = "kernel=walk"},
    {"huge dots alone", 2, 3, 300000, EVERYWHERE, {UNIFORM, {60000, 512, END}}, {TOP_HEAVY, {30000, 511, 5, END}},
     ALL_HELD | EXISTS, .reaches = "kernel=walk pieces="},
    {"huge hypersparse dots", 2, 2, 1 << 16, EVERYWHERE, {UNIFORM, {9000, 20, END}}, {UNIFORM, {7000, END}},
     WEIGHTED | POSITIONAL, .reaches = "pieces=", HYPERSPARSE, .outer_bits = 40, .inner_bits = 44},
    {"sparse times bitmap", 60, 9, 5000, {UNIFORM, {3, 0, END}}, {UNIFORM, {LONG_SEAMS, 1023, 4000, END}},
     {UNIFORM, {2500, 1, END}}, WEIGHTED | EXISTS, .reaches = "kernel=walk pieces=", .mask_kind = COMPLEMENTED,
     .b_format = GxB_BITMAP},
    {"full times sparse", 5, 60, 5000, {UNIFORM, {40, END}}, EVERYWHERE, {UNIFORM, {LONG_SEAMS, 3000, END}}, WEIGHTED,
     .reaches = "kernel=walk pieces=", .a_format = GxB_FULL},
    {"deep and dense", 3, 2, 20000, EVERYWHERE, EVERYWHERE, {UNIFORM, {9000, END}}, WEIGHTED, .reaches = "pieces=",
     .mask_kind = NO_MASK, .a_format = GxB_FULL, .b_format = GxB_BITMAP},

    {"full tiles with ragged edges", 65, 130, 35, EVERYWHERE, EVERYWHERE, EVERYWHERE, WEIGHTED | TERMINAL,
     .reaches = "kernel=tiled", .mask_kind = NO_MASK, .a_format = GxB_FULL, .b_format = GxB_FULL},
    {"bitmap tiles under a mask", 70, 63, 49, {UNIFORM, {20, 63, END}}, {UNIFORM, {0, 3, 40, END}},
     {UNIFORM, {25, 1, END}}, POSITIONAL, .reaches = "kernel=tiled", .mask_kind = COMPLEMENTED, .a_format = GxB_BITMAP,
     .b_format = GxB_BITMAP},

    {"a few vectors pulled", 3, 400, 3000, {UNIFORM, {200, END}}, {UNIFORM, {2900, 1500, 40, END}},
     {UNIFORM, {SHORT_SEAMS, 129, 512, 2100, END}}, WEIGHTED | EXISTS, .reaches = "kernel=walk pieces=",
     .mask_kind = ABSENT, .mask_format = GxB_BITMAP, .a_format = GxB_BITMAP},
    {"a few vectors pushed", 3, 3000, 90, {UNIFORM, {1000, END}}, {UNIFORM, {80, 0, 5, END}},
     {TOP_HEAVY, {0, 1, 2, 9, END}}, ALL_HELD | POSITIONAL | EXISTS, .reaches = "kernel=push pieces=",
     .mask_kind = ABSENT, .mask_format = GxB_BITMAP, .a_format = GxB_BITMAP, .b_by_inner = true},
    {"a sparse vector pushed", 1, 500, 300, {UNIFORM, {300, END}}, {UNIFORM, {9, END}}, {UNIFORM, {1, 30, END}},
     WEIGHTED, .reaches = "kernel=push", .mask_kind = VALUED, .b_by_inner = true},

    {"rows sorted by warps", 60, 300, 200, EVERYWHERE, {UNIFORM, {0, 1, 2, 9, 33, 70, END}}, {UNIFORM, {0, 1, 3, END}},
     ALL_HELD | EXISTS, .reaches = "kernel=saxpy", .mask_kind = NO_MASK, .b_by_inner = true},
    {"rows in one window", 12, 900, 1500, {UNIFORM, {400, 0, END}}, {UNIFORM, {1100, 257, 30, 1, END}},
     {TOP_HEAVY, {0, 2, 200, END}}, ALL_HELD | EXISTS, .reaches = "kernel=saxpy", .mask_kind = COMPLEMENTED,
     .b_by_inner = true},
    {"rows sorted by blocks or in several windows", 10, 3000, 300, EVERYWHERE, {UNIFORM, {4, 10, 30, 49, 290, END}},
     {UNIFORM, {4, END}}, WEIGHTED, .reaches = "kernel=saxpy", .mask_kind = NO_MASK, HYPERSPARSE, .outer_bits = 8,
     .b_by_inner = true},
    {"columns to 2^60, renumbered", 16, 1024, 256, {UNIFORM, {300, END}}, {UNIFORM, {0, 3, 200, END}},
     {UNIFORM, {0, 5, END}}, COLUMN, .reaches = "kernel=saxpy", .mask_kind = COMPLEMENTED, HYPERSPARSE,
     .outer_bits = 50, .inner_bits = 52, .b_by_inner = true},
    {"a dense mask over few terms", 150, 150, 150, {UNIFORM, {100, END}}, {UNIFORM, {1, END}}, {UNIFORM, {1, END}},
     WEIGHTED, .reaches = "kernel=saxpy", .mask_kind = VALUED, .mask_format = GxB_BITMAP, .b_by_inner = true},
};

static GrB_Semiring semiring_of(Arithmetic arithmetic) {
    switch (arithmetic) {
    case COUNT: return GxB_PLUS_PAIR_INT64;
    case WEIGHTED: return GxB_PLUS_MINUS_FP64;
    case TERMINAL: return GrB_MIN_PLUS_SEMIRING_UINT8;
    case POSITIONAL: return GxB_MAX_SECONDI_INT64;
    case COLUMN: return GxB_MIN_SECONDJ_INT64;
    case EXISTS: return GxB_ANY_PAIR_BOOL;
    default: return GrB_PLUS_TIMES_SEMIRING_FP64;
    }
}

static int64_t with_term(Arithmetic arithmetic, bool is_first, int64_t sum, Entry a, Entry b) {
    switch (arithmetic) {
    case COUNT: return sum + 1;
    case WEIGHTED: return sum + (a.value - b.value);
    case TERMINAL: return is_first || a.value + b.value < sum ? a.value + b.value : sum;
    case POSITIONAL: return (int64_t)a.col;
    case COLUMN: return (int64_t)b.row;
    case EXISTS: return 1;
    default: return sum + a.value * b.value;
    }
}

static void append_dot(Tuples *out, Arithmetic arithmetic, const Tuples *a, const Tuples *b, uint64_t i, uint64_t j) {
    const Entry *x = tuples_row(a, i), *x_end = tuples_row(a, i + 1);
    const Entry *y = tuples_row(b, j), *y_end = tuples_row(b, j + 1);
    int64_t sum = 0, terms = 0;
    while (x < x_end && y < y_end) {
        if (x->col < y->col) x++;
        else if (y->col < x->col) y++;
        else sum = with_term(arithmetic, terms++ == 0, sum, *x++, *y++);
    }
    if (terms) tuples_append(out, (Entry){i, j, sum});
}

static Tuples reference(const Case *c, Arithmetic arithmetic, const Tuples *mask, const Tuples *a, const Tuples *b) {
    const MaskKind kind = c->mask_kind;
    Tuples result = {0};
    const Entry *next = mask->entries, *end = next + mask->count;
    if (kind == STRUCTURAL || kind == VALUED) {
        for (; next < end; next++) {
            if (kind == STRUCTURAL || next->value) append_dot(&result, arithmetic, a, b, next->row, next->col);
        }
        return result;
    }
    for (uint64_t i = 0; i < a->rows; i += (uint64_t)1 << c->outer_bits) {
        for (uint64_t j = 0; j < b->rows; j += (uint64_t)1 << c->outer_bits) {
            bool is_true = next < end && next->row == i && next->col == j && (next++->value || kind == ABSENT);
            if (kind == NO_MASK || !is_true) append_dot(&result, arithmetic, a, b, i, j);
        }
    }
    return result;
}

static GrB_Matrix operand(Tuples *tuples, Arithmetic arithmetic, GrB_Type type, int format) {
    for (size_t at = 0; arithmetic == ISO_WEIGHTED && at < tuples->count; at++) tuples->entries[at].value = 3;
    return tuples_to_matrix(tuples, type, format ? format : GxB_SPARSE);
}

static void run(const Case *c, Arithmetic arithmetic, const Tuples *mask, Tuples *a, Tuples *b) {
    test_case("%s, arithmetic %d", c->name, arithmetic);
    GrB_Matrix M = tuples_to_matrix(mask, GrB_FP32, c->mask_format ? c->mask_format : GxB_SPARSE);
    Tuples by_inner = c->b_by_inner ? tuples_transposed(b) : (Tuples){0};
    GrB_Matrix A = operand(a, arithmetic, GrB_INT16, c->a_format);
    GrB_Matrix B = operand(c->b_by_inner ? &by_inner : b, arithmetic, GrB_FP64, c->b_format), C;
    tuples_free(&by_inner);
    const GrB_Descriptor descriptors[][5] = {{GrB_DESC_ST1, GrB_DESC_T1, GrB_DESC_T1, GrB_DESC_CT1, GrB_DESC_SCT1},
                                             {GrB_DESC_S, NULL, NULL, GrB_DESC_C, GrB_DESC_SC}};
    GrB_Descriptor descriptor = descriptors[c->b_by_inner][c->mask_kind];
    OK(GrB_Matrix_new(&C, GrB_INT64, mask->rows, mask->cols));
    test_log_begin();
    GrB_Info info = GrB_mxm(C, c->mask_kind == NO_MASK ? NULL : M, NULL, semiring_of(arithmetic), A, B, descriptor);
    const char *log = test_log_end();
    CHECK_THAT(info == GrB_SUCCESS, "GrB_mxm gave %d\n%s", info, log);
    check_gpu_log(log, c->reaches);

    Tuples expected = reference(c, arithmetic, mask, a, b);
    CHECK(expected.count > 0);
    check_matrix(C, &expected);
    tuples_free(&expected);
    GrB_Matrix matrices[] = {M, A, B, C};
    for (size_t at = 0; at < COUNT_OF(matrices); at++) OK(GrB_Matrix_free(&matrices[at]));
}

void test_product(void) {
    for (size_t number = 0; number < COUNT_OF(CASES); number++) {
        const Case *c = &CASES[number];
        if (!test_in_shard(number)) continue;
        Random random = random_from_seed(number);
        Tuples mask = tuples_draw(&random, c->rows, c->cols, &c->mask);
        Tuples a = tuples_draw(&random, c->rows, c->inner, &c->a), b = tuples_draw(&random, c->cols, c->inner, &c->b);
        // A complete mask would be the same as none.
        mask.count -= c->mask.spread == COMPLETE;
        uint64_t outer = (uint64_t)1 << c->outer_bits, inner = (uint64_t)1 << c->inner_bits;
        tuples_stretch(&mask, outer, outer);
        tuples_stretch(&a, outer, inner);
        tuples_stretch(&b, outer, inner);
        // The iso case overwrites the values, and so comes last.
        for (Arithmetic arithmetic = COUNT; arithmetic <= ISO_WEIGHTED; arithmetic *= 2) {
            if (c->arithmetics & arithmetic) run(c, arithmetic, &mask, &a, &b);
        }
        tuples_free(&mask);
        tuples_free(&a);
        tuples_free(&b);
    }
}
