//! Points in a stream that the host or another stream can wait for.

use super::driver::Handle;
use super::{Gpu, Stream};
use crate::base::Result;

#[derive(Debug)]
pub struct Event {
    gpu: &'static Gpu,
    handle: Handle,
}

impl Event {
    /// An event that counts as reached until it is first recorded.
    pub fn new(gpu: &'static Gpu) -> Result<Self> {
        Ok(Self { gpu, handle: gpu.with(|driver| driver.create_event())? })
    }

    /// Moves the event to the end of what is queued on `stream`.
    pub fn record(&self, stream: Stream) -> Result<()> {
        self.gpu.with(|driver| driver.record_event(self.handle, stream.handle))
    }

    pub fn synchronize(&self) -> Result<()> {
        self.gpu.with(|driver| driver.synchronize_event(self.handle))
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // This fails only where the event is gone anyway.
        let _ = self.gpu.with(|driver| driver.destroy_event(self.handle));
    }
}

impl Stream {
    /// Holds back work queued from now on until `event` is reached. The host does not wait.
    pub fn wait_for(self, event: &Event) -> Result<()> {
        self.gpu.with(|driver| driver.wait_for_event(self.handle, event.handle))
    }
}
