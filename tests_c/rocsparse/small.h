// Single-precision products small enough to work out on paper.
#ifndef TEST_ROCSPARSE_SMALL_H
#define TEST_ROCSPARSE_SMALL_H

#include "product.h"

// A copy of the listed values in memory from lacuna_malloc.
#define UPLOAD(type, ...) ((type *)upload((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))
#define CHECK_VALUES(array, ...)                                                                                       \
    check_values(__FILE__, __LINE__, array, (float[]){__VA_ARGS__}, COUNT_OF(((float[]){__VA_ARGS__})))

void check_values(const char *file, int line, const float *array, const float *expected, size_t count);

// The arguments of rocsparse_spmm.
typedef struct {
    rocsparse_handle handle;
    rocsparse_operation op_a, op_b;
    const float *alpha, *beta;
    rocsparse_spmat_descr a;
    rocsparse_dnmat_descr b, c;
    rocsparse_datatype type;
    rocsparse_spmm_alg algorithm;
    void *buffer;
} Spmm;

// With base 0 and blocks stored by rows.
rocsparse_spmat_descr sparse(int64_t rows, int64_t cols, int64_t block, int64_t ell_cols, int32_t *indices,
                             float *values);
// Row-major, without gaps.
rocsparse_dnmat_descr dense(int64_t rows, int64_t cols, float *values);
// C = A * B on a new handle.
Spmm spmm_of(rocsparse_spmat_descr a, rocsparse_dnmat_descr b, rocsparse_dnmat_descr c);
rocsparse_status run_stage(const Spmm *spmm, rocsparse_spmm_stage stage, size_t *bytes);
// Gets a buffer and preprocesses, the first time; then computes.
void run(Spmm *spmm);

// The 2 by 4 matrix with indices [0, 1] and values 1 to 8, times ones, into `c`.
Spmm layout_example(rocsparse_direction direction, float *c);

#endif
