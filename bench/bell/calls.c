// Wall-clock times of the typed Blocked-ELL call on the active back end, from the first call on, each result checked.
#define _POSIX_C_SOURCE 200809L
#include <lacuna.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "support/support.h"

enum { COLUMNS = 512, ONE_BLOCK_IN = 20, REPEATS = 5 };

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

// The same array on the host and on the back end.
typedef struct {
    void *host, *device;
    size_t bytes;
} Mirror;

static Mirror new_mirror(size_t count, size_t size) {
    Mirror mirror = {test_alloc(count, size), NULL, count * size};
    OK(lacuna_malloc(&mirror.device, mirror.bytes));
    return mirror;
}

static void fill(Mirror *values, Random *random) {
    for (size_t at = 0; at < values->bytes / sizeof(double); at++) {
        ((double *)values->host)[at] = (double)(random_bits(random) & 15) - 8;
    }
    OK(lacuna_memcpy(values->device, values->host, values->bytes));
}

// A square f64 matrix in the layout by rows, with row-major B and C. Its values are small integers.
typedef struct {
    int64_t size, block, slots;
    Mirror indices, a, b, c;
} Problem;

static Problem new_problem(int64_t size, int64_t block) {
    const int64_t block_rows = size / block, slots = block_rows / ONE_BLOCK_IN;
    Problem p = {size,
                 block,
                 slots,
                 new_mirror(block_rows * slots, sizeof(int32_t)),
                 new_mirror(size * slots * block, sizeof(double)),
                 new_mirror(size * COLUMNS, sizeof(double)),
                 new_mirror(size * COLUMNS, sizeof(double))};
    Random random = random_from_seed(block);
    for (int64_t at = 0; at < block_rows * slots; at++) {
        ((int32_t *)p.indices.host)[at] = at % slots * ONE_BLOCK_IN + random_below(&random, ONE_BLOCK_IN);
    }
    OK(lacuna_memcpy(p.indices.device, p.indices.host, p.indices.bytes));
    fill(&p.a, &random);
    fill(&p.b, &random);
    return p;
}

static double weighted_sum(const Mirror *matrix, int64_t row) {
    double sum = 0;
    for (int col = 0; col < COLUMNS; col++) {
        sum += (col + 1) * ((const double *)matrix->host)[row * COLUMNS + col];
    }
    return sum;
}

// C * x = op(A) * (B * x), exactly, for x = 1, 2, 3, ...
static void check(const Problem *p, bool transpose) {
    OK(lacuna_memcpy(p->c.host, p->c.device, p->c.bytes));
    double *of_b = test_alloc(p->size, sizeof *of_b), *expected = test_alloc(p->size, sizeof *expected);
    for (int64_t row = 0; row < p->size; row++) {
        of_b[row] = weighted_sum(&p->b, row);
    }
    const double *value = p->a.host;
    for (int64_t row = 0; row < p->size; row++) {
        const int32_t *indices = (const int32_t *)p->indices.host + row / p->block * p->slots;
        for (int64_t slot = 0; slot < p->slots; slot++) {
            for (int64_t col = indices[slot] * p->block; col < (indices[slot] + 1) * p->block; col++) {
                expected[transpose ? col : row] += *value++ * of_b[transpose ? row : col];
            }
        }
    }
    for (int64_t row = 0; row < p->size; row++) {
        CHECK_THAT(weighted_sum(&p->c, row) == expected[row], "row %ld of C is wrong", (long)row);
    }
    free(of_b);
    free(expected);
}

static void time_calls(rocsparse_handle handle, const Problem *p, bool transpose) {
    const double one = 1, zero = 0;
    const rocsparse_operation op_a = transpose ? rocsparse_operation_transpose : rocsparse_operation_none;
    double first = 0, best = INFINITY;
    for (int call = 0; call <= REPEATS; call++) {
        const double started = milliseconds();
        OK(lacuna_dbellmm(handle, op_a, rocsparse_operation_none, p->size, p->size, COLUMNS, &one,
                          lacuna_bell_layout_by_rows, rocsparse_direction_row, p->block, p->slots * p->block,
                          p->indices.device, p->a.device, rocsparse_indextype_i32, rocsparse_index_base_zero,
                          p->b.device, COLUMNS, rocsparse_order_row, &zero, p->c.device, COLUMNS, rocsparse_order_row));
        OK(lacuna_synchronize());
        const double taken = milliseconds() - started;
        first = call == 0 ? taken : first;
        best = fmin(best, taken);
    }
    check(p, transpose);
    const double gigaflops = 2e-6 * p->size * p->slots * p->block * COLUMNS / best;
    printf("%5ld %5s %13.2f %12.3f %8.0f\n", (long)p->block, transpose ? "A'" : "A", first, best, gigaflops);
}

int main(void) {
    rocsparse_handle handle;
    OK(rocsparse_create_handle(&handle));
    const int64_t size = strcmp(lacuna_backend(), "cpu") == 0 ? 8192 : 16384, blocks[] = {4, 16, 64};
    printf("Blocked-ELL f64, %ld square, 5%% of blocks, %d columns, back end %s (%s)\n", (long)size, COLUMNS,
           lacuna_backend(), lacuna_device_name());
    printf("block op(A) first call ms best call ms  GFLOP/s\n");
    for (size_t at = 0; at < COUNT_OF(blocks); at++) {
        Problem problem = new_problem(size, blocks[at]);
        time_calls(handle, &problem, false);
        time_calls(handle, &problem, true);
        const Mirror arrays[] = {problem.indices, problem.a, problem.b, problem.c};
        for (size_t array = 0; array < COUNT_OF(arrays); array++) {
            OK(lacuna_free(arrays[array].device));
            free(arrays[array].host);
        }
    }
    OK(rocsparse_destroy_handle(handle));
    return 0;
}
