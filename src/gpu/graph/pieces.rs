//! The list in which one kernel leaves the pieces of jobs too long for a warp, for the next kernel.

use bytemuck::{Pod, Zeroable};

use super::launch::{Kernels, THREADS};
use super::prelude::Prelude;
use super::view::allocate;
use crate::base::{Result, log};
use crate::device::{DeviceBuffer, DevicePtr, Stream};
use crate::note;

const PIECE_STEPS: u64 = 1024;
const MOST_PIECES_PER_JOB: u64 = 4096;
/// With more pieces than this, there is work enough for every warp without cutting up the remaining jobs.
const MOST_PIECES: u64 = 1 << 19;
/// The largest sum that a piece has room for.
pub const LARGEST_SUM: usize = 32;
const PIECE_BYTES: usize = 32 + LARGEST_SUM;

kernel_struct! {
    pub struct Pieces {
        list: DevicePtr,
        listed: DevicePtr,
        capacity: u64,
        min_length: u64,
    }
}

/// What `pieces.h` needs.
pub fn define(prelude: Prelude) -> Prelude {
    prelude
        .define("PIECE_STEPS", PIECE_STEPS)
        .define("MOST_PIECES_PER_JOB", MOST_PIECES_PER_JOB)
        .define("PIECE_BYTES", PIECE_BYTES)
}

pub struct PieceList {
    pub view: Pieces,
    /// `None` if no job can be long enough.
    memory: Option<DeviceBuffer>,
}

impl PieceList {
    /// For jobs of at least `min_length` steps, given bounds on the steps of one job and of all.
    pub fn new(stream: Stream, min_length: u64, longest: u64, total: u64) -> Result<Self> {
        if longest.min(total) < min_length {
            return Ok(Self { view: Pieces { min_length: u64::MAX, ..Zeroable::zeroed() }, memory: None });
        }
        let capacity = (total / min_length + total / PIECE_STEPS).min(MOST_PIECES);
        let memory = allocate(stream, 1 + capacity, PIECE_BYTES)?;
        stream.fill(memory.ptr(), 0, size_of::<u64>())?;
        let view = Pieces { list: memory.ptr().offset(PIECE_BYTES), listed: memory.ptr(), capacity, min_length };
        Ok(Self { view, memory: Some(memory) })
    }

    /// Waits for the kernel that writes the list.
    pub fn count(&self) -> Result<u64> {
        self.memory.as_ref().map_or(Ok(0), |memory| memory.stream().read(self.view.listed))
    }

    /// Launches the kernel that works through the list, whatever its length.
    pub fn finish<A: Pod>(self, kernels: Kernels, name: &str, arguments: &A) -> Result<()> {
        // Only the log is worth a wait.
        if let pieces @ 1.. = if log::enabled() { self.count()? } else { 0 } {
            note!("pieces={pieces}");
        }
        kernels.over_warps(name, self.view.capacity.min(2 * kernels.resident_warps()), THREADS, arguments)
    }
}
