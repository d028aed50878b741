//! GraphBLAS on the GPU. Each file launches the kernels of the same name in `kernels_common/graph/`.
//!
//! Every function takes its stores wherever they are, and leaves its result on the device.

/// A kernel's parameter or a part of one, laid out as the C++ struct of the same name.
macro_rules! kernel_struct {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident { $($fields:tt)* }) => {
        $(#[$meta])*
        #[repr(C)]
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        $visibility struct $name { $($fields)* }
    };
}

mod accumulate;
mod compact;
pub mod entrywise;
mod held;
mod job;
mod launch;
mod panel_layout;
mod panels;
mod pieces;
mod places;
mod prelude;
mod product;
mod push;
pub mod rearrange;
mod reduce;
mod samples;
mod saxpy;
mod scan;
mod skew;
mod sort;
mod specialisation;
mod tiled;
mod user_sample;
mod view;
mod walk;

pub use accumulate::can_accumulate;
pub use job::Problem;
pub use places::Mask;
pub use product::{fits_bitmap, masked_product};
pub use push::{count_terms, push_product};
pub use rearrange::transpose;
pub use reduce::{reduce, supports_reduce};
pub use samples::samples;
pub use saxpy::saxpy_product;
