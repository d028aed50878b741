//! Settings, and moving a matrix's arrays across the interface.

pub mod arena;
pub mod arrays;
pub mod blob;
mod check;
mod codec;
pub mod columns;
pub mod context;
pub mod layout;
pub mod release;
