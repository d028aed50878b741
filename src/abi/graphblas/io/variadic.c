// The bodies of the variadic option calls. Each reads the one argument that its field takes, and hands it to the
// typed call of the same name. options.rs exports them.

#include <stdarg.h>

#include "GraphBLAS.h"

typedef enum { INTEGER, FLAG, REAL, REALS, POOL, TEXT, FUNCTION } Argument;

// Defines a body whose last named parameter is `field`. `call` may use the `va_list` named `rest`.
#define VARIADIC(name, parameters, call)                                                                               \
    __attribute__((visibility("hidden"))) GrB_Info lacuna_variadic_##name parameters {                                 \
        va_list rest;                                                                                                  \
        va_start(rest, field);                                                                                         \
        GrB_Info info = (call);                                                                                        \
        va_end(rest);                                                                                                  \
        return info;                                                                                                   \
    }

static bool is_real(int field) {
    return field == GxB_HYPER_SWITCH || field == GxB_BITMAP_SWITCH || field == GxB_CHUNK;
}

static Argument global_argument(int field) {
    switch (field) {
    case GxB_BITMAP_SWITCH:
        return REALS;
    case GxB_MEMORY_POOL:
        return POOL;
    case GxB_BURBLE:
    case GxB_LIBRARY_OPENMP:
    case GxB_PRINT_1BASED:
    case GxB_JIT_USE_CMAKE:
        return FLAG;
    case GxB_PRINTF:
    case GxB_FLUSH:
    case GxB_MALLOC_FUNCTION:
    case GxB_CALLOC_FUNCTION:
    case GxB_REALLOC_FUNCTION:
    case GxB_FREE_FUNCTION:
        return FUNCTION;
    case GxB_LIBRARY_NAME:
    case GxB_LIBRARY_DATE ... GxB_LIBRARY_COMPILE_TIME:
    case GxB_API_DATE ... GxB_API_URL:
    case GxB_COMPILER_NAME:
    case GxB_JIT_C_COMPILER_NAME ... GxB_JIT_C_PREFACE:
    case GxB_JIT_CACHE_PATH:
    case GxB_JIT_C_CMAKE_LIBS:
    case GxB_JIT_ERROR_LOG:
    case GxB_JIT_CUDA_PREFACE:
        return TEXT;
    default:
        return is_real(field) ? REAL : INTEGER;
    }
}

static GrB_Info get_global_flag(int field, bool *flag) {
    int32_t number = 0;
    GrB_Info info = GxB_Global_Option_get_INT32(field, flag ? &number : NULL);
    if (info == GrB_SUCCESS) *flag = number != 0;
    return info;
}

static GrB_Info get_global(int field, void *value) {
    switch (global_argument(field)) {
    case FLAG:
        return get_global_flag(field, value);
    case REAL:
    case REALS:
        return GxB_Global_Option_get_FP64(field, value);
    case POOL:
        return GxB_Global_Option_get_INT64(field, value);
    case TEXT:
        return GxB_Global_Option_get_CHAR(field, value);
    case FUNCTION:
        return GxB_Global_Option_get_FUNCTION(field, value);
    default:
        return GxB_Global_Option_get_INT32(field, value);
    }
}

static GrB_Info set_global(int field, va_list *rest) {
    switch (global_argument(field)) {
    case REAL:
        return GxB_Global_Option_set_FP64(field, va_arg(*rest, double));
    case REALS:
        return GxB_Global_Option_set_FP64_ARRAY(field, va_arg(*rest, double *));
    case POOL:
        return GxB_Global_Option_set_INT64_ARRAY(field, va_arg(*rest, int64_t *));
    case TEXT:
        return GxB_Global_Option_set_CHAR(field, va_arg(*rest, const char *));
    case FUNCTION:
        return GxB_Global_Option_set_FUNCTION(field, va_arg(*rest, void *));
    default:
        return GxB_Global_Option_set_INT32(field, va_arg(*rest, int));
    }
}

static GrB_Info get_is_hyper(GrB_Matrix A, bool *is_hyper) {
    int32_t format = 0;
    GrB_Info info = GxB_Matrix_Option_get_INT32(A, GxB_SPARSITY_STATUS, is_hyper ? &format : NULL);
    if (info == GrB_SUCCESS) *is_hyper = format == GxB_HYPERSPARSE;
    return info;
}

#define GET(prefix, object)                                                                                            \
    (is_real(field) ? prefix##_get_FP64(object, field, va_arg(rest, double *))                                         \
                    : prefix##_get_INT32(object, field, va_arg(rest, int32_t *)))
#define SET(prefix, object)                                                                                            \
    (is_real(field) ? prefix##_set_FP64(object, field, va_arg(rest, double))                                           \
                    : prefix##_set_INT32(object, field, va_arg(rest, int)))
#define GET_STORAGE(prefix, object)                                                                                    \
    (field == GxB_IS_HYPER ? get_is_hyper((GrB_Matrix)object, va_arg(rest, bool *)) : GET(prefix, object))

VARIADIC(GxB_Global_Option_get, (int field, ...), get_global(field, va_arg(rest, void *)))
VARIADIC(GxB_Global_Option_set, (int field, ...), set_global(field, &rest))
VARIADIC(GxB_Matrix_Option_get, (GrB_Matrix A, int field, ...), GET_STORAGE(GxB_Matrix_Option, A))
VARIADIC(GxB_Matrix_Option_set, (GrB_Matrix A, int field, ...), SET(GxB_Matrix_Option, A))
VARIADIC(GxB_Vector_Option_get, (GrB_Vector v, int field, ...), GET_STORAGE(GxB_Vector_Option, v))
VARIADIC(GxB_Vector_Option_set, (GrB_Vector v, int field, ...), SET(GxB_Vector_Option, v))
VARIADIC(GxB_Desc_get, (GrB_Descriptor desc, int field, ...), GET(GxB_Desc, desc))
VARIADIC(GxB_Desc_set, (GrB_Descriptor desc, int field, ...), SET(GxB_Desc, desc))
VARIADIC(GxB_Context_get, (GxB_Context context, int field, ...), GET(GxB_Context, context))
VARIADIC(GxB_Context_set, (GxB_Context context, int field, ...), SET(GxB_Context, context))
