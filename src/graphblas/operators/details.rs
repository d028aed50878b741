//! What the caller says about an object that it defines.

use std::ffi::{CStr, CString};
use std::sync::Arc;

use crate::algebra::c_source::CSource;
use crate::base::Result;
use crate::{ensure, error};

/// The size of the buffers that hold C names, with the terminator.
pub const MAX_NAME_LEN: usize = 128;

/// The C name and definition can each be set once. What is made from the object shares them.
#[derive(Clone, Debug, Default)]
pub struct Details {
    pub arena: i32,
    pub source: Arc<CSource>,
}

impl Details {
    /// A name that is too long is cut short.
    pub fn new(c_name: Option<&CStr>, definition: Option<&CStr>, arena: i32) -> Self {
        let c_name = c_name.map(CStr::to_bytes).filter(|name| !name.is_empty());
        let c_name = c_name.and_then(|name| CString::new(&name[..name.len().min(MAX_NAME_LEN - 1)]).ok());
        Self { arena, source: Arc::new(CSource::new(c_name.as_deref(), definition)) }
    }

    pub fn c_name(&self) -> Option<&CStr> {
        self.source.name.get().map(CString::as_c_str)
    }

    pub fn definition(&self) -> Option<&CStr> {
        self.source.definition.get().map(CString::as_c_str)
    }

    pub fn set_c_name(&self, name: &CStr) -> Result<()> {
        let fits = (1..MAX_NAME_LEN).contains(&name.count_bytes());
        ensure!(fits || self.c_name().is_some(), InvalidValue, "a C name has 1 to {} bytes", MAX_NAME_LEN - 1);
        self.source.name.set(name.to_owned()).map_err(|_| error!(AlreadySet, "the C name is already set"))
    }

    pub fn set_definition(&self, text: &CStr) -> Result<()> {
        self.source.definition.set(text.to_owned()).map_err(|_| error!(AlreadySet, "the C definition is already set"))
    }
}
