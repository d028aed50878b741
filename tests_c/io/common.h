// What the tests of settings and transfers share. Most run unchanged on SuiteSparse, which checks the tests themselves.
#ifndef IO_COMMON_H
#define IO_COMMON_H

#include <stdlib.h>
#include <string.h>

#include "graphblas/matrices.h"

// False when SuiteSparse is preloaded, which skips what only Lacuna promises.
bool is_lacuna(void);
int32_t field_of(GrB_Matrix matrix, int field);
void check_same(GrB_Matrix actual, GrB_Matrix expected);
// A copy from `malloc`, as pack and load take.
void *owned_copy(const void *data, size_t bytes);
#define OWNED(array) owned_copy(array, sizeof(array))

enum { SAMPLES = 9 };

// FP64 matrices that between them have every kind of shape and density. The same on every library.
GrB_Matrix sample(int number);

#endif
