//! The slow work that forms ask for: running git, and reading books.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::Error;

/// Few, so that the processor is left to the workers' reports.
const AT_ONCE: usize = 2;
const MAX_WAIT: Duration = Duration::from_mins(1);

pub(super) struct BlockingPool(Arc<Semaphore>);

impl BlockingPool {
    pub fn new() -> Self {
        Self(Arc::new(Semaphore::new(AT_ONCE)))
    }

    /// Runs `work` on a thread that may block. The thread holds the permit, since the work goes on
    /// even if the caller disconnects.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let turn = timeout(MAX_WAIT, Arc::clone(&self.0).acquire_owned()).await;
        let turn = turn.map_err(|_| Error::Crowded("repositories and books being read"))?;
        let working = spawn_blocking(move || {
            let _turn = turn;
            work()
        });
        working.await.map_err(Error::system)?
    }
}
