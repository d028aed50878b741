//! `C<M> = accum(C, select(A))`, and `C<M> = accum(C, A')`.

use super::matrix::Matrix;
use super::operand::Operand;
use super::output::{Masked, Output, Target};
use super::placement::{self, Job};
use super::require_castable;
use crate::algebra::{Type, UnaryOp, Value};
use crate::base::Result;
use crate::storage::Orientation;
use crate::{cpu, gpu};

pub fn select(target: &Target, op: &UnaryOp, a: &Matrix, thunk: &Value) -> Result<()> {
    let a = a.snapshot()?.transposed_if(target.descriptor.transpose_first);
    let output = Output::new(target, a.ty())?;
    require_castable(a.ty(), op.x_type(), "the input")?;
    require_castable(op.z_type(), Type::BOOL, "the operator's result")?;
    require_castable(thunk.ty(), op.thunk_type(), "the scalar")?;
    output.require_shape(a.shape())?;
    output.complete(move |_| {
        let (store, inputs) = (&*a.store, [&*a.store]);
        let job = Job::new(&inputs, 2.0 * store.slots() as f64).only_if(gpu::graph::supports_select(store, op));
        let selected = placement::run(
            &job,
            |stream| gpu::graph::select(stream, store, op, thunk, a.orientation == Orientation::ByCol),
            || cpu::select::select(store, op, thunk, a.orientation),
        );
        Ok((Operand::new(selected?, a.orientation), Masked::No))
    })
}

pub fn transpose(target: &Target, a: &Matrix) -> Result<()> {
    let a = a.snapshot()?.transposed_if(!target.descriptor.transpose_first);
    let output = Output::new(target, a.ty())?;
    output.require_shape(a.shape())?;
    output.complete(move |_| Ok((a, Masked::No)))
}
