//! Lacuna's own calls, declared in `lacuna.h`.

mod backend;
mod memory;
mod status;

pub use backend::*;
pub use memory::*;
pub use status::*;
