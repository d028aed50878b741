//! The GraphBLAS C API, with SuiteSparse's extensions.

#[macro_use]
pub mod entry;
#[macro_use]
pub mod handles;
#[macro_use]
pub mod typed;

pub mod constants;
pub mod io;
pub mod operators;
pub mod ops;
pub mod status;

pub use status::GrB_Info;

pub type GrB_Index = u64;
