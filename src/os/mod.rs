//! What the command needs of the operating system.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::io;

pub use system::{
    Interrupts, Suspensions, is_closed_terminal, quote, spawn_self_in_background, stdout_as_file,
};

impl Interrupts {
    /// Runs `work`, unless an interrupt comes first.
    pub async fn unless<T>(
        &mut self,
        work: impl Future<Output = anyhow::Result<T>>,
    ) -> anyhow::Result<T> {
        tokio::select! {
            outcome = work => outcome,
            () = self.next() => Err(io::Error::new(io::ErrorKind::Interrupted, "interrupted").into()),
        }
    }
}
