//! The handle: a stream and a pointer mode.

use std::ffi::{c_char, c_int};

use super::objects::{self, Object};
use super::types::*;
use crate::base::Result;
use crate::base::settings::{self, BackendChoice};
use crate::blas::Context;
use crate::blas::release::Release;
use crate::{device, ensure};

pub struct _rocsparse_handle {
    pub(super) context: Context,
    release: Release,
}

pub type rocsparse_handle = *mut _rocsparse_handle;

impl Object for _rocsparse_handle {
    const MARK: u64 = u64::from_be_bytes(*b"LcnHandl");
}

fn new_handle() -> Result<_rocsparse_handle> {
    // Under `auto` no GPU starts until an array is found on one.
    if settings::backend()? != BackendChoice::Auto {
        device::preferred()?;
    }
    Ok(_rocsparse_handle { context: Context::default(), release: Release::current()? })
}

calls! {
    fn rocsparse_create_handle(handle: *mut rocsparse_handle) {
        objects::create(handle.cast(), "handle", new_handle())
    }

    #[takes(handle)]
    fn rocsparse_destroy_handle(handle: rocsparse_handle) {
        objects::destroy(handle, "handle")
    }

    #[takes(handle)]
    fn rocsparse_set_stream(handle: rocsparse_handle, stream: hipStream_t) {
        objects::get_mut(handle, "handle")?.context.stream = stream.cast();
        Ok(())
    }

    #[takes(handle)]
    fn rocsparse_get_stream(handle: rocsparse_handle, stream: *mut hipStream_t) {
        give!(stream = objects::get(handle, "handle")?.context.stream.cast())
    }

    #[takes(handle)]
    fn rocsparse_set_pointer_mode(handle: rocsparse_handle, pointer_mode: rocsparse_pointer_mode) {
        let on_device = check_rocsparse_pointer_mode(pointer_mode, "pointer_mode")? == rocsparse_pointer_mode_device;
        objects::get_mut(handle, "handle")?.context.scalars_on_device = on_device;
        Ok(())
    }

    #[takes(handle)]
    fn rocsparse_get_pointer_mode(handle: rocsparse_handle, pointer_mode: *mut rocsparse_pointer_mode) {
        let on_device = objects::get(handle, "handle")?.context.scalars_on_device;
        give!(pointer_mode = if on_device { rocsparse_pointer_mode_device } else { rocsparse_pointer_mode_host })
    }

    /// The version of the release that Lacuna answers as: major * 100000 + minor * 100 + patch.
    #[takes(handle)]
    fn rocsparse_get_version(handle: rocsparse_handle, version: *mut c_int) {
        let (major, minor) = objects::get(handle, "handle")?.release.version();
        give!(version = major * 100_000 + minor * 100)
    }

    /// Writes "lacuna", which is shorter than any revision of rocSPARSE's.
    #[takes(handle)]
    fn rocsparse_get_git_rev(handle: rocsparse_handle, rev: *mut c_char) {
        ensure!(!rev.is_null(), NullPointer, "rev is null");
        rev.copy_from(c"lacuna".as_ptr(), c"lacuna".count_bytes() + 1);
        Ok(())
    }
}
