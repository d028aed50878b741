//! What the operations that list and sort entries cost on each side, in steps.

use super::Job;
use crate::storage::Store;

const CPU_STEPS_PER_MOVE: f64 = 3.0;
const CPU_STEPS_PER_SORTED: f64 = 30.0;
const GPU_STEPS_PER_MOVE: f64 = 2.0;
const GPU_STEPS_PER_SORTED: f64 = 14.0;
const GPU_STEPS_PER_UPLOADED_BYTE: f64 = 7.0;
/// These operations take a dozen launches and wait for a few counts. A sort takes as much again.
const GPU_STEPS_OF_LAUNCHES: f64 = 1e7;

#[derive(Clone, Copy)]
pub struct Work {
    /// The entries that are visited, and those of them that are sorted too.
    pub moved: f64,
    pub sorted: f64,
    /// What the GPU needs of the caller's own arrays.
    pub uploaded_bytes: f64,
}

impl Work {
    pub fn moving(entries: f64) -> Self {
        Self { moved: entries, sorted: 0.0, uploaded_bytes: 0.0 }
    }

    pub fn cpu_steps(self) -> f64 {
        CPU_STEPS_PER_MOVE * self.moved + CPU_STEPS_PER_SORTED * self.sorted
    }

    fn gpu_steps(self) -> f64 {
        GPU_STEPS_OF_LAUNCHES * if self.sorted > 0.0 { 2.0 } else { 1.0 }
            + GPU_STEPS_PER_MOVE * self.moved
            + GPU_STEPS_PER_SORTED * self.sorted
            + GPU_STEPS_PER_UPLOADED_BYTE * self.uploaded_bytes
    }
}

impl<'a> Job<'a> {
    pub fn rearranging(inputs: &'a [&'a Store], work: Work) -> Self {
        Self::new(inputs, work.cpu_steps()).with_gpu_steps(work.gpu_steps())
    }

    pub fn with_cpu_steps(self, cpu_steps: f64) -> Self {
        Self { cpu_steps, ..self }
    }
}
