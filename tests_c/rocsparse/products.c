// Products against the dense reference: a list that reaches each kind of kernel, then settings drawn at random.
// With the argument "fallback", kernels are expected not to compile. It needs LACUNA_LOG=1.
#include <string.h>

#include "product.h"

static bool fallback_expected;

// The CPU takes over from a kernel that does not compile, which must not pass for a test of that kernel.
static void check(const Settings *settings, Random *random) {
    test_log_begin();
    check_product(settings, random);
    const char *log = test_log_end(), *fallback = strstr(log, "fallback=");
    CHECK(strstr(log, "backend="));
    CHECK_THAT(!fallback == !fallback_expected, "%s", fallback ? fallback : "the kernel was compiled");
}

static const Settings LISTED[] = {
    // Small blocks or a narrow B, straight from the caches.
    {.type = F32, .block = 4, .m = 61, .k = 120, .n = 72, .slots = 13},
    {.type = F64, .block = 1, .m = 40, .k = 90, .n = 5, .slots = 33, .by_rows_layout = true, .b_by_columns = true},
    {.type = C32, .block = 3, .m = 31, .k = 50, .n = 9, .slots = 7, .transpose_a = true, .transpose_b = true},
    {.type = F32, .block = 5, .m = 33, .k = 203, .n = 1, .slots = 40, .wide_indices = true, .offset = 1},
    {.type = F64, .block = 16, .m = 40, .k = 101, .n = 2, .slots = 5, .column_blocks = true, .b_gap = 1},
    {.type = C64, .block = 33, .m = 50, .k = 70, .n = 1, .slots = 3, .by_rows_layout = true, .b_gap = 2},
    // Through shared memory. The first has more slots than one list holds.
    {.type = F64, .block = 4, .m = 10, .k = 1200, .n = 20, .slots = 290, .wide_indices = true},
    {.type = F32, .block = 5, .m = 52, .k = 48, .n = 37, .slots = 9, .by_rows_layout = true, .offset = 1},
    {.type = F32, .block = 16, .m = 70, .k = 96, .n = 260, .slots = 4, .b_by_columns = true},
    {.type = F64, .block = 32, .m = 96, .k = 128, .n = 210, .slots = 3, .by_rows_layout = true, .transpose_a = true},
    {.type = F64, .block = 64, .m = 250, .k = 192, .n = 120, .slots = 2, .transpose_b = true},
    {.type = F32, .block = 100, .m = 130, .k = 301, .n = 8, .slots = 3, .column_blocks = true},
    {.type = C32, .block = 8, .m = 45, .k = 60, .n = 50, .slots = 6, .transpose_b = true, .b_gap = 3},
    {.type = C64, .block = 33, .m = 70, .k = 80, .n = 19, .slots = 2, .transpose_a = true, .wide_indices = true},
    // Batches that share A, B or neither.
    {.type = F64, .block = 7, .m = 35, .k = 20, .n = 6, .slots = 2, .transpose_b = true,
     .b_batches = 3, .c_batches = 3},
    {.type = F32, .block = 2, .m = 9, .k = 14, .n = 4, .slots = 3, .a_batches = 9, .c_batches = 9},
    {.type = C64, .block = 6, .m = 20, .k = 15, .n = 3, .slots = 3, .transpose_a = true, .transpose_b = true,
     .a_batches = 2, .b_batches = 2, .c_batches = 2},
};

static void check_listed(Settings settings, Random *random, int rounds) {
    for (int round = 0; round < rounds; round++) {
        vary(&settings, random);
        check(&settings, random);
    }
    if (test_under_sanitizer()) {
        return;
    }
    for (Values values = settings.type <= F64 ? NOT_FINITE : NEAR_OVERFLOW; values <= SUBNORMAL; values++) {
        settings.values = values;
        check(&settings, random);
    }
    settings.alpha = 0;
    settings.values = settings.type <= F64 ? NOT_FINITE : UNIFORM;
    check(&settings, random);
}

static Settings draw_settings(Random *random) {
    const int64_t blocks[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 16, 17, 24, 32, 33, 48, 64, 100};
    const int64_t widths[] = {0, 1, 1, 2, 3, 4, 8, 13, 16, 32, 33, 64, 96, 128, 130, 256, 300};
    Settings s = {
        .type = random_below(random, 4), .block = RANDOM_PICK(random, blocks), .n = RANDOM_PICK(random, widths)};
    bool *flags[] = {&s.by_rows_layout, &s.column_blocks, &s.transpose_a,
                     &s.transpose_b,    &s.b_by_columns,  &s.wide_indices};
    for (size_t flag = 0; flag < COUNT_OF(flags); flag++) {
        *flags[flag] = random_chance(random, 0.5);
    }
    int64_t *sizes[] = {&s.m, &s.k};
    for (size_t size = 0; size < COUNT_OF(sizes); size++) {
        *sizes[size] = random_between(random, 1, 2 + 100 / s.block) * s.block;
        *sizes[size] -= random_chance(random, 0.4) ? random_between(random, 1, s.block) : 0;
    }
    s.slots = random_between(random, 0, ((s.transpose_a ? s.m : s.k) + s.block - 1) / s.block);
    s.b_gap = random_chance(random, 0.5) ? random_between(random, 1, 4) : 0;
    s.offset = random_chance(random, 0.2);
    if (random_chance(random, 0.15)) {
        s.c_batches = random_between(random, 2, 3);
        s.a_batches = random_chance(random, 0.5) ? s.c_batches : 1;
        s.b_batches = random_chance(random, 0.5) ? s.c_batches : 1;
    }
    vary(&s, random);
    return s;
}

// Only a C large enough to fill a real GPU gets the tallest tiles.
static Settings large_settings(ValueType type, int64_t block, Random *random) {
    Settings s = {.type = type, .block = block, .m = 4000, .k = 6 * block, .n = 500, .slots = 5};
    s.b_by_columns = random_chance(random, 0.5);
    s.by_rows_layout = random_chance(random, 0.5);
    s.column_blocks = random_chance(random, 0.5);
    vary(&s, random);
    return s;
}

int main(int count, char **words) {
    const TestBackend backend = test_backend();
    const bool sanitized = test_under_sanitizer();
    uint64_t number = 0;
    if (count > 1) {
        fallback_expected = strcmp(words[1], "fallback") == 0;
        Random random = random_from_seed(0);
        check_listed(LISTED[COUNT_OF(LISTED) - 1], &random, 6);
        return 0;
    }

    for (size_t listed = 0; listed < COUNT_OF(LISTED); listed++, number++) {
        Random random = random_from_seed(number);
        if (test_in_shard(number)) {
            check_listed(LISTED[listed], &random, sanitized ? 1 : backend == TEST_HIP ? 3 : 12);
        }
    }
    // On a GPU nearly every draw compiles a kernel.
    const int draws = backend == TEST_CPU ? 600 : backend == TEST_HIP || sanitized ? 8 : 200;
    for (int draw = 0; draw < draws; draw++, number++) {
        Random random = random_from_seed(number);
        const Settings settings = draw_settings(&random);
        if (test_in_shard(number)) {
            check(&settings, &random);
        }
    }
    const int64_t blocks[] = {64, 8, 16, 32, 33};
    const size_t large = backend != TEST_CUDA ? 0 : sanitized ? 2 : 4 * COUNT_OF(blocks);
    for (size_t at = 0; at < large; at++, number++) {
        Random random = random_from_seed(number);
        const Settings settings = large_settings(at % 4, blocks[at / 4], &random);
        if (test_in_shard(number)) {
            check(&settings, &random);
        }
    }
    return 0;
}
