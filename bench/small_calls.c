// Times single GraphBLAS calls on inputs of 10 to 10,000 entries, in whichever library is loaded first.
// usage: small_calls [ROW]
#include <math.h>
#include <string.h>

#include "graphs.h"
#include "timing.h"

enum { MOST_ENTRIES = 10000 };

static GrB_Index n, entries, rows[MOST_ENTRIES], cols[MOST_ENTRIES], out_rows[MOST_ENTRIES], out_cols[MOST_ENTRIES];
static double values[MOST_ENTRIES], out_values[MOST_ENTRIES], scalar;
static GrB_Matrix A, B, C;
static GrB_Vector sparse, dense, w;

static void build_into(GrB_Matrix matrix, const GrB_Index *first, const GrB_Index *second) {
    OK(GrB_Matrix_clear(matrix));
    OK(GrB_Matrix_build_FP64(matrix, first, second, values, entries, GrB_PLUS_FP64));
}

static void build(void) { build_into(C, rows, cols); }

static void set_elements(void) {
    OK(GrB_Matrix_clear(C));
    for (GrB_Index at = 0; at < entries; at++) OK(GrB_Matrix_setElement_FP64(C, values[at], rows[at], cols[at]));
}

static void get_elements(void) {
    for (GrB_Index at = 0; at < entries; at++) OK(GrB_Matrix_extractElement_FP64(&scalar, A, rows[at], cols[at]));
}

static void extract_tuples(void) {
    GrB_Index count = entries;
    OK(GrB_Matrix_extractTuples_FP64(out_rows, out_cols, out_values, &count, A));
    scalar = (double)count;
}

static void duplicate(void) {
    OK(GrB_Matrix_free(&C));
    OK(GrB_Matrix_dup(&C, A));
}

static void mxm(void) { OK(GrB_mxm(C, NULL, NULL, GrB_PLUS_TIMES_SEMIRING_FP64, A, B, NULL)); }
static void masked_mxm(void) { OK(GrB_mxm(C, A, NULL, GrB_PLUS_TIMES_SEMIRING_FP64, A, A, GrB_DESC_RST1)); }
static void mxv(void) { OK(GrB_mxv(w, NULL, NULL, GrB_PLUS_TIMES_SEMIRING_FP64, A, dense, NULL)); }
static void vxm(void) { OK(GrB_vxm(w, sparse, NULL, GrB_MIN_PLUS_SEMIRING_FP64, sparse, A, GrB_DESC_RSC)); }
static void add(void) { OK(GrB_Matrix_eWiseAdd_BinaryOp(C, NULL, NULL, GrB_PLUS_FP64, A, B, NULL)); }
static void multiply(void) { OK(GrB_Matrix_eWiseMult_BinaryOp(C, NULL, NULL, GrB_TIMES_FP64, A, B, NULL)); }
static void add_vectors(void) { OK(GrB_Vector_eWiseAdd_BinaryOp(w, NULL, NULL, GrB_PLUS_FP64, dense, dense, NULL)); }
static void apply(void) { OK(GrB_Matrix_apply(C, NULL, NULL, GrB_AINV_FP64, A, NULL)); }
static void select_lower(void) { OK(GrB_Matrix_select_INT64(C, NULL, NULL, GrB_TRIL, A, 0, NULL)); }
static void select_values(void) { OK(GrB_Matrix_select_FP64(C, NULL, NULL, GrB_VALUEGT_FP64, A, 50, NULL)); }
static void transpose(void) { OK(GrB_transpose(C, NULL, NULL, A, NULL)); }
static void reduce(void) { OK(GrB_Matrix_reduce_FP64(&scalar, NULL, GrB_PLUS_MONOID_FP64, A, NULL)); }
static void reduce_rows(void) { OK(GrB_Matrix_reduce_Monoid(w, NULL, NULL, GrB_PLUS_MONOID_FP64, A, NULL)); }
static void extract(void) { OK(GrB_Matrix_extract(C, NULL, NULL, A, rows, n, GrB_ALL, n, NULL)); }
static void assign(void) { OK(GrB_Vector_assign_FP64(w, sparse, NULL, 2, GrB_ALL, n, GrB_DESC_S)); }

#define ROW(call) {#call, call}
static const struct {
    const char *name;
    void (*call)(void);
} ROWS[] = {
    ROW(build),        ROW(set_elements),  ROW(get_elements), ROW(extract_tuples), ROW(duplicate),
    ROW(mxm),          ROW(masked_mxm),    ROW(mxv),          ROW(vxm),            ROW(add),
    ROW(multiply),     ROW(add_vectors),   ROW(apply),        ROW(select_lower),   ROW(select_values),
    ROW(transpose),    ROW(reduce),        ROW(reduce_rows),  ROW(extract),        ROW(assign),
};

static void make_inputs(void) {
    n = 4 + entries / 5;
    for (GrB_Index at = 0; at < entries; at++) {
        rows[at] = graph_mix(3 * at) % n;
        cols[at] = graph_mix(3 * at + 1) % n;
        values[at] = (double)(1 + graph_mix(3 * at + 2) % 100);
    }
    OK(GrB_Matrix_new(&A, GrB_FP64, n, n));
    OK(GrB_Matrix_new(&B, GrB_FP64, n, n));
    build_into(A, rows, cols);
    build_into(B, cols, rows);
    OK(GrB_Vector_new(&sparse, GrB_FP64, n));
    OK(GrB_Vector_build_FP64(sparse, rows, values, 1 + n / 40, GrB_PLUS_FP64));
    dense = position_weights(n, 1);
}

// The mean time of a call, up to a finished result, in a round of `calls`.
static double time_round(void (*call)(void), int calls) {
    double start = seconds_now();
    for (int repeat = 0; repeat < calls; repeat++) {
        call();
        OK(GrB_Matrix_wait(C, GrB_MATERIALIZE));
        OK(GrB_Vector_wait(w, GrB_MATERIALIZE));
    }
    return (seconds_now() - start) / calls;
}

int main(int argc, char **argv) {
    OK(GrB_init(GrB_NONBLOCKING));
    give_peer_its_compiler();
    for (entries = 10; entries <= MOST_ENTRIES; entries *= 10) {
        make_inputs();
        for (size_t row = 0; row < sizeof ROWS / sizeof *ROWS; row++) {
            if (argc > 1 && strcmp(argv[1], ROWS[row].name)) continue;
            OK(GrB_Matrix_new(&C, GrB_FP64, n, n));
            OK(GrB_Vector_new(&w, GrB_FP64, n));
            scalar = 0;
            double first = time_round(ROWS[row].call, 1), best = time_round(ROWS[row].call, 1);
            int calls = 1 + (int)(5e-4 / fmax(best, 1e-7));
            for (int round = 0; round < 20; round++) best = fmin(best, time_round(ROWS[row].call, calls));
            double checksum = scalar + vector_checksum(w, dense) + matrix_checksum(C, dense, dense);
            printf("%s:%d %.9f %.9f %.15g\n", ROWS[row].name, (int)entries, best, first, checksum);
            OK(GrB_Matrix_free(&C));
            OK(GrB_Vector_free(&w));
        }
        OK(GrB_Matrix_free(&A));
        OK(GrB_Matrix_free(&B));
        OK(GrB_Vector_free(&sparse));
        OK(GrB_Vector_free(&dense));
    }
}
