//! NVIDIA's driver and compiler, through cudarc.
//!
//! cudarc looks each symbol up on its first call and panics if it is missing, so only calls that CUDA 12.0 has
//! may appear here, and only after the library was found.

mod driver;
mod nvrtc;

use std::path::Path;

pub(super) use driver::driver;
pub(super) use nvrtc::compiler;

const OLDEST_MAJOR_RELEASE: u32 = 12;

/// Loads a library for good. cudarc then finds it by its soname, wherever it came from.
fn preload(path: &Path) -> bool {
    let Ok(path) = std::ffi::CString::new(path.as_os_str().as_encoded_bytes()) else { return false };
    // SAFETY: the path ends in a NUL, and NVIDIA's libraries are safe to initialise.
    !unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_LOCAL) }.is_null()
}
