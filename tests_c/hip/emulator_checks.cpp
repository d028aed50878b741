// Each fault that the emulator claims to find, beside the nearest sound kernel.
#include <cstring>
#include <functional>
#include <sys/wait.h>
#include <unistd.h>

#include "kernel_rig.h"
#include "support/support.h"

static void check_fatal(const char *report, const std::function<void()> &fault) {
    test_case("the report \"%s\"", report);
    int status;
    test_log_begin();
    if (fork() == 0) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        fault();
        _exit(0);
    }
    wait(&status);
    const char *log = test_log_end();
    CHECK_THAT(status != 0 && strstr(log, report), "status %d after:\n%s", status, log);
}

static void check_fatal_kernel(const char *report, const char *body, Shape shape = {}) {
    check_fatal(report, [=] { run_kernel(body, shape); });
}

static void check_divergence() {
    check_fatal_kernel("not all threads reach this shuffle", "if (lane_id() == 5) return; shuffle(1, 0);");
    check_fatal_kernel("is at another ballot",
                       "if (thread % 2) words[0] = ballot(true); else words[1] = ballot(false);");
    check_fatal_kernel("not all threads reach this block barrier", "if (warp_id() == 0) sync_block();");
    check_fatal_kernel("is at another block barrier",
                       "if (warp_id()) { sync_block(); words[0] = 1; } else sync_block();");
}

static void check_memory_faults() {
    check_fatal_kernel("touched byte 4096 of an allocation of 4096", "words[0] = words[1024];");
    check_fatal_kernel("wrote before an allocation", "words[-1] = 0;");
    check_fatal_kernel("misaligned", "*reinterpret_cast<u64 *>(words + 1) = 0;");
    check_fatal_kernel("outside of its array", "LACUNA_SHARED u32 tile[127]; tile[thread] = 1; words[0] = tile[0];");
    check_fatal_kernel("neither device nor shared", "dynamic_shared<u32>()[thread] = 1;", {1, 128, 256});
    check_fatal_kernel("body:2", "\nwords[0] = 100 / words[1];");
    check_fatal("the host touched device memory", [] { *static_cast<volatile unsigned *>(new_arguments().words) = 1; });
    check_fatal("was freed", [] {
        const Arguments stale = new_arguments();
        OK(hipFree(stale.words));
        OK(launch(compile_kernel("words[0] = 1;"), {}, stale));
        OK(hipStreamSynchronize(nullptr));
    });
    check_fatal("given a host pointer", [] {
        unsigned on_host[WORDS] = {};
        launch(compile_kernel(""), {}, {on_host});
    });
    check_fatal("argument of 8 bytes, and was given 4", [] { launch(compile_kernel(""), {}, new_arguments(), 4); });
}

static void check_limits() {
    const char *half_static = "LACUNA_SHARED u32 tile[8192]; tile[thread] = 1; words[0] = tile[0];";
    run_kernel(half_static, {1, 128, 32768});
    check_fatal_kernel("65540 bytes of shared memory", half_static, {1, 128, 32772});

    test_case("launch limits");
    const hipFunction_t kernel = compile_kernel("");
    OK(launch(kernel, {1, 256, 65536}, {}));
    CHECK_EQUAL(launch(kernel, {1, 256, 65537}, {}), hipErrorInvalidValue);
    CHECK_EQUAL(launch(kernel, {1, 320}, {}), hipErrorInvalidConfiguration);
    CHECK_EQUAL(launch(kernel, {1 << 24, 256}, {}), hipErrorInvalidConfiguration);
    CHECK_EQUAL(launch(kernel, {0, 256}, {}), hipErrorInvalidConfiguration);
}

// Whether each thread sees what its partner wrote, given this barrier.
static bool exchange_works(const char *barrier, int partner) {
    const auto words = run_kernel(std::string("LACUNA_SHARED u32 tile[128]; tile[thread] = thread;") + barrier +
                                  "words[thread] = tile[thread ^ " + std::to_string(partner) + "];");
    bool works = true;
    for (int thread = 0; thread < 128; thread++) {
        works &= int(words[thread]) == (thread ^ partner);
    }
    return works;
}

static void check_missing_barriers() {
    test_case("barriers");
    CHECK(exchange_works("sync_lanes();", 1));
    CHECK(!exchange_works("", 1));
    CHECK(exchange_works("sync_block();", 64));
    CHECK(!exchange_works("sync_lanes();", 64));
}

static void check_poison() {
    test_case("poison");
    const auto words = run_kernel(R"(
        LACUNA_SHARED float fixed;
        if (thread == 0) {
            words[blockIdx.x] = isnan(fixed) + isnan(*dynamic_shared<double>());
            fixed = *dynamic_shared<double>() = 0;
        }
    )",
                                  {2, 128, 8});
    CHECK(words[0] == 2 && words[1] == 2);
    void *fresh;
    OK(hipMalloc(&fresh, sizeof(unsigned) * WORDS));
    CHECK_EQUAL(read_words({static_cast<unsigned *>(fresh)})[7], 0xfff5fff5);
}

static void check_late_work() {
    test_case("work waits for a synchronisation");
    void *pinned;
    OK(hipHostMalloc(&pinned, sizeof(unsigned), 0));
    unsigned *result = static_cast<unsigned *>(pinned);
    *result = 0;
    OK(launch(compile_kernel("words[0] = 1;"), {}, {result}));
    CHECK_EQUAL(*result, 0);
    OK(hipStreamSynchronize(nullptr));
    CHECK_EQUAL(*result, 1);
}

int main() {
    check_divergence();
    check_memory_faults();
    check_limits();
    check_missing_barriers();
    check_poison();
    check_late_work();
}
