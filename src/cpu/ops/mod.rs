//! Kernels of the element-wise and indexing operations.

pub mod concat;
pub mod dense;
pub mod elementwise;
pub mod extract;
pub mod kronecker;
pub mod picks;
pub mod rearrange;
pub mod sort;
pub mod sums;

mod inverse;
pub mod pairwise;
