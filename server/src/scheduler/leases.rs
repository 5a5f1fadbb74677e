//! Which of a test's pairs are stored, which are leased, and which can be handed out.

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use elomill_model::TimeScale;
use elomill_proto::{LeaseId, WorkerId};
use rangemap::RangeSet;

/// A worker that has only lost its connection is back within this time.
const TIME_TO_RETURN: Duration = Duration::from_secs(3);

/// A worker's right to report some pairs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lease {
    pub id: LeaseId,
    pub worker: WorkerId,
    pub pairs: Range<u64>,
    /// The pairs of a lapsed lease are handed out again, but whoever reports one first counts.
    pub lapsed: bool,
    /// The factor on its clocks, if it has any.
    pub time_scale: Option<TimeScale>,
}

#[derive(Debug)]
struct TimedLease {
    lease: Lease,
    last_progress: Instant,
    /// How long the worker may go without reporting a pair.
    timeout: Duration,
    /// When it lapses even if pairs still trickle in.
    deadline: Option<Instant>,
    offline_since: Option<Instant>,
}

/// Every pair is stored, or free, or in exactly one lease that has not lapsed.
#[derive(Debug)]
pub(super) struct Leases {
    stored: RangeSet<u64>,
    free: RangeSet<u64>,
    /// Each worker's leases, oldest first.
    by_worker: HashMap<WorkerId, Vec<TimedLease>>,
    /// What has changed since it was last taken; `None` for a lease that is gone.
    changes: Vec<(LeaseId, Option<Lease>)>,
}

impl Leases {
    pub fn new() -> Self {
        Self {
            stored: RangeSet::new(),
            free: std::iter::once(0..u64::MAX).collect(),
            by_worker: HashMap::new(),
            changes: Vec::new(),
        }
    }

    pub fn take_changes(&mut self) -> Vec<(LeaseId, Option<Lease>)> {
        std::mem::take(&mut self.changes)
    }

    pub fn is_stored(&self, index: u64) -> bool {
        self.stored.contains(&index)
    }

    /// The lowest index that is not stored.
    pub fn first_missing(&self) -> u64 {
        self.stored.get(&0).map_or(0, |run| run.end)
    }

    pub fn mark_stored(&mut self, index: u64) {
        self.stored.insert(index..index + 1);
        self.free.remove(index..index + 1);
    }

    /// The free pairs below `limit`, lowest first.
    pub fn free_below(&self, limit: u64) -> impl Iterator<Item = Range<u64>> {
        let clipped = self
            .free
            .iter()
            .map(move |range| range.start..range.end.min(limit));
        clipped.take_while(|range| !range.is_empty())
    }

    pub fn is_free(&self, index: u64) -> bool {
        self.free.contains(&index)
    }

    /// The lease with this number, if it leased `worker` this pair, even if it has lapsed.
    pub fn covering(&self, worker: WorkerId, id: LeaseId, index: u64) -> Option<&Lease> {
        let mut leases = self.leases_of(worker).map(|timed| &timed.lease);
        leases.find(|lease| lease.id == id && lease.pairs.contains(&index))
    }

    pub fn is_holder(&self, worker: WorkerId) -> bool {
        self.leases_of(worker).any(|timed| !timed.lease.lapsed)
    }

    /// The workers with a lease that has not lapsed.
    pub fn holders(&self) -> impl Iterator<Item = WorkerId> {
        self.by_worker
            .keys()
            .copied()
            .filter(|&worker| self.is_holder(worker))
    }

    /// The pairs that are leased and not yet stored.
    pub fn outstanding(&self) -> u64 {
        self.by_worker
            .keys()
            .map(|&it| self.outstanding_with(it))
            .sum()
    }

    /// Those of them that this worker has.
    pub fn outstanding_with(&self, worker: WorkerId) -> u64 {
        let held = self.leases_of(worker).filter(|timed| !timed.lease.lapsed);
        let missing = held.flat_map(|timed| self.stored.gaps(&timed.lease.pairs));
        missing.map(|range| range.end - range.start).sum()
    }

    /// Leases pairs that [`Self::free_below`] gave.
    pub fn grant(
        &mut self,
        lease: Lease,
        now: Instant,
        timeout: Duration,
        deadline: Option<Instant>,
    ) {
        self.changes.push((lease.id, Some(lease.clone())));
        self.restore(lease, now, timeout, deadline);
    }

    /// Takes back a lease from storage, and starts its time afresh.
    pub fn restore(
        &mut self,
        lease: Lease,
        now: Instant,
        timeout: Duration,
        deadline: Option<Instant>,
    ) {
        if !lease.lapsed {
            self.free.remove(lease.pairs.clone());
        }
        self.by_worker
            .entry(lease.worker)
            .or_default()
            .push(TimedLease {
                lease,
                last_progress: now,
                timeout,
                deadline,
                offline_since: None,
            });
    }

    /// A new pair renews its lease and the later ones, which wait behind it.
    pub fn renew(&mut self, worker: WorkerId, id: LeaseId, now: Instant) {
        let by_worker = self.by_worker.get_mut(&worker).into_iter().flatten();
        for timed in by_worker.skip_while(|timed| timed.lease.id != id) {
            timed.last_progress = now;
        }
    }

    pub fn renew_all(&mut self, now: Instant) {
        for timed in self.by_worker.values_mut().flatten() {
            (timed.last_progress, timed.deadline) = (now, None);
        }
    }

    /// Forgets those of the worker's leases whose pairs are all stored.
    pub fn close_complete(&mut self, worker: WorkerId) {
        self.forget(worker, |stored, lease| {
            stored.gaps(&lease.pairs).next().is_none()
        });
    }

    /// Ends the leases that the worker no longer names. They lapse first and are forgotten the next
    /// time, because a delayed request may predate a lease, whose pairs must still be accepted.
    pub fn keep_only(&mut self, worker: WorkerId, named: &[LeaseId]) {
        self.forget(worker, |_, lease| {
            lease.lapsed && !named.contains(&lease.id)
        });
        self.lapse(worker, |timed| !named.contains(&timed.lease.id));
    }

    pub fn lapse_worker(&mut self, worker: WorkerId) {
        self.lapse(worker, |_| true);
    }

    pub fn lapse_all(&mut self) {
        for worker in self.holders().collect::<Vec<_>>() {
            self.lapse_worker(worker);
        }
    }

    /// Lapses the leases that have shown no progress in time, and returns their workers.
    pub fn lapse_overdue(&mut self, now: Instant) -> Vec<WorkerId> {
        let overdue = |timed: &TimedLease| {
            !timed.lease.lapsed
                && (now - timed.last_progress > timed.timeout
                    || timed.deadline.is_some_and(|deadline| now > deadline)
                    || (timed.offline_since).is_some_and(|since| now - since > TIME_TO_RETURN))
        };
        let late = self
            .by_worker
            .iter()
            .filter(|(_, by_worker)| by_worker.iter().any(overdue));
        let workers: Vec<_> = late.map(|(&worker, _)| worker).collect();
        for &worker in &workers {
            self.lapse(worker, overdue);
        }
        workers
    }

    /// Makes the leases of workers that stay offline overdue. If many holders are offline, the
    /// coordinator's own network is the likely cause and they are still playing, so their leases
    /// stand.
    pub fn note_offline(&mut self, now: Instant, is_offline: impl Fn(WorkerId) -> bool) {
        let offline = self.holders().filter(|&worker| is_offline(worker)).count();
        let holders = self.holders().count();
        let is_outage = offline == holders || offline > (holders / 4).max(1);
        for timed in self.by_worker.values_mut().flatten() {
            let is_away = !is_outage && is_offline(timed.lease.worker);
            timed.offline_since = is_away.then(|| timed.offline_since.unwrap_or(now));
        }
    }

    /// Of the leases of workers that `may_lose` them, lapses the one that has been quiet for
    /// longest, if that is longer than `quiet`.
    pub fn lapse_slowest(
        &mut self,
        now: Instant,
        quiet: Duration,
        may_lose: impl Fn(WorkerId) -> bool,
    ) {
        let held = self
            .by_worker
            .values()
            .flatten()
            .filter(|timed| !timed.lease.lapsed && may_lose(timed.lease.worker));
        let slowest = held.min_by_key(|timed| (timed.last_progress, timed.lease.id));
        if let Some(timed) = slowest.filter(|timed| now - timed.last_progress > quiet) {
            let Lease { id, worker, .. } = timed.lease;
            self.lapse(worker, |timed| timed.lease.id == id);
        }
    }

    fn leases_of(&self, worker: WorkerId) -> impl Iterator<Item = &TimedLease> {
        self.by_worker.get(&worker).into_iter().flatten()
    }

    fn lapse(&mut self, worker: WorkerId, chosen: impl Fn(&TimedLease) -> bool) {
        for timed in self.by_worker.get_mut(&worker).into_iter().flatten() {
            if !timed.lease.lapsed && chosen(timed) {
                timed.lease.lapsed = true;
                self.free.extend(self.stored.gaps(&timed.lease.pairs));
                self.changes
                    .push((timed.lease.id, Some(timed.lease.clone())));
            }
        }
    }

    fn forget(&mut self, worker: WorkerId, chosen: impl Fn(&RangeSet<u64>, &Lease) -> bool) {
        let Some(by_worker) = self.by_worker.get_mut(&worker) else {
            return;
        };
        let gone = by_worker.extract_if(.., |timed| chosen(&self.stored, &timed.lease));
        self.changes
            .extend(gone.map(|timed| (timed.lease.id, None)));
        if by_worker.is_empty() {
            self.by_worker.remove(&worker);
        }
    }
}
