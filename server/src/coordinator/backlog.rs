//! The bound on pairs that wait in memory to be refereed and stored.

use parking_lot::Mutex;

use crate::Error;

/// A pair from each worker of the largest fleets. It also bounds a commit.
const MAX_PAIRS: usize = 16_384;

/// A report that does not fit is turned away for now. Its pairs stay in the worker's outbox, and a
/// worker with a full outbox takes no more batches.
#[derive(Debug, Default)]
pub(super) struct Backlog(Mutex<Waiting>);

#[derive(Debug, Default)]
struct Waiting {
    reports: usize,
    pairs: usize,
}

/// Holds room for a report of so many pairs until it is dropped.
#[derive(Debug)]
pub(super) struct Room<'a>(&'a Backlog, usize);

impl Backlog {
    pub fn admit(&self, pairs: usize) -> Result<Room<'_>, Error> {
        let (mut waiting, pairs) = (self.0.lock(), pairs.min(MAX_PAIRS));
        if waiting.pairs + pairs > MAX_PAIRS {
            return Err(Error::Stalled("pairs waiting to be stored".into()));
        }
        waiting.reports += 1;
        waiting.pairs += pairs;
        Ok(Room(self, pairs))
    }

    pub fn reports(&self) -> usize {
        self.0.lock().reports
    }
}

impl Drop for Room<'_> {
    fn drop(&mut self) {
        let mut waiting = self.0.0.lock();
        waiting.reports -= 1;
        waiting.pairs -= self.1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_that_does_not_fit_is_told_to_come_back_and_then_gets_in() {
        let backlog = Backlog::default();
        let crowd = backlog.admit(MAX_PAIRS - 1).unwrap();
        let refusal = backlog.admit(2).unwrap_err();
        assert!(elomill_proto::is_transient(&refusal.into()));
        assert!(backlog.admit(1).is_ok());
        assert_eq!(backlog.reports(), 1);
        drop(crowd);
        assert!(backlog.admit(usize::MAX).is_ok());
    }
}
