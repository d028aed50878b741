//! CPU kernels.

#[cfg(feature = "rocsparse")]
pub mod bell;
