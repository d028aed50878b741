// Every typecast and built-in operator gives SuiteSparse's results on edge values.
#include <float.h>

#include "libraries.h"

enum { MAX_EDGES = 64, MAX_ENTRIES = MAX_EDGES * MAX_EDGES, MAX_SIZE = 16 };

static const int64_t INTEGERS[] = {
    0, 1, -1, 2, -2, 3, 5, -7, 7, 8, 9, -8, 15, 16, 17, -16, 31, 32, 33, -32, 34, 63, 64, 65, -64, 127, -128, 255,
    INT16_MAX, INT16_MIN, INT32_MAX, INT32_MIN, (1LL << 53) + 1, (1LL << 60) + (1LL << 36) + 1, INT64_MAX, INT64_MIN,
};
static const double REALS[] = {
    0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 2, 3, -3, 0.1, 1e-9, 127.9, -128.9, 256, 65535.5, 0x1p31, -0x1p31, 4e9,
    0x1p63, -0x1p63, 0x1p64, 1e-40, 5e-324, FLT_MAX, DBL_MAX, -DBL_MAX, INFINITY, -INFINITY, NAN,
};
static const double PARTS[] = {0, -0.0, 2, -1.5, 1e30, INFINITY, -INFINITY, NAN};

typedef struct {
    const Object *object;
    size_t size;
    // The number of floating-point parts: 0, 1 or 2.
    int parts;
    size_t edge_count;
    _Alignas(16) char edges[MAX_EDGES * MAX_SIZE];
} Type;

typedef struct {
    GrB_Info status;
    GrB_Index count, rows[MAX_ENTRIES], cols[MAX_ENTRIES];
    _Alignas(16) char values[MAX_ENTRIES * MAX_SIZE];
} Result;

static Type types[13];
static size_t type_count, comparisons, faults;
static Result results[SIDES];

static void put_part(const Type *type, char *values, size_t at, double part) {
    if (type->size / type->parts == sizeof(float)) ((float *)values)[at] = (float)part;
    else ((double *)values)[at] = part;
}

static double part(const Type *type, const char *values, size_t at) {
    return type->size / type->parts == sizeof(float) ? ((const float *)values)[at] : ((const double *)values)[at];
}

static void add_type(const Object *object) {
    Type *type = &types[type_count++];
    type->object = object;
    OK(CALL(PEER, GxB_Type_size, &type->size, object->handle[PEER]));
    type->parts = strstr(object->name, "FC") ? 2 : strstr(object->name, "FP") ? 1 : 0;
    size_t choices[] = {strstr(object->name, "BOOL") ? 2 : COUNT_OF(INTEGERS), COUNT_OF(REALS), MAX_EDGES};
    type->edge_count = choices[type->parts];
    for (size_t at = 0; at < type->edge_count; at++) {
        if (type->parts == 0) memcpy(type->edges + at * type->size, &INTEGERS[at], type->size);
        if (type->parts == 1) put_part(type, type->edges, at, REALS[at]);
        if (type->parts == 2) {
            put_part(type, type->edges, 2 * at, PARTS[at / COUNT_OF(PARTS)]);
            put_part(type, type->edges, 2 * at + 1, PARTS[at % COUNT_OF(PARTS)]);
        }
    }
}

static const Type *type_named(const char *name) {
    for (size_t at = 0; at < type_count; at++) {
        if (strcmp(types[at].object->name, name) == 0) return &types[at];
    }
    FAIL("no type is named %s", name);
}

// The type of an operator's result or operand; any will do for an operand that it does not read.
static const Type *type_of(const Object *op, int field) {
    char name[GxB_MAX_NAME_LEN];
    GrB_Info status = LIKE(PEER, GrB_Type_get_String, "%s_get_String", op->kind)(op->handle[PEER], name, field);
    return type_named(status == GrB_NO_VALUE ? "GrB_INT8" : name);
}

#define TYPED(side, family, type)                                                                                      \
    LIKE(side, GrB_##family##_UDT, "%.3s_" #family "%s", (type)->object->name, (type)->object->name + 3)

// The last row and column lie beyond 32 bits, for the operators of position.
static GrB_Index position(size_t at, size_t count) { return at + 1 < count ? at : (1ULL << 40) + (1ULL << 31) + at; }

static GrB_Matrix empty(int side, const Type *type) {
    GrB_Matrix matrix;
    OK(CALL(side, GrB_Matrix_new, &matrix, type->object->handle[side], 1ULL << 41, 1ULL << 41));
    return matrix;
}

// A grid whose values vary with the row, or else with the column.
static GrB_Matrix grid(int side, const Type *type, size_t height, size_t width, bool by_row) {
    Result *tuples = &results[side];
    for (size_t at = 0; at < height * width; at++) {
        tuples->rows[at] = position(at / width, height);
        tuples->cols[at] = position(at % width, width);
        size_t edge = by_row ? at / width : at % width;
        memcpy(tuples->values + at * type->size, type->edges + edge * type->size, type->size);
    }
    GrB_Matrix matrix = empty(side, type);
    OK(TYPED(side, Matrix_build, type)(matrix, tuples->rows, tuples->cols, tuples->values, height * width, NULL));
    return matrix;
}

static GrB_Scalar edge_scalar(int side, const Type *type, size_t edge) {
    GrB_Scalar scalar;
    GrB_Index origin = 0;
    OK(CALL(side, GrB_Scalar_new, &scalar, type->object->handle[side]));
    OK(TYPED(side, Matrix_build, type)((GrB_Matrix)scalar, &origin, &origin, type->edges + edge * type->size, 1, NULL));
    return scalar;
}

// Keeps what an operation gave, and frees its matrices.
static void keep(int side, GrB_Info status, const Type *type, GrB_Matrix output, GrB_Matrix first, GrB_Matrix second) {
    Result *result = &results[side];
    result->status = status;
    result->count = MAX_ENTRIES;
    OK(TYPED(side, Matrix_extractTuples, type)(result->rows, result->cols, result->values, &result->count, output));
    GrB_Matrix matrices[] = {output, first, second};
    for (size_t at = 0; at < COUNT_OF(matrices); at++) OK(CALL(side, GrB_Matrix_free, &matrices[at]));
}

static bool entries_agree(const Object *op, const Type *type, size_t at) {
    const Result *ours = &results[OURS], *peer = &results[PEER];
    if (ours->rows[at] != peer->rows[at] || ours->cols[at] != peer->cols[at]) return false;
    if (type->parts == 0) return !memcmp(ours->values + at * type->size, peer->values + at * type->size, type->size);
    // C leaves open which of two zeros is the smaller, and SuiteSparse selects the thunk in place of an equal entry.
    bool has_open_sign = strstr(op->name, "_MIN_") || strstr(op->name, "_MAX_") || strstr(op->name, "GxB_EQ_");
    // Rust brings its own cube root, which rounds better than the C library's.
    double tolerance = !strstr(op->name, "CBRT") ? 0 : 4 * (type->size == sizeof(float) ? FLT_EPSILON : DBL_EPSILON);
    for (size_t p = at * type->parts; p < (at + 1) * type->parts; p++) {
        double a = part(type, ours->values, p), b = part(type, peer->values, p);
        bool equal = a == b && (has_open_sign || !signbit(a) == !signbit(b));
        if (!equal && !(isnan(a) && isnan(b)) && !(fabs(a - b) < tolerance * fabs(b))) return false;
    }
    return true;
}

static void print_entry(const char *label, const Type *type, const Result *result, size_t at) {
    printf(" %s", label);
    int64_t bits = 0;
    if (type->parts == 0) memcpy(&bits, result->values + at * type->size, type->size), printf(" %#" PRIx64, bits);
    for (int p = 0; p < type->parts; p++) printf(" %.17g", part(type, result->values, at * type->parts + p));
}

static void compare(const Object *op, const Type *type) {
    CHECK_EQUAL(results[OURS].status, results[PEER].status);
    CHECK_EQUAL(results[OURS].count, results[PEER].count);
    comparisons += results[OURS].count;
    for (size_t at = 0; at < results[OURS].count; at++) {
        if (entries_agree(op, type, at)) continue;
        printf("%s to %s, edges (%u, %u):", op->name, type->object->name, (uint8_t)results[PEER].rows[at],
               (uint8_t)results[PEER].cols[at]);
        print_entry("ours", type, &results[OURS], at);
        print_entry("SuiteSparse's", type, &results[PEER], at);
        printf("\n");
        faults++;
        return;
    }
}

// With a `z` other than the operator's own, this checks a typecast.
static void compare_unary(const Object *op, const Type *z) {
    const Type *x = type_of(op, GrB_INP0_TYPE_STRING);
    for (int side = 0; side < SIDES; side++) {
        GrB_Matrix A = grid(side, x, x->edge_count, 2, true), C = empty(side, z);
        keep(side, CALL(side, GrB_Matrix_apply, C, NULL, NULL, op->handle[side], A, NULL), z, C, A, NULL);
    }
    compare(op, z);
}

static void compare_binary(const Object *op) {
    const Type *x = type_of(op, GrB_INP0_TYPE_STRING), *y = type_of(op, GrB_INP1_TYPE_STRING);
    const Type *z = type_of(op, GrB_OUTP_TYPE_STRING);
    size_t width = y->edge_count;
    // SuiteSparse's result is undefined for an exponent that is no int, where ours saturates.
    if (strstr(op->name, "LDEXP")) {
        for (width = 0; fabs(REALS[width]) < INT_MAX;) width++;
    }
    for (int side = 0; side < SIDES; side++) {
        GrB_Matrix A = grid(side, x, x->edge_count, width, true);
        GrB_Matrix B = grid(side, y, x->edge_count, width, false), C = empty(side, z);
        keep(side, CALL(side, GrB_Matrix_eWiseMult_BinaryOp, C, NULL, NULL, op->handle[side], A, B, NULL), z, C, A, B);
    }
    compare(op, z);
}

static void compare_with_thunks(const Object *op, const char *function, const Type *z, const Type *x, const Type *y) {
    // SuiteSparse adds a thunk to an index, which overflows at the extremes of 64 bits, the last two edges.
    size_t thunks = y->edge_count - (y->parts == 0 && y->size == 8 ? 2 : 0);
    for (size_t thunk = 0; thunk < thunks; thunk++) {
        for (int side = 0; side < SIDES; side++) {
            GrB_Matrix A = grid(side, x, x->edge_count, 3, true), C = empty(side, z);
            GrB_Scalar scalar = edge_scalar(side, y, thunk);
            GrB_Info status =
                LIKE(side, GrB_Matrix_select_Scalar, "%s", function)(C, NULL, NULL, op->handle[side], A, scalar, NULL);
            keep(side, status, z, C, A, (GrB_Matrix)scalar);
        }
        compare(op, z);
    }
}

static void compare_operator(const Object *op) {
    test_case("%s", op->name);
    // SuiteSparse exports the last two for its own use, and does not apply them as they are defined.
    if (strstr(op->name, "IGNORE_DUP") || strstr(op->name, "FLIPDIAGINDEX") || strstr(op->name, "NONZOMBIE")) return;
    if (is_kind(op, "GrB_BinaryOp")) {
        compare_binary(op);
    } else if (is_kind(op, "GrB_UnaryOp") && strstr(op->name, "IDENTITY")) {
        for (size_t z = 0; z < type_count; z++) compare_unary(op, &types[z]);
    } else if (is_kind(op, "GrB_UnaryOp")) {
        compare_unary(op, type_of(op, GrB_OUTP_TYPE_STRING));
    } else if (is_kind(op, "GrB_IndexUnaryOp")) {
        compare_with_thunks(op, "GrB_Matrix_apply_IndexOp_Scalar", type_of(op, GrB_OUTP_TYPE_STRING),
                            type_of(op, GrB_INP0_TYPE_STRING), type_of(op, GrB_INP1_TYPE_STRING));
    } else if (is_kind(op, "GxB_SelectOp")) {
        const char *names[] = {"GrB_BOOL", "GrB_UINT8", "GrB_FP32", "GxB_FC64"};
        for (size_t at = 0; at < COUNT_OF(names); at++) {
            const Type *x = type_named(names[at]);
            compare_with_thunks(op, "GxB_Matrix_select", x, x, type_named("GrB_INT16"));
        }
    }
}

int main(int argc, char **argv) {
    Object *objects;
    size_t count = load_libraries(argc, argv, &objects);
    for (size_t at = 0; at < count; at++) {
        if (is_kind(&objects[at], "GrB_Type")) add_type(&objects[at]);
    }
    CHECK_EQUAL(type_count, COUNT_OF(types));
    for (size_t at = 0; at < count; at++) compare_operator(&objects[at]);
    printf("%zu values compared, and %zu results differ\n", comparisons, faults);
    CHECK(comparisons > 0 && faults == 0);
    return 0;
}
