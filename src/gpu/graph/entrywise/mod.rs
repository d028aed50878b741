//! Operations in which each place of the result depends on the same place of the operands, or moves as it is.
//!
//! Nearly all are one [`Step`]: `C<M> = accum(C, T)`, with `T` computed in the same kernel.

mod element;
mod formats;
mod launch;
mod merge;
mod picks;
mod plan;
mod program;
mod samples;
mod sparse;
mod step;

pub use element::{read_entry, write_entry};
pub use formats::{occupied_lines, to_format, transpose_dense, without_iso};
pub use picks::{Picks, embed, gather};
pub use plan::{is_thin, run};
pub use samples::samples;
pub use step::{Mask, Old, Rule, Step, Term, share_pattern};
