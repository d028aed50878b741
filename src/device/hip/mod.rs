//! AMD's runtime and compiler, from ROCm 6 or 7.

mod api;
mod driver;
mod hiprtc;

use std::ffi::c_void;
use std::path::PathBuf;

use libloading::os::unix::{Library, RTLD_LAZY};

pub(super) use driver::driver;
pub(super) use hiprtc::compiler;

use super::libraries;
use crate::base::Result;
use crate::error;

/// One of ROCm's libraries, loaded for good.
struct RocmLibrary {
    stem: &'static str,
    library: &'static Library,
}

impl RocmLibrary {
    /// Releases must not be mixed, so a library that is in the process wins, then one beside the runtime that is.
    fn open(stem: &'static str) -> Result<Self> {
        let names = [".so.7", ".so.6", ".so"].map(|suffix| format!("{stem}{suffix}"));
        let beside_runtime = libraries::mapped("libamdhip64.so").and_then(|path| Some(path.parent()?.to_owned()));
        let installed = libraries::folders(&["ROCM_PATH", "HIP_PATH"], &["/opt/rocm"]);
        // The empty folder stands for the loader's own search.
        let folders = beside_runtime.into_iter().chain([PathBuf::new()]).chain(installed);
        let files = folders.flat_map(|folder| names.clone().map(|name| folder.join(name)));
        let mut candidates = libraries::mapped(&format!("{stem}.so")).into_iter().chain(files);
        // SAFETY: ROCm's libraries are safe to initialise.
        let library = candidates.find_map(|path| unsafe { Library::open(Some(&path), RTLD_LAZY) }.ok());
        let library = library.ok_or_else(|| error!(NoDevice, "{stem}.so.7 or .6 was not found"))?;
        Ok(Self { stem, library: Box::leak(Box::new(library)) })
    }

    fn address_of(&self, name: &str) -> Result<*const c_void> {
        // SAFETY: only the symbol's address is taken.
        let symbol = unsafe { self.library.get::<*const c_void>(name.as_bytes()) };
        symbol.map(|symbol| *symbol).map_err(|_| error!(NoDevice, "{} lacks {name}; ROCm 6 or 7 is needed", self.stem))
    }
}
