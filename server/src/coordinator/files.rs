//! Who may store and fetch which files.

use std::io::{self, Write};
use std::pin::pin;

use elomill_model::FileKind;
use elomill_proto::{BlobWriter, Digest};
use futures_util::{Stream, StreamExt};
use tokio::task::spawn_blocking;

use super::Coordinator;
use crate::auth::{AccountId, SlotKind};
use crate::{Caller, Error, Role, Slot};

/// Room for the largest six-piece tablebase file.
const MAX_FILE_MB: u64 = 2560;
/// What an untrusted developer may upload in all, unless the operator says otherwise.
pub const DEFAULT_UPLOAD_QUOTA_MB: u64 = 1024;
const MB: u64 = 1 << 20;
/// The least that a file counts for, so that the quota also bounds their number.
const MIN_CHARGE: u64 = 64 << 10;

impl Coordinator {
    /// Stores a file of a developer's, within the limits on its size and on their uploads.
    pub async fn upload<B: AsRef<[u8]>, E: From<Error>>(
        &self,
        caller: &Caller,
        chunks: impl Stream<Item = Result<B, E>>,
    ) -> Result<Digest, E> {
        caller.require(Role::Developer)?;
        let slot = caller.take_slot(SlotKind::Stream)?;
        let quota = self.open_quota(caller).await?;
        self.check_size(0, quota.as_ref())?;
        let mut writer = self.0.blobs.writer().map_err(Error::Unstorable)?;
        let (mut chunks, mut size) = (pin!(chunks), 0);
        while let Some(chunk) = slot.guard(chunks.next()).await?.transpose()? {
            size += chunk.as_ref().len() as u64;
            self.check_size(size, quota.as_ref())?;
            let written = writer.write_all(chunk.as_ref());
            written.map_err(Error::Unstorable)?;
        }
        // The charge comes first, so that a client that disconnects cannot leave a file outside its
        // quota.
        if quota.is_some() {
            let (account, digest) = (caller.account(), writer.digest());
            let charge = size.max(MIN_CHARGE);
            self.0.store.add_upload(account, digest, charge).await?;
        }
        Ok(finish(writer).await.map_err(Error::Unstorable)?)
    }

    /// Whether the file is stored. A damaged copy is not, so that the next submission replaces it.
    pub(crate) async fn has_file(&self, caller: &Caller, digest: Digest) -> Result<bool, Error> {
        caller.require(Role::Developer)?;
        let _slot = caller.take_slot(SlotKind::Stream)?;
        let blobs = self.0.blobs.clone();
        let found = spawn_blocking(move || blobs.holds_intact(digest)).await;
        Ok(found.unwrap_or(false))
    }

    /// Anyone may fetch the files of the tests that they were given, a developer also the catalog's
    /// books, and a trusted one any file.
    pub(crate) async fn download_slot(
        &self,
        caller: &Caller,
        digest: Digest,
    ) -> Result<Slot, Error> {
        let is_book = async || {
            let books = self.named_files(FileKind::Book).await;
            books.map(|books| books.iter().any(|book| book.sha256 == digest))
        };
        if caller.role() < Role::Developer || !(caller.is_trusted() || is_book().await?) {
            self.scheduler().check_file(caller.token(), digest)?;
        }
        caller.take_slot(SlotKind::Stream)
    }

    async fn open_quota(&self, caller: &Caller) -> Result<Option<Quota<'_>>, Error> {
        if caller.is_trusted() {
            return Ok(None);
        }
        let account = caller.account();
        if !self.0.uploading.lock().insert(account) {
            return Err(Error::Crowded("uploads at once from this account"));
        }
        let mut quota = Quota {
            coordinator: self,
            account,
            used: 0,
        };
        quota.used = self.0.store.uploaded_bytes(account).await?;
        Ok(Some(quota))
    }

    fn check_size(&self, size: u64, quota: Option<&Quota>) -> Result<(), Error> {
        let quota_mb = self.0.options.upload_quota_mb;
        let quota_mb = quota_mb.unwrap_or(DEFAULT_UPLOAD_QUOTA_MB);
        let total = quota.map(|quota| quota.used + size.max(MIN_CHARGE));
        if size > MAX_FILE_MB * MB {
            Err(Error::OverLimit(format!(
                "a file may have at most {MAX_FILE_MB} MiB"
            )))
        } else if total.is_some_and(|total| total > quota_mb.saturating_mul(MB)) {
            Err(Error::OverLimit(format!(
                "a developer who is not yet trusted may upload {quota_mb} MiB in all; ask an admin \
                 to trust this account"
            )))
        } else {
            Ok(())
        }
    }
}

/// An untrusted account's one upload at a time, which keeps several from spending the same room.
struct Quota<'a> {
    coordinator: &'a Coordinator,
    account: AccountId,
    used: u64,
}

impl Drop for Quota<'_> {
    fn drop(&mut self) {
        let uploading = &self.coordinator.0.uploading;
        uploading.lock().remove(&self.account);
    }
}

async fn finish(writer: BlobWriter) -> io::Result<Digest> {
    spawn_blocking(|| writer.finish())
        .await
        .map_err(io::Error::other)?
}
