//! Replaying a share of the pairs, in tests whose games are meant to be repeatable.
//!
//! A worker of another owner plays the pair again. If the moves differ, a third replay shows which
//! worker is wrong, or that the engine never plays the same game twice.

use std::collections::HashMap;
use std::time::Instant;

use elomill_proto::{Digest, LeaseId, WorkerId};

/// Bounds on the audits that wait for a replay, so that no owner's pairs crowd out the others'.
const MAX_OPEN: usize = 256;
const MAX_OPEN_PER_OWNER: usize = 16;
/// The next pairs of an outvoted worker that are audited, whatever the usual share.
const EXTRA_AUDITS: u32 = 30;

/// A pair as one worker reported it.
#[derive(Clone, Debug)]
pub(super) struct PairVersion {
    pub worker: WorkerId,
    pub owner: String,
    /// The hash of the moves and results.
    pub fingerprint: Digest,
}

/// How an audit ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AuditOutcome {
    /// The replay matched.
    Confirmed([WorkerId; 2]),
    /// Two owners agree against this worker.
    Outvoted { alone: WorkerId, by: [WorkerId; 2] },
    /// One owner's two replays agree, but no third owner can decide between them and the original.
    Deadlocked([WorkerId; 2]),
    /// The engine does not repeat itself.
    Unrepeatable,
}

#[derive(Debug)]
struct Audit {
    index: u64,
    /// The stored version, and any replay that differed from it.
    versions: Vec<PairVersion>,
    replay_lease: Option<ReplayLease>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ReplayLease {
    pub worker: WorkerId,
    pub lease: LeaseId,
    pub deadline: Instant,
}

/// The audits of one test. Those that are open are not stored, so a restart drops them.
#[derive(Debug, Default)]
pub(super) struct Audits {
    open: Vec<Audit>,
    extra: HashMap<WorkerId, u32>,
    pub finished: u64,
    pub deadlocked: u64,
    pub unrepeatable: u64,
}

impl Audits {
    /// Opens an audit of a new pair if it was `drawn` for one or its worker is under scrutiny.
    pub fn consider(&mut self, index: u64, version: PairVersion, drawn: bool) {
        let extra = self
            .extra
            .get_mut(&version.worker)
            .filter(|left| **left > 0);
        if !drawn && extra.is_none() {
            return;
        }
        let same_owner = self
            .open
            .iter()
            .filter(|audit| audit.versions[0].owner == version.owner);
        if self.open.len() < MAX_OPEN && same_owner.count() < MAX_OPEN_PER_OWNER {
            if let Some(left) = extra {
                *left -= 1;
            }
            let (versions, replay_lease) = (vec![version], None);
            self.open.push(Audit {
                index,
                versions,
                replay_lease,
            });
        }
    }

    /// Leases `owner`'s worker a pair to replay. `owner_besides` tells whether some owner other than
    /// those named is playing the test; if none is, the first auditor is asked to repeat itself.
    pub fn lease_replay(
        &mut self,
        owner: &str,
        replay_lease: ReplayLease,
        now: Instant,
        owner_besides: impl Fn([&str; 2]) -> bool,
    ) -> Option<u64> {
        let audit = self.open.iter_mut().find(|audit| {
            audit
                .replay_lease
                .is_none_or(|replay_lease| now > replay_lease.deadline)
                && match &audit.versions[..] {
                    [first, ..] if first.owner == owner => false,
                    [first, second] if second.owner == owner => {
                        !owner_besides([&first.owner, owner])
                    }
                    _ => true,
                }
        })?;
        audit.replay_lease = Some(replay_lease);
        Some(audit.index)
    }

    pub fn expects(&self, worker: WorkerId, lease: LeaseId, index: u64) -> bool {
        let is_leased = |replay_lease: ReplayLease| {
            (replay_lease.worker, replay_lease.lease) == (worker, lease)
        };
        self.open
            .iter()
            .any(|audit| audit.index == index && audit.replay_lease.is_some_and(is_leased))
    }

    /// Takes a replay, or `None` for one that an engine's fault spoiled, which ends the audit.
    pub fn compare(&mut self, index: u64, replay: Option<PairVersion>) -> Option<AuditOutcome> {
        let place = self.open.iter().position(|audit| audit.index == index)?;
        let mut audit = self.open.remove(place);
        audit.versions.push(replay?);
        let Some(outcome) = outcome_of(&audit.versions) else {
            audit.replay_lease = None;
            self.open.insert(0, audit);
            return None;
        };
        self.finished += 1;
        match outcome {
            AuditOutcome::Confirmed(_) => {}
            AuditOutcome::Outvoted { alone, .. } => _ = self.extra.insert(alone, EXTRA_AUDITS),
            AuditOutcome::Deadlocked(_) => self.deadlocked += 1,
            AuditOutcome::Unrepeatable => self.unrepeatable += 1,
        }
        Some(outcome)
    }

    /// Whether so many replays were unrepeatable that there is no point in more.
    pub fn is_pointless(&self) -> bool {
        const ENOUGH: u64 = 3;
        self.unrepeatable >= ENOUGH && 10 * self.unrepeatable > self.finished
    }

    /// Drops the open audits that hold a version from this worker.
    pub fn forget(&mut self, worker: WorkerId) {
        self.open.retain(|audit| {
            audit
                .versions
                .iter()
                .all(|version| version.worker != worker)
        });
    }
}

/// `None` while a third version is needed.
fn outcome_of(versions: &[PairVersion]) -> Option<AuditOutcome> {
    let agree = |a: &PairVersion, b: &PairVersion| a.fingerprint == b.fingerprint;
    let outvoted = |alone: &PairVersion, a: &PairVersion, b: &PairVersion| AuditOutcome::Outvoted {
        alone: alone.worker,
        by: [a.worker, b.worker],
    };
    match versions {
        [first, second] if agree(first, second) => {
            Some(AuditOutcome::Confirmed([first.worker, second.worker]))
        }
        [first, second, third] => Some(match (second.owner == third.owner, agree(second, third)) {
            (true, true) => AuditOutcome::Deadlocked([first.worker, second.worker]),
            (false, true) => outvoted(first, second, third),
            (false, false) if agree(first, third) => outvoted(second, first, third),
            (_, false) => AuditOutcome::Unrepeatable,
        }),
        _ => None,
    }
}
