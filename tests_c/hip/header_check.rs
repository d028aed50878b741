//! Prints C++ that compiles only if HIP's real headers agree with everything that Lacuna assumes of them.
//! With the argument `runtime` it leaves out hiprtc.

#![allow(dead_code, non_camel_case_types, non_snake_case)]

use std::ffi::{c_int, c_uint, c_void};
use std::mem::offset_of;

fn c_type(rust: &str) -> String {
    match (rust.strip_prefix("*mut "), rust.strip_prefix("*const "), rust) {
        (Some(pointee), _, _) => c_type(pointee) + " *",
        (_, Some(pointee), _) => c_type(pointee) + " const *",
        (_, _, "usize") => "size_t".into(),
        (_, _, "c_uint") => "unsigned".into(),
        _ => rust.trim_start_matches("c_").into(),
    }
}

/// A field's size, given a function that points to it.
fn size_of_field<Record, Field>(_: fn(&Record) -> &Field) -> usize {
    size_of::<Field>()
}

fn require(condition: String) {
    let is_hiprtc = condition.to_lowercase().contains("hiprtc");
    if !is_hiprtc || std::env::args().nth(1).as_deref() != Some("runtime") {
        println!("    CHECK({condition});");
    }
}

macro_rules! aliases {
    ($($name:ident = $type:ty;)+) => {$(
        type $name = $type;
        require(format!("sizeof({}) == {}", stringify!($name), size_of::<$name>()));
    )+};
}

macro_rules! constants {
    ($($name:ident: $type:ty = $value:literal;)+) => {$(
        require(format!("(size_t){} == {}", stringify!($name), $value));
    )+};
}

macro_rules! records {
    ($($name:ident { $($field:ident: $type:ty),+ })+) => {$(
        #[repr(C)]
        struct $name {
            $($field: $type),+
        }
        let record = stringify!($name);
        require(format!("sizeof({record}) == {} && alignof({record}) == {}", size_of::<$name>(), align_of::<$name>()));
        $(
            let field = stringify!($field).trim_start_matches("r#");
            if !field.starts_with('_') {
                let (offset, size) = (offset_of!($name, $field), size_of_field(|record: &$name| &record.$field));
                require(format!("offsetof({record}, {field}) == {offset} && sizeof({record}::{field}) == {size}"));
            }
        )+
    )+};
}

// The cast picks among C++ overloads, and compiles only if one has exactly this type.
macro_rules! functions {
    ($table:ident: $($name:ident($($parameter:ty),*) -> $result:ty;)+) => {$(
        let parameters: &[String] = &[$(c_type(stringify!($parameter))),*];
        let pointer = format!("{} (*)({})", c_type(stringify!($result)), parameters.join(", "));
        require(format!("sizeof(static_cast<{pointer}>(&{})) > 0", stringify!($name)));
    )+};
}

macro_rules! print_checks {
    ($($declarations:tt)+) => {
        fn main() {
            $($declarations)+
        }
    };
}

include!(env!("DECLARATIONS"));
