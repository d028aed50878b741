//! `c = accum(c, sum of A's entries)`.

use super::matrix::Matrix;
use super::output::require_accumulable;
use super::placement::{self, Job};
use super::require_castable;
use crate::algebra::{BinaryOp, Monoid, Value};
use crate::base::Result;
use crate::cpu::batch::constant_result;
use crate::cpu::reduce::repeat;
use crate::storage::{Format, Store};
use crate::{cpu, ensure, error, gpu, note};

/// The new value of the caller's variable `old`. The sum of no entries is the identity.
pub fn reduce_to_value(old: &Value, accum: Option<&BinaryOp>, monoid: &Monoid, a: &Matrix) -> Result<Value> {
    require_accumulable(old.ty(), accum, monoid.ty())?;
    let sum = sum(&a.snapshot()?.store, monoid)?.unwrap_or_else(|| monoid.identity.clone());
    Ok(accumulate(Some(old), accum, sum).cast(old.ty()))
}

/// The sum of no entries is no entry.
pub fn reduce_to_scalar(scalar: &Matrix, accum: Option<&BinaryOp>, monoid: &Monoid, a: &Matrix) -> Result<()> {
    require_accumulable(scalar.ty(), accum, monoid.ty())?;
    let sum = sum(&a.snapshot()?.store, monoid)?;
    let mut state = scalar.lock();
    state.require_writable()?;
    match sum {
        Some(sum) => {
            let old = state.element(0, 0)?;
            state.set_element(0, 0, &accumulate(old.as_ref(), accum, sum))
        }
        None if accum.is_none() => state.clear(),
        None => Ok(()),
    }
}

fn accumulate(old: Option<&Value>, accum: Option<&BinaryOp>, sum: Value) -> Value {
    old.zip(accum).and_then(|(old, accum)| constant_result(accum, Some(old), Some(&sum))).unwrap_or(sum)
}

fn sum(store: &Store, monoid: &Monoid) -> Result<Option<Value>> {
    require_castable(store.ty, monoid.ty(), "the input")?;
    note!("entries={}", store.nvals);
    if store.nvals == 0 {
        return Ok(None);
    }
    Ok(Some(match store.iso_value()? {
        // The number of entries may not fit in 64 bits.
        Some(value) if store.format() == Format::Full => {
            repeat(monoid, &repeat(monoid, &value, store.minors), store.majors)
        }
        Some(value) => repeat(monoid, &value, store.nvals),
        None => placement::run(
            &Job::new(&[store], store.slots() as f64 / 2.0).only_if(gpu::graph::supports_reduce(store, monoid)),
            |stream| gpu::graph::reduce(stream, store, monoid),
            || cpu::reduce::reduce(&store.view()?, monoid),
        )?,
    }))
}

/// The built-in monoid of an operator that is passed in place of one.
pub fn monoid_of(op: &BinaryOp) -> Result<Monoid> {
    let ty = op.z_type();
    let has_one_type = op.declared_x_type() == ty && op.declared_y_type() == ty;
    ensure!(has_one_type, DomainMismatch, "the operator of a reduction must have one type for its inputs and result");
    Monoid::builtin(op.opcode(), ty).ok_or_else(|| error!(NotImplemented, "the operator has no built-in monoid"))
}
