//! Run-time compilation, through the disk cache. It needs the vendor's compiler library, but no GPU.

use std::cell::Cell;
use std::ffi::{CStr, CString};
use std::time::{Duration, Instant};

use xxhash_rust::xxh3::xxh3_128;

use super::disk_cache::DiskCache;
use super::{Program, Properties, Vendor};
use crate::base::{Error, Result};
use crate::{ensure, error, note};

pub(super) trait Compiler: Sync {
    /// Differs between releases that may produce different code.
    fn identity(&self) -> &str;
    /// The options that build for `target`, or an error if this release cannot.
    fn options(&self, target: &Properties, fuse_multiply_add: bool) -> Result<Vec<String>>;
    /// The loadable image, or an error that holds the compiler's log.
    fn compile(&self, text: &CStr, options: &[CString]) -> Result<Vec<u8>>;
}

/// A compiler's failure, with its log if that can be had.
#[cfg(any(feature = "cuda", feature = "hip"))]
pub(super) fn rejection(status: &Error, log: Result<Vec<u8>>) -> Error {
    error!(Compile, "{status}\n{}", String::from_utf8_lossy(&log.unwrap_or_default()).trim_end_matches('\0'))
}

pub(super) fn of(vendor: Vendor) -> Result<&'static dyn Compiler> {
    match vendor {
        #[cfg(feature = "cuda")]
        Vendor::Nvidia => super::cuda::compiler(),
        #[cfg(feature = "hip")]
        Vendor::Amd => super::hip::compiler(),
        #[allow(unreachable_patterns)]
        _ => Err(error!(Compile, "this build leaves the {} back end out", vendor.backend())),
    }
}

thread_local! {
    /// Whether this thread may compile, and the time that it has spent compiling.
    static METER: Cell<(bool, Duration)> = const { Cell::new((true, Duration::ZERO)) };
}

/// Runs `work`, and gives the time it spent compiling. Unless that is allowed, only cached programs load.
pub fn metering_compilation<T>(is_allowed: bool, work: impl FnOnce() -> T) -> (T, Duration) {
    let outer = METER.replace((is_allowed, Duration::ZERO));
    let outcome = work();
    (outcome, METER.replace(outer).1)
}

/// The image of `program` for `target`: from the disk cache, or else compiled and put there.
pub fn compile(program: &Program, target: &Properties) -> Result<Vec<u8>> {
    let compiler = of(target.vendor)?;
    let options = compiler.options(target, program.fuse_multiply_add)?;
    let text = program.text(target);
    let key = xxh3_128(format!("{} {} {options:?}\n{text}", compiler.identity(), target.arch).as_bytes());
    let cache = DiskCache::configured();
    if let Some(image) = cache.and_then(|cache| cache.read(key)) {
        note!("cached={}", program.name);
        return Ok(image);
    }

    let (is_allowed, spent) = METER.get();
    ensure!(is_allowed, Deferred, "{} is not worth compiling yet", program.name);
    let started = Instant::now();
    let c_string = |text| CString::new(text).map_err(|_| error!(Compile, "the source holds a NUL"));
    let options = options.into_iter().map(c_string).collect::<Result<Vec<_>>>()?;
    let image = compiler.compile(&c_string(text)?, &options).map_err(|log| {
        Error::new(log.kind(), format!("{} does not compile for {}: {log}", program.name, target.arch))
    })?;
    METER.set((is_allowed, spent + started.elapsed()));
    note!("compiled={}({:.0}ms)", program.name, started.elapsed().as_secs_f64() * 1e3);
    if let Some(Err(reason)) = cache.map(|cache| cache.write(key, &image)) {
        note!("not_cached={:?}", reason.to_string());
    }
    Ok(image)
}
