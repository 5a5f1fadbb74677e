//! Editing a test or a series, extending it, and running it again.

use std::num::NonZeroU64;

use elomill_model::{Edit, FrozenPlan, FrozenWork, Job, MAX_PAIRS, State, Test};
use elomill_proto::{Invalid, TestId};
use elomill_submit::reseed;

use super::jobs::{event_about, mention};
use super::moderation::DEFAULT_PRIORITY;
use super::{Coordinator, WorkDraft};
use crate::auth::AuditEvent;
use crate::scheduler::length_in_words;
use crate::{Action, Caller, Error, Role};

impl Coordinator {
    /// For its author or an approver. A series has its own name and notes, and gives a weight to its
    /// active tests.
    #[doc(hidden)]
    pub async fn edit(&self, caller: &Caller, id: TestId, edit: Edit) -> Result<Job, Error> {
        let (job, edit) = (self.job_of(caller, id).await?, edit.checked()?);
        let is_raised = job
            .own_tests()
            .iter()
            .any(|test| edit.weight > Some(test.spec.weight));
        if is_raised && !caller.is_trusted() {
            return Err(Error::Forbidden(
                "only a trusted developer or an admin can raise a weight",
            ));
        }
        let given = [
            edit.name.as_ref().map(|name| format!("name {name:?}")),
            edit.notes.as_ref().map(|_| "notes".to_owned()),
            edit.weight.map(|weight| format!("weight {weight}")),
        ];
        let detail = given.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let event = event_about(&job, caller, Action::EditTest, &detail);
        let Job::Series(series) = &job else {
            return self.edit_test(id, &edit, event).await.map(Job::from);
        };
        let mut active = series.own_tests();
        active.retain(|test| edit.weight.is_some() && test.progress.state.is_active());
        if edit.weight.is_some() && active.is_empty() {
            return Err(Error::Conflict(format!(
                "{} has no active test to give a weight",
                mention(&job)
            )));
        }
        self.0.store.edit_series(id, &edit, &event).await?;
        let weight = Edit {
            weight: edit.weight,
            ..Edit::default()
        };
        self.commit(|scheduler| {
            for test in active {
                scheduler.edit(test, &weight, caller.name());
            }
            Ok(())
        })
        .await?;
        self.job(id).await
    }

    pub(super) async fn edit_test(
        &self,
        id: TestId,
        edit: &Edit,
        event: AuditEvent,
    ) -> Result<Test, Error> {
        // A test that is read into memory meanwhile would have the old spec.
        let _only_loader = self.0.loading.lock().await;
        let (stored, by) = (self.0.store.summary(id).await?, event.actor.clone());
        self.act_on(id, event, |scheduler| {
            scheduler.edit(&stored, edit, &by);
            Ok(())
        })
        .await
    }

    /// Gives it a greater total of `games`, or no cap, and goes on with it. For its author or an
    /// approver.
    #[doc(hidden)]
    pub async fn extend(
        &self,
        caller: &Caller,
        id: TestId,
        games: Option<NonZeroU64>,
    ) -> Result<Job, Error> {
        let _undeleted = self.keep_undeleted(caller, id).await?;
        let pairs = games.and_then(|games| NonZeroU64::new(games.get().div_ceil(2)));
        if pairs.is_some_and(|pairs| pairs.get() > MAX_PAIRS) {
            return Err(Invalid::new("games", format!("it is over {}", 2 * MAX_PAIRS)).into());
        }
        let job = self.job(id).await?;
        let (tests, whole) = match &job {
            Job::Test(test) => (vec![id], self.job(test.series.unwrap_or(id)).await?),
            Job::Series(_) => (
                job.extendable_tests().iter().map(|it| it.id).collect(),
                job.clone(),
            ),
        };
        if let Job::Series(series) = &whole {
            let shares_results = series.tests().any(|it| it.series != Some(series.id))
                || self.0.store.series_relying_on(id).await?.is_some();
            let refusal = match whole.state() {
                state if state.has_verdict() => Some("it has a verdict"),
                State::Error => Some("it has ended in an error; resume it"),
                _ if tests.is_empty() => Some("it has no test with a length"),
                _ if shares_results => {
                    Some("it shares results with another series; submit it anew with more games")
                }
                _ => None,
            };
            if let Some(why) = refusal {
                return Err(Error::Conflict(format!(
                    "{} cannot be extended: {why}",
                    mention(&whole)
                )));
            }
        }
        for &test in &tests {
            self.load(test).await?;
        }
        let event = event_about(&job, caller, Action::ExtendTest, &length_in_words(pairs));
        self.commit(|scheduler| {
            scheduler.with_audit_event(event, |scheduler| scheduler.extend(&tests, pairs, caller))
        })
        .await?;
        self.job(id).await
    }

    /// Submits the same engines and settings with other openings, as the caller's. A second call
    /// with the same `key` finds the first's. For developers.
    #[doc(hidden)]
    pub async fn rerun(&self, caller: &Caller, id: TestId, key: String) -> Result<Job, Error> {
        caller.require(Role::Developer)?;
        let original = self.job(id).await?;
        if let Some(known) = self.submitted_with(caller.name(), &key).await? {
            return self.job(known).await;
        }
        let mut draft = match original.clone() {
            Job::Test(test) if test.imported.is_some() => {
                Box::pin(self.draft_of_imported(*test)).await?
            }
            Job::Test(test) => WorkDraft::of(FrozenWork::Test(Box::new(test.frozen_spec()))),
            Job::Series(series) => {
                let mut members = self.0.store.planned_members(id).await?;
                // The plan has the lengths from before any extension. Only those are taken, since a
                // bisection widens the bounds of its tests by its own results.
                for (planned, played) in members.iter_mut().zip(series.members) {
                    if let (Some(spec), Some(test)) = (&mut planned.spec, played.test)
                        && let Ok(goal) = spec.goal.with_length(test.spec.goal.max_pairs())
                    {
                        spec.goal = goal;
                    }
                }
                WorkDraft::of(FrozenWork::Series(FrozenPlan {
                    members,
                    name: series.name,
                    kind: series.kind,
                }))
            }
        };
        reseed(&mut draft.work)?;
        for spec in draft.work.specs_mut() {
            original
                .name_and_notes()
                .1
                .clone_into(&mut spec.frozen.notes);
            if !caller.is_trusted() {
                spec.priority = spec.priority.min(DEFAULT_PRIORITY);
            }
        }
        let job = self.submit_work(caller, draft, key).await?;
        let event = event_about(
            &original,
            caller,
            Action::RerunTest,
            &format!("as {}", job.id()),
        );
        self.0.store.log(&event).await.map(|()| job)
    }
}
