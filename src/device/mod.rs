//! GPUs: drivers, memory, streams and run-time compilation.

mod compiler;
#[cfg(feature = "cuda")]
mod cuda;
mod disk_cache;
mod driver;
mod event;
mod gpu;
#[cfg(feature = "hip")]
mod hip;
mod libraries;
pub mod matrix_cores;
mod memory;
mod module;
mod program;
mod properties;
mod runtime;
mod staging;
mod stream;
mod tally;

pub use compiler::{compile, metering_compilation};
pub use event::Event;
pub use gpu::Gpu;
pub use memory::{DeviceBuffer, DevicePtr};
pub use module::{Kernel, Module};
pub use program::{Program, Source};
pub use properties::{Properties, Vendor};
pub use runtime::{Location, count, get, host_can_read, locate, preferred, started};
pub use stream::{Launch, Stream};
pub use tally::{Tally, TallyView};
