//! Joining the coordinator, listening to its notices, and joining again when they end.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use elomill_proto::v1::{self, notice::Kind, notice::Welcome};
use elomill_proto::{
    Capability, Connection, PROTOCOL_VERSION, Peer, TestId, internal::Machine, is_transient,
    reason_for,
};
use semver::Version;
use tokio::{sync::Notify, time::timeout};
use tonic::{Code, Status, Streaming};
use tracing::{info, warn};

use super::{Client, FIRST_DEADLINE, Session};
use crate::{WorkerError, active_tests::ActiveTests, backoff::Backoff};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// After a session this long, the delays before joining start again from the shortest.
const STEADY_SESSION: Duration = Duration::from_secs(2);

/// Where a worker joins, and what it says of itself.
pub struct Identity {
    pub connection: Connection,
    pub key: String,
    pub machine: Machine,
}

/// An accepted join, with its stream of notices.
pub struct Subscription<'a> {
    identity: &'a Identity,
    welcome: Welcome,
    notices: Streaming<v1::Notice>,
}

impl Identity {
    /// Joins as soon as the coordinator can be reached.
    pub async fn join(&self) -> Result<Subscription<'_>, WorkerError> {
        // Only the first join gives up on a refusal, which then most likely means a wrong address.
        // After that it is more likely a proxy's temporary fault.
        let is_final = |status: &Status| {
            !is_transient(status) && !matches!(status.code(), Code::ResourceExhausted)
        };
        self.join_unless(is_final, BTreeSet::new).await
    }

    async fn join_unless(
        &self,
        is_final: impl Fn(&Status) -> bool,
        tests: impl Fn() -> BTreeSet<TestId>,
    ) -> Result<Subscription<'_>, WorkerError> {
        let url = self.connection.url();
        let mut backoff = Backoff::default();
        let mut last_reason = None;
        loop {
            let status = match timeout(FIRST_DEADLINE, self.try_join(tests())).await {
                Ok(Ok(subscription)) => return Ok(subscription),
                Ok(Err(status)) => status,
                Err(_) => Status::deadline_exceeded("it does not answer"),
            };
            let reason = reason_for(&status);
            match status.code() {
                Code::Unauthenticated | Code::PermissionDenied => {
                    let url = url.to_owned();
                    return Err(WorkerError::Token { url, reason });
                }
                Code::FailedPrecondition => return Err(WorkerError::Protocol(reason)),
                _ if is_final(&status) => {
                    let url = url.to_owned();
                    return Err(WorkerError::Refused { url, reason });
                }
                _ if last_reason.as_ref() == Some(&reason) => {}
                _ => warn!("cannot join {url}, and will keep trying: {reason}"),
            }
            last_reason = Some(reason);
            backoff.wait().await;
        }
    }

    async fn try_join(&self, tests: BTreeSet<TestId>) -> Result<Subscription<'_>, Status> {
        let request = v1::JoinRequest {
            protocol_version: PROTOCOL_VERSION,
            key: self.key.clone(),
            machine: Some(self.machine.clone().into()),
            test_ids: tests.into_iter().map(|test| test.0).collect(),
        };
        let connection = self.connection.clone().announcing();
        let reply = connection.work().join(request).await?;
        let coordinator = Peer::of(reply.metadata().as_ref());
        let chosen = [&self.machine.only_engines, &self.machine.preferred_engines];
        if chosen.iter().any(|it| !it.is_empty()) && !coordinator.has(Capability::Teams) {
            let why = "the coordinator is too old to follow a choice of engines; upgrade it, or leave out --only and --prefer";
            return Err(Status::failed_precondition(why));
        }
        let theirs = coordinator.version;
        let mut notices = reply.into_inner();
        let first = notices.message().await?.and_then(|notice| notice.kind);
        let Some(Kind::Welcome(welcome)) = first else {
            return Err(Status::unavailable("it sent no welcome"));
        };
        let Machine {
            name,
            cores,
            memory_mb,
            sandbox,
            ..
        } = &self.machine;
        let (url, id) = (self.connection.url(), welcome.worker_id);
        let plural = if cores.get() == 1 { "" } else { "s" };
        info!(
            "joined {url} as worker {id} ({name}), with {cores} core{plural} and {memory_mb} MB; \
             sandbox: {sandbox}"
        );
        if Version::parse(&theirs).ok() > Version::parse(VERSION).ok() {
            warn!(
                "the coordinator runs Elomill {theirs} and this worker {VERSION}, so it may miss \
                 some tests; {url}/workers says how to get the newer one"
            );
        }
        Ok(Subscription {
            identity: self,
            welcome,
            notices,
        })
    }
}

impl Subscription<'_> {
    /// Names the coordinator's database.
    pub fn coordinator_id(&self) -> &str {
        &self.welcome.coordinator_id
    }

    /// Keeps `client` joined and acts on notices. It returns only if another coordinator has taken
    /// over the address, since nothing that the worker holds is then of use.
    pub async fn stay_joined(
        mut self,
        client: &Client,
        tests: &ActiveTests,
        wake: &Notify,
    ) -> Result<(), WorkerError> {
        let identity = self.identity;
        let coordinator_id = self.coordinator_id().to_owned();
        let mut backoff = Backoff::default();
        let mut number = 0;
        while self.coordinator_id() == coordinator_id {
            number += 1;
            let began = Instant::now();
            self.listen(number, client, tests, wake).await;
            if began.elapsed() > STEADY_SESSION {
                backoff = Backoff::default();
            }
            backoff.wait().await;
            self = identity.join_unless(|_| false, || tests.ids()).await?;
            // A wake notice may have been missed while there was no session.
            wake.notify_one();
        }
        warn!("the coordinator has a different database now, so its earlier tests are dropped");
        Ok(())
    }

    /// Listens until either side ends the session.
    async fn listen(mut self, number: u64, client: &Client, tests: &ActiveTests, wake: &Notify) {
        let worker_id = self.welcome.worker_id;
        client
            .session
            .send_replace(Some(Session { worker_id, number }));
        let mut session = client.session.subscribe();
        let reason = loop {
            let notice = tokio::select! {
                notice = self.notices.message() => notice,
                _ = session.changed() => return,
            };
            match notice.map(|notice| notice.map(|notice| notice.kind)) {
                Ok(Some(Some(Kind::Wake(_)))) => wake.notify_one(),
                Ok(Some(Some(Kind::CancelTestId(test)))) => {
                    tests.cancel(TestId(test));
                    wake.notify_one();
                }
                Ok(Some(_)) => {}
                Ok(None) => break "it closed the connection".to_owned(),
                Err(status) => break reason_for(&status),
            }
        };
        warn!("lost the coordinator, and will play on while it is away: {reason}");
        client.rejoin();
    }
}
