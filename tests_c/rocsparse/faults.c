// Faults that libraries of this kind have shipped, each on an input whose answer was worked out on paper.
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "small.h"

static float *host_filled(size_t count, float value) {
    float *values = test_alloc(count, sizeof *values);
    for (size_t at = 0; at < count; at++) {
        values[at] = value;
    }
    return values;
}

static float *filled(size_t count, float value) {
    float *values = host_filled(count, value), *copy = upload(values, count * sizeof *values);
    free(values);
    return copy;
}

static void check_all(const float *array, size_t count, float value) {
    float *expected = host_filled(count, value);
    check_values(__FILE__, __LINE__, array, expected, count);
    free(expected);
}

static rocsparse_spmat_descr single(float value) {
    return sparse(1, 1, 1, 1, UPLOAD(int32_t, 0), UPLOAD(float, value));
}

static void layouts_and_padding(void) {
    float *c = filled(2, 0);
    Spmm by_row = layout_example(rocsparse_direction_row, c), by_column = layout_example(rocsparse_direction_column, c);
    run(&by_row);
    CHECK_VALUES(c, 14, 22);
    run(&by_column);
    CHECK_VALUES(c, 16, 20);
    OK(lacuna_bell_set_layout(by_column.a, lacuna_bell_layout_by_rows));
    run(&by_column);
    CHECK_VALUES(c, 10, 26);

    OK(rocsparse_bell_set_pointers(by_row.a, UPLOAD(int32_t, -1, 1), UPLOAD(float, NAN, NAN, NAN, NAN, 5, 6, 7, 8)));
    run(&by_row);
    CHECK_VALUES(c, 11, 15);
    // A column that is named twice counts twice.
    OK(rocsparse_bell_set_pointers(by_row.a, UPLOAD(int32_t, 1, 1), UPLOAD(float, 1, 2, 3, 4, 5, 6, 7, 8)));
    run(&by_row);
    CHECK_VALUES(c, 14, 22);
}

static void scaling(void) {
    float *c = filled(1, NAN);
    Spmm spmm = spmm_of(single(1), dense(1, 1, filled(1, 2)), dense(1, 1, c));
    run(&spmm);
    CHECK_VALUES(c, 2);

    const float zero = 0, two = 2;
    c = filled(1, 3);
    Spmm no_alpha = spmm_of(single(NAN), dense(1, 1, filled(1, INFINITY)), dense(1, 1, c));
    Spmm no_inner = spmm_of(sparse(1, 0, 1, 0, NULL, NULL), dense(0, 1, NULL), no_alpha.c);
    Spmm no_slots = spmm_of(sparse(1, 1, 1, 0, NULL, NULL), no_alpha.b, no_alpha.c);
    no_alpha.alpha = &zero;
    no_alpha.beta = no_inner.beta = no_slots.beta = &two;
    run(&no_alpha);
    CHECK_VALUES(c, 6);
    run(&no_inner);
    CHECK_VALUES(c, 12);
    run(&no_slots);
    CHECK_VALUES(c, 24);

    Spmm nothing = spmm_of(sparse(0, 0, 2, 0, NULL, NULL), dense(0, 0, NULL), dense(0, 0, NULL));
    run(&nothing);
}

static void grid_limits(void) {
    enum { BATCHES = 65536, COLUMNS = 70000 };
    float *c = filled(COLUMNS, NAN);
    Spmm spmm = spmm_of(single(2), dense(1, COLUMNS, filled(COLUMNS, 4)), dense(1, COLUMNS, c));
    run(&spmm);
    check_all(c, COLUMNS, 8);

    spmm = spmm_of(spmm.a, dense(1, 1, filled(BATCHES, 3)), dense(1, 1, c));
    OK(rocsparse_dnmat_set_strided_batch(spmm.b, BATCHES, 1));
    OK(rocsparse_dnmat_set_strided_batch(spmm.c, BATCHES, 1));
    run(&spmm);
    check_all(c, BATCHES, 6);
}

static void stale_data(void) {
    int32_t *indices = UPLOAD(int32_t, 1, 0);
    float *values = UPLOAD(float, 2, 3), *c = filled(2, 0);
    Spmm spmm = spmm_of(sparse(2, 2, 1, 1, indices, values), dense(2, 1, UPLOAD(float, 1, 10)), dense(2, 1, c));
    spmm.op_a = rocsparse_operation_transpose;
    run(&spmm);
    CHECK_VALUES(c, 30, 2);
    OK(lacuna_memcpy(values, (float[]){4, 5}, 2 * sizeof *values));
    run(&spmm);
    CHECK_VALUES(c, 50, 4);
    OK(lacuna_memcpy(indices, (int32_t[]){0, 0}, 2 * sizeof *indices));
    run(&spmm);
    CHECK_VALUES(c, 54, 0);
}

// Tensor cores in their usual single-precision modes drop the last 13 bits, or split a number and lose its last one.
static void every_bit_survives(void) {
    enum { SIDE = 16 };
    float identity[SIDE * SIDE], b[SIDE * SIDE], *c = filled(SIDE * SIDE, 0);
    for (int at = 0; at < SIDE * SIDE; at++) {
        identity[at] = at / SIDE == at % SIDE;
        b[at] = ldexpf(0xffffff - 4098 * at, at - 152);
    }
    Spmm spmm = spmm_of(sparse(SIDE, SIDE, SIDE, SIDE, UPLOAD(int32_t, 0), upload(identity, sizeof identity)),
                        dense(SIDE, SIDE, upload(b, sizeof b)), dense(SIDE, SIDE, c));
    run(&spmm);
    check_values(__FILE__, __LINE__, c, b, SIDE * SIDE);
}

// Products on one stream see each other's results, scalars in device mode included.
static void stream_order(void) {
    lacuna_stream stream;
    OK(lacuna_stream_create(&stream));
    float *x = filled(1, 3), *y = filled(1, NAN), *z = filled(1, NAN), alpha = 5;
    Spmm first = spmm_of(single(2), dense(1, 1, x), dense(1, 1, y)), second = spmm_of(first.a, first.c, dense(1, 1, z));
    first.alpha = &alpha;
    second.alpha = y;
    second.beta = filled(1, 0);
    OK(rocsparse_set_stream(first.handle, stream));
    OK(rocsparse_set_stream(second.handle, stream));
    OK(rocsparse_set_pointer_mode(second.handle, rocsparse_pointer_mode_device));
    run(&first);
    alpha = NAN;
    run(&second);
    OK(lacuna_stream_synchronize(stream));
    CHECK_VALUES(z, 30 * 2 * 30);
}

// B and C lie side by side in one array whose rows are 2^31 elements apart. Only the ends of it are touched.
static void offsets_beyond_32_bits(void) {
    const int64_t ld = (INT64_C(1) << 31) + 4;
    float *both;
    OK(lacuna_malloc((void **)&both, (ld + 2) * sizeof *both));
    OK(lacuna_memcpy(both, &(float){1}, sizeof *both));
    OK(lacuna_memcpy(both + ld, &(float){10}, sizeof *both));
    rocsparse_dnmat_descr b, c;
    OK(rocsparse_create_dnmat_descr(&b, 2, 1, ld, both, rocsparse_datatype_f32_r, rocsparse_order_row));
    OK(rocsparse_create_dnmat_descr(&c, 2, 1, ld, both + 1, rocsparse_datatype_f32_r, rocsparse_order_row));
    Spmm spmm = spmm_of(sparse(2, 2, 2, 2, UPLOAD(int32_t, 0), UPLOAD(float, 1, 2, 3, 4)), b, c);
    run(&spmm);
    CHECK_VALUES(both, 1, 21);
    CHECK_VALUES(both + ld, 10, 43);
    OK(lacuna_free(both));
}

static void more_than_2_to_the_31_results(void) {
    const int64_t side = 46341;
    float *c;
    OK(lacuna_malloc((void **)&c, side * side * sizeof *c));
    int32_t *zeros = (int32_t *)filled(side, 0);
    Spmm spmm =
        spmm_of(sparse(side, 1, 1, 1, zeros, filled(side, 1)), dense(1, side, filled(side, 1)), dense(side, side, c));
    run(&spmm);
    for (int64_t row = 0; row < side; row += (side - 1) / 4) {
        check_all(c + row * side, side, 1);
    }
    OK(lacuna_free(c));
}

static void forked_child(void) {
    const Settings parallel = {.type = F64, .block = 8, .m = 512, .k = 256, .n = 64, .slots = 16, .alpha = 1};
    Random random = random_from_seed(1);
    check_product(&parallel, &random);
    const pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        check_product(&parallel, &random);
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    CHECK_EQUAL(status, 0);
}

int main(void) {
    const TestBackend backend = test_backend();
    layouts_and_padding();
    scaling();
    stale_data();
    every_bit_survives();
    stream_order();
    if (test_under_sanitizer()) {
        return 0;
    }
    grid_limits();
    // The emulator would fill such arrays with poison, and a host may not have the memory for the second.
    if (backend != TEST_HIP) {
        offsets_beyond_32_bits();
    }
    if (backend == TEST_CUDA) {
        more_than_2_to_the_31_results();
    }
    if (backend == TEST_CPU) {
        forked_child();
    }
    return 0;
}
