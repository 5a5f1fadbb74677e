//! The connected workers, for pages that list them.

use std::time::Instant;

use elomill_proto::WorkerId;

use super::Scheduler;
use crate::{Fleet, Given, Playing, WorkerProfile};

impl Scheduler {
    pub fn fleet(&self, now: Instant) -> Fleet {
        let load = self.load_figures();
        let played = self
            .tests
            .values()
            .filter(|test| test.leases.holders().next().is_some());
        Fleet {
            workers: load.workers,
            idle_workers: load.idle_workers,
            cores: load.cores,
            active_tests: load.active_tests,
            behind: false,
            games_per_second: played.fold(0.0, |sum, test| sum + 2.0 * test.pairs_per_second(now)),
        }
    }

    /// In no order.
    pub fn online_ids(&self) -> Vec<WorkerId> {
        self.workers.keys().copied().collect()
    }

    /// All but what the worker has given, which only the database knows.
    pub fn profile(&self, id: WorkerId) -> Option<WorkerProfile> {
        let online = self.workers.get(&id)?;
        Some(WorkerProfile {
            worker: self.online_worker(id, online),
            platform: online.record.machine.platform.clone(),
            playing: self.playing(id),
            given: Given::default(),
        })
    }

    fn playing(&self, worker: WorkerId) -> Option<Playing> {
        self.tests.values().find_map(|test| {
            let pace = test.pace(worker)?;
            test.leases.is_holder(worker).then(|| Playing {
                test: test.id(),
                name: test.spec().name.clone(),
                nps: test.results.contribution(worker).and_then(|own| own.nps),
                games_per_second: pace.games_per_second(),
            })
        })
    }
}
