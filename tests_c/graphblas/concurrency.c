// Calls from several threads, on separate objects and on shared finished inputs, and from a forked child.
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "matrices.h"

enum { THREADS = 4 };

// C<M> = A*B with M all there, so that every back end takes it, and its answer by plain loops.
typedef struct {
    GrB_Index size;
    GrB_Matrix mask, a, b;
    double *product, *product_transposed, *cells_of_a, sum_of_a;
} Problem;

static Problem new_problem(uint64_t seed, GrB_Index size, int layout) {
    Random random = random_from_seed(seed);
    Problem problem = {.size = size};
    problem.mask = in_layout(random_matrix(&random, size, size, 1), 1);
    problem.a = in_layout(random_matrix(&random, size, size, 0.2), layout);
    problem.b = in_layout(random_matrix(&random, size, size, 0.2), layout);
    problem.product = cells_of_product(problem.a, problem.b, false);
    problem.product_transposed = cells_of_product(problem.a, problem.b, true);
    problem.cells_of_a = cells_of(problem.a);
    for (GrB_Index place = 0; place < size * size; place++) {
        problem.sum_of_a += problem.cells_of_a[place];
    }
    return problem;
}

static void solve(const Problem *problem) {
    GrB_Matrix c = new_matrix(GrB_FP64, problem->size, problem->size);
    OK(GrB_mxm(c, problem->mask, NULL, GrB_PLUS_TIMES_SEMIRING_FP64, problem->a, problem->b, GrB_DESC_S));
    check_cells(c, problem->product);
    OK(GrB_mxm(c, NULL, NULL, GrB_PLUS_TIMES_SEMIRING_FP64, problem->a, problem->b, GrB_DESC_T1));
    check_cells(c, problem->product_transposed);

    OK(GrB_transpose(c, NULL, NULL, problem->a, NULL));
    OK(GrB_transpose(c, NULL, NULL, c, NULL));
    check_cells(c, problem->cells_of_a);
    double sum;
    OK(GrB_Matrix_reduce_FP64(&sum, NULL, GrB_PLUS_MONOID_FP64, problem->a, NULL));
    CHECK(sum == problem->sum_of_a);
    OK(GrB_Matrix_free(&c));

    // A copy shares its arrays with the original until it changes.
    c = copy_of(problem->a);
    OK(GrB_Matrix_setElement_FP64(c, 1000, 1, 1));
    CHECK(element(c, 1, 1) == 1000);
    check_cells(problem->a, problem->cells_of_a);
    OK(GrB_Matrix_free(&c));
}

static GrB_Index problem_size;
static int rounds;
static Problem shared[LAYOUTS];
static pthread_barrier_t start_line;

static void *work(void *argument) {
    size_t thread = (size_t)argument;
    for (int round = 0; round < rounds; round++) {
        test_case("thread %zu, round %d", thread, round);
        // All meet an input at once, before anything has been derived from it or uploaded.
        pthread_barrier_wait(&start_line);
        solve(&shared[round]);
        Problem own = new_problem(100 + thread * LAYOUTS + round, 20 + thread, round);
        solve(&own);
    }
    return NULL;
}

static void from_threads(void) {
    for (int layout = 0; layout < rounds; layout++) {
        shared[layout] = new_problem(layout, problem_size, layout);
    }
    pthread_t threads[THREADS];
    OK(pthread_barrier_init(&start_line, NULL, THREADS));
    for (size_t thread = 0; thread < THREADS; thread++) {
        OK(pthread_create(&threads[thread], NULL, work, (void *)thread));
    }
    for (size_t thread = 0; thread < THREADS; thread++) {
        OK(pthread_join(threads[thread], NULL));
    }
}

// The child has neither the parent's threads nor its GPU, where the unread result may be.
static void from_a_child(void) {
    test_case("fork");
    Problem problem = new_problem(50, problem_size, 1);
    solve(&problem);
    GrB_Matrix unread = new_matrix(GrB_FP64, problem_size, problem_size);
    OK(GrB_mxm(unread, problem.mask, NULL, GrB_PLUS_TIMES_SEMIRING_FP64, problem.a, problem.b, GrB_DESC_S));

    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        alarm(120);
    }
    check_cells(unread, problem.product);
    solve(&problem);
    if (child == 0) {
        _exit(EXIT_SUCCESS);
    }
    int status;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}

int main(void) {
    // Large enough for the CPU's threads; the emulator is slow, and each format costs it a compilation.
    bool on_cpu = test_backend() == TEST_CPU;
    problem_size = on_cpu ? 300 : 40;
    rounds = on_cpu ? LAYOUTS : 3;
    OK(GrB_init(GrB_NONBLOCKING));
    from_threads();
    from_a_child();
    OK(GrB_finalize());
}
