//! Calls to the coordinator, which are repeated while it is unreachable.

mod join;

use std::collections::BTreeSet;
use std::time::Duration;

use elomill_proto::v1::{self, work_client::WorkClient};
use elomill_proto::{Connection, Failure, LeaseId, Measurement, TestId, Transport, is_transient};
use tokio::sync::watch;
use tokio::time::timeout;
use tonic::{Code, Response, Status};
use tracing::debug;

pub use join::{Identity, Subscription};

use crate::{assignment::Assignment, backoff::Backoff};

/// The wait for a reply. It doubles each time that it runs out, for the sake of slow links.
pub const FIRST_DEADLINE: Duration = Duration::from_secs(10);
const LONGEST_DEADLINE: Duration = Duration::from_secs(160);

/// The worker's side of the `Work` service.
pub struct Client {
    connection: Connection,
    /// `None` asks the [`Subscription`] to join again, and holds calls back until it has.
    session: watch::Sender<Option<Session>>,
}

/// The time from a Welcome to the end of its stream of notices.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Session {
    worker_id: u64,
    number: u64,
}

impl Client {
    /// A client whose calls wait until [`Subscription::stay_joined`] gives it a session.
    pub fn new(connection: Connection) -> Self {
        let session = watch::Sender::new(None);
        Self {
            connection,
            session,
        }
    }

    /// Joins afresh, after which the coordinator assumes nothing about this worker.
    pub fn rejoin(&self) {
        self.session.send_replace(None);
    }

    /// Asks for work. Each try names the leases that are held at that moment.
    pub async fn next(
        &self,
        leases: impl Fn() -> BTreeSet<LeaseId>,
        stall: Duration,
    ) -> Result<Assignment, Status> {
        let reply = self.call(|mut client, worker_id| {
            let request = v1::NextRequest {
                worker_id,
                lease_ids: leases().into_iter().map(|lease| lease.0).collect(),
                stall_ms: stall.as_millis().try_into().unwrap_or(u32::MAX),
            };
            async move { client.next(request).await }
        });
        Ok(reply.await?.try_into()?)
    }

    /// Says how far a preparation is. It is tried once, since nothing depends on it.
    pub async fn progress(&self, test: TestId, step: String) {
        let request = v1::ProgressRequest {
            worker_id: self.joined().await.worker_id,
            test_id: test.0,
            step,
            ..Default::default()
        };
        let _ = timeout(FIRST_DEADLINE, self.connection.work().progress(request)).await;
    }

    /// Has these lines put into a test's log.
    pub async fn warn(&self, test: TestId, warnings: &[String]) -> Result<(), Status> {
        let news = v1::ProgressRequest {
            step: "starting the engines".to_owned(),
            warnings: warnings.to_vec(),
            ..Default::default()
        };
        self.tell(test, &news).await
    }

    /// Sends `news` of a test's preparation until it has arrived.
    pub async fn tell(&self, test: TestId, news: &v1::ProgressRequest) -> Result<(), Status> {
        let reply = self.call(|mut client, worker_id| async move {
            let request = v1::ProgressRequest {
                worker_id,
                test_id: test.0,
                ..news.clone()
            };
            client.progress(request).await
        });
        reply.await.map(drop)
    }

    /// Says that a test is prepared, and how many of its games will be played at once.
    pub async fn ready(
        &self,
        test: TestId,
        measurement: Measurement,
        concurrency: u32,
    ) -> Result<(), Status> {
        let reply = self.call(|mut client, worker_id| async move {
            let request = v1::ReadyRequest {
                worker_id,
                test_id: test.0,
                measurement: Some(measurement.into()),
                concurrency,
            };
            client.ready(request).await
        });
        reply.await.map(drop)
    }

    /// Leaves a test.
    pub async fn decline(&self, test: TestId, failure: &Failure) -> Result<(), Status> {
        let reply = self.call(|mut client, worker_id| async move {
            let request = v1::DeclineRequest {
                worker_id,
                test_id: test.0,
                failure: Some(failure.clone().into()),
            };
            client.decline(request).await
        });
        reply.await.map(drop)
    }

    /// Sends finished pairs.
    pub async fn report(&self, pairs: &[v1::PlayedPair]) -> Result<v1::ReportReply, Status> {
        self.call(|client, worker_id| v1::PlayedPair::report(client, worker_id, pairs))
            .await
    }

    /// Gives back all leases. It is tried once, since they also end by themselves.
    pub async fn leave(&self) {
        let session = *self.session.borrow();
        if let Some(Session { worker_id, .. }) = session {
            let request = v1::LeaveRequest { worker_id };
            let _ = self.connection.work().leave(request).await;
        }
    }

    /// Repeats a call until it is answered, or refused for good.
    async fn call<T, F>(&self, send: impl Fn(WorkClient<Transport>, u64) -> F) -> Result<T, Status>
    where
        F: Future<Output = Result<Response<T>, Status>>,
    {
        let mut backoff = Backoff::default();
        let mut deadline = FIRST_DEADLINE;
        loop {
            let session = self.joined().await;
            match timeout(deadline, send(self.connection.work(), session.worker_id)).await {
                Ok(Ok(reply)) => return Ok(reply.into_inner()),
                // Both need a new join, which ends the worker if its token has been revoked.
                Ok(Err(status))
                    if matches!(status.code(), Code::Aborted | Code::Unauthenticated) =>
                {
                    self.end(session);
                }
                Ok(Err(status)) if is_transient(&status) => debug!("trying again: {status}"),
                Ok(Err(status)) => return Err(status),
                Err(_) => deadline = LONGEST_DEADLINE.min(2 * deadline),
            }
            backoff.wait().await;
        }
    }

    async fn joined(&self) -> Session {
        let mut sessions = self.session.subscribe();
        loop {
            if let Some(session) = *sessions.borrow_and_update() {
                return session;
            }
            let _ = sessions.changed().await;
        }
    }

    /// Ends this session, but not one that has replaced it since.
    fn end(&self, session: Session) {
        self.session
            .send_if_modified(|current| current.take_if(|current| *current == session).is_some());
    }
}
