//! `GxB_fprint` for any kind of object: where the text goes, and how values look.

use std::ffi::{CStr, CString, c_char, c_int};
use std::fmt;

use libc::FILE;
use parking_lot::Mutex;

use super::constants::{GxB_COMPLETE_VERBOSE, GxB_SHORT_VERBOSE, GxB_SILENT};
use super::properties::optional_text;
use crate::algebra::{Complex64, Type, TypeCode, Value};
use crate::base::Result;
use crate::graphblas::operators::{PrintFunction, TypeObject};
use crate::{ensure, error};

pub type PrintfFunction = unsafe extern "C" fn(*const c_char, ...) -> c_int;
pub type FlushFunction = unsafe extern "C" fn() -> c_int;

/// The caller's stand-ins for `printf` and `fflush(stdout)`: the global fields `GxB_PRINTF` and `GxB_FLUSH`.
pub static HOOKS: Mutex<(Option<PrintfFunction>, Option<FlushFunction>)> = Mutex::new((None, None));

/// Text is passed on once there is this much, so that printing a matrix needs little memory.
const BUFFER_BYTES: usize = 1 << 14;

/// Takes `write!` and `writeln!`, which give the library's `Result` and do nothing at `GxB_SILENT`.
pub struct Printer {
    pub level: c_int,
    file: *mut FILE,
    buffer: Vec<u8>,
}

/// Serves an `fprint` call: `body` gets the printer and the caller's name for the object.
pub unsafe fn print(
    name: *const c_char,
    level: c_int,
    file: *mut FILE,
    body: &mut dyn FnMut(&mut Printer, &str) -> Result<()>,
) -> Result<()> {
    let mut printer = Printer { level, file, buffer: Vec::new() };
    // SAFETY: passed on to the caller.
    let name = unsafe { optional_text(name) }.unwrap_or_default().to_string_lossy();
    let outcome = body(&mut printer, &name);
    outcome.and(printer.flush())
}

impl Printer {
    pub fn write_fmt(&mut self, text: fmt::Arguments) -> Result<()> {
        if self.level == GxB_SILENT {
            return Ok(());
        }
        self.buffer.extend(fmt::format(text).bytes());
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        if self.buffer.is_empty() {
            return Ok(());
        }
        let text = CString::new(std::mem::take(&mut self.buffer)).unwrap_or_default();
        let (printf, flush) = *HOOKS.lock();
        // SAFETY: the format takes one string, and the caller vouches for the file and the hooks.
        let succeeded = unsafe {
            if self.file.is_null() {
                let written = printf.unwrap_or(libc::printf)(c"%s".as_ptr(), text.as_ptr());
                flush.map_or_else(|| libc::fflush(stdout), |flush| flush());
                written >= 0
            } else {
                libc::fputs(text.as_ptr(), self.file) >= 0 && libc::fflush(self.file) == 0
            }
        };
        ensure!(succeeded, InvalidValue, "the text could not be written");
        Ok(())
    }

    /// A line that describes a type, under the label `role`.
    pub fn type_line(&mut self, role: &str, ty: Type) -> Result<()> {
        let name = String::from_utf8_lossy(TypeObject::of(ty).map_or(&[][..], TypeObject::c_name));
        match ty.code() {
            TypeCode::User => writeln!(self, "    GraphBLAS Type: {role} user-defined: [{name}] size: {}", ty.size()),
            _ => writeln!(self, "    GraphBLAS Type: {role} {name} size: {}", ty.size()),
        }
    }

    /// A line with the `GrB_NAME` of an object of this kind, if it has one.
    pub fn given_name(&mut self, kind: &str, name: &[u8]) -> Result<()> {
        if name.is_empty() {
            Ok(())
        } else {
            writeln!(self, "    {kind} given name: [{}]", String::from_utf8_lossy(name))
        }
    }

    /// One value, with more digits at the verbose levels.
    pub fn value(&mut self, value: &Value) -> Result<()> {
        if self.level == GxB_SILENT {
            return Ok(());
        }
        let verbose = matches!(self.level, GxB_SHORT_VERBOSE | GxB_COMPLETE_VERBOSE);
        let digits = if verbose && matches!(value.ty().code(), TypeCode::Fp64 | TypeCode::Fc64) { 15 } else { 6 };
        match value.ty().code() {
            TypeCode::User => match TypeObject::of(value.ty()).and_then(|ty| *ty.print_function.lock()) {
                Some(function) => write!(self, "  {}", user_text(function, value, verbose)?),
                None => write!(self, "[user-defined value]"),
            },
            TypeCode::Fp32 | TypeCode::Fp64 => write!(self, "    {}", real_text(value.get(), digits)),
            TypeCode::Fc32 | TypeCode::Fc64 => {
                let Complex64 { re, im } = value.get();
                let sign = if im < 0.0 { '-' } else { '+' };
                write!(self, "    {} {sign} {}i", real_text(re, digits), real_text(im.abs(), digits))
            }
            TypeCode::Uint64 => write!(self, "  {}", value.get::<u64>()),
            _ => write!(self, "  {}", value.get::<i64>()),
        }
    }
}

unsafe extern "C" {
    static stdout: *mut FILE;
}

fn text_before_nul(buffer: &[u8]) -> String {
    String::from_utf8_lossy(CStr::from_bytes_until_nul(buffer).map_or(buffer, CStr::to_bytes)).into_owned()
}

fn real_text(x: f64, digits: c_int) -> String {
    match x {
        f64::INFINITY => "Inf".into(),
        f64::NEG_INFINITY => "-Inf".into(),
        0.0 => "0".into(),
        _ if x.is_nan() => "NaN".into(),
        _ => {
            let mut buffer = [0; 32];
            // SAFETY: the arguments match the format, and the size is the buffer's.
            unsafe { libc::snprintf(buffer.as_mut_ptr().cast(), buffer.len(), c"%.*g".as_ptr(), digits, x) };
            text_before_nul(&buffer)
        }
    }
}

/// Calls the type's `snprintf`-like function, again with more room for as long as it asks for more.
fn user_text(function: PrintFunction, value: &Value, verbose: bool) -> Result<String> {
    let mut capacity = 1024;
    loop {
        let mut buffer = crate::base::Array::<u8>::scratch(capacity)?;
        // SAFETY: the function was set for this type, and the capacity is the buffer's.
        let length =
            unsafe { function(buffer.as_mut_ptr().cast(), capacity, value.bytes().as_ptr().cast(), verbose.into()) };
        let length = usize::try_from(length).map_err(|_| error!(InvalidValue, "the type's print function failed"))?;
        if length < capacity {
            return Ok(text_before_nul(&buffer));
        }
        capacity = (length + 1).max(2 * capacity);
    }
}

/// Exports `fn $name(object, name, pr, f)` around `$describe(&mut Printer, name: &str, &Object) -> Result<()>`.
macro_rules! fprint {
    ($name:ident, $handle:ty, $describe:expr) => {
        exports! {
            fn $name(object: $handle, name: *const std::ffi::c_char, pr: std::ffi::c_int, f: *mut libc::FILE) {
                let object = $crate::abi::graphblas::handles::required(object, "object")?;
                $crate::abi::graphblas::print::print(name, pr, f, &mut |printer, name| $describe(printer, name, object))
            }
        }
    };
}
