// What the GraphBLAS benchmarks share. Each prints one line a row, for compare.awk:
// name, best time in seconds, time of the first run, and a checksum of the result.
#ifndef LACUNA_BENCH_TIMING_H
#define LACUNA_BENCH_TIMING_H

#include <GraphBLAS.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define OK(call)                                                                           \
    do {                                                                                   \
        int status_ = (call);                                                              \
        if (status_ < 0) {                                                                 \
            fprintf(stderr, "%s:%d: %s gave %d\n", __FILE__, __LINE__, #call, status_);    \
            exit(1);                                                                       \
        }                                                                                  \
    } while (0)

static inline double seconds_now(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Packaged builds of SuiteSparse name their build machine's compiler, which leaves them on slow generic kernels.
static inline void give_peer_its_compiler(void) {
    OK(GrB_Global_set_String(GrB_GLOBAL, "gcc", GxB_JIT_C_COMPILER_NAME));
    OK(GrB_Global_set_String(GrB_GLOBAL, "-O3 -march=native -fwrapv -fPIC -fopenmp", GxB_JIT_C_COMPILER_FLAGS));
    OK(GrB_Global_set_String(GrB_GLOBAL, "-shared", GxB_JIT_C_LINKER_FLAGS));
    OK(GrB_Global_set_String(GrB_GLOBAL, "-lm", GxB_JIT_C_LIBRARIES));
    OK(GrB_Global_set_INT32(GrB_GLOBAL, GxB_JIT_ON, GxB_JIT_C_CONTROL));
}

// Weights from 1 to 1000 by position, so that a checksum sees a value in the wrong place.
static inline GrB_Vector position_weights(GrB_Index length, GrB_Index seed) {
    GrB_Vector weights;
    double *values = malloc(length * sizeof *values);
    OK(values ? GrB_Vector_new(&weights, GrB_FP64, length) : GrB_OUT_OF_MEMORY);
    for (GrB_Index at = 0; at < length; at++) values[at] = (double)(1 + (at + seed) * 2654435761u % 1009 % 1000);
    OK(GxB_Vector_pack_Full(weights, (void **)&values, length * sizeof *values, false, NULL));
    return weights;
}

static inline double vector_checksum(GrB_Vector v, GrB_Vector weights) {
    GrB_Vector weighted;
    GrB_Index length;
    double sum;
    OK(GrB_Vector_size(&length, v));
    OK(GrB_Vector_new(&weighted, GrB_FP64, length));
    OK(GrB_Vector_eWiseMult_BinaryOp(weighted, NULL, NULL, GrB_TIMES_FP64, v, weights, NULL));
    OK(GrB_Vector_reduce_FP64(&sum, NULL, GrB_PLUS_MONOID_FP64, weighted, NULL));
    OK(GrB_Vector_free(&weighted));
    return sum;
}

static inline double matrix_checksum(GrB_Matrix A, GrB_Vector row_weights, GrB_Vector column_weights) {
    GrB_Vector sums;
    GrB_Index rows;
    OK(GrB_Matrix_nrows(&rows, A));
    OK(GrB_Vector_new(&sums, GrB_FP64, rows));
    OK(GrB_mxv(sums, NULL, NULL, GrB_PLUS_TIMES_SEMIRING_FP64, A, column_weights, NULL));
    double sum = vector_checksum(sums, row_weights);
    OK(GrB_Vector_free(&sums));
    return sum;
}

#endif
