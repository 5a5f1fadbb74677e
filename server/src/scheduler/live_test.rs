//! One test while it is in memory, and the steps from one of its states to the next.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use elomill_model::{Conclusion, Progress, Severity, Spec, Standing, State};
use elomill_proto::{Failure, TestId, WorkerId};
use elomill_stats::Verdict;

use super::audits::Audits;
use super::decaying_sum::DecayingSum;
use super::leases::Leases;
use super::pace::{Pace, guess_pair_time};
use super::results::Results;
use super::speeds::Speeds;
use super::{
    Contribution, Cursor, Effects, Lease, Notice, PairResult, Policy, SubmittedTest, faults,
};
use crate::TokenId;

/// How far back the fair share looks.
pub(super) const USAGE_MEMORY: Duration = Duration::from_mins(5);
const RATE_MEMORY: Duration = Duration::from_mins(1);

/// All that is stored about a test, as far as the scheduler needs it.
#[derive(Debug)]
pub(crate) struct SavedTest {
    pub submitted: SubmittedTest,
    pub progress: Progress,
    pub cursor: Cursor,
    /// In the order of arrival.
    pub pairs: Vec<PairResult>,
    pub generated_openings: HashSet<u64>,
    pub contributions: Vec<(WorkerId, Contribution)>,
    pub leases: Vec<Lease>,
}

/// What an online worker has to do with a test.
#[derive(Clone, Debug)]
pub(super) enum WorkerState {
    Preparing {
        step: String,
    },
    Ready(Pace),
    /// It has joined again and still holds the test, which it must show to be prepared.
    Rejoined,
}

#[derive(Debug)]
pub(super) struct LiveTest {
    pub submitted: SubmittedTest,
    pub progress: Progress,
    pub results: Results,
    /// The keys of the openings that its engine has generated.
    pub generated_openings: HashSet<u64>,
    pub leases: Leases,
    pub speeds: Speeds,
    pub audits: Audits,
    pub worker_states: HashMap<WorkerId, WorkerState>,
    /// The tokens whose workers have been given it.
    pub granted_tokens: HashSet<TokenId>,
    /// The workers that could not play it, the latest last.
    pub failures: Vec<(WorkerId, Failure)>,
    /// Pairs below this index may be from before it was resumed, and so from before a repair. Their
    /// faults are not held against a worker.
    pub resumed_at: u64,
    /// The commands that are waiting for its result.
    pub watchers: usize,
    /// Core-seconds handed out.
    pub usage: DecayingSum,
    /// Pairs received, since the first batch was handed out.
    pub arrivals: Option<DecayingSum>,
    pub last_used: Instant,
    /// In a test of speed, the worker that was last given it for each model of processor.
    pub timers: HashMap<String, WorkerId>,
    /// When such a test was first seen to have a figure.
    pub first_timed: Option<Instant>,
}

impl LiveTest {
    pub fn new(submitted: SubmittedTest, now: Instant) -> Self {
        Self {
            results: Results::new(&submitted.spec, submitted.openings, 0),
            generated_openings: HashSet::new(),
            submitted,
            progress: Progress::default(),
            leases: Leases::new(),
            speeds: Speeds::default(),
            audits: Audits::default(),
            worker_states: HashMap::new(),
            granted_tokens: HashSet::new(),
            failures: Vec::new(),
            resumed_at: 0,
            watchers: 0,
            usage: DecayingSum::new(USAGE_MEMORY, now),
            arrivals: None,
            last_used: now,
            timers: HashMap::new(),
            first_timed: None,
        }
    }

    /// Leases start their time afresh, since workers could not report while nobody was listening.
    pub fn restore(saved: SavedTest, policy: &Policy, now: Instant) -> Self {
        let mut test = Self::new(saved.submitted, now);
        let by_arrival = saved.cursor.by_arrival;
        test.results = Results::new(&test.submitted.spec, test.submitted.openings, by_arrival);
        test.results.caveats = saved.progress.caveats;
        test.progress = saved.progress;
        for (worker, contribution) in saved.contributions {
            *test.results.contribution_mut(worker) = contribution;
        }
        test.generated_openings = saved.generated_openings;
        for entry in saved.pairs {
            test.leases.mark_stored(entry.index);
            test.results.append(entry, test.leases.first_missing());
        }
        test.results.rewind();
        test.results.restore_cursor(saved.cursor.pairs);

        let timeout = policy.timeout(guess_pair_time(&test.spec().setup, 1.0));
        for lease in saved.leases {
            test.leases.restore(lease, now, timeout, None);
        }
        test
    }

    pub fn id(&self) -> TestId {
        self.submitted.id
    }

    pub fn spec(&self) -> &Spec {
        &self.submitted.spec
    }

    pub fn is_active(&self) -> bool {
        self.progress.state.is_active()
    }

    pub fn pace(&self, worker: WorkerId) -> Option<Pace> {
        match self.worker_states.get(&worker)? {
            WorkerState::Ready(pace) => Some(*pace),
            WorkerState::Preparing { .. } | WorkerState::Rejoined => None,
        }
    }

    /// Whether the worker has failed at this test or been excluded from it, or none may have it yet.
    pub fn blocks(&self, worker: WorkerId) -> bool {
        self.progress.awaits_approval
            || self.results.standing(worker) == Standing::Excluded
            || self.failures.iter().any(|&(failed, _)| failed == worker)
    }

    pub fn is_open_to(&self, worker: WorkerId) -> bool {
        self.is_active() && !self.blocks(worker)
    }

    pub fn note_batch(&mut self, now: Instant) {
        self.arrivals
            .get_or_insert_with(|| DecayingSum::new(RATE_MEMORY, now));
    }

    pub fn pairs_per_second(&self, now: Instant) -> f64 {
        self.arrivals.map_or(0.0, |sum| sum.rate(now))
    }

    /// Sends a worker away, and frees its pairs for others.
    pub fn dismiss(&mut self, worker: WorkerId, effects: &mut Effects) {
        self.worker_states.remove(&worker);
        self.audits.forget(worker);
        self.leases.lapse_worker(worker);
        self.save_leases(effects);
        effects.notices.push((worker, Notice::Cancel(self.id())));
    }

    pub fn stop(&mut self, reason: String, effects: &mut Effects) {
        self.log(Severity::Info, reason.clone(), effects);
        self.set_state(State::Stopped, Some(reason), effects);
    }

    /// Makes an ended test want games again.
    pub fn reopen(&mut self, effects: &mut Effects) {
        self.failures.clear();
        self.first_timed = None;
        let end = self.results.order.end_of_waiting();
        self.resumed_at = end.unwrap_or_else(|| self.leases.first_missing());
        let state = if self.progress.awaits_approval {
            State::Pending
        } else {
            State::Running
        };
        self.set_state(state, None, effects);
        if let Some(conclusion) = self.results.conclusion() {
            self.conclude(conclusion, effects);
        } else if self.results.total().pairs() == 0 && self.results.waiting() == 0 {
            // The first worker's bench may have been wrong, and no game has used it, so it is
            // measured again.
            self.progress.bench = None;
        }
        self.save_all(effects);
    }

    /// Computes the result again from the first pair, as if the excluded workers had never played.
    pub fn recount(&mut self, effects: &mut Effects) {
        let state = self.progress.state;
        let end = if state.is_interrupted() || state.is_active() || self.race().is_some() {
            self.results.cursor().pairs
        } else {
            usize::MAX
        };
        self.results.rewind();
        match self.results.count_until(end) {
            Some(conclusion) => self.conclude(conclusion, effects),
            None if state.is_interrupted() || state.is_active() => {}
            None => self.reopen(effects),
        }
        self.save_all(effects);
    }

    pub fn conclude(&mut self, conclusion: Conclusion, effects: &mut Effects) {
        if let Some(failure) = faults::spoiled_result(&self.results.total()) {
            return self.fail(failure, effects);
        }
        let state = match conclusion {
            Conclusion::Verdict(Verdict::Passed) => State::Passed,
            Conclusion::Verdict(Verdict::Failed) => State::Failed,
            Conclusion::Finished => State::Finished,
            Conclusion::Capped
            | Conclusion::NoErrorBar
            | Conclusion::OpeningsRepeat
            | Conclusion::BookUsedUp => State::Inconclusive,
        };
        self.set_state(state, self.shortfall(conclusion), effects);
    }

    /// Why a test that ends in this way has not reached its goal.
    fn shortfall(&self, conclusion: Conclusion) -> Option<String> {
        let reason = match conclusion {
            Conclusion::Verdict(_) | Conclusion::Finished => return None,
            Conclusion::Capped => self.spec().goal.why_capped(),
            Conclusion::NoErrorBar => {
                "the pairs are too alike or too one-sided to give Elo an error bar"
            }
            Conclusion::OpeningsRepeat => {
                "the engine's genfens keeps giving openings that were used before. Make it \
                 follow its seed and play more random moves"
            }
            Conclusion::BookUsedUp if !self.spec().goal.compares() => {
                "every opening of the book has been used, and none is used twice"
            }
            Conclusion::BookUsedUp => {
                return Some(format!(
                    "every opening of the book ({}) has been played, and at fixed nodes or depth \
                     on one thread it would give the same games again. Use a larger --book, or a clock",
                    self.submitted.openings
                ));
            }
        };
        Some(reason.to_owned())
    }

    pub fn fail(&mut self, failure: Failure, effects: &mut Effects) {
        self.set_state(State::Error, Some(failure.message), effects);
        (self.progress.failure, self.progress.failed_side) = (Some(failure.kind), failure.side);
        self.save_progress(effects);
    }

    pub fn set_state(&mut self, state: State, reason: Option<String>, effects: &mut Effects) {
        self.progress.state = state;
        self.progress.reason = reason;
        (self.progress.failure, self.progress.failed_side) = (None, None);
        if !state.is_active() {
            let cancel = Notice::Cancel(self.id());
            effects.notices.extend(
                self.worker_states
                    .drain()
                    .map(|(worker, _)| (worker, cancel)),
            );
            self.leases.lapse_all();
            self.arrivals = None;
            self.save_leases(effects);
        }
        self.save_progress(effects);
    }

    pub fn log(&self, severity: Severity, text: String, effects: &mut Effects) {
        effects.changes.events.push((self.id(), severity, text));
    }

    pub fn save_progress(&mut self, effects: &mut Effects) {
        (self.progress.tally, self.progress.caveats) = (self.results.total(), self.results.caveats);
        let row = (self.progress.clone(), self.results.cursor());
        effects.changes.progress.insert(self.id(), row);
        if let Some(checkpoints) = self.results.checkpoints.take_change() {
            effects.changes.checkpoints.insert(self.id(), checkpoints);
        }
        if let Some(tune) = &mut self.results.tune {
            let (tunes, id) = (&mut effects.changes.tunes, self.submitted.id);
            let change = tune.save(tunes.remove(&id));
            tunes.insert(id, change);
        }
    }

    /// Stores its spec, after a change.
    pub fn save_spec(&self, effects: &mut Effects) {
        let entry = (self.submitted.author.clone(), self.submitted.spec.clone());
        effects.changes.specs.insert(self.id(), entry);
    }

    pub fn save_contribution(&self, worker: WorkerId, effects: &mut Effects) {
        if let Some(&contribution) = self.results.contribution(worker) {
            effects
                .changes
                .contributions
                .insert((self.id(), worker), contribution);
        }
    }

    pub fn save_leases(&mut self, effects: &mut Effects) {
        for (id, lease) in self.leases.take_changes() {
            effects.changes.leases.insert((self.id(), id), lease);
        }
    }

    fn save_all(&mut self, effects: &mut Effects) {
        self.save_progress(effects);
        for (worker, _) in self.results.contributions() {
            self.save_contribution(worker, effects);
        }
    }
}
