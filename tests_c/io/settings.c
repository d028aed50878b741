// Descriptors, contexts, GrB_get and GrB_set, the older option calls, and printing.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

static int32_t descriptor_field(GrB_Descriptor desc, int field) {
    int32_t value, by_variadic_call;
    OK(GrB_Descriptor_get_INT32(desc, &value, field));
    OK(GxB_Desc_get(desc, field, &by_variadic_call));
    CHECK_EQUAL(by_variadic_call, value);
    return value;
}

static void descriptors(void) {
    GrB_Descriptor desc;
    OK(GrB_Descriptor_new(&desc));
    OK(GrB_Descriptor_set(desc, GrB_MASK, GrB_COMP));
    OK(GxB_Desc_set(desc, GrB_MASK, GrB_STRUCTURE));
    CHECK_EQUAL(descriptor_field(desc, GrB_MASK), GrB_COMP_STRUCTURE);
    OK(GrB_Descriptor_set_INT32(desc, GrB_DEFAULT, GrB_MASK));
    CHECK_EQUAL(descriptor_field(desc, GrB_MASK), GrB_DEFAULT);
    OK(GxB_Desc_set_INT32(desc, GxB_IMPORT, 1));
    CHECK_EQUAL(descriptor_field(desc, GxB_IMPORT), GxB_SECURE_IMPORT);

    const char *message;
    CHECK_EQUAL(GrB_Descriptor_set(desc, GrB_OUTP, GrB_TRAN), GrB_INVALID_VALUE);
    OK(GrB_Descriptor_error(&message, desc));
    CHECK(strstr(message, "GrB_OUTP"));
    CHECK_EQUAL(GrB_Descriptor_set(GrB_DESC_R, GrB_INP0, GrB_TRAN), GrB_INVALID_VALUE);
    CHECK_EQUAL(GrB_Descriptor_set(NULL, GrB_INP0, GrB_TRAN), GrB_INVALID_VALUE);
    CHECK_EQUAL(descriptor_field(GrB_DESC_RT1, GrB_INP1), GrB_TRAN);
    CHECK_EQUAL(descriptor_field(NULL, GrB_OUTP), GrB_DEFAULT);

    char name[GxB_MAX_NAME_LEN];
    OK(GrB_Descriptor_get_String(GrB_DESC_RSC, name, GrB_NAME));
    CHECK(strcmp(name, "GrB_DESC_RSC") == 0);
    OK(GrB_Descriptor_free(&desc));
    CHECK(desc == NULL);
}

static void matrix_fields(void) {
    GrB_Matrix matrix = sample(0), original = sample(0);
    for (int layout = 0; layout < LAYOUTS; layout++) {
        in_layout(matrix, layout);
        CHECK_EQUAL(field_of(matrix, GxB_FORMAT), layout / 4);
        CHECK_EQUAL(field_of(matrix, GxB_SPARSITY_CONTROL), 1 << layout % 4);
        CHECK_EQUAL(field_of(matrix, GxB_SPARSITY_STATUS), layout % 4 == 3 ? GxB_BITMAP : 1 << layout % 4);
        bool is_hyper;
        OK(GxB_Matrix_Option_get(matrix, GxB_IS_HYPER, &is_hyper));
        CHECK_EQUAL(is_hyper, layout % 4 == 0);
        check_same(matrix, original);
    }
    double real;
    OK(GxB_Matrix_Option_set(matrix, GxB_BITMAP_SWITCH, 0.75));
    OK(GxB_Matrix_Option_get(matrix, GxB_BITMAP_SWITCH, &real));
    CHECK(real == 0.75);
    OK(GxB_Matrix_Option_set(matrix, GxB_SPARSITY_CONTROL, GxB_SPARSE));

    OK(GrB_Matrix_set_INT32(matrix, 64, GxB_ROWINDEX_INTEGER_HINT));
    OK(GrB_Matrix_set_INT32(matrix, 32, GxB_OFFSET_INTEGER_HINT));
    CHECK_EQUAL(field_of(matrix, GxB_ROWINDEX_INTEGER_BITS), 64);
    CHECK_EQUAL(field_of(matrix, GxB_OFFSET_INTEGER_BITS), 32);
    CHECK_EQUAL(GrB_Matrix_set_INT32(matrix, 16, GxB_OFFSET_INTEGER_HINT), GrB_INVALID_VALUE);
    CHECK_EQUAL(GrB_Matrix_set_INT32(matrix, 7, GxB_FORMAT), GrB_INVALID_VALUE);
    CHECK_EQUAL(GrB_Matrix_set_INT32(matrix, 0, GxB_SPARSITY_STATUS), GrB_INVALID_VALUE);
    CHECK_EQUAL(field_of(matrix, GrB_EL_TYPE_CODE), GrB_FP64_CODE);

    char text[GxB_MAX_NAME_LEN];
    size_t size;
    OK(GrB_Matrix_set_String(matrix, "first", GrB_NAME));
    OK(GrB_Matrix_set_String(matrix, "second", GrB_NAME));
    OK(GrB_Matrix_get_String(matrix, text, GrB_NAME));
    OK(GrB_Matrix_get_SIZE(matrix, &size, GrB_NAME));
    CHECK(strcmp(text, "second") == 0 && size == sizeof "second");
    OK(GxB_Matrix_type_name(text, matrix));
    CHECK(strcmp(text, "double") == 0);
    OK(GxB_Matrix_memoryUsage(&size, matrix));
    CHECK(size > entries_of(matrix) * sizeof(double));

    GrB_Vector vector = new_vector(GrB_INT8, 5);
    OK(GrB_Vector_set_INT32(vector, GrB_ROWMAJOR, GrB_STORAGE_ORIENTATION_HINT));
    CHECK_EQUAL(field_of((GrB_Matrix)vector, GxB_FORMAT), GxB_BY_COL);
    CHECK_EQUAL(GxB_Vector_Option_set(vector, GxB_HYPER_SWITCH, 0.5), GrB_INVALID_VALUE);
    OK(GrB_Vector_free(&vector));
    OK(GrB_Matrix_free(&matrix));
    OK(GrB_Matrix_free(&original));
}

static void iso_field(void) {
    GrB_Matrix uniform = in_layout(sample(7), 1), varied = in_layout(sample(0), 1), original = sample(7);
    for (int iso = 0; iso <= 1; iso++) {
        OK(GrB_Matrix_set_INT32(uniform, iso, GxB_ISO));
        OK(GrB_Matrix_set_INT32(varied, iso, GxB_ISO));
        CHECK_EQUAL(field_of(uniform, GxB_ISO), iso);
        CHECK_EQUAL(field_of(varied, GxB_ISO), false);
        check_same(uniform, original);
    }
    OK(GrB_Matrix_free(&uniform));
    OK(GrB_Matrix_free(&varied));
    OK(GrB_Matrix_free(&original));
}

static void global_fields(void) {
    int version[3], threads;
    const char *text;
    OK(GxB_Global_Option_get(GxB_LIBRARY_VERSION, version));
    CHECK(GxB_VERSION(version[0], version[1], version[2]) == GxB_IMPLEMENTATION);
    OK(GxB_Global_Option_get(GxB_LIBRARY_DATE, &text));
    CHECK(strcmp(text, GxB_IMPLEMENTATION_DATE) == 0);
    OK(GxB_Global_Option_set(GxB_JIT_C_PREFACE, "// kept"));
    OK(GxB_Global_Option_get(GxB_JIT_C_PREFACE, &text));
    CHECK(strcmp(text, "// kept") == 0);

    double chunk, switches[GxB_NBITMAP_SWITCH] = {0.5, 0.25}, read_back[GxB_NBITMAP_SWITCH];
    OK(GxB_Global_Option_set(GxB_NTHREADS, 3));
    OK(GxB_Global_Option_set(GxB_CHUNK, 4096.0));
    OK(GxB_Global_Option_set(GxB_BITMAP_SWITCH, switches));
    OK(GxB_Context_get(GxB_CONTEXT_WORLD, GxB_NTHREADS, &threads));
    OK(GxB_Global_Option_get(GxB_CHUNK, &chunk));
    OK(GrB_Global_get_VOID(GrB_GLOBAL, read_back, GxB_BITMAP_SWITCH));
    CHECK(threads == 3 && chunk == 4096 && memcmp(switches, read_back, sizeof switches) == 0);
    OK(GxB_Global_Option_set(GxB_BITMAP_SWITCH, NULL));

    // A flag is one byte, so its neighbour must be left alone.
    bool flags[2] = {true, true};
    OK(GxB_Global_Option_get(GxB_PRINT_1BASED, flags));
    CHECK(!flags[0] && flags[1]);
    void *function;
    OK(GxB_Global_Option_get(GxB_FREE_FUNCTION, &function));
    CHECK(function == (void *)free);

    OK(GrB_Global_set_INT32(GrB_GLOBAL, GrB_COLMAJOR, GrB_STORAGE_ORIENTATION_HINT));
    GrB_Matrix matrix = new_matrix(GrB_BOOL, 3, 3);
    CHECK_EQUAL(field_of(matrix, GxB_FORMAT), GxB_BY_COL);
    OK(GxB_Global_Option_set(GxB_FORMAT, GxB_FORMAT_DEFAULT));
    OK(GrB_Matrix_free(&matrix));

    int32_t gpus;
    OK(GrB_Global_get_INT32(GrB_GLOBAL, &gpus, GxB_NGPUS_MAX));
    CHECK_EQUAL(GrB_Global_set_INT32(GrB_GLOBAL, gpus + 1, GxB_NGPUS), GrB_INVALID_VALUE);
    CHECK_EQUAL(GxB_Global_Option_set(12345, 1), GrB_INVALID_VALUE);
}

// Where the burble says that one operation ran.
static bool runs_on_cpu(void) {
    GrB_Matrix matrix = sample(6);
    test_log_begin();
    OK(GxB_Global_Option_set(GxB_BURBLE, true));
    OK(GrB_Matrix_apply(matrix, NULL, NULL, GrB_AINV_FP64, matrix, NULL));
    OK(GxB_Global_Option_set(GxB_BURBLE, false));
    const char *log = test_log_end();
    CHECK_THAT(strstr(log, "GrB_Matrix_apply"), "the burble shows no call: %s", log);
    OK(GrB_Matrix_free(&matrix));
    return strstr(log, "backend=cuda") == NULL && strstr(log, "backend=hip") == NULL;
}

static void *note_placement(void *on_cpu) {
    *(bool *)on_cpu = runs_on_cpu();
    return NULL;
}

static void contexts(TestBackend backend) {
    GxB_Context first, second;
    int32_t threads;
    OK(GxB_Context_new(&first));
    OK(GxB_Context_new(&second));
    OK(GxB_Context_set(first, GxB_NTHREADS, 0));
    OK(GxB_Context_get_INT(first, &threads, GxB_NTHREADS));
    CHECK_EQUAL(threads, 1);
    OK(GxB_Context_get_INT32(second, GxB_NTHREADS, &threads));
    CHECK_EQUAL(threads, 3);

    OK(GxB_Context_engage(first));
    CHECK_EQUAL(GxB_Context_disengage(second), GrB_INVALID_VALUE);
    if (is_lacuna()) {
        // No GPUs for this thread, while another keeps the world's.
        OK(GxB_Context_set_INT(first, 0, GxB_NGPUS));
        CHECK(runs_on_cpu());
        pthread_t other;
        bool other_on_cpu;
        OK(pthread_create(&other, NULL, note_placement, &other_on_cpu));
        OK(pthread_join(other, NULL));
        CHECK_EQUAL(other_on_cpu, backend == TEST_CPU);
    }
    OK(GxB_Context_disengage(first));
    if (is_lacuna()) CHECK_EQUAL(runs_on_cpu(), backend == TEST_CPU);
    OK(GxB_Context_free(&first));
    OK(GxB_Context_free(&second));
}

static char printed[1 << 14];

static int collect(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t used = strlen(printed);
    int length = vsnprintf(printed + used, sizeof printed - used, format, arguments);
    va_end(arguments);
    return length;
}

static void printing(void) {
    GrB_Matrix matrix = new_matrix(GrB_INT32, 20, 30);
    OK(GrB_Matrix_setElement_INT32(matrix, -77, 12, 25));
    OK(GrB_Matrix_wait(matrix, GrB_MATERIALIZE));
    OK(GxB_Global_Option_set(GxB_PRINTF, collect));
    OK(GxB_Matrix_fprint(matrix, "quiet", GxB_SILENT, NULL));
    CHECK(printed[0] == 0);
    OK(GxB_Matrix_fprint(matrix, "100%s", GxB_SUMMARY, NULL));
    CHECK(strstr(printed, "20x30 GraphBLAS int32_t matrix") && strstr(printed, "100%s, 1 entry"));
    CHECK(!strstr(printed, "(12,25)"));
    OK(GxB_Matrix_fprint(matrix, "A", GxB_COMPLETE, NULL));
    CHECK(strstr(printed, "(12,25)") && strstr(printed, "-77"));
    OK(GxB_Descriptor_fprint(GrB_DESC_RSC, "d", GxB_COMPLETE, NULL));
    CHECK(strstr(printed, "replace") && strstr(printed, "structural complement"));
    OK(GxB_Context_fprint(GxB_CONTEXT_WORLD, "world", GxB_COMPLETE, NULL));
    CHECK(strstr(printed, "Context.nthreads: 3"));
    OK(GxB_Global_Option_set(GxB_PRINTF, NULL));
    OK(GrB_Matrix_free(&matrix));
}

// A child saves what its parent computed, as a database does. SuiteSparse's child may not allocate.
static void forking(void) {
    GrB_Matrix matrix = sample(6);
    GxB_atfork_prepare();
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        GxB_atfork_child();
        void *blob;
        GrB_Index size;
        GrB_Matrix copy;
        OK(GxB_Matrix_serialize(&blob, &size, matrix, NULL));
        OK(GxB_Matrix_deserialize(&copy, NULL, blob, size, NULL));
        check_same(copy, matrix);
        _exit(0);
    }
    GxB_atfork_parent();
    int status;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
    OK(GrB_Matrix_free(&matrix));
}

static void check_initialized(bool expected) {
    int initialized, finalized;
    OK(GxB_initialized(&initialized));
    OK(GxB_finalized(&finalized));
    CHECK(initialized == expected && finalized != expected);
}

int main(void) {
    TestBackend backend = test_backend();
    check_initialized(false);
    OK(GrB_init(GrB_NONBLOCKING));
    check_initialized(true);
    OK(GxB_Global_Option_set(GxB_JIT_C_CONTROL, GxB_JIT_OFF));
    descriptors();
    matrix_fields();
    iso_field();
    global_fields();
    contexts(backend);
    printing();
    if (is_lacuna()) forking();
    OK(GrB_finalize());
    check_initialized(false);
    return 0;
}
