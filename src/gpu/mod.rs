//! GPU launch code, written once for both vendors.

#[cfg(feature = "rocsparse")]
pub mod bell;
#[cfg(feature = "graphblas")]
pub mod graph;
