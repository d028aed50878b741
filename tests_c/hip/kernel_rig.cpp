#include "kernel_rig.h"

#include <fstream>
#include <sstream>

#include "support/support.h"

int emulated_lanes() { return atoi(getenv("LACUNA_EMULATOR_LANES")); }

hipFunction_t compile_kernel(const std::string &body) {
    std::ostringstream text;
    text << "#define LANES " << emulated_lanes() << "\n";
    for (const char *path : {"common/base.h", "hip/lanes.h", "common/lanes.h", "common/atomics.h"}) {
        text << std::ifstream(std::string(LACUNA_ROOT "/kernels_") + path).rdbuf();
    }
    text << "struct Arguments { u32 *words; };\n"
            "LACUNA_KERNEL(256) trial(Arguments arguments) {\n"
            "    u32 *words = arguments.words;\n"
            "    const int thread = threadIdx.x;\n"
            "#line 1 \"body\"\n"
         << body << "\n}\n";

    hiprtcProgram unit;
    OK(hiprtcCreateProgram(&unit, text.str().c_str(), "trial", 0, nullptr, nullptr));
    const char *option = emulated_lanes() == 64 ? "--offload-arch=gfx90a" : "--offload-arch=gfx1100";
    const bool compiled = hiprtcCompileProgram(unit, 1, &option) == HIPRTC_SUCCESS;
    size_t bytes;
    OK((compiled ? hiprtcGetCodeSize : hiprtcGetProgramLogSize)(unit, &bytes));
    std::string output(bytes, '\0');
    OK((compiled ? hiprtcGetCode : hiprtcGetProgramLog)(unit, output.data()));
    CHECK_THAT(compiled, "%s", output.c_str());

    hipModule_t module;
    hipFunction_t kernel;
    OK(hipModuleLoadData(&module, output.data()));
    OK(hipModuleGetFunction(&kernel, module, "trial"));
    return kernel;
}

Arguments new_arguments() {
    const unsigned zeros[WORDS] = {};
    void *memory;
    OK(hipMalloc(&memory, sizeof zeros));
    OK(hipMemcpyAsync(memory, zeros, sizeof zeros, hipMemcpyDefault, nullptr));
    return {static_cast<unsigned *>(memory)};
}

hipError_t launch(hipFunction_t kernel, Shape shape, Arguments arguments, size_t bytes) {
    const auto tag = [](uintptr_t value) { return reinterpret_cast<void *>(value); };
    void *extra[] = {tag(1), &arguments, tag(2), &bytes, tag(3)};
    return hipModuleLaunchKernel(kernel, shape.blocks, 1, 1, shape.threads, 1, 1, shape.shared_bytes, nullptr, nullptr,
                                 extra);
}

std::vector<unsigned> read_words(Arguments arguments) {
    std::vector<unsigned> words(WORDS);
    OK(hipMemcpyAsync(words.data(), arguments.words, sizeof(unsigned) * WORDS, hipMemcpyDefault, nullptr));
    return words;
}

std::vector<unsigned> run_kernel(const std::string &body, Shape shape) {
    const Arguments arguments = new_arguments();
    OK(launch(compile_kernel(body), shape, arguments));
    return read_words(arguments);
}
