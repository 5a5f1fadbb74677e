//! What the database would hold, made from the board's changes alone.

use std::collections::BTreeMap;

use elomill_proto::{LeaseId, TestId, WorkerId};

use crate::Progress;
use crate::board::{Changes, Contribution, Entry, Lease, Saved, Submitted};

/// The rows of one test.
#[derive(Clone, Debug)]
pub struct Rows {
    pub submitted: Submitted,
    pub progress: Progress,
    pub horizon: usize,
    /// With their indices, in the order of arrival.
    pub pairs: Vec<(u64, Entry)>,
    pub contributions: BTreeMap<WorkerId, Contribution>,
    pub leases: BTreeMap<LeaseId, Lease>,
    pub events: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Disk(pub BTreeMap<TestId, Rows>);

impl Disk {
    pub fn write(&mut self, changes: Changes) {
        for submitted in changes.new_tests {
            self.0.insert(submitted.id, Rows::new(submitted));
        }
        for (test, (progress, horizon)) in changes.progress {
            let rows = self.rows(test);
            (rows.progress, rows.horizon) = (progress, horizon);
        }
        for stored in changes.pairs {
            let (worker, score) = (stored.worker, stored.pair.score);
            let pairs = &mut self.rows(stored.test).pairs;
            assert_eq!(stored.arrival, pairs.len());
            pairs.push((stored.index, Entry { worker, score }));
        }
        for ((test, worker), contribution) in changes.contributions {
            self.rows(test).contributions.insert(worker, contribution);
        }
        for ((test, id), lease) in changes.leases {
            let leases = &mut self.rows(test).leases;
            leases.remove(&id);
            leases.extend(lease.map(|lease| (id, lease)));
        }
        for (test, _, text) in changes.events {
            self.rows(test).events.push(text);
        }
    }

    fn rows(&mut self, test: TestId) -> &mut Rows {
        self.0.get_mut(&test).unwrap()
    }
}

impl Rows {
    fn new(submitted: Submitted) -> Self {
        Self {
            submitted,
            progress: Progress::default(),
            horizon: 0,
            pairs: Vec::new(),
            contributions: BTreeMap::new(),
            leases: BTreeMap::new(),
            events: Vec::new(),
        }
    }

    pub fn saved(&self) -> Saved {
        let rows = self.clone();
        Saved {
            submitted: rows.submitted,
            progress: rows.progress,
            horizon: rows.horizon,
            pairs: rows.pairs,
            contributions: rows.contributions.into_iter().collect(),
            leases: rows.leases.into_values().collect(),
        }
    }

    pub fn has_logged(&self, text: &str) -> bool {
        self.events.iter().any(|event| event.contains(text))
    }
}
