//! A record of all that is said to and by engines.

use std::fmt::Debug;

/// One of an engine's standard streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// What it is sent.
    Stdin,
    /// What it answers.
    Stdout,
    /// Its standard error.
    Stderr,
}

/// Takes the lines of one engine's processes, on the threads that run them.
pub trait EngineLog: Debug + Send + Sync {
    /// Records lines that have just been written or read. They are trimmed and none is blank.
    fn record(&self, process_id: u32, stream: Stream, lines: &mut dyn Iterator<Item = &[u8]>);
}
