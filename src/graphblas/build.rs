//! Filling an empty matrix from tuples, and reading its entries as tuples.

use std::sync::Arc;

use super::entrywise::cast_values;
use super::matrix::Matrix;
use super::placement::{self, Job, Work};
use super::require_castable;
use crate::algebra::{BinaryOp, Type};
use crate::base::Result;
use crate::cpu::apply::cast;
use crate::cpu::build::{Duplicates, Extent, Tuples, build_within, uniform_value};
use crate::device::Stream;
use crate::gpu::graph::rearrange as gpu;
use crate::storage::{IndexSlice, Orientation, Store, Values};
use crate::{cpu, ensure, error, note};

/// `cols` is `None` for a vector.
pub fn build(
    matrix: &Matrix,
    rows: IndexSlice,
    cols: Option<IndexSlice>,
    values: Values,
    duplicates: Duplicates,
) -> Result<()> {
    let mut state = matrix.lock();
    state.require_writable()?;
    ensure!(state.nvals()? == 0, OutputNotEmpty, "the output already has entries");
    let (ty, orientation) = (state.ty(), state.orientation());
    if let Duplicates::Combine(op) = duplicates {
        ensure!(!op.is_positional(), DomainMismatch, "a positional operator cannot combine duplicates");
        require_castable(values.ty, op.z_type(), "the values")?;
        require_castable(values.ty, op.x_type(), "the values")?;
        require_castable(values.ty, op.y_type(), "the values")?;
    }
    require_castable(values.ty, ty, "the values")?;
    note!("tuples={}", rows.len());
    let tuples = match (orientation, cols) {
        (Orientation::ByCol, majors) => Tuples { majors, minors: rows, values },
        (Orientation::ByRow, Some(minors)) => Tuples { majors: Some(rows), minors, values },
        (Orientation::ByRow, None) => return Err(error!(InvalidObject, "a vector must be held by column")),
    };
    let shape = orientation.order(state.shape());
    let extent = Extent::checked(&tuples, shape, orientation)?;
    if rows.is_empty() {
        return state.clear();
    }
    let bytes_each = size_of::<u32>() * (1 + usize::from(cols.is_some())) + if values.iso { 0 } else { ty.size() };
    let moved = rows.len() as f64;
    let work =
        Work { moved, sorted: if extent.sorted { 0.0 } else { moved }, uploaded_bytes: moved * bytes_each as f64 };
    let built = placement::run(
        &Job::rearranging(&[], work).only_if(duplicates.operator().is_none_or(|op| gpu::can_combine(op, &values))),
        // A matrix is built to be used many times, so its format is settled at once.
        |stream| state.policy.conform(Arc::new(build_on_gpu(stream, shape, extent, tuples, duplicates, ty)?)),
        || iso_if_uniform(cast(&build_within(shape, extent, &tuples, duplicates, ty)?, ty)?).map(Arc::new),
    )?;
    state.set_store(built)
}

fn build_on_gpu(
    stream: Stream,
    shape: (u64, u64),
    extent: Extent,
    Tuples { majors, minors, values }: Tuples,
    duplicates: Duplicates,
    ty: Type,
) -> Result<Store> {
    let tuples = gpu::Tuples { majors, minors, values, greatest: extent.greatest, is_sorted: extent.sorted };
    let op = duplicates.operator();
    let built = gpu::build(stream, shape, &tuples, op, op.map_or(ty, BinaryOp::z_type))?;
    duplicates.check(built.nvals < minors.len() as u64)?;
    gpu::iso_if_uniform(stream, cast_values(&built, ty)?)
}

/// A sparse or full store, as iso if all its values are equal.
pub fn iso_if_uniform(store: Store) -> Result<Store> {
    match uniform_value(&store.view()?.values).filter(|_| !store.iso) {
        Some(value) => store.with_iso_value(&value),
        None => Ok(store),
    }
}

/// The arrays that the caller wants filled.
pub struct TupleArrays<'a> {
    pub rows: Option<&'a mut [u64]>,
    pub cols: Option<&'a mut [u64]>,
    pub values: Option<&'a mut [u8]>,
}

/// Writes the entries to the arrays that `arrays` gives for their number, and returns that number.
pub fn extract_tuples<'a>(
    matrix: &Matrix,
    ty: Type,
    arrays: impl FnOnce(u64) -> Result<TupleArrays<'a>>,
) -> Result<u64> {
    let contents = matrix.snapshot()?;
    require_castable(contents.ty(), ty, "the values")?;
    let nvals = contents.store.nvals;
    let TupleArrays { rows, cols, values } = arrays(nvals)?;
    if rows.is_some() || cols.is_some() || values.is_some() {
        let (majors, minors) = contents.orientation.order((rows, cols));
        cpu::tuples::extract(&contents.store.view()?, majors, minors, values.map(|bytes| (bytes, ty)))?;
    }
    Ok(nvals)
}
