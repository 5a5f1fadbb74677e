use elomill_proto::TestId;
use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

fn push(queue: &mut Queue<u64>, test: u64, pairs: u64, cores_per_game: usize, concurrency: usize) {
    let batch = Batch {
        trials: [].into(),
        lease: LeaseId(test),
        test: TestId(test),
        pairs: 0..pairs,
        time_scale: 1.0,
    };
    let needs = CoreNeeds {
        cores_per_game,
        concurrency,
    };
    queue.push(test, needs, &batch);
}

/// Offers work to every free slot until none takes any, and lists the tests and pairs that start.
fn fill(queue: &mut Queue<u64>) -> Vec<(u64, u64)> {
    let slots = 0..queue.playing.len();
    let start_one = || {
        let task = slots.clone().find_map(|slot| queue.start(slot))?;
        Some((task.test, task.index))
    };
    std::iter::from_fn(start_one).collect()
}

#[test]
fn a_wide_test_takes_over_as_its_cores_come_free() {
    let mut queue = Queue::new(4);
    push(&mut queue, 1, 4, 1, 4);
    push(&mut queue, 2, 2, 2, 2);
    assert_eq!(fill(&mut queue), [(1, 0), (1, 1), (1, 2), (1, 3)]);
    queue.finish(0);
    assert_eq!(fill(&mut queue), []);
    queue.finish(1);
    assert_eq!(fill(&mut queue), [(2, 0)]);
}

#[test]
fn more_is_asked_for_while_half_a_round_still_waits() {
    let mut queue = Queue::new(8);
    queue.pair_time = Duration::ZERO;
    push(&mut queue, 1, 7, 1, 4);
    assert_eq!(fill(&mut queue).len(), 4);
    assert!(!queue.needs_more());
    queue.finish(2);
    fill(&mut queue);
    assert!(queue.needs_more());
}

#[test]
fn slow_pairs_are_asked_for_only_when_a_slot_is_free() {
    let mut queue = Queue::new(8);
    queue.pair_time = SLOW_PAIR;
    push(&mut queue, 1, 4, 1, 4);
    fill(&mut queue);
    assert!(!queue.needs_more());
    queue.finish(2);
    assert!(queue.needs_more());
}

#[test]
fn a_lease_lasts_until_its_last_pair_is_over() {
    let mut queue = Queue::new(1);
    push(&mut queue, 1, 2, 1, 1);
    push(&mut queue, 2, 1, 1, 1);
    fill(&mut queue);
    queue.retain(|&test| test != 1);
    assert_eq!(queue.leases(), [LeaseId(1), LeaseId(2)].into());
    queue.finish(0);
    assert_eq!(queue.leases(), [LeaseId(2)].into());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_pair_starts_once_and_no_limit_is_passed(
        cores in 1..9_usize,
        tests in prop::collection::vec((1..9_u64, 1..10_usize, 1..10_usize), 1..6),
        seed: u64,
    ) {
        let mut queue = Queue::new(cores);
        let mut expected = Vec::new();
        for (test, &(pairs, threads, concurrency)) in (0..).zip(&tests) {
            push(&mut queue, test, pairs, threads, concurrency);
            expected.extend((0..pairs).map(|index| (test, index)));
        }
        let mut random = fastrand::Rng::with_seed(seed);
        let mut started = Vec::new();
        while !queue.is_empty() {
            started.extend(fill(&mut queue));
            let mut used = 0;
            for (test, &(_, threads, concurrency)) in (0..).zip(&tests) {
                let games = queue.playing().filter(|task| task.test == test).count();
                prop_assert!(games <= concurrency);
                used += games * threads.min(cores);
            }
            prop_assert!((1..=cores).contains(&used));
            queue.finish(random.usize(..cores));
        }
        prop_assert_eq!(started, expected);
    }
}

#[test]
fn on_a_hybrid_chip_a_wide_test_waits_for_all_narrow_games() {
    let mut queue = Queue::new(3);
    queue.is_hybrid = true;
    push(&mut queue, 1, 3, 1, 3);
    push(&mut queue, 2, 1, 2, 1);
    assert_eq!(fill(&mut queue).len(), 3);
    queue.finish(0);
    queue.finish(1);
    assert_eq!(fill(&mut queue), []);
    queue.finish(2);
    assert_eq!(fill(&mut queue), [(2, 0)]);
}
