//! The cores and the terminal.

use std::io::{Write, stderr};
use std::num::NonZeroUsize;
use std::thread;

/// Those that were asked for, but no more than the cores.
pub fn threads(asked: Option<NonZeroUsize>) -> usize {
    let cores = thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    asked.map_or(cores, |asked| asked.min(cores)).get()
}

/// Like `eprint!`, which would panic if stderr were closed.
pub fn note(text: std::fmt::Arguments<'_>) {
    _ = stderr().write_fmt(text);
}
