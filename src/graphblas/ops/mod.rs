//! The element-wise and indexing operations.

pub mod assign;
mod blocks;
pub mod elementwise;
pub mod extract;
pub mod lists;
pub mod shapes;
pub mod sort;
pub mod tiles;
