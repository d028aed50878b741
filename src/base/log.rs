//! The log: one line per call on stderr, put together from what each layer notes on the calling thread.

use std::cell::RefCell;
use std::fmt::{Arguments, Write as _};
use std::io::Write as _;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::{Error, settings};

static SWITCHED_ON: AtomicBool = AtomicBool::new(false);

#[derive(Default)]
struct Notes {
    text: String,
    uploaded: usize,
    downloaded: usize,
}

thread_local! {
    static NOTES: RefCell<Notes> = RefCell::default();
}

#[inline]
pub fn enabled() -> bool {
    switched_on() || settings::log_requested()
}

/// Whether the program itself asked for the log, as `GxB_BURBLE` does.
#[inline]
pub fn switched_on() -> bool {
    SWITCHED_ON.load(Ordering::Relaxed)
}

pub fn switch(on: bool) {
    SWITCHED_ON.store(on, Ordering::Relaxed);
}

/// Adds `key=value` words to the current call's line. The arguments are evaluated only when the log is on.
#[macro_export]
macro_rules! note {
    ($($words:tt)+) => {
        if $crate::base::log::enabled() {
            $crate::base::log::append(format_args!($($words)+));
        }
    };
}

pub fn append(words: Arguments<'_>) {
    edit(|notes| notes.text.write_fmt(format_args!(" {words}")).unwrap_or_default());
}

pub fn count_upload(bytes: usize) {
    edit(|notes| notes.uploaded += bytes);
}

pub fn count_download(bytes: usize) {
    edit(|notes| notes.downloaded += bytes);
}

fn edit(change: impl FnOnce(&mut Notes)) {
    if enabled() {
        // The slot is gone when a call comes from a thread's or the process's destructors.
        let _ = NOTES.try_with(|notes| change(&mut notes.borrow_mut()));
    }
}

/// A call in progress.
pub struct Call {
    name: &'static str,
    started: Instant,
}

impl Call {
    #[inline]
    pub fn begin(name: &'static str) -> Option<Self> {
        enabled().then(|| Self { name, started: Instant::now() })
    }

    pub fn end(self, error: Option<&Error>) {
        let notes = NOTES.try_with(RefCell::take).unwrap_or_default();
        let mut line = format!("lacuna: {}{}", self.name, notes.text);
        if notes.uploaded + notes.downloaded > 0 {
            line += &format!(" uploaded={} downloaded={}", notes.uploaded, notes.downloaded);
        }
        line += &format!(" time={:.3}ms", self.started.elapsed().as_secs_f64() * 1e3);
        if let Some(error) = error {
            line += &format!(" error={:?}", error.to_string());
        }
        line.push('\n');
        // A closed stderr must not fail the call.
        let _ = std::io::stderr().write_all(line.as_bytes());
    }
}
