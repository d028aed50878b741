// Containers, loading and unloading vectors, read-only arrays, and tuples in vectors.
#include "common.h"

static GrB_Type type_of(GrB_Vector vector) {
    GrB_Type type;
    OK(GxB_Vector_type(&type, vector));
    return type;
}

// Takes the array out and puts it back, as a program that writes it to a file does.
static void cycle(GrB_Vector vector) {
    void *array;
    GrB_Type type;
    uint64_t length, size;
    int handling;
    OK(GxB_Vector_unload(vector, &array, &type, &length, &size, &handling, NULL));
    CHECK(handling == GrB_DEFAULT && vector_entries_of(vector) == 0);
    OK(GxB_Vector_load(vector, &array, type, length, size, handling, NULL));
    CHECK(array == NULL && vector_entries_of(vector) == length);
}

static void round_trip(int number, int layout, int bits, GxB_Container container) {
    GrB_Matrix original = sample(number), matrix = in_layout(sample(number), layout);
    GrB_Matrix other = new_matrix(GrB_BOOL, 1, 2);
    OK(GrB_Matrix_set_INT32(matrix, bits, GxB_OFFSET_INTEGER_HINT));
    OK(GrB_Matrix_set_INT32(matrix, bits, GxB_ROWINDEX_INTEGER_HINT));
    OK(GrB_Matrix_set_INT32(matrix, bits, GxB_COLINDEX_INTEGER_HINT));
    int format = field_of(matrix, GxB_SPARSITY_STATUS);
    OK(GxB_unload_Matrix_into_Container(matrix, container, NULL));
    CHECK(container->format == format && container->orientation == layout / 4);
    CHECK(container->nvals == entries_of(original) && entries_of(matrix) == 0 && type_of(container->x) == GrB_FP64);
    if (format <= GxB_SPARSE) {
        CHECK(type_of(container->p) == (bits == 32 ? GrB_UINT32 : GrB_UINT64));
        CHECK(type_of(container->i) == (bits == 32 ? GrB_INT32 : GrB_INT64));
        CHECK(vector_element(container->p, vector_entries_of(container->p) - 1) == container->nvals);
    }
    GrB_Vector parts[] = {container->p, container->h, container->b, container->i, container->x};
    for (size_t at = 0; at < COUNT_OF(parts); at++) cycle(parts[at]);

    OK(GxB_load_Matrix_from_Container(other, container, NULL));
    CHECK(container->nrows == 0 && vector_entries_of(container->x) == 0);
    CHECK_EQUAL(field_of(other, GxB_SPARSITY_STATUS), format);
    check_same(other, original);
    OK(GrB_Matrix_free(&original));
    OK(GrB_Matrix_free(&matrix));
    OK(GrB_Matrix_free(&other));
}

static void lend(GrB_Vector vector, void *array, GrB_Type type, uint64_t length, uint64_t size) {
    OK(GxB_Vector_load(vector, &array, type, length, size, GxB_IS_READONLY, NULL));
    CHECK(array != NULL);
}

static void read_only(GxB_Container container) {
    uint32_t offsets[] = {0, 2, 3}, indices[] = {0, 2, 1};
    double values[] = {1, 2, 3}, sum;
    lend(container->p, offsets, GrB_UINT32, 3, sizeof offsets);
    lend(container->i, indices, GrB_UINT32, 3, sizeof indices);
    lend(container->x, values, GrB_FP64, 3, sizeof values);
    container->nrows = 2, container->ncols = 3, container->nvals = 3, container->format = GxB_SPARSE;

    GrB_Matrix matrix = new_matrix(GrB_BOOL, 0, 0);
    if (is_lacuna()) {
        // A refusal leaves the container as it was.
        indices[1] = 3;
        CHECK_EQUAL(GxB_load_Matrix_from_Container(matrix, container, NULL), GrB_INVALID_OBJECT);
        indices[1] = 2, container->nvals = 2;
        CHECK_EQUAL(GxB_load_Matrix_from_Container(matrix, container, NULL), GrB_INVALID_VALUE);
        container->nvals = 3, container->format = 3;
        CHECK_EQUAL(GxB_load_Matrix_from_Container(matrix, container, NULL), GrB_INVALID_VALUE);
        container->format = GxB_SPARSE;
    }
    OK(GxB_load_Matrix_from_Container(matrix, container, NULL));
    CHECK(field_of(matrix, GxB_IS_READONLY) && element(matrix, 0, 2) == 2);
    CHECK_EQUAL(GrB_Matrix_setElement_FP64(matrix, 5, 0, 0), GxB_OUTPUT_IS_READONLY);
    CHECK_EQUAL(GrB_transpose(matrix, NULL, NULL, matrix, GrB_DESC_T0), GxB_OUTPUT_IS_READONLY);

    // Later calls see a change to the lent values, and earlier results do not.
    GrB_Matrix copy = copy_of(matrix), transposed = new_matrix(GrB_FP64, 3, 2);
    for (int round = 0; round < 2; round++) {
        values[1] = 2 + 10 * round;
        OK(GrB_Matrix_reduce_FP64(&sum, NULL, GrB_PLUS_MONOID_FP64, matrix, NULL));
        OK(GrB_transpose(transposed, NULL, NULL, matrix, NULL));
        CHECK(sum == 4 + values[1] && element(transposed, 2, 0) == values[1] && element(copy, 0, 2) == 2);
    }

    void *array;
    GrB_Type type;
    uint64_t length, size;
    int handling;
    OK(GxB_unload_Matrix_into_Container(matrix, container, NULL));
    OK(GxB_Vector_unload(container->x, &array, &type, &length, &size, &handling, NULL));
    CHECK(array == values && type == GrB_FP64 && length == 3 && handling == GxB_IS_READONLY);
    OK(GxB_Vector_unload(container->i, &array, &type, &length, &size, &handling, NULL));
    CHECK(array == indices);
    OK(GxB_Vector_unload(container->p, &array, &type, &length, &size, &handling, NULL));
    CHECK_EQUAL(GxB_Vector_load(container->p, &array, type, 4, sizeof offsets, handling, NULL), GrB_INVALID_VALUE);
    OK(GrB_Matrix_free(&matrix));
    OK(GrB_Matrix_free(&copy));
    OK(GrB_Matrix_free(&transposed));
}

static void vector_round_trip(GxB_Container container) {
    GrB_Vector vector = new_vector(GrB_INT16, 1ull << 40);
    OK(GrB_Vector_setElement_INT16(vector, -3, 1ull << 39));
    void *array;
    GrB_Type type;
    uint64_t length, size;
    int handling;
    CHECK_EQUAL(GxB_Vector_unload(vector, &array, &type, &length, &size, &handling, NULL), GrB_INVALID_OBJECT);
    OK(GxB_unload_Vector_into_Container(vector, container, NULL));
    OK(GrB_Vector_size(&length, vector));
    CHECK(length == 0 && container->nrows == 1ull << 40 && container->ncols == 1);
    OK(GxB_load_Vector_from_Container(vector, container, NULL));
    CHECK(vector_element(vector, 1ull << 39) == -3);
    OK(GrB_Vector_free(&vector));
}

static void tuples_in_vectors(int number, int layout) {
    GrB_Matrix original = in_layout(sample(number), layout), rebuilt = copy_of(original);
    GrB_Vector rows = new_vector(GrB_BOOL, 2), cols = new_vector(GrB_BOOL, 0), values = new_vector(GrB_INT8, 99);
    OK(GxB_Matrix_extractTuples_Vector(rows, cols, values, original, NULL));
    CHECK(type_of(rows) == GrB_UINT32 && type_of(values) == GrB_FP64);
    CHECK_EQUAL(vector_entries_of(cols), entries_of(original));
    OK(GrB_Matrix_clear(rebuilt));
    OK(GxB_Matrix_build_Vector(rebuilt, rows, cols, values, GrB_PLUS_FP64, NULL));
    check_same(rebuilt, original);
    OK(GrB_Matrix_free(&original));
    OK(GrB_Matrix_free(&rebuilt));
    OK(GrB_Vector_free(&rows));
    OK(GrB_Vector_free(&cols));
    OK(GrB_Vector_free(&values));
}

// One vector gives the rows by its indices, and the columns by its values, which are cast.
static void lists_by_descriptor(int layout) {
    GrB_Vector list = new_vector(GrB_FP32, 6), shorter = new_vector(GrB_INT64, 6);
    OK(GrB_Vector_setElement_FP32(list, 3, 1));
    OK(GrB_Vector_setElement_FP32(list, 0, 4));
    GrB_Descriptor desc;
    OK(GrB_Descriptor_new(&desc));
    OK(GrB_Descriptor_set(desc, GxB_ROWINDEX_LIST, GxB_USE_INDICES));
    GrB_Matrix matrix = new_matrix(GrB_FP64, 6, 4);
    CHECK_EQUAL(GxB_Matrix_build_Vector(matrix, list, shorter, list, NULL, desc), GrB_INVALID_VALUE);
    OK(GxB_Matrix_build_Vector(matrix, vector_in_layout(list, layout), list, list, NULL, desc));
    CHECK(entries_of(matrix) == 2 && element(matrix, 1, 3) == 3 && element(matrix, 4, 0) == 0);

    GrB_Scalar seven;
    OK(GrB_Scalar_new(&seven, GrB_INT32));
    CHECK_EQUAL(GxB_Vector_build_Scalar_Vector(shorter, list, seven, NULL), GrB_EMPTY_OBJECT);
    OK(GrB_Scalar_setElement_INT32(seven, 7));
    OK(GxB_Vector_build_Scalar_Vector(shorter, list, seven, NULL));
    CHECK(vector_entries_of(shorter) == 2 && vector_element(shorter, 0) == 7 && vector_element(shorter, 3) == 7);
    OK(GrB_Scalar_free(&seven));
    OK(GrB_Descriptor_free(&desc));
    OK(GrB_Matrix_free(&matrix));
    OK(GrB_Vector_free(&list));
    OK(GrB_Vector_free(&shorter));
}

int main(void) {
    test_backend();
    OK(GrB_init(GrB_NONBLOCKING));
    OK(GxB_Global_Option_set(GxB_JIT_C_CONTROL, GxB_JIT_OFF));
    GxB_Container container;
    OK(GxB_Container_new(&container));
    for (int layout = 0; layout < LAYOUTS; layout++) {
        for (int number = 0; number < SAMPLES; number++) {
            test_case("sample %d in layout %d", number, layout);
            round_trip(number, layout, 32, container);
            round_trip(number, layout, 64, container);
            tuples_in_vectors(number, layout);
        }
        lists_by_descriptor(layout);
    }
    test_case("special cases");
    read_only(container);
    vector_round_trip(container);
    OK(GxB_Container_free(&container));
    CHECK(container == NULL);
    OK(GrB_finalize());
    return 0;
}
