//! Lacuna: sparse linear algebra behind the GraphBLAS and rocSPARSE C interfaces, on CUDA, HIP or the CPU.
//!
//! The product is the C ABI; the Rust modules are public for tests and tools only. Each module imports
//! only from those listed after it (see `docs/architecture.md`).

pub mod abi;

#[cfg(feature = "graphblas")]
pub mod graphblas;

#[cfg(feature = "rocsparse")]
pub mod blas;

pub mod cpu;

pub mod gpu;

pub mod storage;

pub mod device;

pub mod algebra;

pub mod base;
