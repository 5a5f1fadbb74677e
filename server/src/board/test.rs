//! One test while it is in memory, and the steps from one of its states to the next.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use elomill_model::{Conclusion, Progress, Severity, Spec, Standing, State};
use elomill_proto::{Failure, TestId, WorkerId};
use elomill_stats::Verdict;

use super::audits::Audits;
use super::leases::Leases;
use super::ledger::Ledger;
use super::lending::Speeds;
use super::meter::Meter;
use super::pace::{Pace, guess_pair_time};
use super::usage::USAGE_MEMORY;
use super::{Contribution, Effects, Entry, Horizon, Lease, Notice, Policy, Submitted, conduct};
use crate::TokenId;

const RATE_MEMORY: Duration = Duration::from_mins(1);

/// All that is stored about a test, as far as the board needs it.
#[derive(Debug)]
pub(crate) struct Saved {
    pub submitted: Submitted,
    pub progress: Progress,
    pub horizon: Horizon,
    /// In the order of arrival.
    pub pairs: Vec<Entry>,
    pub generated_openings: HashSet<u64>,
    pub contributions: Vec<(WorkerId, Contribution)>,
    pub leases: Vec<Lease>,
}

/// What an online worker has to do with a test.
#[derive(Clone, Debug)]
pub(super) enum Seat {
    Preparing {
        step: String,
    },
    Ready(Pace),
    /// It has joined again and still holds the test, which it must show to be prepared.
    Returned,
}

#[derive(Debug)]
pub(super) struct LiveTest {
    pub submitted: Submitted,
    pub progress: Progress,
    pub ledger: Ledger,
    /// The keys of the openings that its engine has generated.
    pub generated_openings: HashSet<u64>,
    pub leases: Leases,
    pub speeds: Speeds,
    pub audits: Audits,
    pub seats: HashMap<WorkerId, Seat>,
    /// The tokens whose workers have been given it.
    pub entrusted: HashSet<TokenId>,
    /// The workers that could not play it, the latest last.
    pub failures: Vec<(WorkerId, Failure)>,
    /// Pairs below this index may be from before it was resumed, and so from before a repair.
    pub resumed_at: u64,
    /// The commands that are waiting for its result.
    pub followers: usize,
    /// Core-seconds handed out.
    pub usage: Meter,
    /// Pairs received, since the first batch was handed out.
    pub arrivals: Option<Meter>,
    pub last_used: Instant,
}

impl LiveTest {
    pub fn new(submitted: Submitted, now: Instant) -> Self {
        Self {
            ledger: Ledger::new(&submitted.spec, submitted.openings, 0),
            generated_openings: HashSet::new(),
            submitted,
            progress: Progress::default(),
            leases: Leases::new(),
            speeds: Speeds::default(),
            audits: Audits::default(),
            seats: HashMap::new(),
            entrusted: HashSet::new(),
            failures: Vec::new(),
            resumed_at: 0,
            followers: 0,
            usage: Meter::new(USAGE_MEMORY, now),
            arrivals: None,
            last_used: now,
        }
    }

    /// Leases start their time afresh, since workers could not report while nobody was listening.
    pub fn restore(saved: Saved, policy: &Policy, now: Instant) -> Self {
        let mut test = Self::new(saved.submitted, now);
        test.ledger = Ledger::new(
            test.spec(),
            test.submitted.openings,
            saved.horizon.by_arrival,
        );
        test.ledger.caveats = saved.progress.caveats;
        test.progress = saved.progress;
        for (worker, contribution) in saved.contributions {
            *test.ledger.contribution_mut(worker) = contribution;
        }
        test.generated_openings = saved.generated_openings;
        for entry in saved.pairs {
            test.ledger.append(entry);
            test.leases.mark_stored(entry.index);
        }
        test.ledger.rewind();
        test.ledger.restore_horizon(saved.horizon.pairs);

        let patience = policy.patience(guess_pair_time(&test.spec().setup, 1.0));
        for lease in saved.leases {
            test.leases.restore(lease, now, patience, None);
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
        match self.seats.get(&worker)? {
            Seat::Ready(pace) => Some(*pace),
            Seat::Preparing { .. } | Seat::Returned => None,
        }
    }

    /// Whether the worker has failed at this test or been excluded from it, or none may have it yet.
    pub fn bars(&self, worker: WorkerId) -> bool {
        self.progress.awaits_approval
            || self.ledger.standing(worker) == Standing::Excluded
            || self.failures.iter().any(|&(failed, _)| failed == worker)
    }

    pub fn note_batch(&mut self, now: Instant) {
        self.arrivals
            .get_or_insert_with(|| Meter::new(RATE_MEMORY, now));
    }

    pub fn pairs_per_second(&self, now: Instant) -> f64 {
        self.arrivals.map_or(0.0, |meter| meter.rate(now))
    }

    /// Sends a worker away, and frees its pairs for others.
    pub fn dismiss(&mut self, worker: WorkerId, effects: &mut Effects) {
        self.seats.remove(&worker);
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
        self.resumed_at = self.ledger.order.end();
        let state = if self.progress.awaits_approval {
            State::Pending
        } else {
            State::Running
        };
        self.set_state(state, None, effects);
        if let Some(conclusion) = self.ledger.conclusion() {
            self.conclude(conclusion, effects);
        } else if self.ledger.total().pairs() == 0 && self.ledger.waiting() == 0 {
            // No game rests on the first worker's bench, which may have been the wrong one.
            self.progress.bench = None;
        }
        self.save_all(effects);
    }

    /// Computes the result again from the first pair, as if the excluded workers had never played.
    pub fn recount(&mut self, effects: &mut Effects) {
        let state = self.progress.state;
        let end = if state.is_interrupted() || state.is_active() || self.race().is_some() {
            self.ledger.horizon().pairs
        } else {
            usize::MAX
        };
        self.ledger.rewind();
        match self.ledger.count_until(end) {
            Some(conclusion) => self.conclude(conclusion, effects),
            None if state.is_interrupted() || state.is_active() => {}
            None => self.reopen(effects),
        }
        self.save_all(effects);
    }

    pub fn conclude(&mut self, conclusion: Conclusion, effects: &mut Effects) {
        if let Some(failure) = conduct::spoiled_result(&self.ledger.total()) {
            return self.fail(failure, effects);
        }
        let state = match conclusion {
            Conclusion::Verdict(Verdict::Passed) => State::Passed,
            Conclusion::Verdict(Verdict::Failed) => State::Failed,
            Conclusion::Finished => State::Finished,
            _ => State::Inconclusive,
        };
        self.set_state(state, self.shortfall(conclusion), effects);
    }

    /// Why a test that ends in this way has not reached its goal.
    fn shortfall(&self, conclusion: Conclusion) -> Option<String> {
        let reason = match conclusion {
            Conclusion::Verdict(_) | Conclusion::Finished => return None,
            Conclusion::Capped if self.spec().goal.sprt().is_some() => {
                "the cap on games was reached before either bound"
            }
            Conclusion::Capped => "the cap on games was reached before the precision",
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
            effects
                .notices
                .extend(self.seats.drain().map(|(worker, _)| (worker, cancel)));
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
        (self.progress.tally, self.progress.caveats) = (self.ledger.total(), self.ledger.caveats);
        let row = (self.progress.clone(), self.ledger.horizon());
        effects.changes.progress.insert(self.id(), row);
        if let Some(checkpoints) = self.ledger.trail.take_change() {
            effects.changes.trails.insert(self.id(), checkpoints);
        }
        if let Some(tuner) = &mut self.ledger.tuner {
            let (tunes, id) = (&mut effects.changes.tunes, self.submitted.id);
            tunes.insert(id, tuner.save(tunes.get(&id)));
        }
    }

    pub fn save_contribution(&self, worker: WorkerId, effects: &mut Effects) {
        if let Some(&contribution) = self.ledger.contribution(worker) {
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
        for (worker, _) in self.ledger.contributions() {
            self.save_contribution(worker, effects);
        }
    }
}
