//! The wrapper that every entry point runs in: it logs the call and turns panics into errors.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::base::{Error, ErrorKind, Result, log};

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Runs the body of the entry point `name`. A failure's message is prefixed with that name.
#[inline]
pub fn guarded<T>(name: &'static str, body: impl FnOnce() -> Result<T>) -> Result<T> {
    let call = log::Call::begin(name);
    // Taking the result apart inside the closure keeps it in registers, which a call on one entry notices.
    let (mut value, mut failure) = (None, None);
    let unwound = catch_unwind(AssertUnwindSafe(|| match body() {
        Ok(result) => value = Some(result),
        Err(error) => failure = Some(error),
    }));
    let outcome = value.ok_or_else(|| record(name, &failure.unwrap_or_else(|| from_panic(unwound.err().as_deref()))));
    if let Some(call) = call {
        call.end(outcome.as_ref().err());
    }
    outcome
}

/// The message of this thread's latest failure, valid until its next one.
pub fn last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cold]
fn record(name: &str, error: &Error) -> Error {
    let error = Error::new(error.kind(), format!("{name}: {error}"));
    // The slot is gone when a call comes from a thread's or the process's destructors.
    let _ = LAST_ERROR.try_with(|message| message.replace(error.to_c_string()));
    error
}

#[cold]
fn from_panic(payload: Option<&(dyn std::any::Any + Send)>) -> Error {
    let text = payload.and_then(|any| any.downcast_ref().copied().or(any.downcast_ref::<String>().map(String::as_str)));
    Error::new(ErrorKind::Internal, format!("internal error: {}", text.unwrap_or("panic")))
}
