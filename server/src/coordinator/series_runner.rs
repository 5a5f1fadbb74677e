//! Starting the tests of a series when their turn has come.

use std::sync::Arc;
use std::time::{Duration, Instant};

use elomill_model::{FrozenSpec, Series};
use elomill_proto::TestId;
use tokio::sync::MutexGuard;

use super::Coordinator;
use crate::Error;
use crate::scheduler::{Membership, SubmittedTest};

/// The pause after a failure.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);

impl Coordinator {
    /// Looks at each series that has had a test end, for as long as it is polled.
    pub(crate) async fn advance_series(&self) {
        let mut updates = self.0.journal.updates();
        loop {
            if let Err(error) = self.advance_due().await {
                tracing::warn!(%error, "cannot go on with a series");
                tokio::time::sleep(RETRY_INTERVAL).await;
            } else if updates.changed().await.is_err() {
                return;
            }
        }
    }

    /// One series that fails does not hold up the others.
    async fn advance_due(&self) -> Result<(), Error> {
        let mut outcome = Ok(());
        for (entry, id) in self.0.store.due_series().await? {
            let (id, series_guard) = (TestId(id), self.0.series_guard.lock().await);
            match self.start_due_members(id, &series_guard).await {
                Ok(()) => self.0.store.settle_series(entry, id).await?,
                // Damage is permanent, so the series leaves the queue instead of being tried again.
                Err(error @ Error::Damaged(_)) => {
                    tracing::error!(series = %id, %error, "a series cannot go on");
                    self.0.store.settle_series(entry, id).await?;
                }
                failure => outcome = failure,
            }
        }
        outcome
    }

    /// Goes on until no member is due, since reusing an earlier result can make the next member due
    /// at once.
    pub(super) async fn start_due_members(
        &self,
        id: TestId,
        _series_guard: &MutexGuard<'_, ()>,
    ) -> Result<(), Error> {
        loop {
            // The series is read from the database, so a member that is not yet stored would start
            // twice.
            self.flush().await?;
            let series = self.get_series(id).await?;
            let due = series.status().due;
            if due.is_empty() {
                return Ok(());
            }
            let plan = self.0.store.planned_members(id).await?;
            for place in due {
                let missing =
                    || Error::damaged(format!("series {id} has no test for its member {place}"));
                let (spec, identity) = series.test_to_start(place, &plan).ok_or_else(missing)?;
                let member = Membership {
                    series: id,
                    kind: series.kind,
                    place: place.try_into().map_err(Error::damaged)?,
                };
                let (store, author) = (&self.0.store, &series.author);
                if let Some(identity) = identity
                    && store.reuse_result(member, author, identity).await?
                {
                    continue;
                }
                self.start_member(&series, member, spec).await?;
            }
        }
    }

    async fn start_member(
        &self,
        series: &Series,
        member: Membership,
        spec: FrozenSpec,
    ) -> Result<(), Error> {
        let is_trusted = self.0.store.is_trusted(&series.author).await?;
        let checker = match self.0.checkers.read(&spec.setup, &spec.frozen).await {
            Err(Error::Damaged(why)) => Err(why),
            other => Ok(other?),
        };
        let id = self.next_id();
        let submitted = SubmittedTest {
            id,
            author: series.author.clone(),
            key: format!("{} {} {id}", series.kind, series.id),
            spec: Arc::new(spec),
            openings: checker.as_ref().map_or(0, |checker| checker.book.len()),
            membership: Some(member),
        };
        self.0.journal.check_health()?;
        self.with_scheduler(|scheduler| {
            scheduler.submit(submitted, Instant::now());
            if !is_trusted {
                scheduler.hold_for_approval(id);
            }
            match checker {
                Ok(checker) => self.0.checkers.keep(id, checker),
                Err(why) => scheduler.abandon(id, format!("on the coordinator: {why}")),
            }
        });
        Ok(())
    }
}
