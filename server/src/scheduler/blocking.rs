//! Keeping all work from a machine.

use elomill_proto::WorkerId;

use super::Scheduler;
use super::state::ConnectedWorker;

impl Scheduler {
    /// The pairs that it holds go to others, and those that it has reported stay.
    pub fn set_blocked(&mut self, worker: WorkerId, blocked: bool) {
        if blocked {
            self.blocked.insert(worker);
            for test in self.tests.values_mut().filter(|test| test.is_active()) {
                test.dismiss(worker, &mut self.effects);
            }
        } else {
            self.blocked.remove(&worker);
        }
        self.wake_idle_workers();
    }

    /// The connected workers that may be given work.
    pub(super) fn usable_workers(&self) -> impl Iterator<Item = (&WorkerId, &ConnectedWorker)> {
        (self.workers.iter()).filter(|(worker, _)| !self.blocked.contains(worker))
    }
}
