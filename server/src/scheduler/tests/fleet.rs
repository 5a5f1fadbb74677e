//! Honest workers that ask, build, play and report by themselves as time passes.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use elomill_proto::{TestId, WorkerId};

use super::samples::{LEVEL, NODES, NPS, bench, machine};
use super::simulation::{Batch, Simulation};
use crate::scheduler::Assignment;

const STEP: Duration = Duration::from_millis(500);
const BUILD_TIME: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Fleet {
    members: Vec<Member>,
    /// The seconds of play that each test has had since the last [`Self::shares`] began.
    played: BTreeMap<TestId, f64>,
    pub builds: usize,
}

/// A worker of one core, which like a real one asks for a batch when it starts its last pair.
struct Member {
    id: WorkerId,
    pair_time: Duration,
    batches: VecDeque<Batch>,
    pair_ends: Option<Instant>,
    building: Option<TestId>,
    asks_at: Instant,
}

impl Fleet {
    /// Adds workers on which a pair takes so many seconds.
    pub fn with(mut self, sim: &mut Simulation, workers: usize, pair_seconds: u64) -> Self {
        self.members.extend((0..workers).map(|_| Member {
            id: sim.join(machine(1)),
            pair_time: Duration::from_secs(pair_seconds),
            batches: VecDeque::new(),
            pair_ends: None,
            building: None,
            asks_at: sim.now,
        }));
        self
    }

    /// Runs for a time, and gives the part of its play that went to each of the tests.
    pub fn shares<const N: usize>(
        &mut self,
        sim: &mut Simulation,
        minutes: u64,
        tests: [TestId; N],
    ) -> [f64; N] {
        self.played.clear();
        let end = sim.now + Duration::from_mins(minutes);
        while sim.now < end {
            self.step(sim);
        }
        let total: f64 = self.played.values().sum();
        tests.map(|test| self.played.get(&test).unwrap_or(&0.0) / total)
    }

    /// Runs until the test has ended, and says how long that took.
    pub fn finish(&mut self, sim: &mut Simulation, test: TestId) -> Duration {
        let start = sim.now;
        while sim.state(test).is_active() {
            assert!(sim.now - start < Duration::from_hours(10), "it never ends");
            self.step(sim);
        }
        sim.now - start
    }

    fn step(&mut self, sim: &mut Simulation) {
        sim.pass(STEP);
        for member in &mut self.members {
            if let Some(test) = member.play(sim) {
                *self.played.entry(test).or_default() += member.pair_time.as_secs_f64();
            }
            if member.is_hungry() && sim.now >= member.asks_at {
                member.ask(sim);
                self.builds += usize::from(member.building.is_some());
            }
        }
    }
}

impl Member {
    /// Reports the pair in play if it is over, and returns its test.
    fn play(&mut self, sim: &mut Simulation) -> Option<TestId> {
        let batch = self.batches.front_mut()?;
        if sim.now < *self.pair_ends.get_or_insert(sim.now + self.pair_time) {
            return None;
        }
        let (test, index) = (batch.test, batch.pairs.next()?);
        sim.report_taking(self.pair_time, batch, index, LEVEL);
        self.batches.retain(|batch| !batch.pairs.is_empty());
        self.pair_ends = self.batches.front().map(|_| sim.now + self.pair_time);
        Some(test)
    }

    fn is_hungry(&self) -> bool {
        let left = self.batches.iter().flat_map(|batch| batch.pairs.clone());
        left.count() <= 1
    }

    fn ask(&mut self, sim: &mut Simulation) {
        if let Some(test) = self.building.take() {
            sim.scheduler.ready(self.id, test, bench(NODES, NPS));
        }
        let held: Vec<_> = self.batches.iter().map(|batch| batch.lease).collect();
        match sim.ask(self.id, &held) {
            Assignment::Prepare { test, .. } => {
                (self.building, self.asks_at) = (Some(test), sim.now + BUILD_TIME);
            }
            Assignment::Idle { retry, .. } => self.asks_at = sim.now + retry,
            batch @ Assignment::Batch { .. } => self.batches.extend(Batch::of(self.id, &batch)),
        }
    }
}
