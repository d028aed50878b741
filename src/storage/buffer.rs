//! One array with a host copy, a device copy or both, moved on demand.

use std::sync::{Arc, LazyLock, OnceLock};

use bytemuck::Pod;
use parking_lot::Mutex;

use super::residents;
use crate::base::allocator::Allocator;
use crate::base::{Array, HostBuffer, Result};
use crate::device::{DeviceBuffer, Gpu, Stream};
use crate::error;

/// Clones share the contents, which change only through [`Buffer::host_mut`].
///
/// A host copy, once made, stays until the contents change, so pointers into it stay valid. A device copy may be
/// evicted at any time; whoever is using it holds an `Arc`.
#[derive(Clone)]
pub struct Buffer(Arc<Copies>);

pub(super) struct Copies {
    bytes: usize,
    host: OnceLock<HostBuffer>,
    /// The lock also lets only one thread at a time move the array.
    device: Mutex<Option<Arc<DeviceBuffer>>>,
}

impl Buffer {
    pub fn on_host(host: HostBuffer) -> Self {
        Self(Arc::new(Copies { bytes: host.bytes(), host: host.into(), device: Mutex::new(None) }))
    }

    /// The first `bytes` bytes of a result computed on its GPU's own stream.
    pub fn on_device(device: impl Into<Arc<DeviceBuffer>>, bytes: usize) -> Self {
        let copies = Arc::new(Copies { bytes, host: OnceLock::new(), device: Mutex::new(Some(device.into())) });
        residents::enrol(&copies);
        Self(copies)
    }

    pub fn copy_of(bytes: &[u8]) -> Result<Self> {
        HostBuffer::copy_of(bytes).map(Self::on_host)
    }

    /// 16 shared zero bytes, which is every array of an empty matrix.
    pub fn zeros() -> Result<Self> {
        static ZEROS: LazyLock<Result<Buffer>> =
            LazyLock::new(|| HostBuffer::zeroed_in(16, Allocator::SYSTEM).map(Buffer::on_host));
        ZEROS.clone()
    }

    /// Keeps all but the first `used` bytes of a new host array from ever crossing the bus.
    pub fn limit(&mut self, used: usize) {
        if let Some(copies) = Arc::get_mut(&mut self.0) {
            copies.bytes = copies.bytes.min(used.max(16));
        }
    }

    /// The size, which may exceed what the matrix uses.
    pub fn bytes(&self) -> usize {
        self.0.bytes
    }

    #[inline]
    pub fn is_on_host(&self) -> bool {
        self.0.host.get().is_some()
    }

    pub fn is_on_device(&self) -> bool {
        self.0.device.lock().is_some()
    }

    /// The stream that may still be computing the array, which then has no host copy.
    pub fn pending_stream(&self) -> Option<Stream> {
        if self.is_on_host() { None } else { self.0.device.lock().as_ref().map(|copy| copy.stream()) }
    }

    /// Whether the caller owns the array, and so may change it unseen.
    #[inline]
    pub fn is_borrowed(&self) -> bool {
        self.0.host.get().is_some_and(|host| host.owner().is_none())
    }

    /// Whether this is the only handle. A kernel may then overwrite the device copy, if a new handle takes its place.
    pub fn is_unshared(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    #[inline]
    pub fn host(&self) -> Result<&HostBuffer> {
        self.0.host()
    }

    pub fn device(&self, gpu: &'static Gpu) -> Result<Arc<DeviceBuffer>> {
        let resident = || self.0.device.lock().clone().filter(|copy| std::ptr::eq(copy.gpu(), gpu));
        if let Some(copy) = resident() {
            return Ok(copy);
        }
        let host = self.host()?;
        let mut slot = self.0.device.lock();
        if let Some(copy) = slot.clone().filter(|copy| std::ptr::eq(copy.gpu(), gpu)) {
            return Ok(copy);
        }
        let copy = Arc::new(gpu.stream().alloc(self.bytes())?);
        gpu.stream().upload(copy.ptr(), &host.as_slice()[..self.bytes()])?;
        if !self.is_borrowed() {
            *slot = Some(copy.clone());
            drop(slot);
            residents::enrol(&self.0);
        }
        Ok(copy)
    }

    /// The host copy, to change. A shared or borrowed array is copied first.
    #[inline]
    pub fn host_mut(&mut self) -> Result<&mut HostBuffer> {
        if !self.make_sole_host_copy()? {
            *self = Self::copy_of(self.host()?.as_slice())?;
        }
        let host = Arc::get_mut(&mut self.0).and_then(|copies| copies.host.get_mut());
        host.ok_or_else(|| error!(Internal, "a private array is shared"))
    }

    /// A handle through which [`Self::into_host`] cannot fail: this array if nothing else uses it and its memory is
    /// `heap`'s, else a copy from `heap`.
    pub fn make_exportable(&mut self, heap: Allocator) -> Result<()> {
        let fits = self.make_sole_host_copy()? && self.host()?.owner().is_some_and(|its| its.shares_heap_with(&heap));
        if !fits {
            *self = Self::on_host(HostBuffer::copy_in(self.host()?.as_slice(), heap)?);
        }
        Ok(())
    }

    /// The host copy itself if nothing else uses it, else a copy.
    pub fn into_host(mut self) -> Result<HostBuffer> {
        self.make_sole_host_copy()?;
        match Arc::get_mut(&mut self.0).and_then(|copies| copies.host.take()) {
            Some(host) => Ok(host),
            None => HostBuffer::copy_of(self.host()?.as_slice()),
        }
    }

    /// Drops the device copy of an array that only this handle uses. False if it is shared or borrowed.
    fn make_sole_host_copy(&mut self) -> Result<bool> {
        self.host()?;
        if Arc::weak_count(&self.0) > 0 && Arc::strong_count(&self.0) == 1 {
            self.0.evict()?;
        }
        Ok(!self.is_borrowed() && Arc::get_mut(&mut self.0).is_some())
    }
}

impl<T: Pod + Send + Sync> From<Array<T>> for Buffer {
    fn from(array: Array<T>) -> Self {
        Self::on_host(array.into_buffer())
    }
}

impl Copies {
    #[inline]
    pub(super) fn host(&self) -> Result<&HostBuffer> {
        self.host.get().map_or_else(|| self.download(), Ok)
    }

    #[cold]
    fn download(&self) -> Result<&HostBuffer> {
        let slot = self.device.lock();
        if let (None, Some(copy)) = (self.host.get(), &*slot) {
            let mut host = HostBuffer::new(self.bytes)?;
            copy.stream().download(host.as_mut_slice(), copy.ptr())?;
            return Ok(self.host.get_or_init(|| host));
        }
        self.host.get().ok_or_else(|| error!(Internal, "an array has no copy"))
    }

    /// Leaves the array on the host alone.
    pub(super) fn evict(&self) -> Result<()> {
        self.host()?;
        residents::strike(self);
        self.device.lock().take();
        Ok(())
    }

    pub(super) fn is_in_use_on_device(&self) -> bool {
        self.device.lock().as_ref().is_some_and(|copy| Arc::strong_count(copy) > 1)
    }
}

impl Drop for Copies {
    fn drop(&mut self) {
        if self.device.get_mut().is_some() {
            residents::strike(self);
        }
    }
}
