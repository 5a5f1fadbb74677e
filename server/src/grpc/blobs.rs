//! The service for files.

use std::io::{self, Write};

use elomill_proto::v1::{self, blobs_server::Blobs};
use elomill_proto::{Digest, read_chunks};
use futures_util::{StreamExt, TryStreamExt};
use tokio::task::spawn_blocking;
use tonic::{Request, Response, Status, Streaming};

use super::{Replies, Reply, Service};
use crate::Role;

/// Room for the largest six-piece tablebase file.
const MAX_BLOB_BYTES: usize = 2560 << 20;

#[tonic::async_trait]
impl Blobs for Service {
    type DownloadStream = Replies<v1::Chunk>;

    async fn find(&self, request: Request<v1::BlobRequest>) -> Reply<v1::FindReply> {
        let (caller, request) = self.open(request).await?;
        caller.require(Role::Developer)?;
        let (digest, blobs) = (request.digest.try_into()?, self.coordinator.blobs().clone());
        // A damaged copy is not found, so that the next submission replaces it.
        let found = spawn_blocking(move || blobs.holds_intact(digest))
            .await
            .unwrap_or(false);
        Ok(Response::new(v1::FindReply { found }))
    }

    async fn upload(&self, request: Request<Streaming<v1::Chunk>>) -> Reply<v1::UploadReply> {
        let (caller, mut chunks) = self.open(request).await?;
        caller.require(Role::Developer)?;
        let mut writer = self.coordinator.blobs().writer().map_err(unstorable)?;
        let mut size = 0;
        while let Some(chunk) = chunks.message().await? {
            size += chunk.data.len();
            if size > MAX_BLOB_BYTES {
                let limit = MAX_BLOB_BYTES >> 20;
                return Err(Status::invalid_argument(format!(
                    "a file may have at most {limit} MiB"
                )));
            }
            writer.write_all(&chunk.data).map_err(unstorable)?;
        }
        let finished = spawn_blocking(|| writer.finish())
            .await
            .map_err(io::Error::other)
            .flatten();
        let digest = finished.map_err(unstorable)?.into();
        Ok(Response::new(v1::UploadReply { digest }))
    }

    async fn download(&self, request: Request<v1::BlobRequest>) -> Reply<Self::DownloadStream> {
        let (_, request) = self.open(request).await?;
        let digest: Digest = request.digest.try_into()?;
        let unreadable = move |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => {
                Status::not_found(format!("the coordinator has no file {digest}"))
            }
            _ => Status::unavailable(format!(
                "the coordinator cannot read file {digest}: {error}"
            )),
        };
        let file = tokio::fs::File::open(self.coordinator.blobs().path(digest))
            .await
            .map_err(unreadable)?;
        Ok(Response::new(read_chunks(file).map_err(unreadable).boxed()))
    }
}

#[expect(clippy::needless_pass_by_value, reason = "it is given to map_err")]
fn unstorable(error: io::Error) -> Status {
    Status::resource_exhausted(format!("the coordinator cannot store the file: {error}"))
}
