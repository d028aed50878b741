//! Contexts: the threads, GPUs and arenas of the calls from one thread.

use std::cell::Cell;
use std::sync::atomic::{AtomicI32, Ordering};

use parking_lot::Mutex;

use crate::base::{Result, settings, threads};
use crate::graphblas::header::{Header, Kind, Object};
use crate::graphblas::placement::{self, Steering};
use crate::{device, ensure};

pub const DEFAULT_CHUNK: f64 = 65536.0;
pub const MOST_GPUS: usize = 64;

#[derive(Clone, Debug)]
pub struct Resources {
    /// 0 until the caller sets it.
    threads: usize,
    /// Only kept to be read back: each kernel knows how much work repays a thread.
    pub chunk: f64,
    /// `None` until the caller chooses. Calls use the first.
    gpus: Option<Vec<i32>>,
    pub header_arena: i32,
    pub data_arena: i32,
}

impl Resources {
    const INITIAL: Self = Self { threads: 0, chunk: DEFAULT_CHUNK, gpus: None, header_arena: 0, data_arena: 0 };

    pub fn threads(&self) -> usize {
        if self.threads == 0 { settings::default_threads() } else { self.threads }
    }

    pub fn set_threads(&mut self, threads: i32) {
        self.threads = threads.max(1) as usize;
    }

    pub fn gpus(&self) -> Vec<i32> {
        self.gpus.clone().unwrap_or_else(|| (0..gpu_count()).collect())
    }

    pub fn set_gpus(&mut self, ids: Vec<i32>) -> Result<()> {
        for &id in &ids {
            ensure!((0..gpu_count()).contains(&id), InvalidValue, "there is no GPU {id}: {} can be used", gpu_count());
        }
        self.gpus = Some(ids);
        Ok(())
    }

    fn steering(&self) -> Steering {
        match self.gpus.as_deref() {
            None => Steering::Unset,
            Some([]) => Steering::NoGpu,
            Some([first, ..]) => Steering::Gpu(*first as usize),
        }
    }
}

pub fn gpu_count() -> i32 {
    device::count().min(MOST_GPUS) as i32
}

#[repr(C)]
pub struct Context {
    pub header: Header,
    resources: Mutex<Resources>,
}

// SAFETY: the struct is `repr(C)` and starts with such a header.
unsafe impl Object for Context {
    const KIND: Kind = Kind::Context;
}

/// The context of every thread that has engaged no other.
pub static WORLD: Context =
    Context { header: Header::builtin(Kind::Context, "GxB_CONTEXT_WORLD"), resources: Mutex::new(Resources::INITIAL) };

/// What a thread remembers of its context, which it never follows a pointer to.
#[derive(Clone, Copy)]
struct Engaged {
    address: usize,
    arenas: (i32, i32),
}

thread_local! {
    static ENGAGED: Cell<Option<Engaged>> = const { Cell::new(None) };
}

/// A copy that every new matrix can read without a lock, which a forked child might find held.
static WORLD_ARENAS: [AtomicI32; 2] = [const { AtomicI32::new(0) }; 2];

/// The arenas for this thread's headers and data.
pub fn arenas() -> (i32, i32) {
    let of_world = || WORLD_ARENAS.each_ref().map(|arena| arena.load(Ordering::Relaxed)).into();
    ENGAGED.get().map_or_else(of_world, |engaged| engaged.arenas)
}

pub fn reset() {
    *WORLD.resources.lock() = Resources::INITIAL;
    WORLD.take_effect();
    leave();
}

/// Returns this thread to the world's context.
pub fn leave() {
    ENGAGED.set(None);
    threads::set_thread_limit(0);
    placement::steer_thread(Steering::Unset);
}

impl Context {
    /// A context with the world's threads and GPUs.
    pub fn like_world() -> Self {
        let resources = Resources { header_arena: 0, data_arena: 0, ..WORLD.resources() };
        Self { header: Header::new(Kind::Context), resources: Mutex::new(resources) }
    }

    pub fn resources(&self) -> Resources {
        self.resources.lock().clone()
    }

    /// Another thread that has engaged this context sees the change when it engages it again.
    pub fn change(&self, edit: impl FnOnce(&mut Resources) -> Result<()>) -> Result<()> {
        edit(&mut self.resources.lock())?;
        if self.header.is_builtin() || self.is_engaged() {
            self.take_effect();
        }
        Ok(())
    }

    pub fn engage(&self) {
        if self.header.is_builtin() { leave() } else { self.take_effect() }
    }

    pub fn disengage(&self) -> Result<()> {
        let may_leave = self.header.is_builtin() || self.is_engaged() || ENGAGED.get().is_none();
        ensure!(may_leave, InvalidValue, "this thread has engaged another context");
        leave();
        Ok(())
    }

    fn is_engaged(&self) -> bool {
        ENGAGED.get().is_some_and(|engaged| engaged.address == std::ptr::from_ref(self).addr())
    }

    fn take_effect(&self) {
        let resources = self.resources.lock();
        if self.header.is_builtin() {
            threads::set_process_limit(resources.threads);
            placement::steer_process(resources.steering());
            WORLD_ARENAS[0].store(resources.header_arena, Ordering::Relaxed);
            WORLD_ARENAS[1].store(resources.data_arena, Ordering::Relaxed);
        } else {
            threads::set_thread_limit(resources.threads());
            placement::steer_thread(resources.steering());
            let arenas = (resources.header_arena, resources.data_arena);
            ENGAGED.set(Some(Engaged { address: std::ptr::from_ref(self).addr(), arenas }));
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if self.is_engaged() {
            leave();
        }
    }
}
