//! The order in which a test's pairs count.
//!
//! It is that of their indices. Short games arrive first, and a game's length goes with its
//! result, so the order of arrival would hand a test a biased sample.

use std::collections::BTreeMap;

use elomill_model::{PairScore, TimeScale};
use elomill_proto::WorkerId;

/// A stored pair.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PairResult {
    pub index: u64,
    pub worker: WorkerId,
    pub score: PairScore,
    /// It starts from a generated opening that was used before, so it never counts.
    pub is_repeat: bool,
    /// The start of the hash of its moves. Release 0.1.0 stored neither this nor the scale.
    pub fingerprint: Option<i64>,
    /// The factor on its clocks, if it had any.
    pub time_scale: Option<TimeScale>,
    /// In data generation, the positions that the default filter takes from it.
    pub positions: Option<u32>,
}

/// Which of a test's stored pairs have been counted, or passed over as excluded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cursor {
    /// How many.
    pub pairs: usize,
    /// So many pairs count in the order of their arrival, before any counts by its index: those
    /// that release 0.1.0 stored, and all of a tune or of data generation.
    pub by_arrival: usize,
    /// Of the other pairs, those with a lower index.
    pub index: u64,
}

/// A test's stored pairs.
#[derive(Debug, Default)]
pub(super) struct CountingOrder {
    /// Those whose place in the order is settled.
    pub settled: Vec<PairResult>,
    /// Those that wait for an earlier one, by their indices.
    waiting: BTreeMap<u64, PairResult>,
    by_arrival: usize,
}

impl CountingOrder {
    pub fn new(by_arrival: usize) -> Self {
        Self {
            by_arrival,
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.settled.len() + self.waiting.len()
    }

    /// Whether the next pair to arrive counts by its index.
    pub fn is_by_index(&self) -> bool {
        self.len() >= self.by_arrival
    }

    /// One more than the highest index that waits for an earlier pair.
    pub fn end_of_waiting(&self) -> Option<u64> {
        self.waiting.last_key_value().map(|(index, _)| index + 1)
    }

    /// `first_missing` is the lowest index that is not stored, now that this pair is.
    pub fn push(&mut self, entry: PairResult, first_missing: u64) {
        if self.is_by_index() {
            self.waiting.insert(entry.index, entry);
        } else {
            self.settled.push(entry);
        }
        while let Some(next) = self
            .waiting
            .first_entry()
            .filter(|it| *it.key() < first_missing)
        {
            self.settled.push(next.remove());
        }
    }

    /// The cursor after so many settled pairs.
    pub fn cursor(&self, pairs: usize) -> Cursor {
        let by_index = self.settled.get(self.by_arrival..pairs);
        Cursor {
            pairs,
            by_arrival: self.by_arrival,
            index: by_index.and_then(<[_]>::last).map_or(0, |it| it.index + 1),
        }
    }
}
