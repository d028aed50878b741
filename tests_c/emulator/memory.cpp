// Device memory. Each allocation starts poisoned, ends at a page that cannot be touched, and is open only while
// the device works. Addresses are never used twice, so a stale pointer faults.
#include <cstring>
#include <map>
#include <sys/mman.h>

#include "emulator.h"

namespace emulator {
namespace {

constexpr size_t RANGE_BYTES = size_t(1) << 41;
constexpr size_t GAP_BYTES = 4 * PAGE_BYTES;
// How far before an allocation stray writes are looked for.
constexpr size_t MARGIN_BYTES = 256;

struct Allocation {
    size_t bytes;
    Span pages;
    int device;
    bool pinned;
};

typedef std::map<const unsigned char *, Allocation> Allocations;
// Never destroyed: a program may call in from its own destructors.
Allocations &allocations = *new Allocations;
unsigned char *range_start, *range_used;
size_t bytes_in_use;

size_t capacity() { return size_t(setting("MEMORY_MB", 4096)) << 20; }

// A page of it, and a byte more for odd addresses. Any floating-point type reads it as a NaN, and no integer
// type as 0 or -1, which kernels use for empty slots.
const unsigned char *poison_for(const void *address) {
    static const std::vector<uint16_t> &page = *new std::vector<uint16_t>(PAGE_BYTES / 2 + 1, 0xfff5);
    return reinterpret_cast<const unsigned char *>(page.data()) + reinterpret_cast<uintptr_t>(address) % 2;
}

// The allocation that the address is in or just past, or null.
const Allocations::value_type *allocation_at(const void *address) {
    const auto *byte = static_cast<const unsigned char *>(address);
    auto found = allocations.upper_bound(byte);
    if (found == allocations.begin()) {
        return nullptr;
    }
    --found;
    return byte <= found->first + found->second.bytes ? &*found : nullptr;
}

void set_device_access(const Allocation &allocation, bool open) {
    if (!allocation.pinned) {
        set_access(allocation.pages.start, allocation.pages.bytes, open);
    }
}

hipError_t allocate(void **memory, size_t bytes, size_t alignment, bool pinned) {
    if (!pinned && bytes > capacity() - bytes_in_use) {
        return hipErrorOutOfMemory;
    }
    if (!range_start) {
        range_used = range_start = reserve(RANGE_BYTES);
        report_faults();
    }
    const Span pages = {range_used + GAP_BYTES, round_up(MARGIN_BYTES + round_up(bytes, alignment), PAGE_BYTES)};
    range_used = pages.start + pages.bytes;
    if (range_used + GAP_BYTES > range_start + RANGE_BYTES) {
        fatal("device addresses are used up");
    }
    unsigned char *start = range_used - round_up(bytes, alignment);
    set_access(pages.start, pages.bytes, true);
    poison(pages.start, pages.bytes);
    set_device_access(allocations[start] = {bytes, pages, current_device, pinned}, false);
    bytes_in_use += pinned ? 0 : bytes;
    *memory = start;
    return hipSuccess;
}

void release(const void *memory) {
    const auto found = allocations.find(static_cast<const unsigned char *>(memory));
    if (found == allocations.end() || found->second.pinned) {
        fatal("freeing %s", describe_address(memory).c_str());
    }
    const Span pages = found->second.pages;
    mmap(pages.start, pages.bytes, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    bytes_in_use -= found->second.bytes;
    allocations.erase(found);
}

// Opens or closes the allocation that one side of a copy lies in, if it is the device's.
void set_copy_access(const void *address, size_t bytes, bool open) {
    if (!in_device_range(address)) {
        return;
    }
    const Allocations::value_type *found = allocation_at(address);
    if (!found || static_cast<const unsigned char *>(address) + bytes > found->first + found->second.bytes) {
        fatal("copying or filling %zu bytes at %s", bytes, describe_address(address).c_str());
    }
    set_device_access(found->second, open);
}

} // namespace

void poison(void *memory, size_t bytes) {
    for (size_t done = 0; done < bytes; done += PAGE_BYTES) {
        memcpy(static_cast<char *>(memory) + done, poison_for(memory), std::min(PAGE_BYTES, bytes - done));
    }
}

bool is_poison(const void *memory, size_t bytes) {
    for (size_t done = 0; done < bytes; done += PAGE_BYTES) {
        if (memcmp(static_cast<const char *>(memory) + done, poison_for(memory), std::min(PAGE_BYTES, bytes - done))) {
            return false;
        }
    }
    return true;
}

unsigned char *reserve(size_t bytes) {
    void *start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        fatal("cannot reserve %zu bytes of addresses", bytes);
    }
    return static_cast<unsigned char *>(start);
}

void set_access(void *pages, size_t bytes, bool open) {
    if (mprotect(pages, bytes, open ? PROT_READ | PROT_WRITE : PROT_NONE)) {
        fatal("cannot change the access to %zu bytes: %s", bytes, strerror(errno));
    }
}

bool in_device_range(const void *address) {
    return range_start && address >= range_start && address < range_start + RANGE_BYTES;
}

std::string describe_address(const void *address) {
    const auto *byte = static_cast<const unsigned char *>(address);
    for (const auto &[start, allocation] : allocations) {
        if (byte >= allocation.pages.start - GAP_BYTES / 2 && byte < start + allocation.bytes + GAP_BYTES / 2) {
            return "byte " + std::to_string(byte - start) + " of an allocation of " + std::to_string(allocation.bytes);
        }
    }
    char digits[32];
    snprintf(digits, sizeof digits, "%p", address);
    return digits + std::string(in_device_range(address) ? ", device memory that was freed or never allocated"
                                                         : ", which is neither device nor shared memory");
}

bool is_plain_host_memory(const void *address) {
    const uintptr_t page = reinterpret_cast<uintptr_t>(address) / PAGE_BYTES * PAGE_BYTES;
    unsigned char resident = 0;
    return !in_device_range(address) && mincore(reinterpret_cast<void *>(page), 1, &resident) == 0 && resident;
}

void with_device_memory(const std::function<void()> &work) {
    for (const auto &[start, allocation] : allocations) {
        set_device_access(allocation, true);
    }
    work();
    for (const auto &[start, allocation] : allocations) {
        const unsigned char *end = start + allocation.bytes;
        const bool before = !is_poison(start - MARGIN_BYTES, MARGIN_BYTES);
        if (before || !is_poison(end, allocation.pages.start + allocation.pages.bytes - end)) {
            fatal("a kernel wrote %s an allocation of %zu bytes", before ? "before" : "past", allocation.bytes);
        }
        set_device_access(allocation, false);
    }
}

} // namespace emulator

using namespace emulator;

hipError_t hipMalloc(void **memory, size_t bytes) {
    LOCKED;
    return allocate(memory, bytes, 256, false);
}

hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned) {
    LOCKED;
    return allocate(memory, bytes, 256, true);
}

hipError_t hipFree(void *memory) {
    LOCKED;
    finish_all_streams();
    release(memory);
    return hipSuccess;
}

// A pool here keeps nothing, so one handle serves for all.
EXPORT hipError_t hipMemPoolCreate(void **pool, const void *) {
    *pool = &allocations;
    return hipSuccess;
}

EXPORT hipError_t hipMemPoolSetAttribute(void *pool, unsigned, void *) {
    return pool == &allocations ? hipSuccess : hipErrorInvalidValue;
}

EXPORT hipError_t hipMemPoolTrimTo(void *pool, size_t) {
    return pool == &allocations ? hipSuccess : hipErrorInvalidValue;
}

// Aligned less than a real pool's memory, so that the guard page is nearer.
EXPORT hipError_t hipMallocFromPoolAsync(void **memory, size_t bytes, void *pool, hipStream_t) {
    LOCKED;
    return pool == &allocations ? allocate(memory, bytes, 16, false) : hipErrorInvalidValue;
}

EXPORT hipError_t hipFreeAsync(void *memory, hipStream_t stream) {
    LOCKED;
    return enqueue(stream, [=] { release(memory); });
}

EXPORT hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    LOCKED;
    *total_bytes = capacity();
    *free_bytes = capacity() - bytes_in_use;
    return hipSuccess;
}

// ROCm 6 stands for the releases that call plain host memory invalid.
EXPORT hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer) {
    LOCKED;
    *attributes = {hipMemoryTypeUnregistered, -2, {}};
    if (const auto *found = allocation_at(pointer)) {
        *attributes = {found->second.pinned ? hipMemoryTypeHost : hipMemoryTypeDevice, found->second.device, {}};
    }
    return attributes->type == hipMemoryTypeUnregistered && setting("ROCM", 7) < 7 ? hipErrorInvalidValue : hipSuccess;
}

hipError_t hipMemcpyAsync(void *target, const void *source, size_t bytes, unsigned kind, hipStream_t stream) {
    LOCKED;
    if (kind != hipMemcpyDefault) {
        return hipErrorInvalidValue;
    }
    const hipError_t status = enqueue(stream, [=] {
        set_copy_access(target, bytes, true);
        set_copy_access(source, bytes, true);
        memcpy(target, source, bytes);
        set_copy_access(target, bytes, false);
        set_copy_access(source, bytes, false);
    });
    // A copy to or from plain host memory waits.
    return status != hipSuccess || (in_device_range(target) && in_device_range(source)) ? status : finish(stream);
}

EXPORT hipError_t hipMemsetAsync(void *target, int byte, size_t bytes, hipStream_t stream) {
    LOCKED;
    if (!in_device_range(target)) {
        return hipErrorInvalidValue;
    }
    return enqueue(stream, [=] {
        set_copy_access(target, bytes, true);
        memset(target, byte, bytes);
        set_copy_access(target, bytes, false);
    });
}
