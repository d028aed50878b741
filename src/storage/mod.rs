//! Matrix formats, and arrays with host and device copies.

#[cfg(feature = "rocsparse")]
pub mod bell;
mod buffer;
mod indices;
mod line;
mod orientation;
mod product;
pub mod residents;
mod store;
mod view;

pub use buffer::Buffer;
pub use indices::{IndexArray, IndexSlice, Indices, SharedIndices, Width};
pub use line::{Entries, Line, pack_bits};
pub use orientation::Orientation;
pub use product::Product;
pub use store::{Format, Pattern, Store};
pub use view::{Values, View};
