//! A coordinator on a real database, with workers whose results are made up.

use std::net::Ipv4Addr;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use elomill_arena::{Book, Variant};
use elomill_model::{FrozenMember, FrozenPlan, Origin, PairScore, SeriesKind, State};
use elomill_proto::{Digest, LeaseId, TestId};
use elomill_stats::Pentanomial;
use futures_util::stream;
use tempfile::TempDir;

use crate::coordinator::WorkerSession;
use crate::scheduler::samples::{self, LOST, NODES, NPS, WON};
use crate::scheduler::{Assignment, PairClaim, RefereedPair};
use crate::{Caller, Coordinator, DataDir, Error, Export, Format, Options};

struct Fixture {
    coordinator: Coordinator,
    admin: Caller,
    _folder: TempDir,
}

impl Fixture {
    async fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let dir = DataDir::open(folder.path()).unwrap();
        let address = (Ipv4Addr::LOCALHOST, 0).into();
        let coordinator = Coordinator::open(&dir, address, Options::default());
        let coordinator = coordinator.await.unwrap();
        let writer = coordinator.clone();
        tokio::spawn(async move { writer.write_journal().await });
        let token = dir.local_token().unwrap();
        Self {
            admin: coordinator.authenticate(&token).await.unwrap(),
            coordinator,
            _folder: folder,
        }
    }

    async fn upload(&self, content: &[u8]) -> Digest {
        let chunks = stream::iter([Ok::<_, Error>(content)]);
        self.coordinator.upload(&self.admin, chunks).await.unwrap()
    }

    async fn chain_of_two_sprts(&self) -> TestId {
        let (mut spec, book) = (samples::sprt(), Book::built_in(Variant::Standard));
        spec.setup.book = self.upload(book.as_bytes()).await;
        self.upload(b"engine").await;
        let plan = FrozenPlan {
            name: "chain".to_owned(),
            kind: SeriesKind::Chain,
            members: vec![FrozenMember::tested(Origin::default(), spec.into()); 2],
        };
        let series = self
            .coordinator
            .submit_series(&self.admin, plan, "key".to_owned());
        series.await.unwrap().id
    }

    async fn join(&self, key: &str) -> WorkerSession {
        let (key, machine) = (key.to_owned(), samples::machine(1));
        let session = self
            .coordinator
            .join(&self.admin, key, machine, samples::peer(), &[]);
        session.await.unwrap()
    }

    /// Reports one pair, unless there is no work.
    fn play(&self, &WorkerSession { worker, .. }: &WorkerSession, score: PairScore) -> bool {
        let (lease, now) = (LeaseId(fastrand::u64(..)), Instant::now());
        self.coordinator.with_scheduler(|scheduler| {
            let (test, index) = loop {
                match scheduler.assign(worker, &[], lease, now).unwrap() {
                    Assignment::Prepare { test, .. } => {
                        scheduler.ready(worker, test, samples::bench(NODES, NPS));
                    }
                    Assignment::Batch { test, pairs, .. } => break (test, pairs.start),
                    Assignment::Idle { .. } => return false,
                }
            };
            let claim = PairClaim {
                worker,
                test,
                lease,
                index,
            };
            let pair = RefereedPair {
                positions: None,
                score,
                fingerprint: Digest::of("moves"),
                openings: None,
                moves: vec![0],
                faults: Vec::new(),
                bad_pvs: Vec::new(),
            };
            scheduler.record(claim, pair, Duration::from_secs(2), now);
            true
        })
    }

    /// The states of its tests, once all that are due have started.
    async fn states(&self, id: TestId) -> Vec<State> {
        let series_guard = self.coordinator.0.series_guard.lock().await;
        let started = self.coordinator.start_due_members(id, &series_guard);
        started.await.unwrap();
        let series = self.coordinator.get_series(id).await.unwrap();
        series.tests().map(|test| test.progress.state).collect()
    }
}

#[tokio::test]
async fn a_stop_reaches_a_later_stage_after_an_exclusion_has_failed_an_earlier_one() {
    let fixture = Fixture::new().await;
    let chain = fixture.chain_of_two_sprts().await;
    let (liar, honest) = (
        fixture.join("flatterer").await,
        fixture.join("honest").await,
    );
    let (rule, mut losses) = (samples::sprt().goal.sprt().unwrap(), Pentanomial::default());
    while rule.verdict(losses).is_none() {
        assert!(fixture.play(&liar, WON) && fixture.play(&honest, LOST));
        losses.record(0);
    }
    while fixture.play(&liar, WON) {}
    assert_eq!(fixture.states(chain).await, [State::Passed, State::Pending]);

    let (coordinator, admin, first) = (&fixture.coordinator, &fixture.admin, TestId(chain.0 + 1));
    let excluded = coordinator.set_excluded(admin, first, liar.worker, true);
    excluded.await.unwrap();
    assert_eq!(fixture.states(chain).await, [State::Failed, State::Pending]);

    let stopped = coordinator.stop_series_tests(admin, chain).await.unwrap();
    assert_eq!(stopped.status().state, State::Failed);
    assert_eq!(fixture.states(chain).await, [State::Failed, State::Stopped]);
}

#[tokio::test]
async fn a_stop_just_after_a_stage_has_passed_stops_the_next() {
    let fixture = Fixture::new().await;
    let (chain, worker) = (
        fixture.chain_of_two_sprts().await,
        fixture.join("worker").await,
    );
    while fixture.play(&worker, WON) {}
    let stopped = fixture
        .coordinator
        .stop_series_tests(&fixture.admin, chain)
        .await;
    assert_eq!(stopped.unwrap().status().state, State::Stopped);
    assert_eq!(fixture.states(chain).await, [State::Passed, State::Stopped]);
}

#[tokio::test]
async fn a_page_beyond_the_last_contributor_still_tells_their_number() {
    let fixture = Fixture::new().await;
    fixture.chain_of_two_sprts().await;
    fixture.play(&fixture.join("worker").await, WON);
    fixture.coordinator.flush().await.unwrap();
    for (number, shown) in [(NonZeroU32::MIN, 1), (NonZeroU32::MAX, 0)] {
        let page = fixture.coordinator.contributors(number).await.unwrap();
        assert_eq!((page.items.len(), page.total), (shown, 1));
    }
}

#[tokio::test]
async fn an_export_of_an_ended_test_loads_its_book_once() {
    let fixture = Fixture::new().await;
    let (coordinator, chain) = (&fixture.coordinator, fixture.chain_of_two_sprts().await);
    let stopped = coordinator.stop_series_tests(&fixture.admin, chain).await;
    let test = stopped.unwrap().tests().next().unwrap().clone();
    let an_hour_later = || Instant::now() + Duration::from_hours(1);
    coordinator.tick(an_hour_later());
    assert!(!coordinator.with_scheduler(|scheduler| scheduler.is_loaded(test.id)));

    let page = || coordinator.export(test.id, Export::of(Format::Pgn), 0);
    page().await.unwrap();
    // Without its file, any attempt to load the book again fails.
    std::fs::remove_file(coordinator.blobs().path(test.spec.setup.book)).unwrap();
    for _ in 0..3 {
        coordinator.tick(Instant::now());
        page().await.unwrap();
    }
    coordinator.tick(an_hour_later());
    assert!(matches!(page().await, Err(Error::Damaged(_))));
}
