//! Settings, and moving a matrix's arrays across the interface.

pub mod arena;
pub mod context;
pub mod layout;
pub mod release;
