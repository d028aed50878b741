// The variadic calls and the polymorphic macros of GraphBLAS.h. Include GraphBLAS.h, not this.
#ifndef LACUNA_GRAPHBLAS_GENERIC_H
#define LACUNA_GRAPHBLAS_GENERIC_H

#include "graphblas_iterator.h"

#ifdef __cplusplus
extern "C" {
#endif

GrB_Info GxB_Global_Option_set(int field, ...);
GrB_Info GxB_Global_Option_get(int field, ...);
GrB_Info GxB_Vector_Option_set(GrB_Vector v, int field, ...);
GrB_Info GxB_Vector_Option_get(GrB_Vector v, int field, ...);
GrB_Info GxB_Matrix_Option_set(GrB_Matrix A, int field, ...);
GrB_Info GxB_Matrix_Option_get(GrB_Matrix A, int field, ...);
GrB_Info GxB_Desc_set(GrB_Descriptor desc, int field, ...);
GrB_Info GxB_Desc_get(GrB_Descriptor desc, int field, ...);
GrB_Info GxB_Context_set(GxB_Context context, int field, ...);
GrB_Info GxB_Context_get(GxB_Context context, int field, ...);

#ifdef __cplusplus
}
#endif

#if GxB_STDC_VERSION >= 201112L

// Building blocks. A typed function is named PREFIX_family_TYPE, and those for complex types always start with GxB.

#define LACUNA_EACH_TYPE(CASE, prefix, family)                                                                         \
    CASE(bool, prefix##_##family##_BOOL), CASE(int8_t, prefix##_##family##_INT8),                                      \
    CASE(int16_t, prefix##_##family##_INT16), CASE(int32_t, prefix##_##family##_INT32),                                \
    CASE(int64_t, prefix##_##family##_INT64), CASE(uint8_t, prefix##_##family##_UINT8),                                \
    CASE(uint16_t, prefix##_##family##_UINT16), CASE(uint32_t, prefix##_##family##_UINT32),                            \
    CASE(uint64_t, prefix##_##family##_UINT64), CASE(float, prefix##_##family##_FP32),                                 \
    CASE(double, prefix##_##family##_FP64), CASE(GxB_FC32_t, GxB_##family##_FC32),                                     \
    CASE(GxB_FC64_t, GxB_##family##_FC64), LACUNA_POINTER(void, prefix##_##family##_UDT)
#define LACUNA_VALUE(type, function) type: function
#define LACUNA_POINTER(type, function) type *: function, const type *: function
#define LACUNA_VALUES(prefix, family) LACUNA_EACH_TYPE(LACUNA_VALUE, prefix, family)
#define LACUNA_POINTERS(prefix, family) LACUNA_EACH_TYPE(LACUNA_POINTER, prefix, family)

// The typed function for a value or for a pointer to one, or the family's _Scalar function for a GrB_Scalar.
#define LACUNA_BY_VALUE(x, family) _Generic((x), LACUNA_VALUES(GrB, family), default: GrB_##family##_Scalar)
#define LACUNA_BY_POINTER(x, family) _Generic((x), LACUNA_POINTERS(GrB, family), default: GrB_##family##_Scalar)

#define LACUNA_BY_KIND(C, for_vector, for_matrix) _Generic((C), GrB_Vector: for_vector, GrB_Matrix: for_matrix)
#define LACUNA_IF_VECTOR(x, then, otherwise) _Generic((x), GrB_Vector: then, default: otherwise)
#define LACUNA_IF_INDICES(x, then, otherwise) _Generic((x), LACUNA_POINTER(GrB_Index, then), default: otherwise)

// Index lists are arrays for prefix_name, and vectors for GxB_name_Vector.
#define LACUNA_BY_LIST(list, prefix, name) LACUNA_IF_VECTOR(list, GxB_##name##_Vector, prefix##_##name)

#define LACUNA_BY_OPERATOR(op, name)                                                                                   \
    _Generic((op), GrB_Semiring: name##_Semiring, GrB_Monoid: name##_Monoid, GrB_BinaryOp: name##_BinaryOp)

// Calls on any object.

#define LACUNA_EACH_OBJECT(CASE, argument)                                                                             \
    CASE(GrB, Type, argument), CASE(GrB, UnaryOp, argument), CASE(GrB, IndexUnaryOp, argument),                        \
    CASE(GrB, BinaryOp, argument), CASE(GxB, IndexBinaryOp, argument), CASE(GrB, Monoid, argument),                    \
    CASE(GrB, Semiring, argument), CASE(GrB, Scalar, argument), CASE(GrB, Vector, argument),                           \
    CASE(GrB, Matrix, argument), CASE(GrB, Descriptor, argument)
#define LACUNA_METHOD(prefix, kind, method) prefix##_##kind: prefix##_##kind##method
#define LACUNA_EXTENSION(prefix, kind, method) prefix##_##kind: GxB_##kind##method
#define LACUNA_DESTRUCTOR(prefix, kind, method) prefix##_##kind *: prefix##_##kind##method
#define LACUNA_METHODS(CASE, method) LACUNA_EACH_OBJECT(CASE, method), CASE(GxB, Context, method)

#define GrB_wait(object, mode) _Generic((object), LACUNA_METHODS(LACUNA_METHOD, _wait))(object, mode)
#define GrB_error(text, object) _Generic((object), LACUNA_METHODS(LACUNA_METHOD, _error))(text, object)
#define GrB_free(object)                                                                                               \
    _Generic((object), LACUNA_METHODS(LACUNA_DESTRUCTOR, _free), GxB_Container *: GxB_Container_free,                  \
             GxB_Iterator *: GxB_Iterator_free)(object)
#define GxB_fprint(object, level, file)                                                                                \
    _Generic((object), LACUNA_METHODS(LACUNA_EXTENSION, _fprint),                                                      \
             GxB_SelectOp: GxB_SelectOp_fprint)(object, #object, level, file)
#define GxB_print(object, level) GxB_fprint(object, level, NULL)

#define LACUNA_GETTER(name, integer, value)                                                                            \
    _Generic((value), GrB_Scalar: name##_get_Scalar, char *: name##_get_String, int32_t *: name##_get##integer,        \
             size_t *: name##_get_SIZE, void *: name##_get_VOID)
#define LACUNA_SETTER(name, integer, value)                                                                            \
    _Generic((value), GrB_Scalar: name##_set_Scalar, char *: name##_set_String, int32_t: name##_set##integer,          \
             void *: name##_set_VOID)
#define LACUNA_GET(prefix, kind, value) prefix##_##kind: LACUNA_GETTER(prefix##_##kind, _INT32, value)
#define LACUNA_SET(prefix, kind, value) prefix##_##kind: LACUNA_SETTER(prefix##_##kind, _INT32, value)

#define GrB_get(object, value, ...)                                                                                    \
    _Generic((object), LACUNA_EACH_OBJECT(LACUNA_GET, value), LACUNA_GET(GrB, Global, value),                          \
             GxB_Context: LACUNA_GETTER(GxB_Context, _INT, value),                                                     \
             LACUNA_POINTER(void, LACUNA_GETTER(GxB_Serialized, _INT32, value)))(object, value, __VA_ARGS__)
#define GrB_set(object, value, ...)                                                                                    \
    _Generic((object), LACUNA_EACH_OBJECT(LACUNA_SET, value), LACUNA_SET(GrB, Global, value),                          \
             GxB_Context: LACUNA_SETTER(GxB_Context, _INT, value))(object, value, __VA_ARGS__)

#define LACUNA_OPTION(first, method)                                                                                   \
    _Generic((first), GrB_Vector: GxB_Vector_Option##method, GrB_Matrix: GxB_Matrix_Option##method,                    \
             GrB_Descriptor: GxB_Desc##method, GxB_Context: GxB_Context##method, default: GxB_Global_Option##method)
#define GxB_get(first, ...) LACUNA_OPTION(first, _get)(first, __VA_ARGS__)
#define GxB_set(first, ...) LACUNA_OPTION(first, _set)(first, __VA_ARGS__)

// Monoids.

#define GrB_Monoid_new(monoid, op, identity) _Generic((identity), LACUNA_VALUES(GrB, Monoid_new))(monoid, op, identity)
#define GxB_Monoid_new_arena(monoid, op, identity, arena)                                                              \
    _Generic((identity), LACUNA_VALUES(GxB, Monoid_new_arena))(monoid, op, identity, arena)
#define GxB_Monoid_terminal_new(monoid, op, identity, terminal)                                                        \
    _Generic((identity), LACUNA_VALUES(GxB, Monoid_terminal_new))(monoid, op, identity, terminal)
#define GxB_Monoid_terminal_new_arena(monoid, op, identity, terminal, arena)                                           \
    _Generic((identity), LACUNA_VALUES(GxB, Monoid_terminal_new_arena))(monoid, op, identity, terminal, arena)

// Entries in and out.

#define GrB_Scalar_setElement(s, x) _Generic((x), LACUNA_VALUES(GrB, Scalar_setElement))(s, x)
#define GrB_Vector_setElement(w, x, i) LACUNA_BY_VALUE(x, Vector_setElement)(w, x, i)
#define GrB_Matrix_setElement(C, x, i, j) LACUNA_BY_VALUE(x, Matrix_setElement)(C, x, i, j)
#define GrB_Scalar_extractElement(x, s) _Generic((x), LACUNA_POINTERS(GrB, Scalar_extractElement))(x, s)
#define GrB_Vector_extractElement(x, v, i) LACUNA_BY_POINTER(x, Vector_extractElement)(x, v, i)
#define GrB_Matrix_extractElement(x, A, i, j) LACUNA_BY_POINTER(x, Matrix_extractElement)(x, A, i, j)
#define GxB_Scalar_setElement(s, x) GrB_Scalar_setElement(s, x)
#define GxB_Scalar_extractElement(x, s) GrB_Scalar_extractElement(x, s)

#define LACUNA_BUILD(family, rows, values)                                                                             \
    LACUNA_IF_INDICES(rows, _Generic((values), LACUNA_POINTERS(GrB, family), default: GxB_##family##_Scalar),          \
                      LACUNA_IF_VECTOR(values, GxB_##family##_Vector, GxB_##family##_Scalar_Vector))
#define GrB_Vector_build(w, rows, values, ...) LACUNA_BUILD(Vector_build, rows, values)(w, rows, values, __VA_ARGS__)
#define GrB_Matrix_build(C, rows, cols, values, ...)                                                                   \
    LACUNA_BUILD(Matrix_build, rows, values)(C, rows, cols, values, __VA_ARGS__)

// After the values comes their count, or in the form that fills vectors the source.
#define LACUNA_EXTRACT_TUPLES(family, source_type, values, next)                                                       \
    _Generic((next), source_type: GxB_##family##_Vector,                                                               \
             default: _Generic((values), LACUNA_POINTERS(GrB, family), default: GxB_##family##_Vector))
#define GrB_Vector_extractTuples(rows, values, next, last)                                                             \
    LACUNA_EXTRACT_TUPLES(Vector_extractTuples, GrB_Vector, values, next)(rows, values, next, last)
#define GrB_Matrix_extractTuples(rows, cols, values, next, last)                                                       \
    LACUNA_EXTRACT_TUPLES(Matrix_extractTuples, GrB_Matrix, values, next)(rows, cols, values, next, last)

#define GrB_Matrix_import(A, type, nrows, ncols, Ap, Ai, Ax, ...)                                                      \
    _Generic((Ax), LACUNA_POINTERS(GrB, Matrix_import))(A, type, nrows, ncols, Ap, Ai, Ax, __VA_ARGS__)
#define GrB_Matrix_export(Ap, Ai, Ax, ...) _Generic((Ax), LACUNA_POINTERS(GrB, Matrix_export))(Ap, Ai, Ax, __VA_ARGS__)

// Operations.

#define LACUNA_EWISE(name, C, op)                                                                                      \
    LACUNA_BY_KIND(C, LACUNA_BY_OPERATOR(op, GrB_Vector_##name), LACUNA_BY_OPERATOR(op, GrB_Matrix_##name))
#define GrB_eWiseAdd(C, M, accum, op, ...) LACUNA_EWISE(eWiseAdd, C, op)(C, M, accum, op, __VA_ARGS__)
#define GrB_eWiseMult(C, M, accum, op, ...) LACUNA_EWISE(eWiseMult, C, op)(C, M, accum, op, __VA_ARGS__)
#define GrB_kronecker(C, M, accum, op, ...) LACUNA_BY_OPERATOR(op, GrB_Matrix_kronecker)(C, M, accum, op, __VA_ARGS__)
#define GxB_eWiseUnion(C, ...) LACUNA_BY_KIND(C, GxB_Vector_eWiseUnion, GxB_Matrix_eWiseUnion)(C, __VA_ARGS__)
#define GxB_resize(C, ...) LACUNA_BY_KIND(C, GrB_Vector_resize, GrB_Matrix_resize)(C, __VA_ARGS__)
#define GxB_sort(C, ...) LACUNA_BY_KIND(C, GxB_Vector_sort, GxB_Matrix_sort)(C, __VA_ARGS__)
#define GxB_select(C, ...) LACUNA_BY_KIND(C, GxB_Vector_select, GxB_Matrix_select)(C, __VA_ARGS__)

#define GrB_select(C, M, accum, op, A, y, desc)                                                                        \
    LACUNA_BY_KIND(C, LACUNA_BY_VALUE(y, Vector_select), LACUNA_BY_VALUE(y, Matrix_select))(C, M, accum, op, A, y, desc)

#define GrB_extract(C, M, accum, A, rows, ...)                                                                         \
    LACUNA_BY_KIND(C,                                                                                                  \
        LACUNA_BY_KIND(A, LACUNA_BY_LIST(rows, GrB, Vector_extract), LACUNA_BY_LIST(rows, GrB, Col_extract)),          \
        LACUNA_BY_LIST(rows, GrB, Matrix_extract))(C, M, accum, A, rows, __VA_ARGS__)

// What is assigned comes first. A vector goes to a column if a list follows it, and to a row if an index does.
#define LACUNA_ASSIGN_SCALAR(prefix, family, rows)                                                                     \
    LACUNA_VALUES(prefix, family), GrB_Scalar: LACUNA_BY_LIST(rows, prefix, family##_Scalar)
#define LACUNA_ASSIGN_LINE(prefix, verb, next, after)                                                                  \
    LACUNA_IF_INDICES(next, prefix##_Col_##verb, LACUNA_IF_VECTOR(next, GxB_Col_##verb##_Vector,                       \
                      LACUNA_IF_INDICES(after, prefix##_Row_##verb, GxB_Row_##verb##_Vector)))
#define LACUNA_ASSIGN(prefix, verb, C, M, accum, A, next, after, ...)                                                  \
    LACUNA_BY_KIND(C,                                                                                                  \
        _Generic((A), LACUNA_ASSIGN_SCALAR(prefix, Vector_##verb, next),                                               \
                 default: LACUNA_BY_LIST(next, prefix, Vector_##verb)),                                                \
        _Generic((A), LACUNA_ASSIGN_SCALAR(prefix, Matrix_##verb, next),                                               \
                 GrB_Vector: LACUNA_ASSIGN_LINE(prefix, verb, next, after),                                            \
                 default: LACUNA_BY_LIST(next, prefix, Matrix_##verb)))
#define GrB_assign(...) LACUNA_ASSIGN(GrB, assign, __VA_ARGS__, 0)(__VA_ARGS__)
#define GxB_subassign(...) LACUNA_ASSIGN(GxB, subassign, __VA_ARGS__, 0)(__VA_ARGS__)

#define LACUNA_APPLY(family, op, x, y, ...)                                                                            \
    _Generic((op), GrB_UnaryOp: GrB_##family, GrB_IndexUnaryOp: LACUNA_BY_VALUE(y, family##_IndexOp),                  \
             GrB_BinaryOp: _Generic((x), LACUNA_VALUES(GrB, family##_BinaryOp1st),                                     \
                                    GrB_Scalar: GrB_##family##_BinaryOp1st_Scalar,                                     \
                                    default: LACUNA_BY_VALUE(y, family##_BinaryOp2nd)))
#define GrB_apply(C, M, accum, ...)                                                                                    \
    LACUNA_BY_KIND(C, LACUNA_APPLY(Vector_apply, __VA_ARGS__, 0), LACUNA_APPLY(Matrix_apply, __VA_ARGS__, 0))          \
    (C, M, accum, __VA_ARGS__)

// To a scalar the arguments are (c, accum, op, A, desc), and to a vector (w, mask, accum, op, A, desc).
#define LACUNA_REDUCE_ALL(family, c, op)                                                                               \
    _Generic((c), LACUNA_POINTERS(GrB, family),                                                                        \
             default: _Generic((op), GrB_BinaryOp: GrB_##family##_BinaryOp_Scalar,                                     \
                               default: GrB_##family##_Monoid_Scalar))
#define GrB_reduce(c, second, third, fourth, ...)                                                                      \
    _Generic((fourth), GrB_Vector: LACUNA_REDUCE_ALL(Vector_reduce, c, third),                                         \
             GrB_Matrix: LACUNA_REDUCE_ALL(Matrix_reduce, c, third), GrB_Monoid: GrB_Matrix_reduce_Monoid,             \
             GrB_BinaryOp: GrB_Matrix_reduce_BinaryOp)(c, second, third, fourth, __VA_ARGS__)

#endif

#endif
