//! Asks the coordinator for work, one call at a time, and sets that work going.

use std::{convert::Infallible, sync::Arc, time::Duration};

use elomill_proto::{Failure, Invalid, Measurement, TestId};
use tokio::sync::{Notify, mpsc, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tracing::{info, warn};

use crate::games::{Pool, PreparedTest};
use crate::link::{Assignment, Batch, Link, Order};
use crate::prepare::{Preparation, Workshop};
use crate::{backoff::Backoff, failure, outbox::Outbox, roster::Roster, threads::Threads};

/// Bounds on the wait that the coordinator asks of an idle worker.
const SHORTEST_REST: Duration = Duration::from_millis(100);
const LONGEST_REST: Duration = Duration::from_mins(10);

/// What the dispatcher last made of the coordinator's answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// There is work, or may be.
    Asking,
    /// A test is being prepared.
    Preparing,
    /// There is no work.
    Idle,
}

/// The parts of a worker that serve one coordinator.
pub struct Dispatcher {
    pub link: Link,
    pub pool: Pool,
    pub outbox: Arc<Outbox>,
    pub roster: Roster,
    pub workshop: Arc<Workshop>,
    pub threads: Threads,
    /// Ends an idle wait. It keeps a signal that comes during a call.
    pub wake: Arc<Notify>,
    pub activity: watch::Sender<Activity>,
}

impl Dispatcher {
    /// Keeps the worker busy for as long as it is polled. Dropping it abandons a preparation.
    pub async fn run(&self) -> Infallible {
        // Slows down an exchange that goes round without leading to games or rest.
        let mut backoff = Backoff::default();
        let mut last_prepared = None;
        let mut last_reason = None;
        loop {
            match self.ask().await {
                Ok(None) => {}
                Ok(Some(Assignment::Prepare(test, order))) => {
                    if last_prepared.replace(test) == Some(test) {
                        backoff.wait().await;
                    }
                    self.answer_prepare(test, order).await;
                }
                Ok(Some(Assignment::Batch(batch))) if self.accept(&batch) => {
                    (backoff, last_prepared, last_reason) = Default::default();
                }
                Ok(Some(Assignment::Batch(batch))) => {
                    info!("joining again, to have test {} prepared anew", batch.test);
                    self.link.rejoin();
                    backoff.wait().await;
                }
                Ok(Some(Assignment::Idle { reason, retry })) => {
                    if last_reason.as_ref() != Some(&reason) {
                        info!("no new work: {reason}");
                    }
                    (backoff, last_prepared, last_reason) =
                        (Backoff::default(), None, Some(reason));
                    self.rest(retry).await;
                }
                Err(status) => {
                    warn!("asking for work failed: {}", status.message());
                    backoff.wait().await;
                }
            }
        }
    }

    /// Asks once there is room for more. An answer that was cancelled on its way is dropped.
    async fn ask(&self) -> Result<Option<Assignment>, Status> {
        self.pool.until_hungry().await;
        self.decline_failed().await;
        if self.outbox.is_full() {
            warn!("taking no more work until the coordinator has accepted what is in the outbox");
            self.outbox.until(|outbox| !outbox.is_full()).await;
        }
        self.roster.take_cancelled();
        // A pair reaches the outbox before it leaves the pool, so this order misses none.
        let leases = || &self.pool.leases() | &self.outbox.leases();
        let assignment = self.link.next(leases).await?;
        Ok(match &assignment {
            Assignment::Prepare(test, _) | Assignment::Batch(Batch { test, .. })
                if self.roster.take_cancelled().contains(test) =>
            {
                None
            }
            _ => Some(assignment),
        })
    }

    /// Queues a batch, if its test is still prepared.
    fn accept(&self, batch: &Batch) -> bool {
        let Some(prepared) = self.roster.get(batch.test) else {
            return false;
        };
        if prepared.begin() {
            info!("playing test {} ({})", batch.test, prepared.order.name);
        }
        self.pool.enqueue(prepared, batch);
        self.set_activity(Activity::Asking);
        true
    }

    async fn rest(&self, retry: Duration) {
        self.set_activity(Activity::Idle);
        let rest = retry.clamp(SHORTEST_REST, LONGEST_REST);
        let _ = timeout(rest, self.wake.notified()).await;
    }

    async fn answer_prepare(&self, test: TestId, order: Result<Box<Order>, Invalid>) {
        let outcome = match order {
            Ok(order) => self.measurement(*order).await,
            Err(invalid) => Some(Err(failure::machine("understand the test", invalid))),
        };
        match outcome {
            Some(Ok(measurement)) => {
                let warnings = self.roster.get(test).map(|it| it.warnings.clone());
                if let Some(warnings) = warnings.filter(|it| !it.is_empty()) {
                    info!("test {test}: {}", warnings.join("; "));
                    warn_if_refused(test, self.link.warn(test, &warnings).await);
                }
                warn_if_refused(test, self.link.ready(test, measurement).await);
            }
            Some(Err(failure)) => self.decline(test, &failure).await,
            None => {}
        }
        self.set_activity(Activity::Asking);
    }

    /// The result of preparing a test, now or earlier; `None` if it is cancelled meanwhile.
    async fn measurement(&self, order: Order) -> Option<Result<Measurement, Failure>> {
        if let Some(prepared) = self.roster.get(order.test)
            && prepared.order.covers(&order)
        {
            return Some(Ok(prepared.measurement));
        }
        self.set_activity(Activity::Preparing);
        let cancel = self.roster.begin(order.test);
        let _abandon_if_dropped = cancel.drop_guard_ref();
        let preparing = self.prepare(order, cancel.clone());
        let outcome = cancel.run_until_cancelled(preparing).await;
        let (measurement, prepared) = match outcome.filter(|_| !cancel.is_cancelled())? {
            Ok(prepared) => (Ok(prepared.measurement), Some(prepared)),
            Err(failure) => (Err(failure), None),
        };
        self.roster.finish(prepared);
        Some(measurement)
    }

    async fn prepare(
        &self,
        order: Order,
        cancel: CancellationToken,
    ) -> Result<PreparedTest, Failure> {
        let test = order.test;
        info!("preparing test {test} ({})", order.name);
        let (progress, mut steps) = mpsc::unbounded_channel();
        let preparation = Preparation::new(Arc::clone(&self.workshop), cancel, progress);
        let work = async {
            // A build would slow the games, and the games a bench.
            if !self.pool.is_empty() {
                preparation.announce("finishing other games");
                self.pool.until_empty().await;
            }
            self.decline_failed().await;
            let work = move || preparation.run(order);
            self.threads.run("prepare", work).await
        };
        let relay = async {
            while let Some(step) = steps.recv().await {
                info!("test {test}: {step}");
                self.link.progress(test, step).await;
            }
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = work => outcome,
            never = relay => never,
        };
        outcome.map_err(|error| failure::machine("prepare the test", error))?
    }

    async fn decline_failed(&self) {
        while let Some((test, failure)) = self.roster.take_failed() {
            self.decline(test, &failure).await;
        }
    }

    async fn decline(&self, test: TestId, failure: &Failure) {
        warn!("leaving test {test}: {}", failure.message);
        warn_if_refused(test, self.link.decline(test, failure).await);
    }

    fn set_activity(&self, activity: Activity) {
        self.activity
            .send_if_modified(|current| std::mem::replace(current, activity) != activity);
    }
}

fn warn_if_refused(test: TestId, reply: Result<(), Status>) {
    if let Err(status) = reply {
        let reason = status.message();
        warn!("the coordinator did not take this worker's answer on test {test}: {reason}");
    }
}
