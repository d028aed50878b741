// The parts of the demo.
#ifndef DEMO_H
#define DEMO_H

#include <GraphBLAS.h>

// Ends the program with Lacuna's message unless the call succeeds; success is 0 in all of its interfaces.
#define TRY(call) require_success((int)(call), #call)

void require_success(int status, const char *call);
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
// Like realloc, but it ends the program rather than return NULL.
void *reallocate(void *memory, size_t count, size_t size);
double milliseconds_now(void);

// Edges from[t] -> to[t], in any order; repeats and self loops are allowed.
typedef struct {
    GrB_Index vertices, count, capacity;
    GrB_Index *from, *to;
} Edges;

void add_edge(Edges *edges, GrB_Index from, GrB_Index to);
Edges read_matrix_market(const char *path);

// Edges count as undirected.
int64_t count_triangles(const Edges *edges);
void multiply_block_sparse(void);

#endif
