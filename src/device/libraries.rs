//! Finds the vendors' libraries, which are often installed outside the loader's path.

use std::ffi::{CStr, c_int, c_void};

/// Whether a library whose file name starts with `prefix` is already in this process. Touches no file.
pub(super) fn is_mapped(mut prefix: &str) -> bool {
    unsafe extern "C" fn visit(library: *mut libc::dl_phdr_info, _size: usize, prefix: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid record, and `prefix` is the argument given below.
        let (path, prefix) = unsafe { ((*library).dlpi_name, *prefix.cast::<&str>()) };
        // SAFETY: a name that is present ends in a NUL.
        let path = if path.is_null() { &[] } else { unsafe { CStr::from_ptr(path) }.to_bytes() };
        path.rsplit(|&byte| byte == b'/').next().is_some_and(|name| name.starts_with(prefix.as_bytes())).into()
    }
    // SAFETY: `visit` only reads, and `prefix` outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut prefix).cast()) != 0 }
}

/// The library folders of the installations that `variables` name, then of those in `usual_roots`.
#[cfg(any(feature = "cuda", feature = "hip"))]
pub(super) fn folders(variables: &[&str], usual_roots: &[&str]) -> Vec<std::path::PathBuf> {
    use std::path::PathBuf;
    let named = variables.iter().filter_map(std::env::var_os).map(PathBuf::from);
    let roots = named.chain(usual_roots.iter().map(PathBuf::from)).filter(|root| root.is_absolute());
    roots.flat_map(|root| [root.join("lib64"), root.join("lib")]).collect()
}
