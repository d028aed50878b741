//! The exported C interfaces. Entry points only check, convert and delegate.

// Names are fixed by the C interfaces, whose own documents state each call's contract.
#![allow(non_snake_case, non_camel_case_types, non_upper_case_globals, clippy::missing_safety_doc)]

pub mod boundary;
#[cfg(feature = "graphblas")]
pub mod graphblas;
pub mod lacuna;
#[cfg(feature = "rocsparse")]
pub mod rocsparse;
