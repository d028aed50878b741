//! `C<M> = accum(C, A(I, J))`

use super::lists::IndexList;
use super::{blocks, moves};
use crate::base::Result;
use crate::cpu::ops::picks::{Block, covers, shape_of};
use crate::graphblas::matrix::Matrix;
use crate::graphblas::operand::Operand;
use crate::graphblas::output::{Masked, Output, Target};
use crate::{ensure, note};

pub fn extract(target: &Target, a: &Matrix, rows: &IndexList, cols: &IndexList) -> Result<()> {
    let a = a.snapshot()?.transposed_if(target.descriptor.transpose_first);
    let (output, shape) = (Output::new(target, a.ty())?, a.shape());
    let (rows, cols) = (rows.picks(shape.0)?, cols.picks(shape.1)?);
    output.require_shape(shape_of((rows, cols)))?;
    let block = (rows.checked(shape.0)?, cols.checked(shape.1)?);
    note!("entries={}", a.store.nvals);
    output.complete(move |_| Ok((submatrix(&a, block)?, Masked::No)))
}

pub fn extract_column(target: &Target, a: &Matrix, rows: &IndexList, col: u64) -> Result<()> {
    let cols = if target.descriptor.transpose_first { a.shape().0 } else { a.shape().1 };
    ensure!(col < cols, InvalidIndex, "column index {col} is out of range; it must be less than {cols}");
    extract(target, a, rows, &IndexList::single(col))
}

/// The picked rows and columns, which must be in range.
pub fn submatrix(a: &Operand, block: Block) -> Result<Operand> {
    if covers(block, a.shape()) {
        return Ok(a.clone());
    }
    // A transpose that is at hand spares a search of every line for a few minors.
    let (majors, minors) = a.orientation.order(shape_of(block));
    let (store, orientation) = match a.ready(a.orientation.flipped()) {
        Some(transposed) if minors < majors && transposed.is_on_host() => (transposed, a.orientation.flipped()),
        _ => (a.store.clone(), a.orientation),
    };
    let block = orientation.order(block);
    let extract = if blocks::suits_gather(&store, block) { blocks::gather } else { moves::extract };
    Ok(Operand::new(extract(&store, block)?, orientation))
}
