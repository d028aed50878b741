// The part of HIP's C interface that the emulator serves.
#pragma once

#include <cstddef>

// Under HIP's own tag, which rocsparse.h declares too.
struct ihipStream_t;

namespace emulator {
using Stream = ihipStream_t;
struct Event;
struct Module;
struct Function;
struct Unit;
} // namespace emulator

enum hipError_t : unsigned {
    hipSuccess = 0,
    hipErrorInvalidValue = 1,
    hipErrorOutOfMemory = 2,
    hipErrorInvalidConfiguration = 9,
    hipErrorNoDevice = 100,
    hipErrorInvalidDevice = 101,
    hipErrorInvalidImage = 200,
    hipErrorInvalidHandle = 400,
    hipErrorNotFound = 500,
};

enum hiprtcResult : unsigned { HIPRTC_SUCCESS = 0, HIPRTC_ERROR_INVALID_OPTION = 5, HIPRTC_ERROR_COMPILATION = 6 };

enum hipDeviceAttribute_t : unsigned {
    hipDeviceAttributeL2CacheSize = 19,
    hipDeviceAttributeMaxThreadsPerMultiProcessor = 57,
    hipDeviceAttributeMultiprocessorCount = 63,
    hipDeviceAttributeMaxSharedMemoryPerBlock = 74,
    hipDeviceAttributeWarpSize = 87,
    hipDeviceAttributeMemoryPoolsSupported = 88,
    hipDeviceAttributeMaxSharedMemoryPerMultiprocessor = 10002,
};

enum hipMemoryType : unsigned { hipMemoryTypeUnregistered = 0, hipMemoryTypeHost = 1, hipMemoryTypeDevice = 2 };

constexpr unsigned hipStreamNonBlocking = 1;
constexpr unsigned hipMemcpyDefault = 4;

struct hipDeviceProp_tR0600 {
    char name[256], limits[904], gcnArchName[256], rest[56];
};

struct hipPointerAttribute_t {
    hipMemoryType type;
    int device;
    void *rest[3];
};

typedef emulator::Stream *hipStream_t;
typedef emulator::Event *hipEvent_t;
typedef emulator::Module *hipModule_t;
typedef emulator::Function *hipFunction_t;
typedef emulator::Unit *hiprtcProgram;

// Those that the emulator's own tests call, too.
#pragma GCC visibility push(default)
extern "C" {
hipError_t hipGetDevice(int *device);
hipError_t hipSetDevice(int device);
hipError_t hipMalloc(void **memory, size_t bytes);
hipError_t hipFree(void *memory);
hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned flags);
hipError_t hipMemcpyAsync(void *target, const void *source, size_t bytes, unsigned kind, hipStream_t stream);
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags);
hipError_t hipStreamSynchronize(hipStream_t stream);
hipError_t hipModuleLoadData(hipModule_t *module, const void *image);
hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name);
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                 hipStream_t stream, void **parameters, void **extra);
hiprtcResult hiprtcCreateProgram(hiprtcProgram *unit, const char *text, const char *name, int header_count,
                                 const char **headers, const char **header_names);
hiprtcResult hiprtcCompileProgram(hiprtcProgram unit, int option_count, const char **options);
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram unit, size_t *bytes);
hiprtcResult hiprtcGetProgramLog(hiprtcProgram unit, char *log);
hiprtcResult hiprtcGetCodeSize(hiprtcProgram unit, size_t *bytes);
hiprtcResult hiprtcGetCode(hiprtcProgram unit, char *image);
}
#pragma GCC visibility pop
