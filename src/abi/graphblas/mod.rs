//! The GraphBLAS C API, with SuiteSparse's extensions.

#[macro_use]
pub mod entry;
#[macro_use]
pub mod handles;
#[macro_use]
pub mod typed;
#[macro_use]
pub mod properties;
#[macro_use]
pub mod print;

pub mod arguments;

pub mod build;
pub mod constants;
pub mod descriptors;
pub mod elements;
pub mod io;
pub mod lifecycle;
pub mod multiply;
pub mod objects;
pub mod operators;
pub mod ops;
pub mod reduce;
pub mod select;
pub mod status;

pub use descriptors::GrB_Descriptor;
pub use objects::{GrB_Matrix, GrB_Scalar, GrB_Vector};
pub use status::GrB_Info;

pub type GrB_Index = u64;
