// Comes before every C definition that is compiled for the CPU.
#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint64_t GrB_Index;
typedef float _Complex GxB_FC32_t;
typedef double _Complex GxB_FC64_t;

#define GrB_INDEX_MAX ((GrB_Index)(1ULL << 60) - 1)
#define GxB_CMPLXF(re, im) __builtin_complex((float)(re), (float)(im))
#define GxB_CMPLX(re, im) __builtin_complex((double)(re), (double)(im))
