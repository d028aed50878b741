// The header's inline iterator calls visit each entry once, in every format, and end as the library's do.
#include <GraphBLAS.h>

#include "support/support.h"

enum { SIDE = 9 };

typedef struct {
    int format;
    bool iso;
} Shape;

static bool is_present(Shape shape, GrB_Index i, GrB_Index j) {
    return shape.format == GxB_FULL || (i * j + i) % 5 > 1;
}

static int16_t value_at(Shape shape, GrB_Index i, GrB_Index j) { return shape.iso ? 7 : (int16_t)(100 * i + j); }

static void walk_rows(GxB_Iterator it, Shape shape) {
    GrB_Matrix A;
    GrB_Index unvisited = 0;
    OK(GrB_Matrix_new(&A, GrB_INT16, SIDE, SIDE));
    for (GrB_Index i = 0; i < SIDE; i++) {
        for (GrB_Index j = 0; j < SIDE; j++) {
            if (!is_present(shape, i, j)) continue;
            OK(GrB_Matrix_setElement(A, value_at(shape, i, j), i, j));
            unvisited++;
        }
    }
    OK(GrB_set(A, shape.format, GxB_SPARSITY_CONTROL));
    OK(GrB_set(A, (int32_t)shape.iso, GxB_ISO));
    OK(GxB_rowIterator_attach(it, A, NULL));
    for (GrB_Info at = GxB_rowIterator_seekRow(it, 0); at != GxB_EXHAUSTED; at = GxB_rowIterator_nextRow(it)) {
        for (; at == GrB_SUCCESS; at = GxB_rowIterator_nextCol(it), unvisited--) {
            GrB_Index i = GxB_rowIterator_getRowIndex(it), j = GxB_rowIterator_getColIndex(it);
            CHECK(is_present(shape, i, j) && j == (GxB_rowIterator_getColIndex)(it));
            CHECK_EQUAL(GxB_Iterator_get_INT16(it), value_at(shape, i, j));
        }
        CHECK_EQUAL(at, GrB_NO_VALUE);
    }
    CHECK_EQUAL(unvisited, 0);
    OK(GrB_free(&A));
}

static void walk_vector(GxB_Iterator it, Shape shape) {
    GrB_Vector v;
    OK(GrB_Vector_new(&v, GrB_FP64, SIDE));
    for (GrB_Index j = 0; j < SIDE; j++) {
        if (is_present(shape, 1, j)) OK(GrB_Vector_setElement(v, value_at(shape, 1, j), j));
    }
    OK(GrB_set(v, shape.format, GxB_SPARSITY_CONTROL));
    OK(GxB_Vector_Iterator_attach(it, v, NULL));
    GrB_Info at = GxB_Vector_Iterator_seek(it, 0);
    for (GrB_Index j = 0; j < SIDE; j++) {
        if (!is_present(shape, 1, j)) continue;
        OK(at);
        CHECK(GxB_Vector_Iterator_getIndex(it) == j && GxB_Iterator_get_FP64(it) == value_at(shape, 1, j));
        at = GxB_Vector_Iterator_next(it);
    }
    CHECK_EQUAL(at, GxB_EXHAUSTED);
    OK(GrB_free(&v));
}

int main(void) {
    GxB_Iterator it;
    OK(GrB_init(GrB_NONBLOCKING));
    OK(GxB_Iterator_new(&it));
    for (int format = GxB_HYPERSPARSE; format <= GxB_FULL; format *= 2) {
        for (int iso = 0; iso < 2; iso++) {
            test_case("format %d, iso %d", format, iso);
            walk_rows(it, (Shape){format, iso});
            walk_vector(it, (Shape){format, iso});
        }
    }
    OK(GrB_free(&it));
    return GrB_finalize();
}
