//! `eWiseAdd`, `eWiseMult`, `eWiseUnion`, `apply` and `kronecker`.

use std::sync::Arc;

use super::moves;
use crate::algebra::BinaryOp;
use crate::base::Result;
use crate::cpu::apply::Map;
use crate::cpu::mask::restrict;
use crate::cpu::ops::dense;
use crate::cpu::ops::elementwise::Lone;
use crate::graphblas::entrywise::Formula;
use crate::graphblas::matrix::Matrix;
use crate::graphblas::operand::Operand;
use crate::graphblas::output::{Masked, Output, Target, require_shape};
use crate::graphblas::require_castable;

use crate::{cpu, ensure, note};

/// Looking up one place of a mask costs about as much as walking this many slots.
const SLOTS_PER_LOOKUP: usize = 4;

/// Cuts inputs of the output's shape down to what the mask allows, if that costs much less than `work` slots.
fn narrow(output: &Output, inputs: &mut [Operand], work: usize) -> Result<Masked> {
    let Some(mask) = &output.mask else { return Ok(Masked::No) };
    let lines_up = |input: &Operand| input.store.is_dense() && input.orientation == mask.entries.orientation;
    let is_dense = mask.entries.store.is_dense() && mask.entries.store.slots() <= work && inputs.iter().all(lines_up);
    if !is_dense && (mask.complement || mask.entries.store.slots() >= work / SLOTS_PER_LOOKUP) {
        return Ok(Masked::No);
    }
    for Operand { store, orientation } in inputs {
        let mask_store = mask.entries.oriented(*orientation)?;
        let mask = mask.over(&mask_store)?;
        *store =
            Arc::new(if is_dense { dense::restrict(store, &mask) } else { restrict(&store.view()?, &mask, store.ty) }?);
    }
    Ok(Masked::Yes)
}

/// The two inputs as the descriptor has them, and the output, with their types checked against `op`.
fn binary_arguments<'a>(
    target: &Target<'a>,
    op: &BinaryOp,
    a: &Matrix,
    b: &Matrix,
) -> Result<(Output<'a>, Operand, Operand)> {
    let a = a.snapshot()?.transposed_if(target.descriptor.transpose_first);
    let b = b.snapshot()?.transposed_if(target.descriptor.transpose_second);
    let output = Output::new(target, op.z_type())?;
    require_castable(a.ty(), op.x_type(), "the first input")?;
    require_castable(b.ty(), op.y_type(), "the second input")?;
    note!("entries={},{}", a.store.nvals, b.store.nvals);
    Ok((output, a, b))
}

pub fn elementwise(target: &Target, op: &BinaryOp, lone: Lone, a: &Matrix, b: &Matrix) -> Result<()> {
    let is_in_place = std::ptr::eq(a, target.matrix) && !target.descriptor.transpose_first;
    let (output, a, b) = binary_arguments(target, op, a, b)?;
    match lone {
        Lone::Dropped => {}
        Lone::Copied => {
            require_castable(a.ty(), op.z_type(), "the first input")?;
            require_castable(b.ty(), op.z_type(), "the second input")?;
        }
        Lone::Filled(alpha, beta) => {
            require_castable(alpha.ty(), op.declared_x_type(), "alpha")?;
            require_castable(beta.ty(), op.declared_y_type(), "beta")?;
        }
    }
    require_shape("the first input", a.shape(), output.shape)?;
    require_shape("the second input", b.shape(), output.shape)?;

    // `C = C + B` is `C += B`, which costs only as much as `B` has entries.
    let is_plain = output.mask.is_none() && output.accum.is_none() && !op.is_positional() && op.z_type() == output.ty;
    if is_in_place && is_plain && matches!(lone, Lone::Copied) && !a.store.iso && !b.store.is_dense() {
        drop(a);
        return Output { accum: Some(op), ..output }.complete(|_| Ok((b, Masked::No)));
    }
    output.complete_entrywise(Formula::Pair(op, lone), (a, Some(b)), |output, a, b| {
        let mut inputs = [a.clone(), b.unwrap_or(a).clone()];
        let [a_slots, b_slots] = inputs.each_ref().map(|input| input.store.slots());
        // An intersection has no entry where its smaller operand has none.
        let masked = match lone {
            Lone::Dropped if a_slots <= b_slots => narrow(output, &mut inputs[..1], a_slots)?,
            Lone::Dropped => narrow(output, &mut inputs[1..], b_slots)?,
            _ => narrow(output, &mut inputs, a_slots.saturating_add(b_slots))?,
        };
        let [a, b] = inputs;
        let orientation = if a.orientation == b.orientation { a.orientation } else { output.orientation };
        let (a, b) = (a.oriented(orientation)?, b.oriented(orientation)?);
        Ok((Operand::new(cpu::ops::elementwise::elementwise(op, lone, &a, &b, orientation)?, orientation), masked))
    })
}

pub fn apply(target: &Target, map: Map, a: &Matrix) -> Result<()> {
    let descriptor = target.descriptor;
    let transpose = if let Map::BindFirst(..) = map { descriptor.transpose_second } else { descriptor.transpose_first };
    let a = a.snapshot()?.transposed_if(transpose);
    let (op_input, scalar) = match map {
        Map::Cast(ty) => (Some(ty), None),
        Map::Unary(op, thunk) => {
            (if op.is_positional() { op.x_type() } else { op.declared_x_type() }, thunk.zip(op.thunk_type()))
        }
        Map::BindFirst(op, scalar) => (op.y_type(), Some(scalar).zip(op.x_type())),
        Map::BindSecond(op, scalar) => (op.x_type(), Some(scalar).zip(op.y_type())),
    };
    if let Map::BindFirst(op, _) | Map::BindSecond(op, _) = map {
        ensure!(op.theta().is_none(), DomainMismatch, "an operator made from an index-binary one cannot be applied");
    }
    require_castable(a.ty(), op_input, "the input")?;
    scalar.map_or(Ok(()), |(scalar, ty)| require_castable(scalar.ty(), ty, "the scalar"))?;
    let output = Output::new(target, map.z_type())?;
    output.require_shape(a.shape())?;
    note!("entries={}", a.store.nvals);
    output.complete_entrywise(Formula::Map(map), (a, None), |output, a, _| {
        let (mut a, work) = (a.clone(), a.store.slots());
        let masked = narrow(output, std::slice::from_mut(&mut a), work)?;
        Ok((Operand::new(cpu::apply::apply(&a.store, map, a.orientation)?, a.orientation), masked))
    })
}

pub fn kronecker(target: &Target, op: &BinaryOp, a: &Matrix, b: &Matrix) -> Result<()> {
    let (output, a, b) = binary_arguments(target, op, a, b)?;
    output.require_shape((a.shape().0.saturating_mul(b.shape().0), a.shape().1.saturating_mul(b.shape().1)))?;
    output.complete(move |&Output { orientation, .. }| {
        let (a, b) = (a.oriented(orientation)?, b.oriented(orientation)?);
        Ok((Operand::new(moves::kronecker(op, &a, &b, orientation)?, orientation), Masked::No))
    })
}
