//! Programs loaded on a GPU, and their kernels. Both stay loaded for the life of the process.

use std::collections::HashMap;
use std::ffi::CString;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::{Mutex, RwLock};

use super::driver::Handle;
use super::{Gpu, Program, compile, runtime};
use crate::base::{ErrorKind, Result};
use crate::error;

/// A GPU's programs, by [`Program::identity`].
#[derive(Default)]
pub(super) struct Modules(RwLock<HashMap<u128, &'static Outcome>>);

/// Empty until a thread has loaded the program, or found that it does not compile.
type Outcome = Mutex<Option<Result<Module>>>;

#[derive(Clone, Copy)]
pub struct Module(&'static LoadedModule);

struct LoadedModule {
    gpu: &'static Gpu,
    handle: Handle,
    kernels: Mutex<Vec<Kernel>>,
}

#[derive(Clone, Copy)]
pub struct Kernel(&'static LoadedKernel);

struct LoadedKernel {
    gpu: &'static Gpu,
    name: String,
    function: Handle,
    /// The dynamic shared memory that the driver has been told to allow. It only grows.
    allowed_shared_bytes: AtomicUsize,
}

impl Gpu {
    /// The program's kernels, compiled on first use. Later calls cost a hash of the prelude.
    /// If the compiler rejects one that holds the user's code, the error is `NotImplemented`: work for the CPU.
    pub fn load(&'static self, program: &Program) -> Result<Module> {
        self.load_once(program).map_err(|error| match error.kind() {
            ErrorKind::Compile if program.has_user_code() => error!(NotImplemented, "{error}"),
            _ => error,
        })
    }

    fn load_once(&'static self, program: &Program) -> Result<Module> {
        runtime::ensure_not_forked()?;
        let (Modules(modules), identity) = (&self.modules, program.identity());
        let known = modules.read().get(&identity).copied();
        let outcome =
            known.unwrap_or_else(|| *modules.write().entry(identity).or_insert_with(|| Box::leak(Box::default())));
        let mut outcome = outcome.lock();
        if let Some(settled) = &*outcome {
            return settled.clone();
        }
        let loaded = self.compile_and_load(program);
        // Other failures, such as a lack of memory, may pass.
        if loaded.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Compile) {
            *outcome = Some(loaded.clone());
        }
        loaded
    }

    fn compile_and_load(&'static self, program: &Program) -> Result<Module> {
        // Drivers that load lazily may read the image again when a kernel is first used.
        let image = compile(program, self.properties())?;
        let handle = self.with(|driver| driver.load_module(&image))?;
        image.leak();
        Ok(Module(Box::leak(Box::new(LoadedModule { gpu: self, handle, kernels: Mutex::default() }))))
    }
}

impl Module {
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let LoadedModule { gpu, handle, kernels } = self.0;
        let mut kernels = kernels.lock();
        if let Some(&known) = kernels.iter().find(|kernel| kernel.name() == name) {
            return Ok(known);
        }
        let c_name = CString::new(name).map_err(|_| error!(Internal, "the kernel name {name:?} holds a NUL"))?;
        let function = gpu.with(|driver| driver.function(*handle, &c_name));
        let function = function.map_err(|error| crate::base::Error::new(error.kind(), format!("{name}: {error}")))?;
        let loaded = LoadedKernel { gpu, name: name.into(), function, allowed_shared_bytes: AtomicUsize::new(0) };
        let kernel = Kernel(Box::leak(Box::new(loaded)));
        kernels.push(kernel);
        Ok(kernel)
    }
}

impl Kernel {
    pub fn name(&self) -> &'static str {
        &self.0.name
    }

    /// How many blocks of this shape one multiprocessor runs at once.
    pub fn resident_blocks(&self, block: u32, shared_bytes: usize) -> Result<u32> {
        let function = self.function_for(shared_bytes)?;
        self.0.gpu.with(|driver| driver.resident_blocks(function, block, shared_bytes))
    }

    /// The driver's function, opted in to this much dynamic shared memory.
    pub(super) fn function_for(&self, shared_bytes: usize) -> Result<Handle> {
        static RAISING: Mutex<()> = Mutex::new(());
        let LoadedKernel { gpu, function, allowed_shared_bytes: allowed, .. } = self.0;
        if shared_bytes > allowed.load(Ordering::Acquire) {
            let _one_at_a_time = RAISING.lock();
            let wanted = shared_bytes.max(allowed.load(Ordering::Acquire));
            gpu.with(|driver| driver.allow_dynamic_shared(*function, wanted))?;
            allowed.store(wanted, Ordering::Release);
        }
        Ok(*function)
    }
}
