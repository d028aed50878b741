//! NVRTC, NVIDIA's run-time compiler.

use std::ffi::{CStr, CString, c_char, c_int};
use std::path::Path;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use cudarc::nvrtc::sys::{self, nvrtcProgram, nvrtcResult};

use super::{OLDEST_MAJOR_RELEASE, preload};
use crate::base::Result;
use crate::device::compiler::{Compiler, rejection};
use crate::device::{Properties, libraries};
use crate::{ensure, error};

const LIBRARIES: [&str; 2] = ["libnvrtc.so.13", "libnvrtc.so.12"];

struct Nvrtc {
    major: u32,
    identity: String,
    /// The compute capabilities that it knows, ascending.
    capabilities: Vec<c_int>,
}

static NVRTC: LazyLock<Result<Nvrtc>> = LazyLock::new(Nvrtc::load);

pub(in crate::device) fn compiler() -> Result<&'static dyn Compiler> {
    Ok(NVRTC.as_ref().map_err(Clone::clone)?)
}

pub(super) fn major_release() -> Result<u32> {
    NVRTC.as_ref().map(|nvrtc| nvrtc.major).map_err(Clone::clone)
}

/// Loads NVRTC from `folder`, with the library of built-ins that it would look for only on the loader's path.
fn preload_from(folder: &Path) -> bool {
    let found = LIBRARIES.iter().any(|name| preload(&folder.join(name)));
    if found && let Ok(files) = folder.read_dir() {
        let builtins =
            files.flatten().filter(|file| file.file_name().to_string_lossy().starts_with("libnvrtc-builtins.so."));
        builtins.for_each(|file| _ = preload(&file.path()));
    }
    found
}

fn check(status: nvrtcResult) -> Result<()> {
    // SAFETY: NVRTC returns a static string for every status.
    let text = || unsafe { CStr::from_ptr(sys::nvrtcGetErrorString(status)) }.to_string_lossy();
    ensure!(status == nvrtcResult::NVRTC_SUCCESS, Compile, "{}", text());
    Ok(())
}

impl Nvrtc {
    fn load() -> Result<Self> {
        let toolkits = libraries::folders(&["CUDA_PATH", "CUDA_HOME"], &["/usr/local/cuda", "/opt/cuda"]);
        let _ = LIBRARIES.iter().any(|name| preload(Path::new(name))) || toolkits.iter().any(|at| preload_from(at));
        // SAFETY: the call only tries to load the library.
        let present = unsafe { sys::is_culib_present() };
        ensure!(present, Compile, "libnvrtc.so.13 or .12 was not found; set CUDA_PATH or LD_LIBRARY_PATH");

        let (mut major, mut minor, mut count) = (0, 0, 0);
        // SAFETY: the library is loaded, and the pointers are to locals.
        check(unsafe { sys::nvrtcVersion(&raw mut major, &raw mut minor) })?;
        ensure!(major as u32 >= OLDEST_MAJOR_RELEASE, Compile, "NVRTC is release {major}; 12 or later is needed");
        // SAFETY: as above.
        check(unsafe { sys::nvrtcGetNumSupportedArchs(&raw mut count) })?;
        let mut capabilities = vec![0; count as usize];
        // SAFETY: the array has the length that NVRTC asked for.
        check(unsafe { sys::nvrtcGetSupportedArchs(capabilities.as_mut_ptr()) })?;
        Ok(Self { major: major as u32, identity: format!("NVRTC {major}.{minor}"), capabilities })
    }
}

impl Compiler for Nvrtc {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn options(&self, target: &Properties, fuse_multiply_add: bool) -> Result<Vec<String>> {
        let wanted = target.compute_capability().unwrap_or(0) as c_int;
        let architecture = match self.capabilities.iter().rfind(|&&known| known <= wanted) {
            // Hopper's own instructions, such as wgmma, need the suffix.
            Some(90) if wanted == 90 => "sm_90a".into(),
            Some(&known) if known == wanted => format!("sm_{known}"),
            // The driver finishes PTX for a card that is newer than the compiler.
            Some(older) => format!("compute_{older}"),
            None => return Err(error!(Compile, "{} cannot compile for {}", self.identity, target.arch)),
        };
        Ok(vec![
            format!("--gpu-architecture={architecture}"),
            format!("--fmad={fuse_multiply_add}"),
            "--std=c++17".into(),
            "--device-as-default-execution-space".into(),
        ])
    }

    fn compile(&self, text: &CStr, options: &[CString]) -> Result<Vec<u8>> {
        let mut unit = Unit(null_mut());
        // SAFETY: the strings end in NULs, and no headers are passed.
        check(unsafe {
            sys::nvrtcCreateProgram(&raw mut unit.0, text.as_ptr(), c"lacuna.cu".as_ptr(), 0, null(), null())
        })?;
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        // SAFETY: the program is alive, and the count is the array's.
        let status = unsafe { sys::nvrtcCompileProgram(unit.0, options.len() as c_int, options.as_ptr()) };
        if let Err(status) = check(status) {
            return Err(rejection(&status, unit.output(sys::nvrtcGetProgramLogSize, sys::nvrtcGetProgramLog)));
        }
        let cubin = unit.output(sys::nvrtcGetCUBINSize, sys::nvrtcGetCUBIN)?;
        if cubin.is_empty() { unit.output(sys::nvrtcGetPTXSize, sys::nvrtcGetPTX) } else { Ok(cubin) }
    }
}

/// A translation unit inside NVRTC.
struct Unit(nvrtcProgram);

impl Unit {
    fn output(
        &self,
        size: unsafe fn(nvrtcProgram, *mut usize) -> nvrtcResult,
        read: unsafe fn(nvrtcProgram, *mut c_char) -> nvrtcResult,
    ) -> Result<Vec<u8>> {
        let mut bytes = 0;
        // SAFETY: the program is alive, and the pointer is to a local.
        check(unsafe { size(self.0, &raw mut bytes) })?;
        let mut output = vec![0u8; bytes];
        if bytes > 0 {
            // SAFETY: the array has the length that NVRTC asked for.
            check(unsafe { read(self.0, output.as_mut_ptr().cast()) })?;
        }
        Ok(output)
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        // SAFETY: the program is alive, or null, which NVRTC refuses.
        unsafe { sys::nvrtcDestroyProgram(&raw mut self.0) };
    }
}
