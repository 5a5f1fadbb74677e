use std::{fs, path::Path};

use elomill_proto::v1;

use super::*;

fn pair(index: u64, bytes: usize) -> PlayedPair {
    let game = v1::Game {
        moves: vec![1; bytes],
        ..v1::Game::default()
    };
    PlayedPair {
        test_id: 1,
        lease_id: 100 + index,
        index,
        pair: Some(v1::Pair {
            openings: Vec::new(),
            dev_white: Some(game),
            dev_black: None,
        }),
        millis: 10,
    }
}

fn filled(path: &Path, pairs: u64, bytes: usize) -> Outbox {
    let outbox = Outbox::open(path.to_owned()).unwrap();
    (0..pairs).for_each(|index| outbox.push(pair(index, bytes)));
    outbox
}

/// The pairs that a worker would find after a restart.
fn on_disk(path: &Path) -> Vec<u64> {
    let (_, pairs) = Journal::open(path.to_owned()).unwrap();
    pairs.iter().map(|pair| pair.index).collect()
}

#[test]
fn a_pair_is_on_disk_from_its_push_until_its_acknowledgement() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("outbox");
    let outbox = filled(&path, 3, 10);
    assert_eq!(on_disk(&path), [0, 1, 2]);

    outbox.set_aside(Queue::Fresh);
    outbox.acknowledge(Queue::Fresh, 1);
    assert_eq!(outbox.close(), 2);

    let outbox = Outbox::open(path.clone()).unwrap();
    assert_eq!(outbox.leases(), [LeaseId(100), LeaseId(102)].into());
    outbox.acknowledge(Queue::Fresh, 2);
    assert!(on_disk(&path).is_empty() && outbox.leases().is_empty());
}

#[test]
fn a_torn_tail_costs_only_the_pair_that_it_cuts() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("outbox");
    drop(filled(&path, 1, 10));
    let first = fs::read(&path).unwrap().len();
    Outbox::open(path.clone()).unwrap().push(pair(1, 10));
    let whole = fs::read(&path).unwrap();

    for cut in first..whole.len() {
        for padding in [0, 64] {
            fs::write(&path, [&whole[..cut], &vec![0; padding]].concat()).unwrap();
            Outbox::open(path.clone()).unwrap().push(pair(7, 10));
            assert_eq!(on_disk(&path), [0, 7], "cut at {cut}");
        }
    }
}

#[test]
fn the_file_stays_small_although_the_outbox_is_never_empty() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("outbox");
    let outbox = filled(&path, 1, 10_000);
    for index in 1..200 {
        outbox.push(pair(index, 10_000));
        outbox.acknowledge(Queue::Fresh, 1);
    }
    assert!(fs::read(&path).unwrap().len() < 2 * SLACK_BYTES);
    assert_eq!(on_disk(&path).last(), Some(&199));
}

#[test]
fn pairs_outlast_a_disk_that_refuses_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("later/outbox");
    let outbox = filled(&path, 3, 10);
    assert_eq!(outbox.oldest(Queue::Fresh, 10).len(), 3);

    fs::create_dir(folder.path().join("later")).unwrap();
    outbox.acknowledge(Queue::Fresh, 1);
    assert_eq!(on_disk(&path), [1, 2]);
}

#[test]
fn reports_and_the_backlog_are_bounded() {
    let folder = tempfile::tempdir().unwrap();
    let outbox = filled(&folder.path().join("large"), 3, MAX_REPORT_BYTES * 2 / 5);
    assert_eq!(outbox.oldest(Queue::Fresh, 10).len(), 2);
    assert_eq!(outbox.oldest(Queue::Fresh, 1).len(), 1);
    assert!(!outbox.is_full());

    let outbox = filled(&folder.path().join("long"), FULL_PAIRS as u64, 0);
    assert!(outbox.is_full());
    outbox.acknowledge(Queue::Fresh, 1);
    assert!(!outbox.is_full());
}
