//! hiprtc, AMD's run-time compiler.

use std::ffi::{CStr, CString, c_char, c_int};
use std::os::unix::fs::MetadataExt as _;
use std::ptr::null_mut;
use std::sync::LazyLock;

use super::RocmLibrary;
use super::api::{HIPRTC_SUCCESS, Rtc, hiprtcProgram, hiprtcResult};
use crate::base::Result;
use crate::device::compiler::{Compiler, rejection};
use crate::device::{Properties, libraries};
use crate::{ensure, error};

struct Hiprtc {
    api: Rtc,
    identity: String,
}

pub(in crate::device) fn compiler() -> Result<&'static dyn Compiler> {
    static HIPRTC: LazyLock<Result<Hiprtc>> = LazyLock::new(Hiprtc::load);
    Ok(HIPRTC.as_ref().map_err(|reason| error!(Compile, "{reason}"))?)
}

impl Hiprtc {
    fn load() -> Result<Self> {
        let library = RocmLibrary::open("libhiprtc")?;
        // SAFETY: the addresses are those of hiprtc, which is never unloaded.
        let api = unsafe { Rtc::new(&|name| library.address_of(name)) }?;
        let (mut major, mut minor) = (0, 0);
        // SAFETY: the pointers are to locals.
        unsafe { (api.hiprtcVersion)(&raw mut major, &raw mut minor) };
        // The reported version stays the same from release to release, so the file has to tell them apart.
        let file = libraries::holder_of(api.hiprtcVersion as *const _).and_then(|path| path.canonicalize().ok());
        let stamp = file.as_ref().and_then(|file| file.metadata().ok()).map(|about| (about.len(), about.mtime()));
        Ok(Self { api, identity: format!("hiprtc {major}.{minor} {file:?} {stamp:?}") })
    }

    fn check(&self, status: hiprtcResult) -> Result<()> {
        // SAFETY: hiprtc returns a static string for every status.
        let text = || unsafe { CStr::from_ptr((self.api.hiprtcGetErrorString)(status)) }.to_string_lossy();
        ensure!(status == HIPRTC_SUCCESS, Compile, "{}", text());
        Ok(())
    }

    fn output(
        &self,
        unit: hiprtcProgram,
        size: unsafe extern "C" fn(hiprtcProgram, *mut usize) -> hiprtcResult,
        read: unsafe extern "C" fn(hiprtcProgram, *mut c_char) -> hiprtcResult,
    ) -> Result<Vec<u8>> {
        let mut bytes = 0;
        // SAFETY: the program is alive, and the pointer is to a local.
        self.check(unsafe { size(unit, &raw mut bytes) })?;
        // Releases differ on whether a log's size counts its NUL.
        let mut output = vec![0u8; bytes + 1];
        // SAFETY: the array is as long as hiprtc asked for.
        self.check(unsafe { read(unit, output.as_mut_ptr().cast()) })?;
        output.truncate(bytes);
        Ok(output)
    }
}

impl Compiler for Hiprtc {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn options(&self, target: &Properties, fuse_multiply_add: bool) -> Result<Vec<String>> {
        let contraction = if fuse_multiply_add { "fast" } else { "off" };
        let mut options = vec![format!("--offload-arch={}", target.arch), format!("-ffp-contract={contraction}")];
        options.extend(["-std=c++17", "-O3"].map(String::from));
        Ok(options)
    }

    fn compile(&self, text: &CStr, options: &[CString]) -> Result<Vec<u8>> {
        let (api, name, mut unit) = (&self.api, c"lacuna.hip".as_ptr(), null_mut());
        // SAFETY: the strings end in NULs, and no headers are passed.
        self.check(unsafe {
            (api.hiprtcCreateProgram)(&raw mut unit, text.as_ptr(), name, 0, null_mut(), null_mut())
        })?;
        let mut options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        // SAFETY: the program is alive, and the count is the array's.
        let status = unsafe { (api.hiprtcCompileProgram)(unit, options.len() as c_int, options.as_mut_ptr()) };
        let image = match self.check(status) {
            Ok(()) => self.output(unit, api.hiprtcGetCodeSize, api.hiprtcGetCode),
            Err(status) => {
                Err(rejection(&status, self.output(unit, api.hiprtcGetProgramLogSize, api.hiprtcGetProgramLog)))
            }
        };
        // SAFETY: the program is alive, and is not used again.
        unsafe { (api.hiprtcDestroyProgram)(&raw mut unit) };
        image
    }
}
