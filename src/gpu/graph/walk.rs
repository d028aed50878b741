//! The product one dot at a time, and the dots that any kernel finds too long for one warp.

use super::job::{Job, Operands};
use super::launch::Kernels;
use super::pieces::{self, PieceList, Pieces};
use super::specialisation::{Specialisation, product_sources};
use crate::base::Result;
use crate::device::{Program, Source};
use crate::note;
use crate::storage::Store;

/// A walk of this many steps is left to the kernel for pieces.
const LONG_WALK: u64 = 512;
/// The blocks that a multiprocessor should hold, which bounds each thread's registers.
const WALK_BLOCKS: u32 = 4;

kernel_struct! {
    struct WalkArguments {
        product: Operands,
        pieces: Pieces,
        batch: u64,
    }
}

pub fn program(specialisation: &Specialisation) -> Result<Program> {
    const SOURCES: &[Source] = product_sources!(
        "kernels_common/graph/groups.h",
        "kernels_common/graph/pieces.h",
        "kernels_common/graph/dot.h",
        "kernels_common/graph/walk.cu"
    );
    let prelude = pieces::define(specialisation.prelude()?).define("WALK_BLOCKS", WALK_BLOCKS);
    Ok(Program::new("graph_walk", SOURCES, prelude.into()))
}

pub fn run(job: &Job) -> Result<()> {
    note!("kernel=walk");
    let kernels = Kernels::load(job.stream, &program(&job.specialisation)?)?;
    let list = long_dot_list(job, LONG_WALK)?;
    let arguments =
        WalkArguments { product: job.operands, pieces: list.view, batch: kernels.batch(job.operands.place_count) };
    kernels.over_batches("walk_dots", job.operands.place_count, &arguments)?;
    list.finish(kernels, "walk_pieces", &arguments)
}

pub fn long_dot_list(job: &Job, min_length: u64) -> Result<PieceList> {
    let longest = |store: &Store| if store.is_dense() { store.minors } else { store.minors.min(store.nvals) };
    let longest = longest(job.left).min(longest(job.right));
    let each_line_of = |store: &Store, other: &Store| (store.lines() as u64).saturating_mul(other.slots() as u64);
    let total = each_line_of(job.left, job.right).min(each_line_of(job.right, job.left));
    PieceList::new(job.stream, min_length, longest, total.min(longest.saturating_mul(job.operands.place_count)))
}

/// Computes the dots that another program listed. Waiting for their number spares compiling this one for none.
pub fn finish_long_dots(job: &Job, list: PieceList) -> Result<()> {
    if list.count()? == 0 {
        return Ok(());
    }
    let arguments = WalkArguments { product: job.operands, pieces: list.view, batch: 0 };
    list.finish(Kernels::load(job.stream, &program(&job.specialisation)?)?, "walk_pieces", &arguments)
}
