// What every test program needs: checks, seeded random numbers, and the back end to run on.
#ifndef TEST_SUPPORT_H
#define TEST_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// A failed check prints its place and the current case, and ends the program.
#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : FAIL(__VA_ARGS__))
// For integers and status codes.
#define CHECK_EQUAL(actual, expected) \
    test_check_equal(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))
// Success is 0 in all of Lacuna's interfaces.
#define OK(call) test_check_equal(__FILE__, __LINE__, #call, (long long)(call), 0)

__attribute__((noreturn, format(printf, 3, 4))) void test_fail(const char *file, int line, const char *format, ...);
void test_check_equal(const char *file, int line, const char *text, long long actual, long long expected);
// Names what this thread is testing, for a failure to print.
__attribute__((format(printf, 1, 2))) void test_case(const char *format, ...);
__attribute__((noreturn)) void test_skip(const char *reason);
// Zeroed memory, never NULL.
void *test_alloc(size_t count, size_t size);

typedef enum { TEST_CPU, TEST_CUDA, TEST_HIP } TestBackend;

// The back end that LACUNA_BACKEND names. Skips the test if that is CUDA and the driver knows of no GPU.
TestBackend test_backend(void);
// Whether case number `index` belongs to this process's share (see CUDA_SHARDS in cmake/register.cmake).
bool test_in_shard(uint64_t index);
// Under compute-sanitizer kernels are up to a hundred times slower, so tests take a smaller sample.
bool test_under_sanitizer(void);

// Collects stderr, where LACUNA_LOG=1 writes, from begin to end. The text is valid until the next begin.
void test_log_begin(void);
const char *test_log_end(void);

typedef struct {
    uint64_t state;
} Random;

Random random_from_seed(uint64_t seed);
uint64_t random_bits(Random *random);
// In [0, limit); 0 if the limit is 0.
uint64_t random_below(Random *random, uint64_t limit);
// In [low, high].
int64_t random_between(Random *random, int64_t low, int64_t high);
// In [0, 1).
double random_unit(Random *random);
bool random_chance(Random *random, double probability);
#define RANDOM_PICK(random, array) ((array)[random_below(random, COUNT_OF(array))])

#ifdef __cplusplus
}
#endif

#endif
