//! A test as people see it, on a page, in a terminal or as JSON.

mod block;
mod json;
pub(crate) mod tuned;
mod warnings;
pub(crate) mod wire;

use elomill_proto::{Digest, Openings, TestId};
use elomill_stats::UnbiasedElo;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Details, Figures, Frozen, FrozenSpec, Imported, Progress, Spec, State};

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
    /// Whether lists leave it out. Internal to Elomill.
    #[doc(hidden)]
    pub is_deleted: bool,
    /// Present if `OpenBench` played it. Internal to Elomill.
    #[doc(hidden)]
    pub imported: Option<Imported>,
}

/// What is happening to an active test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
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

impl Test {
    /// A test that has no results yet.
    #[doc(hidden)]
    pub fn new(id: TestId, author: String, spec: FrozenSpec, created_at: Timestamp) -> Self {
        Self {
            id,
            author,
            series: None,
            spec: spec.spec,
            frozen: spec.frozen,
            progress: Progress::default(),
            created_at,
            ended_at: None,
            activity: Activity::default(),
            details: None,
            warnings: Vec::new(),
            is_deleted: false,
            imported: None,
        }
    }

    /// What messages call it, such as `Test 3` or `Tune 4`.
    #[doc(hidden)]
    pub fn title(&self) -> String {
        format!("{} {}", self.spec.goal.title(), self.id)
    }

    #[doc(hidden)]
    pub fn frozen_spec(&self) -> FrozenSpec {
        FrozenSpec {
            spec: self.spec.clone(),
            frozen: self.frozen.clone(),
        }
    }

    /// The stored files that it needs.
    #[doc(hidden)]
    pub fn blobs(&self) -> Vec<Digest> {
        let mut blobs: Vec<_> = self.frozen_spec().blobs().collect();
        if let Some(imported) = &self.imported {
            blobs.retain(|&digest| digest != Imported::no_file());
            blobs.extend(imported.archive);
        }
        blobs
    }

    #[doc(hidden)]
    pub fn awaits_approval(&self) -> bool {
        self.progress.awaits_approval && self.progress.state.is_active()
    }

    /// False for a test of speed, and for an imported test whose games were not kept.
    #[doc(hidden)]
    pub fn has_games_to_export(&self) -> bool {
        self.spec.goal.speed_seconds().is_none()
            && self.imported.as_ref().is_none_or(|it| it.archive.is_some())
    }

    /// Whether it has a length that could be made greater.
    #[doc(hidden)]
    pub fn can_be_extended(&self) -> bool {
        let (goal, state) = (&self.spec.goal, self.progress.state);
        let has_its_precision = goal.precision().is_some() && state == State::Finished;
        goal.max_pairs().is_some()
            && goal.tune().is_none()
// Random openings are drawn at submission, and only as many as its length needs.
&& self.spec.setup.openings != Openings::Single
            && self.imported.is_none()
            && !(state.has_verdict() || state == State::Error || has_its_precision)
    }

    /// Whether its figures come from single games, as those of an old imported test do.
    #[doc(hidden)]
    pub fn counts_single_games(&self) -> bool {
        let tally = self.progress.tally;
        (self.imported.as_ref())
            .is_some_and(|it| it.trinomial || tally.games() != 2 * tally.pairs())
    }

    /// The scale of an SPRT's bounds.
    #[doc(hidden)]
    pub fn unit_of_bounds(&self) -> &'static str {
        match (&self.imported, self.spec.goal.sprt()) {
            (Some(imported), _) if imported.trinomial => "BayesElo",
            (_, sprt) => sprt.map_or("Elo", |sprt| sprt.model().unit()),
        }
    }

    /// The statistics of the counted pairs. Self-play has none, nor has a test that ended in an
    /// error.
    pub fn figures(&self) -> Figures {
        let Progress { state, tally, .. } = self.progress;
        if state == State::Error || tally.games() == 0 || !self.spec.goal.compares() {
            return Figures::default();
        }
        let Some(Imported { llr, .. }) = self.imported else {
            return Figures::of(tally.pentanomial, self.spec.goal.sprt());
        };
        let figures = if self.counts_single_games() {
            Figures::of_single_games([tally.losses, tally.draws, tally.wins])
        } else {
            Figures::of(tally.pentanomial, None)
        };
        Figures { llr, ..figures }
    }

    /// The Elo of an SPRT that has its verdict, corrected for the way in which it stopped.
    pub fn unbiased_elo(&self) -> Option<UnbiasedElo> {
        // The correction needs a test that stopped at its first crossing, as `OpenBench`'s do not.
        let has_verdict = self.progress.state.has_verdict() && self.imported.is_none();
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
        let pairs = state
            .is_active()
            .then(|| self.spec.goal.pairs_left(tally.pentanomial))??;
        Some(2.0 * pairs)
    }

    /// The time that those games will take at the present rate.
    pub fn seconds_left(&self) -> Option<f64> {
        let seconds = self.games_left()? / self.activity.games_per_second;
        seconds.is_finite().then_some(seconds)
    }
}
