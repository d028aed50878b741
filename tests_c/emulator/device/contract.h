// What a compiled program and the emulator share. Like the rest of this folder it includes no system header,
// which keeps each compilation short.
#pragma once

namespace emulator {

constexpr int MAX_LANES = 64;

struct Index {
    unsigned x, y, z;
};

// What one lane brings to an operation across the wavefront.
struct Offer {
    unsigned word;
    double a, b;
};

struct Meeting {
    Offer offers[MAX_LANES];
    // One bit for each lane whose word is not zero.
    unsigned long long votes;
};

// Set by the emulator for the thread that is running.
struct Machine {
    Index thread, block, block_size, grid_size;
    unsigned char *dynamic_shared;
    const Meeting *(*meet_lanes)(const char *operation, Offer offer);
    void (*meet_block)();
    void (*let_others_run)();
};

// Exported as emulated_NAME for each kernel.
struct Kernel {
    void (*run)(const void *argument);
    unsigned long argument_bytes;
    unsigned max_threads;
};

} // namespace emulator
