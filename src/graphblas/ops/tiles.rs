//! Joining a grid of matrices, and cutting a matrix into one. Grids are listed row by row.

use std::ops::Range;
use std::sync::Arc;

use super::moves;
use super::shapes::matrix_like;
use crate::base::{Result, reserve};
use crate::cpu::ops::concat::Tile;
use crate::cpu::ops::picks::Picks;
use crate::ensure;
use crate::graphblas::entrywise::cast_values;
use crate::graphblas::matrix::Matrix;
use crate::graphblas::output::require_shape;
use crate::graphblas::require_castable;

/// `tiles` has `across` in each row.
pub fn concat(matrix: &Matrix, tiles: &[&Matrix], across: usize) -> Result<()> {
    matrix.lock().require_writable()?;
    let (ty, orientation) = (matrix.ty(), matrix.lock().orientation());
    let (mut placed, mut shape) = (Vec::new(), (0u64, 0u64));
    reserve(&mut placed, tiles.len())?;
    for row in tiles.chunks(across) {
        shape.1 = 0;
        for (tile, top) in row.iter().zip(tiles) {
            let tile = tile.snapshot()?;
            require_castable(tile.ty(), ty, "a tile")?;
            require_shape("a tile", tile.shape(), (row[0].shape().0, top.shape().1))?;
            placed.push(Tile {
                contents: cast_values(&*tile.oriented(orientation)?, ty)?,
                corner: orientation.order(shape),
            });
            shape.1 = shape.1.saturating_add(tile.shape().1);
        }
        shape.0 = shape.0.saturating_add(row[0].shape().0);
    }
    require_shape("the grid of tiles", shape, matrix.shape())?;
    placed.sort_unstable_by_key(|tile| tile.corner);
    let store = moves::concat(placed, ty, orientation.order(shape))?;
    matrix.lock().set_store(Arc::new(store))
}

pub fn split(matrix: &Matrix, heights: &[u64], widths: &[u64]) -> Result<Vec<Matrix>> {
    let mut state = matrix.lock();
    let a = state.finished()?.clone();
    let total = |sizes: &[u64]| sizes.iter().fold(0, |sum: u64, size| sum.saturating_add(*size));
    let ((rows, cols), sums) = (a.shape(), (total(heights), total(widths)));
    ensure!(
        sums == (rows, cols),
        DimensionMismatch,
        "the tiles make up {}-by-{}, not {rows}-by-{cols}",
        sums.0,
        sums.1
    );
    let mut tiles = Vec::new();
    reserve(&mut tiles, heights.len().saturating_mul(widths.len()))?;
    for rows in ranges(heights) {
        for cols in ranges(widths) {
            let block = a.orientation.order((Picks::range(rows.clone()), Picks::range(cols)));
            tiles.push(matrix_like(&state, Arc::new(moves::extract(&a.store, block)?))?);
        }
    }
    Ok(tiles)
}

fn ranges(sizes: &[u64]) -> impl Iterator<Item = Range<u64>> {
    sizes.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size)..*next))
}
