// The caller's allocators: every allocation is failed in turn, and arrays go back to the arena that they came from.
#include <stdatomic.h>

#include "packs.h"

// Each block is marked with its arena, so a block that reaches the wrong `free` is caught.
enum { MARK_BYTES = 16, ARENAS = 2 };
static atomic_long live[ARENAS], allowance = -1;

static void *allocate(int arena, size_t size) {
    if (allowance == 0) return NULL;
    if (allowance > 0) allowance--;
    char *block = test_alloc(size + MARK_BYTES, 1);
    memset(block, 'a' + arena, MARK_BYTES + size);
    live[arena]++;
    return block + MARK_BYTES;
}

static void release(int arena, void *data) {
    char *block = (char *)data - MARK_BYTES;
    CHECK_THAT(block[0] == 'a' + arena, "arena %d was given a block that is not its own", arena);
    block[0] = 0;
    live[arena]--;
    free(block);
}

static void *first_malloc(size_t size) { return allocate(0, size); }
static void first_free(void *data) { release(0, data); }
static void *second_malloc(size_t size) { return allocate(1, size); }
static void second_free(void *data) { release(1, data); }

// Repeats a call with one more allocation allowed each time. `unharmed` is checked after each failure.
static long failures;
#define UNTIL_IT_FITS(call, unharmed)          \
    for (long allowed = 0;; allowed++) {       \
        allowance = allowed;                   \
        GrB_Info info = (call);                \
        allowance = -1;                        \
        if (info == GrB_SUCCESS) break;        \
        CHECK_EQUAL(info, GrB_OUT_OF_MEMORY);  \
        failures++;                            \
        unharmed;                              \
    }

static void packing(GrB_Matrix matrix, GrB_Matrix original, int layout) {
    Arrays arrays;
    UNTIL_IT_FITS(unpack(matrix, layout, &arrays), (CHECK(!arrays.values), check_same(matrix, original)))
    // Two entries of a line change places, so that packing has to sort.
    if (arrays.indices && entries_of(original) > 1 && arrays.offsets[1] > 1) {
        GrB_Index index = arrays.indices[0];
        double *values = arrays.values, value = values[0];
        arrays.indices[0] = arrays.indices[1], arrays.indices[1] = index, arrays.jumbled = true;
        if (!arrays.iso) values[0] = values[1], values[1] = value;
    }
    UNTIL_IT_FITS(pack(matrix, layout, &arrays, NULL), CHECK(arrays.values && entries_of(matrix) == 0))
}

static void other_transfers(GrB_Matrix matrix, GrB_Matrix original) {
    void *array;
    GrB_Index size, length;
    GrB_Matrix copy;
    UNTIL_IT_FITS(GxB_Matrix_serialize(&array, &size, matrix, NULL), CHECK(!array))
    UNTIL_IT_FITS(GxB_Matrix_deserialize(&copy, NULL, array, size, NULL), CHECK(!copy))
    first_free(array);
    check_same(copy, original);

    GxB_Container container;
    GrB_Type type;
    int handling;
    UNTIL_IT_FITS(GxB_Container_new(&container), CHECK(!container))
    UNTIL_IT_FITS(GrB_Matrix_set_INT32(matrix, 64, GxB_OFFSET_INTEGER_HINT), check_same(matrix, original))
    UNTIL_IT_FITS(GxB_unload_Matrix_into_Container(matrix, container, NULL), check_same(matrix, original))
    UNTIL_IT_FITS(GxB_Vector_unload(container->x, &array, &type, &length, &size, &handling, NULL), CHECK(!array))
    UNTIL_IT_FITS(GxB_Vector_load(container->x, &array, type, length, size, handling, NULL), CHECK(array))
    UNTIL_IT_FITS(GxB_load_Matrix_from_Container(matrix, container, NULL), CHECK(entries_of(matrix) == 0))

    UNTIL_IT_FITS(GxB_Matrix_extractTuples_Vector(container->p, container->i, container->x, matrix, NULL), (void)0)
    OK(GrB_Matrix_clear(copy));
    UNTIL_IT_FITS(GxB_Matrix_build_Vector(copy, container->p, container->i, container->x, NULL, NULL), (void)0)
    check_same(copy, original);
    OK(GxB_Container_free(&container));
    OK(GrB_Matrix_free(&copy));
    UNTIL_IT_FITS(GrB_Matrix_set_INT32(matrix, false, GxB_ISO), check_same(matrix, original))
    UNTIL_IT_FITS(GrB_Matrix_set_INT32(matrix, GxB_BY_COL, GxB_FORMAT), check_same(matrix, original))
    UNTIL_IT_FITS(GxB_Matrix_set_arenas(&matrix, 0, 1), check_same(matrix, original))
}

static void copying_import(int format) {
    const GrB_Index first[] = {0, 2, 2, 3}, second[] = {2, 0, 1};
    const double values[] = {1, 2, 3};
    GrB_Matrix matrix;
    GrB_Index lengths[] = {format == GrB_COO_FORMAT ? 3 : 4, 3, 3}, out[3][4];
    UNTIL_IT_FITS(GrB_Matrix_import_FP64(&matrix, GrB_FP64, 3, 3, first, second, values, lengths[0], 3, 3, format),
                  CHECK(!matrix))
    lengths[0] = 4;
    UNTIL_IT_FITS(GrB_Matrix_export_FP64(out[0], out[1], (double *)out[2], &lengths[0], &lengths[1], &lengths[2],
                                         GrB_CSC_FORMAT, matrix),
                  CHECK(entries_of(matrix) == 3))
    CHECK_EQUAL(out[0][3], 3);
    OK(GrB_Matrix_free(&matrix));
}

static void arenas(void) {
    GrB_Matrix original = sample(0), matrix;
    CHECK_EQUAL(GxB_Matrix_dup_arena(&matrix, original, 0, 2), GrB_INVALID_VALUE);
    CHECK_EQUAL(GxB_arena_init(1, malloc, NULL, NULL, free), GrB_INVALID_VALUE);
    OK(GxB_Matrix_dup_arena(&matrix, original, 0, 1));
    CHECK(live[1] > 0 && field_of(matrix, GxB_ARENA_DATA) == 1);

    // Unpacking and packing go by the context's arena, whatever the matrix's is.
    Arrays arrays;
    OK(unpack(matrix, 1, &arrays));
    CHECK_EQUAL(live[1], 0);
    OK(pack(matrix, 1, &arrays, NULL));
    OK(GrB_Global_set_INT32(GrB_GLOBAL, 1, GxB_ARENA_DATA));
    OK(unpack(matrix, 1, &arrays));
    free_arrays(&arrays, second_free);
    GrB_Vector vector = new_vector(GrB_FP64, 4);
    OK(GrB_Global_set_INT32(GrB_GLOBAL, 0, GxB_ARENA_DATA));

    void *array;
    GrB_Type type;
    GrB_Index length, size;
    int handling;
    OK(GrB_Vector_assign_FP64(vector, NULL, NULL, 2, GrB_ALL, 4, NULL));
    OK(GxB_Vector_unload(vector, &array, &type, &length, &size, &handling, NULL));
    CHECK_EQUAL(handling, GrB_DEFAULT + 1);
    OK(GxB_Vector_load(vector, &array, type, length, size, handling, NULL));
    OK(GxB_Matrix_serialize_arena(&array, &size, original, 1, NULL));
    second_free(array);
    OK(GrB_Vector_free(&vector));
    OK(GrB_Matrix_free(&matrix));
    OK(GrB_Matrix_free(&original));
}

int main(void) {
    test_backend();
    OK(GxB_init(GrB_NONBLOCKING, first_malloc, NULL, NULL, first_free));
    OK(GxB_arena_init(1, second_malloc, NULL, NULL, second_free));
    for (int at = 0; at < SAMPLES * LAYOUTS; at++) {
        GrB_Matrix original = in_layout(sample(at / LAYOUTS), at % LAYOUTS);
        for (int layout = 0; layout < LAYOUTS; layout++) {
            if (layout % 4 == 3 && field_of(original, GxB_SPARSITY_STATUS) != GxB_FULL) continue;
            test_case("sample %d from layout %d to %d", at / LAYOUTS, at % LAYOUTS, layout);
            GrB_Matrix matrix = copy_of(original);
            packing(matrix, original, layout);
            other_transfers(matrix, original);
            check_same(matrix, original);
            OK(GrB_Matrix_free(&matrix));
        }
        OK(GrB_Matrix_free(&original));
        CHECK(live[0] == 0 && live[1] == 0);
    }
    for (int format = GrB_CSR_FORMAT; format <= GrB_COO_FORMAT; format++) copying_import(format);
    arenas();
    OK(GrB_finalize());
    CHECK(failures > 1000 && live[0] == 0 && live[1] == 0);
    return 0;
}
