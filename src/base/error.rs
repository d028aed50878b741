//! One error type for every layer. Each C interface maps its kind to that interface's status.

use std::ffi::CString;
use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    NullPointer,
    /// A handle that was never created, or was freed.
    UninitializedObject,
    /// An object whose contents break its format's rules.
    InvalidObject,
    InvalidValue,
    /// A size, count or leading dimension that is negative or too large.
    InvalidSize,
    /// One index argument is out of range.
    InvalidIndex,
    /// An entry of an index array is out of range.
    IndexOutOfBounds,
    DomainMismatch,
    DimensionMismatch,
    OutputNotEmpty,
    OutputIsReadonly,
    EmptyObject,
    InsufficientSpace,
    AlreadySet,
    NotImplemented,
    /// A call before initialisation or after finalisation.
    NotInitialized,
    OutOfMemory,
    DeviceOutOfMemory,
    /// A GPU was asked for and none can be used.
    NoDevice,
    /// A kernel could not be compiled or loaded.
    Compile,
    /// A kernel is not worth compiling yet. Placement runs the step on the CPU, so no caller sees this.
    Deferred,
    /// The GPU or its driver failed.
    Device,
    Internal,
}

/// One pointer wide, so that a `Result` comes back in registers.
#[derive(Clone, Debug)]
pub struct Error(Box<(ErrorKind, Box<str>)>);

impl Error {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<Box<str>>) -> Self {
        Self(Box::new((kind, message.into())))
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    pub fn to_c_string(&self) -> CString {
        CString::new(self.0.1.replace('\0', " ")).unwrap_or_default()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}

/// An [`Error`] of the named kind with a formatted message.
#[macro_export]
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::base::Error::new($crate::base::ErrorKind::$kind, format!($($message)+))
    };
}

/// Returns an [`Error`] of the named kind unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::error!($kind, $($message)+)),
        }
    };
}
