//! How far the commits have come, for those who wait for one.

use tokio::sync::{Notify, watch};

use crate::Error;

#[derive(Debug, Default)]
pub(super) struct Journal {
    pub pending: Notify,
    pub status: watch::Sender<Status>,
    /// Marked whenever a commit has added or ended a test.
    pub updates: watch::Sender<()>,
}

#[derive(Debug, Default)]
pub(super) struct Status {
    pub committed: u64,
    /// Why the next commit has failed so far.
    pub failure: Option<String>,
}

impl Journal {
    pub fn wake(&self) {
        self.pending.notify_one();
    }

    pub fn check_health(&self) -> Result<(), Error> {
        self.status
            .borrow()
            .failure
            .clone()
            .map_or(Ok(()), |cause| Err(Error::Stalled(cause)))
    }

    pub fn updates(&self) -> watch::Receiver<()> {
        self.updates.subscribe()
    }
}
