// C = A*B for a Blocked-ELL matrix A, through rocSPARSE's calls, checked against plain loops.
#include <lacuna.h>
#include <rocsparse/rocsparse.h>
#include <stdio.h>
#include <stdlib.h>

#include "demo.h"

// A is SIZE by SIZE, with SLOTS blocks in each block row. B and C are SIZE by WIDTH, stored by row.
enum { SIZE = 4096, BLOCK = 32, SLOTS = 6, WIDTH = 256, BLOCK_ROWS = SIZE / BLOCK, BLOCKS = BLOCK_ROWS * SLOTS };

// Small whole numbers, so that every sum is exact.
static float *numbers(size_t count) {
    float *values = reallocate(NULL, count, sizeof *values);
    for (size_t t = 0; t < count; t++) {
        values[t] = rand() % 9 - 4;
    }
    return values;
}

static void *on_back_end(const void *host, size_t bytes) {
    void *copy;
    TRY(lacuna_malloc(&copy, bytes));
    TRY(lacuna_memcpy(copy, host, bytes));
    return copy;
}

// Slot s of block row r is block number s * BLOCK_ROWS + r, as in ROCm 6 and 7.
static void check(const int32_t *block_cols, const float *a, const float *b, const float *c) {
    for (int row = 0; row < SIZE; row++) {
        float expected[WIDTH] = {0};
        for (int block = row / BLOCK; block < BLOCKS; block += BLOCK_ROWS) {
            for (int k = 0; k < BLOCK; k++) {
                float factor = a[(block * BLOCK + row % BLOCK) * BLOCK + k];
                for (int col = 0; col < WIDTH; col++) {
                    expected[col] += factor * b[(block_cols[block] * BLOCK + k) * WIDTH + col];
                }
            }
        }
        for (int col = 0; col < WIDTH; col++) {
            if (c[row * WIDTH + col] != expected[col]) {
                fail("C(%d,%d) is %g, not %g", row, col, c[row * WIDTH + col], expected[col]);
            }
        }
    }
}

typedef struct {
    rocsparse_handle handle;
    rocsparse_spmat_descr a;
    rocsparse_dnmat_descr b, c;
    size_t buffer_size;
    void *buffer;
} Product;

// Returns the time taken, in milliseconds.
static double run_stage(Product *product, rocsparse_spmm_stage stage) {
    const float alpha = 1, beta = 0;
    double started = milliseconds_now();
    TRY(rocsparse_spmm(product->handle, rocsparse_operation_none, rocsparse_operation_none, &alpha, product->a,
                       product->b, &beta, product->c, rocsparse_datatype_f32_r, rocsparse_spmm_alg_bell, stage,
                       &product->buffer_size, product->buffer));
    TRY(lacuna_synchronize());
    return milliseconds_now() - started;
}

void multiply_block_sparse(void) {
    printf("rocSPARSE on a %d x %d Blocked-ELL matrix with blocks of %d, times %d columns\n", SIZE, SIZE, BLOCK, WIDTH);
    int32_t block_cols[BLOCKS];
    for (int block = 0; block < BLOCKS; block++) {
        block_cols[block] = block / BLOCK_ROWS * (BLOCK_ROWS / SLOTS) + rand() % (BLOCK_ROWS / SLOTS);
    }
    const size_t sparse_count = BLOCKS * BLOCK * BLOCK, dense_count = SIZE * WIDTH;
    float *a = numbers(sparse_count), *b = numbers(dense_count), *c = numbers(dense_count);
    void *indices = on_back_end(block_cols, sizeof block_cols), *a_values = on_back_end(a, sparse_count * sizeof *a);
    void *b_values = on_back_end(b, dense_count * sizeof *b), *c_values = on_back_end(c, dense_count * sizeof *c);

    Product product = {0};
    const rocsparse_datatype f32 = rocsparse_datatype_f32_r;
    TRY(rocsparse_create_handle(&product.handle));
    TRY(rocsparse_create_bell_descr(&product.a, SIZE, SIZE, rocsparse_direction_row, BLOCK, SLOTS * BLOCK, indices,
                                    a_values, rocsparse_indextype_i32, rocsparse_index_base_zero, f32));
    TRY(rocsparse_create_dnmat_descr(&product.b, SIZE, WIDTH, WIDTH, b_values, f32, rocsparse_order_row));
    TRY(rocsparse_create_dnmat_descr(&product.c, SIZE, WIDTH, WIDTH, c_values, f32, rocsparse_order_row));
    run_stage(&product, rocsparse_spmm_stage_buffer_size);
    TRY(lacuna_malloc(&product.buffer, product.buffer_size));
    run_stage(&product, rocsparse_spmm_stage_preprocess);
    double first = run_stage(&product, rocsparse_spmm_stage_compute);
    double second = run_stage(&product, rocsparse_spmm_stage_compute);

    TRY(lacuna_memcpy(c, c_values, dense_count * sizeof *c));
    check(block_cols, a, b, c);
    printf("  all %zu results are right: %.2f ms, %.1f GFLOP/s (first call %.2f ms)\n", dense_count, second,
           2e-6 * sparse_count * WIDTH / second, first);

    TRY(rocsparse_destroy_spmat_descr(product.a));
    TRY(rocsparse_destroy_dnmat_descr(product.b));
    TRY(rocsparse_destroy_dnmat_descr(product.c));
    TRY(rocsparse_destroy_handle(product.handle));
    void *on_device[] = {indices, a_values, b_values, c_values, product.buffer};
    for (size_t t = 0; t < sizeof on_device / sizeof *on_device; t++) {
        TRY(lacuna_free(on_device[t]));
    }
    free(a);
    free(b);
    free(c);
}
