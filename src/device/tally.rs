//! A count that a kernel sends to the host by itself, with no allocation, fill or copy. See `kernels_common/tally.h`.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};
use parking_lot::Mutex;

use super::{DevicePtr, Stream};
use crate::base::Result;
use crate::ensure;

/// The low bits of a report count the blocks, so it is never zero.
const BLOCK_BITS: u32 = 20;
/// Watching the report is quicker than asking the driver, but only the driver learns of a fault.
const LONGEST_WATCH: Duration = Duration::from_micros(100);

static IDLE: Mutex<Vec<Tally>> = Mutex::new(Vec::new());

/// `Tally` in a kernel's arguments.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TallyView {
    counter: DevicePtr,
    report: DevicePtr,
}

/// Serves one launch on a GPU's own stream.
pub struct Tally {
    stream: Stream,
    counter: DevicePtr,
    report: &'static AtomicU64,
}

impl Tally {
    pub fn new(stream: Stream) -> Result<Self> {
        let mut idle = IDLE.lock();
        if let Some(at) = idle.iter().position(|tally| tally.stream == stream) {
            return Ok(idle.swap_remove(at));
        }
        drop(idle);
        let counter = stream.gpu.alloc_unpooled(size_of::<u64>())?;
        stream.fill(counter, 0, size_of::<u64>())?;
        let pinned = stream.gpu.with(|driver| driver.alloc_pinned(size_of::<u64>()))?;
        // SAFETY: the block is aligned, is ours alone, and is never freed.
        let report = unsafe { AtomicU64::from_ptr(pinned.cast()) };
        report.store(0, Ordering::Release);
        Ok(Self { stream, counter, report })
    }

    pub fn view(&self) -> TallyView {
        TallyView { counter: self.counter, report: DevicePtr::from_raw(self.report.as_ptr()) }
    }

    /// The sum of what the kernel's threads added.
    pub fn wait(self) -> Result<i64> {
        let (started, has_come) = (Instant::now(), || self.report.load(Ordering::Acquire) != 0);
        while !has_come() && started.elapsed() < LONGEST_WATCH {
            std::hint::spin_loop();
        }
        if !has_come() {
            self.stream.synchronize()?;
        }
        let report = self.report.swap(0, Ordering::AcqRel);
        ensure!(report != 0, Internal, "a kernel ended without reporting its count");
        IDLE.lock().push(self);
        Ok(report.cast_signed() >> BLOCK_BITS)
    }
}
