//! How rocSPARSE's calls report failure. `lacuna_last_error` has the details.

use std::ffi::{CStr, c_char};

use super::{objects, rocsparse_handle};
use crate::abi::boundary::guarded;
use crate::base::{ErrorKind, Result};

macro_rules! statuses {
    ($($name:ident = $value:literal: $description:literal,)*) => {
        enumerations! { rocsparse_status as rocsparse_status { $($name = $value),* } }

        /// The name and the description of each status, by value.
        const TEXTS: &[[&CStr; 2]] =
            &[$([terminated(concat!("rocsparse_status_", stringify!($name), "\0")), $description]),*];
    };
}

statuses! {
    success = 0: c"the call succeeded",
    invalid_handle = 1: c"the handle is null or not live",
    not_implemented = 2: c"the call or this case of it is not implemented",
    invalid_pointer = 3: c"a pointer is null, misaligned or in the wrong memory",
    invalid_size = 4: c"a size is negative, too large or at odds with another",
    memory_error = 5: c"memory could not be allocated",
    internal_error = 6: c"the library, the GPU or its driver failed",
    invalid_value = 7: c"an argument has an invalid value",
    arch_mismatch = 8: c"the GPU's architecture is not supported",
    zero_pivot = 9: c"a pivot is zero",
    not_initialized = 10: c"a descriptor is not live",
    type_mismatch = 11: c"index types differ",
    requires_sorted_storage = 12: c"the matrix must be sorted",
    thrown_exception = 13: c"an exception was thrown",
    continue = 14: c"nothing stops the call from going on",
}

const fn terminated(text: &str) -> &CStr {
    match CStr::from_bytes_until_nul(text.as_bytes()) {
        Ok(text) => text,
        Err(_) => c"",
    }
}

fn texts(status: rocsparse_status) -> [&'static CStr; 2] {
    *TEXTS.get(status as usize).unwrap_or(&[c"Unrecognized status code"; 2])
}

#[unsafe(no_mangle)]
pub extern "C" fn rocsparse_get_status_name(status: rocsparse_status) -> *const c_char {
    texts(status)[0].as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn rocsparse_get_status_description(status: rocsparse_status) -> *const c_char {
    texts(status)[1].as_ptr()
}

fn status_of(kind: ErrorKind) -> rocsparse_status {
    use ErrorKind::*;
    match kind {
        NullPointer => rocsparse_status_invalid_pointer,
        UninitializedObject => rocsparse_status_not_initialized,
        InvalidSize | DimensionMismatch => rocsparse_status_invalid_size,
        NotImplemented => rocsparse_status_not_implemented,
        OutOfMemory | DeviceOutOfMemory => rocsparse_status_memory_error,
        NoDevice | Compile | Device | Internal => rocsparse_status_internal_error,
        _ => rocsparse_status_invalid_value,
    }
}

/// Runs the body of the entry point `name`, if the handle that it takes is live.
pub(super) unsafe fn enter(
    name: &'static str,
    handle: Option<rocsparse_handle>,
    body: &mut dyn FnMut() -> Result<()>,
) -> rocsparse_status {
    let mut handle_is_live = false;
    let outcome = guarded(name, || {
        // SAFETY: passed on to the caller.
        handle.map(|handle| unsafe { objects::get(handle, "handle") }).transpose()?;
        handle_is_live = true;
        body()
    });
    match outcome {
        Ok(()) => rocsparse_status_success,
        Err(error) if handle_is_live => status_of(error.kind()),
        Err(_) => rocsparse_status_invalid_handle,
    }
}
