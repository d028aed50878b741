//! The product one dot at a time, and the dots that any kernel finds too long for one warp.

use super::launch::{Kernels, THREADS};
use super::product::{Job, Operands};
use super::specialisation::{Specialisation, product_sources};
use super::view::allocate;
use crate::base::Result;
use crate::device::{DeviceBuffer, DevicePtr, Program, Source};
use crate::note;
use crate::storage::Store;

/// A walk of this many steps is shared among warps.
const LONG_WALK: u64 = 1024;
/// With more long dots than this, there is work enough for every warp without sharing the rest.
const MOST_LONG_DOTS: u64 = 1 << 16;
const MOST_PIECES_PER_DOT: u64 = 4096;
/// Enough warps to fill the GPU this many times even out their unequal work.
const WAVES: u64 = 4;
/// The most that a partial sum takes: a double complex value and a flag.
const SUM_BYTES: usize = 24;

kernel_struct! {
    pub struct LongDots {
        places: DevicePtr,
        count: DevicePtr,
        capacity: u64,
        min_length: u64,
    }
}

kernel_struct! {
    struct WalkArguments {
        product: Operands,
        long_dots: LongDots,
        batch: u64,
    }
}

kernel_struct! {
    struct PieceArguments {
        product: Operands,
        places: DevicePtr,
        dots: u64,
        pieces_per_dot: u64,
        piece_sums: DevicePtr,
    }
}

pub fn program(specialisation: &Specialisation) -> Result<Program> {
    const SOURCES: &[Source] = product_sources!("kernels_common/graph/dot.h", "kernels_common/graph/walk.cu");
    Ok(Program::new("graph_walk", SOURCES, specialisation.prelude()?.define("SUM_BYTES", SUM_BYTES).into()))
}

pub fn run(job: &Job) -> Result<()> {
    note!("kernel=walk");
    let kernels = Kernels::load(job.stream, &program(&job.specialisation)?)?;
    let places = job.operands.place_count;
    let batch = places.div_ceil(kernels.resident_warps()).min(kernels.lanes());
    let queue = LongDotQueue::new(job, LONG_WALK)?;
    let arguments = WalkArguments { product: job.operands, long_dots: queue.long_dots, batch };
    kernels.over_warps("walk_dots", places.div_ceil(batch), THREADS, &arguments)?;
    queue.finish(job)
}

/// Where a kernel lists the dots that it leaves undone.
pub struct LongDotQueue {
    pub long_dots: LongDots,
    /// `None` if no vector is long enough.
    memory: Option<DeviceBuffer>,
}

impl LongDotQueue {
    pub fn new(job: &Job, min_length: u64) -> Result<Self> {
        let longest = |store: &Store| if store.is_dense() { store.minors } else { store.minors.min(store.nvals) };
        let mut long_dots = LongDots { places: DevicePtr::NULL, count: DevicePtr::NULL, capacity: 0, min_length };
        if longest(job.left).min(longest(job.right)) < min_length {
            return Ok(Self { long_dots: LongDots { min_length: u64::MAX, ..long_dots }, memory: None });
        }
        long_dots.capacity = job.operands.place_count.min(MOST_LONG_DOTS);
        let memory = allocate(job.stream, 1 + long_dots.capacity, size_of::<u64>())?;
        (long_dots.count, long_dots.places) = (memory.ptr(), memory.ptr().offset(size_of::<u64>()));
        job.stream.fill(long_dots.count, 0, size_of::<u64>())?;
        Ok(Self { long_dots, memory: Some(memory) })
    }

    /// Waits for the list, and computes its dots.
    pub fn finish(self, job: &Job) -> Result<()> {
        let LongDots { places, count, capacity, .. } = self.long_dots;
        let dots = if self.memory.is_some() { job.stream.read::<u64>(count)?.min(capacity) } else { 0 };
        if dots == 0 {
            return Ok(());
        }
        note!("long_dots={dots}");
        let kernels = Kernels::load(job.stream, &program(&job.specialisation)?)?;
        let pieces_per_dot = (WAVES * kernels.resident_warps()).div_ceil(dots).min(MOST_PIECES_PER_DOT);
        let sums = allocate(job.stream, dots * pieces_per_dot, SUM_BYTES)?;
        let arguments = PieceArguments { product: job.operands, places, dots, pieces_per_dot, piece_sums: sums.ptr() };
        kernels.over_warps("walk_pieces", dots * pieces_per_dot, THREADS, &arguments)?;
        kernels.over_warps("join_pieces", dots, THREADS, &arguments)
    }
}
