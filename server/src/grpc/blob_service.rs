//! The service for files.

use std::io;

use elomill_proto::v1::{self, blobs_server::Blobs};
use elomill_proto::{Digest, read_chunks};
use futures_util::TryStreamExt;
use tonic::{Request, Response, Status, Streaming};

use super::{Replies, Reply, Service, replies};

#[tonic::async_trait]
impl<const W: bool> Blobs for Service<W> {
    type DownloadStream = Replies<v1::Chunk>;

    async fn find(&self, request: Request<v1::BlobRequest>) -> Reply<v1::FindReply> {
        let (caller, request) = self.open(request).await?;
        let digest = request.sha256.try_into()?;
        let found = self.0.has_file(&caller, digest).await?;
        Ok(Response::new(v1::FindReply { found }))
    }

    async fn look_up(&self, request: Request<v1::LookUpRequest>) -> Reply<v1::LookUpReply> {
        let (caller, request) = self.open(request).await?;
        let (kind, name) = (request.shelf().try_into()?, &request.name);
        let file = self.0.named_file(&caller, kind, name).await?;
        let (name, sha256) = (file.name, file.sha256.into());
        Ok(Response::new(v1::LookUpReply { name, sha256 }))
    }

    async fn upload(&self, request: Request<Streaming<v1::Chunk>>) -> Reply<v1::UploadReply> {
        let (caller, chunks) = self.open(request).await?;
        let chunks = chunks.map_ok(|chunk| chunk.data);
        let digest = self.0.upload(&caller, chunks).await?.into();
        Ok(Response::new(v1::UploadReply { sha256: digest }))
    }

    async fn download(&self, request: Request<v1::BlobRequest>) -> Reply<Self::DownloadStream> {
        let (caller, request) = self.open(request).await?;
        let digest: Digest = request.sha256.try_into()?;
        let slot = self.0.download_slot(&caller, digest).await?;
        let unreadable = move |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => {
                Status::not_found(format!("the coordinator has no file {digest}"))
            }
            _ => Status::unavailable(format!(
                "the coordinator cannot read file {digest}: {error}"
            )),
        };
        let file = tokio::fs::File::open(self.0.blobs().path(digest))
            .await
            .map_err(unreadable)?;
        Ok(replies(slot, read_chunks(file).map_err(unreadable)))
    }
}
