//! Where host arrays come from: the C library's allocator, or the one that the caller installed.

use std::ffi::c_void;
use std::sync::{PoisonError, RwLock};

pub type MallocFn = unsafe extern "C" fn(usize) -> *mut c_void;
pub type CallocFn = unsafe extern "C" fn(usize, usize) -> *mut c_void;
pub type ReallocFn = unsafe extern "C" fn(*mut c_void, usize) -> *mut c_void;
pub type FreeFn = unsafe extern "C" fn(*mut c_void);

#[derive(Clone, Copy, Debug)]
pub struct Allocator {
    pub malloc: MallocFn,
    pub calloc: Option<CallocFn>,
    pub realloc: Option<ReallocFn>,
    pub free: FreeFn,
}

impl Allocator {
    pub const SYSTEM: Self =
        Self { malloc: libc::malloc, calloc: Some(libc::calloc), realloc: Some(libc::realloc), free: libc::free };

    /// Whether blocks from one may be freed by the other.
    pub fn shares_heap_with(&self, other: &Self) -> bool {
        std::ptr::fn_addr_eq(self.free, other.free)
    }
}

static INSTALLED: RwLock<Allocator> = RwLock::new(Allocator::SYSTEM);

/// The allocator of arrays that may end up in the caller's hands.
pub fn installed() -> Allocator {
    *INSTALLED.read().unwrap_or_else(PoisonError::into_inner)
}

/// # Safety
/// The functions must behave as their C namesakes do, for as long as their blocks live.
pub unsafe fn install(allocator: Allocator) {
    *INSTALLED.write().unwrap_or_else(PoisonError::into_inner) = allocator;
}
