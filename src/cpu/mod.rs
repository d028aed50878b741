//! CPU kernels.

#[cfg(feature = "rocsparse")]
pub mod bell;
#[cfg(feature = "graphblas")]
pub mod ops;
