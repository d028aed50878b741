#include "product.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD = 64, PRODUCTS_TO_CHECK = 1 << 21 };

static const rocsparse_datatype DATA_TYPES[] = {rocsparse_datatype_f32_r, rocsparse_datatype_f64_r,
                                                rocsparse_datatype_f32_c, rocsparse_datatype_f64_c};
static const size_t SIZES[] = {4, 8, 8, 16};

static bool is_single(ValueType type) { return type == F32 || type == C32; }
static bool is_complex(ValueType type) { return type >= C32; }
static int64_t divide_up(int64_t x, int64_t y) { return (x + y - 1) / y; }
static int at_least_one(int batches) { return batches > 1 ? batches : 1; }

void *upload(const void *data, size_t bytes) {
    void *copy;
    OK(lacuna_malloc(&copy, bytes));
    OK(lacuna_memcpy(copy, data, bytes));
    return copy;
}

// An array of values that starts `skipped` elements into its allocation. It is NaN wherever nothing is set.
typedef struct {
    ValueType type;
    int64_t skipped;
    size_t bytes;
    char *host, *device;
} Array;

static Array new_array(ValueType type, int64_t skipped, int64_t count) {
    Array array = {type, skipped, (skipped + count) * SIZES[type], NULL, NULL};
    array.host = memset(test_alloc(array.bytes, 1), 0xff, array.bytes);
    return array;
}

static void *element(const Array *array, char *copy, int64_t at) {
    return copy + (array->skipped + at) * SIZES[array->type];
}

static double complex get(const Array *array, int64_t at) {
    const float *narrow = element(array, array->host, at);
    const double *wide = element(array, array->host, at);
    const double real = is_single(array->type) ? narrow[0] : wide[0];
    return CMPLX(real, !is_complex(array->type) ? 0 : is_single(array->type) ? narrow[1] : wide[1]);
}

// Returns the value as it was stored.
static double complex set(Array *array, int64_t at, double complex value) {
    const float narrow[] = {creal(value), cimag(value)};
    memcpy(element(array, array->host, at), is_single(array->type) ? (const void *)narrow : &value, SIZES[array->type]);
    return get(array, at);
}

static void *send(Array *array) {
    array->device = upload(array->host, array->bytes);
    return element(array, array->device, 0);
}

static void free_array(Array *array) {
    OK(lacuna_free(array->device));
    free(array->host);
}

static double draw_part(const Settings *s, Random *random, char matrix) {
    const double unit = 2 * random_unit(random) - 1;
    const double largest = is_single(s->type) ? FLT_MAX : DBL_MAX, least = is_single(s->type) ? FLT_MIN : DBL_MIN;
    const double special[] = {INFINITY, -INFINITY, NAN, 0};
    switch (s->values) {
    case SMALL_INTEGERS:
        return random_between(random, -9, 9);
    case NOT_FINITE:
        return random_chance(random, 0.5 / (s->slots * s->block + 1)) ? RANDOM_PICK(random, special) : unit;
    case NEAR_OVERFLOW:
        return matrix == 'A' ? unit * largest : matrix == 'B' ? unit / (32 * s->k + 1) : unit;
    case SUBNORMAL:
        return matrix == 'A' ? unit * least / 4 : matrix == 'B' ? unit * (largest / 64) : unit;
    default:
        return unit;
    }
}

static double complex draw(const Settings *s, Random *random, char matrix) {
    const double real = draw_part(s, random, matrix);
    return CMPLX(real, is_complex(s->type) ? draw_part(s, random, matrix) : 0);
}

// A as dense matrices, with a mark on each stored entry, and as the arrays of its layout.
typedef struct {
    int64_t rows, cols;
    double complex *dense;
    bool *stored;
    Array values;
    void *indices;
} Sparse;

static int64_t bad_index(const Settings *s, Random *random, int64_t block_cols) {
    const int64_t base = s->base_one, past = block_cols + base;
    const int64_t narrow[] = {base - 1, base - 1, -1, INT32_MIN, past, INT32_MAX};
    const int64_t wide[] = {base - 1, -1, INT64_MIN, past, INT64_MAX, (INT64_C(1) << 32) + base};
    return s->wide_indices ? RANDOM_PICK(random, wide) : RANDOM_PICK(random, narrow);
}

static void fill_block(Sparse *a, const Settings *s, Random *random, int batch, int64_t block_row, int64_t slot,
                       int64_t block_col) {
    const int64_t b = s->block, block_rows = divide_up(a->rows, b), ell_cols = s->slots * b;
    for (int64_t i = 0, row = block_row * b; i < b && row < a->rows; i++, row++) {
        for (int64_t j = 0, col = block_col * b; j < b && col < a->cols; j++, col++) {
            const int64_t in_block = s->column_blocks ? j * b + i : i * b + j;
            const int64_t by_slots = ((batch * s->slots + slot) * block_rows + block_row) * b * b + in_block;
            const int64_t by_rows = (batch * a->rows + row) * ell_cols + slot * b + j;
            const int64_t at = (batch * a->rows + row) * a->cols + col;
            a->dense[at] = set(&a->values, s->by_rows_layout ? by_rows : by_slots, draw(s, random, 'A'));
            a->stored[at] = true;
        }
    }
}

static Sparse new_sparse(const Settings *s, Random *random) {
    Sparse a = {.rows = s->transpose_a ? s->k : s->m, .cols = s->transpose_a ? s->m : s->k};
    const int64_t block_rows = divide_up(a.rows, s->block), block_cols = divide_up(a.cols, s->block);
    const int64_t batches = at_least_one(s->a_batches), slots = block_rows * s->slots;
    const int64_t stored_rows = s->by_rows_layout ? a.rows : block_rows * s->block;
    a.dense = test_alloc(batches * a.rows * a.cols, sizeof *a.dense);
    a.stored = test_alloc(batches * a.rows * a.cols, sizeof *a.stored);
    a.values = new_array(s->type, s->offset, batches * stored_rows * s->slots * s->block);

    int64_t *wide = test_alloc(batches * slots, sizeof *wide), *unused = test_alloc(block_cols, sizeof *unused);
    int32_t *narrow = test_alloc(batches * slots, sizeof *narrow);
    for (int64_t col = 0; col < block_cols; col++) {
        unused[col] = col;
    }
    for (int64_t at = 0; at < batches * slots; at++) {
        const int64_t batch = at / slots, block_row = at % slots / s->slots, slot = at % s->slots;
        // A step of a shuffle: the columns of a row differ, and are in no order.
        const int64_t drawn = random_between(random, slot, block_cols - 1), block_col = unused[drawn];
        unused[drawn] = unused[slot];
        unused[slot] = block_col;

        const bool padding = random_chance(random, s->padding);
        const int64_t place = s->by_rows_layout ? at : batch * slots + slot * block_rows + block_row;
        narrow[place] = wide[place] = padding ? bad_index(s, random, block_cols) : block_col + s->base_one;
        if (!padding) {
            fill_block(&a, s, random, batch, block_row, slot, block_col);
        }
    }
    a.indices = s->wide_indices ? upload(wide, batches * slots * 8) : upload(narrow, batches * slots * 4);
    free(wide);
    free(narrow);
    free(unused);
    return a;
}

typedef struct {
    int64_t rows, cols, ld, batch_stride;
    int batches;
    rocsparse_order order;
    Array array;
} Dense;

static int64_t place(const Dense *x, int batch, int64_t row, int64_t col) {
    const int64_t within = x->order == rocsparse_order_row ? row * x->ld + col : col * x->ld + row;
    return (x->batches > 1 ? batch * x->batch_stride : 0) + within;
}

// B ends with its last element, so that a read beyond it is out of bounds. C has guards at both ends.
static Dense new_dense(const Settings *s, Random *random, char name) {
    const bool is_c = name == 'C', by_columns = is_c ? s->c_by_columns : s->b_by_columns;
    Dense x = {.rows = is_c ? s->m : s->transpose_b ? s->n : s->k, .cols = !is_c && s->transpose_b ? s->k : s->n};
    const int64_t gap = is_c ? s->c_gap : s->b_gap, length = by_columns ? x.rows : x.cols, guard = is_c ? GUARD : 0;
    x.order = by_columns ? rocsparse_order_column : rocsparse_order_row;
    x.ld = (length > 0 ? length : 1) + gap;
    x.batches = at_least_one(is_c ? s->c_batches : s->b_batches);
    x.batch_stride = x.ld * (by_columns ? x.cols : x.rows) + gap;
    const int64_t entries = x.rows * x.cols;
    const int64_t span = entries > 0 ? place(&x, x.batches - 1, x.rows - 1, x.cols - 1) + 1 : 0;
    x.array = new_array(s->type, s->offset + guard, span + guard);
    for (int64_t at = 0; at < x.batches * entries && !(is_c && s->beta == 0); at++) {
        set(&x.array, place(&x, at / entries, at % entries / x.cols, at % x.cols), draw(s, random, name));
    }
    return x;
}

static rocsparse_operation operation(bool transpose, bool conjugate) {
    const rocsparse_operation flipped =
        conjugate ? rocsparse_operation_conjugate_transpose : rocsparse_operation_transpose;
    return transpose ? flipped : rocsparse_operation_none;
}

static rocsparse_dnmat_descr describe(Dense *x) {
    rocsparse_dnmat_descr descr;
    const rocsparse_datatype type = DATA_TYPES[x->array.type];
    OK(rocsparse_create_dnmat_descr(&descr, x->rows, x->cols, x->ld, send(&x->array), type, x->order));
    OK(rocsparse_dnmat_set_strided_batch(descr, x->batches, x->batch_stride));
    return descr;
}

static void multiply(rocsparse_handle handle, const Settings *s, Sparse *a, Dense *b, Dense *c, void *alpha,
                     void *beta) {
    const rocsparse_operation op_a = operation(s->transpose_a, s->conjugate_a);
    const rocsparse_operation op_b = operation(s->transpose_b, s->conjugate_b);
    const lacuna_bell_layout layout = s->by_rows_layout ? lacuna_bell_layout_by_rows : lacuna_bell_layout_by_slots;
    const rocsparse_direction direction = s->column_blocks ? rocsparse_direction_column : rocsparse_direction_row;
    const rocsparse_indextype index_type = s->wide_indices ? rocsparse_indextype_i64 : rocsparse_indextype_i32;
    const rocsparse_index_base base = s->base_one ? rocsparse_index_base_one : rocsparse_index_base_zero;
    const int64_t ell_cols = s->slots * s->block;
    if (s->route == TYPED_CALL && c->batches == 1) {
#define BELLMM(call)                                                                                                   \
    call(handle, op_a, op_b, a->rows, a->cols, s->n, alpha, layout, direction, s->block, ell_cols, a->indices,         \
         send(&a->values), index_type, base, send(&b->array), b->ld, b->order, beta, send(&c->array), c->ld, c->order)
        OK(s->type == F32   ? BELLMM(lacuna_sbellmm)
           : s->type == F64 ? BELLMM(lacuna_dbellmm)
           : s->type == C32 ? BELLMM(lacuna_cbellmm)
                            : BELLMM(lacuna_zbellmm));
        return;
    }

    rocsparse_spmat_descr of_a;
    OK(rocsparse_create_bell_descr(&of_a, a->rows, a->cols, direction, s->block, ell_cols, a->indices, send(&a->values),
                                   index_type, base, DATA_TYPES[s->type]));
    OK(lacuna_bell_set_layout(of_a, layout));
    OK(rocsparse_spmat_set_strided_batch(of_a, at_least_one(s->a_batches)));
    const rocsparse_dnmat_descr of_b = describe(b), of_c = describe(c);
    size_t bytes = 4;
    void *buffer = NULL;
#define STAGE(stage)                                                                                                   \
    OK(rocsparse_spmm(handle, op_a, op_b, alpha, of_a, of_b, beta, of_c, DATA_TYPES[s->type], rocsparse_spmm_alg_bell, \
                      rocsparse_spmm_stage_##stage, &bytes, buffer))
    if (s->route != BUFFER_NOT_ASKED_FOR) {
        STAGE(buffer_size);
    }
    OK(lacuna_malloc(&buffer, bytes));
    if (s->route == ALL_STAGES) {
        STAGE(preprocess);
    }
    STAGE(compute);
    // Queued work must not need the descriptors.
    OK(rocsparse_destroy_spmat_descr(of_a));
    OK(rocsparse_destroy_dnmat_descr(of_b));
    OK(rocsparse_destroy_dnmat_descr(of_c));
    OK(lacuna_free(buffer));
}

// A sum in extended precision, with the sum of the sizes of its terms.
typedef struct {
    long double real, imaginary, size;
} Sum;

static void add_product(Sum *sum, ValueType type, long double complex x, long double complex y) {
    sum->real += creall(x) * creall(y) - (is_complex(type) ? cimagl(x) * cimagl(y) : 0);
    sum->imaginary += is_complex(type) ? creall(x) * cimagl(y) + cimagl(x) * creall(y) : 0;
    sum->size += (fabsl(creall(x)) + fabsl(cimagl(x))) * (fabsl(creall(y)) + fabsl(cimagl(y)));
}

static Sum entry_of_product(const Settings *s, const Sparse *a, const Dense *b, int batch, int64_t row, int64_t col) {
    Sum sum = {0};
    const int64_t first = s->a_batches > 1 ? batch * a->rows * a->cols : 0;
    for (int64_t k = 0; k < s->k; k++) {
        const int64_t at = first + (s->transpose_a ? k * a->cols + row : row * a->cols + k);
        if (a->stored[at]) {
            const double complex x = a->dense[at];
            const double complex y = get(&b->array, s->transpose_b ? place(b, batch, col, k) : place(b, batch, k, col));
            add_product(&sum, s->type, s->transpose_a && s->conjugate_a ? conj(x) : x,
                        s->transpose_b && s->conjugate_b ? conj(y) : y);
        }
    }
    return sum;
}

static bool agrees(double found, long double expected, long double tolerance) {
    const bool close = isfinite(expected) && fabsl(found - expected) <= tolerance;
    return close || found == expected || (isnan(found) && isnan(expected));
}

// Every entry must have been written and nothing else. The values of a large product are sampled.
static void compare(const Settings *s, Random *random, const Sparse *a, const Dense *b, Dense *c,
                    const Array *factors) {
    Array result = new_array(s->type, c->array.skipped, c->array.bytes / SIZES[s->type] - c->array.skipped);
    OK(lacuna_memcpy(result.host, c->array.device, result.bytes));
    const int64_t entries = s->m * s->n;
    const double share = (double)PRODUCTS_TO_CHECK / (c->batches * entries * s->k + 1);
    const double epsilon = s->values == SMALL_INTEGERS ? 0 : is_single(s->type) ? FLT_EPSILON : DBL_EPSILON;
    const double complex alpha = get(factors, 0), beta = get(factors, 1);
    for (int64_t entry = 0; entry < c->batches * entries; entry++) {
        const long batch = entry / entries, row = entry % entries / s->n, col = entry % s->n;
        const int64_t at = place(c, batch, row, col);
        const double complex found = get(&result, at);
        memcpy(element(&result, result.host, at), element(&c->array, c->array.host, at), SIZES[s->type]);
        if (!isnan(creal(found)) && !random_chance(random, share)) {
            continue;
        }
        Sum expected = {0};
        if (alpha != 0) {
            const Sum sum = entry_of_product(s, a, b, batch, row, col);
            add_product(&expected, s->type, alpha, CMPLXL(sum.real, sum.imaginary));
            expected.size = cabs(alpha) * sum.size;
        }
        if (beta != 0) {
            add_product(&expected, s->type, beta, get(&c->array, at));
        }
        const long double tolerance = 4 * epsilon * expected.size;
        CHECK_THAT(agrees(creal(found), expected.real, tolerance) &&
                       agrees(cimag(found), expected.imaginary, tolerance),
                   "C(%ld, %ld) of batch %ld is %.17g%+.17gi, not %.17Lg%+.17Lgi", row, col, batch, creal(found),
                   cimag(found), expected.real, expected.imaginary);
    }
    CHECK_THAT(memcmp(result.host, c->array.host, result.bytes) == 0, "a guard or a gap of C was written");
    free_array(&result);
}

void vary(Settings *s, Random *random) {
    const double complex alphas[] = {1, 1, -2, CMPLX(0.5, -1.5), CMPLX(3, 2), CMPLX(-1, 1)};
    const double complex betas[] = {0, 0, 1, -0.5, CMPLX(2, 1), CMPLX(0, 1)};
    const double paddings[] = {0, 0, 0.1, 0.5};
    bool *flags[] = {&s->conjugate_a, &s->conjugate_b,    &s->c_by_columns,
                     &s->base_one,    &s->device_scalars, &s->own_stream};
    for (size_t flag = 0; flag < COUNT_OF(flags); flag++) {
        *flags[flag] = random_chance(random, 0.5);
    }
    s->c_gap = random_below(random, 3);
    s->alpha = RANDOM_PICK(random, alphas);
    s->beta = RANDOM_PICK(random, betas);
    s->padding = RANDOM_PICK(random, paddings);
    s->values = random_chance(random, 0.3) ? SMALL_INTEGERS : UNIFORM;
    s->route = random_below(random, TYPED_CALL + 1);
    if (!is_complex(s->type)) {
        s->beta = creal(s->beta);
    }
}

void check_product(const Settings *s, Random *random) {
    test_case("type %d, block %ld, %ldx%ldx%ld, %ld slots, layout %d%d, op %d%d%d%d, orders %d%d, gaps %ld %ld, "
              "offset %ld, batches %d %d %d, indices %d%d, alpha %g, beta %g, values %d, route %d",
              s->type, s->block, s->m, s->k, s->n, s->slots, s->by_rows_layout, s->column_blocks, s->transpose_a,
              s->conjugate_a, s->transpose_b, s->conjugate_b, s->b_by_columns, s->c_by_columns, s->b_gap, s->c_gap,
              s->offset, s->a_batches, s->b_batches, s->c_batches, s->wide_indices, s->base_one, creal(s->alpha),
              creal(s->beta), s->values, s->route);
    Sparse a = new_sparse(s, random);
    Dense b = new_dense(s, random, 'B'), c = new_dense(s, random, 'C');
    Array factors = new_array(s->type, 0, 2);
    set(&factors, 0, s->alpha);
    set(&factors, 1, s->beta);
    char *alpha = s->device_scalars ? send(&factors) : factors.host;

    rocsparse_handle handle;
    lacuna_stream stream = NULL;
    OK(rocsparse_create_handle(&handle));
    if (s->own_stream) {
        OK(lacuna_stream_create(&stream));
        OK(rocsparse_set_stream(handle, stream));
    }
    OK(rocsparse_set_pointer_mode(handle,
                                  s->device_scalars ? rocsparse_pointer_mode_device : rocsparse_pointer_mode_host));
    multiply(handle, s, &a, &b, &c, alpha, alpha + SIZES[s->type]);
    OK(lacuna_stream_synchronize(stream));
    compare(s, random, &a, &b, &c, &factors);

    OK(rocsparse_destroy_handle(handle));
    OK(lacuna_stream_destroy(stream));
    OK(lacuna_free(a.indices));
    Array *arrays[] = {&a.values, &b.array, &c.array, &factors};
    for (size_t array = 0; array < COUNT_OF(arrays); array++) {
        free_array(arrays[array]);
    }
    free(a.dense);
    free(a.stored);
}
