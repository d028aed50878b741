//! One open GPU.

use std::fmt;

use super::driver::{Driver, Handle};
use super::matrix_cores::Verdicts;
use super::module::Modules;
use super::staging::Staging;
use super::{Properties, Stream, runtime};
use crate::base::Result;

/// Lives as long as the process, and is compared by identity.
pub struct Gpu {
    context: Context,
    ordinal: usize,
    properties: Properties,
    stream: Handle,
    pub(super) pool: Option<Handle>,
    pub(super) staging: Staging,
    pub(super) modules: Modules,
    pub(super) matrix_cores: Verdicts,
}

#[derive(Clone, Copy)]
struct Context {
    driver: &'static dyn Driver,
    handle: Handle,
}

impl Context {
    /// Runs `calls` with this context current, and puts the caller's back.
    fn with<T>(self, calls: impl FnOnce(&dyn Driver) -> Result<T>) -> Result<T> {
        let callers = self.enter()?;
        let outcome = calls(self.driver);
        callers.map_or(Ok(()), |callers| self.driver.set_context(callers)).and(outcome)
    }

    /// The context that this one displaced, if it was not current already.
    fn enter(self) -> Result<Option<Handle>> {
        runtime::ensure_not_forked()?;
        let callers = self.driver.current_context()?;
        (callers != self.handle).then(|| self.driver.set_context(self.handle).map(|()| callers)).transpose()
    }
}

impl Gpu {
    pub(super) fn open(driver: &'static dyn Driver, ordinal: usize) -> Result<Self> {
        let properties = driver.properties(ordinal)?;
        let context = Context { driver, handle: driver.primary_context(ordinal)? };
        let (stream, pool) = context.with(|driver| Ok((driver.create_stream(false)?, driver.create_pool(ordinal)?)))?;
        Ok(Self {
            context,
            ordinal,
            properties,
            stream,
            pool,
            staging: Staging::new(),
            modules: Modules::default(),
            matrix_cores: Verdicts::default(),
        })
    }

    pub(super) fn with<T>(&self, calls: impl FnOnce(&dyn Driver) -> Result<T>) -> Result<T> {
        self.context.with(calls)
    }

    pub fn ordinal(&self) -> usize {
        self.ordinal
    }

    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// `cuda` or `hip`.
    pub fn backend(&self) -> &'static str {
        self.properties.vendor.backend()
    }

    /// The library's own stream on this GPU. It is not ordered with the null stream.
    pub fn stream(&'static self) -> Stream {
        Stream { gpu: self, handle: self.stream }
    }

    pub fn null_stream(&'static self) -> Stream {
        Stream { gpu: self, handle: Handle::NULL }
    }

    /// A new stream, ordered with the null stream, for the caller to [`Stream::destroy`].
    pub fn create_stream(&'static self) -> Result<Stream> {
        Ok(Stream { gpu: self, handle: self.with(|driver| driver.create_stream(true))? })
    }

    /// Waits for every stream.
    pub fn synchronize(&self) -> Result<()> {
        self.with(|driver| driver.synchronize_device())
    }
}

impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Gpu {}

impl fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.backend(), self.ordinal)
    }
}
