//! Whether a step runs on the GPU or on the CPU.

mod cost;
mod work;

use std::cell::Cell;
use std::time::Instant;

use parking_lot::RwLock;

use self::cost::Costs;
pub use self::cost::open_account;
pub use self::work::Work;
use crate::base::settings::{self, BackendChoice};
use crate::base::{Error, ErrorKind, Result};
use crate::device::{self, Gpu, Stream};
use crate::note;
use crate::storage::{Buffer, Store, residents};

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
    /// The GPU of the step in progress, where the steps that it takes in turn belong too.
    static CURRENT: Cell<Option<&'static Gpu>> = const { Cell::new(None) };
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

    /// The GPU to run on, if any. Under `auto` it sets `costs` to those that decided.
    #[inline]
    fn place(&self, costs: &mut Option<Costs>) -> Result<Option<&'static Gpu>> {
        match (settings::backend()?, self.gpu_steps, CURRENT.get()) {
            (BackendChoice::Cpu, ..) | (BackendChoice::Auto, None, _) => return Ok(None),
            (_, None, _) => {
                note!("fallback=\"no GPU kernel for these arguments\"");
                return Ok(None);
            }
            (_, _, Some(gpu)) => return Ok(Some(gpu)),
            (BackendChoice::Auto, Some(gpu_steps), _) => {
                *costs = Costs::of(self.inputs, self.cpu_steps, gpu_steps);
                if !costs.as_ref().is_some_and(|costs| costs.is_worth_trying() && costs.choose_gpu()) {
                    return Ok(None);
                }
            }
            _ => {}
        }
        let starting = (!device::started()).then(Instant::now);
        let gpu = steered_gpu()?;
        starting.inspect(|since| cost::book(0.0, since.elapsed().as_secs_f64()));
        Ok(gpu)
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

/// Runs the job where it belongs. The CPU takes over if the GPU lacks the memory or a kernel, or under `auto` a
/// compiler, so `on_gpu` must change nothing before it can no longer fail in those ways.
#[inline]
pub fn run<T>(job: &Job, on_gpu: impl Fn(Stream) -> Result<T>, on_cpu: impl FnOnce() -> Result<T>) -> Result<T> {
    let mut costs = None;
    if let Some(gpu) = job.place(&mut costs)? {
        let mut result = None;
        if try_on(gpu, costs.as_ref(), &mut |stream| on_gpu(stream).map(|value| result = Some(value)))?
            && let Some(result) = result
        {
            return Ok(result);
        }
    }
    note!("backend=cpu");
    let timed = costs.map(|costs| (costs, Instant::now()));
    let result = on_cpu();
    timed.inspect(|(costs, started)| costs.note_time_on_cpu(started.elapsed().as_secs_f64()));
    result
}

/// False if the CPU should take over.
fn try_on(gpu: &'static Gpu, costs: Option<&Costs>, step: &mut dyn FnMut(Stream) -> Result<()>) -> Result<bool> {
    struct Leave(Option<&'static Gpu>);
    impl Drop for Leave {
        fn drop(&mut self) {
            CURRENT.set(self.0);
        }
    }
    let _leave = Leave(CURRENT.replace(Some(gpu)));
    let mut attempt = || match step(gpu.stream()) {
        Err(error) if error.kind() == ErrorKind::DeviceOutOfMemory && residents::evict_idle()? => {
            gpu.trim().and_then(|()| step(gpu.stream()))
        }
        outcome => outcome,
    };
    let outcome = match costs {
        Some(costs) => {
            let may_compile = costs.affords_compiling();
            let (outcome, compiling) = device::metering_compilation(may_compile, attempt);
            if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Deferred) {
                costs.note_lack_of_kernel();
            }
            cost::book(if outcome.is_ok() { costs.saving() } else { 0.0 }, compiling.as_secs_f64());
            outcome
        }
        None => attempt(),
    };
    match &outcome {
        Ok(()) => note!("backend={}", gpu.backend()),
        Err(error) if cpu_takes_over(error) => note!("fallback={:?}", error.to_string()),
        Err(error) => return Err(error.clone()),
    }
    Ok(outcome.is_ok())
}

fn cpu_takes_over(error: &Error) -> bool {
    match error.kind() {
        ErrorKind::DeviceOutOfMemory | ErrorKind::NotImplemented | ErrorKind::Deferred => true,
        ErrorKind::Compile => settings::backend().is_ok_and(|choice| choice == BackendChoice::Auto),
        _ => false,
    }
}

/// Waits for the GPU work that produces `store`, and reports any fault in it.
pub fn wait_for(store: &Store) -> Result<()> {
    store.buffers().find_map(Buffer::pending_stream).map_or(Ok(()), Stream::synchronize)
}
