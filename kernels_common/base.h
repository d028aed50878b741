// Types and declarations for every kernel. Programs see no vendor or standard header.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;

#define LACUNA_FN __device__ __forceinline__
#define LACUNA_SHARED __shared__

extern __shared__ __attribute__((aligned(16))) u8 lacuna_dynamic_shared[];

// The launch's dynamic shared memory, aligned to 16 bytes.
template <class T> LACUNA_FN T *dynamic_shared() { return reinterpret_cast<T *>(lacuna_dynamic_shared); }

template <class To, class From> LACUNA_FN To bit_cast(const From &from) {
    static_assert(sizeof(To) == sizeof(From), "bit_cast keeps the size");
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// Keeps a parameter out of template argument deduction, so that a literal converts to the pointer's type.
template <class T> struct NotDeduced {
    typedef T Type;
};

// Blocks are one-dimensional. These two serve grid-stride loops along x.
LACUNA_FN u64 global_thread() { return u64(blockIdx.x) * blockDim.x + threadIdx.x; }
LACUNA_FN u64 global_threads() { return u64(gridDim.x) * blockDim.x; }

// Every thread of the block must arrive.
LACUNA_FN void sync_block() { __syncthreads(); }

// Makes this thread's earlier writes visible to other blocks before its later ones.
LACUNA_FN void fence_device() { __threadfence(); }

LACUNA_FN int count_bits(u32 bits) { return __popc(bits); }
LACUNA_FN int count_bits(u64 bits) { return __popcll(bits); }

// These four give the word's width for zero.
LACUNA_FN int leading_zeros(u32 bits) { return __clz(bits); }
LACUNA_FN int leading_zeros(u64 bits) { return __clzll(bits); }
LACUNA_FN int trailing_zeros(u32 bits) { return __clz(__brev(bits)); }
LACUNA_FN int trailing_zeros(u64 bits) { return __clzll(__brevll(bits)); }
