//! What people do with tests.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use elomill_model::{FrozenSpec, Test};
use elomill_proto::{Invalid, Location, TestId, WorkerId};

use super::Coordinator;
use super::moderation::{audit_event, check_priority};
use crate::auth::AuditEvent;
use crate::checker::GameChecker;
use crate::scheduler::SubmittedTest;
use crate::store::Submission;
use crate::{Action, Caller, Error, Role};

const MAX_TESTS_PER_PAGE: u32 = 200;

impl Coordinator {
    /// Queues a test whose blobs are stored. A second call with the same `key` finds the first's.
    /// It waits for approval unless the caller is trusted.
    pub(crate) async fn submit(
        &self,
        caller: &Caller,
        spec: FrozenSpec,
        key: String,
    ) -> Result<Test, Error> {
        caller.require(Role::Developer)?;
        check_priority(caller, spec.priority)?;
        let store = &self.0.store;
        let known = store.submitted_with(Submission::Test, caller.name(), &key);
        if let Some(id) = known.await? {
            return self.test(id).await;
        }
        let _files_stay = self.0.deleting.read().await;
        let checker = self.check_inputs(caller, &spec).await?;
        let id = self.commit(|scheduler| {
            if let Some(id) = scheduler.submitted_with(caller.name(), &key) {
                return Ok(id);
            }
            if !caller.is_trusted() {
                scheduler.check_room_to_wait(caller.name())?;
            }
            let id = self.next_id();
            let submitted = SubmittedTest {
                id,
                author: caller.name().to_owned(),
                key,
                spec: Arc::new(spec),
                openings: checker.book.len(),
                membership: None,
            };
            scheduler.submit(submitted, Instant::now());
            if !caller.is_trusted() {
                scheduler.hold_for_approval(id);
            }
            let event = audit_event(caller, Action::SubmitTest, id);
            scheduler.effects.changes.audit_events.push(event);
            self.0.checkers.keep(id, checker);
            Ok(id)
        });
        self.test(id.await?).await
    }

    /// A test with its details.
    pub async fn test(&self, id: TestId) -> Result<Test, Error> {
        Ok(self.with_activity(self.0.store.test(id).await?))
    }

    /// The newest tests, or the newest of those `before` one, without their details.
    pub(crate) async fn tests(
        &self,
        before: Option<TestId>,
        limit: u32,
        deleted: bool,
    ) -> Result<Vec<Test>, Error> {
        let limit = limit.min(MAX_TESTS_PER_PAGE);
        let tests = self
            .0
            .store
            .newest_tests(before, limit, deleted)
            .await?
            .into_iter();
        Ok(tests.map(|test| self.with_activity(test)).collect())
    }

    /// Ends a test for now. Its games are abandoned and its counted pairs kept.
    pub async fn stop(&self, caller: &Caller, id: TestId) -> Result<Test, Error> {
        self.require_author_of(caller, id).await?;
        let event = audit_event(caller, Action::StopTest, id);
        self.act_on(id, event, |scheduler| scheduler.stop(id, caller.name()))
            .await
    }

    /// Goes on with a test that was stopped or ended in an error. Unless the caller is trusted, it
    /// waits for approval again. An active test is offered again to the workers that failed at it.
    pub async fn resume(&self, caller: &Caller, id: TestId) -> Result<Test, Error> {
        let _undeleted = self.keep_undeleted(caller, id).await?;
        self.require_author_of(caller, id).await?;
        let event = audit_event(caller, Action::ResumeTest, id);
        self.act_on(id, event, |scheduler| scheduler.resume_as(id, caller))
            .await
    }

    /// Takes a worker's pairs out of a test, or puts them back, and computes the result again.
    pub async fn set_excluded(
        &self,
        caller: &Caller,
        id: TestId,
        worker: WorkerId,
        excluded: bool,
    ) -> Result<Test, Error> {
        caller.require(Role::Admin)?;
        let _undeleted = self.keep_undeleted(caller, id).await?;
        self.load(id).await?;
        let action = if excluded {
            Action::ExcludeWorker
        } else {
            Action::RestoreWorker
        };
        let event = AuditEvent::new(caller.name(), action, format!("test {id}: worker {worker}"));
        self.act_on(id, event, |scheduler| {
            scheduler.set_excluded(id, worker, excluded, caller.name())
        })
        .await
    }

    /// The number for a new test or series.
    pub(super) fn next_id(&self) -> TestId {
        TestId(self.0.last_test_id.fetch_add(1, Ordering::Relaxed) + 1)
    }

    pub(super) fn with_activity(&self, mut test: Test) -> Test {
        if test.progress.state.is_active() {
            test.activity = self.scheduler().activity(test.id, Instant::now());
        }
        test
    }

    pub(super) async fn check_inputs(
        &self,
        caller: &Caller,
        spec: &FrozenSpec,
    ) -> Result<Arc<GameChecker>, Error> {
        for location in spec.locations() {
            match location {
                Location::Local(_) => caller.require(Role::Admin)?,
                Location::Blob(digest) if self.0.blobs.path(digest).is_file() => {}
                Location::Blob(digest) => {
                    let why = format!("file {digest} was not uploaded");
                    return Err(Invalid::new("test", why).into());
                }
            }
        }
        let checker = self.0.checkers.read(&spec.setup, &spec.frozen).await;
        let checker = checker.map_err(|error| match error {
            Error::Damaged(why) => Invalid::new("book or tablebases", why).into(),
            other => other,
        })?;
        if checker.book.variant() != spec.setup.rules.variant {
            return Err(Invalid::new("book", "it was packed for another variant").into());
        }
        Ok(checker)
    }
}
