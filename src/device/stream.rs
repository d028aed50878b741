//! Queues of GPU work, and kernel launches on them.

use std::ffi::c_void;

use bytemuck::Pod;

use super::driver::Handle;
use super::properties::MAX_BLOCK_THREADS;
use super::{DevicePtr, Gpu, Kernel, Properties};
use crate::base::{Error, Result};
use crate::ensure;

/// Calls queue work and return, unless they say that they wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream {
    pub(super) gpu: &'static Gpu,
    pub(super) handle: Handle,
}

/// The shape of a launch. Blocks are one-dimensional, and whole warps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    pub grid: [u32; 3],
    pub block: u32,
    /// Dynamic shared memory.
    pub shared_bytes: usize,
}

impl Launch {
    pub fn linear(blocks: u32, block: u32) -> Self {
        Self { grid: [blocks, 1, 1], block, shared_bytes: 0 }
    }

    /// For a grid-stride loop over `items`: a thread each, up to a few times what the GPU holds at once.
    pub fn strided(gpu: &Gpu, items: u64, block: u32) -> Self {
        const WAVES: u32 = 4;
        let Properties { multiprocessors, threads_per_multiprocessor, .. } = *gpu.properties();
        let enough = WAVES * multiprocessors * threads_per_multiprocessor.div_ceil(block);
        Self::linear(items.div_ceil(block.into()).min(enough.into()) as u32, block)
    }

    pub fn with_shared(self, shared_bytes: usize) -> Self {
        Self { shared_bytes, ..self }
    }

    fn fits(self, limits: &Properties) -> bool {
        self.grid.iter().zip(limits.max_grid).all(|(&blocks, most)| blocks <= most)
            && (1..=MAX_BLOCK_THREADS).contains(&self.block)
            && self.block.is_multiple_of(limits.lanes)
            && self.shared_bytes <= limits.shared_bytes_per_block
    }
}

impl Stream {
    /// A caller's `cudaStream_t` or `hipStream_t`; null is the null stream.
    ///
    /// # Safety
    /// `raw` must be a stream of `gpu` that outlives this value and the buffers allocated on it.
    pub unsafe fn from_raw(gpu: &'static Gpu, raw: *mut c_void) -> Self {
        Self { gpu, handle: Handle::new(raw) }
    }

    pub fn raw(self) -> *mut c_void {
        self.handle.raw()
    }

    /// Ends a stream from [`Gpu::create_stream`]. Its queued work still runs.
    ///
    /// # Safety
    /// No copy of the stream may be used again.
    pub unsafe fn destroy(self) -> Result<()> {
        self.gpu.with(|driver| driver.destroy_stream(self.handle))
    }

    pub fn gpu(self) -> &'static Gpu {
        self.gpu
    }

    /// Waits for the queued work, and reports any fault in it.
    pub fn synchronize(self) -> Result<()> {
        self.gpu.with(|driver| driver.synchronize_stream(self.handle))
    }

    pub fn copy(self, target: DevicePtr, source: DevicePtr, bytes: usize) -> Result<()> {
        if bytes == 0 { Ok(()) } else { self.gpu.with(|driver| driver.copy(target, source, bytes, self.handle)) }
    }

    pub fn fill(self, target: DevicePtr, byte: u8, bytes: usize) -> Result<()> {
        if bytes == 0 { Ok(()) } else { self.gpu.with(|driver| driver.fill(target, byte, bytes, self.handle)) }
    }

    /// Queues `kernel` with `arguments` as its one parameter. An empty grid does nothing.
    pub fn launch<A: Pod>(self, kernel: &Kernel, shape: Launch, arguments: &A) -> Result<()> {
        self.launch_bytes(kernel, shape, bytemuck::bytes_of(arguments))
    }

    fn launch_bytes(self, kernel: &Kernel, shape: Launch, arguments: &[u8]) -> Result<()> {
        if shape.grid.contains(&0) {
            return Ok(());
        }
        let name = kernel.name();
        ensure!(shape.fits(self.gpu.properties()), Internal, "{name}: {shape:?} is beyond the GPU's limits");
        let function = kernel.function_for(shape.shared_bytes)?;
        let launched = self.gpu.with(|driver| driver.launch(function, shape, arguments, self.handle));
        launched.map_err(|error| Error::new(error.kind(), format!("launching {name} as {shape:?}: {error}")))
    }
}
