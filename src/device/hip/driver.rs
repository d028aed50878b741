//! The HIP runtime. It has no contexts of its own, so a device's ordinal stands for one.

#![allow(non_upper_case_globals)]

use std::ffi::{CStr, c_int, c_void};
use std::ptr::{null_mut, without_provenance_mut};

use bytemuck::Zeroable;

use super::api::*;
use crate::base::{Error, ErrorKind, Result};
use crate::device::driver::{Driver, Handle, Owner, text_of};
use crate::device::{DevicePtr, Launch, Properties, Vendor};
use crate::ensure;

/// Calls the runtime and turns its status into a `Result`.
macro_rules! call {
    ($hip:ident.$function:ident($($argument:expr),*)) => {
        // SAFETY: handles are alive by `Driver`'s contract, and each pointer argument is to a local or a slice
        // that outlives the call.
        $hip.check(stringify!($function), unsafe { ($hip.$function)($($argument),*) })
    };
}

/// As `call!`, for a function that returns its value through its first parameter.
macro_rules! get {
    ($hip:ident.$function:ident($initial:expr $(, $argument:expr)*)) => {{
        let mut value = $initial;
        call!($hip.$function(&raw mut value $(, $argument)*)).map(|()| value)
    }};
}

pub(in crate::device) fn driver() -> Result<&'static dyn Driver> {
    #[cfg(feature = "hip-sys")]
    let address_of = linked_address;
    #[cfg(not(feature = "hip-sys"))]
    let address_of = {
        let library = super::RocmLibrary::open("libamdhip64")?;
        move |name: &str| library.address_of(name)
    };
    // SAFETY: the addresses are those of the HIP runtime, which is never unloaded.
    let hip = unsafe { Runtime::new(&address_of) }?;
    let major = get!(hip.hipRuntimeGetVersion(0))? / 10_000_000;
    ensure!(major >= 6, NoDevice, "the runtime is from ROCm {major}; 6 or 7 is needed");
    Ok(Box::leak(Box::new(hip)))
}

impl Runtime {
    #[inline]
    fn check(&self, function: &str, status: hipError_t) -> Result<()> {
        if status == hipSuccess { Ok(()) } else { Err(self.failure(function, status)) }
    }

    #[cold]
    fn failure(&self, function: &str, status: hipError_t) -> Error {
        let kind = match status {
            hipErrorOutOfMemory => ErrorKind::DeviceOutOfMemory,
            hipErrorNoDevice | hipErrorInvalidDevice => ErrorKind::NoDevice,
            hipErrorInvalidImage | hipErrorNoBinaryForGpu | hipErrorSharedObjectInitFailed | hipErrorNotFound => {
                ErrorKind::Compile
            }
            _ => ErrorKind::Device,
        };
        self.forget_failure();
        // SAFETY: the runtime returns a static string for every status.
        let text = unsafe { CStr::from_ptr((self.hipGetErrorString)(status)) }.to_string_lossy();
        Error::new(kind, format!("{function} failed: {text} ({status})"))
    }

    /// ROCm 7 keeps a failure for the thread's next `hipGetLastError`, where the caller would take ours for its own.
    fn forget_failure(&self) {
        // SAFETY: the call has no preconditions.
        unsafe { (self.hipGetLastError)() };
    }

    fn attribute(&self, ordinal: usize, which: hipDeviceAttribute_t) -> Result<u32> {
        get!(self.hipDeviceGetAttribute(0, which, ordinal as c_int)).map(|value| value as u32)
    }
}

impl Driver for Runtime {
    fn device_count(&self) -> Result<usize> {
        get!(self.hipGetDeviceCount(0)).map(|count| count as usize)
    }

    fn properties(&self, ordinal: usize) -> Result<Properties> {
        let described = get!(self.hipGetDevicePropertiesR0600(hipDeviceProp_tR0600::zeroed(), ordinal as c_int))?;
        let number = |which| self.attribute(ordinal, which);
        let size = |which| number(which).map(|bytes| bytes as usize);
        // Code built without the features that follow, as in "gfx90a:sramecc+:xnack-", runs with any of them.
        let arch = text_of(&described.gcnArchName).split(':').next().unwrap_or_default().to_owned();
        Ok(Properties {
            vendor: Vendor::Amd,
            arch,
            name: text_of(&described.name),
            lanes: number(hipDeviceAttributeWarpSize)?,
            multiprocessors: number(hipDeviceAttributeMultiprocessorCount)?,
            threads_per_multiprocessor: number(hipDeviceAttributeMaxThreadsPerMultiProcessor)?,
            shared_bytes_per_block: size(hipDeviceAttributeMaxSharedMemoryPerBlock)?,
            shared_bytes_per_multiprocessor: size(hipDeviceAttributeMaxSharedMemoryPerMultiprocessor)?,
            l2_bytes: size(hipDeviceAttributeL2CacheSize)?,
            max_grid: Vendor::Amd.max_grid(),
        })
    }

    fn owner(&self, pointer: *const c_void) -> Result<Option<Owner>> {
        let mut about = hipPointerAttribute_t::zeroed();
        // SAFETY: the record is a local, and the pointer is not followed.
        let status = unsafe { (self.hipPointerGetAttributes)(&raw mut about, pointer) };
        // Releases differ: some call plain host memory unregistered, and some call it invalid.
        if status == hipErrorInvalidValue {
            self.forget_failure();
            return Ok(None);
        }
        self.check("hipPointerGetAttributes", status)?;
        let host_can_read = about.isManaged != 0 || about.r#type != hipMemoryTypeDevice;
        let owner = Owner { ordinal: about.device.max(0) as usize, host_can_read };
        Ok((about.r#type != hipMemoryTypeUnregistered).then_some(owner))
    }

    fn primary_context(&self, ordinal: usize) -> Result<Handle> {
        Ok(Handle(ordinal))
    }

    fn current_context(&self) -> Result<Handle> {
        get!(self.hipGetDevice(0)).map(|ordinal| Handle(ordinal as usize))
    }

    fn set_context(&self, Handle(ordinal): Handle) -> Result<()> {
        call!(self.hipSetDevice(ordinal as c_int))
    }

    fn create_stream(&self, blocking: bool) -> Result<Handle> {
        let flags = if blocking { hipStreamDefault } else { hipStreamNonBlocking };
        get!(self.hipStreamCreateWithFlags(null_mut(), flags)).map(Handle::new)
    }

    fn destroy_stream(&self, stream: Handle) -> Result<()> {
        call!(self.hipStreamDestroy(stream.raw()))
    }

    fn synchronize_stream(&self, stream: Handle) -> Result<()> {
        call!(self.hipStreamSynchronize(stream.raw()))
    }

    fn synchronize_device(&self) -> Result<()> {
        call!(self.hipDeviceSynchronize())
    }

    fn create_event(&self) -> Result<Handle> {
        get!(self.hipEventCreateWithFlags(null_mut(), hipEventDisableTiming)).map(Handle::new)
    }

    fn destroy_event(&self, event: Handle) -> Result<()> {
        call!(self.hipEventDestroy(event.raw()))
    }

    fn record_event(&self, event: Handle, stream: Handle) -> Result<()> {
        call!(self.hipEventRecord(event.raw(), stream.raw()))
    }

    fn synchronize_event(&self, event: Handle) -> Result<()> {
        call!(self.hipEventSynchronize(event.raw()))
    }

    fn wait_for_event(&self, stream: Handle, event: Handle) -> Result<()> {
        call!(self.hipStreamWaitEvent(stream.raw(), event.raw(), 0))
    }

    fn create_pool(&self, ordinal: usize) -> Result<Option<Handle>> {
        if self.attribute(ordinal, hipDeviceAttributeMemoryPoolsSupported)? == 0 {
            return Ok(None);
        }
        let location = hipMemLocation { r#type: hipMemLocationTypeDevice, id: ordinal as c_int };
        let wanted = hipMemPoolProps { allocType: hipMemAllocationTypePinned, location, ..Zeroable::zeroed() };
        let pool = get!(self.hipMemPoolCreate(null_mut(), &raw const wanted))?;
        let mut kept_bytes = u64::MAX;
        call!(self.hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, (&raw mut kept_bytes).cast()))?;
        Ok(Some(Handle::new(pool)))
    }

    fn trim_pool(&self, pool: Handle) -> Result<()> {
        call!(self.hipMemPoolTrimTo(pool.raw(), 0))
    }

    fn alloc_from_pool(&self, pool: Handle, bytes: usize, stream: Handle) -> Result<DevicePtr> {
        get!(self.hipMallocFromPoolAsync(null_mut(), bytes, pool.raw(), stream.raw())).map(|at| DevicePtr::from_raw(at))
    }

    fn free_to_pool(&self, memory: DevicePtr, stream: Handle) -> Result<()> {
        call!(self.hipFreeAsync(memory.raw(), stream.raw()))
    }

    fn alloc(&self, bytes: usize) -> Result<DevicePtr> {
        get!(self.hipMalloc(null_mut(), bytes)).map(|at| DevicePtr::from_raw(at))
    }

    fn free(&self, memory: DevicePtr) -> Result<()> {
        call!(self.hipFree(memory.raw()))
    }

    fn alloc_pinned(&self, bytes: usize) -> Result<*mut u8> {
        get!(self.hipHostMalloc(null_mut(), bytes, 0)).map(<*mut c_void>::cast)
    }

    fn memory(&self) -> Result<(usize, usize)> {
        let mut total = 0;
        get!(self.hipMemGetInfo(0, &raw mut total)).map(|free| (free, total))
    }

    fn copy(&self, target: DevicePtr, source: DevicePtr, bytes: usize, stream: Handle) -> Result<()> {
        call!(self.hipMemcpyAsync(target.raw(), source.raw(), bytes, hipMemcpyDefault, stream.raw()))
    }

    fn fill(&self, target: DevicePtr, byte: u8, bytes: usize, stream: Handle) -> Result<()> {
        call!(self.hipMemsetAsync(target.raw(), byte.into(), bytes, stream.raw()))
    }

    fn load_module(&self, image: &[u8]) -> Result<Handle> {
        get!(self.hipModuleLoadData(null_mut(), image.as_ptr().cast())).map(Handle::new)
    }

    fn function(&self, module: Handle, name: &CStr) -> Result<Handle> {
        get!(self.hipModuleGetFunction(null_mut(), module.raw(), name.as_ptr())).map(Handle::new)
    }

    fn resident_blocks(&self, function: Handle, threads: u32, shared_bytes: usize) -> Result<u32> {
        get!(self.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(0, function.raw(), threads as c_int, shared_bytes))
            .map(|blocks| blocks as u32)
    }

    fn launch(&self, function: Handle, shape: Launch, argument: &[u8], stream: Handle) -> Result<()> {
        let Launch { grid: [x, y, z], block, shared_bytes } = shape;
        let mut bytes = argument.len();
        let mut extra: [*mut c_void; 5] = [
            without_provenance_mut(HIP_LAUNCH_PARAM_BUFFER_POINTER),
            argument.as_ptr().cast_mut().cast(),
            without_provenance_mut(HIP_LAUNCH_PARAM_BUFFER_SIZE),
            (&raw mut bytes).cast(),
            without_provenance_mut(HIP_LAUNCH_PARAM_END),
        ];
        let (function, shared, stream, extra) = (function.raw(), shared_bytes as u32, stream.raw(), extra.as_mut_ptr());
        call!(self.hipModuleLaunchKernel(function, x, y, z, block, 1, 1, shared, stream, null_mut(), extra))
    }
}
