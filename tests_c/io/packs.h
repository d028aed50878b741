// The eight pack and unpack calls for matrices behind one pair of functions.
#ifndef IO_PACKS_H
#define IO_PACKS_H

#include "common.h"

// Arrays outside a matrix, in a layout numbered as for `in_layout`.
typedef struct {
    GrB_Index *offsets, *list, *indices;
    int8_t *present;
    void *values;
    GrB_Index offsets_size, list_size, indices_size, present_size, values_size;
    // `nvec` if hypersparse, `nvals` if a bitmap.
    GrB_Index count;
    bool iso, jumbled;
} Arrays;

GrB_Info unpack(GrB_Matrix matrix, int layout, Arrays *arrays);
GrB_Info pack(GrB_Matrix matrix, int layout, Arrays *arrays, GrB_Descriptor desc);
void free_arrays(Arrays *arrays, void (*release)(void *));

#endif
