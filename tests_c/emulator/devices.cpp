// The emulated cards, as the environment describes them.
#include <cstdio>
#include <cstdlib>

#include "emulator.h"

namespace emulator {

std::mutex the_lock;
thread_local int current_device;

long setting(const std::string &name, long otherwise) {
    const char *value = getenv(("LACUNA_EMULATOR_" + name).c_str());
    return value && *value ? atol(value) : otherwise;
}

static std::string arch() {
    const char *named = getenv("LACUNA_EMULATOR_ARCH");
    return named && *named ? named : setting("LANES", 64) == 64 ? "gfx90a" : "gfx1100";
}

int lanes_of(const std::string &arch) { return arch.rfind("gfx9", 0) == 0 ? 64 : 32; }

int lanes() {
    static const int width = lanes_of(arch());
    return width;
}

static bool exists(int device) { return device >= 0 && device < setting("DEVICES", 1); }

} // namespace emulator

using namespace emulator;

EXPORT hipError_t hipRuntimeGetVersion(int *version) {
    *version = setting("ROCM", 7) * 10000000;
    return hipSuccess;
}

EXPORT const char *hipGetErrorString(hipError_t status) {
    switch (status) {
    case hipSuccess: return "no error";
    case hipErrorInvalidValue: return "invalid argument";
    case hipErrorOutOfMemory: return "out of memory";
    case hipErrorInvalidConfiguration: return "invalid configuration argument";
    case hipErrorNoDevice: return "no ROCm-capable device is detected";
    case hipErrorInvalidDevice: return "invalid device ordinal";
    case hipErrorInvalidImage: return "device kernel image is invalid";
    case hipErrorInvalidHandle: return "invalid resource handle";
    case hipErrorNotFound: return "named symbol not found";
    }
    return "unknown error";
}

// Failures are only returned, never kept.
EXPORT hipError_t hipGetLastError() { return hipSuccess; }

EXPORT hipError_t hipGetDeviceCount(int *count) {
    *count = setting("DEVICES", 1);
    return *count > 0 ? hipSuccess : hipErrorNoDevice;
}

hipError_t hipGetDevice(int *device) {
    *device = current_device;
    return hipSuccess;
}

hipError_t hipSetDevice(int device) {
    if (!exists(device)) {
        return hipErrorInvalidDevice;
    }
    current_device = device;
    return hipSuccess;
}

EXPORT hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties, int device) {
    *properties = {};
    snprintf(properties->name, sizeof properties->name, "emulated %s", arch().c_str());
    const char *features = lanes() == 64 ? ":sramecc+:xnack-" : "";
    snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s%s", arch().c_str(), features);
    return exists(device) ? hipSuccess : hipErrorInvalidDevice;
}

EXPORT hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
    switch (attribute) {
    case hipDeviceAttributeL2CacheSize: *value = 8 << 20; break;
    case hipDeviceAttributeMaxThreadsPerMultiProcessor: *value = THREADS_PER_MULTIPROCESSOR; break;
    // So few that grid-stride loops go round on small inputs.
    case hipDeviceAttributeMultiprocessorCount: *value = 2; break;
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
    case hipDeviceAttributeMaxSharedMemoryPerMultiprocessor: *value = SHARED_BYTES_LIMIT; break;
    case hipDeviceAttributeWarpSize: *value = lanes(); break;
    case hipDeviceAttributeMemoryPoolsSupported: *value = setting("POOLS", 1); break;
    default: return hipErrorInvalidValue;
    }
    return exists(device) ? hipSuccess : hipErrorInvalidDevice;
}
