//! The service for people.

use elomill_proto::v1::{self, tests_server::Tests};
use elomill_proto::validate::{line, required};
use elomill_proto::{Invalid, TestId, WorkerId};
use futures_util::StreamExt;
use tonic::{Request, Response};

use super::{Replies, Reply, Service, messages, replies, reply};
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
        let id = TestId(self.read(request).await?.test_id);
        reply(self.coordinator.test(id).await)
    }

    async fn watch(&self, request: Request<v1::TestRequest>) -> Reply<Self::WatchStream> {
        let (caller, request) = self.identify(request).await?;
        let slot = self.coordinator.reader_slot(caller.as_ref())?;
        let changes = self.coordinator.follow(TestId(request.test_id));
        Ok(replies(slot, changes.map(|test| Ok(test?.into()))))
    }

    async fn list(&self, request: Request<v1::ListRequest>) -> Reply<v1::ListReply> {
        let v1::ListRequest { before, limit } = self.read(request).await?;
        let before = (before > 0).then_some(TestId(before));
        let tests = messages(self.coordinator.tests(before, limit).await?);
        Ok(Response::new(v1::ListReply { tests }))
    }

    async fn approve(&self, request: Request<v1::TestRequest>) -> Reply<v1::Test> {
        let (caller, request) = self.open(request).await?;
        let id = TestId(request.test_id);
        reply(self.coordinator.approve(&caller, id).await)
    }

    async fn set_priority(&self, request: Request<v1::SetPriorityRequest>) -> Reply<v1::Test> {
        let (caller, request) = self.open(request).await?;
        let (id, priority) = (TestId(request.test_id), request.priority);
        reply(self.coordinator.set_priority(&caller, id, priority).await)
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
        let request = self.read(request).await?;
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

    async fn list_workers(&self, request: Request<v1::Done>) -> Reply<v1::ListWorkersReply> {
        self.read(request).await?;
        let workers = messages(self.coordinator.online_workers());
        Ok(Response::new(v1::ListWorkersReply { workers }))
    }
}
