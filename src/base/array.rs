//! Host arrays whose allocation can fail, and which know who must free them.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;

use bytemuck::Pod;

use super::allocator::{self, Allocator};
use super::{Result, threads};
use crate::error;

/// Untyped host memory.
#[derive(Debug)]
pub struct HostBuffer {
    data: NonNull<u8>,
    bytes: usize,
    /// `None` for memory that is only borrowed from the caller.
    owner: Option<Allocator>,
}

// SAFETY: the buffer is plain memory, changed only through `&mut`.
unsafe impl Send for HostBuffer {}
// SAFETY: as above.
unsafe impl Sync for HostBuffer {}

/// Arrays this large are worth huge pages: they cut page faults and TLB misses.
const HUGE_PAGE_THRESHOLD: usize = 4 << 20;

impl HostBuffer {
    /// Memory with arbitrary contents from the installed allocator.
    pub fn new(bytes: usize) -> Result<Self> {
        Self::new_in(bytes, allocator::installed())
    }

    pub fn new_in(bytes: usize, owner: Allocator) -> Result<Self> {
        // SAFETY: `malloc` accepts any size. Asking for at least 8 bytes keeps "empty" apart from "failed".
        Self::from_allocation(bytes, owner, || unsafe { (owner.malloc)(bytes.max(8)) })
    }

    pub fn zeroed_in(bytes: usize, owner: Allocator) -> Result<Self> {
        if let Some(calloc) = owner.calloc {
            // SAFETY: `calloc` accepts any size.
            return Self::from_allocation(bytes, owner, || unsafe { calloc(bytes.max(8), 1) });
        }
        let mut buffer = Self::new_in(bytes, owner)?;
        threads::for_each_chunk(buffer.as_mut_slice::<u8>(), |_, chunk| chunk.fill(0));
        Ok(buffer)
    }

    fn from_allocation(bytes: usize, owner: Allocator, allocate: impl FnOnce() -> *mut libc::c_void) -> Result<Self> {
        let data = isize::try_from(bytes).ok().and_then(|_| NonNull::new(allocate().cast::<u8>()));
        let data = data.ok_or_else(|| error!(OutOfMemory, "out of memory: could not allocate {bytes} bytes"))?;
        if bytes >= HUGE_PAGE_THRESHOLD {
            let skipped = data.align_offset(4096);
            // SAFETY: the range lies inside the block, and the advice changes no contents.
            unsafe { libc::madvise(data.as_ptr().add(skipped).cast(), bytes - skipped, libc::MADV_HUGEPAGE) };
        }
        Ok(Self { data, bytes, owner: Some(owner) })
    }

    /// Takes over the caller's block, or with no `owner` only borrows it.
    ///
    /// # Safety
    /// `data` must hold `bytes` bytes, aligned for its elements, and come from `owner` if there is one.
    pub unsafe fn from_raw(data: NonNull<u8>, bytes: usize, owner: Option<Allocator>) -> Self {
        Self { data, bytes, owner }
    }

    /// Gives up the block, which the caller must now free through [`Self::owner`].
    pub fn into_raw(self) -> NonNull<u8> {
        std::mem::ManuallyDrop::new(self).data
    }

    pub fn owner(&self) -> Option<Allocator> {
        self.owner
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.data.as_ptr()
    }

    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.data.as_ptr()
    }

    #[inline]
    pub fn as_slice<T: Pod>(&self) -> &[T] {
        // SAFETY: the block holds `bytes` bytes, is aligned for its elements, and any bits are a valid `T`.
        unsafe { std::slice::from_raw_parts(self.data.as_ptr().cast(), self.bytes / size_of::<T>()) }
    }

    #[inline]
    pub fn as_mut_slice<T: Pod>(&mut self) -> &mut [T] {
        // SAFETY: as in `as_slice`, and `&mut self` makes the access exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.data.as_ptr().cast(), self.bytes / size_of::<T>()) }
    }

    /// The first `bytes` bytes, moved to a smaller block if most of this one would go to waste.
    pub fn fitted(mut self, bytes: usize) -> Result<Self> {
        if self.bytes - bytes > bytes.max(1024) {
            return Self::copy_of(&self.as_slice()[..bytes]);
        }
        self.bytes = bytes;
        Ok(self)
    }

    pub fn copy_of(source: &[u8]) -> Result<Self> {
        Self::copy_in(source, allocator::installed())
    }

    pub fn copy_in(source: &[u8], owner: Allocator) -> Result<Self> {
        let mut copy = Self::new_in(source.len(), owner)?;
        threads::copy(copy.as_mut_slice(), source);
        Ok(copy)
    }
}

impl Drop for HostBuffer {
    fn drop(&mut self) {
        if let Some(owner) = self.owner {
            // SAFETY: the block came from this allocator and has no other owner.
            unsafe { (owner.free)(self.data.as_ptr().cast()) };
        }
    }
}

/// A typed [`HostBuffer`]: what to use in place of `Vec` for anything that grows with the input.
#[derive(Debug)]
pub struct Array<T> {
    buffer: HostBuffer,
    element: PhantomData<T>,
}

impl<T: Pod + Send + Sync> Array<T> {
    /// An array with arbitrary contents, fit to become part of a result.
    pub fn new(len: usize) -> Result<Self> {
        HostBuffer::new(len.saturating_mul(size_of::<T>())).map(Self::from)
    }

    pub fn zeroed(len: usize) -> Result<Self> {
        HostBuffer::zeroed_in(len.saturating_mul(size_of::<T>()), allocator::installed()).map(Self::from)
    }

    /// Zeroed workspace from the system allocator, which, unlike the caller's, any thread may call.
    pub fn scratch(len: usize) -> Result<Self> {
        HostBuffer::zeroed_in(len.saturating_mul(size_of::<T>()), Allocator::SYSTEM).map(Self::from)
    }

    /// As [`Self::scratch`], with arbitrary contents.
    pub fn workspace(len: usize) -> Result<Self> {
        HostBuffer::new_in(len.saturating_mul(size_of::<T>()), Allocator::SYSTEM).map(Self::from)
    }

    /// `[element(0), element(1), ...]`, computed in parallel.
    pub fn from_fn(len: usize, element: impl Fn(usize) -> T + Sync) -> Result<Self> {
        let mut array = Self::new(len)?;
        threads::for_each_chunk(&mut array, |first, chunk| {
            chunk.iter_mut().zip(first..).for_each(|(slot, at)| *slot = element(at));
        });
        Ok(array)
    }

    /// As [`HostBuffer::fitted`].
    pub fn fitted(self, len: usize) -> Result<Self> {
        self.buffer.fitted(len * size_of::<T>()).map(Self::from)
    }

    pub fn into_buffer(self) -> HostBuffer {
        self.buffer
    }
}

impl<T> From<HostBuffer> for Array<T> {
    fn from(buffer: HostBuffer) -> Self {
        Self { buffer, element: PhantomData }
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.buffer.as_slice()
    }
}

impl<T: Pod> DerefMut for Array<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        self.buffer.as_mut_slice()
    }
}

/// Makes room in workspace whose size is not known beforehand.
#[inline]
pub fn reserve<T>(list: &mut Vec<T>, more: usize) -> Result<()> {
    list.try_reserve(more).map_err(|_| error!(OutOfMemory, "out of memory: could not grow a list by {more} elements"))
}

/// Hints that element `at`, which need not exist, is about to be read.
#[inline(always)]
pub fn prefetch<T>(slice: &[T], at: usize) {
    let address = slice.as_ptr().wrapping_add(at);
    // SAFETY: a prefetch reads nothing and cannot fault.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("prfm pldl1keep, [{0}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

/// A slice that parallel tasks write to, each in places of its own.
#[derive(Clone, Copy)]
pub struct SharedSlice<'a, T> {
    data: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: every access is `unsafe`, and obliges its caller to keep tasks apart.
unsafe impl<T: Send> Send for SharedSlice<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Send> Sync for SharedSlice<'_, T> {}

impl<'a, T> SharedSlice<'a, T> {
    pub fn new(slice: &'a mut [T]) -> Self {
        Self { data: slice.as_mut_ptr(), len: slice.len(), borrow: PhantomData }
    }

    /// # Safety
    /// Nothing else may use any of `range` while the result lives.
    #[inline]
    pub unsafe fn part(&self, range: Range<usize>) -> &'a mut [T] {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: in bounds by the assertion, exclusive by the contract.
        unsafe { std::slice::from_raw_parts_mut(self.data.add(range.start), range.len()) }
    }

    /// # Safety
    /// No other task may use element `at`.
    #[inline]
    pub unsafe fn set(&self, at: usize, value: T) {
        assert!(at < self.len);
        // SAFETY: in bounds by the assertion, exclusive by the contract.
        unsafe { self.data.add(at).write(value) }
    }
}
