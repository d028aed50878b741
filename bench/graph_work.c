// Times graph algorithms and single GraphBLAS calls on one generated graph, in whichever library is loaded first.
// usage: graph_work kron|urand|grid SCALE ROW...
// The algorithms come from the LAGraph library that LAGRAPH_LIBRARY names, or else from an installed one.
#include <dlfcn.h>
#include <math.h>
#include <string.h>
#include <sys/resource.h>

#include "graphs.h"
#include "timing.h"

static struct {
    graph_kind kind;
    GrB_Index vertices, tuples, *rows, *cols, sources[4];
    int32_t *weights;
    GrB_Matrix adjacency, lower, upper, input, result;
    GrB_Vector row_weights, column_weights, vector;
    double scalar;
    void *lagraph, *graph;
    char message[256];
} bench;

// Calls LAGraph's function `name`, whose other parameters have the types listed, and whose last is its message.
#define LAGRAPH(name, types, ...) OK(((int(*) types)lagraph_function(#name))(__VA_ARGS__, bench.message))

static void (*lagraph_function(const char *name))(void) {
    void (*function)(void);
    void *address = dlsym(bench.lagraph, name);
    if (!address) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    memcpy(&function, &address, sizeof function);
    return function;
}

static GrB_Matrix new_matrix(GrB_Type type) {
    GrB_Matrix C;
    OK(GrB_Matrix_new(&C, type, bench.vertices, bench.vertices));
    return C;
}

static GrB_Matrix selected(GrB_Type type, GrB_IndexUnaryOp test, GrB_Matrix A, int64_t thunk) {
    GrB_Matrix C = new_matrix(type);
    OK(GrB_Matrix_select_INT64(C, NULL, NULL, test, A, thunk, NULL));
    OK(GrB_Matrix_wait(C, GrB_MATERIALIZE));
    return C;
}

static void run_build(void) {
    bench.result = new_matrix(GrB_INT32);
    OK(GrB_Matrix_build_INT32(bench.result, bench.rows, bench.cols, bench.weights, bench.tuples, GrB_MIN_INT32));
}

static void make_graph(int scale) {
    GrB_Index edges = graph_edges_drawn(bench.kind, scale);
    bench.vertices = (GrB_Index)1 << scale;
    bench.tuples = 2 * edges;
    bench.rows = malloc(bench.tuples * sizeof *bench.rows);
    bench.cols = malloc(bench.tuples * sizeof *bench.cols);
    bench.weights = malloc(bench.tuples * sizeof *bench.weights);
    OK(bench.rows && bench.cols && bench.weights ? GrB_SUCCESS : GrB_OUT_OF_MEMORY);
#pragma omp parallel for
    for (GrB_Index edge = 0; edge < edges; edge++) {
        graph_draw_edge(bench.kind, scale, edge, &bench.rows[2 * edge], &bench.cols[2 * edge]);
        bench.rows[2 * edge + 1] = bench.cols[2 * edge];
        bench.cols[2 * edge + 1] = bench.rows[2 * edge];
        bench.weights[2 * edge] = bench.weights[2 * edge + 1] = (int32_t)(1 + graph_mix(~edge) % 255);
    }
    for (int source = 0; source < 4; source++) bench.sources[source] = bench.rows[2 * source];
    run_build();
    bench.adjacency = selected(GrB_INT32, GrB_OFFDIAG, bench.result, 0);
    OK(GrB_Matrix_free(&bench.result));
    bench.row_weights = position_weights(bench.vertices, 1);
    bench.column_weights = position_weights(bench.vertices, 2);
}

static void make_lagraph_graph(void) {
    enum { UNDIRECTED = 0 };
    if (bench.graph) return;
    GrB_Matrix A;
    OK(GrB_Matrix_dup(&A, bench.adjacency));
    LAGRAPH(LAGraph_New, (void **, GrB_Matrix *, int, char *), &bench.graph, &A, UNDIRECTED);
    LAGRAPH(LAGraph_Cached_OutDegree, (void *, char *), bench.graph);
    LAGRAPH(LAGraph_Cached_NSelfEdges, (void *, char *), bench.graph);
    LAGRAPH(LAGraph_Cached_EMin, (void *, char *), bench.graph);
}

static void prepare_masked(void) {
    if (bench.lower) return;
    int64_t *order;
    LAGRAPH(LAGr_SortByDegree, (int64_t **, void *, bool, bool, char *), &order, bench.graph, true, true);
    GrB_Matrix sorted = new_matrix(GrB_BOOL);
    const GrB_Index *permutation = (const GrB_Index *)order, n = bench.vertices;
    OK(GrB_Matrix_extract(sorted, NULL, NULL, bench.adjacency, permutation, n, permutation, n, NULL));
    bench.lower = selected(GrB_BOOL, GrB_TRIL, sorted, -1);
    bench.upper = selected(GrB_BOOL, GrB_TRIU, sorted, 1);
    OK(GrB_Matrix_free(&sorted));
    free(order);
}

static void run_masked(void) {
    int64_t triangles;
    bench.result = new_matrix(GrB_INT64);
    OK(GrB_mxm(bench.result, bench.lower, NULL, GxB_PLUS_PAIR_INT64, bench.lower, bench.upper, GrB_DESC_ST1));
    OK(GrB_Matrix_reduce_INT64(&triangles, NULL, GrB_PLUS_MONOID_INT64, bench.result, NULL));
    bench.scalar = (double)triangles;
}

static void run_triangles(void) {
    uint64_t triangles;
    LAGRAPH(LAGraph_TriangleCount, (uint64_t *, void *, char *), &triangles, bench.graph);
    bench.scalar = (double)triangles;
}

static void run_bfs(void) {
    LAGRAPH(LAGr_BreadthFirstSearch, (GrB_Vector *, GrB_Vector *, void *, GrB_Index, char *), &bench.vector, NULL,
            bench.graph, bench.sources[0]);
}

static int iterations;

static void run_pagerank(void) {
    LAGRAPH(LAGr_PageRankGAP, (GrB_Vector *, int *, void *, float, float, int, char *), &bench.vector, &iterations,
            bench.graph, 0.85f, 1e-4f, 100);
}

static void run_components(void) {
    LAGRAPH(LAGr_ConnectedComponents, (GrB_Vector *, void *, char *), &bench.vector, bench.graph);
}

static void run_sssp(void) {
    GrB_Scalar delta;
    OK(GrB_Scalar_new(&delta, GrB_INT32));
    OK(GrB_Scalar_setElement_INT32(delta, bench.kind == GRAPH_GRID ? 2000 : 8));
    LAGRAPH(LAGr_SingleSourceShortestPath, (GrB_Vector *, void *, GrB_Index, GrB_Scalar, char *), &bench.vector,
            bench.graph, bench.sources[0], delta);
    OK(GrB_Scalar_free(&delta));
}

static void run_betweenness(void) {
    LAGRAPH(LAGr_Betweenness, (GrB_Vector *, void *, const GrB_Index *, int32_t, char *), &bench.vector, bench.graph,
            bench.sources, 4);
}

// A new input each run, so that no cached transpose is timed.
static void prepare_transpose(void) { bench.input = selected(GrB_INT32, GrB_TRIL, bench.adjacency, -1); }

static void run_transpose(void) {
    bench.result = new_matrix(GrB_INT32);
    OK(GrB_transpose(bench.result, NULL, NULL, bench.input, NULL));
}

static void prepare_add(void) { bench.input = selected(GrB_INT32, GrB_VALUELT_INT32, bench.adjacency, 128); }

static void run_add(void) {
    bench.result = new_matrix(GrB_INT32);
    OK(GrB_Matrix_eWiseAdd_BinaryOp(bench.result, NULL, NULL, GrB_PLUS_INT32, bench.adjacency, bench.input, NULL));
}

static void run_select(void) { bench.result = selected(GrB_INT32, GrB_TRIL, bench.adjacency, -1); }

static void run_reduce(void) {
    int64_t sum;
    OK(GrB_Matrix_reduce_INT64(&sum, NULL, GrB_PLUS_MONOID_INT64, bench.adjacency, NULL));
    bench.scalar = (double)sum;
}

static void run_mxm(void) {
    bench.result = new_matrix(GrB_INT32);
    OK(GrB_mxm(bench.result, NULL, NULL, GrB_MIN_PLUS_SEMIRING_INT32, bench.adjacency, bench.adjacency, NULL));
}

typedef struct {
    const char *name;
    bool needs_lagraph;
    void (*prepare)(void), (*run)(void);
} row;

static const row ROWS[] = {
    {"masked", true, prepare_masked, run_masked},
    {"triangles", true, NULL, run_triangles},
    {"bfs", true, NULL, run_bfs},
    {"pagerank", true, NULL, run_pagerank},
    {"betweenness", true, NULL, run_betweenness},
    {"sssp", true, NULL, run_sssp},
    {"components", true, NULL, run_components},
    {"mxm", false, NULL, run_mxm},
    {"build", false, NULL, run_build},
    {"transpose", false, prepare_transpose, run_transpose},
    {"add", false, prepare_add, run_add},
    {"select", false, NULL, run_select},
    {"reduce", false, NULL, run_reduce},
};

static double timed_run(const row *row) {
    if (row->prepare) row->prepare();
    iterations = 1;
    bench.scalar = 0;
    double start = seconds_now();
    row->run();
    if (bench.result) OK(GrB_Matrix_wait(bench.result, GrB_MATERIALIZE));
    if (bench.vector) OK(GrB_Vector_wait(bench.vector, GrB_MATERIALIZE));
    return (seconds_now() - start) / iterations;
}

// Runs the row at least twice, and up to eight times within a second or two. One slow run is enough.
static void time_row(const row *row, const char *graph, int scale) {
    if (row->needs_lagraph && !bench.lagraph) {
        fprintf(stderr, "%s: skipped, as LAGraph is not installed\n", row->name);
        return;
    }
    if (row->needs_lagraph) make_lagraph_graph();
    double first = 0, best = INFINITY, checksum = 0, start = seconds_now();
    for (int run = 0; run < 8; run++) {
        double time = timed_run(row), spent = seconds_now() - start;
        first = run == 0 ? time : first;
        best = fmin(best, time);
        bool is_last = run == 7 || spent > (run == 0 ? 8 : 1.5);
        if (is_last && bench.result) checksum = matrix_checksum(bench.result, bench.row_weights, bench.column_weights);
        if (is_last && bench.vector) checksum = vector_checksum(bench.vector, bench.row_weights);
        OK(GrB_Matrix_free(&bench.result));
        OK(GrB_Matrix_free(&bench.input));
        OK(GrB_Vector_free(&bench.vector));
        if (is_last) break;
    }
    OK(GrB_Matrix_free(&bench.lower));
    OK(GrB_Matrix_free(&bench.upper));
    printf("%s:%d:%s %.9f %.9f %.15g\n", graph, scale, row->name, best, first, checksum + bench.scalar);
    fflush(stdout);
}

int main(int argc, char **argv) {
    int scale = argc < 4 ? 0 : atoi(argv[2]);
    if (scale < 2 || scale > 30 || (strcmp(argv[1], "kron") && strcmp(argv[1], "urand") && strcmp(argv[1], "grid"))) {
        fprintf(stderr, "usage: graph_work kron|urand|grid SCALE ROW...\n");
        return 2;
    }
    bench.kind = argv[1][0] == 'k' ? GRAPH_KRON : argv[1][0] == 'u' ? GRAPH_URAND : GRAPH_GRID;
    const char *lagraph = getenv("LAGRAPH_LIBRARY");
    bench.lagraph = dlopen(lagraph ? lagraph : "liblagraph.so", RTLD_LAZY);
    OK(bench.lagraph ? ((int (*)(char *))lagraph_function("LAGraph_Init"))(bench.message) : GrB_init(GrB_NONBLOCKING));
    give_peer_its_compiler();
    make_graph(scale);
    for (int argument = 3; argument < argc; argument++) {
        const row *row = ROWS, *end = ROWS + sizeof ROWS / sizeof *ROWS;
        while (row < end && strcmp(row->name, argv[argument])) row++;
        if (row == end) {
            fprintf(stderr, "there is no row called %s\n", argv[argument]);
            return 2;
        }
        time_row(row, argv[1], scale);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%s:%d:peak-host-memory %ld\n", argv[1], scale, usage.ru_maxrss / 1024);
}
