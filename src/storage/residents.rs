//! The arrays that have a device copy, so that they can be brought home when memory runs short or the process forks.

use std::collections::BTreeMap;
use std::sync::{Arc, Once, Weak};

use parking_lot::Mutex;

use super::buffer::Copies;
use crate::base::Result;

static RESIDENTS: Mutex<BTreeMap<usize, Weak<Copies>>> = Mutex::new(BTreeMap::new());

pub(super) fn enrol(copies: &Arc<Copies>) {
    extern "C" fn before_fork() {
        // A failure cannot be reported from here. The child gets an error when it reads that array.
        let _ = std::panic::catch_unwind(copy_all_to_host);
    }
    static AT_FORK: Once = Once::new();
    // SAFETY: the handler is a plain function that lives as long as the process.
    AT_FORK.call_once(|| _ = unsafe { libc::pthread_atfork(Some(before_fork), None, None) });
    RESIDENTS.lock().insert(Arc::as_ptr(copies).addr(), Arc::downgrade(copies));
}

pub(super) fn strike(copies: &Copies) {
    RESIDENTS.lock().remove(&std::ptr::from_ref(copies).addr());
}

fn snapshot() -> Vec<Arc<Copies>> {
    RESIDENTS.lock().values().filter_map(Weak::upgrade).collect()
}

/// Gives every array a host copy, which is all that a forked child can read.
pub fn copy_all_to_host() -> Result<()> {
    snapshot().iter().try_for_each(|copies| copies.host().map(drop))
}

/// Moves to the host every array that no call is using on the device. True if there was any.
pub fn evict_idle() -> Result<bool> {
    let idle: Vec<_> = snapshot().into_iter().filter(|copies| !copies.is_in_use_on_device()).collect();
    idle.iter().try_for_each(|copies| copies.evict())?;
    Ok(!idle.is_empty())
}
