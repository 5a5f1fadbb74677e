//! Asks the coordinator for work, one call at a time, and sets that work going.

use std::{convert::Infallible, sync::Arc, time::Duration};

use elomill_proto::{Failure, Invalid, Measurement, TestId};
use tokio::sync::{Notify, mpsc, watch};
use tokio::{runtime::Handle, time::timeout};
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tracing::{info, warn};

use crate::assignment::{Assignment, Batch, PrepareRequest};
use crate::prepare::{self, Context, PreparedTest, Resources};
use crate::{active_tests::ActiveTests, backoff::Backoff, client::Client, failure};
use crate::{games::Pool, outbox::Outbox, threads::Threads};

/// Bounds on the wait that the coordinator asks of an idle worker.
const SHORTEST_IDLE: Duration = Duration::from_millis(100);
const LONGEST_IDLE: Duration = Duration::from_mins(10);

/// What the dispatcher is doing, by the coordinator's latest answer.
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
    pub client: Client,
    pub pool: Arc<Pool>,
    pub outbox: Arc<Outbox>,
    pub tests: ActiveTests,
    pub resources: Arc<Resources>,
    pub threads: Threads,
    /// Ends an idle wait. A notification that comes during a call ends the next wait.
    pub wake: Arc<Notify>,
    pub activity: watch::Sender<Activity>,
}

impl Dispatcher {
    /// Keeps the worker busy for as long as it is polled. Dropping it abandons a preparation.
    pub async fn run(&self) -> Infallible {
        // Prevents a busy loop when the answers lead neither to games nor to an idle wait.
        let mut backoff = Backoff::default();
        let mut last_prepared = None;
        let mut last_reason = None;
        let mut was_steady = true;
        loop {
            let stall = self.pool.repeated_stall();
            if std::mem::replace(&mut was_steady, stall.is_zero()) && !stall.is_zero() {
                let millis = stall.as_millis();
                info!(
                    "this machine keeps stalling for {millis} ms, so it may be given no fast clocks"
                );
            }
            match self.ask().await {
                Ok(None) => {}
                Ok(Some(Assignment::Prepare(test, request))) => {
                    if last_prepared.replace(test) == Some(test) {
                        backoff.wait().await;
                    }
                    self.answer_prepare(test, request).await;
                }
                Ok(Some(Assignment::Batch(batch))) if self.accept(&batch) => {
                    (backoff, last_prepared, last_reason) = Default::default();
                }
                Ok(Some(Assignment::Batch(batch))) => {
                    info!("joining again, to have test {} prepared anew", batch.test);
                    self.client.rejoin();
                    backoff.wait().await;
                }
                Ok(Some(Assignment::Idle { reason, retry })) => {
                    if last_reason.as_ref() != Some(&reason) {
                        info!("no new work: {reason}");
                    }
                    (backoff, last_prepared, last_reason) =
                        (Backoff::default(), None, Some(reason));
                    self.idle(retry).await;
                }
                Err(status) => {
                    warn!("asking for work failed: {}", status.message());
                    backoff.wait().await;
                }
            }
        }
    }

    /// Asks once there is room for more. An answer for a test that was just cancelled is dropped.
    async fn ask(&self) -> Result<Option<Assignment>, Status> {
        self.pool.until_low().await;
        self.decline_failed().await;
        if self.outbox.is_full() {
            warn!("taking no more work until the coordinator has accepted what is in the outbox");
            self.outbox.until(|outbox| !outbox.is_full()).await;
        }
        self.tests.take_cancelled();
        // A pair reaches the outbox before it leaves the pool, so reading the pool first misses none.
        let leases = || &self.pool.leases() | &self.outbox.leases();
        let assignment = self.client.next(leases, self.pool.repeated_stall()).await?;
        Ok(match &assignment {
            Assignment::Prepare(test, _) | Assignment::Batch(Batch { test, .. })
                if self.tests.take_cancelled().contains(test) =>
            {
                None
            }
            _ => Some(assignment),
        })
    }

    /// Queues a batch, if its test is still prepared.
    fn accept(&self, batch: &Batch) -> bool {
        let Some(prepared) = self.tests.get(batch.test) else {
            return false;
        };
        if prepared.begin() {
            info!("playing test {} ({})", batch.test, prepared.request.name);
        }
        self.pool.enqueue(prepared, batch);
        self.set_activity(Activity::Asking);
        true
    }

    async fn idle(&self, retry: Duration) {
        self.set_activity(Activity::Idle);
        let idle = retry.clamp(SHORTEST_IDLE, LONGEST_IDLE);
        let _ = timeout(idle, self.wake.notified()).await;
    }

    async fn answer_prepare(&self, test: TestId, request: Result<Box<PrepareRequest>, Invalid>) {
        let outcome = match request {
            Ok(request) => Box::pin(self.measurement(*request)).await,
            Err(invalid) => Some(Err(failure::machine("understand the test", invalid))),
        };
        match outcome {
            Some(Ok(measurement)) => {
                let prepared = self.tests.get(test);
                if let Some(answer) = prepared.as_ref().and_then(|it| it.answer.as_ref()) {
                    warn_if_refused(test, self.client.tell(test, answer).await);
                    return self.set_activity(Activity::Asking);
                }
                let games = prepared.as_ref().map_or(0, |it| it.concurrency.get());
                let warnings = prepared.map(|it| it.warnings.clone());
                if let Some(warnings) = warnings.filter(|it| !it.is_empty()) {
                    info!("test {test}: {}", warnings.join("; "));
                    warn_if_refused(test, self.client.warn(test, &warnings).await);
                }
                warn_if_refused(test, self.client.ready(test, measurement, games).await);
            }
            Some(Err(failure)) => self.decline(test, &failure).await,
            None => {}
        }
        self.set_activity(Activity::Asking);
    }

    /// The result of preparing a test, now or earlier; `None` if it is cancelled meanwhile.
    async fn measurement(&self, request: PrepareRequest) -> Option<Result<Measurement, Failure>> {
        if let Some(prepared) = self.tests.get(request.test)
            && prepared.request.covers(&request)
        {
            return Some(Ok(prepared.measurement));
        }
        self.set_activity(Activity::Preparing);
        let cancel = self.tests.begin(request.test);
        let _abandon_if_dropped = cancel.drop_guard_ref();
        let preparing = self.prepare(request, cancel.clone());
        let outcome = cancel.run_until_cancelled(preparing).await;
        let (measurement, prepared) = match outcome.filter(|_| !cancel.is_cancelled())? {
            Ok(prepared) => (Ok(prepared.measurement), Some(prepared)),
            Err(failure) => (Err(failure), None),
        };
        self.tests.finish(prepared);
        Some(measurement)
    }

    async fn prepare(
        &self,
        request: PrepareRequest,
        cancel: CancellationToken,
    ) -> Result<PreparedTest, Failure> {
        let test = request.test;
        info!("preparing test {test} ({})", request.name);
        let (progress, mut steps) = mpsc::unbounded_channel();
        let context = Context {
            resources: Arc::clone(&self.resources),
            cancel,
            progress,
            runtime: Handle::current(),
        };
        let work = async {
            // Games finish first, because a build would slow them and they would slow the bench.
            if !self.pool.is_empty() {
                context.announce("finishing other games");
                self.pool.until_empty().await;
            }
            self.decline_failed().await;
            let work = move || prepare::run(&context, request);
            self.threads.run("prepare", work).await
        };
        let relay = async {
            while let Some(step) = steps.recv().await {
                info!("test {test}: {step}");
                self.client.progress(test, step).await;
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
        while let Some((test, failure)) = self.tests.take_failed() {
            self.decline(test, &failure).await;
        }
    }

    async fn decline(&self, test: TestId, failure: &Failure) {
        warn!("leaving test {test}: {}", failure.message);
        warn_if_refused(test, self.client.decline(test, failure).await);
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
