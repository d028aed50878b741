// Submatrices of sparse matrices, with each kind of index list.
#include <stdlib.h>

#include "both.h"

typedef enum { ALL, RANGE, STRIDE, BACKWARDS, PERMUTATION, REPEATS, RISING, FIRST_MANY_TIMES, A_FEW, KINDS } ListKind;

typedef struct {
    const GrB_Index *indices;
    // What GrB_extract is told, and the number of picks.
    GrB_Index code, length;
    GrB_Index *owned;
} List;

// Picks among `count` indices that are `gap` apart.
static List make_list(ListKind kind, uint64_t count, uint64_t gap, Random *random) {
    GrB_Index *indices = test_alloc(3 * count + 100, sizeof *indices);
    const uint64_t first = count / 5 * gap, last = (count - 1 - count / 7) * gap;
    if (kind == ALL) return (List){GrB_ALL, count * gap, count * gap, indices};
    if (kind == RANGE || kind == STRIDE || kind == BACKWARDS) {
        const uint64_t step = kind == STRIDE ? 3 : 1, codes[] = {GxB_RANGE, GxB_STRIDE, GxB_BACKWARDS};
        indices[GxB_BEGIN] = kind == BACKWARDS ? last : first;
        indices[GxB_END] = kind == BACKWARDS ? first : last;
        indices[GxB_INC] = step;
        return (List){indices, codes[kind - RANGE], (last - first) / step + 1, indices};
    }
    const uint64_t lengths[KINDS] = {[PERMUTATION] = count, [REPEATS] = 2 * count, [RISING] = (count + 1) / 2,
                                     [FIRST_MANY_TIMES] = 100, [A_FEW] = 3};
    for (uint64_t at = 0; at < lengths[kind]; at++) {
        if (kind == PERMUTATION) {
            const uint64_t other = random_below(random, at + 1);
            indices[at] = indices[other];
            indices[other] = at * gap;
        } else if (kind != FIRST_MANY_TIMES) {
            indices[at] = (kind == RISING ? 2 * at : random_below(random, count)) * gap;
        }
    }
    return (List){indices, lengths[kind], lengths[kind], indices};
}

typedef struct {
    const Input *input;
    GrB_Type type;
    ListKind rows, cols;
} Case;

static GrB_Matrix extract(const void *arguments) {
    const Case *c = arguments;
    Random random = random_from_seed(c->rows * KINDS + c->cols);
    const uint64_t gap = (uint64_t)1 << c->input->stretch_bits;
    const List rows = make_list(c->rows, c->input->rows, gap, &random);
    const List cols = make_list(c->cols, c->input->cols, gap, &random);
    GrB_Matrix source = make_input(c->input, c->type), result = new_matrix(c->type, rows.length, cols.length);
    WATCH(GrB_Matrix_extract(result, NULL, NULL, source, rows.indices, rows.code, cols.indices, cols.code, NULL));
    OK(GrB_Matrix_free(&source));
    free(rows.owned);
    free(cols.owned);
    return result;
}

void test_extract(void) {
    const Input sparse = {40, 200, {UNIFORM, {9, 0, 0, 70, 1, END}}, .format = GxB_SPARSE};
    const Input hypersparse = {40, 60, {UNIFORM, {9, 0, 20, END}}, GxB_HYPERSPARSE, .stretch_bits = 50};
    const Input iso = {50, 30, {UNIFORM, {4, END}}, GxB_SPARSE, .iso = true, .by_col = true};
    const Input large = {300, 2000, {TOP_HEAVY, {1200, 0, 2, 9, 30, 0, 1, 5, 3, 0, 0, 8, END}}, .format = GxB_SPARSE};
    const Input long_rows = {4, 600, {UNIFORM, {500, END}}, .format = GxB_SPARSE};

    // Each kind of list meets each other kind on one of the inputs.
    const Case bases[] = {{&sparse, .type = GrB_FP64}, {&hypersparse, .type = GrB_INT16}, {&iso, .type = GrB_INT32}};
    for (ListKind rows = ALL; rows <= RISING; rows++) {
        for (ListKind cols = rows == ALL ? RANGE : ALL; cols <= RISING; cols++) {
            const Case base = bases[(rows + cols) % COUNT_OF(bases)];
            test_case("lists of kinds %d and %d", rows, cols);
            check_on_both(extract, &(Case){base.input, base.type, rows, cols}, "kernel=extract");
        }
    }
    test_case("a permutation of many stretches");
    check_on_both(extract, &(Case){&large, GrB_INT32, PERMUTATION, PERMUTATION}, "kernel=extract");
    test_case("one column many times");
    check_on_both(extract, &(Case){&long_rows, GxB_FC64, ALL, FIRST_MANY_TIMES}, "kernel=extract");
    test_case("a few places of one long row many times");
    check_on_both(extract, &(Case){&long_rows, GrB_FP64, FIRST_MANY_TIMES, A_FEW}, "kernel=extract kernel=gather");
}
