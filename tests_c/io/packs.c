#include "packs.h"

GrB_Info unpack(GrB_Matrix matrix, int layout, Arrays *a) {
    bool by_col = layout >= 4;
    *a = (Arrays){0};
    switch (layout % 4) {
    case 0:
        return (by_col ? GxB_Matrix_unpack_HyperCSC : GxB_Matrix_unpack_HyperCSR)(
            matrix, &a->offsets, &a->list, &a->indices, &a->values, &a->offsets_size, &a->list_size, &a->indices_size,
            &a->values_size, &a->iso, &a->count, NULL, NULL);
    case 1:
        return (by_col ? GxB_Matrix_unpack_CSC : GxB_Matrix_unpack_CSR)(
            matrix, &a->offsets, &a->indices, &a->values, &a->offsets_size, &a->indices_size, &a->values_size, &a->iso,
            NULL, NULL);
    case 2:
        return (by_col ? GxB_Matrix_unpack_BitmapC : GxB_Matrix_unpack_BitmapR)(
            matrix, &a->present, &a->values, &a->present_size, &a->values_size, &a->iso, &a->count, NULL);
    default:
        return (by_col ? GxB_Matrix_unpack_FullC : GxB_Matrix_unpack_FullR)(matrix, &a->values, &a->values_size,
                                                                            &a->iso, NULL);
    }
}

GrB_Info pack(GrB_Matrix matrix, int layout, Arrays *a, GrB_Descriptor desc) {
    bool by_col = layout >= 4;
    switch (layout % 4) {
    case 0:
        return (by_col ? GxB_Matrix_pack_HyperCSC : GxB_Matrix_pack_HyperCSR)(
            matrix, &a->offsets, &a->list, &a->indices, &a->values, a->offsets_size, a->list_size, a->indices_size,
            a->values_size, a->iso, a->count, a->jumbled, desc);
    case 1:
        return (by_col ? GxB_Matrix_pack_CSC : GxB_Matrix_pack_CSR)(matrix, &a->offsets, &a->indices, &a->values,
                                                                    a->offsets_size, a->indices_size, a->values_size,
                                                                    a->iso, a->jumbled, desc);
    case 2:
        return (by_col ? GxB_Matrix_pack_BitmapC : GxB_Matrix_pack_BitmapR)(
            matrix, &a->present, &a->values, a->present_size, a->values_size, a->iso, a->count, desc);
    default:
        return (by_col ? GxB_Matrix_pack_FullC : GxB_Matrix_pack_FullR)(matrix, &a->values, a->values_size, a->iso,
                                                                        desc);
    }
}

void free_arrays(Arrays *arrays, void (*release)(void *)) {
    void *all[] = {arrays->offsets, arrays->list, arrays->indices, arrays->present, arrays->values};
    for (size_t at = 0; at < COUNT_OF(all); at++) {
        if (all[at]) release(all[at]);
    }
    *arrays = (Arrays){0};
}
