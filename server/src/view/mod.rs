//! Tests and workers as people see them, on a page, in a terminal or as JSON.

mod block;
mod details;
mod figures;
mod fleet;
mod games;
mod page;
mod search;
mod tuned;
mod wire;

use elomill_arena::{Side, Sides};
use elomill_proto::{FailureKind, SandboxLevel, TestId, WorkerId};
use elomill_stats::UnbiasedElo;
use jiff::Timestamp;
use serde::{Serialize, Serializer};

pub use self::details::{CpuSplit, Details, Event, Fault, Participant, Severity};
pub use self::figures::Figures;
pub use self::fleet::{Contributor, Fleet, Given, Playing, WorkerProfile};
pub use self::games::{GameSummary, PairFilter, PairList, PairRecord, PairSummary, PlayedGames};
pub use self::page::Page;
pub(crate) use self::page::Window;
pub use self::search::{Facets, TestFilter};
pub(crate) use self::tuned::Params;
pub(crate) use self::wire::timestamp;
use crate::{Frozen, Goal, Progress, Spec, State, Tally};

/// A test at one moment. As JSON, it is what `--json` prints and the API returns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Test {
    /// Its number.
    pub id: TestId,
    /// Who submitted it.
    pub author: String,
    /// The series that started it.
    pub series: Option<TestId>,
    /// What was asked for.
    pub spec: Spec,
    /// What else was fixed at submission. Internal to Elomill.
    #[doc(hidden)]
    pub frozen: Frozen,
    /// What has come of it.
    pub progress: Progress,
    /// When it was submitted.
    pub created_at: Timestamp,
    /// When it ended.
    pub ended_at: Option<Timestamp>,
    /// What is happening to it now.
    pub activity: Activity,
    /// Its workers, faults and log. Lists leave these out.
    pub details: Option<Details>,
    /// Sentences on what weakens its result. Internal to Elomill.
    #[doc(hidden)]
    pub warnings: Vec<String>,
}

/// What is happening to an active test.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Activity {
    /// The workers that are playing it.
    pub workers: u64,
    /// The cores that they use for it.
    pub cores: u64,
    /// Over about the last minute.
    pub games_per_second: f64,
    /// Why nobody is playing it.
    pub waiting: Option<String>,
    /// The pairs that have been played, and wait for an earlier one. Internal to Elomill.
    #[doc(hidden)]
    pub waiting_pairs: u64,
}

/// A connected worker.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct OnlineWorker {
    /// Its number.
    pub id: WorkerId,
    /// Its machine's name.
    pub name: String,
    /// Whose it is.
    pub owner: String,
    /// Its processor.
    pub cpu: String,
    /// The cores that it lends.
    pub cores: u32,
    /// How it confines builds and engines, by its own account.
    pub sandbox: SandboxLevel,
    /// What it is doing, or why it is idle.
    pub status: String,
    /// Its release of Elomill. Internal to Elomill.
    #[doc(hidden)]
    pub version: String,
}

impl Test {
    /// The statistics of the counted pairs. Self-play has none, nor has a test that ended in an
    /// error.
    pub fn figures(&self) -> Figures {
        let Progress { state, tally, .. } = self.progress;
        if state == State::Error || tally.pairs() == 0 || !self.spec.goal.compares() {
            return Figures::default();
        }
        Figures::of(tally.pentanomial, self.spec.goal.sprt())
    }

    /// The Elo of an SPRT that has its verdict, corrected for the way in which it stopped.
    pub fn unbiased_elo(&self) -> Option<UnbiasedElo> {
        let has_verdict = matches!(self.progress.state, State::Passed | State::Failed);
        let sprt = self.spec.goal.sprt().filter(|_| has_verdict)?;
        sprt.unbiased_elo(self.progress.tally.pentanomial)
    }

    /// The probability that an active SPRT would end by passing if its games had no cap.
    pub fn pass_chance(&self) -> Option<f64> {
        let Progress { state, tally, .. } = &self.progress;
        let sprt = self.spec.goal.sprt().filter(|_| state.is_active())?;
        Some(sprt.forecast(tally.pentanomial)?.pass_chance)
    }

    /// The games that an active test is expected to need yet.
    pub fn games_left(&self) -> Option<f64> {
        let Progress { state, tally, .. } = &self.progress;
        let to_cap = self
            .spec
            .goal
            .max_pairs()
            .map(|cap| cap.get().saturating_sub(tally.pairs()) as f64);
        let pairs = match &self.spec.goal {
            _ if !state.is_active() => return None,
            Goal::Sprt { sprt, .. } => sprt.forecast(tally.pentanomial)?.pairs_left,
            Goal::Precision { precision, .. } => {
                precision.pairs_needed(tally.pentanomial)? - tally.pairs() as f64
            }
            _ => to_cap?,
        };
        Some(2.0 * pairs.min(to_cap.unwrap_or(f64::MAX)))
    }

    /// The time that those games will take at the present rate.
    pub fn seconds_left(&self) -> Option<f64> {
        let seconds = self.games_left()? / self.activity.games_per_second;
        seconds.is_finite().then_some(seconds)
    }
}

#[derive(Serialize)]
struct TestJson<'a> {
    id: TestId,
    name: &'a str,
    author: &'a str,
    state: State,
    approved: bool,
    reason: Option<&'a str>,
    warnings: &'a [String],
    failure: Option<FailureKind>,
    failed_side: Option<Side>,
    series: Option<TestId>,
    games: u64,
    #[serde(flatten)]
    tally: Tally,
    #[serde(flatten)]
    figures: Figures,
    unbiased: Option<UnbiasedElo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    params: Option<Params<'a>>,
    bench: Sides<Option<u64>>,
    time_scale: Option<[f64; 2]>,
    created_at: Timestamp,
    ended_at: Option<Timestamp>,
    activity: &'a Activity,
    settings: &'a Spec,
    #[serde(flatten)]
    details: Option<&'a Details>,
}

impl Serialize for Test {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = TestJson {
            id: self.id,
            name: &self.spec.name,
            author: &self.author,
            state: self.progress.state,
            approved: !self.progress.awaits_approval,
            reason: self.progress.reason.as_deref(),
            warnings: &self.warnings,
            failure: self.progress.failure,
            failed_side: self.progress.failed_side,
            series: self.series,
            unbiased: self.unbiased_elo(),
            params: self.params(),
            games: self.progress.tally.games(),
            tally: self.progress.tally,
            figures: self.figures(),
            bench: self.progress.bench.unwrap_or_default().nodes,
            time_scale: self.time_scales(),
            created_at: self.created_at,
            ended_at: self.ended_at,
            activity: &self.activity,
            settings: &self.spec,
            details: self.details.as_ref(),
        };
        json.serialize(serializer)
    }
}
