// The emulator's parts, as they see one another. docs/backends.md says what it checks.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "device/contract.h"
#include "hip.h"

#define EXPORT extern "C" __attribute__((visibility("default")))
// Every entry point of the runtime holds one lock, so that device work runs one piece at a time.
#define LOCKED const std::lock_guard<std::mutex> locked(emulator::the_lock)

namespace emulator {

constexpr size_t PAGE_BYTES = 4096;
constexpr size_t SHARED_BYTES_LIMIT = 64 * 1024;
constexpr unsigned MAX_BLOCK_THREADS = 1024;
constexpr unsigned THREADS_PER_MULTIPROCESSOR = 2048;

constexpr size_t round_up(size_t value, size_t multiple) { return (value + multiple - 1) / multiple * multiple; }

// devices.cpp
extern std::mutex the_lock;
extern thread_local int current_device;
// The number in LACUNA_EMULATOR_<name>.
long setting(const std::string &name, long otherwise);
int lanes();
int lanes_of(const std::string &arch);

// host.cpp
class TemporaryFolder {
  public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder &) = delete;
    ~TemporaryFolder();
    std::string path(const char *name) const { return folder + "/" + name; }
    std::string write(const char *name, const std::string &contents) const;
    std::string read(const char *name) const;
    // Whether the command succeeded. What it prints goes to the file "output".
    bool run(const std::vector<std::string> &words) const;

  private:
    std::string folder;
};

// report.cpp
[[noreturn]] __attribute__((format(printf, 1, 2))) void fatal(const char *format, ...);
// From now on a fault in a kernel, or the host's touching device memory, ends in a report.
void report_faults();

// memory.cpp
void poison(void *memory, size_t bytes);
bool is_poison(const void *memory, size_t bytes);
// Address space that cannot be touched until it is opened.
unsigned char *reserve(size_t bytes);
void set_access(void *pages, size_t bytes, bool open);
// Whether the address is in device memory or ever was, or lies between allocations.
bool in_device_range(const void *address);
std::string describe_address(const void *address);
bool is_plain_host_memory(const void *address);
// Runs `work` with device memory open, then checks the bytes around each allocation.
void with_device_memory(const std::function<void()> &work);

// streams.cpp
hipError_t enqueue(hipStream_t stream, std::function<void()> work);
hipError_t finish(hipStream_t stream);
void finish_all_streams();

// modules.cpp
struct Span {
    unsigned char *start;
    size_t bytes;
};

struct Module {
    std::string image;
    void *library;
    uintptr_t base;
    int device;
    Machine *machine;
    std::vector<Span> shared_variables;
};

struct Function {
    const Module *module;
    std::string name;
    const Kernel *kernel;
};

struct Launch {
    const Function *function;
    Index grid;
    unsigned threads;
    size_t shared_bytes;
    std::vector<__int128_t> argument;
};

// blocks.cpp
void run_grid(const Launch &launch);
// The launch that this thread is running, or null.
const Launch *running_launch();
// The return addresses in the running GPU thread's stack from `frame` up, or with null from where it waits.
std::vector<uintptr_t> call_path(const void *frame);

// fiber.cpp
// A stack that is not running.
struct Fiber {
    void *stack_pointer;
};
// `entry` must not return.
Fiber new_fiber(unsigned char *stack_top, void (*entry)());
extern "C" void switch_fiber(Fiber *from, const Fiber *to);

} // namespace emulator
