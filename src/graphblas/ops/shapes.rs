//! Resizing, reshaping, and diagonals.

use std::sync::Arc;

use super::moves;
use crate::base::Result;
use crate::ensure;
use crate::graphblas::entrywise::cast_values;
use crate::graphblas::matrix::{MAX_DIMENSION, Matrix, State, require_valid_shape};
use crate::graphblas::operand::Operand;
use crate::graphblas::output::require_shape;
use crate::graphblas::require_castable;
use crate::storage::{Orientation, Store};

pub fn resize(matrix: &Matrix, shape: (u64, u64)) -> Result<()> {
    let mut state = matrix.lock();
    state.require_writable()?;
    require_valid_shape(shape)?;
    if shape == state.shape() {
        return Ok(());
    }
    let Operand { store, orientation } = state.finished()?;
    let resized = moves::resize(store, orientation.order(shape))?;
    state.set_store(Arc::new(resized))
}

/// The entries in a matrix of `shape`, in the same order when both are read in the orientation `order`.
fn reshaped(state: &mut State, order: Orientation, shape: (u64, u64)) -> Result<Arc<Store>> {
    let places = |(rows, cols): (u64, u64)| rows.checked_mul(cols).filter(|&places| places <= MAX_DIMENSION);
    let (rows, cols) = state.shape();
    ensure!(places((rows, cols)).is_some(), OutOfMemory, "a matrix with over 2^60 places cannot be reshaped");
    ensure!(
        places(shape) == places((rows, cols)) && require_valid_shape(shape).is_ok(),
        DimensionMismatch,
        "dimensions not compatible: {rows}-by-{cols} cannot be reshaped to {}-by-{}",
        shape.0,
        shape.1
    );
    let old = state.finished()?.clone();
    let orientation = old.orientation;
    Operand::new(moves::reshape(&*old.into_oriented(order)?, order.order(shape))?, order).into_oriented(orientation)
}

pub fn reshape(matrix: &Matrix, order: Orientation, shape: (u64, u64)) -> Result<()> {
    let mut state = matrix.lock();
    state.require_writable()?;
    let store = reshaped(&mut state, order, shape)?;
    state.set_store(store)
}

pub fn reshaped_copy(matrix: &Matrix, order: Orientation, shape: (u64, u64)) -> Result<Matrix> {
    let mut state = matrix.lock();
    let store = reshaped(&mut state, order, shape)?;
    matrix_like(&state, store)
}

/// A new matrix with the type, orientation and format settings of another.
pub fn matrix_like(model: &State, store: Arc<Store>) -> Result<Matrix> {
    let matrix = Matrix::holding(model.type_object, Operand { store: store.clone(), orientation: model.orientation() });
    let mut state = matrix.lock();
    (state.policy.allowed, state.policy.hyper_switch) = (model.policy.allowed, model.policy.hyper_switch);
    state.set_store(store)?;
    drop(state);
    Ok(matrix)
}

/// The row and column where diagonal `k` starts.
fn corner(k: i64) -> (u64, u64) {
    if k < 0 { (k.unsigned_abs(), 0) } else { (0, k as u64) }
}

fn diagonal_shape(len: u64, k: i64) -> (u64, u64) {
    (len + k.unsigned_abs(), len + k.unsigned_abs())
}

pub fn new_diagonal_matrix(vector: &Matrix, k: i64) -> Result<Matrix> {
    let type_object = vector.lock().type_object;
    let matrix = Matrix::new(type_object, diagonal_shape(vector.shape().0, k))?;
    set_diagonal_matrix(&matrix, vector, k).map(|()| matrix)
}

pub fn set_diagonal_matrix(matrix: &Matrix, vector: &Matrix, k: i64) -> Result<()> {
    let vector = vector.snapshot()?;
    let mut state = matrix.lock();
    state.require_writable()?;
    require_shape("the output", state.shape(), diagonal_shape(vector.shape().0, k))?;
    require_castable(vector.ty(), state.ty(), "the input")?;
    let store = moves::onto_diagonal(&cast_values(&vector.store, state.ty())?, state.orientation().order(corner(k)))?;
    state.set_store(Arc::new(store))
}

pub fn extract_diagonal(vector: &Matrix, matrix: &Matrix, k: i64) -> Result<()> {
    let (a, corner) = (matrix.snapshot()?, corner(k));
    let len = a.shape().0.saturating_sub(corner.0).min(a.shape().1.saturating_sub(corner.1));
    let mut state = vector.lock();
    state.require_writable()?;
    require_shape("the output", state.shape(), (len, 1))?;
    require_castable(a.ty(), state.ty(), "the input")?;
    let store = cast_values(&moves::diagonal(&a.store, a.orientation.order(corner), len)?, state.ty())?;
    state.set_store(Arc::new(store))
}
