// The lane operations and atomics that kernels are written in, against answers worked out on the host.
#include <functional>

#include "kernel_rig.h"
#include "support/support.h"

static const int LANES = emulated_lanes();

// Each thread's `expression` must equal `expected` of its lane.
static void check_lanes(const char *expression, const std::function<int(int)> &expected) {
    const auto words = run_kernel(std::string("const int lane = lane_id(); words[thread] = ") + expression + ";");
    for (unsigned thread = 0; thread < Shape().threads; thread++) {
        test_case("%s in thread %u", expression, thread);
        CHECK_EQUAL(words[thread], expected(thread % LANES));
    }
}

static void check_lane_operations() {
    check_lanes("shuffle(lane * 3, lane + 5)", [](int lane) { return (lane + 5) % LANES * 3; });
    check_lanes("shuffle_xor(u64(lane) << 40, LANES / 2) >> 40", [](int lane) { return lane ^ LANES / 2; });
    check_lanes("shuffle_up(lane + 0.5, 3)", [](int lane) { return lane < 3 ? lane : lane - 3; });
    check_lanes("shuffle_down(u8(lane), 7)", [](int lane) { return lane + 7 < LANES ? lane + 7 : lane; });
    check_lanes("count_lanes(ballot(lane % 2) & lanes_below())", [](int lane) { return lane / 2; });
    check_lanes("first_lane(ballot(lane >= LANES - 2)) + first_lane(0)", [](int) { return 2 * LANES - 2; });
    check_lanes("any_lane(lane == LANES - 1) + 2 * all_lanes(lane != LANES - 1) + 4 * all_lanes(true)",
                [](int) { return 5; });
    check_lanes("leading_zeros(1ull << lane) + leading_zeros(0u)", [](int lane) { return 63 - lane + 32; });
}

static void check_atomics() {
    test_case("atomics");
    const auto words = run_kernel(R"(
        atomic_add(&words[0], 2);
        atomic_max(&words[1], global_thread());
        atomic_add(reinterpret_cast<i64 *>(&words[2]), -1);
        atomic_update(reinterpret_cast<u8 *>(&words[4]) + thread % 4, [=](u8 sum) { return u8(sum + thread % 4); });
        atomic_update(reinterpret_cast<float *>(&words[5]), [](float sum) { return sum + 1; });
    )",
                                  {2, 128});
    CHECK_EQUAL(words[0], 512);
    CHECK_EQUAL(words[1], 255);
    CHECK_EQUAL(int(words[2]), -256);
    CHECK_EQUAL(int(words[3]), -1);
    CHECK_EQUAL(words[4], 192u << 24 | 128 << 16 | 64 << 8);
    // 256 as a float.
    CHECK_EQUAL(words[5], 0x43800000);
}

int main() {
    check_lane_operations();
    check_atomics();
}
