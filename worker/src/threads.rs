//! The worker's blocking work, which runs on threads of its own.
//!
//! Unlike a runtime's blocking tasks, they can be pinned, waited for as a group, and given up on.

use std::{io, thread};

use tokio::sync::{oneshot, watch};

/// Starts threads, and knows when all of them have ended.
#[derive(Clone, Default)]
pub struct Threads(watch::Sender<()>);

impl Threads {
    /// Starts `work` and leaves it running.
    pub fn spawn(&self, name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let running = self.0.subscribe();
        let thread = thread::Builder::new().name(name.to_owned());
        let started = thread.spawn(move || {
            work();
            drop(running);
        });
        started.map(drop)
    }

    /// Waits for the result of `work`, which runs on if the future is dropped.
    pub async fn run<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> io::Result<T> {
        let (sender, result) = oneshot::channel();
        self.spawn(name, move || drop(sender.send(work())))?;
        let panicked = |_| io::Error::other("its thread panicked");
        result.await.map_err(panicked)
    }

    /// Waits until every thread has ended.
    pub async fn ended(&self) {
        self.0.closed().await;
    }
}
