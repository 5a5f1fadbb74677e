//! The bound on pairs that wait in memory to be refereed and stored.

use tokio::sync::{Semaphore, SemaphorePermit};

use crate::Error;

/// About 130 MB of decoded games, and a pair from each worker of the largest fleets.
const MAX_PAIRS: u16 = 16_384;

/// A report that does not fit is turned away for now. Its pairs stay in the worker's outbox, and a
/// worker with a full outbox takes no more batches.
pub(super) struct Backlog(Semaphore);

impl Backlog {
    pub fn new() -> Self {
        Self(Semaphore::new(MAX_PAIRS.into()))
    }

    /// Holds room for a report until the permit is dropped.
    pub fn admit(&self, pairs: usize) -> Result<SemaphorePermit<'_>, Error> {
        let room = u16::try_from(pairs).map_or(MAX_PAIRS, |pairs| pairs.min(MAX_PAIRS));
        let permit = self.0.try_acquire_many(room.into());
        permit.map_err(|_| Error::Stalled("pairs waiting to be stored".into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_that_does_not_fit_is_told_to_come_back_and_then_gets_in() {
        let backlog = Backlog::new();
        let crowd = backlog.admit(usize::from(MAX_PAIRS) - 1).unwrap();
        let refusal = backlog.admit(2).unwrap_err();
        assert!(elomill_proto::is_transient(&refusal.into()));
        assert!(backlog.admit(1).is_ok());
        drop(crowd);
        assert!(backlog.admit(usize::MAX).is_ok());
    }
}
