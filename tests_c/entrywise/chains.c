// Random calls on a few matrices that serve one another as inputs, masks and outputs. They are seldom read, so they
// keep the formats that the GPU gave them, share arrays, and change in place. One type and few operators keep the
// number of kernels small.
#include <stdlib.h>
#include <string.h>

#include "model.h"

enum { MATRICES = 5, CALLS_PER_CHAIN = 40, LEFT_FILL = 7, RIGHT_FILL = 11 };

typedef enum {
    ADD,
    MULTIPLY,
    UNITE,
    APPLY,
    APPLY_POSITION,
    SELECT_VALUE,
    SELECT_POSITION,
    COPY,
    TRANSPOSE,
    // These would fill the places between those of a spread shape.
    FILL,
    GATHER,
    ASSIGN_BLOCK,
    OPERATIONS
} Operation;

typedef struct {
    Operation operation;
    Write write;
    const Model *a, *b;
    int32_t scalar;
    // Distinct rows and columns: all for GATHER, and for ASSIGN_BLOCK the first `height` and `width`.
    GrB_Index *rows, *cols, height, width;
} Call;

static GrB_Index *shuffled(Random *random, GrB_Index count) {
    GrB_Index *indices = test_alloc(count, sizeof *indices);
    for (GrB_Index t = 0; t < count; t++) {
        const GrB_Index other = random_below(random, t + 1);
        indices[t] = indices[other];
        indices[other] = t;
    }
    return indices;
}

static GrB_Index position_of(const GrB_Index *indices, GrB_Index index) {
    GrB_Index position = 0;
    while (indices[position] != index) {
        position++;
    }
    return position;
}

static Cell expected_cell(const Call *call, GrB_Index row, GrB_Index col) {
    const Shape shape = call->a->shape;
    const size_t at = row * shape.cols + col;
    const Cell a = call->a->cells[at], b = call->b->cells[at];
    const Cell both = {a.is_there && b.is_there, minus(a.value, b.value)};
    Cell result = a;
    switch (call->operation) {
    case ADD:
        result = both.is_there ? both : a.is_there ? a : b;
        break;
    case MULTIPLY:
        result = both;
        break;
    case UNITE:
        result.is_there |= b.is_there;
        result.value = minus(a.is_there ? a.value : LEFT_FILL, b.is_there ? b.value : RIGHT_FILL);
        break;
    case APPLY:
        result.value = minus(call->scalar, a.value);
        break;
    case APPLY_POSITION:
        result.value = (int32_t)(uint32_t)(col * shape.spread + call->scalar);
        break;
    case SELECT_VALUE:
        result.is_there &= a.value < call->scalar;
        break;
    case SELECT_POSITION:
        result.is_there &= (int64_t)(col * shape.spread) <= (int64_t)(row * shape.spread) + call->scalar;
        break;
    case TRANSPOSE:
        result = call->a->cells[col * shape.cols + row];
        break;
    case FILL:
        result = (Cell){true, call->scalar};
        break;
    case GATHER:
        result = call->a->cells[call->rows[row] * shape.cols + call->cols[col]];
        break;
    case ASSIGN_BLOCK:
        row = position_of(call->rows, row), col = position_of(call->cols, col);
        if (row >= call->height || col >= call->width) {
            return allows(&call->write, at) ? call->write.output->cells[at] : written(&call->write, at, a);
        }
        result = call->a->cells[row * shape.cols + col];
        break;
    default:
        break;
    }
    return written(&call->write, at, result);
}

static GrB_Scalar scalar_of(int32_t value) {
    GrB_Scalar scalar;
    OK(GrB_Scalar_new(&scalar, GrB_INT32));
    OK(GrB_Scalar_setElement_INT32(scalar, value));
    return scalar;
}

static void make_call(const Call *call) {
    GrB_Matrix c = call->write.output->matrix, mask = mask_of(&call->write), a = call->a->matrix, b = call->b->matrix;
    GrB_BinaryOp accum = accumulator_of(&call->write);
    GrB_Descriptor descriptor = descriptor_of(&call->write);
    GrB_Scalar left = scalar_of(LEFT_FILL), right = scalar_of(RIGHT_FILL);
    GrB_Matrix corner = NULL;
    const Shape shape = call->a->shape;
    const GrB_Index height = shape.rows * shape.spread, width = shape.cols * shape.spread;
    const GrB_Index top[] = {0, call->height - 1}, front[] = {0, call->width - 1};
    switch (call->operation) {
    case ADD:
        OK(GrB_Matrix_eWiseAdd_BinaryOp(c, mask, accum, GrB_MINUS_INT32, a, b, descriptor));
        break;
    case MULTIPLY:
        OK(GrB_Matrix_eWiseMult_BinaryOp(c, mask, accum, GrB_MINUS_INT32, a, b, descriptor));
        break;
    case UNITE:
        OK(GxB_Matrix_eWiseUnion(c, mask, accum, GrB_MINUS_INT32, a, left, b, right, descriptor));
        break;
    case APPLY:
        OK(GrB_Matrix_apply_BinaryOp1st_INT32(c, mask, accum, GrB_MINUS_INT32, call->scalar, a, descriptor));
        break;
    case APPLY_POSITION:
        OK(GrB_Matrix_apply_IndexOp_INT32(c, mask, accum, GrB_COLINDEX_INT32, a, call->scalar, descriptor));
        break;
    case SELECT_VALUE:
        OK(GrB_Matrix_select_INT32(c, mask, accum, GrB_VALUELT_INT32, a, call->scalar, descriptor));
        break;
    case SELECT_POSITION:
        OK(GrB_Matrix_select_INT64(c, mask, accum, GrB_TRIL, a, call->scalar, descriptor));
        break;
    case TRANSPOSE:
        OK(GrB_transpose(c, mask, accum, a, descriptor));
        break;
    case FILL:
        OK(GrB_Matrix_assign_INT32(c, mask, accum, call->scalar, GrB_ALL, height, GrB_ALL, width, descriptor));
        break;
    case GATHER:
        OK(GrB_Matrix_extract(c, mask, accum, a, call->rows, height, call->cols, width, descriptor));
        break;
    case ASSIGN_BLOCK:
        OK(GrB_Matrix_new(&corner, GrB_INT32, call->height, call->width));
        OK(GrB_Matrix_extract(corner, NULL, NULL, a, top, GxB_RANGE, front, GxB_RANGE, NULL));
        OK(GrB_Matrix_assign(c, mask, accum, corner, call->rows, call->height, call->cols, call->width, descriptor));
        break;
    default:
        OK(GrB_Matrix_assign(c, mask, accum, a, GrB_ALL, height, GrB_ALL, width, descriptor));
    }
    OK(GrB_Matrix_free(&corner));
    OK(GrB_Scalar_free(&left));
    OK(GrB_Scalar_free(&right));
    OK(GrB_Descriptor_free(&descriptor));
}

static void operate(Model *models, Model *output, Random *random) {
    const Shape shape = output->shape;
    Call call = {.write = {output}};
    call.operation = random_below(random, shape.spread > 1 ? FILL : OPERATIONS);
    if (call.operation == TRANSPOSE && shape.rows != shape.cols) {
        call.operation = COPY;
    }
    call.write.mask = random_chance(random, 0.7) ? &models[random_below(random, MATRICES)] : NULL;
    call.write.accumulates = random_chance(random, 0.4);
    call.write.structural = random_chance(random, 0.5);
    call.write.complement = random_chance(random, 0.4);
    call.write.replace = random_chance(random, 0.3);
    call.a = &models[random_below(random, MATRICES)];
    call.b = &models[random_below(random, MATRICES)];
    call.scalar = random_between(random, 0, 3);
    call.rows = shuffled(random, shape.rows);
    call.cols = shuffled(random, shape.cols);
    call.height = random_between(random, 1, shape.rows);
    call.width = random_between(random, 1, shape.cols);

    Cell *cells = test_alloc(cell_count(shape), sizeof *cells);
    for (size_t at = 0; at < cell_count(shape); at++) {
        cells[at] = expected_cell(&call, at / shape.cols, at % shape.cols);
    }
    make_call(&call);
    free(output->cells);
    output->cells = cells;
    free(call.rows);
    free(call.cols);
}

static void change_elements(Model *model, Random *random) {
    for (int changes = random_between(random, 1, 4); changes > 0; changes--) {
        const size_t at = random_below(random, cell_count(model->shape));
        const bool is_there = random_chance(random, 0.6);
        set_cell(model, at, (Cell){is_there, random_between(random, 1, 2)});
    }
}

static void change_layout(Model *model, Random *random) {
    const int controls[] = {GxB_AUTO_SPARSITY, GxB_HYPERSPARSE, GxB_SPARSE, GxB_BITMAP, GxB_BITMAP | GxB_FULL};
    const int control = controls[random_below(random, model->shape.spread > 1 ? 2 : COUNT_OF(controls))];
    const int orientation = random_chance(random, 0.3) ? GrB_COLMAJOR : GrB_ROWMAJOR;
    OK(GrB_Matrix_set_INT32(model->matrix, control, GxB_SPARSITY_CONTROL));
    if (model->shape.rows > 1) {
        OK(GrB_Matrix_set_INT32(model->matrix, orientation, GrB_STORAGE_ORIENTATION_HINT));
    }
}

// The format that a caller sees must be one that it has allowed. A single line is never hypersparse.
static void check_format(const Model *model) {
    int32_t control, format;
    OK(GrB_Matrix_get_INT32(model->matrix, &control, GxB_SPARSITY_CONTROL));
    OK(GrB_Matrix_get_INT32(model->matrix, &format, GxB_SPARSITY_STATUS));
    const bool is_line = model->shape.rows * model->shape.spread == 1;
    CHECK(format & (is_line && control == GxB_HYPERSPARSE ? GxB_SPARSE : control));
}

static void take_step(Model *models, Random *random) {
    const double densities[] = {0.004, 0.02, 0.02, 0.1, 0.3, 0.8, 1};
    Model *model = &models[random_below(random, MATRICES)];
    const Model *other = &models[random_below(random, MATRICES)];
    const double choice = random_unit(random);
    if (choice < 0.66) {
        operate(models, model, random);
    } else if (choice < 0.78) {
        refill(model, random, RANDOM_PICK(random, densities), random_chance(random, 0.25));
    } else if (choice < 0.84) {
        change_elements(model, random);
    } else if (choice < 0.9) {
        change_layout(model, random);
    } else if (choice < 0.94 && other != model) {
        OK(GrB_Matrix_free(&model->matrix));
        OK(GrB_Matrix_dup(&model->matrix, other->matrix));
        memcpy(model->cells, other->cells, cell_count(model->shape) * sizeof(Cell));
    } else {
        check_format(model);
        check_entries(model);
    }
}

// Sparse operands with enough entries to get a kernel of their own on a small GPU, which the emulator is.
static void test_large(TestBackend backend) {
    const int calls = test_under_sanitizer() ? 4 : 12;
    Random random = random_from_seed(1);
    Model models[MATRICES];
    test_log_begin();
    for (int number = 0; number < MATRICES; number++) {
        models[number] = new_model((Shape){450, 450, 3});
        refill(&models[number], &random, 0.6, false);
    }
    for (int call = 0; call < calls; call++) {
        test_case("large call %d", call);
        operate(models, &models[0], &random);
        check_entries(&models[0]);
    }
    for (int number = 0; number < MATRICES; number++) {
        free_model(&models[number]);
    }
    CHECK(strstr(test_log_end(), "pinned=yes") || backend != TEST_HIP);
}

void test_chains(TestBackend backend) {
    const Shape shapes[] = {{1, 2503, 1}, {4, 301, 1}, {37, 37, 1}, {70, 19, 1}, {23, 23, (1ull << 40) + 1}};
    const char *const kernels[] = {"sweep", "follow", "merge", "compress", "exchange", "gather", "embed"};
    bool has_run[COUNT_OF(kernels)] = {false};
    const int chains = test_under_sanitizer() ? 20 : 60;
    bool has_run_all = true;
    for (int chain = 0; chain < chains; chain++) {
        if (!test_in_shard(chain)) {
            has_run_all = false;
            continue;
        }
        Random random = random_from_seed(chain);
        Model models[MATRICES];
        test_case("chain %d", chain);
        test_log_begin();
        for (int number = 0; number < MATRICES; number++) {
            models[number] = new_model(shapes[chain % COUNT_OF(shapes)]);
            refill(&models[number], &random, chain % 2 ? 0.02 : 0.2 * number, false);
        }
        for (int step = 0; step < CALLS_PER_CHAIN; step++) {
            test_case("chain %d, step %d", chain, step);
            take_step(models, &random);
        }
        for (int number = 0; number < MATRICES; number++) {
            check_format(&models[number]);
            check_entries(&models[number]);
            free_model(&models[number]);
        }
        const char *log = test_log_end(), *fallback = strstr(log, "fallback=");
        CHECK_THAT(!fallback, "%.200s", fallback);
        for (size_t kernel = 0; kernel < COUNT_OF(kernels); kernel++) {
            has_run[kernel] |= strstr(log, kernels[kernel]) != NULL;
        }
    }
    for (size_t kernel = 0; has_run_all && kernel < COUNT_OF(kernels); kernel++) {
        CHECK_THAT(has_run[kernel] == (backend != TEST_CPU), "kernel %s", kernels[kernel]);
    }
    if (test_in_shard(chains)) {
        test_large(backend);
    }
}
