//! `w<mask> = accum(w, the sum of each row of A)`

use crate::algebra::{BinaryOp, BinaryOpcode, Monoid, Semiring, Value};
use crate::base::Result;
use crate::cpu::ops::sums;
use crate::graphblas::matrix::Matrix;
use crate::graphblas::multiply::multiply;
use crate::graphblas::operand::Operand;
use crate::graphblas::output::Target;
use crate::note;
use crate::storage::{Orientation, Store};

/// The product of a full vector, whose values are never read, and `A'`.
pub fn reduce_rows(target: &Target, monoid: &Monoid, a: &Matrix) -> Result<()> {
    let a = a.snapshot()?.transposed_if(!target.descriptor.transpose_first);
    let full = Operand::new(Store::constant(&Value::zero(monoid.ty()), (1, a.shape().0))?, Orientation::ByRow);
    multiply(target, &Semiring::new(monoid.clone(), &BinaryOp::second(monoid.ty()))?, full, a, true)
}

/// `A * B` on the CPU, if it is such a product and a kernel for plain sums suits `B`.
pub fn as_column_sums(semiring: &Semiring, a: &Operand, b: &Operand) -> Result<Option<Operand>> {
    let along = b.orientation == Orientation::ByCol;
    let is_sum = semiring.multiply.opcode() == BinaryOpcode::Second && a.shape().0 == 1 && a.store.is_complete();
    if !is_sum || !sums::suits(&b.store, along) {
        return Ok(None);
    }
    note!("kernel=sums");
    let sum = if along { sums::along_lines } else { sums::across_lines };
    Ok(Some(Operand::new(sum(&b.store, &semiring.add)?, Orientation::ByRow)))
}
