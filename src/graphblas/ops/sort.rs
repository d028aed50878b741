//! Sorting each row, or each column, by value.

use std::sync::Arc;

use super::moves;
use crate::algebra::{BinaryOp, Type, TypeCode};
use crate::base::Result;
use crate::ensure;
use crate::graphblas::entrywise::cast_values;
use crate::graphblas::matrix::Matrix;
use crate::graphblas::operand::Operand;
use crate::graphblas::output::require_shape;
use crate::graphblas::require_castable;
use crate::storage::{Orientation, Store};

/// Sorts the lines that `a` has in the orientation `lines`, to which the outputs change.
pub fn sort(
    values: Option<&Matrix>,
    permutation: Option<&Matrix>,
    op: &BinaryOp,
    a: &Matrix,
    lines: Orientation,
) -> Result<()> {
    let outputs = [values, permutation];
    outputs.iter().flatten().try_for_each(|output| output.lock().require_writable())?;
    ensure!(values.or(permutation).is_some(), NullPointer, "both outputs are NULL");
    let a = a.snapshot()?;
    let compares = op.z_type() == Type::BOOL && op.declared_x_type() == op.declared_y_type() && !op.is_positional();
    ensure!(compares, DomainMismatch, "the operator must compare two values of one type");
    require_castable(a.ty(), op.declared_x_type(), "the input")?;
    ensure!(values.is_none_or(|values| values.ty() == a.ty()), DomainMismatch, "the output must have the input's type");
    let holds_indices = |ty| greatest_index(ty).is_some_and(|greatest| a.shape().0.max(a.shape().1) <= greatest);
    ensure!(
        permutation.map(Matrix::ty).is_none_or(holds_indices),
        DomainMismatch,
        "the permutation must have a 32- or 64-bit integer type that holds every index"
    );
    outputs.iter().flatten().try_for_each(|output| require_shape("an output", output.shape(), a.shape()))?;

    let (sorted, minors) = moves::sort(&*a.oriented(lines)?, op)?;
    // Whatever can fail comes before either output changes.
    let prepare = |output: &Matrix, store: Store| {
        let state = output.lock();
        let store = state.policy.conform(Arc::new(cast_values(&store, state.ty())?.with_own_arrays()?))?;
        Ok(Operand { store, orientation: lines })
    };
    let sorted: Result<_> = values.map(|output| prepare(output, sorted)).transpose();
    let contents = [sorted?, permutation.map(|output| prepare(output, minors)).transpose()?];
    for (output, contents) in outputs.into_iter().flatten().zip(contents.into_iter().flatten()) {
        output.lock().set_contents(contents);
    }
    Ok(())
}

fn greatest_index(ty: Type) -> Option<u64> {
    match ty.code() {
        TypeCode::Int32 => Some(i32::MAX as u64),
        TypeCode::Uint32 => Some(u32::MAX.into()),
        TypeCode::Int64 | TypeCode::Uint64 => Some(u64::MAX),
        _ => None,
    }
}
