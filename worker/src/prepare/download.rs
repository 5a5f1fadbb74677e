//! Fetching a blob from the coordinator.

use std::io::Write;
use std::{fs::File, path::Path, time::Duration};

use elomill_proto::{Connection, Digest, TransferError, is_transient, reason_for, v1};
use tonic::Status;
use tracing::warn;

use crate::backoff::Backoff;

/// The longest wait for each chunk.
const CHUNK_DEADLINE: Duration = Duration::from_mins(1);

/// Writes the blob to `path` and verifies it, trying again for as long as the coordinator is away.
/// It blocks on the disk, so it belongs on a thread of its own.
pub async fn download(
    connection: &Connection,
    digest: Digest,
    path: &Path,
) -> Result<(), TransferError> {
    let mut backoff = Backoff::default();
    loop {
        match attempt(connection, digest, path).await {
            Err(TransferError::Rpc(status)) if is_transient(&status) => {
                warn!(
                    "a download broke off, and starts again: {}",
                    reason_for(&status)
                );
                backoff.wait().await;
            }
            outcome => return outcome,
        }
    }
}

async fn attempt(
    connection: &Connection,
    digest: Digest,
    path: &Path,
) -> Result<(), TransferError> {
    let request = v1::BlobRequest {
        sha256: digest.into(),
    };
    let mut chunks = in_time(connection.blobs().download(request)).await?;
    let mut file = File::create(path)?;
    while let Some(chunk) = in_time(chunks.get_mut().message()).await? {
        file.write_all(&chunk.data)?;
    }
    if Digest::of_file(path)? != digest {
        return Err(TransferError::Damaged(digest));
    }
    Ok(())
}

async fn in_time<T>(reply: impl Future<Output = Result<T, Status>>) -> Result<T, Status> {
    let reply = tokio::time::timeout(CHUNK_DEADLINE, reply).await;
    reply.map_err(|_| Status::deadline_exceeded("nothing more arrived"))?
}
