// Loads compiled programs, and checks launches against AMD's limits.
#include <cstring>
#include <dlfcn.h>
#include <link.h>

#include "emulator.h"

namespace emulator {
namespace {

// The program's variables that start as zeros, which are its static shared memory.
std::vector<Span> shared_variables(const Module &module) {
    const char *image = module.image.data();
    const auto *header = reinterpret_cast<const Elf64_Ehdr *>(image);
    const auto *sections = reinterpret_cast<const Elf64_Shdr *>(image + header->e_shoff);
    std::vector<Span> variables;
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        const auto *symbols = reinterpret_cast<const Elf64_Sym *>(image + table->sh_offset);
        const size_t count = table->sh_type == SHT_SYMTAB ? table->sh_size / sizeof *symbols : 0;
        for (const Elf64_Sym *symbol = symbols; symbol < symbols + count; symbol++) {
            if (symbol->st_shndx < header->e_shnum && sections[symbol->st_shndx].sh_type == SHT_NOBITS) {
                variables.push_back(
                    {reinterpret_cast<unsigned char *>(module.base + symbol->st_value), symbol->st_size});
            }
        }
    }
    return variables;
}

// A kernel here could follow a host pointer unnoticed, so none may be among its arguments.
void refuse_host_pointers(const Function &function, const char *argument, size_t bytes) {
    for (size_t offset = 0; offset + sizeof(void *) <= bytes; offset += sizeof(void *)) {
        const void *word;
        memcpy(&word, argument + offset, sizeof word);
        if (reinterpret_cast<uintptr_t>(word) >> 46 == 1 && is_plain_host_memory(word)) {
            fatal("%s was given a host pointer at byte %zu of its argument", function.name.c_str(), offset);
        }
    }
}

} // namespace
} // namespace emulator

using namespace emulator;

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    const auto *header = static_cast<const Elf64_Ehdr *>(image);
    if (memcmp(header->e_ident, ELFMAG, SELFMAG) || header->e_machine != EM_X86_64) {
        return hipErrorInvalidImage;
    }
    // The section table comes last.
    const std::string bytes(static_cast<const char *>(image), header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
    void *library = dlopen(TemporaryFolder().write("program.so", bytes).c_str(), RTLD_NOW | RTLD_LOCAL);
    link_map *mapping;
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &mapping)) {
        fatal("cannot load a program: %s", dlerror());
    }
    auto *machine = static_cast<Machine *>(dlsym(library, "emulated_machine"));
    *module = new Module{bytes, library, mapping->l_addr, current_device, machine, {}};
    (*module)->shared_variables = shared_variables(**module);
    report_faults();
    return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
    const void *kernel = dlsym(module->library, (std::string("emulated_") + name).c_str());
    *function = kernel ? new Function{module, name, static_cast<const Kernel *>(kernel)} : nullptr;
    return kernel ? hipSuccess : hipErrorNotFound;
}

EXPORT hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t, int threads,
                                                                     size_t shared_bytes) {
    *blocks =
        std::min<size_t>(THREADS_PER_MULTIPROCESSOR / threads, SHARED_BYTES_LIMIT / std::max<size_t>(shared_bytes, 1));
    return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 hipStream_t stream, void **parameters, void **extra) {
    LOCKED;
    const auto tag = [=](int at) { return reinterpret_cast<uintptr_t>(extra[at]); };
    if (parameters || !extra || tag(0) != 1 || tag(2) != 2 || tag(4) != 3 || shared_bytes > SHARED_BYTES_LIMIT) {
        return hipErrorInvalidValue;
    }
    if (function->module->device != current_device) {
        return hipErrorInvalidDevice;
    }
    const bool block_fits = block_x >= 1 && block_x <= std::min(MAX_BLOCK_THREADS, function->kernel->max_threads);
    const bool grid_fits = uint64_t(grid_x) * block_x <= UINT32_MAX && grid_y <= 65535 && grid_z <= 65535;
    if (!block_fits || !grid_fits || block_y != 1 || block_z != 1 || !grid_x || !grid_y || !grid_z) {
        return hipErrorInvalidConfiguration;
    }
    const size_t bytes = *static_cast<size_t *>(extra[3]);
    if (bytes != function->kernel->argument_bytes) {
        fatal("%s takes an argument of %lu bytes, and was given %zu", function->name.c_str(),
              function->kernel->argument_bytes, bytes);
    }
    refuse_host_pointers(*function, static_cast<const char *>(extra[1]), bytes);
    Launch launch = {function, {grid_x, grid_y, grid_z}, block_x, shared_bytes, {}};
    launch.argument.resize(bytes / sizeof launch.argument[0] + 1);
    memcpy(launch.argument.data(), extra[1], bytes);
    return enqueue(stream, [launch = std::move(launch)] { run_grid(launch); });
}
