//! A scheduler with a clock, a disk and workers that do what a test tells them to.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use elomill_model::{FrozenSpec, PairScore, SeriesKind, Spec, Standing, State};
use elomill_proto::v1::assignment::Trial;
use elomill_proto::{Digest, LeaseId, Peer, TestId, WorkerId, internal::Machine};
use fastrand::Rng;

use super::fake_store::{FakeStore, Rows};
use super::samples::{NODES, NPS, bench, machine, peer};
use crate::auth::TokenId;
use crate::scheduler::results::Results;
use crate::scheduler::{
    Admission, Assignment, Membership, Notice, PairClaim, Policy, RefereedPair, Scheduler,
    SubmittedTest, WorkerRecord,
};

const LARGE_BOOK: u64 = 1_000_000;
/// What a reported pair took, unless a test says otherwise.
const PAIR_TIME: Duration = Duration::from_secs(2);

pub struct Simulation {
    pub scheduler: Scheduler,
    pub now: Instant,
    /// The keys of the openings of the next pair that is reported.
    pub generated: Option<[u64; 2]>,
    /// The release of the next worker that joins.
    pub peer: Peer,
    store: FakeStore,
    machines: Vec<Machine>,
    last_lease: u64,
}

/// A batch as its worker knows it.
#[derive(Clone, Debug)]
pub struct Batch {
    pub worker: WorkerId,
    pub test: TestId,
    pub lease: LeaseId,
    pub pairs: Range<u64>,
    pub time_scale: f64,
    pub trials: Vec<Trial>,
}

impl Batch {
    pub fn of(worker: WorkerId, assignment: &Assignment) -> Option<Self> {
        match assignment.clone() {
            Assignment::Batch {
                test,
                lease,
                pairs,
                time_scale,
                trials,
            } => Some(Self {
                worker,
                test,
                lease,
                pairs,
                time_scale,
                trials,
            }),
            _ => None,
        }
    }
}

impl Simulation {
    pub fn new() -> Self {
        Self::with_policy(Policy::default())
    }

    pub fn with_policy(policy: Policy) -> Self {
        Self {
            scheduler: Scheduler::new(policy, Rng::with_seed(1)),
            now: Instant::now(),
            generated: None,
            peer: peer(),
            store: FakeStore::default(),
            machines: Vec::new(),
            last_lease: 0,
        }
    }

    pub fn submit(&mut self, spec: Spec) -> TestId {
        self.submit_as("author", spec)
    }

    pub fn submit_frozen(&mut self, spec: FrozenSpec) -> TestId {
        self.start("author", spec, LARGE_BOOK, None)
    }

    /// Submits a test that counts so many pairs in the order of arrival, as release 0.1.0 did.
    pub fn submit_by_arrival(&mut self, spec: &Spec, pairs: usize) -> TestId {
        let id = self.submit(spec.clone());
        self.scheduler.tests.get_mut(&id).unwrap().results =
            Results::new(&spec.clone().into(), LARGE_BOOK, pairs);
        id
    }

    pub fn submit_as(&mut self, author: &str, spec: Spec) -> TestId {
        self.submit_with_book(author, spec, LARGE_BOOK)
    }

    pub fn submit_with_book(&mut self, author: &str, spec: Spec, openings: u64) -> TestId {
        self.start(author, spec, openings, None)
    }

    /// Submits a variant of the race with this number.
    pub fn enter(&mut self, race: u64, spec: Spec) -> TestId {
        let membership = Membership {
            series: TestId(race),
            kind: SeriesKind::Race,
            place: 0,
        };
        self.start("author", spec, LARGE_BOOK, Some(membership))
    }

    fn start(
        &mut self,
        author: &str,
        spec: impl Into<FrozenSpec>,
        openings: u64,
        membership: Option<Membership>,
    ) -> TestId {
        self.commit();
        let id = TestId(self.store.0.len() as u64 + 1);
        let submitted = SubmittedTest {
            id,
            author: author.to_owned(),
            key: id.to_string(),
            spec: Arc::new(spec.into()),
            openings,
            membership,
        };
        self.scheduler.submit(submitted, self.now);
        id
    }

    /// So many new workers, of one core each.
    pub fn workers<const N: usize>(&mut self) -> [WorkerId; N] {
        [(); N].map(|()| self.join(machine(1)))
    }

    pub fn join(&mut self, machine: Machine) -> WorkerId {
        self.machines.push(machine);
        let worker = WorkerId(self.machines.len() as u64);
        self.rejoin(worker, &[]);
        worker
    }

    pub fn rejoin(&mut self, worker: WorkerId, held: &[TestId]) {
        let record = WorkerRecord {
            token: TokenId(1),
            owner: "owner".to_owned(),
            key: worker.to_string(),
            machine: self.machines[usize::try_from(worker.0).unwrap() - 1].clone(),
            peer: self.peer.clone(),
            stall: Duration::ZERO,
        };
        self.scheduler.join(worker, record, held);
    }

    pub fn ask(&mut self, worker: WorkerId, held: &[LeaseId]) -> Assignment {
        self.last_lease += 1;
        let lease = LeaseId(self.last_lease);
        self.scheduler
            .assign(worker, held, lease, self.now)
            .unwrap()
    }

    /// Asks, and prepares tests without fail, until it is given a batch or the reason for none.
    pub fn work(&mut self, worker: WorkerId, held: &[LeaseId]) -> Result<Batch, String> {
        loop {
            match self.ask(worker, held) {
                Assignment::Prepare { test, .. } => {
                    self.scheduler.ready(worker, test, bench(NODES, NPS));
                }
                Assignment::Idle { reason, .. } => return Err(reason),
                batch @ Assignment::Batch { .. } => return Ok(Batch::of(worker, &batch).unwrap()),
            }
        }
    }

    /// The next batch of a worker that holds none.
    #[track_caller]
    pub fn batch(&mut self, worker: WorkerId) -> Batch {
        self.work(worker, &[]).unwrap()
    }

    pub fn report(&mut self, batch: &Batch, index: u64, score: PairScore) -> Admission {
        self.report_taking(PAIR_TIME, batch, index, score)
    }

    pub fn report_taking(
        &mut self,
        elapsed: Duration,
        batch: &Batch,
        index: u64,
        score: PairScore,
    ) -> Admission {
        let claim = PairClaim {
            worker: batch.worker,
            test: batch.test,
            lease: batch.lease,
            index,
        };
        let pair = RefereedPair {
            positions: None,
            score,
            fingerprint: Digest::of(format!("{score:?}")),
            openings: self.generated.take(),
            moves: Vec::new(),
            faults: Vec::new(),
            bad_pvs: Vec::new(),
        };
        self.scheduler.record(claim, pair, elapsed, self.now)
    }

    /// The worker reports these results one by one, until they or its work run out. It gives back
    /// the rest of its last batch.
    pub fn play(&mut self, worker: WorkerId, scores: impl IntoIterator<Item = PairScore>) {
        for score in scores {
            let Ok(batch) = self.work(worker, &[]) else {
                break;
            };
            assert_eq!(
                self.report(&batch, batch.pairs.start, score),
                Admission::New
            );
        }
        self.scheduler.leave(worker);
    }

    pub fn pass(&mut self, time: Duration) {
        self.now += time;
        self.scheduler.tick(self.now);
    }

    /// A new scheduler takes over from the disk, with no worker connected.
    pub fn restart(&mut self) {
        self.commit();
        self.scheduler = Scheduler::new(self.scheduler.policy, Rng::with_seed(1));
        for rows in self.store.0.values() {
            self.scheduler.load(rows.saved(), self.now);
        }
    }

    /// What is stored about a test.
    pub fn rows(&mut self, test: TestId) -> &Rows {
        self.commit();
        &self.store.0[&test]
    }

    pub fn state(&mut self, test: TestId) -> State {
        self.rows(test).progress.state
    }

    /// The number of pairs that count.
    pub fn counted(&mut self, test: TestId) -> u64 {
        self.rows(test).progress.tally.pairs()
    }

    /// Why nobody is playing the test.
    pub fn waiting(&self, test: TestId) -> String {
        self.scheduler.activity(test, self.now).waiting.unwrap()
    }

    pub fn standing(&mut self, test: TestId, worker: WorkerId) -> Standing {
        self.rows(test).contributions[&worker].standing
    }

    /// What the worker has been told since this was last asked.
    pub fn notices(&mut self, worker: WorkerId) -> Vec<Notice> {
        let notices = &mut self.scheduler.effects.notices;
        let own = notices.extract_if(.., |(to, _)| *to == worker);
        own.map(|(_, notice)| notice).collect()
    }

    fn commit(&mut self) {
        self.store
            .write(std::mem::take(&mut self.scheduler.effects.changes));
    }
}
