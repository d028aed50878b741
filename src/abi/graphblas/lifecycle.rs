//! Starting and ending GraphBLAS.

use std::ffi::{c_int, c_uint, c_void};
use std::io::Write;
use std::sync::atomic::{AtomicI32, Ordering};

use super::constants::{GrB_BLOCKING, GrB_NONBLOCKING, GxB_BLOCKING_GPU, GxB_NONBLOCKING_GPU};
use super::handles::output;
use super::io::global;
use crate::abi::boundary::guarded;
use crate::base::allocator::{Allocator, CallocFn, FreeFn, MallocFn, ReallocFn};
use crate::base::{ErrorKind, Result, log, threads};
use crate::graphblas::io::{arena, context};
use crate::graphblas::lifecycle;
use crate::storage::residents;
use crate::{ensure, error};

static MODE: AtomicI32 = AtomicI32::new(GrB_NONBLOCKING);

/// The mode that the caller initialised with.
pub fn mode() -> c_int {
    MODE.load(Ordering::Relaxed)
}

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
        init(mode, allocator_of(user_malloc, user_calloc, user_realloc, user_free)?)
    }

    /// Sets up one more allocator for arrays that cross the interface. `calloc` and `realloc` may be NULL.
    fn GxB_arena_init(
        arena: c_int,
        user_malloc: Option<unsafe extern "C" fn(usize) -> *mut c_void>,
        user_calloc: Option<unsafe extern "C" fn(usize, usize) -> *mut c_void>,
        user_realloc: Option<unsafe extern "C" fn(*mut c_void, usize) -> *mut c_void>,
        user_free: Option<unsafe extern "C" fn(*mut c_void)>,
    ) {
        arena::define(arena, allocator_of(user_malloc, user_calloc, user_realloc, user_free)?)
    }

    fn GxB_arena_initialized(flag: *mut c_int, arena: c_int) {
        *output(flag, "flag")? = arena::allocator(arena).is_ok().into();
        arena::require_valid(arena)
    }

    #[any_time(true)]
    fn GxB_initialized(flag: *mut c_int) {
        *output(flag, "flag")? = lifecycle::is_initialized().into();
        Ok(())
    }

    #[any_time(true)]
    fn GxB_finalized(flag: *mut c_int) {
        *output(flag, "flag")? = (!lifecycle::is_initialized()).into();
        Ok(())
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

/// Lets a test initialise again without `GrB_finalize`, as LAGraph's do.
#[unsafe(no_mangle)]
pub extern "C" fn GB_Global_GrB_init_called_set(init_called: bool) {
    lifecycle::set_initialized(init_called);
}

/// Brings every matrix that is only on a GPU to the host, which `fork` also does by itself.
#[unsafe(no_mangle)]
pub extern "C" fn GxB_atfork_prepare() {
    // The child gets an error when it reads an array that could not be copied.
    let _ = guarded("GxB_atfork_prepare", residents::copy_all_to_host);
}

/// The parent has nothing to undo after a fork.
#[unsafe(no_mangle)]
pub extern "C" fn GxB_atfork_parent() {}

/// Keeps the child to one thread, and turns `GxB_BURBLE` off.
#[unsafe(no_mangle)]
pub extern "C" fn GxB_atfork_child() {
    log::switch(false);
    context::leave();
    // Not through the world's context, whose lock one of the parent's threads may have held.
    threads::set_process_limit(1);
}

fn allocator_of(
    malloc: Option<MallocFn>,
    calloc: Option<CallocFn>,
    realloc: Option<ReallocFn>,
    free: Option<FreeFn>,
) -> Result<Allocator> {
    let (malloc, free) = malloc.zip(free).ok_or_else(|| error!(NullPointer, "malloc or free is NULL"))?;
    Ok(Allocator { malloc, calloc, realloc, free })
}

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
    })?;
    MODE.store(mode, Ordering::Relaxed);
    global::reset();
    Ok(())
}
