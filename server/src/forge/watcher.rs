//! The loop that keeps one repository's pull requests and their chains in step.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::api::{Api, Revision};
use super::client::Failure;
use super::comment::Comment;
use super::connection::Connection;
use super::publisher::Publisher;
use super::record::Record;
use super::runner::Runner;
use super::status::{Played, status};
use super::target::{Source, Target};
use crate::{Coordinator, Error};

/// How often it looks for deliveries, and at the chains that are playing.
const TICK: Duration = Duration::from_secs(1);
/// The wait after an outage doubles up to this, and that after a rate limit up to the other.
const LONGEST_BACK_OFF: Duration = Duration::from_mins(5);
const LONGEST_RATE_BACK_OFF: Duration = Duration::from_mins(30);

struct Watcher {
    api: Api,
    runner: Runner,
    /// Those that are not settled, by their numbers.
    records: BTreeMap<u64, Record>,
    targets: BTreeMap<String, Target>,
    /// The requests that may change without the forge's doing.
    playing: BTreeSet<u64>,
    /// Why a request is left alone until the next scan.
    problems: BTreeMap<u64, String>,
}

/// Ends only if the database fails, and is then started anew.
pub(super) async fn run(coordinator: Coordinator, connection: Connection) {
    let watcher = Watcher {
        api: Api::new(&connection),
        runner: Runner {
            coordinator,
            connection,
        },
        records: BTreeMap::new(),
        targets: BTreeMap::new(),
        playing: BTreeSet::new(),
        problems: BTreeMap::new(),
    };
    if let Err(error) = Box::pin(watcher.run()).await {
        tracing::warn!(%error, "cannot follow pull requests");
        tokio::time::sleep(TICK * 10).await;
    }
}

impl Watcher {
    async fn run(mut self) -> Result<(), Error> {
        let (store, connection) = (
            self.runner.coordinator.store().clone(),
            self.runner.connection.clone(),
        );
        let (engine, interval) = (
            &connection.engine,
            Duration::from_secs(connection.poll_seconds.into()),
        );
        let records = store.pull_requests::<Record>(&connection.url, None).await?;
        self.records
            .extend(records.into_iter().map(|it| (it.pull.number, it)));
        let mut deliveries = 0;
        // The rounds in a row that have failed as a whole, and in which some request has.
        let (mut outages, mut setbacks) = (0_u32, 0_u32);
        let (mut next_poll, mut next_retry) = (Instant::now(), None);
        while let Some((_, health)) = store.forge(engine).await? {
            let is_poll = Instant::now() >= next_poll;
            let is_scan = is_poll
                || health.deliveries != deliveries
                || next_retry.is_some_and(|it| Instant::now() >= it);
            deliveries = health.deliveries;
            let outcome = self.round(is_scan, is_poll).await;
            if is_poll {
                next_poll = Instant::now() + interval;
            }

            let problem = match &outcome {
                Err(failure) => Some(failure.reason.clone()),
                Ok(()) => self
                    .problems
                    .first_key_value()
                    .map(|(number, why)| format!("pull request {number}: {why}")),
            };
            if problem != health.problem {
                if let Some(problem) = &problem {
                    tracing::warn!(engine, problem, "cannot follow pull requests for now");
                }
                store.note_forge_problem(engine, problem.as_deref()).await?;
            }
            let mut wait = TICK;
            let doubled =
                |first: Duration, times| first.saturating_mul(2_u32.saturating_pow(times));
            if let Err(failure) = outcome {
                let asked = failure.pause.unwrap_or_default();
                wait = doubled(TICK, outages)
                    .min(LONGEST_BACK_OFF)
                    .max(doubled(asked, outages).min(LONGEST_RATE_BACK_OFF))
                    .max(asked);
                (next_retry, outages) = (Some(Instant::now()), outages.saturating_add(1));
            } else if problem.is_none() {
                (next_retry, outages, setbacks) = (None, 0, 0);
            } else if is_scan || next_retry.is_none() {
                next_retry = Some(Instant::now() + doubled(TICK, setbacks).min(LONGEST_BACK_OFF));
                (outages, setbacks) = (0, setbacks.saturating_add(1));
            }
            tokio::time::sleep(wait).await;
        }
        Ok(())
    }

    /// Fails if no request can be served. Each poll writes the progress of one request, which bounds
    /// the writes whatever their number.
    async fn round(&mut self, is_scan: bool, mut has_turn: bool) -> Result<(), Failure> {
        if is_scan {
            self.problems.clear();
            self.scan().await?;
        }
        let mut due: Vec<_> = self
            .records
            .values()
            .filter(|it| is_scan || self.playing.contains(&it.pull.number))
            .cloned()
            .collect();
        due.retain(|record| !self.problems.contains_key(&record.pull.number));
        due.sort_by_key(|record| record.sent.edited_at);
        for before in due {
            let (number, mut record) = (before.pull.number, before.clone());
            let outcome = self.serve(&mut record, &mut has_turn).await;
            // A closed request is given up on if the forge refuses, as it does for a deleted one.
            let is_over = |failure: &Failure| failure.status.is_some_and(|it| it < 500);
            if !record.pull.is_open && outcome.as_ref().err().is_none_or(is_over) {
                self.runner.save(&record, true).await?;
                self.records.remove(&number);
                self.playing.remove(&number);
                continue;
            }
            if record != before {
                self.keep(record).await?;
            }
            self.note(number, outcome)?;
        }
        Ok(())
    }

    async fn keep(&mut self, record: Record) -> Result<(), Error> {
        let saved = self.runner.save(&record, false).await;
        self.records.insert(record.pull.number, record);
        saved
    }

    /// Only a rate limit holds up the other requests. An outage shows when they are next listed.
    fn note(&mut self, number: u64, outcome: Result<(), Failure>) -> Result<(), Failure> {
        match outcome {
            Err(failure) if failure.pause.is_none() => {
                _ = self.problems.insert(number, failure.reason);
            }
            outcome => outcome?,
        }
        Ok(())
    }

    /// Reads the requests that have changed, and their targets.
    async fn scan(&mut self) -> Result<(), Failure> {
        let listed: BTreeMap<_, _> = self
            .api
            .open_pulls()
            .await?
            .into_iter()
            .map(|it| (it.number, it))
            .collect();
        let mut news = Vec::new();
        for &number in listed
            .keys()
            .chain(self.records.keys())
            .collect::<BTreeSet<_>>()
        {
            if self
                .records
                .get(&number)
                .is_none_or(|it| it.is_stale(listed.get(&number)))
            {
                news.push(number);
            }
        }
        let mut names: Vec<_> = listed
            .values()
            .map(|pull| pull.revision.target.clone())
            .collect();
        names.dedup();
        if !names.is_empty() {
            self.targets = self.source().targets(names, &self.targets).await?;
        }
        let mut rights = BTreeMap::new();
        for number in news {
            let outcome = self
                .read(number, listed.contains_key(&number), &mut rights)
                .await;
            self.note(number, outcome)?;
        }
        self.check_merge_bases().await
    }

    async fn check_merge_bases(&mut self) -> Result<(), Failure> {
        let unchecked = |record: &Record| {
            let commit = &self.targets.get(&record.pull.revision.target)?.commit;
            record
                .has_unchecked_run(commit)
                .then(|| (record.subject(commit), record.clone()))
        };
        let (pulls, records): (Vec<_>, Vec<_>) =
            self.records.values().filter_map(unchecked).unzip();
        if pulls.is_empty() {
            return Ok(());
        }
        let bases = self.source().merge_bases(pulls.clone()).await?;
        for ((pull, mut record), base) in pulls.iter().zip(records).zip(bases) {
            match base {
                Ok(base) => {
                    record.set_merge_base(base.as_deref(), &pull.target_commit);
                    self.keep(record).await?;
                }
                Err(error) => self.note(pull.number, Err(Error::from(error).into()))?,
            }
        }
        Ok(())
    }

    /// `rights` says of each person who has been looked up whether they may write.
    async fn read(
        &mut self,
        number: u64,
        is_listed: bool,
        rights: &mut BTreeMap<String, bool>,
    ) -> Result<(), Failure> {
        let mut record = if let Some(record) = self.records.get(&number) {
            record.clone()
        } else {
            let (store, url) = (self.runner.coordinator.store(), &self.runner.connection.url);
            store
                .pull_requests(url, Some(number))
                .await?
                .pop()
                .unwrap_or_default()
        };
        // The head is read last, so that no order is seen that was meant for a later one.
        let found = async {
            Ok::<_, Failure>((self.api.events(number).await?, self.api.pull(number).await?))
        };
        match found.await {
            Err(Failure {
                status: Some(404 | 410),
                ..
            }) if !is_listed => record.pull.is_open = false,
            Err(failure) => return Err(failure),
            Ok((_, (pull, _))) if !pull.is_open => {
                record.pull.number = number;
                record.pull.is_open = false;
            }
            Ok((events, (pull, now))) => {
                let mut writers = BTreeSet::new();
                for person in Record::people(&pull, &events) {
                    if !rights.contains_key(person) {
                        rights.insert(person.to_owned(), self.api.may_write(person).await?);
                    }
                    writers.extend(rights[person].then(|| person.to_owned()));
                }
                let rules = self
                    .target(&pull.revision)?
                    .rules
                    .clone()
                    .unwrap_or_default();
                record.update(pull, now, &events, &writers, &rules);
            }
        }
        Ok(self.keep(record).await?)
    }

    fn source(&self) -> Source<'_> {
        Source {
            coordinator: &self.runner.coordinator,
            engine: &self.runner.connection.engine,
        }
    }

    fn target(&self, revision: &Revision) -> Result<&Target, Error> {
        let found = self.targets.get(&revision.target);
        found.ok_or_else(|| Error::Conflict("its target branch has yet to be read".to_owned()))
    }

    async fn serve(&mut self, record: &mut Record, has_turn: &mut bool) -> Result<(), Failure> {
        let (number, revision) = (record.pull.number, record.pull.revision.clone());
        let target = record
            .pull
            .is_open
            .then(|| self.target(&revision).cloned())
            .transpose()?;
        let advanced = self.runner.advance(record, target.as_ref()).await;
        let played = self.runner.played(record).await?;
        if played.iter().any(Played::is_active) {
            self.playing.insert(number);
        } else {
            self.playing.remove(&number);
        }

        let (publisher, site) = (
            Publisher {
                api: &self.api,
                runner: &self.runner,
            },
            self.runner.coordinator.base_url(),
        );
        let earned = target
            .as_ref()
            .and_then(|it| status(record, it.rules.as_ref().ok(), &played, &site));
        if let Some(old) = record.sent.status.as_ref().map(|it| it.revision.clone())
            && (old != revision || target.is_none())
            && self.speaker(&old, record).is_none()
        {
            let why = if old == revision {
                "Closed before a verdict"
            } else {
                "Superseded"
            };
            publisher.end_status(record, why).await?;
        }
        match earned.clone() {
            Some(status) if self.speaker(&revision, record) == Some(number) => {
                publisher.set_status(record, status).await?;
            }
            Some(_) => record.sent.status = None,
            None => {}
        }
        let shown = earned.or_else(|| record.sent.status.clone());
        let headline = shown.map(|it| it.description).or_else(|| {
            record
                .mistake
                .is_some()
                .then(|| "Waits for a command".to_owned())
        });
        if let Some(headline) = &headline {
            let about = record.clone();
            let comment = Comment {
                record: &about,
                headline,
                played: &played,
                site: &site,
            };
            publisher.set_comment(record, comment, has_turn).await?;
        }
        Ok(advanced?)
    }

    /// A status belongs to a commit, which several requests may share. It is set by the one with the
    /// latest run, so that a stranger's copy of a request cannot undo its pass.
    fn speaker(&self, revision: &Revision, current: &Record) -> Option<u64> {
        let others = self
            .records
            .values()
            .filter(|it| it.pull.number != current.pull.number);
        let open = others
            .chain([current])
            .filter(|it| it.pull.is_open && it.pull.revision == *revision && it.has_status());
        let first = open.max_by_key(|it| {
            (
                it.runs_that_count().filter_map(|run| run.job).max(),
                Reverse(it.pull.number),
            )
        });
        first.map(|it| it.pull.number)
    }
}
