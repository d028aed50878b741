//! GraphBLAS objects and operations: checks arguments, then picks a method and a back end.

pub mod header;
pub mod io;
pub mod lifecycle;
pub mod operators;
pub mod ops;
