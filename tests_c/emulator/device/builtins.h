// HIP's device language, for the host's compiler. EMULATED_LANES is the wavefront's width.
#include "contract.h"
#include "maths.h"

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __noinline__
// Blocks run one at a time, so a shared variable is a static one. The emulator poisons them all for each block.
#define __shared__ static
// Left for the emulator's compiler, which finds the kernels by it.
#define __launch_bounds__(max_threads) EMULATED_KERNEL(max_threads)

#define EMULATOR_EXPORT extern "C" __attribute__((visibility("default")))

typedef unsigned long size_t;
extern "C" void *memcpy(void *, const void *, size_t);
extern "C" void *memset(void *, int, size_t);
extern "C" int printf(const char *, ...);

// Not zero, which keeps it out of the section of the shared variables.
EMULATOR_EXPORT emulator::Machine emulated_machine;
emulator::Machine emulated_machine = {{1, 1, 1}};

#define threadIdx (emulated_machine.thread)
#define blockIdx (emulated_machine.block)
#define blockDim (emulated_machine.block_size)
#define gridDim (emulated_machine.grid_size)

namespace emulator {

template <class Argument> Argument argument_of(void (*)(Argument));

template <auto kernel> constexpr Kernel describe(unsigned max_threads) {
    typedef decltype(argument_of(kernel)) Argument;
    return {[](const void *argument) { kernel(*static_cast<const Argument *>(argument)); }, sizeof(Argument),
            max_threads};
}

typedef float Floats __attribute__((vector_size(16)));
typedef double Doubles __attribute__((vector_size(32)));

// The 16x16x4 matrix instructions. Lane 16k + i brings A[i][k] and B[k][i], and holds four entries of column
// i of the sums: those of rows 4k + r in single precision, and of rows 4r + k in double.
template <class Real, class Sums> Sums multiply_matrices(Real a, Real b, Sums sums) {
    const Offer *offers = emulated_machine.meet_lanes("matrix product", {0, a, b})->offers;
    const int column = threadIdx.x % 16, group = threadIdx.x % 64 / 16;
    for (int r = 0; r < 4; r++) {
        const int row = sizeof(Real) == 4 ? 4 * group + r : 4 * r + group;
        for (int k = 0; k < 4; k++) {
            sums[r] = fma(Real(offers[16 * k + row].a), Real(offers[16 * k + column].b), Real(sums[r]));
        }
    }
    return sums;
}

} // namespace emulator

inline void __syncthreads() { emulated_machine.meet_block(); }
inline void __threadfence() { emulated_machine.let_others_run(); }
inline void __builtin_amdgcn_fence(int, const char *) {}
inline void __builtin_amdgcn_wave_barrier() { emulated_machine.meet_lanes("lane barrier", {}); }

inline int __builtin_amdgcn_ds_bpermute(int byte_address, int word) {
    const emulator::Meeting *meeting = emulated_machine.meet_lanes("shuffle", {unsigned(word)});
    return meeting->offers[unsigned(byte_address) / 4 % EMULATED_LANES].word;
}

inline unsigned long long __builtin_amdgcn_ballot_w64(bool vote) {
    return emulated_machine.meet_lanes("ballot", {vote})->votes;
}

#if EMULATED_LANES == 32
inline unsigned __builtin_amdgcn_ballot_w32(bool vote) { return __builtin_amdgcn_ballot_w64(vote); }
#endif

#if defined(__gfx90a__) || defined(__gfx942__)
inline emulator::Floats __builtin_amdgcn_mfma_f32_16x16x4f32(float a, float b, emulator::Floats sums, int, int, int) {
    return emulator::multiply_matrices(a, b, sums);
}
inline emulator::Doubles __builtin_amdgcn_mfma_f64_16x16x4f64(double a, double b, emulator::Doubles sums, int, int,
                                                              int) {
    return emulator::multiply_matrices(a, b, sums);
}
#endif

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
inline int __clzll(long long bits) { return bits ? __builtin_clzll(bits) : 64; }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline unsigned __umulhi(unsigned x, unsigned y) { return 1ull * x * y >> 32; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return __uint128_t(x) * y >> 64; }

inline unsigned long long __brevll(unsigned long long bits) {
    bits = (bits >> 1 & 0x5555555555555555) | (bits & 0x5555555555555555) << 1;
    bits = (bits >> 2 & 0x3333333333333333) | (bits & 0x3333333333333333) << 2;
    return __builtin_bswap64((bits >> 4 & 0x0f0f0f0f0f0f0f0f) | (bits & 0x0f0f0f0f0f0f0f0f) << 4);
}
inline unsigned __brev(unsigned bits) { return __brevll(bits) >> 32; }

// Threads take turns, so a plain update is atomic.
#define EMULATED_ATOMIC(name, updated)                                                                                 \
    template <class T> T name(T *address, T value) {                                                                   \
        const T old = *address;                                                                                        \
        *address = updated;                                                                                            \
        return old;                                                                                                    \
    }
EMULATED_ATOMIC(atomicAdd, old + value)
EMULATED_ATOMIC(atomicMin, value < old ? value : old)
EMULATED_ATOMIC(atomicMax, value > old ? value : old)
EMULATED_ATOMIC(atomicAnd, old & value)
EMULATED_ATOMIC(atomicOr, old | value)
EMULATED_ATOMIC(atomicXor, old ^ value)
EMULATED_ATOMIC(atomicExch, value)

// Others run first, so that the comparison can fail and a lock can be released.
template <class T> T atomicCAS(T *address, T expected, T desired) {
    emulated_machine.let_others_run();
    const T old = *address;
    *address = old == expected ? desired : old;
    return old;
}
