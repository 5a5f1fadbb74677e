//! A test's pairs in the order of their arrival, and the result that follows from them.

use std::collections::HashMap;
use std::num::NonZeroU64;

use elomill_proto::WorkerId;
use elomill_stats::Verdict;

use super::trail::Trail;
use crate::tally::PairScore;
use crate::{AuditRecord, Goal, Standing, Tally};

/// A stored pair.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub worker: WorkerId,
    pub score: PairScore,
}

/// One worker's share of a test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Contribution {
    /// Its pairs up to the ledger's horizon, whether or not they are excluded.
    pub tally: Tally,
    pub standing: Standing,
    pub nps: Option<NonZeroU64>,
    pub audits: AuditRecord,
}

/// Why no more pairs are needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Conclusion {
    Verdict(Verdict),
    AllPairsPlayed,
    BookUsedUp,
}

/// The pairs before the horizon count, unless their worker is excluded. Those after it arrived
/// once the test had ended, and are only kept.
#[derive(Debug)]
pub(super) struct Ledger {
    goal: Goal,
    /// The number of different pairs that exist, if repeating an opening repeats its games.
    distinct_pairs: Option<u64>,
    entries: Vec<Entry>,
    horizon: usize,
    total: Tally,
    pub trail: Trail,
    contributions: HashMap<WorkerId, Contribution>,
}

impl Ledger {
    pub fn new(goal: Goal, distinct_pairs: Option<u64>) -> Self {
        Self {
            goal,
            distinct_pairs,
            entries: Vec::new(),
            horizon: 0,
            total: Tally::default(),
            trail: Trail::new(),
            contributions: HashMap::new(),
        }
    }

    pub fn total(&self) -> Tally {
        self.total
    }

    pub fn horizon(&self) -> usize {
        self.horizon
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

    /// The end of the pair indices that the test needs. Excluded pairs are made up for.
    pub fn index_limit(&self) -> u64 {
        let excluded = self.horizon as u64 - self.total.pairs();
        let wanted = self
            .goal
            .max_pairs()
            .map_or(u64::MAX, |pairs| pairs.get() + excluded);
        wanted.min(self.distinct_pairs.unwrap_or(u64::MAX))
    }

    /// Keeps a pair without counting it, and returns its place in the order of arrival.
    pub fn append(&mut self, entry: Entry) -> usize {
        self.entries.push(entry);
        self.entries.len() - 1
    }

    /// Forgets all counts, so that they can be made again from the first pair.
    pub fn rewind(&mut self) {
        self.horizon = 0;
        self.total = Tally::default();
        self.trail = Trail::new();
        for contribution in self.contributions.values_mut() {
            contribution.tally = Tally::default();
        }
    }

    /// Counts one pair after another, and stops at the first that concludes the test.
    pub fn count_on(&mut self) -> Option<Conclusion> {
        self.count_until(self.entries.len())
    }

    /// Like [`Self::count_on`], but moves the horizon no further than `end`.
    pub fn count_until(&mut self, end: usize) -> Option<Conclusion> {
        while self.horizon < end.min(self.entries.len()) {
            self.count_next();
            if let Some(conclusion) = self.conclusion() {
                return Some(conclusion);
            }
        }
        None
    }

    /// Moves the horizon to where it was stored, with no need to test each pair again.
    pub fn restore_horizon(&mut self, horizon: usize) {
        while self.horizon < horizon.min(self.entries.len()) {
            self.count_next();
        }
    }

    pub fn conclusion(&self) -> Option<Conclusion> {
        let verdict = self
            .goal
            .sprt()
            .and_then(|sprt| sprt.verdict(self.total.pentanomial));
        if let Some(verdict) = verdict {
            Some(Conclusion::Verdict(verdict))
        } else if self
            .goal
            .max_pairs()
            .is_some_and(|pairs| self.total.pairs() >= pairs.get())
        {
            Some(Conclusion::AllPairsPlayed)
        } else if self
            .distinct_pairs
            .is_some_and(|pairs| self.horizon as u64 >= pairs)
        {
            Some(Conclusion::BookUsedUp)
        } else {
            None
        }
    }

    fn count_next(&mut self) {
        let Entry { worker, score } = self.entries[self.horizon];
        self.horizon += 1;
        let contribution = self.contributions.entry(worker).or_default();
        contribution.tally.record(score);
        if contribution.standing != Standing::Excluded {
            self.total.record(score);
            self.trail.note(self.total.pentanomial);
        }
    }
}
