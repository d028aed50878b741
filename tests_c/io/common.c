#include "common.h"

bool is_lacuna(void) {
    const char *about;
    OK(GxB_Global_Option_get_CHAR(GxB_LIBRARY_ABOUT, &about));
    return strstr(about, "Lacuna") != NULL;
}

int32_t field_of(GrB_Matrix matrix, int field) {
    int32_t value;
    OK(GrB_Matrix_get_INT32(matrix, &value, field));
    return value;
}

void check_same(GrB_Matrix actual, GrB_Matrix expected) {
    GrB_Index sizes[2][2];
    for (int side = 0; side < 2; side++) {
        OK(GrB_Matrix_nrows(&sizes[side][0], side ? expected : actual));
        OK(GrB_Matrix_ncols(&sizes[side][1], side ? expected : actual));
    }
    CHECK(memcmp(sizes[0], sizes[1], sizeof sizes[0]) == 0);
    double *cells = cells_of(expected);
    check_cells(actual, cells);
    free(cells);
}

void *owned_copy(const void *data, size_t bytes) { return memcpy(test_alloc(bytes, 1), data, bytes); }

GrB_Matrix sample(int number) {
    static const struct {
        GrB_Index rows, cols;
        double density;
        bool iso;
    } SHAPES[SAMPLES] = {{7, 5, 0.4, false}, {6, 9, 1, false},  {5, 4, 0, false},      {0, 3, 0, false},
                         {12, 1, 0.5, false}, {1, 12, 1, false}, {90, 70, 0.05, false}, {8, 6, 0.5, true},
                         {4, 4, 1, true}};
    Random random = random_from_seed(number);
    GrB_Matrix matrix = random_matrix(&random, SHAPES[number].rows, SHAPES[number].cols, SHAPES[number].density);
    // Under a GPU back end these leave the matrix on the device.
    if (SHAPES[number].iso) {
        OK(GrB_Matrix_apply_BinaryOp2nd_FP64(matrix, NULL, NULL, GrB_SECOND_FP64, matrix, 3, NULL));
    } else {
        OK(GrB_Matrix_apply(matrix, NULL, NULL, GrB_AINV_FP64, matrix, NULL));
    }
    return matrix;
}
