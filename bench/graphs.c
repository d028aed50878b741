#include "graphs.h"

#include <stdio.h>
#include <stdlib.h>

static void *zeroed(uint64_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) {
        fprintf(stderr, "out of memory while generating the graph\n");
        exit(1);
    }
    return memory;
}

uint64_t graph_mix(uint64_t z) {
    z += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
}

uint64_t graph_edges_drawn(graph_kind kind, int scale) { return (uint64_t)(kind == GRAPH_GRID ? 2 : 16) << scale; }

// A permutation of the vertices, so that a Kronecker vertex's number says nothing about its degree.
static uint64_t scramble(uint64_t vertex, int scale) {
    uint64_t mask = ((uint64_t)1 << scale) - 1;
    vertex = (vertex * 0x9e3779b1) & mask;
    vertex ^= vertex >> (scale / 2);
    return (vertex * 0x85ebca6b) & mask;
}

void graph_draw_edge(graph_kind kind, int scale, uint64_t edge, uint64_t *from, uint64_t *to) {
    uint64_t vertices = (uint64_t)1 << scale;
    if (kind == GRAPH_GRID) {
        *from = edge / 2;
        *to = (*from + (edge % 2 ? 1 : (uint64_t)1 << (scale / 2))) % vertices;
    } else if (kind == GRAPH_URAND) {
        *from = graph_mix(2 * edge) % vertices;
        *to = graph_mix(2 * edge + 1) % vertices;
    } else {
        // Graph500's quadrant probabilities: 57, 19, 19 and 5 in 100.
        uint64_t row = 0, col = 0;
        for (int bit = 0; bit < scale; bit++) {
            uint64_t percent = graph_mix(edge * 64 + (uint64_t)bit) % 100;
            row = 2 * row + (percent >= 76);
            col = 2 * col + (((percent >= 57) & (percent < 76)) | (percent >= 95));
        }
        *from = scramble(row, scale);
        *to = scramble(col, scale);
    }
}

static int ascending(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

// Turns counts into the offsets at which each begins.
static void accumulate(uint64_t *counts, uint64_t length) {
    uint64_t total = 0;
    for (uint64_t at = 0; at <= length; at++) {
        uint64_t count = counts[at];
        counts[at] = total;
        total += count;
    }
}

// Sorts a list and moves its distinct members below `limit` to the front. Returns their number.
static uint64_t keep_distinct_below(uint64_t *list, uint64_t length, uint64_t limit) {
    qsort(list, length, sizeof *list, ascending);
    uint64_t kept = 0;
    for (uint64_t at = 0; at < length && list[at] < limit; at++) {
        if (kept == 0 || list[at] != list[kept - 1]) list[kept++] = list[at];
    }
    return kept;
}

// Rewrites any list of edges as a sorted lower triangle with no loops or repeats.
static void normalise(graph *g) {
    uint64_t *starts = zeroed(g->vertices, sizeof *starts), *kept = zeroed(g->vertices, sizeof *kept);
    uint64_t *grouped = zeroed(g->edges, sizeof *grouped);
#pragma omp parallel for
    for (uint64_t edge = 0; edge < g->edges; edge++) {
        uint64_t a = g->rows[edge], b = g->cols[edge];
        g->rows[edge] = a > b ? a : b;
        g->cols[edge] = a > b ? b : a;
        __atomic_fetch_add(&starts[g->rows[edge]], 1, __ATOMIC_RELAXED);
    }
    accumulate(starts, g->vertices);
#pragma omp parallel for
    for (uint64_t edge = 0; edge < g->edges; edge++) {
        uint64_t row = g->rows[edge];
        grouped[starts[row] + __atomic_fetch_add(&kept[row], 1, __ATOMIC_RELAXED)] = g->cols[edge];
    }
#pragma omp parallel for schedule(dynamic, 64)
    for (uint64_t row = 0; row < g->vertices; row++) {
        kept[row] = keep_distinct_below(grouped + starts[row], kept[row], row);
    }
    accumulate(kept, g->vertices);
#pragma omp parallel for schedule(dynamic, 64)
    for (uint64_t row = 0; row < g->vertices; row++) {
        for (uint64_t edge = kept[row]; edge < kept[row + 1]; edge++) {
            g->rows[edge] = row;
            g->cols[edge] = grouped[starts[row] + edge - kept[row]];
        }
    }
    g->edges = kept[g->vertices];
    free(starts);
    free(kept);
    free(grouped);
}

// Ties keep their order.
static void renumber_by_degree(graph *g) {
    uint64_t *degrees = zeroed(g->vertices, sizeof *degrees), *next = zeroed(g->vertices, sizeof *next);
    uint64_t *numbers = zeroed(g->vertices, sizeof *numbers);
#pragma omp parallel for
    for (uint64_t edge = 0; edge < g->edges; edge++) {
        __atomic_fetch_add(&degrees[g->rows[edge]], 1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&degrees[g->cols[edge]], 1, __ATOMIC_RELAXED);
    }
    for (uint64_t vertex = 0; vertex < g->vertices; vertex++) next[degrees[vertex]]++;
    accumulate(next, g->vertices);
    for (uint64_t vertex = 0; vertex < g->vertices; vertex++) numbers[vertex] = next[degrees[vertex]]++;
#pragma omp parallel for
    for (uint64_t edge = 0; edge < g->edges; edge++) {
        g->rows[edge] = numbers[g->rows[edge]];
        g->cols[edge] = numbers[g->cols[edge]];
    }
    free(degrees);
    free(next);
    free(numbers);
}

void graph_generate(graph *out, graph_kind kind, int scale, bool by_degree) {
    out->vertices = (uint64_t)1 << scale;
    out->edges = graph_edges_drawn(kind, scale);
#pragma omp parallel for
    for (uint64_t edge = 0; edge < out->edges; edge++) {
        graph_draw_edge(kind, scale, edge, &out->rows[edge], &out->cols[edge]);
    }
    normalise(out);
    if (by_degree) {
        renumber_by_degree(out);
        normalise(out);
    }
}
