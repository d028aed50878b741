#define _GNU_SOURCE
#include "support.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SKIP_STATUS = 77 };

static _Thread_local char current_case[1024];
static int real_stderr = -1;

void test_fail(const char *file, int line, const char *format, ...) {
    if (real_stderr >= 0) {
        fputs(test_log_end(), stderr);
    }
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s:%d: FAILED: ", file, line);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%s%s\n", current_case[0] ? "\n  in " : "", current_case);
    fflush(NULL);
    // Other threads may still be inside the library, so no destructors run.
    _exit(EXIT_FAILURE);
}

void test_check_equal(const char *file, int line, const char *text, long long actual, long long expected) {
    if (actual != expected) {
        test_fail(file, line, "%s is %lld, expected %lld", text, actual, expected);
    }
}

void test_case(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

void test_skip(const char *reason) {
    printf("skipped: %s\n", reason);
    exit(SKIP_STATUS);
}

void *test_alloc(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size ? size : 1);
    CHECK_THAT(memory, "no memory for %zu items of %zu bytes", count, size);
    return memory;
}

// Asks the driver itself, so that a GPU which Lacuna overlooks is a failure rather than a skip.
static bool cuda_gpu_present(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!driver) {
        return false;
    }
    int (*init)(unsigned) = (int (*)(unsigned))dlsym(driver, "cuInit");
    int (*get_count)(int *) = (int (*)(int *))dlsym(driver, "cuDeviceGetCount");
    int count = 0;
    return init && get_count && init(0) == 0 && get_count(&count) == 0 && count > 0;
}

TestBackend test_backend(void) {
    const char *name = getenv("LACUNA_BACKEND");
    if (name && strcmp(name, "cuda") == 0) {
        if (!cuda_gpu_present()) {
            CHECK_THAT(!getenv("LACUNA_TEST_REQUIRE_GPU"), "no NVIDIA GPU");
            test_skip("no NVIDIA GPU");
        }
        return TEST_CUDA;
    }
    return name && strcmp(name, "hip") == 0 ? TEST_HIP : TEST_CPU;
}

bool test_in_shard(uint64_t index) {
    const char *setting = getenv("LACUNA_TEST_SHARD");
    unsigned shard = 1, shards = 1;
    CHECK(!setting || (sscanf(setting, "%u/%u", &shard, &shards) == 2 && shard >= 1 && shard <= shards));
    return index % shards == shard - 1;
}

bool test_under_sanitizer(void) {
    return getenv("LACUNA_TEST_SANITIZER") != NULL;
}

void test_log_begin(void) {
    CHECK(real_stderr < 0);
    int log = memfd_create("log", 0);
    CHECK(log >= 0);
    real_stderr = dup(STDERR_FILENO);
    CHECK(dup2(log, STDERR_FILENO) >= 0);
    close(log);
}

const char *test_log_end(void) {
    static char *text;
    off_t length = lseek(STDERR_FILENO, 0, SEEK_END);
    int log = dup(STDERR_FILENO);
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    real_stderr = -1;

    free(text);
    text = test_alloc(length + 1, 1);
    CHECK_EQUAL(pread(log, text, length, 0), length);
    close(log);
    return text;
}

Random random_from_seed(uint64_t seed) {
    Random mixer = {seed};
    return (Random){random_bits(&mixer)};
}

// SplitMix64.
uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

uint64_t random_below(Random *random, uint64_t limit) {
    return (uint64_t)(((unsigned __int128)random_bits(random) * limit) >> 64);
}

int64_t random_between(Random *random, int64_t low, int64_t high) {
    return low + (int64_t)random_below(random, (uint64_t)(high - low) + 1);
}

double random_unit(Random *random) {
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

bool random_chance(Random *random, double probability) {
    return random_unit(random) < probability;
}
