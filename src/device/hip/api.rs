//! Bindings for the list in `declarations.rs`, with each library's functions in one table.

#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

use std::ffi::{c_char, c_int, c_uint, c_void};

use crate::base::Result;

macro_rules! aliases {
    ($($name:ident = $type:ty;)+) => { $(pub type $name = $type;)+ };
}

macro_rules! constants {
    ($($name:ident: $type:ty = $value:literal;)+) => { $(pub const $name: $type = $value;)+ };
}

macro_rules! records {
    ($($name:ident { $($field:ident: $type:ty),+ })+) => {$(
        #[repr(C)]
        pub struct $name {
            $(pub $field: $type),+
        }

        // SAFETY: every field is made of integers.
        unsafe impl bytemuck::Zeroable for $name {}
    )+};
}

macro_rules! functions {
    ($table:ident: $($name:ident($($parameter:ty),*) -> $result:ty;)+) => {
        pub struct $table {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> $result),+
        }

        impl $table {
            /// # Safety
            /// `address_of` must give HIP's function of that name, in a library that stays loaded.
            pub unsafe fn new(address_of: &dyn Fn(&str) -> Result<*const c_void>) -> Result<Self> {
                Ok(Self {$(
                    // SAFETY: the function has this signature, as the header check shows.
                    $name: unsafe {
                        std::mem::transmute::<*const c_void, unsafe extern "C" fn($($parameter),*) -> $result>(
                            address_of(stringify!($name))?,
                        )
                    }
                ),+})
            }
        }

        linked_addresses!($table: $($name)+);
    };
}

macro_rules! linked_addresses {
    (Runtime: $($name:ident)+) => {
        /// The address of a function of the runtime that this library was linked to.
        #[cfg(feature = "hip-sys")]
        pub fn linked_address(name: &str) -> Result<*const c_void> {
            use hip_sys::hiprt::*;
            unsafe extern "C" {
                // hip-sys knows only the ROCm 5 form of this call.
                fn hipGetDevicePropertiesR0600();
            }
            match name {
                $(stringify!($name) => Ok($name as *const c_void),)+
                _ => Err(crate::error!(Internal, "{name} is not linked")),
            }
        }
    };
    // hip-sys has no hiprtc.
    (Rtc: $($name:ident)+) => {};
}

include!("declarations.rs");
