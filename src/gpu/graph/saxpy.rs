//! The product of sparse operands row by row, for any mask or none.

use bytemuck::Zeroable;

use super::accumulate::{self, can_accumulate};
use super::job::{Job, Operands, Problem};
use super::launch::{Kernels, THREADS};
use super::places::Places;
use super::rearrange::transpose;
use super::scan::scan;
use super::specialisation::{Specialisation, product_sources};
use super::view::{Integers, allocate, into_indices};
use crate::base::Result;
use crate::device::{DevicePtr, Program, Source, Stream};
use crate::storage::{Indices, Pattern, Store, Width};
use crate::{ensure, error, note};

/// The blocks that a multiprocessor should hold, which bounds each thread's registers.
const SAXPY_BLOCKS: u32 = 4;
/// A right operand with more columns than this, and than this many for each entry, is renumbered to its used ones.
const FEW_COLUMNS: u64 = 1 << 20;
const MOST_COLUMNS_PER_ENTRY: u64 = 16;

kernel_struct! {
    struct SaxpyArguments {
        product: Operands,
        has_mask: u32,
        complement: u32,
        columns: Integers,
        starts: DevicePtr,
        offsets: Integers,
        indices: Integers,
        block_rows: DevicePtr,
        counters: DevicePtr,
    }
}

pub fn program(specialisation: &Specialisation) -> Result<Program> {
    const SOURCES: &[Source] = product_sources!(
        "kernels_common/graph/scan.h",
        "kernels_common/graph/team.h",
        "kernels_common/graph/accumulate.h",
        "kernels_common/graph/saxpy_row.h",
        "kernels_common/graph/saxpy.cu"
    );
    let prelude = specialisation.for_scattering().prelude()?.define("SAXPY_BLOCKS", SAXPY_BLOCKS);
    Ok(Program::new("graph_saxpy", SOURCES, accumulate::define(prelude, &specialisation.semiring.add)?.into()))
}

/// A store without its empty columns, and the numbers that the others had.
struct Renumbered {
    store: Store,
    columns: Indices,
}

impl Renumbered {
    fn new(stream: Stream, store: &Store) -> Result<Self> {
        let by_column = transpose(stream, store)?;
        let Pattern::Hypersparse { lines, list, offsets, indices } = by_column.pattern.clone() else {
            return Err(error!(Internal, "the transpose of a very wide matrix is not hypersparse"));
        };
        let (shape, pattern) = ((lines as u64, store.majors), Pattern::Sparse { offsets, indices });
        let packed = Store::new(store.ty, shape, store.nvals, pattern, by_column.values.clone(), store.iso);
        Ok(Self { store: transpose(stream, &packed)?, columns: list })
    }
}

/// `T(i,:) = sum over k of left(i,k) * right(k,:)`, for sparse or hypersparse operands.
/// It needs 16 bytes for each line besides the result, however many terms there are.
pub fn saxpy_product(stream: Stream, problem: &Problem) -> Result<Store> {
    let Problem { mask, left, right, product } = *problem;
    let (ty, shape) = (product.semiring.add.ty(), (left.majors, right.minors));
    if problem.is_plainly_empty() {
        return Store::empty(ty, shape);
    }
    ensure!(can_accumulate(product), NotImplemented, "this monoid has no atomic form");
    let is_wide = right.minors > FEW_COLUMNS.max(right.nvals * MOST_COLUMNS_PER_ENTRY);
    let renumbered = is_wide.then(|| right.derive(|| Renumbered::new(stream, right))).transpose()?;
    let columns = renumbered.as_ref().map(|right| right.columns.buffer.device(stream.gpu())).transpose()?;
    note!("kernel=saxpy");

    let places = match mask {
        Some(mask) => Places::of_entries(stream, mask)?,
        None => Places::everywhere(stream, (0, 0), None)?,
    };
    let problem = Problem { right: renumbered.as_ref().map_or(right, |right| &right.store), ..*problem };
    let job = Job::new(stream, &problem, &places)?;
    let kernels = Kernels::load(stream, &program(&job.specialisation)?)?;
    let lines = left.lines() as u64;
    let starts = stream.alloc_zeroed((lines as usize + 1) * size_of::<u64>())?;
    let (block_rows, counters) =
        (allocate(stream, lines, size_of::<u64>())?, stream.alloc_zeroed(size_of::<[u64; 4]>())?);
    let mut arguments = SaxpyArguments {
        product: job.operands,
        has_mask: mask.is_some().into(),
        complement: mask.is_some_and(|mask| mask.complement).into(),
        starts: starts.ptr(),
        block_rows: block_rows.ptr(),
        counters: counters.ptr(),
        ..Zeroable::zeroed()
    };
    if let Some((right, columns)) = renumbered.as_ref().zip(columns.as_ref()) {
        arguments.columns = Integers::new(columns.ptr(), right.columns.width);
    }
    run_pass(kernels, &arguments)?;
    scan(stream, starts.ptr(), lines)?;
    let nvals: u64 = stream.read(starts.ptr().offset(lines as usize * size_of::<u64>()))?;
    if nvals == 0 {
        return Store::empty(ty, shape);
    }

    let (offset_width, index_width) = (Width::holding(nvals), Width::holding(shape.1));
    let (offsets, indices) =
        (allocate(stream, lines + 1, offset_width.bytes())?, allocate(stream, nvals, index_width.bytes())?);
    let values = problem.values(stream, nvals)?;
    arguments.product.values = values.ptr();
    arguments.offsets = Integers::new(offsets.ptr(), offset_width);
    arguments.indices = Integers::new(indices.ptr(), index_width);
    run_pass(kernels, &arguments)?;

    let (offsets, indices) = (into_indices(offsets, offset_width), into_indices(indices, index_width));
    let pattern = match &left.pattern {
        Pattern::Hypersparse { lines, list, .. } => {
            Pattern::Hypersparse { lines: *lines, list: list.clone(), offsets, indices }
        }
        _ => Pattern::Sparse { offsets, indices },
    };
    let values = values.written()?;
    Ok(Store::new(ty, shape, nvals, pattern, values.buffer, values.iso))
}

fn run_pass(kernels: Kernels, arguments: &SaxpyArguments) -> Result<()> {
    let lines = arguments.product.left.vectors;
    kernels.over_items("saxpy_by_warps", lines * kernels.lanes(), arguments)?;
    let blocks = kernels.resident_blocks("saxpy_by_blocks", THREADS, 0)?;
    kernels.over_blocks("saxpy_by_blocks", blocks.min(lines), THREADS, arguments)
}
