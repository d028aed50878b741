// Each polymorphic macro picks the right function. Before GrB_init every call fails, and its message names it.
#include <GraphBLAS.h>
#include <lacuna.h>

#include "support/support.h"

#define PICKS(function, call)                                                                                          \
    CHECK_THAT((call) == GrB_PANIC && strstr(lacuna_last_error(), #function ": ") == lacuna_last_error(),              \
               "expected " #function ", and the message is \"%s\"", lacuna_last_error())

static GrB_Matrix A;
static GrB_Vector v;
static GrB_Scalar s;
static GrB_Descriptor desc;
static GxB_Context context;
static GrB_Monoid monoid;
static GrB_Semiring semiring;
static GrB_BinaryOp binary;
static GrB_IndexUnaryOp indexed;
static GrB_Index n, list[1];
static void *user;
static double reals[1];

static void objects(void) {
    char text[1];
    int32_t number;
    size_t size;
    PICKS(GrB_Vector_wait, GrB_wait(v, GrB_COMPLETE));
    PICKS(GxB_Context_wait, GrB_wait(context, GrB_COMPLETE));
    PICKS(GxB_Monoid_fprint, GxB_print(monoid, GxB_SHORT));
    PICKS(GrB_Matrix_get_INT32, GrB_get(A, &number, GxB_FORMAT));
    PICKS(GrB_Type_get_SIZE, GrB_get(GrB_FP32, &size, GrB_SIZE));
    PICKS(GrB_Global_get_String, GrB_get(GrB_GLOBAL, text, GrB_NAME));
    PICKS(GrB_Semiring_get_VOID, GrB_get(semiring, user, GxB_SEMIRING_MONOID));
    PICKS(GxB_Context_get_INT, GrB_get(context, &number, GxB_NTHREADS));
    PICKS(GxB_Serialized_get_Scalar, GrB_get((const void *)user, s, GrB_EL_TYPE_CODE, 0));
    PICKS(GrB_Descriptor_set_INT32, GrB_set(desc, GrB_TRAN, GrB_INP0));
    PICKS(GrB_BinaryOp_set_String, GrB_set(binary, "name", GrB_NAME));
    PICKS(GrB_Vector_set_VOID, GrB_set(v, user, GrB_NAME, 0));
    PICKS(GxB_Monoid_new_FC64, GrB_Monoid_new(&monoid, binary, GxB_CMPLX(0, 0)));
    PICKS(GxB_Monoid_terminal_new_UDT, GxB_Monoid_terminal_new(&monoid, binary, user, user));
    PICKS(GxB_Monoid_new_arena_UINT8, GxB_Monoid_new_arena(&monoid, binary, (uint8_t)0, 0));
}

static void entries(void) {
    PICKS(GrB_Scalar_setElement_FP32, GrB_Scalar_setElement(s, 1.0f));
    PICKS(GrB_Vector_setElement_Scalar, GrB_Vector_setElement(v, s, 0));
    PICKS(GrB_Matrix_setElement_BOOL, GrB_Matrix_setElement(A, (bool)true, 0, 0));
    PICKS(GrB_Scalar_extractElement_UDT, GrB_Scalar_extractElement(user, s));
    PICKS(GrB_Vector_extractElement_UINT64, GrB_Vector_extractElement(&n, v, 0));
    PICKS(GrB_Matrix_extractElement_Scalar, GrB_Matrix_extractElement(s, A, 0, 0));
    PICKS(GrB_Vector_build_FP64, GrB_Vector_build(v, list, (const double *)reals, 1, binary));
    PICKS(GxB_Vector_build_Scalar_Vector, GrB_Vector_build(v, v, s, desc));
    PICKS(GxB_Matrix_build_Scalar, GrB_Matrix_build(A, list, list, s, 1));
    PICKS(GxB_Matrix_build_Vector, GrB_Matrix_build(A, v, v, v, binary, desc));
    PICKS(GrB_Vector_extractTuples_FP64, GrB_Vector_extractTuples(NULL, reals, &n, v));
    PICKS(GxB_Matrix_extractTuples_Vector, GrB_Matrix_extractTuples(v, v, NULL, A, desc));
    PICKS(GrB_Matrix_import_FP64, GrB_Matrix_import(&A, GrB_FP64, 1, 1, list, list, reals, 1, 1, 1, GrB_COO_FORMAT));
    PICKS(GrB_Matrix_export_FP64, GrB_Matrix_export(list, list, reals, &n, &n, &n, GrB_CSR_FORMAT, A));
}

static void assignments(void) {
    PICKS(GrB_Vector_assign, GrB_assign(v, v, NULL, v, GrB_ALL, n, desc));
    PICKS(GrB_Vector_assign_INT32, GrB_assign(v, v, NULL, 1, list, n, desc));
    PICKS(GrB_Vector_assign_Scalar, GrB_assign(v, v, NULL, s, GrB_ALL, n, desc));
    PICKS(GxB_Vector_assign_Scalar_Vector, GrB_assign(v, v, NULL, s, v, desc));
    PICKS(GxB_Vector_assign_Vector, GrB_assign(v, v, NULL, v, v, desc));
    PICKS(GrB_Matrix_assign, GrB_assign(A, A, NULL, A, list, n, list, n, desc));
    PICKS(GrB_Matrix_assign_UDT, GrB_assign(A, A, NULL, user, list, n, list, n, desc));
    PICKS(GrB_Col_assign, GrB_assign(A, v, NULL, v, GrB_ALL, n, 0, desc));
    PICKS(GrB_Row_assign, GrB_assign(A, v, NULL, v, 0, list, n, desc));
    PICKS(GxB_Col_assign_Vector, GrB_assign(A, v, NULL, v, v, 0, desc));
    PICKS(GxB_Row_assign_Vector, GrB_assign(A, v, NULL, v, n, v, desc));
    PICKS(GxB_Vector_subassign_FP64, GxB_subassign(v, v, NULL, 1.0, list, n, desc));
    PICKS(GxB_Matrix_subassign_Scalar, GxB_subassign(A, A, NULL, s, list, n, list, n, desc));
    PICKS(GxB_Matrix_subassign_Vector, GxB_subassign(A, A, NULL, A, v, v, desc));
    PICKS(GxB_Row_subassign, GxB_subassign(A, v, NULL, v, 0, list, n, desc));
    PICKS(GrB_Vector_extract, GrB_extract(v, v, NULL, v, list, n, desc));
    PICKS(GrB_Col_extract, GrB_extract(v, v, NULL, A, list, n, 0, desc));
    PICKS(GxB_Matrix_extract_Vector, GrB_extract(A, A, NULL, A, v, v, desc));
}

static void operations(void) {
    PICKS(GrB_Vector_eWiseAdd_Monoid, GrB_eWiseAdd(v, v, NULL, monoid, v, v, desc));
    PICKS(GrB_Matrix_eWiseMult_Semiring, GrB_eWiseMult(A, A, NULL, semiring, A, A, desc));
    PICKS(GxB_Vector_eWiseUnion, GxB_eWiseUnion(v, v, NULL, binary, v, s, v, s, desc));
    PICKS(GrB_Matrix_kronecker_BinaryOp, GrB_kronecker(A, A, NULL, binary, A, A, desc));
    PICKS(GrB_Matrix_resize, GxB_resize(A, 1, 1));
    PICKS(GxB_Vector_sort, GxB_sort(v, v, binary, v, desc));
    PICKS(GxB_Matrix_select, GxB_select(A, A, NULL, GxB_TRIL, A, s, desc));
    PICKS(GrB_Matrix_select_INT64, GrB_select(A, A, NULL, indexed, A, (int64_t)0, desc));
    PICKS(GrB_Vector_select_Scalar, GrB_select(v, v, NULL, indexed, v, s, desc));
    PICKS(GrB_Vector_apply, GrB_apply(v, v, NULL, GrB_LNOT, v, NULL));
    PICKS(GrB_Matrix_apply_BinaryOp1st_FP32, GrB_apply(A, A, NULL, binary, 1.0f, A, desc));
    PICKS(GrB_Matrix_apply_BinaryOp1st_Scalar, GrB_apply(A, A, NULL, binary, s, A, desc));
    PICKS(GxB_Vector_apply_BinaryOp2nd_FC32, GrB_apply(v, v, NULL, binary, v, GxB_CMPLXF(1, 1), desc));
    PICKS(GrB_Vector_apply_BinaryOp2nd_Scalar, GrB_apply(v, v, NULL, binary, v, s, desc));
    PICKS(GrB_Matrix_apply_IndexOp_INT32, GrB_apply(A, A, NULL, indexed, A, 0, desc));
    PICKS(GrB_Vector_reduce_FP64, GrB_reduce(reals, NULL, monoid, v, desc));
    PICKS(GrB_Matrix_reduce_Monoid_Scalar, GrB_reduce(s, NULL, monoid, A, desc));
    PICKS(GrB_Vector_reduce_BinaryOp_Scalar, GrB_reduce(s, NULL, binary, v, desc));
    PICKS(GrB_Matrix_reduce_Monoid, GrB_reduce(v, NULL, NULL, monoid, A, desc));
    PICKS(GrB_Matrix_reduce_BinaryOp, GrB_reduce(v, v, binary, binary, A, desc));
}

// These calls work before GrB_init, or go through another entry point, so only their effects can be seen.
static void others(void) {
    const char *message;
    int format = GxB_BY_ROW;
    OK(GrB_init(GrB_BLOCKING));
    OK(GrB_Matrix_new(&A, GrB_BOOL, 2, 2));
    OK(GxB_set(A, GxB_FORMAT, GxB_BY_COL));
    OK(GxB_get(A, GxB_FORMAT, &format));
    CHECK_EQUAL(format, GxB_BY_COL);
    OK(GxB_get(GxB_FORMAT, &format));
    CHECK_EQUAL(format, GxB_BY_ROW);
    CHECK_EQUAL(GrB_Matrix_setElement(A, 1, 5, 0), GrB_INVALID_INDEX);
    OK(GrB_error(&message, A));
    CHECK(strstr(message, "GrB_Matrix_setElement_INT32"));
    OK(GrB_free(&A));
    CHECK(A == NULL);
    CHECK(cimag(GxB_CMPLX(0, INFINITY)) == INFINITY && creal(GxB_CMPLX(0, INFINITY)) == 0);
}

int main(void) {
    objects();
    entries();
    assignments();
    operations();
    others();
    return GrB_finalize();
}
