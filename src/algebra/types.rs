//! The 13 built-in types, and user-defined ones.

use std::fmt;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

/// Larger values would not stay in a GPU's registers.
const LARGEST_ON_GPU: usize = 128;

fn gpu_bytes(size: usize) -> Option<&'static str> {
    static NAMES: LazyLock<[String; LARGEST_ON_GPU]> =
        LazyLock::new(|| std::array::from_fn(|less_one| format!("lacuna::Bytes<{}>", less_one + 1)));
    NAMES.get(size - 1).map(String::as_str)
}

macro_rules! builtin_types {
    ($($code:ident $constant:ident $size:literal $name:literal $c_name:literal $gpu_name:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum TypeCode {
            $($code,)*
            User,
        }

        impl Type {
            $(pub const $constant: Self = Self { code: TypeCode::$code, serial: 0, size: $size };)*

            /// Every built-in type, in the order of [`TypeCode`].
            pub const BUILTIN: [Self; 13] = [$(Self::$constant),*];

            /// The name in the C interface, such as `GrB_FP64`.
            pub const fn name(self) -> &'static str {
                match self.code {
                    $(TypeCode::$code => $name,)*
                    TypeCode::User => super::USER_DEFINED,
                }
            }

            /// The C type, such as `double`.
            pub const fn c_name(self) -> Option<&'static str> {
                match self.code {
                    $(TypeCode::$code => Some($c_name),)*
                    TypeCode::User => None,
                }
            }

            /// The type in GPU kernels, which see a user-defined one as bytes if it is small enough.
            pub fn gpu_name(self) -> Option<&'static str> {
                match self.code {
                    $(TypeCode::$code => Some($gpu_name),)*
                    TypeCode::User => gpu_bytes(self.size),
                }
            }
        }
    };
}

builtin_types! {
    Bool BOOL 1 "GrB_BOOL" "bool" "bool";
    Int8 INT8 1 "GrB_INT8" "int8_t" "i8";
    Int16 INT16 2 "GrB_INT16" "int16_t" "i16";
    Int32 INT32 4 "GrB_INT32" "int32_t" "i32";
    Int64 INT64 8 "GrB_INT64" "int64_t" "i64";
    Uint8 UINT8 1 "GrB_UINT8" "uint8_t" "u8";
    Uint16 UINT16 2 "GrB_UINT16" "uint16_t" "u16";
    Uint32 UINT32 4 "GrB_UINT32" "uint32_t" "u32";
    Uint64 UINT64 8 "GrB_UINT64" "uint64_t" "u64";
    Fp32 FP32 4 "GrB_FP32" "float" "float";
    Fp64 FP64 8 "GrB_FP64" "double" "double";
    Fc32 FC32 8 "GxB_FC32" "GxB_FC32_t" "lacuna::complex<float>";
    Fc64 FC64 16 "GxB_FC64" "GxB_FC64_t" "lacuna::complex<double>";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    code: TypeCode,
    /// Tells user-defined types of one size apart.
    serial: u32,
    size: usize,
}

impl Type {
    /// A new type of `size` bytes, equal only to itself.
    pub fn user(size: usize) -> Self {
        static NEXT_SERIAL: AtomicU32 = AtomicU32::new(1);
        assert!(size > 0, "a type has at least one byte");
        Self { code: TypeCode::User, serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed), size }
    }

    pub const fn code(self) -> TypeCode {
        self.code
    }

    pub const fn size(self) -> usize {
        self.size
    }

    pub const fn is_builtin(self) -> bool {
        !matches!(self.code, TypeCode::User)
    }

    pub const fn is_complex(self) -> bool {
        matches!(self.code, TypeCode::Fc32 | TypeCode::Fc64)
    }

    /// Whether this is a real or complex floating-point type, whose sums depend on their order.
    pub const fn is_inexact(self) -> bool {
        matches!(self.code, TypeCode::Fp32 | TypeCode::Fp64) || self.is_complex()
    }

    /// Built-in types cast to one another; a user-defined type only to itself.
    pub fn castable_to(self, other: Self) -> bool {
        self == other || (self.is_builtin() && other.is_builtin())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
