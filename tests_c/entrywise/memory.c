// An update in place that runs out of memory must change either everything or nothing.
#include <stdlib.h>

#include "model.h"

// Negative for no limit.
static _Atomic long allocations_left = -1;

static void *limited_malloc(size_t bytes) {
    if (allocations_left == 0) {
        return NULL;
    }
    allocations_left--;
    return malloc(bytes);
}

// Copies `source` into a fresh output under its own structure or, with `removes`, takes those entries out. True if
// that succeeded within `budget` allocations.
static bool try_update(const Model *source, double density, bool removes, long budget) {
    Random random = random_from_seed(4);
    Model output = new_model(source->shape), nothing = new_model(source->shape);
    const Model *input = removes ? &nothing : source;
    const Write write = {&output, source, .structural = true};
    GrB_Matrix sharer;
    refill(&output, &random, density, false);
    // The first change then needs no copy of the shared values, and the last one does.
    set_cell(&output, 0, (Cell){0});
    set_cell(&output, cell_count(source->shape) - 1, (Cell){true, 9});
    OK(GrB_Matrix_dup(&sharer, output.matrix));

    allocations_left = budget;
    const GrB_Info status = GrB_Matrix_assign(output.matrix, source->matrix, NULL, input->matrix, GrB_ALL,
                                              source->shape.rows, GrB_ALL, source->shape.cols, GrB_DESC_S);
    allocations_left = -1;
    CHECK(status == GrB_SUCCESS || status == GrB_OUT_OF_MEMORY);
    for (size_t at = 0; status == GrB_SUCCESS && at < cell_count(source->shape); at++) {
        output.cells[at] = written(&write, at, input->cells[at]);
    }
    check_entries(&output);
    OK(GrB_Matrix_free(&sharer));
    free_model(&output);
    free_model(&nothing);
    return status == GrB_SUCCESS;
}

void test_short_of_memory(void) {
    // A few changes to a sparse output, and a bitmap that loses so many entries that it should turn sparse.
    const struct {
        double source_density, output_density;
        bool removes;
    } cases[] = {{0.002, 0.3, false}, {0.99, 0.65, true}};
    OK(GxB_init(GrB_NONBLOCKING, limited_malloc, NULL, NULL, free));
    for (size_t number = 0; number < COUNT_OF(cases); number++) {
        Random random = random_from_seed(3);
        Model source = new_model((Shape){150, 150, 1});
        refill(&source, &random, cases[number].source_density, false);
        set_cell(&source, 0, (Cell){true, 1});
        set_cell(&source, cell_count(source.shape) - 1, (Cell){true, 2});
        OK(GrB_Matrix_wait(source.matrix, GrB_MATERIALIZE));
        long budget = 0;
        do {
            test_case("case %zu with %ld allocations", number, budget);
        } while (!try_update(&source, cases[number].output_density, cases[number].removes, budget++));
        CHECK(budget > 1);
        free_model(&source);
    }
}
