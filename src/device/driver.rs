//! The calls that each vendor's driver provides. Everything above them is written once.

use std::ffi::{CStr, c_void};

use super::{DevicePtr, Launch, Properties};
use crate::base::Result;

/// A driver's opaque handle: a context, stream, event, pool, module or function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Handle(pub usize);

impl Handle {
    pub const NULL: Self = Self(0);

    pub fn new<T>(pointer: *mut T) -> Self {
        Self(pointer.expose_provenance())
    }

    pub fn raw<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

/// The device that a pointer belongs to.
pub(super) struct Owner {
    pub ordinal: usize,
    /// True of pinned and managed memory.
    pub host_can_read: bool,
}

/// The text in a driver's fixed-size field.
#[cfg(any(feature = "cuda", feature = "hip"))]
pub(super) fn text_of(field: &[u8]) -> String {
    CStr::from_bytes_until_nul(field).unwrap_or_default().to_string_lossy().into_owned()
}

/// Handles must come from the same driver and still be alive. The calls from `create_stream` on act on the
/// calling thread's current context.
pub(super) trait Driver: Sync {
    fn device_count(&self) -> Result<usize>;
    fn properties(&self, ordinal: usize) -> Result<Properties>;
    /// Fails if this driver cannot load what its vendor's compiler, as installed here, produces.
    fn accepts_compiler(&self) -> Result<()> {
        Ok(())
    }
    /// The device whose kernels can follow `pointer`; `None` for plain host memory.
    fn owner(&self, pointer: *const c_void) -> Result<Option<Owner>>;
    /// The device's context that the vendor's runtime, and so the caller, uses too.
    fn primary_context(&self, ordinal: usize) -> Result<Handle>;
    fn current_context(&self) -> Result<Handle>;
    fn set_context(&self, context: Handle) -> Result<()>;

    /// A `blocking` stream is ordered with the null stream.
    fn create_stream(&self, blocking: bool) -> Result<Handle>;
    fn destroy_stream(&self, stream: Handle) -> Result<()>;
    fn synchronize_stream(&self, stream: Handle) -> Result<()>;
    fn synchronize_device(&self) -> Result<()>;

    fn create_event(&self) -> Result<Handle>;
    fn destroy_event(&self, event: Handle) -> Result<()>;
    fn record_event(&self, event: Handle, stream: Handle) -> Result<()>;
    fn synchronize_event(&self, event: Handle) -> Result<()>;
    fn wait_for_event(&self, stream: Handle, event: Handle) -> Result<()>;

    /// A pool that keeps freed memory until it is trimmed; `None` on a device without pools.
    fn create_pool(&self, ordinal: usize) -> Result<Option<Handle>>;
    fn trim_pool(&self, pool: Handle) -> Result<()>;
    fn alloc_from_pool(&self, pool: Handle, bytes: usize, stream: Handle) -> Result<DevicePtr>;
    fn free_to_pool(&self, memory: DevicePtr, stream: Handle) -> Result<()>;
    fn alloc(&self, bytes: usize) -> Result<DevicePtr>;
    fn free(&self, memory: DevicePtr) -> Result<()>;
    /// Page-locked host memory, which has the same address on the device.
    fn alloc_pinned(&self, bytes: usize) -> Result<*mut u8>;
    /// Free and total bytes.
    fn memory(&self) -> Result<(usize, usize)>;
    fn copy(&self, target: DevicePtr, source: DevicePtr, bytes: usize, stream: Handle) -> Result<()>;
    fn fill(&self, target: DevicePtr, byte: u8, bytes: usize, stream: Handle) -> Result<()>;

    fn load_module(&self, image: &[u8]) -> Result<Handle>;
    fn function(&self, module: Handle, name: &CStr) -> Result<Handle>;
    /// Opts in to this much dynamic shared memory, where the vendor asks for that.
    fn allow_dynamic_shared(&self, _function: Handle, _bytes: usize) -> Result<()> {
        Ok(())
    }
    fn resident_blocks(&self, function: Handle, threads: u32, shared_bytes: usize) -> Result<u32>;
    /// `argument` is the kernel's one parameter.
    fn launch(&self, function: Handle, shape: Launch, argument: &[u8], stream: Handle) -> Result<()>;
}
