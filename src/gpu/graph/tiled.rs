//! The product of two bitmap or full operands into a bitmap.

use super::job::Job;
use super::launch::{Kernels, THREADS};
use super::specialisation::{Specialisation, product_sources};
use crate::base::Result;
use crate::device::{DevicePtr, Program, Source};
use crate::note;
use crate::storage::Format;

const TILE: u64 = 64;
/// A thinner result leaves most of a tile unused.
const LEAST_SIDE: u64 = 8;
/// A tile's depth is not split, so few deep tiles leave the GPU idle. Walking shares long dots out.
const DEEP: u64 = 4096;
const LEAST_DEEP_TILES: u64 = 4;
/// Tiles of larger values would not fit in shared memory.
const LARGEST_STAGED: usize = 16;

pub fn program(specialisation: &Specialisation, has_gaps: bool) -> Result<Program> {
    const SOURCES: &[Source] = product_sources!("kernels_common/graph/tiled.cu");
    let prelude = specialisation.prelude()?.define("TILE", TILE).define("HAS_GAPS", has_gaps);
    Ok(Program::new("graph_tiled", SOURCES, prelude.into()))
}

fn tiles(job: &Job) -> u64 {
    job.left.majors.div_ceil(TILE) * job.right.majors.div_ceil(TILE)
}

pub fn suits(job: &Job) -> bool {
    let is_all_dense =
        job.left.is_dense() && job.right.is_dense() && job.operands.places.offsets.data == DevicePtr::NULL;
    let operand_types = [job.specialisation.left.ty, job.specialisation.right.ty];
    is_all_dense
        && operand_types.into_iter().flatten().all(|ty| ty.size() <= LARGEST_STAGED)
        && job.left.majors.min(job.right.majors) >= LEAST_SIDE
        && (job.left.minors < DEEP || tiles(job) >= LEAST_DEEP_TILES)
}

pub fn run(job: &Job) -> Result<()> {
    note!("kernel=tiled");
    let has_gaps = job.left.format() == Format::Bitmap || job.right.format() == Format::Bitmap;
    let kernels = Kernels::load(job.stream, &program(&job.specialisation, has_gaps)?)?;
    kernels.over_blocks("tiled_dots", tiles(job), THREADS, &job.operands)
}
