//! rocSPARSE's C interface, with the signatures and values of ROCm 6, and our own calls on its handles.

#[macro_use]
mod entry;

mod bellmm;
mod dense;
mod handle;
mod not_implemented;
mod objects;
mod sparse;
mod spmm;
mod status;
mod types;

pub use bellmm::*;
pub use dense::*;
pub use handle::*;
pub use sparse::*;
pub use spmm::*;
pub use status::*;
pub use types::*;
