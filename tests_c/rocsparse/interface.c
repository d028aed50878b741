// Handles and descriptors give back what they were given, and bad input is refused with a status and a message.
#include <string.h>

#include "small.h"

#define REFUSED(call, status, word)                                                                                    \
    (CHECK_EQUAL(call, rocsparse_status_##status),                                                                     \
     CHECK_THAT(strstr(lacuna_last_error(), word), "no \"%s\" in \"%s\"", word, lacuna_last_error()))

static void handles(void) {
    rocsparse_handle handle;
    REFUSED(rocsparse_create_handle(NULL), invalid_pointer, "handle");
    REFUSED(rocsparse_destroy_handle(NULL), invalid_handle, "handle");
    OK(rocsparse_create_handle(&handle));

    rocsparse_pointer_mode mode;
    OK(rocsparse_get_pointer_mode(handle, &mode));
    CHECK_EQUAL(mode, rocsparse_pointer_mode_host);
    OK(rocsparse_set_pointer_mode(handle, rocsparse_pointer_mode_device));
    REFUSED(rocsparse_set_pointer_mode(handle, 2), invalid_value, "pointer_mode");
    OK(rocsparse_get_pointer_mode(handle, &mode));
    CHECK_EQUAL(mode, rocsparse_pointer_mode_device);
    REFUSED(rocsparse_get_pointer_mode(handle, NULL), invalid_pointer, "pointer_mode");

    lacuna_stream created;
    hipStream_t stream;
    OK(rocsparse_get_stream(handle, &stream));
    CHECK(stream == NULL);
    OK(lacuna_stream_create(&created));
    OK(rocsparse_set_stream(handle, created));
    OK(rocsparse_get_stream(handle, &stream));
    CHECK(stream == created);
    REFUSED(rocsparse_set_stream(NULL, created), invalid_handle, "handle");

    char revision[64];
    OK(rocsparse_get_git_rev(handle, revision));
    CHECK(strcmp(revision, "lacuna") == 0);
    CHECK(strcmp(rocsparse_get_status_name(rocsparse_status_invalid_size), "rocsparse_status_invalid_size") == 0);
    CHECK(strstr(rocsparse_get_status_description(rocsparse_status_zero_pivot), "pivot"));
    CHECK(strstr(rocsparse_get_status_name(-1), "Unrecognized"));
    OK(rocsparse_destroy_handle(handle));
}

static void sparse_descriptors(void) {
    const int64_t indices[2] = {0};
    const double values[12] = {0};
    rocsparse_const_spmat_descr descr;
    const rocsparse_direction by_column = rocsparse_direction_column;
    const rocsparse_indextype i64 = rocsparse_indextype_i64;
    const rocsparse_index_base one = rocsparse_index_base_one;
    const rocsparse_datatype f64 = rocsparse_datatype_f64_r;
#define CREATE(...) rocsparse_create_const_bell_descr(&descr, __VA_ARGS__)
    REFUSED(CREATE(-1, 9, by_column, 2, 4, indices, values, i64, one, f64), invalid_size, "rows");
    REFUSED(CREATE(3, -1, by_column, 2, 4, indices, values, i64, one, f64), invalid_size, "cols");
    REFUSED(CREATE(3, 9, 2, 2, 4, indices, values, i64, one, f64), invalid_value, "ell_block_dir");
    REFUSED(CREATE(3, 9, by_column, 0, 4, indices, values, i64, one, f64), invalid_size, "ell_block_dim");
    REFUSED(CREATE(3, 9, by_column, 2, 12, indices, values, i64, one, f64), invalid_size, "ell_cols");
    REFUSED(CREATE(3, 9, by_column, 2, 4, NULL, values, i64, one, f64), invalid_pointer, "ell_col_ind");
    REFUSED(CREATE(3, 9, by_column, 2, 4, indices, NULL, i64, one, f64), invalid_pointer, "ell_val");
    REFUSED(CREATE(3, 9, by_column, 2, 4, indices, values, 0, one, f64), invalid_value, "idx_type");
    REFUSED(CREATE(3, 9, by_column, 2, 4, indices, values, i64, 2, f64), invalid_value, "idx_base");
    REFUSED(CREATE(3, 9, by_column, 2, 4, indices, values, i64, one, 153), invalid_value, "data_type");
    CHECK(descr == NULL);
    OK(CREATE(3, 9, by_column, 2, 4, indices, values, i64, one, f64));

    int64_t rows, cols, block, ell_cols, nnz;
    const void *found_indices, *found_values;
    rocsparse_direction direction;
    rocsparse_indextype index_type;
    rocsparse_index_base base;
    rocsparse_datatype type;
    rocsparse_format format;
    OK(rocsparse_const_bell_get(descr, &rows, &cols, &direction, &block, &ell_cols, &found_indices, &found_values,
                                &index_type, &base, &type));
    CHECK(rows == 3 && cols == 9 && block == 2 && ell_cols == 4 && found_indices == indices && found_values == values);
    CHECK(direction == by_column && index_type == i64 && base == one && type == f64);
    OK(rocsparse_spmat_get_size(descr, &cols, &rows, &nnz));
    CHECK(cols == 3 && rows == 9 && nnz == 12);
    REFUSED(rocsparse_spmat_get_size(descr, &rows, NULL, &nnz), invalid_pointer, "cols");
    OK(rocsparse_spmat_get_format(descr, &format));
    CHECK_EQUAL(format, rocsparse_format_bell);
    OK(rocsparse_destroy_spmat_descr(descr));
    REFUSED(rocsparse_destroy_spmat_descr(NULL), invalid_pointer, "descr");
}

static void sparse_setters(void) {
    int32_t index = 0;
    float first = 0, second = 0;
    const rocsparse_spmat_descr descr = sparse(1, 1, 1, 1, &index, &first);
    void *values;
    OK(rocsparse_spmat_set_values(descr, &second));
    REFUSED(rocsparse_spmat_set_values(descr, NULL), invalid_pointer, "values");
    OK(rocsparse_spmat_get_values(descr, &values));
    CHECK(values == &second);
    REFUSED(rocsparse_spmat_set_nnz(descr, 3), invalid_value, "nnz");
    REFUSED(lacuna_bell_set_layout(descr, 3), invalid_value, "layout");

    rocsparse_int batches;
    OK(rocsparse_spmat_set_strided_batch(descr, 5));
    REFUSED(rocsparse_spmat_set_strided_batch(descr, 0), invalid_value, "batch_count");
    OK(rocsparse_spmat_get_strided_batch(descr, &batches));
    CHECK_EQUAL(batches, 5);

    rocsparse_fill_mode fill = rocsparse_fill_mode_upper;
    OK(rocsparse_spmat_set_attribute(descr, rocsparse_spmat_fill_mode, &fill, sizeof fill));
    fill = 2;
    REFUSED(rocsparse_spmat_set_attribute(descr, rocsparse_spmat_fill_mode, &fill, sizeof fill), invalid_value, "fill");
    REFUSED(rocsparse_spmat_get_attribute(descr, rocsparse_spmat_fill_mode, &fill, 1), invalid_size, "data_size");
    REFUSED(rocsparse_spmat_get_attribute(descr, 4, &fill, sizeof fill), invalid_value, "attribute");
    OK(rocsparse_spmat_get_attribute(descr, rocsparse_spmat_fill_mode, &fill, sizeof fill));
    CHECK_EQUAL(fill, rocsparse_fill_mode_upper);
}

static void dense_descriptors(void) {
    float first[1], second[1];
    rocsparse_dnmat_descr descr;
    rocsparse_datatype type = rocsparse_datatype_f32_r;
    rocsparse_order order = rocsparse_order_column;
    REFUSED(rocsparse_create_dnmat_descr(NULL, 3, 2, 4, first, type, order), invalid_pointer, "descr");
    REFUSED(rocsparse_create_dnmat_descr(&descr, -3, 2, 4, first, type, order), invalid_size, "rows");
    REFUSED(rocsparse_create_dnmat_descr(&descr, 3, 2, 2, first, type, order), invalid_size, "ld");
    REFUSED(rocsparse_create_dnmat_descr(&descr, 3, 2, 4, NULL, type, order), invalid_pointer, "values");
    REFUSED(rocsparse_create_dnmat_descr(&descr, 3, 2, 4, first, type, 2), invalid_value, "order");
    OK(rocsparse_create_dnmat_descr(&descr, 3, 2, 4, first, type, order));
    OK(rocsparse_dnmat_set_values(descr, second));
    OK(rocsparse_dnmat_set_strided_batch(descr, 6, 9));
    REFUSED(rocsparse_dnmat_set_strided_batch(descr, 2, 7), invalid_value, "batch_stride");
    REFUSED(rocsparse_dnmat_set_strided_batch(descr, 1, -1), invalid_value, "batch_stride");

    int64_t rows, cols, ld, stride;
    rocsparse_int batches;
    void *values;
    type = rocsparse_datatype_i8_r;
    order = rocsparse_order_row;
    OK(rocsparse_dnmat_get(descr, &rows, &cols, &ld, &values, &type, &order));
    CHECK(rows == 3 && cols == 2 && ld == 4 && values == second);
    CHECK(type == rocsparse_datatype_f32_r && order == rocsparse_order_column);
    OK(rocsparse_dnmat_get_strided_batch(descr, &batches, &stride));
    CHECK(batches == 6 && stride == 9);
    REFUSED(rocsparse_destroy_spmat_descr((rocsparse_spmat_descr)descr), not_initialized, "descr");
    OK(rocsparse_destroy_dnmat_descr(descr));
}

static void bad_products(TestBackend backend) {
    float *c = UPLOAD(float, -1, -1), host[4] = {0};
    Spmm good = layout_example(rocsparse_direction_row, c), bad;
    size_t bytes;
#define WITH(field, value) (bad = good, bad.field = (value), run_stage(&bad, rocsparse_spmm_stage_compute, &bytes))
    REFUSED(WITH(handle, NULL), invalid_handle, "handle");
    REFUSED(WITH(handle, (rocsparse_handle)good.a), invalid_handle, "handle");
    REFUSED(WITH(op_a, 0), invalid_value, "trans_A");
    REFUSED(WITH(op_b, 114), invalid_value, "trans_B");
    REFUSED(WITH(alpha, NULL), invalid_pointer, "alpha");
    REFUSED(WITH(beta, NULL), invalid_pointer, "beta");
    REFUSED(WITH(a, NULL), invalid_pointer, "mat_A");
    REFUSED(WITH(b, NULL), invalid_pointer, "mat_B");
    REFUSED(WITH(c, NULL), invalid_pointer, "mat_C");
    REFUSED(WITH(type, 0), invalid_value, "compute_type");
    REFUSED(WITH(type, rocsparse_datatype_f64_r), not_implemented, "compute type");
    REFUSED(WITH(algorithm, rocsparse_spmm_alg_csr), invalid_value, "alg");
    REFUSED(run_stage(&good, 0, &bytes), invalid_value, "stage");
    REFUSED(run_stage(&good, rocsparse_spmm_stage_buffer_size, NULL), invalid_pointer, "buffer_size");

    REFUSED(WITH(op_a, rocsparse_operation_transpose), invalid_size, "op(A) is 4 by 2");
    REFUSED(WITH(b, dense(3, 1, c)), invalid_size, "op(B) is 3 by 1");
    REFUSED(WITH(c, dense(2, 2, c)), invalid_size, "C of 2 by 2");
    REFUSED(WITH(a, sparse(2, 4, 2, 3, (int32_t *)c, c)), invalid_size, "ell_cols");
    REFUSED(WITH(b, dense(4, 1, c)), invalid_pointer, "same array");
    REFUSED(WITH(b, dense(4, 1, (float *)((char *)c + 1))), invalid_pointer, "aligned");

    rocsparse_dnmat_descr batched = dense(4, 1, c), vast;
    OK(rocsparse_dnmat_set_strided_batch(batched, 2, 4));
    REFUSED(WITH(b, batched), invalid_value, "batches");
    OK(rocsparse_create_dnmat_descr(&vast, 4, 1, INT64_MAX, c, rocsparse_datatype_f32_r, rocsparse_order_row));
    REFUSED(WITH(b, vast), invalid_size, "larger than any array");
    rocsparse_spmat_descr symmetric = layout_example(rocsparse_direction_row, c).a;
    const rocsparse_matrix_type type = rocsparse_matrix_type_symmetric;
    OK(rocsparse_spmat_set_attribute(symmetric, rocsparse_spmat_matrix_type, &type, sizeof type));
    REFUSED(WITH(a, symmetric), not_implemented, "general");

    if (backend != TEST_CPU) {
        REFUSED(WITH(b, dense(4, 1, host)), invalid_pointer, "B is in plain host memory");
        REFUSED(WITH(alpha, c), invalid_pointer, "pointer mode");
        OK(rocsparse_set_pointer_mode(good.handle, rocsparse_pointer_mode_device));
        REFUSED(WITH(alpha, host), invalid_pointer, "alpha is in plain host memory");
        OK(rocsparse_set_pointer_mode(good.handle, rocsparse_pointer_mode_host));
    }
    CHECK_VALUES(c, -1, -1);
    run(&good);
    CHECK_VALUES(c, 14, 22);
}

// Needs LACUNA_LOG=1.
static void placement(TestBackend backend) {
    const char *names[] = {"backend=cpu", "backend=cuda", "backend=hip"};
    float *c = UPLOAD(float, 0, 0, 0, 0);
    Spmm spmm = layout_example(rocsparse_direction_row, c);
    spmm = spmm_of(spmm.a, dense(2, 1, UPLOAD(float, 1, 1)), dense(4, 1, c));
    spmm.op_a = rocsparse_operation_transpose;
    run(&spmm);
    test_log_begin();
    run(&spmm);
    const char *log = test_log_end();
    CHECK_THAT(strstr(log, names[backend]), "it ran elsewhere: %s", log);
    CHECK_THAT(!strstr(log, "own_workspace") && !strstr(log, "loaded="), "it allocated or copied: %s", log);
    CHECK_VALUES(c, 4, 6, 12, 14);

    // Plain host memory goes to the CPU under every back end.
    int32_t index = 0;
    float a = 2, b = 3, result = 0;
    spmm = spmm_of(sparse(1, 1, 1, 1, &index, &a), dense(1, 1, &b), dense(1, 1, &result));
    run(&spmm);
    CHECK(result == 6);
}

int main(void) {
    const TestBackend backend = test_backend();
    handles();
    sparse_descriptors();
    sparse_setters();
    dense_descriptors();
    bad_products(backend);
    placement(backend);
    return 0;
}
