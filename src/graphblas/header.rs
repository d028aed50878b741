//! What every GraphBLAS object starts with: a mark of its kind, its name and its latest error.

use std::ffi::{CStr, CString, c_char};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;

use crate::base::Error;

/// Vectors and scalars are of kind `Matrix`, as clients cast their handles to `GrB_Matrix`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Type,
    UnaryOp,
    IndexUnaryOp,
    SelectOp,
    BinaryOp,
    IndexBinaryOp,
    Monoid,
    Semiring,
    Descriptor,
    Matrix,
    Context,
    Global,
}

impl Kind {
    const fn mark(self) -> u64 {
        u64::from_le_bytes(*b"\0lacuna\0") + self as u64
    }
}

#[repr(C)]
#[derive(Debug)]
pub struct Header {
    mark: AtomicU64,
    builtin_name: Option<&'static str>,
    has_error: AtomicBool,
    name: Mutex<Option<CString>>,
    error: Mutex<Option<CString>>,
}

/// A type behind a C handle.
///
/// # Safety
/// The type must be `#[repr(C)]` with a [`Header`] of kind `KIND` as its first field.
pub unsafe trait Object: Sync + 'static {
    const KIND: Kind;

    fn header(&self) -> &Header {
        // SAFETY: by the trait's contract.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }
}

impl Header {
    pub const fn new(kind: Kind) -> Self {
        Self::with_name(kind, None)
    }

    /// The header of a predefined object, which is never freed or changed.
    pub const fn builtin(kind: Kind, name: &'static str) -> Self {
        Self::with_name(kind, Some(name))
    }

    const fn with_name(kind: Kind, builtin_name: Option<&'static str>) -> Self {
        Self {
            mark: AtomicU64::new(kind.mark()),
            builtin_name,
            has_error: AtomicBool::new(false),
            name: Mutex::new(None),
            error: Mutex::new(None),
        }
    }

    #[inline]
    pub fn is(&self, kind: Kind) -> bool {
        self.mark.load(Ordering::Relaxed) == kind.mark()
    }

    pub fn is_builtin(&self) -> bool {
        self.builtin_name.is_some()
    }

    pub fn builtin_name(&self) -> Option<&'static str> {
        self.builtin_name
    }

    /// The name that the caller gave.
    pub fn user_name(&self) -> Option<CString> {
        self.name.lock().clone()
    }

    pub fn set_user_name(&self, name: Option<&CStr>) {
        *self.name.lock() = name.map(CStr::to_owned);
    }

    /// The message of the latest call that failed to change the object; valid until the next such call.
    pub fn error(&self) -> *const c_char {
        self.error.lock().as_deref().unwrap_or(c"").as_ptr()
    }

    /// Keeps the outcome of a call that changes the object.
    #[inline]
    pub fn record(&self, error: Option<&Error>) {
        if (error.is_some() || self.has_error.load(Ordering::Relaxed)) && !self.is_builtin() {
            *self.error.lock() = error.map(Error::to_c_string);
            self.has_error.store(error.is_some(), Ordering::Relaxed);
        }
    }
}

impl Drop for Header {
    fn drop(&mut self) {
        // A stale handle is then refused for as long as the memory is not reused.
        self.mark.store(0, Ordering::SeqCst);
    }
}
