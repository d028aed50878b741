//! The CUDA driver API.

use std::ffi::{CStr, c_int, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};

use super::{OLDEST_MAJOR_RELEASE, preload};
use crate::base::{Error, ErrorKind, Result};
use crate::device::driver::{Driver, Handle, Owner, text_of};
use crate::device::{DevicePtr, Launch, Properties, Vendor, libraries};
use crate::ensure;

const LIBRARY: &str = "libcuda.so.1";

/// Calls the driver and turns its status into a `Result`.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: the library is loaded, handles are alive by `Driver`'s contract, and each pointer argument
        // is to a local or a slice that outlives the call.
        check(stringify!($function), unsafe { sys::$function($($argument),*) })
    };
}

/// As `call!`, for a function that returns its value through its first parameter.
macro_rules! get {
    ($function:ident($initial:expr $(, $argument:expr)*)) => {{
        let mut value = $initial;
        call!($function(&raw mut value $(, $argument)*)).map(|()| value)
    }};
}

struct Cuda;

pub(in crate::device) fn driver() -> Result<&'static dyn Driver> {
    let elsewhere = || libraries::folders(&[], &["/usr/local/nvidia"]).iter().any(|at| preload(&at.join(LIBRARY)));
    // SAFETY: the call only tries to load the library.
    let present = (preload(Path::new(LIBRARY)) || elsewhere()) && unsafe { sys::is_culib_present() };
    ensure!(present, NoDevice, "{LIBRARY} was not found");
    let major = major_release()?;
    ensure!(major >= OLDEST_MAJOR_RELEASE, NoDevice, "the driver is for CUDA {major}; 12 or later is needed");
    call!(cuInit(0))?;
    Ok(&Cuda)
}

fn major_release() -> Result<u32> {
    get!(cuDriverGetVersion(0)).map(|version| version as u32 / 1000)
}

#[inline]
fn check(function: &str, status: CUresult) -> Result<()> {
    if status == CUresult::CUDA_SUCCESS { Ok(()) } else { Err(failure(function, status)) }
}

#[cold]
fn failure(function: &str, status: CUresult) -> Error {
    use CUresult::*;
    let kind = match status {
        CUDA_ERROR_OUT_OF_MEMORY => ErrorKind::DeviceOutOfMemory,
        CUDA_ERROR_NO_DEVICE => ErrorKind::NoDevice,
        CUDA_ERROR_INVALID_IMAGE
        | CUDA_ERROR_NO_BINARY_FOR_GPU
        | CUDA_ERROR_INVALID_PTX
        | CUDA_ERROR_UNSUPPORTED_PTX_VERSION
        | CUDA_ERROR_NOT_FOUND => ErrorKind::Compile,
        _ => ErrorKind::Device,
    };
    let mut text = null();
    // SAFETY: the driver stores a static string, or null for a status that it does not know.
    let text = unsafe {
        sys::cuGetErrorString(status, &raw mut text);
        if text.is_null() { c"unknown error" } else { CStr::from_ptr(text) }
    };
    Error::new(kind, format!("{function} failed: {} ({})", text.to_string_lossy(), status as u32))
}

fn device(ordinal: usize) -> Result<sys::CUdevice> {
    get!(cuDeviceGet(0, ordinal as c_int))
}

fn attribute(device: sys::CUdevice, which: CUdevice_attribute) -> Result<u32> {
    get!(cuDeviceGetAttribute(0, which, device)).map(|value| value as u32)
}

impl Driver for Cuda {
    fn device_count(&self) -> Result<usize> {
        get!(cuDeviceGetCount(0)).map(|count| count as usize)
    }

    fn properties(&self, ordinal: usize) -> Result<Properties> {
        use CUdevice_attribute::*;
        let device = device(ordinal)?;
        let number = |which| attribute(device, which);
        let size = |which| number(which).map(|bytes| bytes as usize);
        let mut name = [0u8; 256];
        call!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int, device))?;
        let major = number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        Ok(Properties {
            vendor: Vendor::Nvidia,
            arch: format!("sm_{major}{minor}"),
            name: text_of(&name),
            lanes: number(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
            multiprocessors: number(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            threads_per_multiprocessor: number(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
            shared_bytes_per_block: size(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
            shared_bytes_per_multiprocessor: size(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?,
            l2_bytes: size(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)?,
            max_grid: Vendor::Nvidia.max_grid(),
        })
    }

    fn accepts_compiler(&self) -> Result<()> {
        let (major, driver) = (super::nvrtc::major_release()?, major_release()?);
        ensure!(major <= driver, NoDevice, "NVRTC {major} is newer than the driver, which is for CUDA {driver}");
        Ok(())
    }

    fn owner(&self, pointer: *const c_void) -> Result<Option<Owner>> {
        use sys::CUpointer_attribute::*;
        // Unlike its singular sibling, this call succeeds on plain host memory, and reports no memory type.
        let (mut memory_type, mut ordinal, mut managed): (u32, c_int, u32) = (0, 0, 0);
        let mut questions =
            [CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_IS_MANAGED];
        let mut answers =
            [(&raw mut memory_type).cast::<c_void>(), (&raw mut ordinal).cast(), (&raw mut managed).cast()];
        call!(cuPointerGetAttributes(3, questions.as_mut_ptr(), answers.as_mut_ptr(), pointer as u64))?;
        let host_can_read = managed != 0 || memory_type == sys::CUmemorytype::CU_MEMORYTYPE_HOST as u32;
        Ok((memory_type != 0).then_some(Owner { ordinal: ordinal.max(0) as usize, host_can_read }))
    }

    fn primary_context(&self, ordinal: usize) -> Result<Handle> {
        let device = device(ordinal)?;
        get!(cuDevicePrimaryCtxRetain(null_mut(), device)).map(Handle::new)
    }

    fn current_context(&self) -> Result<Handle> {
        get!(cuCtxGetCurrent(null_mut())).map(Handle::new)
    }

    fn set_context(&self, context: Handle) -> Result<()> {
        call!(cuCtxSetCurrent(context.raw()))
    }

    fn create_stream(&self, blocking: bool) -> Result<Handle> {
        use sys::CUstream_flags::*;
        let flags = if blocking { CU_STREAM_DEFAULT } else { CU_STREAM_NON_BLOCKING };
        get!(cuStreamCreate(null_mut(), flags as u32)).map(Handle::new)
    }

    fn destroy_stream(&self, stream: Handle) -> Result<()> {
        call!(cuStreamDestroy_v2(stream.raw()))
    }

    fn synchronize_stream(&self, stream: Handle) -> Result<()> {
        call!(cuStreamSynchronize(stream.raw()))
    }

    fn synchronize_device(&self) -> Result<()> {
        call!(cuCtxSynchronize())
    }

    fn create_event(&self) -> Result<Handle> {
        get!(cuEventCreate(null_mut(), sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32)).map(Handle::new)
    }

    fn destroy_event(&self, event: Handle) -> Result<()> {
        call!(cuEventDestroy_v2(event.raw()))
    }

    fn record_event(&self, event: Handle, stream: Handle) -> Result<()> {
        call!(cuEventRecord(event.raw(), stream.raw()))
    }

    fn synchronize_event(&self, event: Handle) -> Result<()> {
        call!(cuEventSynchronize(event.raw()))
    }

    fn wait_for_event(&self, stream: Handle, event: Handle) -> Result<()> {
        call!(cuStreamWaitEvent(stream.raw(), event.raw(), 0))
    }

    fn create_pool(&self, ordinal: usize) -> Result<Option<Handle>> {
        if attribute(device(ordinal)?, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? == 0 {
            return Ok(None);
        }
        // SAFETY: zero is a value of each of the record's fields, and the default of those not set below.
        let mut wanted: sys::CUmemPoolProps = unsafe { std::mem::zeroed() };
        wanted.allocType = sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
        wanted.location.type_ = sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
        wanted.location.id = ordinal as c_int;
        let pool = get!(cuMemPoolCreate(null_mut(), &raw const wanted))?;
        let mut kept_bytes = u64::MAX;
        let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        call!(cuMemPoolSetAttribute(pool, threshold, (&raw mut kept_bytes).cast()))?;
        Ok(Some(Handle::new(pool)))
    }

    fn trim_pool(&self, pool: Handle) -> Result<()> {
        call!(cuMemPoolTrimTo(pool.raw(), 0))
    }

    fn alloc_from_pool(&self, pool: Handle, bytes: usize, stream: Handle) -> Result<DevicePtr> {
        get!(cuMemAllocFromPoolAsync(0, bytes, pool.raw(), stream.raw())).map(DevicePtr)
    }

    fn free_to_pool(&self, memory: DevicePtr, stream: Handle) -> Result<()> {
        call!(cuMemFreeAsync(memory.0, stream.raw()))
    }

    fn alloc(&self, bytes: usize) -> Result<DevicePtr> {
        get!(cuMemAlloc_v2(0, bytes)).map(DevicePtr)
    }

    fn free(&self, memory: DevicePtr) -> Result<()> {
        call!(cuMemFree_v2(memory.0))
    }

    fn alloc_pinned(&self, bytes: usize) -> Result<*mut u8> {
        get!(cuMemHostAlloc(null_mut(), bytes, 0)).map(<*mut c_void>::cast)
    }

    fn memory(&self) -> Result<(usize, usize)> {
        let mut total = 0;
        get!(cuMemGetInfo_v2(0, &raw mut total)).map(|free| (free, total))
    }

    fn copy(&self, target: DevicePtr, source: DevicePtr, bytes: usize, stream: Handle) -> Result<()> {
        call!(cuMemcpyAsync(target.0, source.0, bytes, stream.raw()))
    }

    fn fill(&self, target: DevicePtr, byte: u8, bytes: usize, stream: Handle) -> Result<()> {
        call!(cuMemsetD8Async(target.0, byte, bytes, stream.raw()))
    }

    fn load_module(&self, image: &[u8]) -> Result<Handle> {
        get!(cuModuleLoadData(null_mut(), image.as_ptr().cast())).map(Handle::new)
    }

    fn function(&self, module: Handle, name: &CStr) -> Result<Handle> {
        get!(cuModuleGetFunction(null_mut(), module.raw(), name.as_ptr())).map(Handle::new)
    }

    fn allow_dynamic_shared(&self, function: Handle, bytes: usize) -> Result<()> {
        let limit = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        call!(cuFuncSetAttribute(function.raw(), limit, bytes as c_int))
    }

    fn resident_blocks(&self, function: Handle, threads: u32, shared_bytes: usize) -> Result<u32> {
        get!(cuOccupancyMaxActiveBlocksPerMultiprocessor(0, function.raw(), threads as c_int, shared_bytes))
            .map(|blocks| blocks as u32)
    }

    fn launch(&self, function: Handle, shape: Launch, argument: &[u8], stream: Handle) -> Result<()> {
        let Launch { grid: [x, y, z], block, shared_bytes } = shape;
        let mut parameters = [argument.as_ptr().cast_mut().cast::<c_void>()];
        let (function, stream, parameters) = (function.raw(), stream.raw(), parameters.as_mut_ptr());
        call!(cuLaunchKernel(function, x, y, z, block, 1, 1, shared_bytes as u32, stream, parameters, null_mut()))
    }
}
