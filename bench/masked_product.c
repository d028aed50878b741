// Times C<L,struct> = L * U' and the sum of C in Lacuna and in SuiteSparse, and checks that they agree.
// L and U are the strict triangles of a graph's adjacency matrix, so with plus-pair the sum counts its triangles.
//
// usage: masked_product_bench LACUNA_LIBRARY SUITESPARSE_LIBRARY EMPTY_FOLDER WORKLOAD...
//   WORKLOAD is kron|urand|grid:SCALE, then :real for plus-times on doubles, or :unordered to leave the vertices
//   as generated rather than in ascending order of degree.
#define _GNU_SOURCE
#include <GraphBLAS.h>
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "graphs.h"

// Repeats stop after this long, so a slow library is timed once.
#define SECONDS_OF_REPEATS 0.5
#define MOST_REPEATS 2001

typedef struct {
    graph_kind kind;
    int scale;
    bool is_real, is_unordered;
} Workload;

// Enough of a result to tell it from a wrong one. The weights are small dyadic fractions, so every sum is exact.
typedef struct {
    uint64_t entries, hash;
    double sum;
} Fingerprint;

// In seconds.
typedef struct {
    double first, warm;
    Fingerprint result;
} Timing;

// What the processes of one workload share.
typedef struct {
    Workload workload;
    graph graph;
    const char *library;
    bool is_peer, wants_repeats;
    Timing timing;
} Shared;

static void *library;

static void fail(const char *what, const char *detail) {
    fprintf(stderr, "masked_product_bench: %s: %s\n", what, detail);
    exit(1);
}

static void *symbol(const char *name) {
    void *address = dlsym(library, name);
    if (!address) fail("missing symbol", name);
    return address;
}

#define API(name) (*(__typeof__(name) *)symbol(#name))
#define OK(call) ((call) == GrB_SUCCESS ? (void)0 : fail("failed", #call))

static void *shared_memory(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) fail("out of memory", "mmap");
    return memory;
}

// A fresh process keeps the libraries, and their OpenMP and GPU state, apart.
static void in_child(void (*work)(Shared *), Shared *shared) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        work(shared);
        _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) fail("a child process failed", shared->library);
}

static void generate(Shared *shared) {
    graph_generate(&shared->graph, shared->workload.kind, shared->workload.scale, !shared->workload.is_unordered);
}

static void start_library(const Shared *shared) {
    library = dlopen(shared->library, RTLD_NOW);
    if (!library) fail("cannot load the library", dlerror());
    OK(API(GrB_init)(GrB_NONBLOCKING));
    if (!shared->is_peer) return;
    // Packaged builds name their build machine's compiler, which would leave them on slow generic kernels.
    GrB_Global global = API(GrB_GLOBAL);
    OK(API(GrB_Global_set_String)(global, "gcc", GxB_JIT_C_COMPILER_NAME));
    OK(API(GrB_Global_set_String)(global, "-O3 -march=native -fwrapv -fPIC -fopenmp", GxB_JIT_C_COMPILER_FLAGS));
    OK(API(GrB_Global_set_String)(global, "-shared", GxB_JIT_C_LINKER_FLAGS));
    OK(API(GrB_Global_set_String)(global, "-lm", GxB_JIT_C_LIBRARIES));
    OK(API(GrB_Global_set_INT32)(global, GxB_JIT_ON, GxB_JIT_C_CONTROL));
}

static void *allocate(uint64_t count, size_t size) {
    void *memory = malloc((count + 1) * size);
    if (!memory) fail("out of memory", "malloc");
    return memory;
}

static GrB_Matrix triangle(const graph *g, bool is_real, const uint64_t *rows, const uint64_t *cols) {
    GrB_Matrix matrix;
    OK(API(GrB_Matrix_new)(&matrix, is_real ? API(GrB_FP64) : API(GrB_BOOL), g->vertices, g->vertices));
    if (is_real) {
        double *weights = allocate(g->edges, sizeof *weights);
        for (uint64_t edge = 0; edge < g->edges; edge++) weights[edge] = (double)(1 + graph_mix(edge) % 64) / 16;
        OK(API(GrB_Matrix_build_FP64)(matrix, rows, cols, weights, g->edges, API(GrB_PLUS_FP64)));
        free(weights);
    } else {
        bool *ones = memset(allocate(g->edges, sizeof *ones), 1, g->edges);
        OK(API(GrB_Matrix_build_BOOL)(matrix, rows, cols, ones, g->edges, API(GrB_LOR)));
        free(ones);
    }
    OK(API(GrB_Matrix_wait)(matrix, GrB_MATERIALIZE));
    return matrix;
}

static Fingerprint fingerprint(GrB_Matrix C, double sum) {
    GrB_Index count;
    OK(API(GrB_Matrix_nvals)(&count, C));
    GrB_Index *rows = allocate(count, sizeof *rows), *cols = allocate(count, sizeof *cols);
    double *values = allocate(count, sizeof *values);
    OK(API(GrB_Matrix_extractTuples_FP64)(rows, cols, values, &count, C));
    uint64_t hash = 0;
    for (GrB_Index at = 0; at < count; at++) {
        hash += graph_mix(rows[at] << 32 | cols[at]) * (uint64_t)(values[at] * 256);
    }
    free(rows);
    free(cols);
    free(values);
    return (Fingerprint){count, hash, sum};
}

// Returns the seconds from a new C to its sum, and describes the result if asked.
static double time_once(GrB_Matrix L, GrB_Matrix U, const Shared *shared, Fingerprint *result) {
    bool is_real = shared->workload.is_real;
    GrB_Type type = is_real ? API(GrB_FP64) : API(GrB_INT64);
    GrB_Semiring semiring = is_real ? API(GrB_PLUS_TIMES_SEMIRING_FP64) : API(GxB_PLUS_PAIR_INT64);
    GrB_Monoid plus = is_real ? API(GrB_PLUS_MONOID_FP64) : API(GrB_PLUS_MONOID_INT64);
    GrB_Descriptor descriptor = API(GrB_DESC_ST1);
    __auto_type create = &API(GrB_Matrix_new);
    __auto_type multiply = &API(GrB_mxm);
    __auto_type finish = &API(GrB_Matrix_wait);
    __auto_type reduce = &API(GrB_Matrix_reduce_FP64);

    GrB_Matrix C;
    double sum, started = omp_get_wtime();
    OK(create(&C, type, shared->graph.vertices, shared->graph.vertices));
    OK(multiply(C, L, NULL, semiring, L, U, descriptor));
    OK(finish(C, GrB_MATERIALIZE));
    OK(reduce(&sum, NULL, plus, C, NULL));
    double seconds = omp_get_wtime() - started;
    if (result) *result = fingerprint(C, sum);
    OK(API(GrB_Matrix_free)(&C));
    return seconds;
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void measure(Shared *shared) {
    start_library(shared);
    const graph *g = &shared->graph;
    GrB_Matrix L = triangle(g, shared->workload.is_real, g->rows, g->cols);
    GrB_Matrix U = triangle(g, shared->workload.is_real, g->cols, g->rows);
    Timing *timing = &shared->timing;
    timing->first = timing->warm = time_once(L, U, shared, &timing->result);
    if (!shared->wants_repeats || (shared->is_peer && timing->first > 10 * SECONDS_OF_REPEATS)) return;

    static double times[MOST_REPEATS];
    int repeats = 0;
    for (double spent = 0; repeats < MOST_REPEATS && spent < SECONDS_OF_REPEATS; repeats++) {
        times[repeats] = time_once(L, U, shared, NULL);
        spent += times[repeats];
    }
    qsort(times, (size_t)repeats, sizeof *times, ascending);
    timing->warm = times[repeats / 2];
}

static Timing timing_of(Shared *shared, const char *path, bool is_peer, bool wants_repeats) {
    shared->library = path;
    shared->is_peer = is_peer;
    shared->wants_repeats = wants_repeats;
    in_child(measure, shared);
    return shared->timing;
}

static Workload parse(const char *text) {
    char kind[8] = "", option[16] = "";
    Workload workload = {0};
    int fields = sscanf(text, "%7[a-z]:%d:%15s", kind, &workload.scale, option);
    workload.kind = !strcmp(kind, "kron") ? GRAPH_KRON : !strcmp(kind, "urand") ? GRAPH_URAND : GRAPH_GRID;
    workload.is_real = !strcmp(option, "real");
    workload.is_unordered = !strcmp(option, "unordered");
    bool is_known = (workload.kind != GRAPH_GRID || !strcmp(kind, "grid")) &&
                    (fields == 2 || workload.is_real || workload.is_unordered);
    if (!is_known || workload.scale < 2 || workload.scale > 30) fail("not a workload, such as kron:20:real", text);
    return workload;
}

static bool agree(Fingerprint a, Fingerprint b) { return a.entries == b.entries && a.hash == b.hash && a.sum == b.sum; }

// Prints the workload's line. False if a result is wrong.
static bool run(const char *name, const char *lacuna, const char *peer, const char *cache) {
    Shared *shared = shared_memory(sizeof *shared);
    *shared = (Shared){.workload = parse(name), .library = "the generator"};
    size_t bytes = graph_edges_drawn(shared->workload.kind, shared->workload.scale) * sizeof(uint64_t);
    shared->graph.rows = shared_memory(bytes);
    shared->graph.cols = shared_memory(bytes);
    in_child(generate, shared);

    setenv("LACUNA_CACHE_DIR", cache, 1);
    Timing cold = timing_of(shared, lacuna, false, false), ours = timing_of(shared, lacuna, false, true);
    Timing theirs = timing_of(shared, peer, true, true);
    bool is_right = agree(cold.result, theirs.result) && agree(ours.result, theirs.result);
    printf("%-18s %9llu %15.0f %10.4f %9.1f %9.1f %12.4f %8.2f  %s\n", name, (unsigned long long)shared->graph.edges,
           theirs.result.sum, 1e3 * ours.warm, 1e3 * ours.first, 1e3 * cold.first, 1e3 * theirs.warm,
           theirs.warm / ours.warm, is_right ? "agree" : "DIFFER");
    munmap(shared->graph.rows, bytes);
    munmap(shared->graph.cols, bytes);
    munmap(shared, sizeof *shared);
    return is_right;
}

int main(int argc, char **argv) {
    if (argc < 5) fail("usage", "LACUNA_LIBRARY SUITESPARSE_LIBRARY EMPTY_FOLDER WORKLOAD...");
    setenv("GRAPHBLAS_CACHE_PATH", argv[3], 1);
    puts("Masked product and reduce, in ms. warm: the median, with inputs resident. first: a process's first call,");
    puts("with any start-up and upload left to do. cold: the same with an empty kernel cache.");
    printf("%-18s %9s %15s %10s %9s %9s %12s %8s\n", "workload", "edges", "sum", "warm", "first", "cold", "SuiteSparse",
           "ratio");
    bool all_right = true;
    for (int at = 4; at < argc; at++) {
        char *cache;
        if (asprintf(&cache, "%s/kernels-%d", argv[3], at) < 0) fail("out of memory", "asprintf");
        all_right &= run(argv[at], argv[1], argv[2], cache);
        free(cache);
    }
    return all_right ? 0 : 1;
}
