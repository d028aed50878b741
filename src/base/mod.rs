//! What every layer needs: errors, settings, the log, host memory and threads.

pub mod allocator;
mod array;
mod error;
pub mod log;
pub mod mapped;
pub mod settings;
pub mod threads;

pub use array::{Array, HostBuffer, SharedSlice, prefetch, reserve};
pub use error::{Error, ErrorKind, Result};
