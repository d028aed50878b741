#include "model.h"

#include <stdlib.h>

size_t cell_count(Shape shape) { return shape.rows * shape.cols; }

Model new_model(Shape shape) {
    Model model = {NULL, shape, test_alloc(cell_count(shape), sizeof(Cell))};
    OK(GrB_Matrix_new(&model.matrix, GrB_INT32, shape.rows * shape.spread, shape.cols * shape.spread));
    return model;
}

void free_model(Model *model) {
    OK(GrB_Matrix_free(&model->matrix));
    free(model->cells);
}

typedef struct {
    GrB_Index *rows, *cols, count;
    int32_t *values;
} Tuples;

static Tuples room_for(size_t count) {
    GrB_Index *indices = test_alloc(2 * count, sizeof *indices);
    return (Tuples){indices, indices + count, 0, test_alloc(count, sizeof(int32_t))};
}

void refill(Model *model, Random *random, double density, bool iso) {
    const Shape shape = model->shape;
    Tuples tuples = room_for(cell_count(shape));
    bool is_row_empty = false;
    for (size_t at = 0; at < cell_count(shape); at++) {
        if (at % shape.cols == 0) {
            is_row_empty = density < 1 && random_chance(random, 0.3);
        }
        const Cell cell = {!is_row_empty && random_chance(random, density), iso ? 2 : random_between(random, -2, 3)};
        model->cells[at] = cell;
        if (cell.is_there) {
            tuples.rows[tuples.count] = at / shape.cols * shape.spread;
            tuples.cols[tuples.count] = at % shape.cols * shape.spread;
            tuples.values[tuples.count++] = cell.value;
        }
    }
    OK(GrB_Matrix_clear(model->matrix));
    OK(GrB_Matrix_build_INT32(model->matrix, tuples.rows, tuples.cols, tuples.values, tuples.count, NULL));
    free(tuples.rows);
    free(tuples.values);
}

void set_cell(Model *model, size_t at, Cell cell) {
    const Shape shape = model->shape;
    const GrB_Index row = at / shape.cols * shape.spread, col = at % shape.cols * shape.spread;
    model->cells[at] = cell;
    OK(cell.is_there ? GrB_Matrix_setElement_INT32(model->matrix, cell.value, row, col)
                     : GrB_Matrix_removeElement(model->matrix, row, col));
}

void check_entries(const Model *model) {
    const Shape shape = model->shape;
    Tuples tuples = room_for(cell_count(shape));
    tuples.count = cell_count(shape);
    OK(GrB_Matrix_extractTuples_INT32(tuples.rows, tuples.cols, tuples.values, &tuples.count, model->matrix));
    bool *is_seen = test_alloc(cell_count(shape), sizeof *is_seen);
    for (GrB_Index t = 0; t < tuples.count; t++) {
        const size_t row = tuples.rows[t] / shape.spread, col = tuples.cols[t] / shape.spread;
        CHECK(row < shape.rows && row * shape.spread == tuples.rows[t]);
        CHECK(col < shape.cols && col * shape.spread == tuples.cols[t]);
        const size_t at = row * shape.cols + col;
        CHECK_THAT(!is_seen[at], "(%zu,%zu) is there twice", row, col);
        CHECK_EQUAL(tuples.values[t], model->cells[at].is_there ? model->cells[at].value : INT64_MAX);
        is_seen[at] = true;
    }
    for (size_t at = 0; at < cell_count(shape); at++) {
        CHECK_THAT(is_seen[at] == model->cells[at].is_there, "cell %zu is missing", at);
    }
    free(is_seen);
    free(tuples.rows);
    free(tuples.values);
}

int32_t minus(int32_t x, int32_t y) { return (int32_t)((uint32_t)x - (uint32_t)y); }

bool allows(const Write *write, size_t at) {
    if (!write->mask) {
        return true;
    }
    const Cell cell = write->mask->cells[at];
    return (cell.is_there && (write->structural || cell.value != 0)) != write->complement;
}

Cell written(const Write *write, size_t at, Cell result) {
    const Cell old = write->output->cells[at];
    if (!allows(write, at)) {
        return write->replace ? (Cell){0} : old;
    }
    if (!write->accumulates || !old.is_there) {
        return result;
    }
    return result.is_there ? (Cell){true, minus(old.value, result.value)} : old;
}

GrB_Matrix mask_of(const Write *write) { return write->mask ? write->mask->matrix : NULL; }

GrB_BinaryOp accumulator_of(const Write *write) { return write->accumulates ? GrB_MINUS_INT32 : NULL; }

GrB_Descriptor descriptor_of(const Write *write) {
    GrB_Descriptor descriptor;
    OK(GrB_Descriptor_new(&descriptor));
    if (write->replace) {
        OK(GrB_Descriptor_set(descriptor, GrB_OUTP, GrB_REPLACE));
    }
    if (write->mask && write->structural) {
        OK(GrB_Descriptor_set(descriptor, GrB_MASK, GrB_STRUCTURE));
    }
    if (write->mask && write->complement) {
        OK(GrB_Descriptor_set(descriptor, GrB_MASK, GrB_COMP));
    }
    return descriptor;
}
