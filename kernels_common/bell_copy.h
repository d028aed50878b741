// Copies from global to shared memory, done at once. kernels_cuda/bell_copy.h has the same calls, asynchronous.

// Starts to copy BYTES aligned bytes. Unless `present`, it writes zeros and does not read `from`.
template <int BYTES> LACUNA_FN void start_copy(void *to, const void *from, bool present) {
    struct __attribute__((may_alias, aligned(BYTES))) Words {
        u32 word[BYTES / 4];
    };
    Words words = {};
    if (present) {
        words = *(const Words *)from;
    }
    *(Words *)to = words;
}

// Makes a group of the copies that this thread has started since the last call.
LACUNA_FN void close_copy_group() {}

// Waits until no more than the latest PENDING of this thread's groups are unfinished.
template <int PENDING> LACUNA_FN void await_copy_groups() {}
