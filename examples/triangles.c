// With L the strictly lower triangle of a graph, the sum of C<L> = L*L' counts each of its triangles once.
#include <inttypes.h>
#include <stdio.h>

#include "demo.h"

static GrB_Matrix lower_triangle(const Edges *edges) {
    GrB_Matrix graph;
    GrB_Scalar present;
    TRY(GrB_Matrix_new(&graph, GrB_BOOL, edges->vertices, edges->vertices));
    TRY(GrB_Scalar_new(&present, GrB_BOOL));
    TRY(GrB_Scalar_setElement_BOOL(present, true));
    if (edges->count > 0) {
        TRY(GxB_Matrix_build_Scalar(graph, edges->from, edges->to, present, edges->count));
    }
    TRY(GrB_Scalar_free(&present));
    TRY(GrB_transpose(graph, NULL, GrB_LOR, graph, NULL));
    TRY(GrB_Matrix_select_INT64(graph, NULL, NULL, GrB_TRIL, graph, -1, NULL));
    return graph;
}

static int64_t masked_product_sum(GrB_Matrix lower, GrB_Index vertices) {
    GrB_Matrix per_edge;
    int64_t sum = 0;
    TRY(GrB_Matrix_new(&per_edge, GrB_INT64, vertices, vertices));
    TRY(GrB_mxm(per_edge, lower, NULL, GxB_PLUS_PAIR_INT64, lower, lower, GrB_DESC_ST1));
    TRY(GrB_Matrix_reduce_INT64(&sum, NULL, GrB_PLUS_MONOID_INT64, per_edge, NULL));
    TRY(GrB_Matrix_free(&per_edge));
    return sum;
}

int64_t count_triangles(const Edges *edges) {
    TRY(GrB_init(GrB_NONBLOCKING));
    GrB_Matrix lower = lower_triangle(edges);
    GrB_Index edge_count;
    TRY(GrB_Matrix_nvals(&edge_count, lower));
    printf("  %" PRIu64 " vertices, %" PRIu64 " edges\n", edges->vertices, edge_count);

    // On a GPU the first call also compiles kernels and uploads the graph.
    double started = milliseconds_now();
    masked_product_sum(lower, edges->vertices);
    double halfway = milliseconds_now();
    int64_t triangles = masked_product_sum(lower, edges->vertices);
    printf("  %" PRId64 " triangles in %.2f ms (first call %.2f ms)\n\n", triangles, milliseconds_now() - halfway,
           halfway - started);

    TRY(GrB_Matrix_free(&lower));
    TRY(GrB_finalize());
    return triangles;
}
