// Small matrices of any type held as dense arrays, to work out what a call with user-defined operators must give.
#ifndef TEST_GRID_H
#define TEST_GRID_H

#include <GraphBLAS.h>

#include "support/support.h"

// Defines something, and gives its text as NAME_text.
#define DEFINE(name, ...) __VA_ARGS__ static const char name##_text[] = #__VA_ARGS__;

enum { LARGEST_VALUE = 256 };

// The type is GrB_FP32 or user-defined, with no padding.
typedef struct {
    GrB_Type type;
    size_t size, rows, cols;
    bool *present;
    char *values;
} Grid;

#define FOR_PLACES(grid, i, j)                \
    for (size_t i = 0; i < (grid).rows; i++) \
        for (size_t j = 0; j < (grid).cols; j++)

Grid grid_new(GrB_Type type, size_t rows, size_t cols);
// Each entry is made by `make` from a number below 100.
Grid grid_random(GrB_Type type, size_t rows, size_t cols, double density, void (*make)(void *value, int number));
// NULL where there is no entry.
void *grid_at(Grid grid, size_t i, size_t j);
// Sets the entry, or with `add` adds to it if there is one.
void grid_put(Grid grid, size_t i, size_t j, const void *value, GxB_binary_function add);
// Frees every grid and matrix that these functions have made.
void grid_free_all(void);

// A new matrix with these entries in this format, or an empty one of this shape and type.
GrB_Matrix matrix_of(Grid grid, int sparsity);
GrB_Matrix matrix_like(Grid grid);
void check_matrix(GrB_Matrix matrix, Grid expected);

// Makes the call, and checks that it ran on the GPU, if there is one, with this in its log.
#define ON_GPU(call, words) (test_case("%s", #call), test_log_begin(), check_side(call, true, words))
// The same for the CPU. The words are the reason, which only a GPU back end gives.
#define ON_CPU(call, words) (test_case("%s", #call), test_log_begin(), check_side(call, false, words))
void check_side(GrB_Info status, bool on_gpu, const char *words);

void check_definition_errors(void);

#endif
