//! Finds the vendors' libraries, which are often installed outside the loader's path.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt as _;
use std::path::{Path, PathBuf};

/// # Safety
/// `name` must be null or a C string that outlives the result.
unsafe fn loaders_path<'a>(name: *const c_char) -> Option<&'a Path> {
    // SAFETY: the caller's promise.
    (!name.is_null()).then(|| Path::new(OsStr::from_bytes(unsafe { CStr::from_ptr(name) }.to_bytes())))
}

/// The library in this process whose file name starts with `prefix`. Touches no file.
pub(super) fn mapped(prefix: &str) -> Option<PathBuf> {
    type Search<'a> = (&'a str, Option<PathBuf>);
    unsafe extern "C" fn visit(library: *mut libc::dl_phdr_info, _size: usize, search: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid record, and `search` is the argument given below.
        let (path, (prefix, found)) = unsafe { (loaders_path((*library).dlpi_name), &mut *search.cast::<Search>()) };
        let is_wanted = |name: &OsStr| name.as_bytes().starts_with(prefix.as_bytes());
        *found = path.filter(|path| path.file_name().is_some_and(is_wanted)).map(Path::to_owned);
        found.is_some().into()
    }
    let mut search: Search = (prefix, None);
    // SAFETY: `search` has the type that `visit` expects, and outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    search.1
}

/// The library that holds the code at `address`.
#[cfg(feature = "hip")]
pub(super) fn holder_of(address: *const c_void) -> Option<PathBuf> {
    // SAFETY: the record is made of pointers, which `dladdr` fills in or leaves null.
    unsafe {
        let mut about: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(address, &raw mut about);
        loaders_path(about.dli_fname).map(Path::to_owned)
    }
}

/// The library folders of the installations that `variables` name, then of those in `usual_roots`.
#[cfg(any(feature = "cuda", feature = "hip"))]
pub(super) fn folders(variables: &[&str], usual_roots: &[&str]) -> Vec<PathBuf> {
    let named = variables.iter().filter_map(std::env::var_os).map(PathBuf::from);
    let roots = named.chain(usual_roots.iter().map(PathBuf::from)).filter(|root| root.is_absolute());
    roots.flat_map(|root| [root.join("lib64"), root.join("lib")]).collect()
}
