// Matrices as sorted lists of entries, which the references work on, and their way in and out of GraphBLAS.
#ifndef GRAPH_KERNELS_TUPLES_H
#define GRAPH_KERNELS_TUPLES_H

#include <GraphBLAS.h>

#include "support/support.h"

typedef struct {
    uint64_t row, col;
    int64_t value;
} Entry;

typedef struct {
    uint64_t rows, cols;
    size_t count, capacity;
    Entry *entries;
} Tuples;

// Where a row's entries lie.
typedef enum {
    UNIFORM,
    // Crowded at one end, as with vertices in order of degree.
    TOP_HEAVY,
    BOTTOM_HEAVY,
    // In a few tight runs, which share the slots of a coarse bitmap.
    CLUSTERED,
    // Close to multiples of 1024, where every table's range ends.
    LATTICE,
    // Near the diagonal.
    BANDED,
    // In every column.
    COMPLETE,
} Spread;

// Rows take these lengths in turn, up to the first END, or as many as fit.
#define END UINT64_MAX
typedef struct {
    Spread spread;
    uint64_t lengths[24];
} RowRecipe;

// Values are in [0, 3].
Tuples tuples_draw(Random *random, uint64_t rows, uint64_t cols, const RowRecipe *recipe);
void tuples_append(Tuples *tuples, Entry entry);
void tuples_sort(Tuples *tuples);
Tuples tuples_transposed(const Tuples *tuples);
void tuples_free(Tuples *tuples);
// The first entry of `row`, or of a later one.
const Entry *tuples_row(const Tuples *tuples, uint64_t row);
// Multiplies every row and column index, and the dimensions.
void tuples_stretch(Tuples *tuples, uint64_t row_factor, uint64_t col_factor);

// `format` is a GxB_SPARSITY_CONTROL value.
GrB_Matrix tuples_to_matrix(const Tuples *tuples, GrB_Type type, int format);
void check_matrix(GrB_Matrix matrix, const Tuples *expected);
// On a GPU back end, checks that the log holds each of the space-separated `words`.
void check_gpu_log(const char *log, const char *words);

void test_product(void);
void test_loop(void);
void test_reduce(void);
void test_reshape(void);

#endif
