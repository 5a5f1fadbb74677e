//! Sending blobs in chunks.

use std::io;
use std::path::Path;

use futures_util::{Stream, StreamExt, future, stream};
use tokio::{fs::File, io::AsyncReadExt};
use tonic::Status;

use crate::{Connection, Digest, v1};

const CHUNK_BYTES: u64 = 256 * 1024;

/// Why a blob did not arrive.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TransferError {
    /// The coordinator refused, or could not be reached.
    #[error("{}", .0.message())]
    Rpc(#[from] Status),
    /// The file could not be read or written here.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// What arrived is not what was sent.
    #[error("the content of file {0} does not match its SHA-256")]
    Damaged(Digest),
}

/// The content of `file`, in pieces that fit a message.
pub fn read_chunks(file: File) -> impl Stream<Item = io::Result<v1::Chunk>> {
    stream::try_unfold(file, async |mut file| {
        let mut data = Vec::new();
        (&mut file).take(CHUNK_BYTES).read_to_end(&mut data).await?;
        Ok((!data.is_empty()).then_some((v1::Chunk { data }, file)))
    })
}

impl Connection {
    /// Sends the file at `path`, whose content has this `digest`, unless the coordinator has it.
    pub async fn upload(&self, digest: Digest, path: &Path) -> Result<(), TransferError> {
        let request = v1::BlobRequest {
            sha256: digest.into(),
        };
        if self.blobs().find(request).await?.into_inner().found {
            return Ok(());
        }
        // A read error ends the upload early, so the digests differ and the check below reports it.
        let chunks =
            read_chunks(File::open(path).await?).filter_map(|chunk| future::ready(chunk.ok()));
        let stored = self.blobs().upload(chunks).await?.into_inner().sha256;
        if stored != digest.0 {
            return Err(TransferError::Damaged(digest));
        }
        Ok(())
    }
}
