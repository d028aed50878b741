#include "small.h"

#include <stdlib.h>

void check_values(const char *file, int line, const float *array, const float *expected, size_t count) {
    float *found = test_alloc(count, sizeof *found);
    OK(lacuna_memcpy(found, array, count * sizeof *found));
    for (size_t at = 0; at < count; at++) {
        if (found[at] != expected[at]) {
            test_fail(file, line, "value %zu is %.9g, not %.9g", at, found[at], expected[at]);
        }
    }
    free(found);
}

rocsparse_spmat_descr sparse(int64_t rows, int64_t cols, int64_t block, int64_t ell_cols, int32_t *indices,
                             float *values) {
    rocsparse_spmat_descr descr;
    OK(rocsparse_create_bell_descr(&descr, rows, cols, rocsparse_direction_row, block, ell_cols, indices, values,
                                   rocsparse_indextype_i32, rocsparse_index_base_zero, rocsparse_datatype_f32_r));
    return descr;
}

rocsparse_dnmat_descr dense(int64_t rows, int64_t cols, float *values) {
    rocsparse_dnmat_descr descr;
    const int64_t ld = cols > 0 ? cols : 1;
    OK(rocsparse_create_dnmat_descr(&descr, rows, cols, ld, values, rocsparse_datatype_f32_r, rocsparse_order_row));
    return descr;
}

Spmm spmm_of(rocsparse_spmat_descr a, rocsparse_dnmat_descr b, rocsparse_dnmat_descr c) {
    static const float one = 1, zero = 0;
    Spmm spmm = {.alpha = &one, .beta = &zero, .a = a, .b = b, .c = c, .type = rocsparse_datatype_f32_r};
    spmm.op_a = spmm.op_b = rocsparse_operation_none;
    OK(rocsparse_create_handle(&spmm.handle));
    return spmm;
}

rocsparse_status run_stage(const Spmm *s, rocsparse_spmm_stage stage, size_t *bytes) {
    return rocsparse_spmm(s->handle, s->op_a, s->op_b, s->alpha, s->a, s->b, s->beta, s->c, s->type, s->algorithm,
                          stage, bytes, s->buffer);
}

void run(Spmm *spmm) {
    if (!spmm->buffer) {
        size_t bytes;
        OK(run_stage(spmm, rocsparse_spmm_stage_buffer_size, &bytes));
        OK(lacuna_malloc(&spmm->buffer, bytes));
        OK(run_stage(spmm, rocsparse_spmm_stage_preprocess, NULL));
    }
    OK(run_stage(spmm, rocsparse_spmm_stage_compute, NULL));
}

Spmm layout_example(rocsparse_direction direction, float *c) {
    rocsparse_spmat_descr a;
    OK(rocsparse_create_bell_descr(&a, 2, 4, direction, 2, 4, UPLOAD(int32_t, 0, 1),
                                   UPLOAD(float, 1, 2, 3, 4, 5, 6, 7, 8), rocsparse_indextype_i32,
                                   rocsparse_index_base_zero, rocsparse_datatype_f32_r));
    return spmm_of(a, dense(4, 1, UPLOAD(float, 1, 1, 1, 1)), dense(2, 1, c));
}
