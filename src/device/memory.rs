//! Device memory: the library's own from a stream-ordered pool, and callers' from the driver.

use std::ffi::c_void;

use bytemuck::{Pod, Zeroable};

use super::driver::Driver;
use super::{Gpu, Stream};
use crate::base::{ErrorKind, Result};
use crate::error;

/// An address that kernels can follow and the host cannot. In a kernel's arguments it stands for any pointer.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct DevicePtr(pub u64);

impl DevicePtr {
    pub const NULL: Self = Self(0);

    pub fn from_raw<T>(pointer: *const T) -> Self {
        Self(pointer.expose_provenance() as u64)
    }

    pub fn raw(self) -> *mut c_void {
        std::ptr::with_exposed_provenance_mut(self.0 as usize)
    }

    pub fn offset(self, bytes: usize) -> Self {
        Self(self.0 + bytes as u64)
    }
}

/// Memory from the pool, aligned to at least 16 bytes. Dropping it frees it after the work queued so far on its stream.
#[derive(Debug)]
pub struct DeviceBuffer {
    ptr: DevicePtr,
    bytes: usize,
    stream: Stream,
}

impl DeviceBuffer {
    pub fn ptr(&self) -> DevicePtr {
        self.ptr
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn stream(&self) -> Stream {
        self.stream
    }

    pub fn gpu(&self) -> &'static Gpu {
        self.stream.gpu
    }
}

impl Drop for DeviceBuffer {
    fn drop(&mut self) {
        let Stream { gpu, handle } = self.stream;
        // This fails only where the memory is gone anyway: after a fault, a fork or the driver's shutdown.
        let _ = match gpu.pool {
            Some(_) => gpu.with(|driver| driver.free_to_pool(self.ptr, handle)),
            None => gpu.free_unpooled(self.ptr),
        };
    }
}

impl Stream {
    /// Memory with arbitrary contents, for work queued on this stream from now on.
    pub fn alloc(self, bytes: usize) -> Result<DeviceBuffer> {
        let ptr = self.gpu.alloc_with(bytes, &|driver, padded| match self.gpu.pool {
            Some(pool) => driver.alloc_from_pool(pool, padded, self.handle),
            None => driver.alloc(padded),
        })?;
        Ok(DeviceBuffer { ptr, bytes, stream: self })
    }

    pub fn alloc_zeroed(self, bytes: usize) -> Result<DeviceBuffer> {
        let buffer = self.alloc(bytes)?;
        self.fill(buffer.ptr, 0, bytes)?;
        Ok(buffer)
    }

    /// A new buffer holding `values`.
    pub fn alloc_from<T: Pod>(self, values: &[T]) -> Result<DeviceBuffer> {
        let buffer = self.alloc(size_of_val(values))?;
        self.upload(buffer.ptr, bytemuck::cast_slice(values))?;
        Ok(buffer)
    }
}

impl Gpu {
    /// Memory that belongs to no stream, for a caller to keep.
    pub fn alloc_unpooled(&self, bytes: usize) -> Result<DevicePtr> {
        self.alloc_with(bytes, &|driver, padded| driver.alloc(padded))
    }

    /// Frees the result of [`Self::alloc_unpooled`] once all queued work is done.
    pub fn free_unpooled(&self, memory: DevicePtr) -> Result<()> {
        self.with(|driver| driver.synchronize_device().and(driver.free(memory)))
    }

    /// Waits for queued work, then gives the pool's unused memory back to the driver.
    pub fn trim(&self) -> Result<()> {
        self.synchronize()?;
        self.pool.map_or(Ok(()), |pool| self.with(|driver| driver.trim_pool(pool)))
    }

    /// Free and total bytes. What the pool keeps for reuse does not count as free.
    pub fn memory(&self) -> Result<(usize, usize)> {
        self.with(|driver| driver.memory())
    }

    fn alloc_with(&self, bytes: usize, alloc: &dyn Fn(&dyn Driver, usize) -> Result<DevicePtr>) -> Result<DevicePtr> {
        let exhausted = || error!(DeviceOutOfMemory, "out of GPU memory: could not allocate {bytes} bytes");
        // Drivers call sizes beyond any card's invalid, rather than too large.
        if bytes > 1 << 46 {
            return Err(exhausted());
        }
        // Kernels may touch the whole aligned 16 bytes around an array's last element.
        let padded = bytes.max(1).next_multiple_of(16);
        let attempt = || match self.with(|driver| alloc(driver, padded)) {
            Err(error) if error.kind() == ErrorKind::DeviceOutOfMemory => Ok(None),
            outcome => outcome.map(Some),
        };
        match attempt()? {
            Some(memory) => Ok(memory),
            None => self.trim().and_then(|()| attempt()?.ok_or_else(exhausted)),
        }
    }
}
