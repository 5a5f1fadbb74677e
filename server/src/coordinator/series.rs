//! What people do with series.

use elomill_model::{FrozenPlan, Report, Series, Test, Timeline};
use elomill_proto::TestId;
use schemars::JsonSchema;
use tokio::task::spawn_blocking;

use super::Coordinator;
use super::moderation::{audit_event, check_priority};
use crate::auth::AuditEvent;
use crate::scheduler::Scheduler;
use crate::store::Submission;
use crate::{Action, Caller, Error, Role};

const MAX_SERIES_PER_PAGE: u32 = 20;

/// Some series, newest first.
#[doc(hidden)]
#[derive(Clone, Debug, serde::Serialize, JsonSchema)]
pub struct SeriesList {
    /// Their tests have no details.
    pub items: Vec<Series>,
    /// What to ask for the series before, if there are older ones.
    pub next: Option<TestId>,
}

impl Coordinator {
    /// Stores a series whose blobs are stored, and starts its first tests. A second call with the
    /// same `key` finds the first's. Each test waits for approval unless the author is trusted.
    pub(crate) async fn submit_series(
        &self,
        caller: &Caller,
        plan: FrozenPlan,
        key: String,
    ) -> Result<Series, Error> {
        caller.require(Role::Developer)?;
        plan.check()?;
        let _files_stay = self.0.deleting.read().await;
        // A book is cached only while in use, so each checker is held until the next has been read.
        let mut checker = None;
        for spec in plan.specs() {
            check_priority(caller, spec.priority)?;
            checker.replace(self.check_inputs(caller, spec).await?);
        }
        let series_guard = self.0.series_guard.lock().await;
        let store = &self.0.store;
        let known = store
            .submitted_with(Submission::Series, caller.name(), &key)
            .await?;
        let id = known.unwrap_or_else(|| self.next_id());
        if known.is_none() {
            if !caller.is_trusted() {
                self.scheduler().check_room_to_wait(caller.name())?;
            }
            let detail = format!("{} {id}", plan.kind);
            let event = AuditEvent::new(caller.name(), Action::SubmitTest, detail);
            store.add_series(id, &key, &plan, &event).await?;
        }
        self.start_due_members(id, &series_guard).await?;
        self.get_series(id).await
    }

    /// A series, with the details of the tests that matter at the moment.
    #[doc(hidden)]
    pub async fn get_series(&self, id: TestId) -> Result<Series, Error> {
        let mut series = self.series_summary(id).await?;
        let focus = series.status().focus;
        let shows_each = match series.kind.rule().report {
            Report::EachResult => true,
            Report::Table | Report::Timeline | Report::CrossTable => false,
        };
        for (place, member) in series.members.iter_mut().enumerate() {
            if let Some(test) = &mut member.test
                && (shows_each || Some(place) == focus)
            {
                *test = self.test(test.id).await?;
            }
        }
        let first = series.tests().next().map(|it| it.spec.engine.clone());
        if let Some(engine) = first.filter(|_| series.kind.rule().report == Report::Timeline) {
            let passes = self.0.store.passes(&engine).await?;
            let rating = spawn_blocking(move || {
                series.timeline = Some(Timeline::of_history(&series, &passes));
                series
            });
            return rating.await.map_err(Error::system);
        }
        Ok(series)
    }

    /// The timeline of an engine, and the history on which it builds.
    #[doc(hidden)]
    pub async fn engine_timeline(&self, engine: &str) -> Result<(Timeline, Option<TestId>), Error> {
        let store = &self.0.store;
        let (id, passes) = (
            store.latest_history(engine).await?,
            store.passes(engine).await?,
        );
        let history = match id {
            Some(id) => Some(store.series(id).await?),
            None => None,
        };
        let rating = spawn_blocking(move || Timeline::of_engine(history.as_ref(), &passes));
        Ok((rating.await.map_err(Error::system)?, id))
    }

    /// The newest series, or the newest of those `before` one, without their tests' details.
    #[doc(hidden)]
    pub async fn list_series(
        &self,
        before: Option<TestId>,
        limit: u32,
        deleted: bool,
    ) -> Result<SeriesList, Error> {
        let limit = limit.min(MAX_SERIES_PER_PAGE);
        let ids = self
            .0
            .store
            .newest_series(before, limit + 1, Some(deleted))
            .await?;
        let mut items = Vec::new();
        for &id in ids.iter().take(limit as usize) {
            items.push(self.series_summary(id).await?);
        }
        let last = items.last().map(|series| series.id);
        let next = last.filter(|_| ids.len() > items.len());
        Ok(SeriesList { items, next })
    }

    /// Stops the tests of a series that are active, and so the series.
    #[doc(hidden)]
    pub async fn stop_series_tests(&self, caller: &Caller, id: TestId) -> Result<Series, Error> {
        self.series_of(caller, id).await?;
        let series_guard = self.0.series_guard.lock().await;
        // This loops because a test may pass before it is stopped, which starts the next one.
        loop {
            self.start_due_members(id, &series_guard).await?;
            let series = self.0.store.series(id).await?;
            // An exclusion can fail an earlier stage while a later one plays.
            let plays_on = |test: &Test| test.series == Some(id) && test.progress.state.is_active();
            if !series.status().state.is_active() && !series.tests().any(plays_on) {
                return self.get_series(id).await;
            }
            let stop = |scheduler: &mut Scheduler, test| scheduler.stop(test, caller.name());
            self.act_on_all(caller, Action::StopTest, &active_tests(&series), stop)
                .await?;
        }
    }

    /// Goes on with a series that was stopped or ended in an error.
    #[doc(hidden)]
    pub async fn resume_series_tests(&self, caller: &Caller, id: TestId) -> Result<Series, Error> {
        let _undeleted = self.keep_undeleted(caller, id).await?;
        let series = self.series_of(caller, id).await?;
        let tests = [series.interrupted_tests(), active_tests(&series)].concat();
        let resume = |scheduler: &mut Scheduler, test| scheduler.resume_as(test, caller);
        self.act_on_all(caller, Action::ResumeTest, &tests, resume)
            .await?;
        self.get_series(id).await
    }

    /// All at one moment, so that no variant of a race counts while its rivals are stopped.
    async fn act_on_all(
        &self,
        caller: &Caller,
        action: Action,
        tests: &[TestId],
        act: impl Fn(&mut Scheduler, TestId) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for &test in tests {
            self.require_author_of(caller, test).await?;
        }
        self.commit(|scheduler| {
            tests.iter().try_for_each(|&test| {
                let event = audit_event(caller, action, test);
                scheduler.with_audit_event(event, |scheduler| act(scheduler, test))
            })
        })
        .await
    }

    /// A series without its tests' details.
    #[doc(hidden)]
    pub async fn series_summary(&self, id: TestId) -> Result<Series, Error> {
        let mut series = self.0.store.series(id).await?;
        for member in &mut series.members {
            member.test = member.test.take().map(|test| self.with_activity(test));
        }
        Ok(series)
    }

    async fn series_of(&self, author: &Caller, id: TestId) -> Result<Series, Error> {
        author.require(Role::Developer)?;
        let series = self.0.store.series(id).await?;
        author.require_author(&series.author).map(|()| series)
    }
}

fn active_tests(series: &Series) -> Vec<TestId> {
    let active = series.tests().filter(|it| it.progress.state.is_active());
    active.map(|test| test.id).collect()
}
