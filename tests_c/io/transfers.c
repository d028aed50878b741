// Pack and unpack, and both kinds of import and export.
#include "packs.h"

enum { HYPER_BY_ROW, SPARSE_BY_ROW, BITMAP_BY_ROW, FULL_BY_ROW };

// Reads the arrays as the user guide defines them, without the library's help.
static void check_arrays(const Arrays *a, int layout, GrB_Matrix expected) {
    GrB_Index rows, cols, found = 0;
    OK(GrB_Matrix_nrows(&rows, expected));
    OK(GrB_Matrix_ncols(&cols, expected));
    bool by_col = layout >= 4, is_sparse = layout % 4 < 2;
    GrB_Index lines = layout % 4 == 0 ? a->count : by_col ? cols : rows, length = by_col ? rows : cols;
    for (GrB_Index line = 0; line < lines; line++) {
        GrB_Index start = is_sparse ? a->offsets[line] : line * length;
        GrB_Index end = is_sparse ? a->offsets[line + 1] : start + length;
        for (GrB_Index slot = start; slot < end; slot++) {
            if (a->present && !a->present[slot]) continue;
            GrB_Index major = a->list ? a->list[line] : line, minor = is_sparse ? a->indices[slot] : slot - start;
            CHECK(!is_sparse || slot == start || a->indices[slot - 1] < minor);
            double value = ((double *)a->values)[a->iso ? 0 : slot];
            CHECK(value == (by_col ? element(expected, minor, major) : element(expected, major, minor)));
            found++;
        }
    }
    CHECK_EQUAL(found, entries_of(expected));
}

static void round_trip(GrB_Matrix original, int from, int to) {
    GrB_Matrix matrix = in_layout(copy_of(original), from);
    GrB_Index rows, cols;
    OK(GrB_Matrix_nrows(&rows, original));
    OK(GrB_Matrix_ncols(&cols, original));
    Arrays arrays;
    if (to % 4 == FULL_BY_ROW && entries_of(original) < rows * cols) {
        CHECK_EQUAL(unpack(matrix, to, &arrays), GrB_INVALID_VALUE);
    } else {
        OK(unpack(matrix, to, &arrays));
        CHECK_EQUAL(entries_of(matrix), 0);
        check_arrays(&arrays, to, original);
        Arrays before = arrays;
        OK(pack(matrix, to, &arrays, NULL));
        CHECK(!arrays.offsets && !arrays.list && !arrays.indices && !arrays.present && !arrays.values);
        if (rows > 1 && cols > 1) {
            CHECK_EQUAL(field_of(matrix, GxB_SPARSITY_STATUS), 1 << to % 4);
            // Nothing is copied on the way in or out.
            OK(unpack(matrix, to, &arrays));
            CHECK(arrays.offsets == before.offsets && arrays.list == before.list && arrays.indices == before.indices);
            CHECK(arrays.present == before.present && arrays.values == before.values);
            OK(pack(matrix, to, &arrays, NULL));
        }
    }
    check_same(matrix, original);
    OK(GrB_Matrix_free(&matrix));
}

static void copying_round_trip(GrB_Matrix original, int format) {
    GrB_Index rows, cols, lengths[3];
    OK(GrB_Matrix_nrows(&rows, original));
    OK(GrB_Matrix_ncols(&cols, original));
    OK(GrB_Matrix_exportSize(&lengths[0], &lengths[1], &lengths[2], format, original));
    GrB_Index *first = test_alloc(lengths[0] + 1, 8), *second = test_alloc(lengths[1] + 1, 8);
    double *values = test_alloc(lengths[2] + 1, 8);
    if (lengths[1] > 0) {
        GrB_Index too_few = lengths[1] - 1;
        CHECK_EQUAL(GrB_Matrix_export_FP64(first, second, values, &lengths[0], &too_few, &lengths[2], format, original),
                    GrB_INSUFFICIENT_SPACE);
    }
    OK(GrB_Matrix_export_FP64(first, second, values, &lengths[0], &lengths[1], &lengths[2], format, original));
    if (format != GrB_COO_FORMAT) {
        check_arrays(&(Arrays){.offsets = first, .indices = second, .values = values}, 1 + 4 * format, original);
    }
    GrB_Matrix copy;
    OK(GrB_Matrix_import_FP64(&copy, GrB_FP64, rows, cols, first, second, values, lengths[0], lengths[1], lengths[2],
                              format));
    // The matrix has arrays of its own.
    memset(values, 0, lengths[2] * 8);
    free(first), free(second), free(values);
    check_same(copy, original);
    OK(GrB_Matrix_free(&copy));
}

// Long enough for several tasks, as one line or as many.
static void jumbled(GrB_Index lines) {
    enum { ENTRIES = 200000 };
    GrB_Index length = ENTRIES / lines;
    Arrays a = {.jumbled = true};
    a.offsets = test_alloc(a.offsets_size = (lines + 1) * 8, 1);
    a.indices = test_alloc(a.indices_size = ENTRIES * 8, 1);
    a.values = test_alloc(a.values_size = ENTRIES * 8, 1);
    for (GrB_Index slot = 0; slot < ENTRIES; slot++) {
        a.offsets[slot / length + 1] = slot + 1;
        a.indices[slot] = slot * 7919 % length;
        ((double *)a.values)[slot] = (double)(slot / length * length + a.indices[slot]);
    }
    GrB_Matrix matrix = new_matrix(GrB_FP64, lines, length);
    OK(pack(matrix, SPARSE_BY_ROW, &a, NULL));
    OK(unpack(matrix, SPARSE_BY_ROW, &a));
    for (GrB_Index slot = 0; slot < ENTRIES; slot++) {
        CHECK(a.indices[slot] == slot % length && ((double *)a.values)[slot] == (double)slot);
    }
    free_arrays(&a, free);
    OK(GrB_Matrix_free(&matrix));
}

static void vectors(void) {
    GrB_Index *indices = OWNED(((GrB_Index[]){8, 2, 5})), sizes[2], count, length;
    void *values = OWNED(((double[]){80, 20, 50}));
    GrB_Vector vector;
    OK(GxB_Vector_import_CSC(&vector, GrB_FP64, 9, &indices, &values, 24, 24, false, 3, true, NULL));
    CHECK(!indices && !values && vector_element(vector, 2) == 20 && vector_element(vector, 8) == 80);

    int8_t *present;
    bool iso;
    OK(GxB_Vector_unpack_Bitmap(vector, &present, &values, &sizes[0], &sizes[1], &iso, &count, NULL));
    CHECK(count == 3 && present[5] == 1 && present[6] == 0 && ((double *)values)[5] == 50);
    OK(GxB_Vector_pack_Bitmap(vector, &present, &values, sizes[0], sizes[1], iso, count, NULL));

    // With no variable for it, an iso value is written out for every entry.
    GrB_Type type;
    OK(GrB_Vector_assign_FP64(vector, NULL, NULL, 4, GrB_ALL, 9, NULL));
    OK(GxB_Vector_export_Full(&vector, &type, &length, &values, &sizes[1], NULL, NULL));
    CHECK(!vector && type == GrB_FP64 && length == 9 && sizes[1] >= 72 && ((double *)values)[8] == 4);
    free(values);
}

// Three rows of a 4 by 5 matrix, or a bitmap of it, with one fault each.
static void refuse(const char *fault, int layout, GrB_Info expected, GrB_Descriptor desc) {
    test_case("%s", fault);
    static const GrB_Index OFFSETS[] = {0, 2, 3, 5, 5}, LIST[] = {0, 1, 3}, INDICES[] = {1, 4, 0, 2, 3};
    Arrays a = {OWNED(OFFSETS), OWNED(LIST), OWNED(INDICES), test_alloc(20, 1), test_alloc(20, 8),
                sizeof OFFSETS, sizeof LIST, sizeof INDICES, 20, 160, .count = layout == HYPER_BY_ROW ? 3 : 0};
#define FAULT(name, change) \
    if (strcmp(fault, name) == 0) change
    FAULT("first offset", a.offsets[0] = 1);
    FAULT("falling offsets", a.offsets[1] = 1000000);
    FAULT("huge count", a.offsets[4] = UINT64_MAX);
    FAULT("index out of range", a.indices[1] = 5);
    FAULT("negative index", a.indices[2] = (GrB_Index)-1);
    FAULT("duplicate", (a.indices[3] = 3, a.jumbled = true));
    FAULT("unsorted", (a.indices[0] = 4, a.indices[1] = 1));
    FAULT("list out of order", a.list[1] = 0);
    FAULT("list out of range", a.list[2] = 4);
    FAULT("too many lines", a.count = UINT64_MAX);
    FAULT("short offsets", a.offsets_size = 32);
    FAULT("short values", a.values_size = 39);
    FAULT("bitmap byte", a.present[19] = 2);
    FAULT("bitmap count", a.count = 1);
    FAULT("short bitmap", a.present_size = 19);
    Arrays given = a;
    GrB_Matrix matrix = new_matrix(GrB_FP64, 4, 5);
    OK(GrB_Matrix_setElement_FP64(matrix, 6, 3, 3));
    CHECK_EQUAL(pack(matrix, layout, &a, desc), expected);
    CHECK(a.offsets == given.offsets && a.list == given.list && a.indices == given.indices);
    CHECK(a.present == given.present && a.values == given.values);
    CHECK(entries_of(matrix) == 1 && element(matrix, 3, 3) == 6);
    free_arrays(&a, free);
    OK(GrB_Matrix_free(&matrix));
}

static void malformed_arrays(void) {
    const char *contents[] = {"first offset", "falling offsets", "index out of range", "negative index", "duplicate"};
    for (size_t at = 0; at < COUNT_OF(contents); at++) {
        refuse(contents[at], HYPER_BY_ROW, GrB_INVALID_OBJECT, NULL);
        refuse(contents[at], SPARSE_BY_ROW, GrB_INVALID_OBJECT, NULL);
    }
    refuse("list out of order", HYPER_BY_ROW, GrB_INVALID_OBJECT, NULL);
    refuse("list out of range", HYPER_BY_ROW, GrB_INVALID_OBJECT, NULL);
    refuse("too many lines", HYPER_BY_ROW, GrB_INVALID_VALUE, NULL);
    refuse("huge count", SPARSE_BY_ROW, GrB_INVALID_VALUE, NULL);
    refuse("short offsets", SPARSE_BY_ROW, GrB_INVALID_VALUE, NULL);
    refuse("short values", SPARSE_BY_ROW, GrB_INVALID_VALUE, NULL);
    refuse("short values", FULL_BY_ROW, GrB_INVALID_VALUE, NULL);
    refuse("bitmap byte", BITMAP_BY_ROW, GrB_INVALID_OBJECT, NULL);
    refuse("short bitmap", BITMAP_BY_ROW, GrB_INVALID_VALUE, NULL);

    GrB_Descriptor secure;
    OK(GrB_Descriptor_new(&secure));
    OK(GrB_Descriptor_set(secure, GxB_IMPORT, GxB_SECURE_IMPORT));
    refuse("unsorted", SPARSE_BY_ROW, GrB_INVALID_OBJECT, secure);
    refuse("bitmap count", BITMAP_BY_ROW, GrB_INVALID_OBJECT, secure);
    OK(GrB_Descriptor_free(&secure));
}

static void huge_dimensions(void) {
    GrB_Matrix matrix = new_matrix(GrB_FP64, GxB_INDEX_MAX, GxB_INDEX_MAX);
    OK(GrB_Matrix_setElement_FP64(matrix, 2, GrB_INDEX_MAX, 7));
    Arrays arrays;
    CHECK_EQUAL(unpack(matrix, SPARSE_BY_ROW, &arrays), GrB_OUT_OF_MEMORY);
    CHECK_EQUAL(unpack(matrix, BITMAP_BY_ROW, &arrays), GrB_OUT_OF_MEMORY);
    OK(unpack(matrix, HYPER_BY_ROW, &arrays));
    CHECK(arrays.count == 1 && arrays.list[0] == GrB_INDEX_MAX && arrays.indices[0] == 7);
    OK(pack(matrix, HYPER_BY_ROW, &arrays, NULL));
    CHECK(element(matrix, GrB_INDEX_MAX, 7) == 2);
    OK(GrB_Matrix_free(&matrix));
}

int main(void) {
    test_backend();
    OK(GrB_init(GrB_NONBLOCKING));
    OK(GxB_Global_Option_set(GxB_JIT_C_CONTROL, GxB_JIT_OFF));
    OK(GxB_Global_Option_set(GxB_NTHREADS, 4));
    for (int number = 0; number < SAMPLES; number++) {
        for (int from = 0; from < LAYOUTS; from++) {
            GrB_Matrix original = sample(number);
            for (int to = 0; to < LAYOUTS; to++) {
                test_case("sample %d from layout %d to %d", number, from, to);
                round_trip(original, from, to);
            }
            for (int format = GrB_CSR_FORMAT; format <= GrB_COO_FORMAT; format++) {
                test_case("sample %d from layout %d to format %d", number, from, format);
                copying_round_trip(in_layout(original, from), format);
            }
            OK(GrB_Matrix_free(&original));
        }
    }
    test_case("special cases");
    jumbled(1);
    jumbled(2000);
    vectors();
    if (is_lacuna()) {
        huge_dimensions();
        malformed_arrays();
    }
    OK(GrB_finalize());
    return 0;
}
