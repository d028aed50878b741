//! Placement under `auto`: what a step costs on each side, and when a one-off cost is worth paying.
//!
//! Two rules decide. *Regret* moves data: a step runs on its slower side until the time lost that way has covered the
//! move, so a loop repays an upload that no single call would. *Credit* bounds what starting the GPU and compiling
//! kernels may take: a share of the program's own running time, plus what the GPU has saved it.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::Instant;

use parking_lot::Mutex;

use crate::base::threads;
use crate::device;
use crate::storage::{Buffer, Store};

// Rough costs, in seconds. A step is about one entry visited.
const CPU_STEP: f64 = 1e-9;
/// Sparse work waits on memory, so 16 threads are about four times as fast as one that works in cache.
const SCALING: f64 = 0.5;
const THREAD_WAKE_UP: f64 = 2e-5;
const GPU_STEP: f64 = 1e-11;
const GPU_CALL: f64 = 2e-5;
const BUS_BYTE: f64 = 7e-11;
const GPU_START: f64 = 0.6;
const COMPILATION: f64 = 0.6;

/// One-off costs may add this share to the time that the program would take on the CPU alone.
const OVERHEAD_SHARE: f64 = 0.4;
/// A move is made once this share of it has been lost. Work that has gone on for a while tends to go on, and the gain
/// on the GPU is the larger by far.
const SHARE_TO_DEVICE: f64 = 0.25;
const SHARE_TO_HOST: f64 = 1.0;

thread_local! {
    /// Time lost by staying on the host, and by staying on the device.
    static REGRETS: [Cell<f64>; 2] = const { [Cell::new(0.0), Cell::new(0.0)] };
    static LACKED_KERNEL: Cell<bool> = const { Cell::new(false) };
}

struct Account {
    opened: Instant,
    saved: f64,
    overheads: f64,
}

static ACCOUNT: LazyLock<Mutex<Account>> =
    LazyLock::new(|| Mutex::new(Account { opened: Instant::now(), saved: 0.0, overheads: 0.0 }));

/// The program's running time counts from here.
pub fn open_account() {
    LazyLock::force(&ACCOUNT);
}

/// Books the time that a step saved on the GPU, and what it spent on one-off costs.
pub fn book(saved: f64, overheads: f64) {
    let mut account = ACCOUNT.lock();
    account.saved += saved;
    account.overheads += overheads;
}

/// The seconds that one step takes on each side with its inputs in place, and to bring them there.
pub struct Costs {
    on_cpu: f64,
    on_gpu: f64,
    to_host: f64,
    to_device: f64,
}

impl Costs {
    /// `None` for the common small step with no GPU in use, which needs no further thought.
    #[inline]
    pub fn of(inputs: &[&Store], cpu_steps: f64, gpu_steps: f64) -> Option<Self> {
        let (serial, on_gpu) = (cpu_steps * CPU_STEP, GPU_CALL + gpu_steps * GPU_STEP);
        if serial <= on_gpu && (!device::started() || inputs.iter().all(|store| store.is_on_host())) {
            return None;
        }
        let moving = |is_there: fn(&Buffer) -> bool| {
            let absent = inputs.iter().flat_map(|store| store.buffers()).filter(|buffer| !is_there(buffer));
            absent.map(|buffer| buffer.bytes() as f64 * BUS_BYTE).sum()
        };
        let on_cpu = serial.min(THREAD_WAKE_UP + serial / (threads::limit() as f64).powf(SCALING));
        Some(Self { on_cpu, on_gpu, to_host: moving(Buffer::is_on_host), to_device: moving(Buffer::is_on_device) })
    }

    pub fn saving(&self) -> f64 {
        (self.on_cpu - self.on_gpu).max(0.0)
    }

    /// Decides, and notes the regret if the step is to run on its slower side.
    pub fn choose_gpu(&self) -> bool {
        let start = if device::started() { 0.0 } else { GPU_START };
        let (cpu, gpu) = ((self.on_cpu, self.to_host), (self.on_gpu, self.to_device + start));
        let gpu_is_faster = self.on_gpu < self.on_cpu;
        let ((fast, to_fast), (slow, to_slow)) = if gpu_is_faster { (gpu, cpu) } else { (cpu, gpu) };
        let loss = slow + to_slow - fast;
        let price = to_fast * if gpu_is_faster { SHARE_TO_DEVICE } else { SHARE_TO_HOST };
        let takes_faster = REGRETS.with(|[on_host, on_device]| {
            let (regret, opposite) = if gpu_is_faster { (on_host, on_device) } else { (on_device, on_host) };
            let is_due = regret.get() + loss >= price && (!gpu_is_faster || self.affords(start));
            regret.set(if is_due { (regret.get() - price).max(0.0) } else { regret.get() + loss });
            // Small steps between large ones must not draw the data away from where the large ones want it.
            opposite.set((opposite.get() - (slow - fast)).max(0.0));
            is_due
        });
        takes_faster == gpu_is_faster
    }

    /// After a step has lacked its kernel, others that could not pay for theirs do not try: each try costs an upload.
    pub fn is_worth_trying(&self) -> bool {
        if LACKED_KERNEL.get() && self.affords_compiling() {
            LACKED_KERNEL.set(false);
        }
        !LACKED_KERNEL.get() || self.to_host > 0.0
    }

    pub fn note_lack_of_kernel(&self) {
        LACKED_KERNEL.set(true);
    }

    /// Estimates run low on inputs that miss the cache, so what a step really took on the CPU counts as regret too.
    pub fn note_time_on_cpu(&self, seconds: f64) {
        if self.on_gpu < self.on_cpu {
            REGRETS.with(|[on_host, _]| on_host.set(on_host.get() + (seconds - self.on_cpu - self.to_host).max(0.0)));
        }
    }

    pub fn affords_compiling(&self) -> bool {
        self.affords(COMPILATION)
    }

    fn affords(&self, one_off: f64) -> bool {
        let account = ACCOUNT.lock();
        let on_cpu_alone = account.opened.elapsed().as_secs_f64() - account.overheads + account.saved;
        let credit = OVERHEAD_SHARE * on_cpu_alone + account.saved - account.overheads;
        one_off <= credit.max(0.0) + self.saving() + self.to_host
    }
}
