//! The service for series.

use elomill_proto::v1::{self, test_series_server::TestSeries};
use elomill_proto::validate::required;
use elomill_proto::{Peer, TestId};
use futures_util::StreamExt;
use tonic::{Request, Response};

use super::{Replies, Reply, Service, messages, replies, reply, submission_key};

#[tonic::async_trait]
impl<const W: bool> TestSeries for Service<W> {
    type WatchStream = Replies<v1::Series>;

    async fn submit(&self, request: Request<v1::SubmitSeriesRequest>) -> Reply<v1::Series> {
        let (caller, request) = self.open(request).await?;
        let key = submission_key(request.key)?;
        let plan = required("plan", request.plan)?;
        reply(self.0.submit_series(&caller, plan, key).await)
    }

    async fn get(&self, request: Request<v1::SeriesRequest>) -> Reply<v1::Series> {
        let id = TestId(self.read(request).await?.series_id);
        reply(self.0.get_series(id).await)
    }

    async fn watch(&self, request: Request<v1::SeriesRequest>) -> Reply<Self::WatchStream> {
        let (caller, request) = self.identify(request).await?;
        let slot = self.0.reader_slot(caller.as_ref())?;
        let changes = self.0.watch_series(TestId(request.series_id));
        Ok(replies(slot, changes.map(|series| Ok(series?.into()))))
    }

    async fn list(&self, request: Request<v1::ListRequest>) -> Reply<v1::ListSeriesReply> {
        let client = Peer::of(request.metadata().as_ref());
        let v1::ListRequest {
            before,
            limit,
            deleted,
        } = self.read(request).await?;
        let before = (before > 0).then_some(TestId(before));
        let mut series = self.0.list_series(before, limit, deleted).await?.items;
        // Release 0.1.0 fails the whole list on one kind that it does not know.
        series.retain(|it| it.kind.in_protocol_enum().is_some() || client.version != "0.1.0");
        let series = messages(series);
        Ok(Response::new(v1::ListSeriesReply { series }))
    }

    async fn stop(&self, request: Request<v1::SeriesRequest>) -> Reply<v1::Series> {
        let (caller, request) = self.open(request).await?;
        let id = TestId(request.series_id);
        reply(self.0.stop_series_tests(&caller, id).await)
    }

    async fn resume(&self, request: Request<v1::SeriesRequest>) -> Reply<v1::Series> {
        let (caller, request) = self.open(request).await?;
        let id = TestId(request.series_id);
        reply(self.0.resume_series_tests(&caller, id).await)
    }
}
