//! A worker that speaks the whole protocol on a connection of its own, and runs no engines.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail};
use elomill_proto::v1::{self, assignment::Kind};
use elomill_proto::{PROTOCOL_VERSION, is_transient};
use h2::RecvStream;
use prost::Message;

use crate::{Repertoire, channel::Channel};

/// A real worker's limit.
const MAX_REPORT_PAIRS: usize = 256;
/// The number of `ReportRequest.pairs`.
const PAIRS_FIELD: u32 = 2;
const ATTEMPTS: u32 = 100;
const RETRY_DELAY_MS: Range<u64> = 200..2000;

/// A test and the index of one of its pairs.
pub type PairId = (u64, u64);

pub struct Worker {
    channel: Channel,
    id: u64,
    pub cores: u32,
    /// Those that have been answered.
    pub calls: usize,
    games: Arc<Repertoire>,
    test_id: u64,
    lease_id: u64,
    /// The pairs of that lease that it has not reported.
    leased: Range<u64>,
}

impl Worker {
    pub async fn join(
        mut channel: Channel,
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
        let (first, mut notices) =
            insist::<v1::Notice>(&mut channel, "Join", request.encode_to_vec()).await?;
        let Some(v1::notice::Kind::Welcome(welcome)) = first.kind else {
            bail!("a worker was not welcomed");
        };
        // It is online for as long as this stream is open, which h2 ends if much of it goes unread.
        tokio::spawn(async move {
            while let Some(Ok(notice)) = notices.data().await {
                _ = notices.flow_control().release_capacity(notice.len());
            }
        });
        Ok(Self {
            channel,
            id: welcome.worker_id,
            cores,
            calls: 0,
            games,
            test_id: 0,
            lease_id: 0,
            leased: 0..0,
        })
    }

    pub async fn disconnect(self) {
        self.channel.close().await;
    }

    /// Makes sure that it has pairs to play, preparing tests as it is told. False if there are none.
    pub async fn lease(&mut self) -> anyhow::Result<bool> {
        while self.leased.is_empty() {
            let request = v1::NextRequest {
                worker_id: self.id,
                ..Default::default()
            };
            let next: v1::Assignment = self.call("Next", request.encode_to_vec()).await?;
            match next.kind.context("an empty assignment")? {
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
        let mut request = v1::ReportRequest {
            worker_id: self.id,
            pairs: Vec::new(),
        }
        .encode_to_vec();
        for &(test_id, index) in &pairs {
            let claim = v1::PlayedPair {
                test_id,
                lease_id: self.lease_id,
                index,
                pair: None,
                millis: pair_time.as_millis().try_into().unwrap_or(u32::MAX),
            };
            // Encoded messages that follow each other are read as one with the fields of both.
            let played = [&claim.encode_to_vec(), self.games.encoded(index)].concat();
            prost::encoding::bytes::encode(PAIRS_FIELD, &played, &mut request);
        }
        let reply: v1::ReportReply = self.call("Report", request).await?;
        match reply.refusals.first() {
            Some(refusal) => bail!("a pair was refused: {}", refusal.reason),
            None => Ok(pairs),
        }
    }

    async fn prepare(&mut self, test_id: u64) -> anyhow::Result<()> {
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
        let v1::Done {} = self.call("Ready", request.encode_to_vec()).await?;
        Ok(())
    }

    async fn call<M: Message + Default>(
        &mut self,
        method: &str,
        request: Vec<u8>,
    ) -> anyhow::Result<M> {
        let (reply, mut rest) = insist(&mut self.channel, method, request).await?;
        // A stream that is dropped before its end is reset, which would be work for the coordinator.
        rest.trailers().await?;
        self.calls += 1;
        Ok(reply)
    }
}

/// Repeats a call while the coordinator is busy, as a real worker does.
async fn insist<M: Message + Default>(
    channel: &mut Channel,
    method: &str,
    request: Vec<u8>,
) -> anyhow::Result<(M, RecvStream)> {
    for _ in 1..ATTEMPTS {
        match channel.call(method, &request).await {
            Err(error) if error.downcast_ref().is_some_and(is_transient) => {}
            answer => return answer,
        }
        tokio::time::sleep(Duration::from_millis(fastrand::u64(RETRY_DELAY_MS))).await;
    }
    channel.call(method, &request).await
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
