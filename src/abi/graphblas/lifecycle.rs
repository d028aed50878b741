//! Starting and ending GraphBLAS.

use std::ffi::{c_int, c_uint, c_void};
use std::io::Write;

use super::constants::{GrB_BLOCKING, GrB_NONBLOCKING, GxB_BLOCKING_GPU, GxB_NONBLOCKING_GPU};
use crate::base::allocator::Allocator;
use crate::base::{ErrorKind, Result};
use crate::graphblas::lifecycle;
use crate::{ensure, error};

exports!(
    #[any_time(true)]
    fn GrB_init(mode: c_int) {
        init(mode, Allocator::SYSTEM)
    }

    /// Arrays that the caller may come to own are taken from these functions. `calloc` and `realloc` may be NULL.
    #[any_time(true)]
    fn GxB_init(
        mode: c_int,
        user_malloc: Option<unsafe extern "C" fn(usize) -> *mut c_void>,
        user_calloc: Option<unsafe extern "C" fn(usize, usize) -> *mut c_void>,
        user_realloc: Option<unsafe extern "C" fn(*mut c_void, usize) -> *mut c_void>,
        user_free: Option<unsafe extern "C" fn(*mut c_void)>,
    ) {
        let (malloc, free) = user_malloc.zip(user_free).ok_or_else(|| error!(NullPointer, "malloc or free is NULL"))?;
        init(mode, Allocator { malloc, calloc: user_calloc, realloc: user_realloc, free })
    }

    #[any_time(true)]
    fn GrB_finalize() {
        lifecycle::finalize();
        Ok(())
    }

    /// The version of the GraphBLAS C API.
    #[any_time(true)]
    fn GrB_getVersion(version: *mut c_uint, subversion: *mut c_uint) {
        [(version, 2), (subversion, 1)].into_iter().filter(|(out, _)| !out.is_null()).for_each(|(out, n)| *out = n);
        Ok(())
    }
);

unsafe fn init(mode: c_int, allocator: Allocator) -> Result<()> {
    let blocking = [GrB_BLOCKING, GxB_BLOCKING_GPU].contains(&mode);
    ensure!(blocking || [GrB_NONBLOCKING, GxB_NONBLOCKING_GPU].contains(&mode), InvalidValue, "unknown mode {mode}");
    let was_initialized = lifecycle::is_initialized();
    // SAFETY: passed on to the caller.
    unsafe { lifecycle::init(blocking, allocator) }.inspect_err(|error| {
        // The cause lies in the environment, and an unchanged program has no object to ask for the message.
        if !was_initialized && error.kind() != ErrorKind::OutOfMemory {
            let _ = writeln!(std::io::stderr(), "lacuna: {error}");
        }
    })
}
