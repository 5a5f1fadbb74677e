//! What the database would hold, made from the board's changes alone.

use std::collections::{BTreeMap, HashSet};

use elomill_model::{Progress, Waypoint};
use elomill_proto::{LeaseId, TestId, WorkerId};

use crate::board::{Changes, Contribution, Entry, Horizon, Lease, Saved, Submitted};

/// The rows of one test.
#[derive(Clone, Debug)]
pub struct Rows {
    pub submitted: Submitted,
    pub progress: Progress,
    pub horizon: Horizon,
    /// In the order of arrival.
    pub pairs: Vec<Entry>,
    pub generated_openings: HashSet<u64>,
    pub waypoints: Vec<Waypoint>,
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
            let rows = self.rows(stored.test);
            assert_eq!(stored.arrival, rows.pairs.len());
            rows.pairs.push(stored.entry);
            rows.generated_openings
                .extend(stored.pair.openings.iter().flatten());
        }
        for (test, change) in changes.tunes {
            let waypoints = &mut self.rows(test).waypoints;
            waypoints.truncate(change.first_step);
            waypoints.extend(change.waypoints);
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
            horizon: Horizon::default(),
            pairs: Vec::new(),
            generated_openings: HashSet::new(),
            waypoints: Vec::new(),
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
            generated_openings: rows.generated_openings,
            contributions: rows.contributions.into_iter().collect(),
            leases: rows.leases.into_values().collect(),
        }
    }

    pub fn has_logged(&self, text: &str) -> bool {
        self.events.iter().any(|event| event.contains(text))
    }
}
