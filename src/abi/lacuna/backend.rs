//! The active back end and its streams.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use super::{entry, lacuna_status};
use crate::abi::boundary::guarded;
use crate::device::{self, Gpu, Stream, Vendor};
use crate::ensure;

/// A `cudaStream_t` or `hipStream_t`. Null is the default stream, and the CPU's only one.
pub type lacuna_stream = *mut c_void;

fn describe(name: &'static str, describe_gpu: fn(&'static Gpu) -> &'static CStr) -> *const c_char {
    guarded(name, device::preferred).map_or(null(), |gpu| gpu.map_or(c"cpu", describe_gpu).as_ptr())
}

/// "cuda", "hip" or "cpu": where `lacuna_malloc` allocates. Null if `LACUNA_BACKEND` cannot be obeyed.
#[unsafe(no_mangle)]
pub extern "C" fn lacuna_backend() -> *const c_char {
    describe("lacuna_backend", |gpu| match gpu.properties().vendor {
        Vendor::Nvidia => c"cuda",
        Vendor::Amd => c"hip",
    })
}

/// The active GPU's model, or "cpu". Null if `LACUNA_BACKEND` cannot be obeyed.
#[unsafe(no_mangle)]
pub extern "C" fn lacuna_device_name() -> *const c_char {
    static NAME: OnceLock<CString> = OnceLock::new();
    describe("lacuna_device_name", |gpu| {
        NAME.get_or_init(|| CString::new(gpu.properties().name.as_str()).unwrap_or_default())
    })
}

/// Waits for all work on every stream of the active back end, and reports any fault in it.
#[unsafe(no_mangle)]
pub extern "C" fn lacuna_synchronize() -> lacuna_status {
    entry("lacuna_synchronize", || device::preferred()?.map_or(Ok(()), Gpu::synchronize))
}

/// Creates a stream on the active back end, for `rocsparse_set_stream` and the direct calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lacuna_stream_create(stream: *mut lacuna_stream) -> lacuna_status {
    entry("lacuna_stream_create", || {
        ensure!(!stream.is_null(), NullPointer, "stream is null");
        let created = device::preferred()?.map(Gpu::create_stream).transpose()?;
        // SAFETY: the caller gives room for one stream.
        unsafe { stream.write(created.map_or(null_mut(), Stream::raw)) };
        Ok(())
    })
}

/// Waits for the work queued on one stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lacuna_stream_synchronize(stream: lacuna_stream) -> lacuna_status {
    entry("lacuna_stream_synchronize", || {
        // SAFETY: the caller passes a live stream of the active GPU.
        device::preferred()?.map_or(Ok(()), |gpu| unsafe { Stream::from_raw(gpu, stream) }.synchronize())
    })
}

/// Destroys a stream from `lacuna_stream_create`. Its queued work still runs. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lacuna_stream_destroy(stream: lacuna_stream) -> lacuna_status {
    entry("lacuna_stream_destroy", || match device::preferred()? {
        // SAFETY: the caller passes a live stream of the active GPU, and gives it up.
        Some(gpu) if !stream.is_null() => unsafe { Stream::from_raw(gpu, stream).destroy() },
        _ => Ok(()),
    })
}
