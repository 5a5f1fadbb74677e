//! The service for people.

use elomill_proto::v1::{self, tests_server::Tests};
use elomill_proto::validate::{line, required};
use elomill_proto::{Invalid, TestId, WorkerId};
use futures_util::StreamExt;
use tonic::{Request, Response};

use super::{Replies, Reply, Service, reply};
use crate::PgnPage;

#[tonic::async_trait]
impl Tests for Service {
    type WatchStream = Replies<v1::Test>;

    async fn submit(&self, request: Request<v1::SubmitRequest>) -> Reply<v1::Test> {
        let (caller, request) = self.open(request).await?;
        if request.key.is_empty() {
            return Err(Invalid::new("submission key", "it is empty").into());
        }
        let (spec, key) = (
            required("spec", request.spec)?,
            line("submission key", request.key)?,
        );
        reply(self.coordinator.submit(&caller, spec, key).await)
    }

    async fn get(&self, request: Request<v1::TestRequest>) -> Reply<v1::Test> {
        reply(
            self.coordinator
                .test(TestId(request.get_ref().test_id))
                .await,
        )
    }

    async fn watch(&self, request: Request<v1::TestRequest>) -> Reply<Self::WatchStream> {
        let changes = self.coordinator.follow(TestId(request.get_ref().test_id));
        Ok(Response::new(changes.map(|test| Ok(test?.into())).boxed()))
    }

    async fn list(&self, request: Request<v1::ListRequest>) -> Reply<v1::ListReply> {
        let v1::ListRequest { before, limit } = request.into_inner();
        let tests = self
            .coordinator
            .tests((before > 0).then_some(TestId(before)), limit)
            .await?;
        let tests = tests.into_iter().map(Into::into).collect();
        Ok(Response::new(v1::ListReply { tests }))
    }

    async fn stop(&self, request: Request<v1::TestRequest>) -> Reply<v1::Test> {
        let (caller, request) = self.open(request).await?;
        reply(
            self.coordinator
                .stop(&caller, TestId(request.test_id))
                .await,
        )
    }

    async fn resume(&self, request: Request<v1::TestRequest>) -> Reply<v1::Test> {
        let (caller, request) = self.open(request).await?;
        reply(
            self.coordinator
                .resume(&caller, TestId(request.test_id))
                .await,
        )
    }

    async fn set_excluded(&self, request: Request<v1::SetExcludedRequest>) -> Reply<v1::Test> {
        let (caller, request) = self.open(request).await?;
        let (test, worker) = (TestId(request.test_id), WorkerId(request.worker_id));
        reply(
            self.coordinator
                .set_excluded(&caller, test, worker, request.excluded)
                .await,
        )
    }

    async fn export_pgn(
        &self,
        request: Request<v1::ExportPgnRequest>,
    ) -> Reply<v1::ExportPgnReply> {
        let request = request.into_inner();
        let page = self
            .coordinator
            .pgn_page(TestId(request.test_id), request.first_pair)
            .await?;
        let PgnPage {
            pgn,
            next_pair,
            expired_pairs,
        } = page;
        Ok(Response::new(v1::ExportPgnReply {
            pgn,
            next_pair,
            expired_pairs,
        }))
    }

    async fn list_workers(&self, _: Request<v1::Done>) -> Reply<v1::ListWorkersReply> {
        let workers = self
            .coordinator
            .online_workers()
            .into_iter()
            .map(Into::into)
            .collect();
        Ok(Response::new(v1::ListWorkersReply { workers }))
    }
}
