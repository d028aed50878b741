//! rocSPARSE's routines: checks their operands, and runs them where their pointers live.

pub mod bell;
mod placement;
pub mod release;

pub use placement::{Context, Scalar, Workspace};
