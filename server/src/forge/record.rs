//! What is known of a pull request, and what follows from it. No I/O.
//!
//! Records are stored as JSON, so a field that is added needs a default.

use std::collections::BTreeSet;

use elomill_proto::TestId;
use elomill_submit::{PullRequest, PullRequestRules};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::api::{Event, EventKind, Pull, Revision, Status};
use super::order::{Action, Order, command_in};

const USUAL_CHAIN: [&str; 2] = ["stc", "ltc"];
/// A forge's times are whole seconds, and its lists may lag behind them.
const SETTLING_TIME: SignedDuration = SignedDuration::from_secs(10);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Record {
    pub pull: Pull,
    /// When `pull` was read, and since when its revision has certainly been the same. Both are by
    /// the forge's clock.
    pub read_at: Timestamp,
    pub unchanged_since: Timestamp,
    /// The latest event of a push that unreported ones may have followed.
    pub last_push: Option<u64>,
    /// Whether its commits need no approval.
    pub is_trusted: bool,
    /// Those of its labels that a writer has added, in that order.
    pub labels: Vec<String>,
    /// The latest that could be read, and what is wrong with any later one.
    pub order: Option<Order>,
    pub mistake: Option<String>,
    /// The target's commit, as of when the request was last open.
    pub target_commit: String,
    /// Oldest first. Only the last may still be playing.
    pub runs: Vec<Run>,
    pub hold: Option<Hold>,
    pub sent: Sent,
}

/// A chain that was started for a revision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Run {
    pub revision: Revision,
    pub target_commit: String,
    /// The merge base that it plays against.
    pub base: String,
    /// The target's commit when the merge base was last looked up, and whether that was another one.
    pub checked_against: String,
    pub is_outdated: bool,
    pub chain: Vec<String>,
    /// The number of the order that it serves; none if it is automatic.
    pub order: Option<u64>,
    /// It is stored before the submission, so that a restart can find out whether that took place.
    pub key: String,
    pub job: Option<TestId>,
    /// What was doubtful at submission, and is not among the job's own warnings.
    pub warnings: Vec<String>,
    /// Whether equal benches end it as a pass.
    pub may_skip: bool,
    /// Whether it was stopped for a push, a command or the closing of the request.
    pub is_cancelled: bool,
}

/// Why the chain that is wanted has not been started.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Hold {
    /// It has the command that would approve the head.
    Approval(String),
    /// It is not tried again while `attempt` is the same.
    Refusal { attempt: String, reason: String },
    /// It is tried again.
    Delay,
}

/// What the forge has been told.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Sent {
    pub status: Option<Status>,
    /// Whether a later status was sent, and may or may not have arrived.
    pub is_in_doubt: bool,
    pub comment: Option<u64>,
    /// Hashes of the comment, without the figures of running tests and with them.
    pub outline: String,
    pub text: String,
    pub edited_at: Timestamp,
}

impl Record {
    /// Whether it must be read again, going by its entry in the list of open requests.
    pub fn is_stale(&self, listed: Option<&Pull>) -> bool {
        listed.map_or(self.pull.is_open, |listed| {
            *listed != self.pull || self.read_at.duration_since(listed.updated_at) < SETTLING_TIME
        })
    }

    /// The people whose rights [`Self::update`] needs.
    pub fn people<'a>(pull: &'a Pull, events: &'a [Event]) -> BTreeSet<&'a str> {
        let matters = |event: &&Event| match &event.kind {
            EventKind::Comment(text) => command_in(text).is_some(),
            EventKind::Label(name) => pull.labels.contains(name),
            EventKind::Push { .. } => false,
        };
        let actors = events.iter().filter(matters).map(|event| event.by.as_str());
        actors
            .chain(pull.is_authors_code.then_some(pull.author.as_str()))
            .collect()
    }

    /// Takes in what the forge says. `pull` must have been read after `events`, at `now`.
    pub fn update(
        &mut self,
        pull: Pull,
        now: Timestamp,
        events: &[Event],
        writers: &BTreeSet<String>,
        rules: &PullRequestRules,
    ) {
        // After a push that it has not seen, the head may have been another and come back.
        let push = events.iter().rfind(|it| {
            matches!(
                it.kind,
                EventKind::Push {
                    is_every_one_reported: false
                }
            )
        });
        if pull.revision != self.pull.revision
            || push.is_some_and(|it| Some(it.id) != self.last_push && it.at >= self.read_at)
        {
            self.unchanged_since = now;
        }
        self.last_push = push.map(|it| it.id);
        // An order is obeyed once, and deleting it does not bring back the one before.
        let known = self.order.clone();
        let known_place = events.iter().position(|event| {
            known
                .as_ref()
                .is_some_and(|it| (it.id, it.at) == (event.id, event.at))
        });
        (self.labels, self.mistake) = (Vec::new(), None);
        for (place, event) in events.iter().enumerate() {
            let is_writers = writers.contains(&event.by) && event.at >= pull.repository_created_at;
            let action = match &event.kind {
                EventKind::Push { .. } => {
                    self.unchanged_since = self.unchanged_since.max(event.at);
                    if let Some(order) = self.order.as_mut().filter(|it| it.at < event.at) {
                        order.head.clear();
                    }
                    None
                }
                EventKind::Comment(text) => command_in(text),
                EventKind::Label(name) => {
                    let counts = is_writers && pull.labels.contains(name);
                    self.labels.retain(|label| label != name);
                    self.labels.extend(counts.then(|| name.clone()));
                    (counts && rules.chain_of(name).is_some())
                        .then(|| Ok(Action::Label(name.clone())))
                }
            };
            let is_new =
                Some(place) > known_place && known.as_ref().is_none_or(|it| event.at >= it.at);
            match action.filter(|_| is_writers && is_new) {
                Some(Ok(action)) => {
                    let (by, head) = (event.by.clone(), pull.revision.head.clone());
                    self.order = Some(Order {
                        id: event.id,
                        at: event.at,
                        by,
                        head,
                        action,
                    });
                    self.mistake = None;
                }
                Some(Err(mistake)) => self.mistake = Some(mistake),
                None => {}
            }
        }
        self.is_trusted = pull.is_authors_code && writers.contains(&pull.author);
        (self.pull, self.read_at) = (pull, now);
    }

    /// A label holds while it is there, a stop until the next push, and a start until the next order.
    pub fn order_in_force(&self) -> Option<&Order> {
        self.order.as_ref().filter(|order| match &order.action {
            Action::Start { .. } => true,
            Action::Label(name) => self.labels.contains(name),
            Action::Stop => order.head == self.pull.revision.head,
        })
    }

    fn labelled<'a>(&self, rules: &'a PullRequestRules) -> Option<&'a [String]> {
        self.labels
            .iter()
            .rev()
            .find_map(|label| rules.chain_of(label))
    }

    /// The chain that must pass: that of its latest label, or else the gate.
    pub fn required<'a>(&self, rules: &'a PullRequestRules) -> Option<&'a [String]> {
        self.labelled(rules).or(rules.gate.as_deref())
    }

    /// The chain that its revision should have.
    pub fn wanted(&self, rules: &PullRequestRules) -> Option<Vec<String>> {
        let usual = || {
            self.required(rules)
                .map_or_else(|| USUAL_CHAIN.map(str::to_owned).into(), <[_]>::to_vec)
        };
        let is_automatic = rules.automatic == Some(true) && !self.pull.is_draft;
        match self.order_in_force().map(|order| &order.action) {
            _ if !self.pull.is_open => None,
            Some(Action::Stop) => None,
            Some(Action::Start { chain, .. }) => Some(chain.clone().unwrap_or_else(usual)),
            Some(Action::Label(_)) | None => {
                (is_automatic || self.labelled(rules).is_some()).then(usual)
            }
        }
    }

    /// An order that names no commit approves the head only if it certainly came after that. It
    /// approves one run, or else a stranger could close and reopen until a chain goes well.
    pub fn is_approved(&self) -> bool {
        let approves = |order: &Order| match &order.action {
            Action::Start {
                commit: Some(commit),
                ..
            } => *commit == self.pull.revision.head,
            Action::Start { .. } | Action::Label(_) => order.at > self.unchanged_since,
            Action::Stop => false,
        };
        let is_unused = |order: &&Order| self.runs.iter().all(|run| run.order != Some(order.id));
        self.is_trusted
            || self
                .order_in_force()
                .filter(is_unused)
                .is_some_and(approves)
    }

    /// Whether a run plays the present head against the present merge base.
    pub fn counts(&self, run: &Run) -> bool {
        run.revision == self.pull.revision && !run.is_outdated
    }

    /// Oldest first.
    pub fn runs_that_count(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| self.counts(run))
    }

    pub fn has_status(&self) -> bool {
        self.hold.is_some() || self.sent.status.is_some() || !self.runs.is_empty()
    }

    /// Whether its merge base must be looked up again, now that the target is at this commit.
    pub fn has_unchecked_run(&self, target_commit: &str) -> bool {
        let mut runs = self.runs.iter();
        self.pull.is_open
            && runs.any(|run| {
                run.revision == self.pull.revision && run.checked_against != target_commit
            })
    }

    /// If the target has taken in a part of the request, the rest alone may well be a loss. If it
    /// has taken in the whole, the request is about to be closed.
    pub fn set_merge_base(&mut self, base: Option<&str>, target_commit: &str) {
        let revision = &self.pull.revision;
        for run in self.runs.iter_mut().filter(|run| run.revision == *revision) {
            target_commit.clone_into(&mut run.checked_against);
            if base != Some(&revision.head) {
                run.is_outdated = base != Some(&run.base);
            }
        }
    }

    /// What is tested if the target is at this commit.
    pub fn subject(&self, target_commit: &str) -> PullRequest {
        PullRequest {
            number: self.pull.number,
            head: self.pull.revision.head.clone(),
            branch: self.pull.branch.clone(),
            target: self.pull.revision.target.clone(),
            target_commit: target_commit.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_str, to_value};

    use super::*;

    #[test]
    fn the_records_that_0_1_4_stored_are_read_whole() {
        for line in include_str!("../../../tests/stored/0.1.4/pull-requests.jsonl").lines() {
            let record: Record = from_str(line).unwrap();
            assert_eq!(to_value(record).unwrap(), from_str::<Value>(line).unwrap());
        }
    }
}
