// Compiles and runs one small kernel on the emulator, after the primitives that every program starts with.
#pragma once

#include <string>
#include <vector>

#include "emulator/hip.h"

constexpr int WORDS = 1024;

// The kernel's argument. `words` holds WORDS zeros.
struct Arguments {
    unsigned *words;
};

struct Shape {
    unsigned blocks = 1, threads = 128, shared_bytes = 0;
};

int emulated_lanes();
// `body` sees `words`, and `thread` for threadIdx.x. The launch bound is 256.
hipFunction_t compile_kernel(const std::string &body);
Arguments new_arguments();
hipError_t launch(hipFunction_t kernel, Shape shape, Arguments arguments, size_t bytes = sizeof(Arguments));
std::vector<unsigned> read_words(Arguments arguments);
// All of the above: the words after one launch.
std::vector<unsigned> run_kernel(const std::string &body, Shape shape = {});
