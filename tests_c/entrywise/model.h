// An INT32 matrix, and beside it the cells that it should have.
#ifndef ENTRYWISE_MODEL_H
#define ENTRYWISE_MODEL_H

#include <GraphBLAS.h>

#include "support/support.h"

typedef struct {
    bool is_there;
    int32_t value;
} Cell;

// Cell (i, j) stands for the place (i * spread, j * spread).
typedef struct {
    GrB_Index rows, cols, spread;
} Shape;

typedef struct {
    GrB_Matrix matrix;
    Shape shape;
    // By row.
    Cell *cells;
} Model;

// The arguments that every masked operation has.
typedef struct {
    Model *output;
    // May be NULL.
    const Model *mask;
    // The accumulator is MINUS.
    bool accumulates, structural, complement, replace;
} Write;

size_t cell_count(Shape shape);
Model new_model(Shape shape);
void free_model(Model *model);
// Gives it new entries from -2 to 3, or with `iso` all 2.
void refill(Model *model, Random *random, double density, bool iso);
void set_cell(Model *model, size_t at, Cell cell);
// Reads the entries, which brings them to the host.
void check_entries(const Model *model);

int32_t minus(int32_t x, int32_t y);
bool allows(const Write *write, size_t at);
// What `C<M> = accum(C, T)` leaves in one cell, given T's.
Cell written(const Write *write, size_t at, Cell result);
GrB_Matrix mask_of(const Write *write);
GrB_BinaryOp accumulator_of(const Write *write);
// The caller frees it.
GrB_Descriptor descriptor_of(const Write *write);

void test_chains(TestBackend backend);
void test_residency(TestBackend backend);
void test_short_of_memory(void);

#endif
