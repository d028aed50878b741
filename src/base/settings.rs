//! Settings read from the environment, once, on first use.

use std::sync::LazyLock;

use super::Result;
use crate::error;

/// The value of `LACUNA_BACKEND`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BackendChoice {
    Auto,
    Cuda,
    Hip,
    Cpu,
}

/// The variable's value; an empty one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn backend() -> Result<BackendChoice> {
    static CHOICE: LazyLock<Result<BackendChoice>> =
        LazyLock::new(|| match variable("LACUNA_BACKEND").map(|name| name.to_lowercase()).as_deref() {
            None | Some("auto") => Ok(BackendChoice::Auto),
            Some("cuda") => Ok(BackendChoice::Cuda),
            Some("hip") => Ok(BackendChoice::Hip),
            Some("cpu") => Ok(BackendChoice::Cpu),
            Some(other) => Err(error!(InvalidValue, "LACUNA_BACKEND is {other:?}; use auto, cuda, hip or cpu")),
        });
    CHOICE.clone()
}

pub fn log_requested() -> bool {
    static REQUESTED: LazyLock<bool> = LazyLock::new(|| variable("LACUNA_LOG").is_some_and(|value| value != "0"));
    *REQUESTED
}

/// `OMP_NUM_THREADS`, which the libraries we replace obey, else the cores this process may use.
pub fn default_threads() -> usize {
    static THREADS: LazyLock<usize> = LazyLock::new(|| {
        let outermost = variable("OMP_NUM_THREADS").and_then(|list| list.split(',').next()?.trim().parse().ok());
        outermost.or(std::thread::available_parallelism().ok()).map_or(1, std::num::NonZero::get)
    });
    *THREADS
}
