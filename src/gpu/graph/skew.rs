//! Holding the right operand's rows instead of the left's, for the places where they are much longer.
//!
//! Those places are transposed, and become a second product that writes into the first one's result.

use bytemuck::Zeroable;

use super::compact::{Flags, Values, keep_flagged};
use super::held;
use super::job::{Job, Operands};
use super::launch::Kernels;
use super::places::Places;
use super::rearrange::transpose;
use super::view::{Integers, Resident, allocate, into_buffer};
use crate::algebra::Type;
use crate::base::Result;
use crate::device::{DeviceBuffer, DevicePtr};
use crate::note;
use crate::storage::{Pattern, Store, Width};

/// A prime, so that the samples do not keep step with rows of equal length.
const SAMPLES: u64 = 1021;
/// With fewer places, taking the samples is not worth a wait.
const LEAST_PLACES: u64 = 1 << 13;
/// What a second product costs in streamed indices: for each place, and once.
const COST_PER_PLACE: u64 = 64;
const FIXED_COST: u64 = 1 << 24;

kernel_struct! {
    struct SkewArguments {
        product: Operands,
        samples: u64,
        saving: DevicePtr,
        stays: DevicePtr,
        swaps: DevicePtr,
        numbers: Integers,
    }
}

/// Runs a job that suits held rows, as two products if a sample of its places says that this pays.
pub fn run(mut job: Job, places: &Places) -> Result<()> {
    let is_sparse = matches!(places.pattern, Pattern::Sparse { .. } | Pattern::Hypersparse { .. });
    let kernels = held::kernels(&job)?;
    if !is_sparse || places.count < LEAST_PLACES || !is_worth_splitting(&job, kernels)? {
        return held::run(&job);
    }
    let width = Width::holding(places.count);
    let (stays, swaps) = split(&job, kernels, places, width)?;
    let swaps = transpose(job.stream, &swaps)?;
    note!("swapped={}", swaps.nvals);

    let arrays = Resident::new(job.stream, &swaps, true)?;
    held::run(&job.swapped(arrays.view, swaps.nvals, Integers::new(arrays.view.values, width)))?;
    job.operands.places.present = stays.ptr();
    held::run(&job)
}

fn is_worth_splitting(job: &Job, kernels: Kernels) -> Result<bool> {
    let total = job.stream.alloc_zeroed(size_of::<u64>())?;
    let arguments =
        SkewArguments { product: job.operands, samples: SAMPLES, saving: total.ptr(), ..Zeroable::zeroed() };
    kernels.over_items("estimate_saving", SAMPLES, &arguments)?;
    let saving_per_place = job.stream.read::<u64>(total.ptr())? / SAMPLES;
    Ok(saving_per_place > COST_PER_PLACE + FIXED_COST / job.operands.place_count)
}

/// A byte for each place that says whether it stays, and the other places with their numbers as values.
fn split(job: &Job, kernels: Kernels, places: &Places, width: Width) -> Result<(DeviceBuffer, Store)> {
    let stays = allocate(job.stream, places.count, 1)?;
    let swaps = Flags::new(job.stream, places.count)?;
    let numbers = allocate(job.stream, places.count, width.bytes())?;
    let arguments = SkewArguments {
        product: job.operands,
        stays: stays.ptr(),
        swaps: swaps.ptr(),
        numbers: Integers::new(numbers.ptr(), width),
        ..Zeroable::zeroed()
    };
    kernels.over_positions("split_places", places.count, &arguments)?;
    let ty = if width == Width::W32 { Type::UINT32 } else { Type::UINT64 };
    let numbers = Values { ty, buffer: into_buffer(numbers), iso: false };
    Ok((stays, keep_flagged(swaps, places.shape, &places.pattern, places.view, numbers)?))
}
