//! How Lacuna's own calls report failure.

use std::ffi::c_char;

use crate::abi::boundary;
use crate::base::{ErrorKind, Result};

/// The outcome of a call. `lacuna_last_error` has the details of a failure.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum lacuna_status {
    lacuna_status_success = 0,
    lacuna_status_invalid_pointer = 1,
    lacuna_status_invalid_size = 2,
    lacuna_status_invalid_value = 3,
    lacuna_status_not_implemented = 4,
    lacuna_status_out_of_memory = 5,
    /// `LACUNA_BACKEND` names a GPU back end that cannot be used.
    lacuna_status_no_device = 6,
    /// The GPU, its driver or its compiler failed.
    lacuna_status_device_error = 7,
    lacuna_status_internal_error = 8,
}

impl From<ErrorKind> for lacuna_status {
    fn from(kind: ErrorKind) -> Self {
        use ErrorKind::*;
        match kind {
            NullPointer | UninitializedObject => Self::lacuna_status_invalid_pointer,
            InvalidSize | DimensionMismatch | InsufficientSpace => Self::lacuna_status_invalid_size,
            NotImplemented => Self::lacuna_status_not_implemented,
            OutOfMemory | DeviceOutOfMemory => Self::lacuna_status_out_of_memory,
            NoDevice => Self::lacuna_status_no_device,
            Compile | Device => Self::lacuna_status_device_error,
            Internal => Self::lacuna_status_internal_error,
            _ => Self::lacuna_status_invalid_value,
        }
    }
}

/// Runs the body of the entry point `name`.
pub(crate) fn entry(name: &'static str, body: impl FnOnce() -> Result<()>) -> lacuna_status {
    boundary::guarded(name, body).map_or_else(|error| error.kind().into(), |()| lacuna_status::lacuna_status_success)
}

/// The message of this thread's latest failure in any of the library's interfaces, or "". It stays valid until
/// the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn lacuna_last_error() -> *const c_char {
    boundary::last_error()
}
