//! Which GPUs there are, and which one the settings choose. Nothing starts until it is asked for.

use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Once, OnceLock};

use super::driver::{Driver, Owner};
use super::{Gpu, Vendor, compiler, libraries};
use crate::base::Result;
use crate::base::settings::{self, BackendChoice};
use crate::{ensure, error, note};

static STARTED: AtomicBool = AtomicBool::new(false);
static FORKED: AtomicBool = AtomicBool::new(false);
/// One for each [`Vendor`].
static RUNTIMES: [OnceLock<Result<Runtime>>; 2] = [const { OnceLock::new() }; 2];

/// Where a caller's pointer points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Host,
    /// Device, pinned or managed memory.
    Device(&'static Gpu),
}

/// One vendor's driver and its devices, each opened on first use.
struct Runtime {
    driver: &'static dyn Driver,
    gpus: Vec<OnceLock<Result<Gpu>>>,
}

impl Runtime {
    fn of(vendor: Vendor) -> Result<&'static Self> {
        extern "C" fn note_fork() {
            FORKED.store(true, Ordering::Relaxed);
        }
        static AT_FORK: Once = Once::new();

        ensure_not_forked()?;
        // SAFETY: the handler only stores to an atomic.
        AT_FORK.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(note_fork)) });
        let started = RUNTIMES[vendor as usize]
            .get_or_init(|| Self::start(vendor).map_err(|reason| error!(NoDevice, "{}: {reason}", vendor.backend())));
        started.as_ref().map_err(Clone::clone)
    }

    fn start(vendor: Vendor) -> Result<Self> {
        let driver: Result<&'static dyn Driver> = match vendor {
            #[cfg(feature = "cuda")]
            Vendor::Nvidia => super::cuda::driver(),
            #[cfg(feature = "hip")]
            Vendor::Amd => super::hip::driver(),
            #[allow(unreachable_patterns)]
            _ => Err(error!(NoDevice, "this build leaves the back end out")),
        };
        let driver = driver?;
        let count = driver.device_count()?;
        ensure!(count > 0, NoDevice, "no device found");
        Ok(Self { driver, gpus: (0..count).map(|_| OnceLock::new()).collect() })
    }

    /// The vendor's runtime, if it can also compile and load kernels for its first device.
    fn usable(vendor: Vendor) -> Result<&'static Self> {
        let runtime = Self::of(vendor)?;
        let check = || {
            let compiler = compiler::of(vendor)?;
            runtime.driver.accepts_compiler()?;
            compiler.options(&runtime.driver.properties(0)?, true)
        };
        check().map_err(|reason| error!(NoDevice, "{}: {reason}", vendor.backend()))?;
        Ok(runtime)
    }

    /// The runtime that `LACUNA_BACKEND` selects, or why there is none.
    fn chosen() -> Result<&'static Self> {
        static CHOSEN: OnceLock<Result<&'static Runtime>> = OnceLock::new();
        ensure_not_forked()?;
        let choose = || match settings::backend()? {
            BackendChoice::Cpu => Err(error!(NoDevice, "LACUNA_BACKEND is cpu")),
            BackendChoice::Cuda => Self::usable(Vendor::Nvidia),
            BackendChoice::Hip => Self::usable(Vendor::Amd),
            BackendChoice::Auto => Self::usable(Vendor::Nvidia)
                .or_else(|cuda| Self::usable(Vendor::Amd).map_err(|hip| error!(NoDevice, "{cuda}; {hip}"))),
        };
        CHOSEN.get_or_init(choose).clone()
    }

    fn gpu(&'static self, ordinal: usize) -> Result<&'static Gpu> {
        let count = self.gpus.len();
        ensure!(ordinal < count, NoDevice, "there is no GPU {ordinal}: {count} found");
        let opened = self.gpus[ordinal].get_or_init(|| {
            let gpu = Gpu::open(self.driver, ordinal);
            STARTED.fetch_or(gpu.is_ok(), Ordering::Relaxed);
            gpu.map_err(|reason| error!(NoDevice, "GPU {ordinal} cannot be opened: {reason}"))
        });
        opened.as_ref().map_err(Clone::clone)
    }
}

/// Drivers do not survive `fork`, and their locks may be held by threads that the child lacks.
#[inline]
pub(super) fn ensure_not_forked() -> Result<()> {
    ensure!(!FORKED.load(Ordering::Relaxed), NoDevice, "a forked child cannot use its parent's GPU");
    Ok(())
}

/// The GPU to work on, started if need be. With none, the reason is noted in the log; it is an error only if
/// `LACUNA_BACKEND` names a GPU back end and this is not a forked child.
pub fn preferred() -> Result<Option<&'static Gpu>> {
    let choice = settings::backend()?;
    if choice == BackendChoice::Cpu {
        return Ok(None);
    }
    match get(0) {
        Ok(gpu) => Ok(Some(gpu)),
        Err(reason) if choice == BackendChoice::Auto || FORKED.load(Ordering::Relaxed) => {
            note!("no_gpu={:?}", reason.to_string());
            Ok(None)
        }
        Err(reason) => Err(error!(NoDevice, "LACUNA_BACKEND asks for a GPU that cannot be used: {reason}")),
    }
}

/// Whether a GPU is open already, so that using it costs no start-up.
pub fn started() -> bool {
    STARTED.load(Ordering::Relaxed) && !FORKED.load(Ordering::Relaxed)
}

/// How many GPUs the chosen back end has. Starts its driver, but no device.
pub fn count() -> usize {
    Runtime::chosen().map_or(0, |runtime| runtime.gpus.len())
}

pub fn get(ordinal: usize) -> Result<&'static Gpu> {
    Runtime::chosen()?.gpu(ordinal)
}

/// Where `pointer` points, whatever `LACUNA_BACKEND` says: the CPU must never follow a device pointer.
pub fn locate(pointer: *const c_void) -> Result<Location> {
    owner(pointer)?.map_or(Ok(Location::Host), |(runtime, owner)| runtime.gpu(owner.ordinal).map(Location::Device))
}

/// False for plain device memory only.
pub fn host_can_read(pointer: *const c_void) -> Result<bool> {
    Ok(owner(pointer)?.is_none_or(|(_, owner)| owner.host_can_read))
}

/// Only a driver that is in the process already can have handed a pointer out, so no other is loaded.
fn owner(pointer: *const c_void) -> Result<Option<(&'static Runtime, Owner)>> {
    for (vendor, library) in [(Vendor::Nvidia, "libcuda.so"), (Vendor::Amd, "libamdhip64.so")] {
        let present = RUNTIMES[vendor as usize].get().is_some() || libraries::mapped(library).is_some();
        if present
            && !pointer.is_null()
            && let Ok(runtime) = Runtime::of(vendor)
            && let Some(owner) = runtime.driver.owner(pointer)?
        {
            return Ok(Some((runtime, owner)));
        }
    }
    Ok(None)
}
