//! Finding what a number names, and who may change it.

use elomill_model::Job;
use elomill_proto::TestId;

use super::Coordinator;
use crate::auth::AuditEvent;
use crate::store::Submission;
use crate::{Action, Caller, Error, Role};

impl Coordinator {
    /// The test or the series of this number, with its details.
    #[doc(hidden)]
    pub async fn job(&self, id: TestId) -> Result<Job, Error> {
        match self.test(id).await {
            Err(Error::NoSuchTest(_)) => self.get_series(id).await.map(Job::Series),
            test => test.map(Job::from),
        }
    }

    /// The test or the series of this number, without its details.
    pub(crate) async fn job_summary(&self, id: TestId) -> Result<Job, Error> {
        match self.summary(id).await {
            Err(Error::NoSuchTest(_)) => self.series_summary(id).await.map(Job::Series),
            test => test.map(Job::from),
        }
    }

    /// The test or the series that this author has submitted with this key.
    pub(crate) async fn submitted_with(
        &self,
        author: &str,
        key: &str,
    ) -> Result<Option<TestId>, Error> {
        self.flush().await?;
        let find = |kind| self.0.store.submitted_with(kind, author, key);
        Ok(find(Submission::Test)
            .await?
            .or(find(Submission::Series).await?))
    }

    /// Stops whatever is active of a test or a series.
    pub(crate) async fn stop_job(&self, caller: &Caller, job: &Job) -> Result<(), Error> {
        match job {
            Job::Series(series) => self.stop_series_tests(caller, series.id).await.map(drop),
            Job::Test(test) if job.is_active() => self.stop(caller, test.id).await.map(drop),
            Job::Test(_) => Ok(()),
        }
    }

    /// The test that had this number in `OpenBench`.
    #[doc(hidden)]
    pub async fn imported_as(&self, number: u64) -> Result<Option<TestId>, Error> {
        self.0.store.imported_as(number).await
    }

    /// The same as [`Self::job`], if the caller may manage it.
    pub(super) async fn job_of(&self, caller: &Caller, id: TestId) -> Result<Job, Error> {
        // Asked first, so that a worker cannot learn which tests exist.
        caller.require(Role::Developer)?;
        let job = self.job(id).await?;
        caller.require_author(job.author()).map(|()| job)
    }

    /// Keeps a test or a series from being deleted until this is dropped, and refuses one that is.
    pub(super) async fn keep_undeleted(
        &self,
        caller: &Caller,
        id: TestId,
    ) -> Result<impl Drop, Error> {
        let guard = self.0.deleting.read().await;
        match self.job_of(caller, id).await? {
            job if job.is_deleted() => Err(Error::Conflict(format!(
                "{} is deleted; undelete it first",
                mention(&job)
            ))),
            _ => Ok(guard),
        }
    }
}

/// What a sentence calls it, such as `race 4`.
pub(super) fn mention(job: &Job) -> String {
    job.title().to_lowercase()
}

/// The audit log calls every test a test, and a series by its kind.
pub(super) fn event_about(job: &Job, caller: &Caller, action: Action, detail: &str) -> AuditEvent {
    let subject = match job {
        Job::Test(test) => format!("test {}", test.id),
        Job::Series(_) => mention(job),
    };
    AuditEvent::new(caller.name(), action, format!("{subject}: {detail}"))
}
