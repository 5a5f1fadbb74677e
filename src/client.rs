//! Calls to a coordinator, which is started in this process if there is none to join.

use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, SocketAddr};
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Context;
use elomill_model::{FrozenWork, Test};
use elomill_proto::{
    BlobStore, Capability, Connection, Digest, Location, Peer, TestId, TransferError, is_transient,
    v1,
};
use elomill_server::{DataDir, Error, Options, Server, listen};
use tokio::time::timeout;
use tonic::{Code, Response, Status};

use crate::call_error::CallError;
use crate::endpoint::Endpoint;
use crate::job::{Job, JobRef, series_request, submission_key, test_request};
use crate::serve_marker::ServeMarker;

/// How long a call is tried again before the coordinator counts as unreachable.
const RETRY_TIMEOUT: Duration = Duration::from_secs(5);
/// The same behind a proxy. The proxy's answer shows that the address is right, so the coordinator is
/// probably restarting.
const PROXY_RETRY_TIMEOUT: Duration = Duration::from_mins(2);
const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// Long enough for a proxy's rate limit, and random so that commands do not all return at once.
const REMOTE_RETRY_MILLIS: Range<u64> = 500..1500;
/// How long another process may take to open the data directory and say where it listens.
const START_TIMEOUT: Duration = Duration::from_mins(1);
const ANY_LOOPBACK_PORT: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

pub struct Client {
    pub endpoint: Endpoint,
    pub connection: Connection,
    /// The coordinator, if it runs in this process.
    hosted: Option<Server>,
}

impl Client {
    /// Runs `act` with a client, and then shuts down any coordinator that it started.
    pub async fn with<T>(
        endpoint: Endpoint,
        act: impl AsyncFnOnce(&mut Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let (connection, hosted) = match &endpoint {
            Endpoint::Remote(connection) => (connection.clone().announcing(), None),
            Endpoint::Local(dir) => join_or_host(dir, ANY_LOOPBACK_PORT).await?,
        };
        let mut client = Self {
            endpoint,
            connection,
            hosted,
        };
        client.refuse_suspended_host().await?;
        let outcome = act(&mut client).await;
        client.stop_hosting().await;
        outcome
    }

    /// A suspended process keeps its data folder and its port, so calls to it would hang.
    async fn refuse_suspended_host(&self) -> Result<(), CallError> {
        if let (Endpoint::Local(dir), None) = (&self.endpoint, &self.hosted) {
            let mut tests = self.connection.tests();
            let Err(_) = timeout(RETRY_TIMEOUT, tests.list_workers(v1::Done {})).await else {
                return Ok(());
            };
            return Err(CallError::Unreachable {
                url: self.connection.url().to_owned(),
                cause: format!(
                    "the command that has {} does not answer; if it is suspended, continue it \
                     with `fg` or end it",
                    dir.root().display()
                ),
            });
        }
        Ok(())
    }

    /// Leaves the data folder to other commands, until [`Self::reconnect`].
    pub async fn stop_hosting(&mut self) {
        if let Some(server) = self.hosted.take() {
            server.shut_down().await;
        }
    }

    pub fn is_host(&self) -> bool {
        self.hosted.is_some()
    }

    pub fn page_of(&self, job: &Job) -> String {
        format!("{}{}", self.connection.url(), job.path())
    }

    /// Offers a person at a terminal a link that unlocks the buttons on a local test's page. It is
    /// a secret, so it is kept out of logs and pipes.
    pub async fn offer_login(&self, job: &Job) {
        if let (Endpoint::Local(dir), true) = (&self.endpoint, io::stderr().is_terminal())
            && let Ok(path) = dir.login_path().await
        {
            let (url, next) = (self.connection.url(), job.path());
            crate::terminal::note(format!(
                "  To use its buttons, log in once: {url}{path}?next={next}"
            ));
        }
    }

    /// After a lost connection: takes over from a command that has exited, on the same port if
    /// that is free, so that open pages keep working. A remote connection reconnects by itself.
    pub async fn reconnect(&mut self) -> anyhow::Result<()> {
        let pause = match self.endpoint {
            Endpoint::Local(_) => RETRY_PAUSE,
            Endpoint::Remote(_) => Duration::from_millis(fastrand::u64(REMOTE_RETRY_MILLIS)),
        };
        tokio::time::sleep(pause).await;
        if let (Endpoint::Local(dir), None) = (&self.endpoint, &self.hosted) {
            let before = self
                .connection
                .url()
                .trim_start_matches("http://")
                .parse()
                .ok();
            let before = before.filter(|address: &SocketAddr| address.ip().is_loopback());
            (self.connection, self.hosted) =
                join_or_host(dir, before.unwrap_or(ANY_LOOPBACK_PORT)).await?;
        }
        Ok(())
    }

    /// Makes a call, and again for a while if the coordinator is busy or being taken over.
    pub async fn call<T>(
        &mut self,
        call: impl AsyncFn(&Connection) -> Result<Response<T>, Status>,
    ) -> anyhow::Result<T> {
        let (start, mut limit) = (Instant::now(), RETRY_TIMEOUT);
        loop {
            let status = match call(&self.connection).await {
                Ok(reply) => return Ok(reply.into_inner()),
                Err(status) => status,
            };
            let error = self.explain(&status);
            if !is_transient(&status) {
                return Err(error.into());
            }
            if Connection::ended_at_proxy(&status) && limit != PROXY_RETRY_TIMEOUT {
                limit = PROXY_RETRY_TIMEOUT;
                let seconds = limit.as_secs();
                crate::terminal::warn(format!("{error}; trying again for up to {seconds} s"));
            }
            if start.elapsed() > limit {
                return Err(error.into());
            }
            Box::pin(self.reconnect()).await?;
        }
    }

    pub fn explain(&self, status: &Status) -> CallError {
        if !is_transient(status) {
            return CallError::Refused(elomill_proto::reason_for(status));
        }
        CallError::Unreachable {
            url: self.connection.url().to_owned(),
            cause: elomill_proto::reason_for(status),
        }
    }

    /// Refuses a coordinator that lacks one of `needs`, and would ignore that part of a request.
    pub async fn require(
        &mut self,
        needs: impl IntoIterator<Item = Capability>,
    ) -> anyhow::Result<Peer> {
        let get_peer = async |to: &Connection| {
            let reply = to.tests().list(v1::ListRequest::default()).await?;
            Ok(Response::new(Peer::of(reply.metadata().as_ref())))
        };
        let coordinator = self.call(get_peer).await?;
        match coordinator.lacks(needs) {
            Some(need) => anyhow::bail!("{}", too_old(&coordinator, need)),
            None => Ok(coordinator),
        }
    }

    /// Uploads the files of `work` from `blobs`, and queues it.
    pub async fn submit(&mut self, work: FrozenWork, blobs: &BlobStore) -> anyhow::Result<Job> {
        let coordinator = self.require(work.needs_of_coordinator()).await?;
        if let Some(lacked) = coordinator.lacks([Capability::IndexOrder]) {
            crate::terminal::warn(too_old(&coordinator, lacked));
        }
        for location in work.locations() {
            if let Location::Blob(digest) = location {
                self.upload(digest, blobs).await?;
            }
        }
        let key = submission_key();
        Ok(match work {
            FrozenWork::Test(spec) => {
                let request = v1::SubmitRequest {
                    spec: Some((*spec).into()),
                    key,
                };
                self.call(async |to| to.tests().submit(request.clone()).await)
                    .await?
                    .try_into()?
            }
            FrozenWork::Series(plan) => {
                let request = v1::SubmitSeriesRequest {
                    plan: Some(plan.into()),
                    key,
                };
                self.call(async |to| to.series().submit(request.clone()).await)
                    .await?
                    .try_into()?
            }
        })
    }

    pub async fn test(&mut self, id: TestId) -> anyhow::Result<Test> {
        Ok(self
            .call(async |to| to.tests().get(test_request(id)).await)
            .await?
            .try_into()?)
    }

    /// `last` means the newest test, or its series if it is part of one.
    pub async fn find(&mut self, which: JobRef) -> anyhow::Result<Job> {
        if let JobRef::Numbered(id) = which {
            return self.get(id).await;
        }
        let request = v1::ListRequest {
            limit: 1,
            ..v1::ListRequest::default()
        };
        let mut page = self.call(async |to| to.tests().list(request).await).await?;
        let newest: Test = page
            .tests
            .pop()
            .context("there are no tests yet; `elomill test` starts one")?
            .try_into()?;
        self.get(newest.series.unwrap_or(newest.id)).await
    }

    pub async fn get(&mut self, id: TestId) -> anyhow::Result<Job> {
        let test = async |to: &Connection| to.tests().get(test_request(id)).await;
        self.call_either(test, async |to| to.series().get(series_request(id)).await)
            .await
    }

    pub async fn stop(&mut self, id: TestId) -> anyhow::Result<Job> {
        let test = async |to: &Connection| to.tests().stop(test_request(id)).await;
        self.call_either(test, async |to| to.series().stop(series_request(id)).await)
            .await
    }

    pub async fn resume(&mut self, id: TestId) -> anyhow::Result<Job> {
        let test = async |to: &Connection| to.tests().resume(test_request(id)).await;
        self.call_either(test, async |to| {
            to.series().resume(series_request(id)).await
        })
        .await
    }

    /// Makes the call for a test, or the one for a series if there is no test of that number.
    async fn call_either(
        &mut self,
        for_test: impl AsyncFn(&Connection) -> Result<Response<v1::Test>, Status>,
        for_series: impl AsyncFn(&Connection) -> Result<Response<v1::Series>, Status>,
    ) -> anyhow::Result<Job> {
        let either = async |to: &Connection| match for_test(to).await {
            Err(status) if status.code() == Code::NotFound => {
                Ok(for_series(to).await?.map(Job::try_from))
            }
            reply => Ok(reply?.map(Job::try_from)),
        };
        Ok(self.call(either).await??)
    }

    pub async fn upload(&mut self, digest: Digest, blobs: &BlobStore) -> anyhow::Result<()> {
        self.call(
            async |to| match to.upload(digest, &blobs.path(digest)).await {
                Ok(()) => Ok(Response::new(())),
                Err(TransferError::Rpc(status)) => Err(status),
                Err(other) => Err(Status::data_loss(format!("cannot upload a file: {other}"))),
            },
        )
        .await
    }
}

fn too_old(Peer { version, .. }: &Peer, lacked: Capability) -> String {
    format!("the coordinator runs Elomill {version}, and only a newer one {lacked}; upgrade it")
}

/// Makes one call to the coordinator.
pub async fn ask<T>(
    endpoint: Endpoint,
    call: impl AsyncFn(&Connection) -> Result<Response<T>, Status>,
) -> anyhow::Result<T> {
    Client::with(endpoint, async |client| client.call(call).await).await
}

async fn join_or_host(
    dir: &DataDir,
    preferred: SocketAddr,
) -> anyhow::Result<(Connection, Option<Server>)> {
    let deadline = Instant::now() + START_TIMEOUT;
    let (address, hosted) = loop {
        match (dir.occupy(), dir.address()) {
            (Ok(lock), _) => {
                ServeMarker::of(dir).clear()?;
                let listener = listen(preferred).or_else(|_| listen(ANY_LOOPBACK_PORT));
                let listener = listener.context("cannot listen on the loopback interface")?;
                let server =
                    Server::start(lock, listener, embedded(), elomill_dashboard::router).await?;
                break (server.address(), Some(server));
            }
            (Err(Error::Occupied(_)), Some(address)) => break (address, None),
            (Err(Error::Occupied(_)), None) if Instant::now() < deadline => {
                tokio::time::sleep(RETRY_PAUSE).await;
            }
            (Err(error), _) => return Err(error.into()),
        }
    };
    Ok((
        Connection::new(&address.to_string(), Some(&dir.local_token()?))?.announcing(),
        hosted,
    ))
}

fn embedded() -> Options {
    let mut options = Options::default();
    options.policy.followed_only = true;
    options
}
