//! GraphBLAS status codes.

use crate::base::ErrorKind;
use crate::graphblas::io::release;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GrB_Info {
    GrB_SUCCESS = 0,
    GrB_NO_VALUE = 1,
    GxB_EXHAUSTED = 7089,
    GrB_UNINITIALIZED_OBJECT = -1,
    GrB_NULL_POINTER = -2,
    GrB_INVALID_VALUE = -3,
    GrB_INVALID_INDEX = -4,
    GrB_DOMAIN_MISMATCH = -5,
    GrB_DIMENSION_MISMATCH = -6,
    GrB_OUTPUT_NOT_EMPTY = -7,
    GrB_NOT_IMPLEMENTED = -8,
    GrB_ALREADY_SET = -9,
    GrB_PANIC = -101,
    GrB_OUT_OF_MEMORY = -102,
    GrB_INSUFFICIENT_SPACE = -103,
    GrB_INVALID_OBJECT = -104,
    GrB_INDEX_OUT_OF_BOUNDS = -105,
    GrB_EMPTY_OBJECT = -106,
    GxB_JIT_ERROR = -7001,
    GxB_GPU_ERROR = -7002,
    GxB_OUTPUT_IS_READONLY = -7003,
    /// `GxB_JIT_ERROR` in the 9.x releases.
    GxB_JIT_ERROR_9 = -1001,
}

impl From<()> for GrB_Info {
    fn from((): ()) -> Self {
        Self::GrB_SUCCESS
    }
}

/// Whether a look-up found an entry.
impl From<bool> for GrB_Info {
    fn from(found: bool) -> Self {
        if found { Self::GrB_SUCCESS } else { Self::GrB_NO_VALUE }
    }
}

impl From<ErrorKind> for GrB_Info {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::NullPointer => Self::GrB_NULL_POINTER,
            ErrorKind::UninitializedObject => Self::GrB_UNINITIALIZED_OBJECT,
            ErrorKind::InvalidObject => Self::GrB_INVALID_OBJECT,
            ErrorKind::InvalidValue | ErrorKind::InvalidSize => Self::GrB_INVALID_VALUE,
            ErrorKind::InvalidIndex => Self::GrB_INVALID_INDEX,
            ErrorKind::IndexOutOfBounds => Self::GrB_INDEX_OUT_OF_BOUNDS,
            ErrorKind::DomainMismatch => Self::GrB_DOMAIN_MISMATCH,
            ErrorKind::DimensionMismatch => Self::GrB_DIMENSION_MISMATCH,
            ErrorKind::OutputNotEmpty => Self::GrB_OUTPUT_NOT_EMPTY,
            ErrorKind::OutputIsReadonly => Self::GxB_OUTPUT_IS_READONLY,
            ErrorKind::EmptyObject => Self::GrB_EMPTY_OBJECT,
            ErrorKind::InsufficientSpace => Self::GrB_INSUFFICIENT_SPACE,
            ErrorKind::AlreadySet => Self::GrB_ALREADY_SET,
            ErrorKind::NotImplemented => Self::GrB_NOT_IMPLEMENTED,
            ErrorKind::OutOfMemory | ErrorKind::DeviceOutOfMemory => Self::GrB_OUT_OF_MEMORY,
            ErrorKind::NoDevice | ErrorKind::Device if release::current().is_nine() => Self::GrB_PANIC,
            ErrorKind::Compile if release::current().is_nine() => Self::GxB_JIT_ERROR_9,
            ErrorKind::NoDevice | ErrorKind::Device => Self::GxB_GPU_ERROR,
            ErrorKind::Compile => Self::GxB_JIT_ERROR,
            ErrorKind::NotInitialized | ErrorKind::Deferred | ErrorKind::Internal => Self::GrB_PANIC,
        }
    }
}
