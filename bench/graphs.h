// Generated undirected graphs, as the tuples of the strictly lower triangle of their adjacency matrix.
#ifndef LACUNA_BENCH_GRAPHS_H
#define LACUNA_BENCH_GRAPHS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { GRAPH_KRON, GRAPH_URAND, GRAPH_GRID } graph_kind;

typedef struct {
    uint64_t vertices, edges;
    uint64_t *rows, *cols;
} graph;

// A well-mixed function of its argument (the SplitMix64 finaliser).
uint64_t graph_mix(uint64_t z);

// The number of edges drawn, before loops and repeats are dropped.
uint64_t graph_edges_drawn(graph_kind kind, int scale);

// The ends of one of those edges.
void graph_draw_edge(graph_kind kind, int scale, uint64_t edge, uint64_t *from, uint64_t *to);

// Fills `out`, whose arrays hold `graph_edges_drawn` entries, with a graph of 2^scale vertices, sorted by row
// and then by column. With `by_degree` the vertices are numbered in ascending order of degree.
void graph_generate(graph *out, graph_kind kind, int scale, bool by_degree);

#endif
