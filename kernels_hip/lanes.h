// AMD's wavefront primitives, for widths 64 and 32. kernels_common/lanes.h builds the portable operations on them.

#define LACUNA_HIP 1

// AMD's second launch bound counts wavefronts, not blocks, so the request for resident blocks is dropped.
#define LACUNA_KERNEL(max_threads, ...) extern "C" __global__ void __launch_bounds__(max_threads)

#if LANES == 64
typedef u64 lane_mask;
LACUNA_FN lane_mask ballot(bool vote) { return __builtin_amdgcn_ballot_w64(vote); }
#else
typedef u32 lane_mask;
LACUNA_FN lane_mask ballot(bool vote) { return __builtin_amdgcn_ballot_w32(vote); }
#endif
constexpr lane_mask ALL_LANES = ~lane_mask(0);

LACUNA_FN bool any_lane(bool vote) { return ballot(vote) != 0; }

// A wavefront runs in lockstep, but the compiler must not move memory accesses across this point.
LACUNA_FN void sync_lanes() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// The permute addresses lanes in bytes.
LACUNA_FN u32 shuffle_word(u32 word, int lane) { return __builtin_amdgcn_ds_bpermute((lane & (LANES - 1)) * 4, word); }

LACUNA_FN u32 shuffle_word_xor(u32 word, int bits) { return shuffle_word(word, threadIdx.x ^ bits); }

LACUNA_FN u32 shuffle_word_up(u32 word, int distance) {
    const int lane = threadIdx.x % LANES;
    return shuffle_word(word, lane >= distance ? lane - distance : lane);
}

LACUNA_FN u32 shuffle_word_down(u32 word, int distance) {
    const int lane = threadIdx.x % LANES;
    return shuffle_word(word, lane + distance < LANES ? lane + distance : lane);
}

template <class T> LACUNA_FN T load_readonly(const T *address) { return *address; }
