// What Lacuna assumes of HIP's C interface, under HIP's own names. It is the same in ROCm 6 and 7.
//
// `api.rs` turns this list into bindings, and `tests_c/hip/header_check.rs` into assertions about the real headers.

aliases! {
    hipError_t = c_uint;
    hipDeviceAttribute_t = c_uint;
    hipMemcpyKind = c_uint;
    hipMemoryType = c_uint;
    hipMemPoolAttr = c_uint;
    hipMemAllocationType = c_uint;
    hipMemLocationType = c_uint;
    hipStream_t = *mut c_void;
    hipEvent_t = *mut c_void;
    hipMemPool_t = *mut c_void;
    hipModule_t = *mut c_void;
    hipFunction_t = *mut c_void;
}

constants! {
    hipSuccess: hipError_t = 0;
    hipErrorInvalidValue: hipError_t = 1;
    hipErrorOutOfMemory: hipError_t = 2;
    hipErrorNoDevice: hipError_t = 100;
    hipErrorInvalidDevice: hipError_t = 101;
    hipErrorInvalidImage: hipError_t = 200;
    hipErrorNoBinaryForGpu: hipError_t = 209;
    hipErrorSharedObjectInitFailed: hipError_t = 303;
    hipErrorNotFound: hipError_t = 500;
    hipDeviceAttributeL2CacheSize: hipDeviceAttribute_t = 19;
    hipDeviceAttributeMaxThreadsPerMultiProcessor: hipDeviceAttribute_t = 57;
    hipDeviceAttributeMultiprocessorCount: hipDeviceAttribute_t = 63;
    hipDeviceAttributeMaxSharedMemoryPerBlock: hipDeviceAttribute_t = 74;
    hipDeviceAttributeWarpSize: hipDeviceAttribute_t = 87;
    hipDeviceAttributeMemoryPoolsSupported: hipDeviceAttribute_t = 88;
    hipDeviceAttributeMaxSharedMemoryPerMultiprocessor: hipDeviceAttribute_t = 10002;
    hipMemcpyDefault: hipMemcpyKind = 4;
    hipMemoryTypeUnregistered: hipMemoryType = 0;
    hipMemoryTypeDevice: hipMemoryType = 2;
    hipMemPoolAttrReleaseThreshold: hipMemPoolAttr = 4;
    hipMemAllocationTypePinned: hipMemAllocationType = 1;
    hipMemLocationTypeDevice: hipMemLocationType = 1;
    hipStreamDefault: c_uint = 0;
    hipStreamNonBlocking: c_uint = 1;
    hipEventDisableTiming: c_uint = 2;
    HIP_LAUNCH_PARAM_BUFFER_POINTER: usize = 1;
    HIP_LAUNCH_PARAM_BUFFER_SIZE: usize = 2;
    HIP_LAUNCH_PARAM_END: usize = 3;
}

// Fields that start with an underscore stand for members that we do not use.
records! {
    hipDeviceProp_tR0600 { name: [u8; 256], _limits: [u64; 113], gcnArchName: [u8; 256], _rest: [u64; 7] }
    hipPointerAttribute_t { r#type: hipMemoryType, device: c_int, _aliases: [u64; 2], isManaged: c_int, _flags: c_uint }
    hipMemLocation { r#type: hipMemLocationType, id: c_int }
    hipMemPoolProps { allocType: hipMemAllocationType, _handles: c_uint, location: hipMemLocation, _rest: [u64; 9] }
}

functions! {
    Runtime:
    hipRuntimeGetVersion(*mut c_int) -> hipError_t;
    hipGetErrorString(hipError_t) -> *const c_char;
    hipGetLastError() -> hipError_t;
    hipGetDeviceCount(*mut c_int) -> hipError_t;
    hipGetDevicePropertiesR0600(*mut hipDeviceProp_tR0600, c_int) -> hipError_t;
    hipDeviceGetAttribute(*mut c_int, hipDeviceAttribute_t, c_int) -> hipError_t;
    hipPointerGetAttributes(*mut hipPointerAttribute_t, *const c_void) -> hipError_t;
    hipGetDevice(*mut c_int) -> hipError_t;
    hipSetDevice(c_int) -> hipError_t;
    hipDeviceSynchronize() -> hipError_t;
    hipStreamCreateWithFlags(*mut hipStream_t, c_uint) -> hipError_t;
    hipStreamDestroy(hipStream_t) -> hipError_t;
    hipStreamSynchronize(hipStream_t) -> hipError_t;
    hipStreamWaitEvent(hipStream_t, hipEvent_t, c_uint) -> hipError_t;
    hipEventCreateWithFlags(*mut hipEvent_t, c_uint) -> hipError_t;
    hipEventDestroy(hipEvent_t) -> hipError_t;
    hipEventRecord(hipEvent_t, hipStream_t) -> hipError_t;
    hipEventSynchronize(hipEvent_t) -> hipError_t;
    hipMemPoolCreate(*mut hipMemPool_t, *const hipMemPoolProps) -> hipError_t;
    hipMemPoolSetAttribute(hipMemPool_t, hipMemPoolAttr, *mut c_void) -> hipError_t;
    hipMemPoolTrimTo(hipMemPool_t, usize) -> hipError_t;
    hipMallocFromPoolAsync(*mut *mut c_void, usize, hipMemPool_t, hipStream_t) -> hipError_t;
    hipFreeAsync(*mut c_void, hipStream_t) -> hipError_t;
    hipMalloc(*mut *mut c_void, usize) -> hipError_t;
    hipFree(*mut c_void) -> hipError_t;
    hipHostMalloc(*mut *mut c_void, usize, c_uint) -> hipError_t;
    hipMemGetInfo(*mut usize, *mut usize) -> hipError_t;
    hipMemcpyAsync(*mut c_void, *const c_void, usize, hipMemcpyKind, hipStream_t) -> hipError_t;
    hipMemsetAsync(*mut c_void, c_int, usize, hipStream_t) -> hipError_t;
    hipModuleLoadData(*mut hipModule_t, *const c_void) -> hipError_t;
    hipModuleGetFunction(*mut hipFunction_t, hipModule_t, *const c_char) -> hipError_t;
    hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(*mut c_int, hipFunction_t, c_int, usize) -> hipError_t;
    hipModuleLaunchKernel(
        hipFunction_t, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, hipStream_t,
        *mut *mut c_void, *mut *mut c_void
    ) -> hipError_t;
}

aliases! {
    hiprtcResult = c_uint;
    hiprtcProgram = *mut c_void;
}

constants! {
    HIPRTC_SUCCESS: hiprtcResult = 0;
}

functions! {
    Rtc:
    hiprtcVersion(*mut c_int, *mut c_int) -> hiprtcResult;
    hiprtcGetErrorString(hiprtcResult) -> *const c_char;
    hiprtcCreateProgram(
        *mut hiprtcProgram, *const c_char, *const c_char, c_int, *mut *const c_char, *mut *const c_char
    ) -> hiprtcResult;
    hiprtcDestroyProgram(*mut hiprtcProgram) -> hiprtcResult;
    hiprtcCompileProgram(hiprtcProgram, c_int, *mut *const c_char) -> hiprtcResult;
    hiprtcGetProgramLogSize(hiprtcProgram, *mut usize) -> hiprtcResult;
    hiprtcGetProgramLog(hiprtcProgram, *mut c_char) -> hiprtcResult;
    hiprtcGetCodeSize(hiprtcProgram, *mut usize) -> hiprtcResult;
    hiprtcGetCode(hiprtcProgram, *mut c_char) -> hiprtcResult;
}
