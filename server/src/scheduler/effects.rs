//! What the scheduler puts out: rows to store, and assignments and notices for workers.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use elomill_arena::{Ending, Evidence, Side};
use elomill_model::{FrozenSpec, PairScore, Progress, SeriesKind, Severity};
use elomill_proto::v1::assignment::Trial;
use elomill_proto::{BenchPlan, Digest, LeaseId, Peer, TestId, WorkerId, internal::Machine};
use elomill_stats::Pentanomial;

use super::{Contribution, Cursor, Lease, PairResult, PathChange};
use crate::auth::{AuditEvent, TokenId};

/// Rows to write. They are written in one transaction, so that a verdict is stored with the pair
/// that decided it.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    pub workers: BTreeMap<WorkerId, WorkerRecord>,
    pub new_tests: Vec<SubmittedTest>,
    /// Of the tests that were edited or extended, each after its author.
    pub specs: BTreeMap<TestId, (String, Arc<FrozenSpec>)>,
    pub progress: BTreeMap<TestId, (Progress, Cursor)>,
    /// A test in here is also in `progress`, so `is_empty` need not look.
    pub checkpoints: BTreeMap<TestId, Vec<Pentanomial>>,
    /// As with `checkpoints`, a test in here is also in `progress`.
    pub tunes: BTreeMap<TestId, PathChange>,
    pub contributions: BTreeMap<(TestId, WorkerId), Contribution>,
    /// `None` for a lease to delete.
    pub leases: BTreeMap<(TestId, LeaseId), Option<Lease>>,
    pub pairs: Vec<StoredPair>,
    pub events: Vec<(TestId, Severity, String)>,
    pub audit_events: Vec<AuditEvent>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.workers.is_empty()
            && self.new_tests.is_empty()
            && self.progress.is_empty()
            && self.contributions.is_empty()
            && self.leases.is_empty()
            && self.pairs.is_empty()
            && self.specs.is_empty()
            && self.events.is_empty()
            && self.audit_events.is_empty()
    }
}

/// What is fixed about a test when it is submitted.
#[derive(Clone, Debug)]
pub(crate) struct SubmittedTest {
    pub id: TestId,
    pub author: String,
    /// Tells a repeated submission from a new one.
    pub key: String,
    pub spec: Arc<FrozenSpec>,
    /// The size of its book.
    pub openings: u64,
    pub membership: Option<Membership>,
}

/// A test's place in the series that started it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Membership {
    pub series: TestId,
    pub kind: SeriesKind,
    pub place: u32,
}

/// Who a worker is.
#[derive(Clone, Debug)]
pub(crate) struct WorkerRecord {
    pub token: TokenId,
    pub owner: String,
    pub key: String,
    pub machine: Machine,
    pub peer: Peer,
    /// How long its repeated stalls have lately been, by its own account. It is not stored.
    pub stall: std::time::Duration,
}

/// A pair that the referee has accepted.
#[derive(Clone, Debug)]
pub(crate) struct RefereedPair {
    pub score: PairScore,
    /// The hash of the moves and results, which a replay must match.
    pub fingerprint: Digest,
    /// The keys of the games' openings, if the engine generated them.
    pub openings: Option<[u64; 2]>,
    /// As in [`PairResult`].
    pub positions: Option<u32>,
    /// Both games, packed for storage.
    pub moves: Vec<u8>,
    /// For each game that ended in a fault, its place in the pair and the evidence.
    pub faults: Vec<(u8, Ending, Evidence)>,
    /// For each game and side with a bad principal variation, what was wrong with the first.
    pub bad_pvs: Vec<(Side, String)>,
}

#[derive(Debug)]
pub(crate) struct StoredPair {
    pub test: TestId,
    pub entry: PairResult,
    pub arrival: usize,
    pub pair: RefereedPair,
    /// What it cost its worker.
    pub core_seconds: f64,
}

/// What a worker is to do next.
#[derive(Clone, Debug)]
pub(crate) enum Assignment {
    Prepare {
        test: TestId,
        spec: Arc<FrozenSpec>,
        games_at_once: NonZeroU32,
        bench: BenchPlan,
        /// The worker is the only one, and its own speed is to be the reference.
        any_speed: bool,
    },
    Batch {
        test: TestId,
        lease: LeaseId,
        pairs: Range<u64>,
        time_scale: f64,
        /// For a tune, one for each pair.
        trials: Vec<Trial>,
    },
    Idle {
        reason: String,
        retry: Duration,
    },
}

/// Something that a worker hears without having asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notice {
    Wake,
    Cancel(TestId),
}

#[derive(Debug, Default)]
pub(crate) struct Effects {
    pub changes: Changes,
    pub notices: Vec<(WorkerId, Notice)>,
}
