// NVIDIA's warp primitives. kernels_common/lanes.h builds the portable operations on them.

#define LACUNA_CUDA 1

// `LACUNA_KERNEL(max_threads) name(Arguments arguments)`. A second number asks for that many resident blocks.
#define LACUNA_KERNEL(...) extern "C" __global__ void __launch_bounds__(__VA_ARGS__)

typedef u32 lane_mask;
constexpr lane_mask ALL_LANES = ~lane_mask(0);

LACUNA_FN lane_mask ballot(bool vote) { return __ballot_sync(ALL_LANES, vote); }
LACUNA_FN bool any_lane(bool vote) { return __any_sync(ALL_LANES, vote); }

// Orders the warp's accesses to shared and global memory.
LACUNA_FN void sync_lanes() { __syncwarp(); }

LACUNA_FN u32 shuffle_word(u32 word, int lane) { return __shfl_sync(ALL_LANES, word, lane); }
LACUNA_FN u32 shuffle_word_xor(u32 word, int bits) { return __shfl_xor_sync(ALL_LANES, word, bits); }
LACUNA_FN u32 shuffle_word_up(u32 word, int distance) { return __shfl_up_sync(ALL_LANES, word, distance); }
LACUNA_FN u32 shuffle_word_down(u32 word, int distance) { return __shfl_down_sync(ALL_LANES, word, distance); }

// A load through the read-only cache, of memory that no thread writes during the launch.
template <class T> LACUNA_FN T load_readonly(const T *address) {
    if constexpr (sizeof(T) == 4 && alignof(T) == 4) {
        return bit_cast<T>(__ldg(reinterpret_cast<const u32 *>(address)));
    } else if constexpr (sizeof(T) == 8 && alignof(T) == 8) {
        return bit_cast<T>(__ldg(reinterpret_cast<const u64 *>(address)));
    } else if constexpr (sizeof(T) == 16 && alignof(T) == 16) {
        return bit_cast<T>(__ldg(reinterpret_cast<const uint4 *>(address)));
    } else {
        return *address;
    }
}
