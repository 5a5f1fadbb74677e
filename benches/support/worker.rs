//! A worker that speaks the whole protocol on a connection of its own, and runs no engines.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use elomill_proto::v1::{self, assignment::Kind};
use elomill_proto::{Connection, PROTOCOL_VERSION, is_transient};
use tonic::{Response, Status};

use super::Repertoire;

/// A real worker's limit.
const MAX_REPORT_PAIRS: usize = 256;
const ATTEMPTS: u32 = 100;
const RETRY_DELAY_MS: Range<u64> = 200..2000;

/// A test and the index of one of its pairs.
pub type PairId = (u64, u64);

pub struct Worker {
    connection: Connection,
    id: u64,
    pub cores: u32,
    games: Arc<Repertoire>,
    test_id: u64,
    lease_id: u64,
    /// The pairs of that lease that it has not reported.
    leased: Range<u64>,
}

impl Worker {
    /// Joins, and stays online for as long as the runtime and the coordinator last.
    pub async fn join(
        connection: Connection,
        name: String,
        cores: u32,
        games: Arc<Repertoire>,
    ) -> anyhow::Result<Self> {
        let request = v1::JoinRequest {
            protocol_version: PROTOCOL_VERSION,
            key: name.clone(),
            machine: Some(machine(name, cores)),
            ..Default::default()
        };
        let join = || async { connection.work().join(request.clone()).await };
        let mut notices = insist(join).await?;
        let first = notices.message().await?.and_then(|notice| notice.kind);
        let Some(v1::notice::Kind::Welcome(welcome)) = first else {
            bail!("a worker was not welcomed");
        };
        tokio::spawn(async move { while let Ok(Some(_)) = notices.message().await {} });
        Ok(Self {
            connection,
            id: welcome.worker_id,
            cores,
            games,
            test_id: 0,
            lease_id: 0,
            leased: 0..0,
        })
    }

    /// Makes sure that it has pairs to play, preparing tests as it is told. False if there are none.
    pub async fn lease(&mut self) -> anyhow::Result<bool> {
        while self.leased.is_empty() {
            let request = v1::NextRequest {
                worker_id: self.id,
                ..Default::default()
            };
            let next = || async { self.connection.work().next(request.clone()).await };
            match insist(next).await?.kind.context("an empty assignment")? {
                Kind::Prepare(prepare) => self.prepare(prepare.test_id).await?,
                Kind::Batch(batch) => {
                    (self.test_id, self.lease_id) = (batch.test_id, batch.lease_id);
                    self.leased = batch.first_pair..batch.first_pair + u64::from(batch.pairs);
                }
                Kind::Idle(_) => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Reports up to `most` of its leased pairs, and returns them once they are acknowledged.
    pub async fn report(
        &mut self,
        most: usize,
        pair_time: Duration,
    ) -> anyhow::Result<Vec<PairId>> {
        let indices = self.leased.by_ref().take(most.min(MAX_REPORT_PAIRS));
        let pairs: Vec<_> = indices.map(|index| (self.test_id, index)).collect();
        let played = |&(test_id, index): &PairId| v1::PlayedPair {
            test_id,
            lease_id: self.lease_id,
            index,
            pair: Some(self.games.pair(index)),
            millis: pair_time.as_millis().try_into().unwrap_or(u32::MAX),
        };
        let request = || v1::ReportRequest {
            worker_id: self.id,
            pairs: pairs.iter().map(played).collect(),
        };
        let reply = insist(|| async { self.connection.work().report(request()).await }).await?;
        match reply.refusals.first() {
            Some(refusal) => bail!("a pair was refused: {}", refusal.reason),
            None => Ok(pairs),
        }
    }

    async fn prepare(&self, test_id: u64) -> anyhow::Result<()> {
        let request = v1::ReadyRequest {
            worker_id: self.id,
            test_id,
            measurement: Some(v1::Measurement {
                dev_nodes: Some(4_000_000),
                base_nodes: Some(4_100_000),
                base_nps: Some(fastrand::u64(800_000..2_000_000)),
            }),
            ..Default::default()
        };
        insist(|| async { self.connection.work().ready(request).await }).await?;
        Ok(())
    }
}

/// Repeats a call while the coordinator is busy, as a real worker does.
async fn insist<T, F>(call: impl Fn() -> F) -> Result<T, Status>
where
    F: Future<Output = Result<Response<T>, Status>>,
{
    for _ in 1..ATTEMPTS {
        match call().await {
            Err(status) if is_transient(&status) => {}
            answer => return answer.map(Response::into_inner),
        }
        tokio::time::sleep(Duration::from_millis(fastrand::u64(RETRY_DELAY_MS))).await;
    }
    call().await.map(Response::into_inner)
}

fn machine(name: String, cores: u32) -> v1::Machine {
    let features = "popcnt ssse3 sse4.1 sse4.2 bmi1 bmi2 fma avx avx2";
    let tools = "make cmake cargo rustc cc c++ gcc g++ clang clang++";
    let version = |tool: &str| (tool.to_owned(), "12.2.0".to_owned());
    v1::Machine {
        name,
        platform: format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH),
        cpu: "Simulated processor".to_owned(),
        cpu_features: features.split(' ').map(str::to_owned).collect(),
        cores,
        memory_mb: 1024 * u64::from(cores),
        tools: tools.split(' ').map(version).collect(),
        ..v1::Machine::default()
    }
}
