// Small helpers for the GraphBLAS tests written in C.
#ifndef TEST_MATRICES_H
#define TEST_MATRICES_H

#include <GraphBLAS.h>

#include "support/support.h"

// Each of the four formats, by row and by column.
enum { LAYOUTS = 8 };

GrB_Matrix new_matrix(GrB_Type type, GrB_Index rows, GrB_Index cols);
GrB_Vector new_vector(GrB_Type type, GrB_Index size);
// FP64 whole numbers from 1 to 9, so that sums are exact in any order.
GrB_Matrix random_matrix(Random *random, GrB_Index rows, GrB_Index cols, double density);
GrB_Matrix copy_of(GrB_Matrix matrix);
// A matrix with gaps takes bitmap in place of full. Both return their argument.
GrB_Matrix in_layout(GrB_Matrix matrix, int layout);
GrB_Vector vector_in_layout(GrB_Vector vector, int layout);

GrB_Index entries_of(GrB_Matrix matrix);
GrB_Index vector_entries_of(GrB_Vector vector);
// These fail the test if there is no such entry.
double element(GrB_Matrix matrix, GrB_Index row, GrB_Index col);
double vector_element(GrB_Vector vector, GrB_Index index);

// All cells by row, with 0 for a gap; the caller frees them.
double *cells_of(GrB_Matrix matrix);
// The cells of A * B, or of A * B', by plain loops.
double *cells_of_product(GrB_Matrix a, GrB_Matrix b, bool transpose_b);
void check_cells(GrB_Matrix matrix, const double *cells);

#endif
