//! The element-wise and indexing operations.

pub mod apply;
pub mod assign;
pub mod elementwise;
pub mod extract;
pub mod lists;
pub mod shapes;
