//! The C definitions that user-defined types and operators can carry.

mod gpu;
mod screen;

use std::borrow::Cow;
use std::ffi::{CStr, CString};
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;

pub use self::gpu::gpu_definitions;
use super::{Type, Value};
use crate::base::Result;
use crate::note;

/// What may be done with definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission {
    Nothing,
    /// Anything but starting the host's compiler.
    Run,
    Compile,
}

/// The caller's settings for all definitions.
#[derive(Clone, Debug)]
pub struct Policy {
    pub permission: Permission,
    /// C text that comes before them.
    pub preface: String,
}

pub static POLICY: RwLock<Policy> = RwLock::new(Policy { permission: Permission::Compile, preface: String::new() });

/// The C name and definition of a type or function. Either may come after the object is in use.
#[derive(Debug, Default)]
pub struct CSource {
    pub name: OnceLock<CString>,
    pub definition: OnceLock<CString>,
}

impl CSource {
    pub fn new(name: Option<&CStr>, definition: Option<&CStr>) -> Self {
        let given = |text: Option<&CStr>| text.map(|text| OnceLock::from(text.to_owned())).unwrap_or_default();
        Self { name: given(name), definition: given(definition) }
    }

    /// The name and the definition, if both are there. The name is written into programs, so it must be an identifier.
    pub fn parts(&self) -> Option<(&str, Cow<'_, str>)> {
        let name = self.name.get()?.to_str().ok().filter(|name| screen::is_identifier(name))?;
        Some((name, self.definition.get()?.to_string_lossy()))
    }
}

/// The type of a function's parameter, with its source if it is user-defined.
pub type Parameter = (Type, Option<Arc<CSource>>);

/// An operator's function as C.
#[derive(Debug)]
pub struct CFunction {
    source: Arc<CSource>,
    /// `z`, `x`, and then `y` and `theta` if it has them.
    parameters: Vec<Parameter>,
    gpu_expression: OnceLock<Result<&'static str>>,
}

/// A function's definition with all that it needs.
pub struct Unit<'a> {
    pub name: &'a str,
    /// The preface, the types and the function.
    pub text: String,
    /// Each type's C name, and the size that the caller says it has.
    pub sizes: Vec<(&'a str, usize)>,
}

impl CFunction {
    pub fn new(source: Arc<CSource>, parameters: Vec<Parameter>) -> Self {
        Self { source, parameters, gpu_expression: OnceLock::new() }
    }

    /// The same function, for an operator with another `theta`.
    pub(super) fn unbound(&self) -> Self {
        Self::new(self.source.clone(), self.parameters.clone())
    }

    /// `None` while the function lacks a name or a definition.
    pub fn unit(&self) -> Option<Unit<'_>> {
        let (name, definition) = self.source.parts()?;
        let (mut texts, mut sizes) = (vec![Cow::from(POLICY.read().preface.clone())], Vec::new());
        for (ty, source) in &self.parameters {
            if let Some((name, text)) = source.as_deref().and_then(CSource::parts) {
                sizes.push((name, ty.size()));
                if !texts.contains(&text) {
                    texts.push(text);
                }
            }
        }
        texts.push(definition);
        Some(Unit { name, text: texts.join("\n\n") + "\n\n", sizes })
    }

    /// A call of the function on `arguments`, which are its own less `z` and `theta`.
    pub(super) fn gpu_expression(&self, arguments: &[&str], theta: Option<&Value>) -> Option<&'static str> {
        if POLICY.read().permission == Permission::Nothing {
            return None;
        }
        if self.gpu_expression.get().is_none() {
            let types: Vec<Type> = self.parameters.iter().map(|(ty, _)| *ty).collect();
            let expression = gpu::expression(&self.unit()?, &types, arguments, theta);
            self.gpu_expression.get_or_init(|| expression);
        }
        self.gpu_expression.get()?.clone().inspect_err(|reason| note!("cpu_only={:?}", reason.to_string())).ok()
    }
}
