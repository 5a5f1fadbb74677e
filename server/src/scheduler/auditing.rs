//! Handing out audits, and acting on what they find.

use std::time::{Duration, Instant};

use elomill_model::{Severity, Standing};
use elomill_proto::{LeaseId, TestId, WorkerId};
use elomill_stats::{Rate, exceeds_peers};

use super::audits::{AuditOutcome, PairVersion, ReplayLease};
use super::live_test::LiveTest;
use super::{Assignment, Effects, PairClaim, RefereedPair, Scheduler};

/// The deadlocks, with no unrepeatable replay, after which a warning is logged. An engine that
/// varies by chance gives the latter at least as often, so it gets this far in under 1% of tests.
const DEADLOCKS_TO_REPORT: u64 = 7;

impl Scheduler {
    /// Draws a new pair for an audit, or not.
    pub(super) fn consider_audit(&mut self, claim: PairClaim, pair: &RefereedPair) {
        let drawn = self.random.f64() < self.policy.audit_share;
        let version = self.version(claim.worker, pair);
        let test = self
            .tests
            .get_mut(&claim.test)
            .filter(|test| test.is_audited() && !test.blocks(claim.worker));
        if let Some((test, version)) = test.zip(version) {
            test.audits.consider(claim.index, version, drawn);
        }
    }

    /// A batch of one stored pair, if there is one that this worker should replay.
    pub(super) fn assign_audit(
        &mut self,
        id: TestId,
        worker: WorkerId,
        lease: LeaseId,
        timeout: Duration,
        now: Instant,
    ) -> Option<Assignment> {
        let test = self.tests.get_mut(&id).filter(|test| test.is_audited())?;
        let owner_of = |worker| Some(self.workers.get(worker)?.record.owner.as_str());
        let owner_besides = |known: [&str; 2]| {
            test.worker_states
                .keys()
                .filter_map(owner_of)
                .any(|owner| !known.contains(&owner))
        };
        let replay_lease = ReplayLease {
            worker,
            lease,
            deadline: now + timeout,
        };
        let index =
            test.audits
                .lease_replay(owner_of(&worker)?, replay_lease, now, owner_besides)?;
        Some(Assignment::Batch {
            test: id,
            lease,
            pairs: index..index + 1,
            time_scale: 1.0,
            trials: Vec::new(),
        })
    }

    /// Compares a replay with the stored pair. It is never stored or counted itself.
    pub(super) fn record_replay(&mut self, claim: PairClaim, pair: &RefereedPair) {
        let replay = self.version(claim.worker, pair);
        let test = self.tests.get_mut(&claim.test);
        let Some(test) = test.filter(|test| test.is_audited()) else {
            return;
        };
        let Some(outcome) = test.audits.compare(claim.index, replay) else {
            return;
        };
        test.record_outcome(outcome, &mut self.effects);
        if let AuditOutcome::Outvoted { alone, .. } = outcome
            && let Some(why) = test.reason_to_exclude(alone)
        {
            self.exclude(alone, claim.test, &why);
            self.review_recount(claim.test);
        }
    }

    /// `None` for a pair with a fault, since a crash or a stall need not happen again in a replay.
    fn version(&self, worker: WorkerId, pair: &RefereedPair) -> Option<PairVersion> {
        let online = self
            .workers
            .get(&worker)
            .filter(|_| !pair.score.has_fault())?;
        Some(PairVersion {
            worker,
            owner: online.record.owner.clone(),
            fingerprint: pair.fingerprint,
        })
    }
}

impl LiveTest {
    fn is_audited(&self) -> bool {
        self.is_active()
            && self.submitted.spec.repeats_on_any_worker()
            && !self.audits.is_pointless()
    }

    fn record_outcome(&mut self, outcome: AuditOutcome, effects: &mut Effects) {
        match outcome {
            AuditOutcome::Confirmed(workers) => self.count_audit(&workers, effects),
            AuditOutcome::Outvoted {
                alone,
                by: [first, second],
            } => {
                self.results.contribution_mut(alone).audits.outvoted += 1;
                self.count_audit(&[alone, first, second], effects);
            }
            AuditOutcome::Deadlocked([first, second]) => {
                if (self.audits.deadlocked, self.audits.unrepeatable) == (DEADLOCKS_TO_REPORT, 0) {
                    let text = format!(
                        "workers {first} and {second} keep reporting different games for the same \
                         pairs. A worker of a third owner would show which of them is wrong"
                    );
                    self.log(Severity::Warning, text, effects);
                }
            }
            AuditOutcome::Unrepeatable if self.audits.is_pointless() => {
                let text = "an engine does not play the same moves again at fixed nodes or depth, so \
                            games cannot be audited. No worker is to blame";
                self.log(Severity::Warning, text.to_owned(), effects);
            }
            AuditOutcome::Unrepeatable => {}
        }
    }

    fn count_audit(&mut self, workers: &[WorkerId], effects: &mut Effects) {
        for &worker in workers {
            self.results.contribution_mut(worker).audits.compared += 1;
            self.save_contribution(worker, effects);
        }
    }

    /// An engine that sometimes varies gets every worker outvoted equally often, so a worker is
    /// blamed only if it is outvoted far more often than the others.
    fn reason_to_exclude(&self, suspect: WorkerId) -> Option<String> {
        let own = self
            .results
            .contribution(suspect)
            .filter(|own| own.standing.is_open_to_doubt())?
            .audits;
        let mut peers = Rate {
            events: self.audits.unrepeatable,
            trials: self.audits.unrepeatable,
        };
        for (worker, other) in self.results.contributions() {
            if worker != suspect && other.standing != Standing::Excluded {
                peers.events += other.audits.outvoted;
                peers.trials += other.audits.compared;
            }
        }
        let rate = Rate {
            events: own.outvoted,
            trials: own.compared,
        };
        exceeds_peers(rate, peers).then(|| {
            format!(
                "in {} of its {} audits, workers of two other owners agreed on other moves",
                own.outvoted, own.compared
            )
        })
    }
}
