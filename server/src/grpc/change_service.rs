//! The service that edits, extends, reruns and deletes.

use std::num::NonZeroU64;

use elomill_model::Edit;
use elomill_proto::TestId;
use elomill_proto::v1::{self, changes_server::Changes};
use elomill_proto::validate::positive;
use tonic::{Request, Response};

use super::{Reply, Service, done, submission_key};

#[tonic::async_trait]
impl<const W: bool> Changes for Service<W> {
    async fn edit(&self, request: Request<v1::EditRequest>) -> Reply<v1::Done> {
        let (caller, request) = self.open(request).await?;
        let edit = Edit {
            name: request.name,
            notes: request.notes,
            weight: request
                .weight
                .map(|it| positive("weight", it))
                .transpose()?,
            priority: None,
        };
        done(
            self.0
                .edit(&caller, TestId(request.id), edit)
                .await
                .map(drop),
        )
    }

    async fn extend(&self, request: Request<v1::ExtendRequest>) -> Reply<v1::Done> {
        let (caller, request) = self.open(request).await?;
        let (id, games) = (TestId(request.id), NonZeroU64::new(request.games));
        done(self.0.extend(&caller, id, games).await.map(drop))
    }

    async fn rerun(&self, request: Request<v1::RerunRequest>) -> Reply<v1::JobId> {
        let (caller, request) = self.open(request).await?;
        let (id, key) = (TestId(request.id), submission_key(request.key)?);
        let TestId(id) = self.0.rerun(&caller, id, key).await?.id();
        Ok(Response::new(v1::JobId { id }))
    }

    async fn set_deleted(&self, request: Request<v1::SetDeletedRequest>) -> Reply<v1::Done> {
        let (caller, request) = self.open(request).await?;
        done(
            self.0
                .set_deleted(&caller, TestId(request.id), request.deleted)
                .await
                .map(drop),
        )
    }

    async fn purge(&self, request: Request<v1::JobId>) -> Reply<v1::PurgeReply> {
        let (caller, request) = self.open(request).await?;
        let freed_bytes = self.0.purge(&caller, TestId(request.id)).await?;
        Ok(Response::new(v1::PurgeReply { freed_bytes }))
    }
}
