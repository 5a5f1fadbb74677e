//! Replays by other owners: false games are traced to their worker, and an engine that does not
//! repeat itself to nobody.

use std::collections::HashMap;
use std::time::Duration;

use elomill_model::{Spec, Standing};
use elomill_proto::{Digest, TestId, WorkerId};

use super::samples::{LEVEL, endless, games, with_limit};
use super::simulation::Simulation;
use crate::scheduler::{Admission, PairClaim, Policy, RefereedPair};

/// Workers that take turns, each with its chance of reporting a pair that nobody else would play.
struct Fleet {
    sim: Simulation,
    test: TestId,
    workers: Vec<(WorkerId, f64)>,
    random: fastrand::Rng,
    /// The workers that reported each pair, in order.
    reporters: HashMap<u64, Vec<WorkerId>>,
}

impl Fleet {
    fn new(seed: u64, audit_share: f64, spec: Spec, members: &[(&str, f64)]) -> Self {
        let mut sim = Simulation::with_policy(Policy {
            audit_share,
            ..Policy::default()
        });
        sim.scheduler.random = fastrand::Rng::with_seed(seed);
        let test = sim.submit(spec);
        let join = |&(owner, stray_chance): &(&str, f64)| {
            let [worker] = sim.workers();
            let online = sim.scheduler.workers.get_mut(&worker).unwrap();
            owner.clone_into(&mut online.record.owner);
            (worker, stray_chance)
        };
        let workers = members.iter().map(join).collect();
        Self {
            sim,
            test,
            workers,
            random: fastrand::Rng::with_seed(!seed),
            reporters: HashMap::new(),
        }
    }

    fn at_fixed_nodes(seed: u64, audit_share: f64, members: &[(&str, f64)]) -> Self {
        Self::new(seed, audit_share, with_limit(endless(), "N=5000"), members)
    }

    /// Each worker plays one pair in each round.
    fn play(&mut self, rounds: u32) {
        for _ in 0..rounds {
            for (worker, stray_chance) in self.workers.clone() {
                self.take_turn(worker, stray_chance);
            }
        }
    }

    fn take_turn(&mut self, worker: WorkerId, stray_chance: f64) {
        let Ok(batch) = self.sim.work(worker, &[]) else {
            return;
        };
        let (test, lease, index) = (batch.test, batch.lease, batch.pairs.start);
        let moves = if self.random.f64() < stray_chance {
            self.random.u64(..)
        } else {
            index
        };
        let pair = RefereedPair {
            positions: None,
            openings: None,
            score: LEVEL,
            fingerprint: Digest::of(moves.to_le_bytes()),
            moves: Vec::new(),
            faults: Vec::new(),
            bad_pvs: Vec::new(),
        };
        let claim = PairClaim {
            worker,
            test,
            lease,
            index,
        };
        // So slow that every batch is one pair.
        let admission =
            self.sim
                .scheduler
                .record(claim, pair, Duration::from_mins(1), self.sim.now);
        assert!(matches!(admission, Admission::New | Admission::Replay));
        self.reporters.entry(index).or_default().push(worker);
    }

    fn audited_pairs(&self) -> usize {
        self.reporters
            .values()
            .filter(|workers| workers.len() > 1)
            .count()
    }

    fn blamed(&self) -> Vec<WorkerId> {
        let results = &self.sim.scheduler.tests[&self.test].results;
        let workers = self.workers.iter().map(|&(worker, _)| worker);
        workers
            .filter(|&worker| results.standing(worker) != Standing::Counted)
            .collect()
    }

    fn log(&mut self) -> String {
        format!("{:?}", self.sim.rows(self.test).events)
    }
}

fn owners(stray_chances: [f64; 4]) -> Vec<(&'static str, f64)> {
    ["a", "b", "c", "d"]
        .into_iter()
        .zip(stray_chances)
        .collect()
}

#[test]
fn the_set_share_is_replayed_by_other_owners_and_counts_once() {
    let mut fleet = Fleet::at_fixed_nodes(1, 0.1, &[("a", 0.0), ("a", 0.0), ("b", 0.0)]);
    fleet.play(1000);

    let pairs = fleet.reporters.len();
    assert!((pairs / 12..pairs / 8).contains(&fleet.audited_pairs()));
    let lone_owner = fleet.workers[2].0;
    for workers in fleet.reporters.values().filter(|workers| workers.len() > 1) {
        assert!(workers.len() == 2 && (workers[0] == lone_owner) != (workers[1] == lone_owner));
    }
    assert_eq!(fleet.sim.counted(fleet.test), pairs as u64);
    assert_eq!(fleet.blamed(), []);
}

#[test]
fn nothing_is_replayed_on_a_clock_or_by_a_single_owner() {
    let mut timed = Fleet::new(1, 1.0, endless(), &owners([0.0; 4]));
    let mut alone = Fleet::at_fixed_nodes(1, 1.0, &[("a", 0.0), ("a", 0.0)]);
    for fleet in [&mut timed, &mut alone] {
        fleet.play(50);
        assert_eq!(fleet.audited_pairs(), 0);
    }
}

#[test]
fn audits_do_not_keep_a_test_from_ending() {
    let mut fleet = Fleet::new(1, 1.0, with_limit(games(20), "D=5"), &owners([0.0; 4]));
    fleet.play(20);
    assert_eq!(fleet.sim.state(fleet.test), elomill_model::State::Finished);
    assert!(fleet.audited_pairs() > 10);
}

/// Changing one game in ten changes 19% of the pairs.
#[test]
fn a_worker_that_falsifies_a_tenth_of_its_games_is_set_aside() {
    let catch = |seed| {
        let mut fleet = Fleet::at_fixed_nodes(
            seed,
            Policy::default().audit_share,
            &owners([0.19, 0.0, 0.0, 0.0]),
        );
        let rounds = (1..=5000).find(|_| {
            fleet.play(1);
            !fleet.blamed().is_empty()
        });
        assert_eq!(fleet.blamed(), [fleet.workers[0].0]);
        assert!(fleet.log().contains("agreed on other moves"));
        rounds.unwrap()
    };
    let mut pairs: Vec<_> = (0..100).map(catch).collect();
    pairs.sort_unstable();
    println!(
        "caught after a median of {} of its pairs, and 95% within {}",
        pairs[50], pairs[94]
    );
    assert!(pairs[50] < 400, "{pairs:?}");
}

#[test]
fn an_engine_that_never_repeats_itself_ends_the_audits_and_blames_nobody() {
    for members in [&owners([1.0; 4])[..], &[("a", 1.0), ("b", 1.0)]] {
        let mut fleet = Fleet::at_fixed_nodes(1, 0.1, members);
        fleet.play(300);
        assert!(fleet.audited_pairs() < 10);
        assert_eq!(fleet.blamed(), []);
        assert!(fleet.log().contains("No worker is to blame"));
    }
}

#[test]
fn an_engine_that_differs_now_and_then_blames_nobody() {
    for (seed, stray_chance) in (0..100).zip([0.01, 0.05, 0.1, 0.2, 0.4].into_iter().cycle()) {
        let mut fleet = Fleet::at_fixed_nodes(seed, 0.1, &owners([stray_chance; 4]));
        fleet.play(300);
        assert!(fleet.audited_pairs() > 0);
        assert_eq!(fleet.blamed(), [], "seed {seed}");
    }
}

#[test]
fn one_owner_cannot_outvote_another_however_many_workers_it_has() {
    let mut fleet = Fleet::at_fixed_nodes(1, 0.2, &[("a", 0.0), ("a", 0.0), ("b", 1.0)]);
    fleet.play(300);
    assert_eq!(fleet.blamed(), []);
    assert!(fleet.audited_pairs() > 0);
}
