//! `C<M> = accum(C, select(A))`, and `C<M> = accum(C, A')`.

use super::entrywise::Formula;
use super::matrix::Matrix;
use super::operand::Operand;
use super::output::{Masked, Output, Target};
use super::require_castable;
use crate::algebra::{Type, UnaryOp, Value};
use crate::base::Result;
use crate::cpu;

pub fn select(target: &Target, op: &UnaryOp, a: &Matrix, thunk: &Value) -> Result<()> {
    let a = a.snapshot()?.transposed_if(target.descriptor.transpose_first);
    let output = Output::new(target, a.ty())?;
    require_castable(a.ty(), op.x_type(), "the input")?;
    require_castable(op.z_type(), Type::BOOL, "the operator's result")?;
    require_castable(thunk.ty(), op.thunk_type(), "the scalar")?;
    output.require_shape(a.shape())?;
    output.complete_entrywise(Formula::Select(op, thunk), (a, None), |_, a, _| {
        Ok((Operand::new(cpu::select::select(&a.store, op, thunk, a.orientation)?, a.orientation), Masked::No))
    })
}

pub fn transpose(target: &Target, a: &Matrix) -> Result<()> {
    let a = a.snapshot()?.transposed_if(!target.descriptor.transpose_first);
    let output = Output::new(target, a.ty())?;
    output.require_shape(a.shape())?;
    output.complete(move |_| Ok((a, Masked::No)))
}
