// A Blocked-ELL product described by its settings, built from dense matrices, run, and checked against them.
#ifndef TEST_ROCSPARSE_PRODUCT_H
#define TEST_ROCSPARSE_PRODUCT_H

#include <complex.h>
#include <lacuna.h>

#include "support/support.h"

typedef enum { F32, F64, C32, C64 } ValueType;
typedef enum { ALL_STAGES, NO_PREPROCESS, BUFFER_NOT_ASKED_FOR, TYPED_CALL } Route;
typedef enum {
    UNIFORM,
    // Sums are exact, so the result must be too.
    SMALL_INTEGERS,
    // Some Inf and NaN in A and B. For real types.
    NOT_FINITE,
    // Products near the largest number, or of subnormal and huge factors.
    NEAR_OVERFLOW,
    SUBNORMAL,
} Values;

// Zero is the plainest choice of every setting.
typedef struct {
    // These choose the kernel. op(A) is m by k, and `slots` belongs to A as stored.
    ValueType type;
    int64_t block, m, k, n, slots;
    bool by_rows_layout, column_blocks, transpose_a, transpose_b, b_by_columns, wide_indices;
    // Elements added to B's leading dimension, and skipped at the start of every array.
    int64_t b_gap, offset;
    int a_batches, b_batches, c_batches;

    bool conjugate_a, conjugate_b, c_by_columns, base_one, device_scalars, own_stream;
    int64_t c_gap;
    double complex alpha, beta;
    // The chance that a slot is padding or out of range.
    double padding;
    Values values;
    Route route;
} Settings;

// Draws those settings that leave the kernel as it is.
void vary(Settings *settings, Random *random);
void check_product(const Settings *settings, Random *random);

// A copy in memory from lacuna_malloc.
void *upload(const void *data, size_t bytes);

#endif
