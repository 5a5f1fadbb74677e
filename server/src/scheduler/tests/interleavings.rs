//! Whatever happens, in whatever order, the stored pairs alone give the result.

use std::collections::BTreeSet;
use std::time::Duration;

use elomill_model::{Goal, PairScore, Standing, State, Tally};
use elomill_proto::{FailureKind, TestId, WorkerId};
use elomill_stats::Verdict;
use fastrand::Rng;

use super::fake_store::Rows;
use super::samples::{LEVEL, LOST, LOST_ON_TIME, WON, failure, games, machine, sprt, with_limit};
use super::simulation::{Batch, Simulation};
use crate::scheduler::Admission;

const SEEDS: u64 = 100;
const STEPS: usize = 400;
const BOOK: u64 = 25;

struct Run {
    sim: Simulation,
    rng: Rng,
    tests: [TestId; 3],
    workers: [WorkerId; 4],
    online: BTreeSet<WorkerId>,
    /// Every batch that has reached its worker, which may report it at any later time.
    batches: Vec<Batch>,
    /// The pairs that were taken or called duplicates, which their workers then throw away.
    acknowledged: BTreeSet<(TestId, u64)>,
}

impl Run {
    fn new(seed: u64) -> Self {
        let mut sim = Simulation::new();
        let specs = [
            ("a", sprt()),
            ("a", games(30)),
            ("b", with_limit(sprt(), "N=1000")),
        ];
        let tests = specs.map(|(author, spec)| sim.submit_with_book(author, spec, BOOK));
        let workers = [1, 1, 3, 8].map(|cores| sim.join(machine(cores)));
        Self {
            sim,
            rng: Rng::with_seed(seed),
            tests,
            workers,
            online: workers.into(),
            batches: Vec::new(),
            acknowledged: BTreeSet::new(),
        }
    }

    fn step(&mut self) {
        let worker = self.rng.choice(self.workers).unwrap();
        let test = self.rng.choice(self.tests).unwrap();
        let scheduler = &mut self.sim.scheduler;
        match self.rng.u8(..100) {
            0..25 => self.ask(worker),
            25..76 => self.report(),
            76..82 => self.sim.pass(Duration::from_secs(self.rng.u64(..90))),
            82..84 => {
                scheduler.disconnect(worker);
                self.online.remove(&worker);
            }
            84..86 => scheduler.leave(worker),
            86..88 => {
                self.sim.restart();
                self.online.clear();
            }
            88..90 => scheduler.stop(test, "author").unwrap(),
            90..95 => scheduler.resume(test, "author").unwrap(),
            95..98 => _ = scheduler.set_excluded(test, worker, self.rng.bool(), "admin"),
            98 => scheduler.decline(worker, test, failure(FailureKind::Build)),
            _ => scheduler.exclude_for_invalid_game(worker, test, "an illegal move"),
        }
    }

    /// The worker has forgotten some of its leases, and the reply may be lost.
    fn ask(&mut self, worker: WorkerId) {
        if self.online.insert(worker) {
            self.sim.rejoin(worker, &self.tests[..self.rng.usize(..=3)]);
        }
        let own = self.batches.iter().filter(|batch| batch.worker == worker);
        let kept = own.rev().take(self.rng.usize(..4));
        let held: Vec<_> = kept.map(|batch| batch.lease).collect();
        let batch = self.sim.work(worker, &held).ok();
        self.batches.extend(batch.filter(|_| self.rng.u8(..5) > 0));
    }

    /// Any pair of a recent batch, whether it is new, resent or late.
    fn report(&mut self) {
        let recent = &self.batches[self.batches.len().saturating_sub(8)..];
        let Some(batch) = self.rng.choice(recent) else {
            return;
        };
        let index = self.rng.u64(batch.pairs.clone());
        let scores: &[PairScore] = match batch.worker.0 {
            1 => &[LOST, LOST, LEVEL],
            2 => &[LOST_ON_TIME, LOST_ON_TIME, LEVEL],
            _ => &[WON, WON, WON, LEVEL],
        };
        let score = *self.rng.choice(scores).unwrap();
        if self.sim.report(batch, index, score) != Admission::NotLeased {
            self.acknowledged.insert((batch.test, index));
        }
    }

    fn check(&mut self) {
        for test in self.tests {
            let rows = self.sim.rows(test);
            let stored: BTreeSet<_> = rows.pairs.iter().map(|entry| entry.index).collect();
            assert_eq!(stored.len(), rows.pairs.len(), "a pair is stored twice");
            let acknowledged = self.acknowledged.range((test, 0)..(test, u64::MAX));
            assert!(acknowledged.map(|(_, index)| index).eq(&stored));

            let live = rows.leases.values().filter(|lease| !lease.lapsed);
            let mut lent = BTreeSet::new();
            for index in live.flat_map(|lease| lease.pairs.clone()) {
                assert!(lent.insert(index), "pair {index} is in two leases");
            }
            let counted = (rows.pairs.iter()).filter(|entry| entry.index < rows.cursor.index);
            let mut tally = Tally::default();
            for entry in counted.filter(|entry| !is_excluded(rows, entry.worker)) {
                tally.record(entry.score);
            }
            assert_eq!(rows.progress.tally, tally);
        }
    }

    fn check_verdicts(&mut self) {
        for test in self.tests {
            let rows = self.sim.rows(test);
            if !rows.progress.state.is_interrupted() {
                let state = Some(rows.progress.state).filter(|state| !state.is_active());
                assert_eq!((state, rows.progress.tally), replay(rows));
            }
        }
    }

    /// All the others fall silent, with whatever they hold, and one new worker plays on.
    fn finish_with_one_honest_worker(&mut self) {
        let [honest] = self.sim.workers();
        for test in self.tests {
            self.sim.scheduler.resume(test, "author").unwrap();
        }
        let mut waited = 0;
        while self
            .tests
            .into_iter()
            .any(|test| self.sim.state(test).is_active())
        {
            if let Ok(batch) = self.sim.work(honest, &[]) {
                for index in batch.pairs.clone() {
                    assert_eq!(self.sim.report(&batch, index, WON), Admission::New);
                    self.acknowledged.insert((batch.test, index));
                }
            }
            // The pairs that the others hold must be taken back before later ones can count.
            self.sim.pass(Duration::from_secs(10));
            waited += 1;
            assert!(waited < 200, "a test never ends");
        }
    }
}

fn is_excluded(rows: &Rows, worker: WorkerId) -> bool {
    let own = rows.contributions.get(&worker);
    own.is_some_and(|own| own.standing == Standing::Excluded)
}

/// The end, if any, and the tally that follow from the stored pairs, without the scheduler's help.
fn replay(rows: &Rows) -> (Option<State>, Tally) {
    let spec = &rows.submitted.spec;
    let mut tally = Tally::default();
    let stored = |index| rows.pairs.iter().find(|entry| entry.index == index);
    for (openings_used, entry) in (1..).zip((0..).map_while(stored)) {
        if !is_excluded(rows, entry.worker) {
            tally.record(entry.score);
        }
        let end = match spec.goal {
            Goal::Games { pairs } => (tally.pairs() == pairs.get()).then_some(State::Finished),
            Goal::Sprt { sprt, .. } => match sprt.verdict(tally.pentanomial) {
                Some(Verdict::Passed) => Some(State::Passed),
                Some(Verdict::Failed) => Some(State::Failed),
                None => (spec.setup.is_deterministic() && openings_used == BOOK)
                    .then_some(State::Inconclusive),
            },
            _ => unreachable!(),
        };
        if end.is_some() {
            return (end, tally);
        }
    }
    (None, tally)
}

#[test]
fn each_pair_counts_once_and_every_test_ends_as_its_pairs_say() {
    let mut ends = BTreeSet::new();
    for seed in 0..SEEDS {
        println!("seed {seed}");
        let mut run = Run::new(seed);
        for step in 0..STEPS {
            run.step();
            run.check();
            if step % 20 == 0 {
                run.check_verdicts();
            }
        }
        run.finish_with_one_honest_worker();
        run.check();
        run.check_verdicts();
        ends.extend(run.tests.map(|test| run.sim.state(test).to_string()));
    }
    for end in ["passed", "finished", "inconclusive"] {
        assert!(ends.contains(end), "no run was {end}");
    }
}
