//! A dense vector times a large sparse matrix that is used again and again.
//!
//! Walking a matrix with scattered indices costs one request to the L2 cache for each entry, and those are what run
//! out. Once a loop has shown itself, the matrix gets a cached [`Layout`] that needs several times fewer.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::accumulate;
use super::job::{Job, Operands};
use super::launch::Kernels;
use super::panel_layout::{Layout, shared_bytes, slot_bits};
use super::specialisation::{Specialisation, product_sources};
use crate::algebra::{BinaryOpcode, Semiring, Type};
use crate::base::{ErrorKind, Result};
use crate::device::{DevicePtr, Launch, Program, Properties, Source};
use crate::note;
use crate::storage::Buffer;

const PANEL_THREADS: u32 = 1024;
/// The layout costs about as much as this many products without it.
const USES_BEFORE_LAYOUT: u32 = 8;
/// A shorter vector stays in each multiprocessor's own cache.
const SHORTEST_VECTOR: u64 = 1 << 16;
/// With fewer entries than this for each resident thread, launches take most of the time.
const LEAST_ENTRIES_PER_THREAD: u64 = 16;

kernel_struct! {
    struct PanelArguments {
        product: Operands,
        entries: DevicePtr,
        slot_majors: DevicePtr,
        tile_starts: DevicePtr,
        positions: u32,
        slots: u32,
        slot_bits: u32,
        tiles_per_panel: u32,
        tiles: u32,
        share: u32,
    }
}

/// The products so far that could have used a store's layout.
#[derive(Default)]
struct Uses(AtomicU32);

/// A store's cached layout, or the finding that it should have none.
struct Cached<const WITH_VALUES: bool>(Option<Arc<Layout>>);

pub fn program(target: &Properties, specialisation: &Specialisation) -> Result<Program> {
    const SOURCES: &[Source] = product_sources!("kernels_common/graph/accumulate.h", "kernels_common/graph/panels.cu");
    let prelude = specialisation.prelude()?.define("PANEL_THREADS", PANEL_THREADS);
    let shared = shared_bytes(slot_bits(target), specialisation.semiring.add.ty().size());
    let fitting = (target.shared_bytes_per_multiprocessor / shared) as u32;
    let prelude = prelude.define("PANEL_BLOCKS", fitting.min(target.threads_per_multiprocessor / PANEL_THREADS));
    Ok(Program::new("graph_panels", SOURCES, accumulate::define(prelude, &specialisation.semiring.add)?.into()))
}

fn suits(job: &Job) -> bool {
    let Specialisation { semiring: Semiring { add, multiply }, left, right, narrow, .. } = &job.specialisation;
    let (places, gpu) = (job.operands.places, job.stream.gpu().properties());
    let is_unmasked = places.offsets.data == DevicePtr::NULL && places.present == DevicePtr::NULL;
    let gathers_values = left.dense && !right.dense && left.ty.is_some() && !job.left.iso;
    // Sums of one byte are mostly Boolean, and like those of ANY they end a walk early.
    let has_plain_sums = add.ty().size() > 1 && !add.ty().is_complex() && add.op.opcode() != BinaryOpcode::Any;
    let least_entries = LEAST_ENTRIES_PER_THREAD * u64::from(gpu.multiprocessors * gpu.threads_per_multiprocessor);
    let is_large = job.right.minors >= SHORTEST_VECTOR && job.right.nvals >= least_entries;
    *narrow
        && places.vectors == 1
        && is_unmasked
        && gathers_values
        && has_plain_sums
        && add.ty().is_builtin()
        && right.ty.is_none_or(Type::is_builtin)
        && !multiply.is_positional()
        && is_large
}

/// The right operand's layout, if this job should use it. Counts the job as a use.
pub fn layout_for(job: &Job) -> Result<Option<Arc<Layout>>> {
    if !suits(job) {
        return Ok(None);
    }
    let uses = job.right.derive(|| Ok(Uses::default()))?;
    if uses.0.load(Ordering::Relaxed) < USES_BEFORE_LAYOUT {
        uses.0.fetch_add(1, Ordering::Relaxed);
        return Ok(None);
    }
    let with_values = job.specialisation.right.ty.is_some() && !job.right.iso;
    let layout = if with_values { cached::<true>(job)? } else { cached::<false>(job)? };
    Ok(layout.filter(|layout| layout.slot_bits <= slot_bits(job.stream.gpu().properties())))
}

fn cached<const WITH_VALUES: bool>(job: &Job) -> Result<Option<Arc<Layout>>> {
    let make = || match Layout::new(job.stream, job.right, job.operands.right, WITH_VALUES) {
        Err(error) if error.kind() == ErrorKind::DeviceOutOfMemory => Ok(Cached::<WITH_VALUES>(None)),
        layout => Ok(Cached(layout?.map(Arc::new))),
    };
    Ok(job.right.derive(make)?.0.clone())
}

pub fn run(job: &Job, layout: &Layout) -> Result<()> {
    note!("kernel=panels");
    let gpu = job.stream.gpu();
    let kernels = Kernels::load(job.stream, &program(gpu.properties(), &job.specialisation)?)?;
    let pin = |buffer: &Buffer| buffer.device(gpu);
    let (entries, slot_majors, tile_starts) =
        (pin(&layout.entries)?, pin(&layout.slot_majors)?, pin(&layout.tile_starts)?);
    let values = layout.values.as_ref().map(pin).transpose()?;
    let shared = shared_bytes(layout.slot_bits, job.specialisation.semiring.add.ty().size());
    let blocks = kernels.resident_blocks("pull_panels", PANEL_THREADS, shared)?;
    let mut arguments = PanelArguments {
        product: job.operands,
        entries: entries.ptr(),
        slot_majors: slot_majors.ptr(),
        tile_starts: tile_starts.ptr(),
        positions: job.right.nvals as u32,
        slots: layout.slots as u32,
        slot_bits: layout.slot_bits,
        tiles_per_panel: layout.tiles_per_panel as u32,
        tiles: layout.tiles as u32,
        share: job.right.nvals.div_ceil(blocks) as u32,
    };
    arguments.product.right.values = values.as_ref().map_or(job.operands.right.values, |values| values.ptr());
    accumulate::start_sums(kernels, &job.operands)?;
    kernels.launch("pull_panels", Launch::linear(blocks as u32, PANEL_THREADS).with_shared(shared), &arguments)
}
