//! The service for people.

use elomill_model::{Event, Severity, Test};
use elomill_proto::v1::{self, tests_server::Tests};
use elomill_proto::validate::required;
use elomill_proto::{Capability, Peer, TestId, WorkerId};
use futures_util::StreamExt;
use tonic::{Request, Response};

use super::{Replies, Reply, Service, messages, replies, reply, submission_key};
use crate::Error;

#[tonic::async_trait]
impl<const W: bool> Tests for Service<W> {
    type WatchStream = Replies<v1::Test>;

    async fn submit(&self, request: Request<v1::SubmitRequest>) -> Reply<v1::Test> {
        let (caller, request) = self.open(request).await?;
        let key = submission_key(request.key)?;
        let spec = required("spec", request.spec)?;
        reply(self.0.submit(&caller, spec, key).await)
    }

    async fn get(&self, request: Request<v1::TestRequest>) -> Reply<v1::Test> {
        let client = Peer::of(request.metadata().as_ref());
        let id = TestId(self.read(request).await?.test_id);
        reply(Ok(for_client(self.0.test(id).await?, &client)))
    }

    async fn watch(&self, request: Request<v1::TestRequest>) -> Reply<Self::WatchStream> {
        let client = Peer::of(request.metadata().as_ref());
        let (caller, request) = self.identify(request).await?;
        let slot = self.0.reader_slot(caller.as_ref())?;
        let changes = self.0.watch(TestId(request.test_id));
        let tests = changes.map(move |test| Ok(for_client(test?, &client).into()));
        Ok(replies(slot, tests))
    }

    async fn list(&self, request: Request<v1::ListRequest>) -> Reply<v1::ListReply> {
        let v1::ListRequest {
            before,
            limit,
            deleted,
        } = self.read(request).await?;
        let before = (before > 0).then_some(TestId(before));
        let tests = messages(self.0.tests(before, limit, deleted).await?);
        Ok(Response::new(v1::ListReply { tests }))
    }

    async fn approve(&self, request: Request<v1::TestRequest>) -> Reply<v1::Test> {
        let (caller, request) = self.open(request).await?;
        let id = TestId(request.test_id);
        reply(self.0.approve(&caller, id).await)
    }

    async fn set_priority(&self, request: Request<v1::SetPriorityRequest>) -> Reply<v1::Test> {
        let (caller, request) = self.open(request).await?;
        let (id, priority) = (TestId(request.test_id), request.priority);
        reply(self.0.set_priority(&caller, id, priority).await)
    }

    async fn stop(&self, request: Request<v1::TestRequest>) -> Reply<v1::Test> {
        let (caller, request) = self.open(request).await?;
        reply(self.0.stop(&caller, TestId(request.test_id)).await)
    }

    async fn resume(&self, request: Request<v1::TestRequest>) -> Reply<v1::Test> {
        let (caller, request) = self.open(request).await?;
        reply(self.0.resume(&caller, TestId(request.test_id)).await)
    }

    async fn set_excluded(&self, request: Request<v1::SetExcludedRequest>) -> Reply<v1::Test> {
        let (caller, request) = self.open(request).await?;
        let (test, worker) = (TestId(request.test_id), WorkerId(request.worker_id));
        reply(
            self.0
                .set_excluded(&caller, test, worker, request.excluded)
                .await,
        )
    }

    async fn export(&self, request: Request<v1::ExportRequest>) -> Reply<v1::ExportReply> {
        let request = self.read(request).await?;
        let (id, first_pair) = (TestId(request.test_id), request.first_pair);
        let page = self
            .0
            .export_undamaged(id, request.try_into()?, first_pair)
            .await?;
        if !request.skip_damaged {
            Error::refuse_damage(&page.damage)?;
        }
        Ok(Response::new(page.into()))
    }

    async fn list_workers(&self, request: Request<v1::Done>) -> Reply<v1::ListWorkersReply> {
        self.read(request).await?;
        let workers = messages(self.0.online_workers());
        Ok(Response::new(v1::ListWorkersReply { workers }))
    }
}

/// A client that does not know of warnings gets those of an ended test at the end of its log.
fn for_client(mut test: Test, client: &Peer) -> Test {
    if !client.has(Capability::Warnings)
        && let (Some(at), Some(details)) = (test.ended_at, &mut test.details)
    {
        let first = details.events.last().map_or(0, |event| event.id) + 1;
        let events = (first..)
            .zip(&test.warnings)
            .map(|(id, text)| Event::new(id, at, Severity::Warning, text.clone()));
        details.events.extend(events);
    }
    test
}
