// Iterators. This is built on our header and on SuiteSparse 9's, whose macros read the struct, and with
// THROUGH_FUNCTIONS to call the library for every step.
#include "common.h"

#ifdef THROUGH_FUNCTIONS
#define CALL(name, ...) (name)(__VA_ARGS__)
#else
#define CALL(name, ...) name(__VA_ARGS__)
#endif

// Makes the call for rows or the one for columns.
#define BY_LINE(for_rows, for_cols, ...) \
    (by_col ? CALL(GxB_colIterator_##for_cols, __VA_ARGS__) : CALL(GxB_rowIterator_##for_rows, __VA_ARGS__))

typedef struct {
    GrB_Index count, *majors, *minors;
    double *values;
} Entries;

static Entries entries_in_order(GrB_Matrix matrix, bool by_col) {
    GrB_Index count = entries_of(matrix);
    Entries all = {count, test_alloc(count + 1, 8), test_alloc(count + 1, 8), test_alloc(count + 1, 8)};
    OK(GrB_Matrix_extractTuples_FP64(by_col ? all.minors : all.majors, by_col ? all.majors : all.minors, all.values,
                                     &count, matrix));
    return all;
}

static void check_entry(GxB_Iterator it, const Entries *all, GrB_Index at, GrB_Index major, GrB_Index minor) {
    CHECK(at < all->count && major == all->majors[at] && minor == all->minors[at]);
    double value;
    CALL(GxB_Iterator_get_UDT, it, &value);
    CHECK(value == all->values[at] && CALL(GxB_Iterator_get_FP64, it) == value);
}

static void by_line(GxB_Iterator it, GrB_Matrix matrix, bool by_col, const Entries *all, GrB_Index first) {
    GrB_Index at = 0;
    while (at < all->count && all->majors[at] < first) at++;
    OK(BY_LINE(attach, attach, it, matrix, NULL));
    for (GrB_Info info = BY_LINE(seekRow, seekCol, it, first); info != GxB_EXHAUSTED;) {
        for (; info == GrB_SUCCESS; info = BY_LINE(nextCol, nextRow, it)) {
            check_entry(it, all, at++, BY_LINE(getRowIndex, getColIndex, it), BY_LINE(getColIndex, getRowIndex, it));
        }
        CHECK_EQUAL(info, GrB_NO_VALUE);
        info = BY_LINE(nextRow, nextCol, it);
    }
    CHECK_EQUAL(at, all->count);
    GrB_Index lines = BY_LINE(kount, kount, it);
    CHECK_EQUAL(BY_LINE(kseek, kseek, it, lines), GxB_EXHAUSTED);
}

static void by_entry(GxB_Iterator it, GrB_Matrix matrix, bool by_col, const Entries *all) {
    GrB_Index at = 0, *slots = test_alloc(all->count + 1, 8), row, col;
    OK(GxB_Matrix_Iterator_attach(it, matrix, NULL));
    for (GrB_Info info = GxB_Matrix_Iterator_seek(it, 0); info != GxB_EXHAUSTED; info = GxB_Matrix_Iterator_next(it)) {
        GxB_Matrix_Iterator_getIndex(it, &row, &col);
        check_entry(it, all, at, by_col ? col : row, by_col ? row : col);
        slots[at++] = GxB_Matrix_Iterator_getp(it);
    }
    CHECK_EQUAL(at, all->count);
    while (at-- > 0) {
        OK(GxB_Matrix_Iterator_seek(it, slots[at]));
        GxB_Matrix_Iterator_getIndex(it, &row, &col);
        check_entry(it, all, at, by_col ? col : row, by_col ? row : col);
    }
    CHECK_EQUAL(GxB_Matrix_Iterator_seek(it, GxB_Matrix_Iterator_getpmax(it)), GxB_EXHAUSTED);
    free(slots);
}

static void over_vector(GxB_Iterator it, GrB_Vector vector, const Entries *all) {
    GrB_Index at = 0;
    OK(GxB_Vector_Iterator_attach(it, vector, NULL));
    for (GrB_Info info = CALL(GxB_Vector_Iterator_seek, it, 0); info != GxB_EXHAUSTED;) {
        check_entry(it, all, at++, 0, CALL(GxB_Vector_Iterator_getIndex, it));
        info = CALL(GxB_Vector_Iterator_next, it);
    }
    CHECK(at == all->count && CALL(GxB_Vector_Iterator_getp, it) == CALL(GxB_Vector_Iterator_getpmax, it));
}

static void walk(GxB_Iterator it, GrB_Matrix matrix) {
    bool by_col = field_of(matrix, GxB_FORMAT) == GxB_BY_COL;
    GrB_Index cols;
    OK(GrB_Matrix_ncols(&cols, matrix));
    CHECK_EQUAL(BY_LINE(attach, attach, it, NULL, NULL), GrB_NULL_POINTER);
    CHECK_EQUAL(by_col ? GxB_rowIterator_attach(it, matrix, NULL) : GxB_colIterator_attach(it, matrix, NULL),
                GrB_NOT_IMPLEMENTED);
    Entries all = entries_in_order(matrix, by_col);
    for (GrB_Index first = 0; first < 10; first += 3) by_line(it, matrix, by_col, &all, first);
    by_entry(it, matrix, by_col, &all);
    if (by_col && cols == 1) over_vector(it, (GrB_Vector)matrix, &all);
    free(all.majors), free(all.minors), free(all.values);
}

int main(void) {
    test_backend();
    OK(GrB_init(GrB_NONBLOCKING));
    OK(GxB_Global_Option_set(GxB_JIT_C_CONTROL, GxB_JIT_OFF));
    int version[3];
    OK(GxB_Global_Option_get(GxB_LIBRARY_VERSION, version));
    CHECK_EQUAL(version[0], GxB_IMPLEMENTATION_MAJOR);
    CHECK_EQUAL(is_lacuna(), getenv("EXPECT_SUITESPARSE") == NULL);

    // Programs also keep iterators on the stack, where the library must write nothing past the struct.
    struct {
        struct GB_Iterator_opaque iterator;
        char guard[128];
    } on_stack = {0};
    GxB_Iterator allocated;
    OK(GxB_Iterator_new(&allocated));
    for (int number = 0; number < SAMPLES; number++) {
        for (int layout = 0; layout < LAYOUTS; layout++) {
            test_case("sample %d in layout %d", number, layout);
            GrB_Matrix matrix = in_layout(sample(number), layout);
            walk(number % 2 ? &on_stack.iterator : allocated, matrix);
            OK(GrB_Matrix_free(&matrix));
        }
    }
    for (size_t at = 0; at < sizeof on_stack.guard; at++) CHECK(on_stack.guard[at] == 0);

    GrB_Matrix huge = new_matrix(GrB_FP64, GrB_INDEX_MAX, GrB_INDEX_MAX);
    OK(GrB_Matrix_setElement_FP64(huge, 1, 4, 1ull << 50));
    OK(GrB_Matrix_setElement_FP64(huge, 2, 1ull << 55, 3));
    OK(GrB_Matrix_wait(huge, GrB_MATERIALIZE));
    walk(allocated, huge);
    OK(GrB_Matrix_free(&huge));
    OK(GxB_Iterator_free(&allocated));
    OK(GrB_finalize());
    return 0;
}
