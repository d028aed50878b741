//! The product of sparse operands a row at a time, with the left operand's row held in shared memory.

use super::job::{Job, Operands};
use super::launch::{Kernels, THREADS};
use super::pieces::{self, Pieces};
use super::specialisation::{Specialisation, product_sources};
use super::view::allocate;
use super::walk;
use crate::base::Result;
use crate::device::{DevicePtr, Launch, Program, Properties, Source};
use crate::note;

/// Holding a row pays when several dots use it, and when there are enough dots to fill the GPU.
const LEAST_PLACES_PER_ROW: u64 = 4;
const LEAST_PLACES: u64 = 2048;

/// A row with more places or entries than this is heavy.
const LIGHT_LIMIT: u64 = 128;
const LIGHT_THREADS: u32 = 128;
/// About how many places a warp takes, in whole rows.
const LIGHT_PLACES_PER_WARP: u64 = 256;

const HEAVY_THREADS: u32 = 512;
const MOST_HEAVY_WORDS: usize = 16384;
const HEAVY_ROW_BYTES: usize = 96;

/// Heavy rows are cut into about this many tasks for each resident block, of at least this many streamed indices.
const TASKS_PER_BLOCK: u64 = 16;
const LEAST_TASK_WORK: u64 = 1 << 15;
/// Shorter dots are never worth taking from the warp that finds them.
const LEAST_LONG_DOT: u64 = 1 << 13;

/// Sizes that depend on the GPU and on the registers that a specialisation needs.
struct Policy {
    /// The blocks that a multiprocessor should hold, which bounds each thread's registers.
    light_blocks: u32,
    heavy_blocks: u32,
    /// The words of shared memory in a block's table.
    heavy_words: usize,
}

impl Policy {
    fn new(target: &Properties, specialisation: &Specialisation) -> Self {
        let is_lean = specialisation.narrow && specialisation.equal_terms;
        let light_resident = target.threads_per_multiprocessor.min(1024);
        let heavy_resident = target.threads_per_multiprocessor.min(if is_lean { 1536 } else { 1024 });
        let heavy_blocks = heavy_resident / HEAVY_THREADS;
        // Three quarters at most: on NVIDIA the rest is the cache that streamed vectors pass through.
        let share = target.shared_bytes_per_multiprocessor / 4 * 3 / heavy_blocks as usize;
        let heavy_words = (share / size_of::<u32>() / 256 * 256).min(MOST_HEAVY_WORDS);
        Self { light_blocks: light_resident / LIGHT_THREADS, heavy_blocks, heavy_words }
    }
}

kernel_struct! {
    struct Totals {
        heavy_rows: u64,
        heavy_work: u64,
        task_counts: [u64; 3],
    }
}

kernel_struct! {
    struct LightArguments {
        product: Operands,
        hands: u64,
        heavy_rows: DevicePtr,
        totals: DevicePtr,
    }
}

kernel_struct! {
    struct HeavyArguments {
        product: Operands,
        long_dots: Pieces,
        heavy_rows: DevicePtr,
        totals: DevicePtr,
        tasks: DevicePtr,
        task_capacity: u64,
        task_work: u64,
    }
}

pub fn program(target: &Properties, specialisation: &Specialisation) -> Result<Program> {
    const SOURCES: &[Source] = product_sources!(
        "kernels_common/graph/scan.h",
        "kernels_common/graph/team.h",
        "kernels_common/graph/groups.h",
        "kernels_common/graph/pieces.h",
        "kernels_common/graph/dot.h",
        "kernels_common/graph/row_table.h",
        "kernels_common/graph/held.cu",
        "kernels_common/graph/skew.cu"
    );
    let policy = Policy::new(target, specialisation);
    let prelude = pieces::define(specialisation.prelude()?)
        .define("LIGHT_LIMIT", LIGHT_LIMIT)
        .define("LIGHT_THREADS", LIGHT_THREADS)
        .define("LIGHT_BLOCKS", policy.light_blocks)
        .define("HEAVY_THREADS", HEAVY_THREADS)
        .define("HEAVY_BLOCKS", policy.heavy_blocks)
        .define("HEAVY_WORDS", policy.heavy_words)
        .define("HEAVY_ROW_BYTES", HEAVY_ROW_BYTES);
    Ok(Program::new("graph_held", SOURCES, prelude.into()))
}

pub fn kernels(job: &Job) -> Result<Kernels> {
    Kernels::load(job.stream, &program(job.stream.gpu().properties(), &job.specialisation)?)
}

pub fn suits(job: &Job) -> bool {
    let Operands { places, place_count, .. } = job.operands;
    let are_sparse = !job.left.is_dense() && !job.right.is_dense();
    are_sparse && place_count >= LEAST_PLACES && place_count / places.vectors >= LEAST_PLACES_PER_ROW
}

pub fn run(job: &Job) -> Result<()> {
    note!("kernel=held");
    let (stream, kernels) = (job.stream, kernels(job)?);
    let (rows, places) = (job.operands.places.vectors, job.operands.place_count);
    let most_heavy_rows = rows.min((places + job.left.nvals) / LIGHT_LIMIT);
    let heavy_rows = allocate(stream, most_heavy_rows, HEAVY_ROW_BYTES)?;
    let totals = stream.alloc_zeroed(size_of::<Totals>())?;

    let places_per_warp = LIGHT_PLACES_PER_WARP.min(places / kernels.resident_warps());
    let hands = rows.div_ceil((places_per_warp / places.div_ceil(rows)).clamp(1, kernels.lanes()));
    let light = LightArguments { product: job.operands, hands, heavy_rows: heavy_rows.ptr(), totals: totals.ptr() };
    kernels.over_warps("light_rows", hands, LIGHT_THREADS, &light)?;
    kernels.over_warps("weigh_rows", most_heavy_rows.min(kernels.resident_warps()), THREADS, &light)?;

    let listed: Totals = stream.read(totals.ptr())?;
    if listed.heavy_rows == 0 { Ok(()) } else { run_heavy_rows(job, kernels, &light, listed) }
}

fn run_heavy_rows(job: &Job, kernels: Kernels, light: &LightArguments, listed: Totals) -> Result<()> {
    note!("heavy_rows={}", listed.heavy_rows);
    let target = job.stream.gpu().properties();
    let shared_bytes = Policy::new(target, &job.specialisation).heavy_words * size_of::<u32>();
    let blocks = kernels.resident_blocks("heavy_rows", HEAVY_THREADS, shared_bytes)?;

    let task_work = (listed.heavy_work / (TASKS_PER_BLOCK * blocks)).max(LEAST_TASK_WORK);
    // Rounding up gives each row at most one task more than its share.
    let task_capacity = listed.heavy_rows + listed.heavy_work / task_work;
    let tasks = allocate(job.stream, task_capacity, size_of::<[u32; 2]>())?;
    // A dot is long if it is more than a warp's share of all the work.
    let list = walk::long_dot_list(job, (listed.heavy_work / kernels.resident_warps()).max(LEAST_LONG_DOT))?;
    let arguments = HeavyArguments {
        product: job.operands,
        long_dots: list.view,
        heavy_rows: light.heavy_rows,
        totals: light.totals,
        tasks: tasks.ptr(),
        task_capacity,
        task_work,
    };
    kernels.over_items("plan_tasks", listed.heavy_rows, &arguments)?;
    let shape = Launch::linear(blocks.min(task_capacity) as u32, HEAVY_THREADS).with_shared(shared_bytes);
    kernels.launch("heavy_rows", shape, &arguments)?;
    walk::finish_long_dots(job, list)
}
