//! GraphBLAS objects and operations: checks arguments, then picks a method and a back end.

pub mod build;
pub mod descriptor;
pub mod elements;
pub mod entrywise;
pub mod format;
mod gpu_plan;
pub mod header;
pub mod io;
pub mod lifecycle;
pub mod matrix;
pub mod multiply;
pub mod operand;
pub mod operators;
pub mod ops;
pub mod output;
mod pending;
pub mod placement;
mod plan;
pub mod reduce;
pub mod select;

use crate::algebra::Type;
use crate::base::Result;
use crate::ensure;

/// Fails unless values of type `from` can be used as `to`. `None` is an operand that is not read.
pub fn require_castable(from: Type, to: impl Into<Option<Type>>, what: &str) -> Result<()> {
    let Some(to) = to.into() else { return Ok(()) };
    ensure!(from.castable_to(to), DomainMismatch, "{what}: type {} cannot be cast to {}", from.name(), to.name());
    Ok(())
}
