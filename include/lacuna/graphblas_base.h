// The part of GraphBLAS.h that comes before its generated declarations. Include GraphBLAS.h, not this.
#ifndef LACUNA_GRAPHBLAS_BASE_H
#define LACUNA_GRAPHBLAS_BASE_H

// Programs written for SuiteSparse's header count on it for all of these.
#include <complex.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The polymorphic macros need C11. Defining an earlier version beforehand leaves them out.
#if defined(__cplusplus) || !defined(__STDC_VERSION__)
#undef GxB_STDC_VERSION
#define GxB_STDC_VERSION 199001L
#elif !defined(GxB_STDC_VERSION)
#define GxB_STDC_VERSION __STDC_VERSION__
#endif

// Clients test this macro before they use an extension.
#ifndef GRAPHBLAS_VANILLA
#define GxB_SUITESPARSE_GRAPHBLAS
#endif

#define GxB_VERSION(major, minor, sub) (((major) * 1000ULL + (minor)) * 1000ULL + (sub))
#define GxB_IMPLEMENTATION GxB_VERSION(GxB_IMPLEMENTATION_MAJOR, GxB_IMPLEMENTATION_MINOR, GxB_IMPLEMENTATION_SUB)
#define GxB_IMPLEMENTATION_NAME "SuiteSparse:GraphBLAS"
#define GxB_IMPLEMENTATION_DATE "Sept 12, 2026"
#define GxB_IMPLEMENTATION_ABOUT "Lacuna, a drop-in for SuiteSparse:GraphBLAS.\n"
#define GxB_IMPLEMENTATION_LICENSE "MIT OR Apache-2.0\n"
#define GxB_SPEC_VERSION GxB_VERSION(GxB_SPEC_MAJOR, GxB_SPEC_MINOR, GxB_SPEC_SUB)
#define GxB_SPEC_DATE "Dec 22, 2023"
#define GxB_SPEC_ABOUT "The GraphBLAS C API Specification, version 2.1.\n"

#define GrB_NULL NULL
#define GrB_INVALID_HANDLE NULL

// Clients that carry a copy of SuiteSparse's complex definitions guard it with the same macro.
#ifndef GXB_COMPLEX_H
#define GXB_COMPLEX_H
#ifndef GxB_HAVE_COMPLEX_C99
#define GxB_HAVE_COMPLEX_C99
#endif

typedef float _Complex GxB_FC32_t;
typedef double _Complex GxB_FC64_t;

// Built from the parts, since re + im * I would turn an infinite part into NaN.
#if defined(CMPLX) && defined(CMPLXF)
#define GxB_CMPLXF(re, im) CMPLXF(re, im)
#define GxB_CMPLX(re, im) CMPLX(re, im)
#else
#define GxB_CMPLXF(re, im) (__extension__(GxB_FC32_t){(float)(re), (float)(im)})
#define GxB_CMPLX(re, im) (__extension__(GxB_FC64_t){(double)(re), (double)(im)})
#endif
#endif

#endif
