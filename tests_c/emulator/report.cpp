// Ends the process with what went wrong and where. Reports go to stdout, as tests capture stderr to read the log.
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <ucontext.h>
#include <unistd.h>

#include "emulator.h"

namespace emulator {
namespace {

constexpr int FATAL_STATUS = 70;

struct sigaction previous_actions[NSIG];
// The interrupted thread, if the report comes from a signal.
const mcontext_t *fault;

void print_source_lines(const Module &module) {
    std::vector<uintptr_t> path = call_path(fault ? reinterpret_cast<void *>(fault->gregs[REG_RBP]) : nullptr);
    if (fault) {
        path.insert(path.begin(), fault->gregs[REG_RIP] + 1);
    }
    const TemporaryFolder folder;
    std::vector<std::string> words = {"addr2line", "-Cfips", "-e", folder.write("program.so", module.image)};
    const size_t without_addresses = words.size();
    for (const uintptr_t address : path) {
        if (address - module.base < module.image.size()) {
            char digits[32];
            // A return address is one past its call.
            snprintf(digits, sizeof digits, "%zx", address - module.base - 1);
            words.push_back(digits);
        }
    }
    if (words.size() > without_addresses && folder.run(words)) {
        fputs(folder.read("output").c_str(), stdout);
    }
}

void on_fault(int signal, siginfo_t *about, void *context) {
    if (running_launch()) {
        fault = &static_cast<ucontext_t *>(context)->uc_mcontext;
        if (signal == SIGSEGV) {
            fatal("a kernel touched %s", describe_address(about->si_addr).c_str());
        }
        fatal(signal == SIGFPE ? "an integer division by zero, or one that overflows"
                               : "a misaligned access, an index outside of its array, or a trap");
    }
    if (signal == SIGSEGV && in_device_range(about->si_addr)) {
        fatal("the host touched device memory: %s", describe_address(about->si_addr).c_str());
    }
    // The instruction runs again, and meets the program's own handler.
    sigaction(signal, &previous_actions[signal], nullptr);
}

} // namespace

void fatal(const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("emulator: ", stdout);
    vprintf(format, values);
    putchar('\n');
    va_end(values);
    if (const Launch *launch = running_launch()) {
        const Machine &at = *launch->function->module->machine;
        printf("in %s, last in block (%u, %u, %u) of (%u, %u, %u), thread %u of %u, at width %d\n",
               launch->function->name.c_str(), at.block.x, at.block.y, at.block.z, at.grid_size.x, at.grid_size.y,
               at.grid_size.z, at.thread.x, launch->threads, lanes());
        print_source_lines(*launch->function->module);
    }
    fflush(stdout);
    _exit(FATAL_STATUS);
}

void report_faults() {
    static std::once_flag once;
    std::call_once(once, [] {
        struct sigaction action = {};
        action.sa_sigaction = on_fault;
        action.sa_flags = SA_SIGINFO;
        for (const int signal : {SIGSEGV, SIGILL, SIGFPE}) {
            sigaction(signal, &action, &previous_actions[signal]);
        }
    });
}

} // namespace emulator
