//! The element-wise and indexing operations.

pub mod assign;
mod blocks;
pub mod elementwise;
pub mod extract;
pub mod lists;
mod moves;
pub mod reduce;
pub mod shapes;
pub mod sort;
pub mod tiles;
