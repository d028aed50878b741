//! Copies between plain host memory and the device, through pinned slots that the host fills or drains while
//! the bus works on another.

use bytemuck::Pod;
use parking_lot::Mutex;

use super::{DevicePtr, Event, Gpu, Stream, runtime};
use crate::base::{Result, log, threads};

/// Many small slots let a run of small uploads go ahead of the kernels queued between them.
const SMALL: RingShape = RingShape { slots: 16, slot_bytes: 128 << 10 };
const LARGE: RingShape = RingShape { slots: 2, slot_bytes: 16 << 20 };

/// Writes the piece of an upload that starts at an offset.
type Fill<'a> = &'a dyn Fn(usize, &mut [u8]);

#[derive(Clone, Copy, PartialEq, Eq)]
struct RingShape {
    slots: usize,
    slot_bytes: usize,
}

/// A GPU's idle rings. A transfer takes one out, so that threads never wait for one another here.
pub(super) struct Staging(Mutex<Vec<Ring>>);

struct Ring {
    shape: RingShape,
    slots: Vec<Slot>,
    next: usize,
}

struct Slot {
    memory: &'static mut [u8],
    /// Reached when the bus has finished with `memory`.
    released: Event,
}

impl Staging {
    pub fn new() -> Self {
        Self(Mutex::default())
    }
}

impl Ring {
    fn new(gpu: &'static Gpu, shape: RingShape) -> Result<Self> {
        let events = (0..shape.slots).map(|_| Event::new(gpu)).collect::<Result<Vec<_>>>()?;
        let bytes = shape.slots * shape.slot_bytes;
        let pinned = gpu.with(|driver| driver.alloc_pinned(bytes))?;
        // SAFETY: the block is ours alone, and is never freed.
        let memory = unsafe { std::slice::from_raw_parts_mut(pinned, bytes) };
        let slots = memory.chunks_mut(shape.slot_bytes).zip(events).map(|(memory, released)| Slot { memory, released });
        Ok(Self { shape, slots: slots.collect(), next: 0 })
    }

    /// Waits until the next slot is free, and returns its number.
    fn claim(&mut self) -> Result<usize> {
        let claimed = self.next;
        self.next = (claimed + 1) % self.slots.len();
        self.slots[claimed].released.synchronize().map(|()| claimed)
    }

    /// Even a transfer that fits one slot is cut up, if it is large, so that host and bus overlap.
    fn piece_bytes(&self, total: usize) -> usize {
        (total / 8).max(1 << 20).next_multiple_of(4096).min(self.shape.slot_bytes)
    }

    fn upload(&mut self, stream: Stream, target: DevicePtr, bytes: usize, fill: Fill) -> Result<()> {
        let piece_bytes = self.piece_bytes(bytes);
        for offset in (0..bytes).step_by(piece_bytes) {
            let claimed = self.claim()?;
            let slot = &mut self.slots[claimed];
            let piece = &mut slot.memory[..piece_bytes.min(bytes - offset)];
            fill(offset, piece);
            stream.copy(target.offset(offset), DevicePtr::from_raw(piece.as_ptr()), piece.len())?;
            slot.released.record(stream)?;
        }
        Ok(())
    }

    fn download(&mut self, stream: Stream, target: &mut [u8], source: DevicePtr) -> Result<()> {
        let piece_bytes = self.piece_bytes(target.len());
        let mut in_flight = None;
        for (number, piece) in target.chunks_mut(piece_bytes).enumerate() {
            let claimed = self.claim()?;
            let slot = &mut self.slots[claimed];
            let pinned = DevicePtr::from_raw(slot.memory.as_mut_ptr());
            stream.copy(pinned, source.offset(number * piece_bytes), piece.len())?;
            slot.released.record(stream)?;
            self.drain(in_flight.replace((claimed, piece)))?;
        }
        self.drain(in_flight)
    }

    fn drain(&self, in_flight: Option<(usize, &mut [u8])>) -> Result<()> {
        let Some((slot, piece)) = in_flight else { return Ok(()) };
        self.slots[slot].released.synchronize()?;
        threads::copy(piece, &self.slots[slot].memory[..piece.len()]);
        Ok(())
    }
}

impl Stream {
    /// Queues a copy to the device. `source` may be changed or freed as soon as this returns.
    pub fn upload(self, target: DevicePtr, source: &[u8]) -> Result<()> {
        self.upload_with(target, source.len(), &|offset, piece| threads::copy(piece, &source[offset..][..piece.len()]))
    }

    /// As [`Self::upload`], for bytes that `fill` makes a piece at a time. Pieces start at multiples of 4096 bytes.
    pub fn upload_with(self, target: DevicePtr, bytes: usize, fill: Fill) -> Result<()> {
        log::count_upload(bytes);
        self.with_ring(bytes, &mut |ring| ring.upload(self, target, bytes, fill))
    }

    /// Waits for the queued work, and copies from the device.
    pub fn download(self, target: &mut [u8], source: DevicePtr) -> Result<()> {
        log::count_download(target.len());
        self.with_ring(target.len(), &mut |ring| ring.download(self, target, source))
    }

    /// Waits for the queued work, and reads one value.
    pub fn read<T: Pod>(self, source: DevicePtr) -> Result<T> {
        let mut value = T::zeroed();
        self.download(bytemuck::bytes_of_mut(&mut value), source)?;
        Ok(value)
    }

    fn with_ring(self, bytes: usize, transfer: &mut dyn FnMut(&mut Ring) -> Result<()>) -> Result<()> {
        if bytes == 0 {
            return Ok(());
        }
        runtime::ensure_not_forked()?;
        let shape = if bytes <= SMALL.slots * SMALL.slot_bytes / 2 { SMALL } else { LARGE };
        let Staging(idle) = &self.gpu.staging;
        let found = {
            let mut idle = idle.lock();
            idle.iter().position(|ring| ring.shape == shape).map(|at| idle.swap_remove(at))
        };
        let mut ring = found.map_or_else(|| Ring::new(self.gpu, shape), Ok)?;
        let outcome = transfer(&mut ring);
        idle.lock().push(ring);
        outcome
    }
}
