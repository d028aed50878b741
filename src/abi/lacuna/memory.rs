//! Memory on the active back end, for programs that have no GPU toolkit of their own.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::slice;

use parking_lot::Mutex;

use super::{entry, lacuna_status};
use crate::base::{Result, threads};
use crate::device::{self, DevicePtr, Gpu, Location};
use crate::{ensure, error, note};

/// What GPU allocators guarantee, so that a program sees the same on every back end.
const ALIGNMENT: usize = 256;

/// The live allocations by address. They turn a double free or an overlong copy into an error.
static BLOCKS: Mutex<BTreeMap<usize, Block>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy)]
struct Block {
    bytes: usize,
    location: Location,
}

fn allocate(bytes: usize) -> Result<*mut c_void> {
    let gpu = device::preferred()?;
    note!("bytes={bytes} backend={}", gpu.map_or("cpu", Gpu::backend));
    let mut memory = null_mut();
    match gpu {
        Some(gpu) => memory = gpu.alloc_unpooled(bytes)?.raw(),
        None => {
            // SAFETY: the alignment is a power of two, and any size is accepted.
            let status = unsafe { libc::posix_memalign(&raw mut memory, ALIGNMENT, bytes.max(1)) };
            ensure!(status == 0, OutOfMemory, "out of memory: could not allocate {bytes} bytes");
        }
    }
    BLOCKS.lock().insert(memory.addr(), Block { bytes, location: gpu.map_or(Location::Host, Location::Device) });
    Ok(memory)
}

/// Where the `bytes` bytes of the parameter `name` live.
fn locate_range(name: &str, pointer: *const c_void, bytes: usize) -> Result<Location> {
    ensure!(!pointer.is_null(), NullPointer, "{name} is null");
    let nearest = BLOCKS.lock().range(..=pointer.addr()).next_back().map(|(&start, &block)| (start, block));
    match nearest.map(|(start, block)| (pointer.addr() - start, block)) {
        Some((offset, block)) if offset < block.bytes.max(1) => {
            let room = block.bytes - offset;
            ensure!(bytes <= room, InvalidSize, "{name} has room for {room} bytes, not {bytes}");
            Ok(block.location)
        }
        _ => device::locate(pointer),
    }
}

/// Allocates `bytes` bytes, aligned to 256, on the active back end: device memory on a GPU, which the host must
/// not read or write, and plain memory on the CPU. On failure `*memory` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lacuna_malloc(memory: *mut *mut c_void, bytes: usize) -> lacuna_status {
    entry("lacuna_malloc", || {
        ensure!(!memory.is_null(), NullPointer, "memory is null");
        let allocated = allocate(bytes);
        // SAFETY: the caller gives room for one pointer.
        unsafe { memory.write(*allocated.as_ref().unwrap_or(&null_mut())) };
        allocated.map(drop)
    })
}

/// Waits for queued work, then frees memory from `lacuna_malloc`. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lacuna_free(memory: *mut c_void) -> lacuna_status {
    entry("lacuna_free", || {
        if memory.is_null() {
            return Ok(());
        }
        let block = BLOCKS.lock().remove(&memory.addr());
        let block =
            block.ok_or_else(|| error!(UninitializedObject, "{memory:p} is not live memory from lacuna_malloc"))?;
        match block.location {
            Location::Device(gpu) => gpu.free_unpooled(DevicePtr::from_raw(memory))?,
            // SAFETY: the block came from `posix_memalign`, and was live until now.
            Location::Host => unsafe { libc::free(memory) },
        }
        Ok(())
    })
}

/// Copies between host and device memory in any direction; the ranges must not overlap. It starts after the work
/// queued on the default stream and on those from `lacuna_stream_create`, and is complete on return.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lacuna_memcpy(target: *mut c_void, source: *const c_void, bytes: usize) -> lacuna_status {
    entry("lacuna_memcpy", || {
        if bytes == 0 {
            return Ok(());
        }
        ensure!(isize::try_from(bytes).is_ok(), InvalidSize, "{bytes} bytes is more than any array holds");
        let locations = (locate_range("target", target, bytes)?, locate_range("source", source, bytes)?);
        ensure!(target.addr().abs_diff(source.addr()) >= bytes, InvalidValue, "target and source overlap");
        // SAFETY: called only for host memory, of which the caller gives `bytes` bytes, apart from the source.
        let host_target = || unsafe { slice::from_raw_parts_mut(target.cast::<u8>(), bytes) };
        // SAFETY: as above.
        let host_source = || unsafe { slice::from_raw_parts(source.cast::<u8>(), bytes) };
        let (device_target, device_source) = (DevicePtr::from_raw(target), DevicePtr::from_raw(source));
        match locations {
            (Location::Host, Location::Host) => threads::copy(host_target(), host_source()),
            (Location::Host, Location::Device(gpu)) => gpu.null_stream().download(host_target(), device_source)?,
            (Location::Device(gpu), from) => {
                let stream = gpu.null_stream();
                match from {
                    Location::Host => stream.upload(device_target, host_source())?,
                    Location::Device(_) => stream.copy(device_target, device_source, bytes)?,
                }
                stream.synchronize()?;
            }
        }
        Ok(())
    })
}

/// Gives back the device memory that the library keeps for reuse, so that other libraries can have it.
#[unsafe(no_mangle)]
pub extern "C" fn lacuna_trim() -> lacuna_status {
    entry("lacuna_trim", || if device::started() { device::preferred()?.map_or(Ok(()), Gpu::trim) } else { Ok(()) })
}
