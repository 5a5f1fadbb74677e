//! A test's pairs, and the result that follows from them.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::num::NonZeroU64;

use elomill_model::{AuditRecord, Caveats, Conclusion, FrozenSpec, Goal, Standing, Tally};
use elomill_proto::WorkerId;
use elomill_stats::{Sprt, tuning::TrialResult};

use super::checkpoints::Checkpoints;
use super::order::{CountingOrder, Cursor, PairResult};
use super::tune_path::TunePath;

/// From this many on, more repeats than counted pairs show that `genfens` has run dry.
const REPEATS_TO_GIVE_UP: u64 = 100;

/// One worker's share of a test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Contribution {
    /// Its pairs up to the cursor, whether or not they are excluded.
    pub tally: Tally,
    pub standing: Standing,
    pub nps: Option<NonZeroU64>,
    pub audits: AuditRecord,
}

/// The pairs before the cursor count, unless their worker is excluded. Those after it wait for
/// their turn, or are only kept if the test has ended.
#[derive(Debug)]
pub(super) struct Results {
    pub goal: Goal,
    /// The number of different pairs that exist, if repeating an opening repeats its games.
    distinct_pairs: Option<u64>,
    pub order: CountingOrder,
    cursor: usize,
    total: Tally,
    /// Of `total`. It is cached because it takes root-finding, and a race needs it on each request
    /// for work.
    llr: OnceCell<f64>,
    repeats: u64,
    /// Of the counted pairs.
    fingerprints: HashSet<i64>,
    pub caveats: Caveats,
    pub checkpoints: Checkpoints,
    pub tune: Option<TunePath>,
    contributions: HashMap<WorkerId, Contribution>,
}

impl Results {
    /// The first `by_arrival` pairs count in the order of their arrival.
    pub fn new(spec: &FrozenSpec, openings: u64, by_arrival: usize) -> Self {
        Self {
            goal: spec.goal.clone(),
            distinct_pairs: spec.distinct_pairs(openings),
            repeats: 0,
            tune: TunePath::new(spec),
            // Self-play counts by arrival: it has no verdict that this could bias, and a tune
            // should use each result at once.
            order: CountingOrder::new(if spec.goal.compares() {
                by_arrival
            } else {
                usize::MAX
            }),
            fingerprints: HashSet::new(),
            caveats: Caveats::default(),
            cursor: 0,
            total: Tally::default(),
            llr: OnceCell::new(),
            checkpoints: Checkpoints::new(),
            contributions: HashMap::new(),
        }
    }

    pub fn total(&self) -> Tally {
        self.total
    }

    /// Zero unless the test is an SPRT.
    pub fn llr(&self) -> f64 {
        let compute = |sprt: Sprt| sprt.llr(self.total.pentanomial);
        *self
            .llr
            .get_or_init(|| self.goal.sprt().map_or(0.0, compute))
    }

    pub fn cursor(&self) -> Cursor {
        self.order.cursor(self.cursor)
    }

    /// The pairs that are stored, but whose turn to count has not come.
    pub fn waiting(&self) -> usize {
        self.order.len() - self.cursor
    }

    pub fn contributions(&self) -> impl Iterator<Item = (WorkerId, &Contribution)> {
        self.contributions
            .iter()
            .map(|(&worker, contribution)| (worker, contribution))
    }

    pub fn contribution(&self, worker: WorkerId) -> Option<&Contribution> {
        self.contributions.get(&worker)
    }

    /// After a change of standing to or from `Excluded`, the caller must [`Self::rewind`].
    pub fn contribution_mut(&mut self, worker: WorkerId) -> &mut Contribution {
        self.contributions.entry(worker).or_default()
    }

    pub fn standing(&self, worker: WorkerId) -> Standing {
        self.contribution(worker)
            .map(|found| found.standing)
            .unwrap_or_default()
    }

    /// The end of the pair indices that the test needs. Excluded pairs and repeats are made up for.
    pub fn index_limit(&self) -> u64 {
        let excluded = self.cursor as u64 - self.total.pairs();
        let wanted = self
            .goal
            .max_pairs()
            .map_or(u64::MAX, |pairs| pairs.get() + excluded);
        let settled = (self.tune.as_ref()).map_or(u64::MAX, |it| it.tuner.index_limit());
        wanted
            .min(settled)
            .min(self.distinct_pairs.unwrap_or(u64::MAX))
    }

    /// Keeps a pair without counting it, and returns its place in the order of arrival.
    pub fn append(&mut self, entry: PairResult, first_missing: u64) -> usize {
        self.contribution_mut(entry.worker);
        self.order.push(entry, first_missing);
        self.order.len() - 1
    }

    /// Forgets all counts, so that they can be made again from the first pair.
    pub fn rewind(&mut self) {
        self.cursor = 0;
        self.total = Tally::default();
        self.llr.take();
        self.repeats = 0;
        self.fingerprints.clear();
        self.caveats.positions = None;
        (self.caveats.repeated_pairs, self.caveats.time_scales) = (0, None);
        self.checkpoints = Checkpoints::new();
        if let Some(tune) = &mut self.tune {
            tune.rewind();
        }
        for contribution in self.contributions.values_mut() {
            contribution.tally = Tally::default();
        }
    }

    /// Counts one pair after another, up to the cursor `end` or the first that concludes the test.
    pub fn count_until(&mut self, end: usize) -> Option<Conclusion> {
        while self.cursor < end && self.count_next().is_some() {
            if let Some(conclusion) = self.conclusion() {
                return Some(conclusion);
            }
        }
        None
    }

    /// Moves the cursor to where it was stored, with no need to test each pair again.
    pub fn restore_cursor(&mut self, cursor: usize) {
        while self.cursor < cursor && self.count_next().is_some() {}
    }

    pub fn conclusion(&self) -> Option<Conclusion> {
        let (counts, pairs) = (self.total.pentanomial, self.total.pairs());
        if let Some(conclusion) = self.goal.conclusion(counts) {
            Some(conclusion)
        } else if self
            .distinct_pairs
            .is_some_and(|pairs| self.cursor as u64 >= pairs)
        {
            Some(Conclusion::BookUsedUp)
        } else {
            (self.repeats > pairs.max(REPEATS_TO_GIVE_UP)).then_some(Conclusion::OpeningsRepeat)
        }
    }

    /// Moves the cursor past the pair whose turn it is, if that is stored, and returns it.
    pub fn count_next(&mut self) -> Option<PairResult> {
        let entry = *self.order.settled.get(self.cursor)?;
        self.cursor += 1;
        let contribution = self.contributions.entry(entry.worker).or_default();
        let is_excluded = contribution.standing == Standing::Excluded;
        if entry.is_repeat {
            self.repeats += u64::from(!is_excluded);
        } else {
            contribution.tally.record(entry.score);
            if !is_excluded {
                self.add_to_total(entry);
            }
        }
        if let Some(tune) = &mut self.tune {
            tune.count(TrialResult {
                index: entry.index,
                net_wins: entry.score.net_wins(),
                is_excluded,
            });
        }
        Some(entry)
    }

    fn add_to_total(&mut self, entry: PairResult) {
        let before = if self.total.pairs() == 0 {
            Some(0)
        } else {
            self.caveats.positions
        };
        self.caveats.positions = before
            .zip(entry.positions)
            .map(|(sum, own)| sum + u64::from(own));
        self.total.record(entry.score);
        self.llr.take();
        self.checkpoints.note(self.total.pentanomial);
        if let Some(scale) = entry.time_scale {
            self.caveats.note_time_scale(scale);
        }
        // Games that a fault cut short are left out, since they can be identical even if the
        // engines vary.
        if self.goal.compares() && !entry.score.has_fault() {
            let is_known = |moves| !self.fingerprints.insert(moves);
            self.caveats.repeated_pairs += u64::from(entry.fingerprint.is_some_and(is_known));
        }
    }
}
