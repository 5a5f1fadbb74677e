//! Hiding a test or a series, which can be undone, and purging it, which cannot.

use std::collections::BTreeSet;

use elomill_model::{FrozenSpec, Job, Test};
use elomill_proto::TestId;

use super::Coordinator;
use super::jobs::{event_about, mention};
use crate::{Action, Caller, Error, Role};

impl Coordinator {
    /// Stops it and hides it from lists, or shows it again. For its author or an approver.
    #[doc(hidden)]
    pub async fn set_deleted(
        &self,
        caller: &Caller,
        id: TestId,
        deleted: bool,
    ) -> Result<Job, Error> {
        caller.require(Role::Developer)?;
        let _deleting = self.0.deleting.write().await;
        let job = whole(self.job_of(caller, id).await?)?;
        if job.is_deleted() == deleted {
            return Ok(job);
        }
        if deleted {
            self.stop_job(caller, &job).await?;
        }
        let action = if deleted {
            Action::DeleteTest
        } else {
            Action::UndeleteTest
        };
        let event = event_about(&job, caller, action, job.name_and_notes().0);
        self.0.store.set_deleted(id, deleted, &event).await?;
        self.job(id).await
    }

    /// Removes what is deleted for good, with the files that nothing else uses, and returns the
    /// bytes that this has freed. For admins.
    #[doc(hidden)]
    pub async fn purge(&self, caller: &Caller, id: TestId) -> Result<u64, Error> {
        caller.require(Role::Admin)?;
        // In a task of its own, since a request that was dropped half-way would leave files behind.
        let (this, caller) = (self.clone(), caller.clone());
        tokio::spawn(async move { this.remove(&caller, id).await })
            .await
            .map_err(Error::system)?
    }

    async fn remove(&self, caller: &Caller, id: TestId) -> Result<u64, Error> {
        let store = &self.0.store;
        let deleting = self.0.deleting.write().await;
        let series_guard = self.0.series_guard.lock().await;
        let job = whole(self.job(id).await?)?;
        if !job.is_deleted() {
            return Err(Error::Conflict(format!(
                "{} is not deleted; delete it first",
                mention(&job)
            )));
        }
        if let Some(other) = store.series_relying_on(id).await? {
            return Err(Error::Conflict(format!(
                "series {other} uses results of {}; purge that first",
                mention(&job)
            )));
        }
        let mut blobs: BTreeSet<_> = job.own_tests().into_iter().flat_map(Test::blobs).collect();
        let planned = store.planned_members(id).await?;
        blobs.extend(
            planned
                .iter()
                .flat_map(|it| &it.spec)
                .flat_map(FrozenSpec::blobs),
        );

        // A late report would bring the test into memory, and the journal could not store its rows.
        let only_loader = self.0.loading.lock().await;
        self.commit(|scheduler| {
            job.own_tests()
                .iter()
                .for_each(|test| scheduler.forget(test.id));
            Ok(())
        })
        .await?;
        store
            .purge(
                id,
                &event_about(&job, caller, Action::PurgeTest, job.name_and_notes().0),
            )
            .await?;
        drop((only_loader, series_guard));

        let mut freed = 0;
        for blob in blobs {
            freed += store.remove_if_unused(&self.0.blobs, blob).await?;
            if !self.0.blobs.path(blob).exists() {
                self.0.checkers.unlink_table(blob);
            }
        }
        drop(deleting);
        Ok(freed + store.shrink().await?)
    }
}

/// Refuses a test of a series, whose result follows from all of its tests.
fn whole(job: Job) -> Result<Job, Error> {
    match &job {
        Job::Test(test) if let Some(series) = test.series => Err(Error::Conflict(format!(
            "test {} is a part of series {series}, which is deleted as a whole; give that number",
            test.id
        ))),
        _ => Ok(job),
    }
}
