//! Whether a step runs on the GPU or on the CPU.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use parking_lot::RwLock;

use crate::base::settings::{self, BackendChoice};
use crate::base::{ErrorKind, Result, threads};
use crate::device::{self, Gpu, Stream};
use crate::note;
use crate::storage::{Buffer, Store, residents};

// Rough costs, in seconds. A step is about one entry visited.
const CPU_STEP: f64 = 1e-9;
const GPU_STEP: f64 = 1e-11;
const GPU_CALL: f64 = 1e-4;
const GPU_START: f64 = 0.8;
const BUS_BYTE: f64 = 1e-10;

/// What the caller has said through `GxB_NGPUS` and the GPU ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Steering {
    #[default]
    Unset,
    NoGpu,
    Gpu(usize),
}

static PROCESS_STEERING: RwLock<Steering> = RwLock::new(Steering::Unset);

thread_local! {
    static THREAD_STEERING: Cell<Steering> = const { Cell::new(Steering::Unset) };
}

pub fn steer_process(steering: Steering) {
    *PROCESS_STEERING.write() = steering;
}

pub fn steer_thread(steering: Steering) {
    THREAD_STEERING.set(steering);
}

/// A step to be placed.
pub struct Job<'a> {
    inputs: &'a [&'a Store],
    cpu_steps: f64,
    /// `None` if no GPU kernel can do it.
    gpu_steps: Option<f64>,
}

/// CPU time, in microseconds, already spent on a store's jobs that a GPU could have done.
#[derive(Default)]
struct Spent(AtomicU64);

impl<'a> Job<'a> {
    pub fn new(inputs: &'a [&'a Store], steps: f64) -> Self {
        Self { inputs, cpu_steps: steps, gpu_steps: Some(steps) }
    }

    /// For a job that takes another method on the GPU.
    pub fn with_gpu_steps(self, steps: f64) -> Self {
        Self { gpu_steps: Some(steps), ..self }
    }

    pub fn only_if(self, gpu_can: bool) -> Self {
        Self { gpu_steps: self.gpu_steps.filter(|_| gpu_can), ..self }
    }

    fn bytes_not(&self, resident: fn(&Buffer) -> bool) -> f64 {
        let buffers = self.inputs.iter().flat_map(|store| store.buffers());
        buffers.filter(|buffer| !resident(buffer)).map(|buffer| buffer.bytes() as f64).sum()
    }

    /// The time that the GPU saves on resident inputs, if it saves any.
    fn saving(&self) -> Option<f64> {
        let on_cpu =
            self.cpu_steps * CPU_STEP / threads::limit() as f64 + self.bytes_not(Buffer::is_on_host) * BUS_BYTE;
        Some(on_cpu - GPU_CALL - self.gpu_steps? * GPU_STEP).filter(|&saving| saving > 0.0)
    }

    fn spent(&self) -> Option<std::sync::Arc<Spent>> {
        self.inputs.iter().max_by_key(|store| store.slots())?.derive(|| Ok(Spent::default())).ok()
    }

    /// Moving pays once this job's saving, with the time lost so far on the same matrix, covers it. So a loop of calls
    /// on one matrix moves to the GPU even if no single call would.
    fn repays_moving(&self) -> bool {
        self.saving().is_some_and(|saving| {
            let lost = self.spent().map_or(0.0, |spent| spent.0.load(Ordering::Relaxed) as f64 * 1e-6);
            let start = if device::started() { 0.0 } else { GPU_START };
            saving + lost >= start + self.bytes_not(Buffer::is_on_device) * BUS_BYTE
        })
    }

    fn gpu(&self) -> Result<Option<&'static Gpu>> {
        let wanted = match settings::backend()? {
            BackendChoice::Cpu => false,
            BackendChoice::Auto => self.repays_moving(),
            _ if self.gpu_steps.is_none() => {
                note!("fallback=\"no GPU kernel for these arguments\"");
                false
            }
            _ => true,
        };
        if wanted { steered_gpu() } else { Ok(None) }
    }
}

fn steered_gpu() -> Result<Option<&'static Gpu>> {
    match Some(THREAD_STEERING.get()).filter(|&own| own != Steering::Unset).unwrap_or_else(|| *PROCESS_STEERING.read())
    {
        Steering::NoGpu => Ok(None),
        Steering::Gpu(ordinal) if device::count() > 0 => device::get(ordinal).map(Some),
        _ => device::preferred(),
    }
}

/// Runs the job where it belongs. The CPU takes over if the GPU lacks the memory or a kernel, or under `auto` a compiler.
pub fn run<T>(job: &Job, on_gpu: impl Fn(Stream) -> Result<T>, on_cpu: impl FnOnce() -> Result<T>) -> Result<T> {
    if let Some(gpu) = job.gpu()? {
        let mut outcome = on_gpu(gpu.stream());
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::DeviceOutOfMemory) && residents::evict_idle()?
        {
            gpu.trim()?;
            outcome = on_gpu(gpu.stream());
        }
        let cpu_takes_over = |kind| match kind {
            ErrorKind::DeviceOutOfMemory | ErrorKind::NotImplemented => true,
            ErrorKind::Compile => settings::backend().is_ok_and(|choice| choice == BackendChoice::Auto),
            _ => false,
        };
        match outcome {
            Err(error) if cpu_takes_over(error.kind()) => {
                note!("fallback={:?}", error.to_string());
            }
            outcome => {
                note!("backend={}", gpu.backend());
                return outcome;
            }
        }
    }
    note!("backend=cpu");
    let timer = job.saving().and_then(|_| job.spent()).map(|spent| (spent, Instant::now()));
    let outcome = on_cpu();
    if let Some((spent, started)) = timer {
        spent.0.fetch_add(started.elapsed().as_micros() as u64, Ordering::Relaxed);
    }
    outcome
}

/// Waits for the GPU work that produces `store`, and reports any fault in it.
pub fn wait_for(store: &Store) -> Result<()> {
    store.buffers().find_map(Buffer::pending_stream).map_or(Ok(()), Stream::synchronize)
}
