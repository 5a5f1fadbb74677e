//! Starting and stopping the chains of one engine's pull requests.

use elomill_proto::Digest;
use elomill_submit::{SubmitError, clean_label};

use super::connection::Connection;
use super::order::COMMAND;
use super::record::{Hold, Record, Run};
use super::status::Played;
use super::target::Target;
use crate::auth::Rights;
use crate::coordinator::WorkDraft;
use crate::{Caller, Coordinator, Error, Role, TokenId};

/// The runs that a record keeps.
const MAX_RUNS: usize = 10;

pub(super) struct Runner {
    pub coordinator: Coordinator,
    pub connection: Connection,
}

impl Runner {
    pub async fn save(&self, record: &Record, is_settled: bool) -> Result<(), Error> {
        let store = self.coordinator.store();
        store
            .save_pull_request(&self.connection.url, record.pull.number, is_settled, record)
            .await
    }

    /// The runs that count, with their jobs.
    pub async fn played(&self, record: &Record) -> Result<Vec<Played>, Error> {
        let mut played = Vec::new();
        for run in record.runs_that_count() {
            played.push(self.look_up(run).await?);
        }
        Ok(played)
    }

    async fn look_up(&self, run: &Run) -> Result<Played, Error> {
        let job = match run.job {
            Some(id) => match self.coordinator.job_summary(id).await {
                Err(Error::NoSuchTest(_)) => None,
                job => Some(job?).filter(|job| !job.is_deleted()),
            },
            None => None,
        };
        Ok(Played {
            run: run.clone(),
            job,
        })
    }

    /// Stops what is no longer wanted, and starts what is. A closed request has no `target`.
    pub async fn advance(&self, record: &mut Record, target: Option<&Target>) -> Result<(), Error> {
        if let Some(mut run) = record.runs.pop_if(|run| run.job.is_none()) {
            let found = self
                .coordinator
                .submitted_with(&self.connection.account(), &run.key)
                .await;
            run.job = found.as_ref().ok().copied().flatten();
            record
                .runs
                .extend((!matches!(found, Ok(None))).then_some(run));
            found?;
        }
        let rules = target.map(|target| target.rules.as_ref());
        let wanted = rules.map_or(Ok(None), |rules| rules.map(|rules| record.wanted(rules)));
        if let Some(run) = record.runs.last().filter(|run| !run.is_cancelled) {
            let last = self.look_up(run).await?;
            if !record.counts(run) || wanted == Ok(None) {
                self.cancel(record).await?;
            } else if last.needs_no_games() {
                self.stop(&last).await?;
            }
        }
        let before = record.hold.take();
        let Some(target) = target else {
            return Ok(());
        };
        record.target_commit.clone_from(&target.commit);
        match wanted {
            Err(reason) => {
                record.hold = Some(Hold::Refusal {
                    attempt: String::new(),
                    reason: reason.clone(),
                });
            }
            Ok(Some(chain)) => return self.provide(record, target, chain, before).await,
            Ok(None) => {}
        }
        Ok(())
    }

    /// Starts `chain`, unless the revision has it already, or notes what holds it back.
    async fn provide(
        &self,
        record: &mut Record,
        target: &Target,
        chain: Vec<String>,
        before: Option<Hold>,
    ) -> Result<(), Error> {
        let (order, played) = (
            record.order_in_force().map(|it| it.id),
            self.played(record).await?,
        );
        if let Some(same) = played
            .iter()
            .rfind(|it| it.run.chain == chain && !it.run.is_cancelled)
            && (same.is_active() || order.is_none() || same.run.order == order)
        {
            // A second order for the chain that is playing does not start it again when it ends.
            if let Some(run) = record.runs.iter_mut().find(|run| run.key == same.run.key) {
                run.order = order.or(run.order);
            }
            if !same.is_active() {
                self.cancel(record).await?;
            }
            return Ok(());
        }
        let revision = record.pull.revision.clone();
        if !record.is_approved() {
            record.hold = Some(Hold::Approval(format!(
                "{COMMAND} {} {}",
                chain.join(","),
                revision.head
            )));
            return Ok(());
        }
        let attempt = Digest::of(format!(
            "{revision:?} {} {chain:?} {order:?}",
            target.commit
        ))
        .to_string();
        if matches!(&before, Some(Hold::Refusal { attempt: refused, .. }) if *refused == attempt) {
            record.hold = before;
            return Ok(());
        }
        let passes = target
            .rules
            .as_ref()
            .is_ok_and(|it| it.same_bench_passes == Some(true));
        let run = Run {
            revision,
            target_commit: target.commit.clone(),
            base: String::new(),
            checked_against: target.commit.clone(),
            is_outdated: false,
            chain,
            order,
            key: format!("pull request {:032x}", fastrand::u128(..)),
            job: None,
            warnings: Vec::new(),
            // Whoever asks again after the benches are known wants the games.
            may_skip: passes && played.iter().all(|it| it.same_bench().is_none()),
            is_cancelled: false,
        };
        let Err(error) = self.start(record, run).await else {
            return Ok(());
        };
        let is_lasting = match &error {
            Error::Submit(cause) => !may_pass(cause),
            other => matches!(other, Error::Invalid(_)),
        };
        if is_lasting {
            record.runs.pop_if(|run| run.job.is_none());
            record.hold = Some(Hold::Refusal {
                attempt,
                reason: error.to_string(),
            });
            return Ok(());
        }
        record.hold = Some(Hold::Delay);
        Err(error)
    }

    /// The chain that is playing is stopped only once its successor is known to be sound.
    async fn start(&self, record: &mut Record, mut run: Run) -> Result<(), Error> {
        let (caller, is_enabled) = self.caller().await?;
        if !is_enabled {
            return Err(Error::Conflict(format!(
                "the account {} is disabled, or is no developer",
                caller.name()
            )));
        }
        let draft = Box::pin(self.draft(record, &run)).await?;
        let specs = draft.work.specs();
        run.base.extend(
            specs
                .first()
                .and_then(|spec| spec.origins.base.commit.clone()),
        );
        run.warnings.clone_from(&draft.warnings);
        run.warnings
            .retain(|text| !specs.iter().any(|spec| spec.frozen.warnings.contains(text)));
        self.cancel(record).await?;
        record
            .runs
            .drain(..record.runs.len().saturating_sub(MAX_RUNS - 1));
        let key = run.key.clone();
        record.runs.push(run);
        self.save(record, false).await?;
        let job = self.coordinator.submit_work(&caller, draft, key).await?;
        if let Some(run) = record.runs.last_mut() {
            run.job = Some(job.id());
        }
        Ok(())
    }

    async fn draft(&self, record: &Record, run: &Run) -> Result<WorkDraft, Error> {
        let pull = &record.pull;
        let name = clean_label(&format!("#{} {}", pull.number, pull.title));
        let asker = record
            .order_in_force()
            .map(|order| format!(", tested at the word of {}", order.by));
        let notes = format!(
            "{}\nBy {}{}.",
            clean_label(&pull.url),
            clean_label(&pull.author),
            clean_label(&asker.unwrap_or_default())
        );
        let (first, later) = run.chain.split_at(run.chain.len().min(1));
        let mut typed = vec![("name", name.as_str()), ("notes", notes.as_str())];
        typed.extend(first.iter().map(|preset| ("preset", preset.as_str())));
        typed.extend(later.iter().map(|preset| ("then", preset.as_str())));
        let subject = record.subject(&run.target_commit);
        self.coordinator
            .draft_of_engine(&self.connection.engine, &typed, Some(subject))
            .await
    }

    /// Stops the last run, if it is playing.
    async fn cancel(&self, record: &mut Record) -> Result<(), Error> {
        if let Some(run) = record.runs.last_mut() {
            run.is_cancelled |= self.stop(&self.look_up(run).await?).await?;
        }
        Ok(())
    }

    /// Says whether it was playing.
    async fn stop(&self, played: &Played) -> Result<bool, Error> {
        let Some(job) = played.job.as_ref().filter(|job| job.is_active()) else {
            return Ok(false);
        };
        self.coordinator
            .stop_job(&self.caller().await?.0, job)
            .await
            .map(|()| true)
    }

    /// The connection's account, and whether it may submit. It may always stop, also what the engine
    /// has started under an earlier name.
    async fn caller(&self) -> Result<(Caller, bool), Error> {
        let name = self.connection.account();
        let found = self.coordinator.store().find_account(&name).await?;
        let stored = found.ok_or(Error::NoSuchAccount(name))?;
        let account = stored.account;
        let is_enabled = !account.disabled && account.role >= Role::Developer;
        let rights = Rights {
            token: TokenId(0),
            account: stored.id,
            name: account.name,
            role: Role::Developer,
            trusted: account.trusted,
            approver: true,
            expires_at: None,
        };
        Ok((Caller::new(rights, ""), is_enabled))
    }
}

/// Whether the same request may succeed later, as the fault is not in its commits or settings.
fn may_pass(error: &SubmitError) -> bool {
    match error {
        SubmitError::Member { cause, .. } => may_pass(cause),
        SubmitError::NoGit(_)
        | SubmitError::Git { .. }
        | SubmitError::Library(_)
        | SubmitError::Scratch(_) => true,
        other => other.key() == Some("engine"),
    }
}
