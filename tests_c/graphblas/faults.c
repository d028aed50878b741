// Kinds of fault that sparse libraries have shipped, each with an answer worked out on paper.
// usage: faults [NAME of the one to run]
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "matrices.h"

#define PLUS_TIMES GrB_PLUS_TIMES_SEMIRING_FP64

static GrB_Matrix filled(GrB_Type type, GrB_Index rows, GrB_Index cols, double value) {
    GrB_Matrix matrix = new_matrix(type, rows, cols);
    OK(GrB_Matrix_assign_FP64(matrix, NULL, NULL, value, GrB_ALL, rows, GrB_ALL, cols, NULL));
    return matrix;
}

static GrB_Vector filled_vector(GrB_Type type, GrB_Index size, double value) {
    GrB_Vector vector = new_vector(type, size);
    OK(GrB_Vector_assign_FP64(vector, NULL, NULL, value, GrB_ALL, size, NULL));
    return vector;
}

static double sum_of(GrB_Matrix matrix) {
    double sum = -1;
    OK(GrB_Matrix_reduce_FP64(&sum, NULL, GrB_PLUS_MONOID_FP64, matrix, NULL));
    return sum;
}

static void write_past_an_array(int layout) {
    Random random = random_from_seed(1);
    GrB_Matrix a = in_layout(random_matrix(&random, 5, 7, 0.6), layout);
    enum { ROOM = 40, GUARD = 77 };
    GrB_Index rows[ROOM], cols[ROOM], count = entries_of(a);
    int8_t values[ROOM];
    for (int t = 0; t < ROOM; t++) {
        rows[t] = cols[t] = values[t] = GUARD;
    }
    OK(GrB_Matrix_extractTuples_INT8(rows + 1, cols + 1, values + 1, &count, a));
    for (GrB_Index t = 0; t < ROOM; t++) {
        int guards = (rows[t] == GUARD) + (cols[t] == GUARD) + (values[t] == GUARD);
        CHECK_EQUAL(guards, t == 0 || t > count ? 3 : 0);
    }
}

static void nan_survives_in_the_output(int layout) {
    GrB_Matrix c = in_layout(filled(GrB_FP64, 2, 2, NAN), layout), a = in_layout(filled(GrB_FP64, 2, 2, 1), layout);
    OK(GrB_mxm(c, a, NULL, PLUS_TIMES, a, a, NULL));
    check_cells(c, (double[]){2, 2, 2, 2});
}

static void inner_dimension_of_zero(int layout) {
    GrB_Matrix c = in_layout(filled(GrB_FP64, 2, 2, 3), layout), mask = copy_of(c);
    GrB_Matrix a = in_layout(new_matrix(GrB_FP64, 2, 0), layout);
    OK(GrB_mxm(c, mask, GrB_PLUS_FP64, PLUS_TIMES, a, a, GrB_DESC_T1));
    check_cells(c, (double[]){3, 3, 3, 3});
    OK(GrB_mxm(c, mask, NULL, PLUS_TIMES, a, a, GrB_DESC_T1));
    CHECK_EQUAL(entries_of(c), 0);
}

// More rows, and then more columns, than one dimension of a launch grid holds.
static void launch_grid_limit(int layout) {
    enum { LENGTH = 70000 };
    GrB_Matrix a = new_matrix(GrB_FP64, LENGTH, 2), b = filled(GrB_FP64, 2, 2, 3);
    for (GrB_Index i = 0; i < LENGTH; i++) {
        OK(GrB_Matrix_setElement_FP64(a, i + 1, i, i % 2));
    }
    GrB_Matrix c = new_matrix(GrB_FP64, LENGTH, 2);
    OK(GrB_mxm(in_layout(c, layout), in_layout(a, layout), NULL, PLUS_TIMES, a, b, GrB_DESC_S));
    double *cells = cells_of(a);
    for (GrB_Index place = 0; place < 2 * LENGTH; place++) {
        cells[place] *= 3;
    }
    check_cells(c, cells);
    free(cells);
}

static void product_past_32_bits(int layout) {
    const GrB_Index n = 46341;
    GrB_Matrix ones = in_layout(filled(GrB_FP64, n, 1, 1), layout | 3), c = new_matrix(GrB_FP64, n, n);
    OK(GrB_mxm(c, NULL, NULL, PLUS_TIMES, ones, ones, GrB_DESC_T1));
    CHECK_EQUAL(entries_of(c), n * n);
    CHECK(element(c, n - 1, n - 1) == 1 && sum_of(c) == (double)(n * n));

    GrB_Matrix corner = new_matrix(GrB_FP64, n, n);
    OK(GrB_Matrix_setElement_FP64(corner, 1, n - 1, n - 1));
    OK(GrB_mxm(corner, corner, NULL, PLUS_TIMES, c, c, GrB_DESC_ST1));
    CHECK(entries_of(corner) == 1 && element(corner, n - 1, n - 1) == n);
}

static void unsorted_input(int layout) {
    GrB_Matrix a = in_layout(new_matrix(GrB_FP64, 3, 3), layout);
    const GrB_Index rows[] = {0, 1, 2, 1, 2, 2}, cols[] = {0, 0, 0, 1, 1, 2};
    OK(GrB_Matrix_build_FP64(a, rows, cols, (double[]){1, 1, 1, 1, 1, 1}, 6, NULL));
    GrB_Vector w = new_vector(GrB_FP64, 3);
    OK(GrB_mxv(w, NULL, NULL, PLUS_TIMES, a, filled_vector(GrB_FP64, 3, 1), NULL));
    CHECK(vector_element(w, 0) == 1 && vector_element(w, 1) == 2 && vector_element(w, 2) == 3);
}

static void typecast_lost_in_a_fast_path(int layout) {
    GrB_Vector v = filled_vector(GrB_FP64, 2, 1), w = filled_vector(GrB_FP64, 2, 1);
    GrB_Matrix a = new_matrix(GrB_INT64, 2, 2);
    OK(GrB_Matrix_setElement_INT64(a, 3, 0, 1));
    OK(GrB_vxm(v, NULL, GrB_PLUS_FP64, PLUS_TIMES, w, in_layout(a, layout), NULL));
    CHECK(vector_element(v, 0) == 1 && vector_element(v, 1) == 4);
}

// C<M> += A*B, or A*B', must equal C += A*B when M is full and nowhere zero.
static void check_full_mask(GrB_Matrix c, GrB_Matrix mask, GrB_Matrix a, GrB_Matrix b, bool transposed, size_t area) {
    double *expected = cells_of_product(a, b, transposed), *before = cells_of(c);
    for (size_t place = 0; place < area; place++) {
        expected[place] += before[place];
    }
    OK(GrB_mxm(c, mask, GrB_PLUS_FP64, PLUS_TIMES, a, b, transposed ? GrB_DESC_ST1 : NULL));
    check_cells(c, expected);
    free(expected);
    free(before);
}

static void full_mask_with_an_accumulator(int layout) {
    Random random = random_from_seed(2);
    GrB_Matrix c = in_layout(random_matrix(&random, 120, 70, 0.05), layout), mask = random_matrix(&random, 120, 70, 1);
    GrB_Matrix a = in_layout(random_matrix(&random, 120, 50, 0.02), layout), b = random_matrix(&random, 50, 70, 0.01);
    check_full_mask(c, mask, a, b, false, 120 * 70);
}

static void full_mask_and_full_output(int layout) {
    Random random = random_from_seed(3);
    GrB_Matrix c = random_matrix(&random, 42, 86, 1), mask = random_matrix(&random, 42, 86, 1);
    GrB_Matrix a = in_layout(random_matrix(&random, 42, 30, 0.1), layout);
    check_full_mask(c, mask, a, in_layout(random_matrix(&random, 86, 30, 0.1), layout), true, 42 * 86);
}

// A cached transpose or device copy must not outlive a change to its matrix.
static void stale_derived_data(int layout) {
    Random random = random_from_seed(4);
    GrB_Matrix a = in_layout(random_matrix(&random, 20, 20, layout % 4 == 3 ? 1 : 0.3), layout);
    GrB_Matrix mask = in_layout(filled(GrB_BOOL, 20, 20, 1), 1), c = new_matrix(GrB_FP64, 20, 20);
    OK(GrB_Matrix_setElement_FP64(a, 5, 3, 4));
    for (int edit = 0; edit < 4; edit++) {
        for (int transposed = 0; transposed < 2; transposed++) {
            OK(GrB_mxm(c, mask, NULL, PLUS_TIMES, a, a, transposed ? GrB_DESC_ST1 : GrB_DESC_S));
            double *expected = cells_of_product(a, a, transposed);
            check_cells(c, expected);
            free(expected);
        }
        if (edit == 0) {
            OK(GrB_Matrix_setElement_FP64(a, 100, 3, 4));
        } else if (edit == 1) {
            OK(GrB_Matrix_apply_BinaryOp2nd_FP64(a, NULL, NULL, GrB_TIMES_FP64, a, 2, NULL));
        } else {
            OK(GrB_Matrix_removeElement(a, 3, 4));
        }
    }
}

static void empty_shapes(int layout) {
    GrB_Matrix a = in_layout(new_matrix(GrB_FP64, 0, 0), layout);
    GrB_Vector w = new_vector(GrB_FP64, 0), u = vector_in_layout(new_vector(GrB_FP64, 0), layout);
    OK(GrB_Matrix_assign_FP64(a, NULL, NULL, 1, GrB_ALL, 0, GrB_ALL, 0, NULL));
    OK(GrB_mxv(w, NULL, NULL, PLUS_TIMES, a, u, NULL));
    OK(GrB_mxm(a, a, NULL, PLUS_TIMES, a, a, NULL));
    CHECK(entries_of(a) == 0 && vector_entries_of(w) == 0 && sum_of(a) == 0);
}

static void hash_table_smaller_than_the_mask(int layout) {
    GrB_Vector w = new_vector(GrB_FP64, 100), u = new_vector(GrB_FP64, 100), mask = new_vector(GrB_BOOL, 100);
    for (GrB_Index i = 0; i < 5; i++) {
        OK(GrB_Vector_setElement_BOOL(mask, true, 17 * i));
    }
    GrB_Matrix a = in_layout(new_matrix(GrB_FP64, 100, 100), layout);
    OK(GrB_vxm(w, vector_in_layout(mask, layout), NULL, PLUS_TIMES, u, a, NULL));
    CHECK_EQUAL(vector_entries_of(w), 0);
}

static void output_is_the_mask(int layout) {
    GrB_Vector c = new_vector(GrB_BOOL, 2), u = filled_vector(GrB_BOOL, 2, 1);
    OK(GrB_Vector_setElement_BOOL(c, true, 0));
    OK(GrB_Vector_assign(vector_in_layout(c, layout), c, NULL, vector_in_layout(u, layout / 2), GrB_ALL, 2,
                         GrB_DESC_R));
    CHECK(vector_entries_of(c) == 1 && vector_element(c, 0) == 1);
}

// No other format fits, so the layout decides only which operands are by column.
static void hypersparse_mask(int layout) {
    const GrB_Index n = (GrB_Index)1 << 40;
    GrB_Matrix a = in_layout(new_matrix(GrB_FP64, n, n), layout & 4), c = new_matrix(GrB_FP64, n, n);
    GrB_Matrix b = in_layout(new_matrix(GrB_FP64, n, n), layout * 2 & 4);
    GrB_Matrix mask = in_layout(new_matrix(GrB_BOOL, n, n), layout * 4 & 4);
    OK(GrB_Matrix_setElement_FP64(a, 1, 5, 1));
    OK(GrB_Matrix_setElement_FP64(a, 2, 9, 1));
    OK(GrB_Matrix_setElement_FP64(b, 10, 9, 1));
    OK(GrB_Matrix_setElement_BOOL(mask, true, 9, 1));
    OK(GrB_Matrix_eWiseAdd_BinaryOp(c, mask, NULL, GrB_PLUS_FP64, a, b, NULL));
    CHECK(entries_of(c) == 1 && element(c, 9, 1) == 12);

    OK(GrB_Matrix_setElement_FP64(b, 7, 1, 1));
    OK(GrB_mxm(c, mask, NULL, PLUS_TIMES, a, b, NULL));
    CHECK(entries_of(c) == 1 && element(c, 9, 1) == 14);
}

static void overflow_at_the_largest_size(int layout) {
    const GrB_Index n = (GrB_Index)1 << 60;
    GrB_Matrix a = new_matrix(GrB_FP64, n, n);
    OK(GrB_Matrix_set_INT32(a, layout < 4 ? GrB_ROWMAJOR : GrB_COLMAJOR, GrB_STORAGE_ORIENTATION_HINT));
    OK(GrB_Matrix_assign_FP64(a, NULL, NULL, 1, GrB_ALL, n, GrB_ALL, n, NULL));
    size_t bytes;
    OK(GxB_Matrix_memoryUsage(&bytes, a));
    CHECK(sum_of(a) == 0x1p120 && element(a, n - 1, n - 1) == 1 && bytes < 4096);
}

// 8 billion partial products for 4 million entries.
static void workspace_grows_with_the_partial_products(void) {
    enum { N = 2000 };
    GrB_Matrix a = filled(GrB_FP32, N, N, 1), c = in_layout(new_matrix(GrB_FP32, N, N), 1);
    OK(GrB_Matrix_setElement_FP32(a, 2, 0, 0));
    OK(GrB_mxm(c, NULL, NULL, GrB_PLUS_TIMES_SEMIRING_FP32, in_layout(a, 1), a, NULL));
    CHECK_EQUAL(entries_of(c), N * N);
    CHECK(element(c, 0, 0) == N + 3 && element(c, 0, 7) == N + 1 && element(c, N - 1, N - 1) == N);
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    CHECK_THAT(usage.ru_maxrss < 300 * 1024, "the peak was %ld KB", usage.ru_maxrss);
}

#define FAULT(name) {#name, name}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(int layout);
    } faults[] = {
        FAULT(write_past_an_array),
        FAULT(nan_survives_in_the_output),
        FAULT(inner_dimension_of_zero),
        FAULT(launch_grid_limit),
        FAULT(product_past_32_bits),
        FAULT(unsorted_input),
        FAULT(typecast_lost_in_a_fast_path),
        FAULT(full_mask_with_an_accumulator),
        FAULT(full_mask_and_full_output),
        FAULT(stale_derived_data),
        FAULT(empty_shapes),
        FAULT(hash_table_smaller_than_the_mask),
        FAULT(output_is_the_mask),
        FAULT(hypersparse_mask),
        FAULT(overflow_at_the_largest_size),
    };
    test_backend();
    OK(GrB_init(GrB_NONBLOCKING));
    // It measures the whole process, so it runs alone.
    if (argc > 1 && strcmp(argv[1], "workspace") == 0) {
        workspace_grows_with_the_partial_products();
        return EXIT_SUCCESS;
    }
    size_t ran = 0;
    for (size_t number = 0; number < COUNT_OF(faults); number++) {
        bool wanted = argc > 1 ? strcmp(argv[1], faults[number].name) == 0 : test_in_shard(number);
        for (int layout = 0; wanted && layout < LAYOUTS; layout += test_under_sanitizer() ? 5 : 1, ran++) {
            test_case("%s, layout %d", faults[number].name, layout);
            faults[number].run(layout);
        }
    }
    CHECK(ran > 0);
    OK(GrB_finalize());
}
