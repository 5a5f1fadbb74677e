//! Approving tests and changing their priority, with a line in the audit log for each act.

use elomill_model::{Edit, Series, Test};
use elomill_proto::TestId;

use super::Coordinator;
use crate::auth::AuditEvent;
use crate::scheduler::Scheduler;
use crate::{Action, Caller, Error, Role};

/// Above this, a test takes every worker from the others.
pub(super) const DEFAULT_PRIORITY: i32 = 0;

impl Coordinator {
    /// The numbers of the tests that wait for approval, oldest first.
    #[doc(hidden)]
    pub fn awaiting_approval(&self) -> Vec<TestId> {
        self.scheduler().awaiting_approval().collect()
    }

    /// Approves the tests of a series that wait now. Those that start later wait in their turn.
    #[doc(hidden)]
    pub async fn approve_series(&self, caller: &Caller, id: TestId) -> Result<Series, Error> {
        caller.require_approver()?;
        for test in self
            .get_series(id)
            .await?
            .tests()
            .filter(|it| it.awaits_approval())
        {
            self.approve(caller, test.id).await?;
        }
        self.get_series(id).await
    }

    /// Lets workers have a test that waits for approval. For approvers and admins.
    pub async fn approve(&self, caller: &Caller, id: TestId) -> Result<Test, Error> {
        caller.require_approver()?;
        if self.load(id).await?.author == caller.name() && !caller.is_trusted() {
            return Err(Error::Forbidden(
                "until you are trusted, another approver must approve your own tests",
            ));
        }
        let approve = |scheduler: &mut Scheduler| scheduler.approve(id, caller.name());
        self.act_on(id, audit_event(caller, Action::ApproveTest, id), approve)
            .await
    }

    /// Changes a test's priority. For its author or an admin, who must be trusted to go above zero.
    pub async fn set_priority(
        &self,
        caller: &Caller,
        id: TestId,
        priority: i32,
    ) -> Result<Test, Error> {
        self.job_of(caller, id).await?;
        check_priority(caller, priority)?;
        let detail = format!("test {id}: {priority}");
        let event = AuditEvent::new(caller.name(), Action::SetPriority, detail);
        let edit = Edit {
            priority: Some(priority),
            ..Edit::default()
        };
        self.edit_test(id, &edit, event).await
    }

    pub(super) async fn require_author_of(&self, caller: &Caller, id: TestId) -> Result<(), Error> {
        // Asked first, so that a worker cannot learn which tests exist.
        caller.require(Role::Developer)?;
        caller.require_author(&self.load(id).await?.author)
    }

    /// Does something to a test. `event` is logged unless that changes nothing.
    pub(super) async fn act_on(
        &self,
        id: TestId,
        event: AuditEvent,
        act: impl FnOnce(&mut Scheduler) -> Result<(), Error>,
    ) -> Result<Test, Error> {
        self.commit(|scheduler| scheduler.with_audit_event(event, act))
            .await?;
        self.test(id).await
    }
}

pub(super) fn audit_event(caller: &Caller, action: Action, id: TestId) -> AuditEvent {
    AuditEvent::new(caller.name(), action, format!("test {id}"))
}

pub(super) fn check_priority(caller: &Caller, priority: i32) -> Result<(), Error> {
    if priority > DEFAULT_PRIORITY && !caller.is_trusted() {
        return Err(Error::Forbidden(
            "only a trusted developer or an admin can raise a priority above 0",
        ));
    }
    Ok(())
}
