#include "matrices.h"

#include <stdlib.h>

static const int FORMATS[] = {GxB_HYPERSPARSE, GxB_SPARSE, GxB_BITMAP, GxB_FULL};

GrB_Matrix new_matrix(GrB_Type type, GrB_Index rows, GrB_Index cols) {
    GrB_Matrix matrix;
    OK(GrB_Matrix_new(&matrix, type, rows, cols));
    return matrix;
}

GrB_Vector new_vector(GrB_Type type, GrB_Index size) {
    GrB_Vector vector;
    OK(GrB_Vector_new(&vector, type, size));
    return vector;
}

GrB_Matrix random_matrix(Random *random, GrB_Index rows, GrB_Index cols, double density) {
    GrB_Matrix matrix = new_matrix(GrB_FP64, rows, cols);
    for (GrB_Index place = 0; place < rows * cols; place++) {
        if (random_chance(random, density)) {
            OK(GrB_Matrix_setElement_FP64(matrix, random_between(random, 1, 9), place / cols, place % cols));
        }
    }
    OK(GrB_Matrix_wait(matrix, GrB_MATERIALIZE));
    return matrix;
}

GrB_Matrix copy_of(GrB_Matrix matrix) {
    GrB_Matrix copy;
    OK(GrB_Matrix_dup(&copy, matrix));
    return copy;
}

GrB_Matrix in_layout(GrB_Matrix matrix, int layout) {
    OK(GrB_Matrix_set_INT32(matrix, layout / 4 % 2 ? GrB_COLMAJOR : GrB_ROWMAJOR, GrB_STORAGE_ORIENTATION_HINT));
    OK(GrB_Matrix_set_INT32(matrix, FORMATS[layout % 4], GxB_SPARSITY_CONTROL));
    // An object on the GPU changes its format only when that is asked for.
    OK(GrB_Matrix_get_INT32(matrix, &(int32_t){0}, GxB_SPARSITY_STATUS));
    return matrix;
}

GrB_Vector vector_in_layout(GrB_Vector vector, int layout) {
    OK(GrB_Vector_set_INT32(vector, FORMATS[layout % 4], GxB_SPARSITY_CONTROL));
    OK(GrB_Vector_get_INT32(vector, &(int32_t){0}, GxB_SPARSITY_STATUS));
    return vector;
}

GrB_Index entries_of(GrB_Matrix matrix) {
    GrB_Index count;
    OK(GrB_Matrix_nvals(&count, matrix));
    return count;
}

GrB_Index vector_entries_of(GrB_Vector vector) {
    GrB_Index count;
    OK(GrB_Vector_nvals(&count, vector));
    return count;
}

double element(GrB_Matrix matrix, GrB_Index row, GrB_Index col) {
    double value;
    OK(GrB_Matrix_extractElement_FP64(&value, matrix, row, col));
    return value;
}

double vector_element(GrB_Vector vector, GrB_Index index) {
    double value;
    OK(GrB_Vector_extractElement_FP64(&value, vector, index));
    return value;
}

typedef struct {
    GrB_Index rows, cols;
} Shape;

static Shape shape_of(GrB_Matrix matrix) {
    Shape shape;
    OK(GrB_Matrix_nrows(&shape.rows, matrix));
    OK(GrB_Matrix_ncols(&shape.cols, matrix));
    return shape;
}

double *cells_of(GrB_Matrix matrix) {
    Shape shape = shape_of(matrix);
    GrB_Index count = entries_of(matrix);
    GrB_Index *rows = test_alloc(count, sizeof *rows), *cols = test_alloc(count, sizeof *cols);
    double *values = test_alloc(count, sizeof *values), *cells = test_alloc(shape.rows * shape.cols, sizeof *cells);
    OK(GrB_Matrix_extractTuples_FP64(rows, cols, values, &count, matrix));
    for (GrB_Index t = 0; t < count; t++) {
        CHECK(rows[t] < shape.rows && cols[t] < shape.cols && values[t] != 0);
        cells[rows[t] * shape.cols + cols[t]] += values[t];
    }
    free(rows);
    free(cols);
    free(values);
    return cells;
}

double *cells_of_product(GrB_Matrix a, GrB_Matrix b, bool transpose_b) {
    GrB_Index rows = shape_of(a).rows, inner = shape_of(a).cols;
    GrB_Index cols = transpose_b ? shape_of(b).rows : shape_of(b).cols;
    double *left = cells_of(a), *right = cells_of(b), *product = test_alloc(rows * cols, sizeof *product);
    for (GrB_Index i = 0; i < rows; i++) {
        for (GrB_Index k = 0; k < inner; k++) {
            for (GrB_Index j = 0; j < cols; j++) {
                product[i * cols + j] += left[i * inner + k] * right[transpose_b ? j * inner + k : k * cols + j];
            }
        }
    }
    free(left);
    free(right);
    return product;
}

void check_cells(GrB_Matrix matrix, const double *cells) {
    Shape shape = shape_of(matrix);
    double *actual = cells_of(matrix);
    for (size_t place = 0; place < shape.rows * shape.cols; place++) {
        CHECK_THAT(actual[place] == cells[place], "(%zu,%zu) is %g, expected %g", place / shape.cols,
                   place % shape.cols, actual[place], cells[place]);
    }
    free(actual);
}
