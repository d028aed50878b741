// Runs an operation on the CPU and on the GPU, and compares everything that a caller can see of the results.
#ifndef REARRANGE_BOTH_H
#define REARRANGE_BOTH_H

#include "graph_kernels/tuples.h"

// Makes its own inputs, wraps the call under test in WATCH, and returns the result.
typedef GrB_Matrix Operation(const void *arguments);

// On the GPU the watched call's log must hold each of the space-separated `words`, and name no step on the CPU
// unless they do.
void check_on_both(Operation *operation, const void *arguments, const char *words);

#define WATCH(call) WATCH_FOR(call, GrB_SUCCESS)
#define WATCH_FOR(call, status) (test_log_begin(), check_watched(call, status))
void check_watched(GrB_Info status, GrB_Info expected);

// An input. Its values are in [-50, 50].
typedef struct {
    uint64_t rows, cols;
    RowRecipe recipe;
    int format;
    // Rows and columns are multiplied by 2 to this power.
    int stretch_bits;
    bool iso, by_col;
} Input;

GrB_Matrix make_input(const Input *input, GrB_Type type);
GrB_Matrix new_matrix(GrB_Type type, uint64_t rows, uint64_t cols);
uint64_t rows_of(GrB_Matrix matrix);
uint64_t cols_of(GrB_Matrix matrix);

void test_build(void);
void test_extract(void);
void test_shapes(void);

#endif
