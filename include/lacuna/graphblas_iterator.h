// Inline forms of the iterator calls that are made once an entry. Include GraphBLAS.h, not this.
// They expect an iterator that stands on an entry. Parentheses around a name give the library's function.
#ifndef LACUNA_GRAPHBLAS_ITERATOR_H
#define LACUNA_GRAPHBLAS_ITERATOR_H

// Moves on, unless that reaches `end` or needs a search through a bitmap: the library does those.
static inline bool lacuna_iterator_step(GxB_Iterator it, int64_t end) {
    if (it->p >= end - 1 || (it->Ab && !it->Ab[it->p + 1])) return false;
    it->p++;
    return true;
}

static inline GrB_Info lacuna_iterator_next_in_line(GxB_Iterator it) {
    return lacuna_iterator_step(it, it->pend) ? GrB_SUCCESS : GxB_rowIterator_nextCol(it);
}

static inline GrB_Info lacuna_iterator_next_in_vector(GxB_Iterator it) {
    return lacuna_iterator_step(it, it->pmax) ? GrB_SUCCESS : GxB_Vector_Iterator_next(it);
}

// In a dense format the index counts from the slot `origin`.
static inline GrB_Index lacuna_iterator_index(GxB_Iterator it, int64_t origin) {
    return it->Ai32 ? it->Ai32[it->p] : it->Ai64 ? it->Ai64[it->p] : (GrB_Index)(it->p - origin);
}

static inline GrB_Index lacuna_iterator_index_in_line(GxB_Iterator it) { return lacuna_iterator_index(it, it->pstart); }

static inline const void *lacuna_iterator_value(GxB_Iterator it, size_t size) {
    return (const char *)it->Ax + (it->iso ? 0 : (size_t)it->p * size);
}

#define GxB_rowIterator_nextCol(it) lacuna_iterator_next_in_line(it)
#define GxB_colIterator_nextRow(it) lacuna_iterator_next_in_line(it)
#define GxB_Vector_Iterator_next(it) lacuna_iterator_next_in_vector(it)
#define GxB_rowIterator_getColIndex(it) lacuna_iterator_index_in_line(it)
#define GxB_colIterator_getRowIndex(it) lacuna_iterator_index_in_line(it)
#define GxB_Vector_Iterator_getIndex(it) lacuna_iterator_index(it, 0)

#define LACUNA_ITERATOR_GET(it, type) (*(const type *)lacuna_iterator_value(it, sizeof(type)))
#define GxB_Iterator_get_BOOL(it) LACUNA_ITERATOR_GET(it, bool)
#define GxB_Iterator_get_INT8(it) LACUNA_ITERATOR_GET(it, int8_t)
#define GxB_Iterator_get_INT16(it) LACUNA_ITERATOR_GET(it, int16_t)
#define GxB_Iterator_get_INT32(it) LACUNA_ITERATOR_GET(it, int32_t)
#define GxB_Iterator_get_INT64(it) LACUNA_ITERATOR_GET(it, int64_t)
#define GxB_Iterator_get_UINT8(it) LACUNA_ITERATOR_GET(it, uint8_t)
#define GxB_Iterator_get_UINT16(it) LACUNA_ITERATOR_GET(it, uint16_t)
#define GxB_Iterator_get_UINT32(it) LACUNA_ITERATOR_GET(it, uint32_t)
#define GxB_Iterator_get_UINT64(it) LACUNA_ITERATOR_GET(it, uint64_t)
#define GxB_Iterator_get_FP32(it) LACUNA_ITERATOR_GET(it, float)
#define GxB_Iterator_get_FP64(it) LACUNA_ITERATOR_GET(it, double)
#define GxB_Iterator_get_FC32(it) LACUNA_ITERATOR_GET(it, GxB_FC32_t)
#define GxB_Iterator_get_FC64(it) LACUNA_ITERATOR_GET(it, GxB_FC64_t)

#endif
