//! Whether GraphBLAS is initialised, and in which mode.

use std::sync::atomic::{AtomicBool, Ordering};

use super::format::{DEFAULTS, Defaults};
use super::io::{arena, context, layout, release};
use crate::base::Result;
use crate::base::allocator::{self, Allocator};
use crate::base::settings::{self, BackendChoice};
use crate::{device, ensure};

static INITIALIZED: AtomicBool = AtomicBool::new(false);
static BLOCKING: AtomicBool = AtomicBool::new(false);

/// # Safety
/// As for [`allocator::install`].
pub unsafe fn init(blocking: bool, allocator: Allocator) -> Result<()> {
    ensure!(!is_initialized(), InvalidValue, "GraphBLAS is already initialised");
    release::choose()?;
    if settings::backend()? != BackendChoice::Auto {
        device::preferred()?;
    }
    // SAFETY: passed on to the caller.
    unsafe { allocator::install(allocator) };
    *DEFAULTS.write() = Defaults::INITIAL;
    *layout::GLOBAL_HINTS.write() = None;
    arena::reset();
    context::reset();
    super::placement::open_account();
    BLOCKING.store(blocking, Ordering::Relaxed);
    set_initialized(true);
    Ok(())
}

pub fn finalize() {
    set_initialized(false);
}

pub fn set_initialized(initialized: bool) {
    INITIALIZED.store(initialized, Ordering::Release);
}

#[inline]
pub fn is_initialized() -> bool {
    INITIALIZED.load(Ordering::Acquire)
}

#[inline]
pub fn require_initialized() -> Result<()> {
    ensure!(is_initialized(), NotInitialized, "GrB_init has not been called");
    Ok(())
}

pub fn is_blocking() -> bool {
    BLOCKING.load(Ordering::Relaxed)
}
