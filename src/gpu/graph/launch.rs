//! Launch shapes, and the program of kernels that depend on no type.

use bytemuck::Pod;

use super::prelude::Prelude;
use crate::base::Result;
use crate::device::{Launch, Module, Program, Source, Stream};
use crate::source;

/// The size of a block, unless a kernel says otherwise.
pub const THREADS: u32 = 256;
/// How many positions `StoreView::for_each_position` gives a thread at a time.
pub const POSITIONS_PER_THREAD: u64 = 16;
/// No array with more elements than this fits on a GPU. Iso full matrices can claim more.
pub const MOST_POSITIONS: u64 = 1 << 40;

pub fn untyped_program() -> Program {
    const SOURCES: &[Source] = &[
        Source::PRELUDE,
        source!("kernels_common/tally.h"),
        source!("kernels_common/graph/view.h"),
        source!("kernels_common/graph/scan.h"),
        source!("kernels_common/graph/scan.cu"),
        source!("kernels_common/graph/ranks.h"),
        source!("kernels_common/graph/compact.cu"),
        source!("kernels_common/graph/places.cu"),
        source!("kernels_common/graph/terms.cu"),
    ];
    Program::new("graph_untyped", SOURCES, Prelude::new().into())
}

/// A loaded program and the stream that its kernels run on. They all loop over their work, so any grid is right.
#[derive(Clone, Copy)]
pub struct Kernels {
    pub stream: Stream,
    pub module: Module,
}

impl Kernels {
    pub fn load(stream: Stream, program: &Program) -> Result<Self> {
        Ok(Self { stream, module: stream.gpu().load(program)? })
    }

    pub fn untyped(stream: Stream) -> Result<Self> {
        Self::load(stream, &untyped_program())
    }

    pub fn launch<A: Pod>(self, name: &str, shape: Launch, arguments: &A) -> Result<()> {
        self.stream.launch(&self.module.kernel(name)?, shape, arguments)
    }

    /// For items of equal, small cost.
    pub fn over_items<A: Pod>(self, name: &str, items: u64, arguments: &A) -> Result<()> {
        self.launch(name, Launch::strided(self.stream.gpu(), items, THREADS), arguments)
    }

    /// For `StoreView::for_each_position`.
    pub fn over_positions<A: Pod>(self, name: &str, positions: u64, arguments: &A) -> Result<()> {
        self.over_items(name, positions.div_ceil(POSITIONS_PER_THREAD), arguments)
    }

    /// One block each, so that the hardware balances uneven work.
    pub fn over_blocks<A: Pod>(self, name: &str, blocks: u64, threads: u32, arguments: &A) -> Result<()> {
        let most = self.stream.gpu().properties().max_grid[0];
        self.launch(name, Launch::linear(blocks.min(most.into()) as u32, threads), arguments)
    }

    pub fn over_warps<A: Pod>(self, name: &str, warps: u64, threads: u32, arguments: &A) -> Result<()> {
        self.over_blocks(name, (warps * self.lanes()).div_ceil(threads.into()), threads, arguments)
    }

    /// How many of `jobs` a warp sets up at a time, one to a lane: fewer if that would leave the GPU part empty.
    pub fn batch(self, jobs: u64) -> u64 {
        jobs.div_ceil(self.resident_warps()).clamp(1, self.lanes())
    }

    /// For warps that take a [`Self::batch`] at a time.
    pub fn over_batches<A: Pod>(self, name: &str, jobs: u64, arguments: &A) -> Result<()> {
        const WAVES: u64 = 4;
        self.over_warps(name, jobs.div_ceil(self.batch(jobs)).min(WAVES * self.resident_warps()), THREADS, arguments)
    }

    /// The most blocks of this kernel that the GPU holds at once.
    pub fn resident_blocks(self, name: &str, threads: u32, shared_bytes: usize) -> Result<u64> {
        let each = self.module.kernel(name)?.resident_blocks(threads, shared_bytes)?.max(1);
        Ok((each * self.stream.gpu().properties().multiprocessors).into())
    }

    pub fn lanes(self) -> u64 {
        self.stream.gpu().properties().lanes.into()
    }

    /// The most warps that the GPU holds at once.
    pub fn resident_warps(self) -> u64 {
        let gpu = self.stream.gpu().properties();
        u64::from(gpu.multiprocessors * gpu.threads_per_multiprocessor / gpu.lanes)
    }
}
