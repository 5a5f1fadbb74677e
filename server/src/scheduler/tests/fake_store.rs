//! What the database would hold, made from the scheduler's changes alone.

use std::collections::{BTreeMap, HashSet};

use elomill_model::{Progress, Waypoint};
use elomill_proto::{LeaseId, TestId, WorkerId};

use crate::scheduler::{
    Changes, Contribution, Cursor, Lease, PairResult, SavedTest, SubmittedTest,
};

/// The rows of one test.
#[derive(Clone, Debug)]
pub struct Rows {
    pub submitted: SubmittedTest,
    pub progress: Progress,
    pub cursor: Cursor,
    /// In the order of arrival.
    pub pairs: Vec<PairResult>,
    pub generated_openings: HashSet<u64>,
    pub waypoints: Vec<Waypoint>,
    pub contributions: BTreeMap<WorkerId, Contribution>,
    pub leases: BTreeMap<LeaseId, Lease>,
    pub events: Vec<String>,
}

#[derive(Debug, Default)]
pub struct FakeStore(pub BTreeMap<TestId, Rows>);

impl FakeStore {
    pub fn write(&mut self, changes: Changes) {
        for submitted in changes.new_tests {
            self.0.insert(submitted.id, Rows::new(submitted));
        }
        for (test, (progress, cursor)) in changes.progress {
            let rows = self.rows(test);
            (rows.progress, rows.cursor) = (progress, cursor);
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
    fn new(submitted: SubmittedTest) -> Self {
        Self {
            submitted,
            progress: Progress::default(),
            cursor: Cursor::default(),
            pairs: Vec::new(),
            generated_openings: HashSet::new(),
            waypoints: Vec::new(),
            contributions: BTreeMap::new(),
            leases: BTreeMap::new(),
            events: Vec::new(),
        }
    }

    pub fn saved(&self) -> SavedTest {
        let rows = self.clone();
        SavedTest {
            submitted: rows.submitted,
            progress: rows.progress,
            cursor: rows.cursor,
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
