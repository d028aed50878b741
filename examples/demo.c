// Counts a graph's triangles through GraphBLAS, then multiplies a block-sparse matrix through rocSPARSE.
// usage: demo [MATRIX_MARKET_FILE]
#include "demo.h"

#include <inttypes.h>
#include <lacuna.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fputs("demo: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void require_success(int status, const char *call) {
    if (status != 0) {
        fail("%s\n  status %d from %s", lacuna_last_error(), status, call);
    }
}

void *reallocate(void *memory, size_t count, size_t size) {
    memory = realloc(memory, count * size);
    if (!memory) {
        fail("out of memory");
    }
    return memory;
}

double milliseconds_now(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

void add_edge(Edges *edges, GrB_Index from, GrB_Index to) {
    if (edges->count == edges->capacity) {
        edges->capacity = 2 * edges->capacity + 1024;
        edges->from = reallocate(edges->from, edges->capacity, sizeof *edges->from);
        edges->to = reallocate(edges->to, edges->capacity, sizeof *edges->to);
    }
    edges->from[edges->count] = from;
    edges->to[edges->count++] = to;
}

// Each vertex of a ring is joined to the next REACH, so any two of those make a triangle with it.
enum { RING_SIZE = 100000, REACH = 20, RING_TRIANGLES = RING_SIZE * (REACH * (REACH - 1) / 2) };

static Edges ring(void) {
    Edges edges = {.vertices = RING_SIZE};
    for (GrB_Index vertex = 0; vertex < RING_SIZE; vertex++) {
        for (GrB_Index step = 1; step <= REACH; step++) {
            add_edge(&edges, vertex, (vertex + step) % RING_SIZE);
        }
    }
    return edges;
}

int main(int argc, char **argv) {
    if (argc > 2) {
        fail("usage: demo [MATRIX_MARKET_FILE]");
    }
    const char *path = argc > 1 ? argv[1] : NULL;
    Edges edges = path ? read_matrix_market(path) : ring();
    if (!lacuna_backend()) {
        fail("%s", lacuna_last_error());
    }
    printf("Back end: %s (device: %s)\n\n", lacuna_backend(), lacuna_device_name());

    printf("GraphBLAS on %s\n", path ? path : "a generated ring");
    int64_t triangles = count_triangles(&edges);
    if (!path && triangles != RING_TRIANGLES) {
        fail("the ring has %d triangles, not %" PRId64, RING_TRIANGLES, triangles);
    }
    free(edges.from);
    free(edges.to);

    multiply_block_sparse();
    return EXIT_SUCCESS;
}
