//! What people allow: which tests may run, and whose workers get their files.

use elomill_model::{Severity, State};
use elomill_proto::{Digest, Location, TestId, WorkerId};

use super::Scheduler;
use super::live_test::LiveTest;
use crate::auth::AuditEvent;
use crate::{Caller, Error, TokenId};

/// The tests that one author may have waiting for approval.
const MAX_AWAITING_APPROVAL: usize = 20;

impl Scheduler {
    /// Checks that another test of this author may wait for approval.
    pub fn check_room_to_wait(&self, author: &str) -> Result<(), Error> {
        let waiting = self.tests.values().filter(|test| {
            test.is_active() && test.progress.awaits_approval && test.submitted.author == author
        });
        if waiting.count() >= MAX_AWAITING_APPROVAL {
            return Err(Error::OverLimit(format!(
                "{MAX_AWAITING_APPROVAL} of your tests already wait for approval; stop one, or \
                 ask an admin to look at them"
            )));
        }
        Ok(())
    }

    /// Keeps a test that was just submitted or resumed from all workers, until it is approved.
    pub fn hold_for_approval(&mut self, id: TestId) {
        if let Some(test) = self.tests.get_mut(&id).filter(|test| test.is_active()) {
            test.progress.awaits_approval = true;
            test.granted_tokens.clear();
            test.set_state(State::Pending, None, &mut self.effects);
        }
    }

    /// An untrusted author's test waits for approval again, so that they cannot undo an admin's stop.
    pub fn resume_as(&mut self, id: TestId, caller: &Caller) -> Result<(), Error> {
        let test = self.tests.get(&id).ok_or(Error::NoSuchTest(id))?;
        if caller.is_trusted() || !test.progress.state.is_interrupted() {
            return self.resume(id, caller.name());
        }
        self.check_room_to_wait(caller.name())?;
        self.resume(id, caller.name())?;
        self.hold_for_approval(id);
        Ok(())
    }

    /// Approving a test that needs no approval changes nothing.
    pub fn approve(&mut self, id: TestId, by: &str) -> Result<(), Error> {
        let test = self.tests.get_mut(&id).ok_or(Error::NoSuchTest(id))?;
        if std::mem::take(&mut test.progress.awaits_approval) {
            let text = format!("approved by {by}");
            test.log(Severity::Info, text, &mut self.effects);
            test.save_progress(&mut self.effects);
            self.wake_idle_workers();
        }
        Ok(())
    }

    /// The active tests that wait for approval, oldest first.
    pub fn awaiting_approval(&self) -> impl Iterator<Item = TestId> {
        let waiting = self
            .tests
            .values()
            .filter(|test| test.is_active() && test.progress.awaits_approval);
        waiting.map(LiveTest::id)
    }

    /// Does `act`, and has `event` stored with it if it changed anything, which shows as a new line
    /// in a test's log.
    pub fn with_audit_event(
        &mut self,
        event: AuditEvent,
        act: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let events = self.effects.changes.events.len();
        act(self)?;
        if self.effects.changes.events.len() > events {
            self.effects.changes.audit_events.push(event);
        }
        Ok(())
    }

    /// Notes that a worker has been given a test, so that its token may fetch the test's files.
    pub(super) fn grant_access(&mut self, worker: WorkerId, id: TestId) {
        if let Some((test, online)) = self.tests.get_mut(&id).zip(self.workers.get(&worker))
            && test.is_open_to(worker)
            && !self.blocked.contains(&worker)
        {
            test.granted_tokens.insert(online.record.token);
        }
    }

    pub(super) fn is_granted(&self, worker: WorkerId, id: TestId) -> bool {
        let found = self
            .tests
            .get(&id)
            .zip(self.workers.get(&worker))
            .filter(|_| !self.blocked.contains(&worker));
        found.is_some_and(|(test, online)| test.granted_tokens.contains(&online.record.token))
    }

    /// Checks that the file belongs to a test that a worker of this token was given.
    pub fn check_file(&self, token: TokenId, file: Digest) -> Result<(), Error> {
        let users = || self.tests.values().filter(|test| test.uses(file));
        if users().any(|test| test.granted_tokens.contains(&token)) {
            Ok(())
        } else if users().any(|test| test.is_active() && !test.progress.awaits_approval) {
            // After a restart, a download may be tried again before its worker has joined again.
            Err(Error::NotJoined)
        } else {
            Err(Error::Forbidden(
                "this token can only fetch the files of tests that its workers were given",
            ))
        }
    }
}

impl LiveTest {
    fn uses(&self, file: Digest) -> bool {
        let mut locations = self.submitted.spec.locations().into_iter();
        locations.any(|location| matches!(location, Location::Blob(digest) if digest == file))
    }
}
