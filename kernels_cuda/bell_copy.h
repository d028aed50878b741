// The calls of kernels_common/bell_copy.h as asynchronous copies (compute capability 8.0 and later).
//
// They take no L2 cache hint: with one, NVRTC 13.0 emits an illegal instruction for some tile shapes.

template <int BYTES> LACUNA_FN void start_copy(void *to, const void *from, bool present) {
    const u32 target = (u32)__cvta_generic_to_shared(to);
    // Only 16-byte copies can pass L1 by.
    if constexpr (BYTES == 16) {
        asm volatile("{ .reg .pred absent; setp.eq.u32 absent, %2, 0;"
                     "  cp.async.cg.shared.global [%0], [%1], 16, absent; }" ::"r"(target),
                     "l"(from), "r"((u32)present));
    } else {
        asm volatile("{ .reg .pred absent; setp.eq.u32 absent, %2, 0;"
                     "  cp.async.ca.shared.global [%0], [%1], %3, absent; }" ::"r"(target),
                     "l"(from), "r"((u32)present), "n"(BYTES));
    }
}

LACUNA_FN void close_copy_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int PENDING> LACUNA_FN void await_copy_groups() {
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}
