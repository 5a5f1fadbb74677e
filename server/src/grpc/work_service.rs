//! The service for workers.

use std::time::Duration;

use elomill_model::values_to_check;
use elomill_proto::v1::{self, work_server::Work};
use elomill_proto::validate::{line, required};
use elomill_proto::{LeaseId, PROTOCOL_VERSION, Peer, TestId, WorkerId, encode_bench_plan};
use futures_util::{StreamExt, stream};
use tonic::{Request, Response};

use super::{Replies, Reply, Service, done, replies, reply};
use crate::Error;
use crate::auth::SlotKind;
use crate::coordinator::{PlayedPair, WorkerSession};
use crate::scheduler::{Assignment, Notice, PairClaim, Preparation};

/// The most that one call adds to a test's log.
const MAX_WARNINGS: usize = 100;

#[tonic::async_trait]
impl Work for Service<true> {
    type JoinStream = Replies<v1::Notice>;

    async fn join(&self, request: Request<v1::JoinRequest>) -> Reply<Self::JoinStream> {
        if request.get_ref().protocol_version != PROTOCOL_VERSION {
            return Err(Error::Protocol(request.get_ref().protocol_version).into());
        }
        let peer = Peer::of(request.metadata().as_ref());
        let (caller, request) = self.open(request).await?;
        let key = line("worker key", request.key)?;
        let machine = required("machine", request.machine)?;
        let held: Vec<_> = request.test_ids.into_iter().map(TestId).collect();
        let slot = caller.take_slot(SlotKind::Worker)?;
        let session = self.0.join(&caller, key, machine, peer, &held).await?;

        let welcome = v1::notice::Kind::Welcome(v1::notice::Welcome {
            worker_id: session.worker.0,
            coordinator_id: self.0.id().to_owned(),
        });
        let later = stream::unfold(session, async |mut session: WorkerSession| {
            Some((session.notices.recv().await?.into(), session))
        });
        let notices = stream::iter([welcome]).chain(later);
        let notices = notices.map(|kind| Ok(v1::Notice { kind: Some(kind) }));
        Ok(replies(slot, notices))
    }

    async fn next(&self, request: Request<v1::NextRequest>) -> Reply<v1::Assignment> {
        let (caller, request) = self.open(request).await?;
        let held: Vec<_> = request.lease_ids.into_iter().map(LeaseId).collect();
        let stall = Duration::from_millis(request.stall_ms.into());
        let worker = WorkerId(request.worker_id);
        reply(self.0.assign(&caller, worker, &held, stall).await)
    }

    async fn progress(&self, request: Request<v1::ProgressRequest>) -> Reply<v1::Done> {
        let (caller, request) = self.open(request).await?;
        let (worker, test) = (WorkerId(request.worker_id), TestId(request.test_id));
        let warnings = request.warnings.into_iter().take(MAX_WARNINGS);
        let warnings = warnings.map(|text| line("warning", text));
        let warnings = warnings.collect::<Result<_, _>>()?;
        let status = match (request.options, request.times) {
            (Some(spins), _) => Preparation::Options(spins),
            (_, Some(times)) => Preparation::Times(times),
            _ => Preparation::Step(line("step", request.step)?, warnings),
        };
        done(self.0.note_preparation(&caller, worker, test, status).await)
    }

    async fn ready(&self, request: Request<v1::ReadyRequest>) -> Reply<v1::Done> {
        let (caller, request) = self.open(request).await?;
        let (worker, test) = (WorkerId(request.worker_id), TestId(request.test_id));
        let measurement = request.measurement.unwrap_or_default().into();
        let status = Preparation::Ready(measurement, request.concurrency.try_into().ok());
        done(self.0.note_preparation(&caller, worker, test, status).await)
    }

    async fn decline(&self, request: Request<v1::DeclineRequest>) -> Reply<v1::Done> {
        let (caller, request) = self.open(request).await?;
        let (worker, test) = (WorkerId(request.worker_id), TestId(request.test_id));
        let status = Preparation::Failed(required("failure", request.failure)?);
        done(self.0.note_preparation(&caller, worker, test, status).await)
    }

    async fn report(&self, request: Request<v1::ReportRequest>) -> Reply<v1::ReportReply> {
        let (caller, request) = self.open(request).await?;
        let worker = WorkerId(request.worker_id);
        let pairs = request
            .pairs
            .into_iter()
            .map(|pair| played_pair(worker, pair))
            .collect();
        let refused = self.0.report(&caller, worker, pairs).await?;
        let refusals = refused
            .into_iter()
            .map(|(claim, refusal)| v1::report_reply::Refusal {
                test_id: claim.test.0,
                index: claim.index,
                reason: refusal.to_string(),
            });
        Ok(Response::new(v1::ReportReply {
            refusals: refusals.collect(),
        }))
    }

    async fn leave(&self, request: Request<v1::LeaveRequest>) -> Reply<v1::Done> {
        let (caller, request) = self.open(request).await?;
        done(self.0.leave(&caller, WorkerId(request.worker_id)).await)
    }
}

fn played_pair(worker: WorkerId, pair: v1::PlayedPair) -> PlayedPair {
    PlayedPair {
        claim: PairClaim {
            worker,
            test: TestId(pair.test_id),
            lease: LeaseId(pair.lease_id),
            index: pair.index,
        },
        games: pair.pair.unwrap_or_default(),
        elapsed: Duration::from_millis(pair.millis.into()),
    }
}

impl From<Notice> for v1::notice::Kind {
    fn from(notice: Notice) -> Self {
        match notice {
            Notice::Wake => Self::Wake(v1::Done {}),
            Notice::Cancel(test) => Self::CancelTestId(test.0),
        }
    }
}

impl From<Assignment> for v1::Assignment {
    fn from(assignment: Assignment) -> Self {
        use v1::assignment::{Batch, Idle, Kind, Prepare};
        let kind = match assignment {
            Assignment::Prepare {
                test,
                spec,
                games_at_once,
                bench,
                any_speed,
            } => Kind::Prepare(Prepare {
                test_id: test.0,
                test_name: spec.name.clone(),
                concurrency: games_at_once.get(),
                any_speed,
                bench: encode_bench_plan(bench),
                tuned: (spec.frozen.tunables(&spec.goal).iter().map(values_to_check)).collect(),
                speed_seconds: spec.goal.speed_seconds().map_or(0, u64::from),
                list_options: spec.frozen.auto_parameters.is_some(),
                ..spec.preparation()
            }),
            Assignment::Batch {
                test,
                lease,
                pairs,
                time_scale,
                trials,
            } => Kind::Batch(Batch {
                lease_id: lease.0,
                test_id: test.0,
                first_pair: pairs.start,
                pairs: (pairs.end - pairs.start).try_into().unwrap_or(u32::MAX),
                time_scale,
                trials,
            }),
            Assignment::Idle { reason, retry } => Kind::Idle(Idle {
                reason,
                retry_ms: retry.as_millis().try_into().unwrap_or(u32::MAX),
            }),
        };
        Self { kind: Some(kind) }
    }
}
