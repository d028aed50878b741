//! Exclusive prefix sums.

use super::launch::{Kernels, THREADS};
use super::view::allocate;
use crate::base::Result;
use crate::device::{DevicePtr, Launch, Stream};

/// Each block adds up the totals of those before it, so there must not be many.
const MOST_BLOCKS: u64 = 1024;
const SHORTEST_STRETCH: u64 = 4 * THREADS as u64;

kernel_struct! {
    struct ScanArguments {
        numbers: DevicePtr,
        count: u64,
        stretch: u64,
        stretch_totals: DevicePtr,
    }
}

/// Replaces each of `count` `u64`s by the sum of those before it, and writes their total after the last.
pub fn scan(stream: Stream, numbers: DevicePtr, count: u64) -> Result<()> {
    let kernels = Kernels::untyped(stream)?;
    let stretch = count.div_ceil(MOST_BLOCKS).max(SHORTEST_STRETCH).next_multiple_of(THREADS.into());
    let blocks = count.div_ceil(stretch).max(1) as u32;
    let totals = allocate(stream, blocks.into(), size_of::<u64>())?;
    let arguments = ScanArguments { numbers, count, stretch, stretch_totals: totals.ptr() };
    kernels.launch("total_stretches", Launch::linear(blocks - 1, THREADS), &arguments)?;
    kernels.launch("scan_stretches", Launch::linear(blocks, THREADS), &arguments)
}
