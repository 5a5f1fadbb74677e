//! Registering engines, and uploading books and networks.

use std::fs;
use std::path::Path;

use elomill_arena::{Book, Variant};
use elomill_model::FileKind;
use elomill_proto::Invalid;
use elomill_submit::GitUrl;
use futures_util::Stream;
use jiff::Timestamp;

use super::Coordinator;
use crate::catalog::check_name;
use crate::{Caller, Engine, Error, NamedFile, Role};

impl Coordinator {
    /// The registered engines, by name.
    pub async fn engines(&self) -> Result<Vec<Engine>, Error> {
        self.0.store.engines().await
    }

    /// Registers an engine, if its repository answers. For admins, since the coordinator will
    /// connect to `url` with its own rights.
    pub async fn register_engine(
        &self,
        caller: &Caller,
        name: &str,
        url: &str,
    ) -> Result<Engine, Error> {
        caller.require(Role::Admin)?;
        check_name(name)?;
        self.branches_at(url).await?;
        self.0.store.add_engine(name, url, caller.name()).await
    }

    /// Forgets an engine, and keeps its tests. For admins.
    pub async fn remove_engine(&self, caller: &Caller, name: &str) -> Result<(), Error> {
        caller.require(Role::Admin)?;
        self.0.store.remove_engine(name, caller.name()).await
    }

    /// The branches that an engine's repository has now. For developers.
    pub async fn branches(&self, caller: &Caller, engine: &str) -> Result<Vec<String>, Error> {
        caller.require(Role::Developer)?;
        let engine = self.0.store.engine(engine).await?;
        self.branches_at(&engine.url).await
    }

    /// The books or the networks, newest first.
    pub async fn named_files(&self, kind: FileKind) -> Result<Vec<NamedFile>, Error> {
        self.0.store.named_files(kind).await
    }

    /// The book or network of this name. For developers.
    pub(crate) async fn named_file(
        &self,
        caller: &Caller,
        kind: FileKind,
        name: &str,
    ) -> Result<NamedFile, Error> {
        caller.require(Role::Developer)?;
        self.0.store.named_file(kind, name).await
    }

    /// Stores a book or a network under a new name. For developers, within their quota.
    pub async fn add_named_file<B: AsRef<[u8]>, E: From<Error>>(
        &self,
        caller: &Caller,
        kind: FileKind,
        name: &str,
        chunks: impl Stream<Item = Result<B, E>>,
    ) -> Result<NamedFile, E> {
        caller.require(Role::Developer)?;
        check_name(name).map_err(Error::from)?;
        // Asked first as well, so that a taken name costs no quota.
        if self.0.store.named_file(kind, name).await.is_ok() {
            return Err(Error::NameTaken(name.to_owned()).into());
        }
        let sha256 = self.upload(caller, chunks).await?;
        let path = self.0.blobs.path(sha256);
        let mut file = NamedFile {
            name: name.to_owned(),
            sha256,
            bytes: path.metadata().map_err(Error::at(&path))?.len(),
            openings: None,
            chess960: None,
            added_by: caller.name().to_owned(),
            created_at: Timestamp::now(),
        };
        if file.bytes == 0 {
            return Err(Error::from(Invalid::new("file", "the file is empty")).into());
        }
        if kind == FileKind::Book {
            let name = name.to_owned();
            let book = self.0.blocking.run(move || read_book(&path, &name)).await?;
            file.openings = Some(book.len());
            file.chess960 = Some(book.variant() == Variant::Chess960);
        }
        self.0.store.add_named_file(kind, &file).await?;
        Ok(self.0.store.named_file(kind, name).await?)
    }

    /// Frees a file's name. Tests that use the file keep it. For its uploader or an admin.
    pub async fn remove_named_file(
        &self,
        caller: &Caller,
        kind: FileKind,
        name: &str,
    ) -> Result<(), Error> {
        caller.require(Role::Developer)?;
        let store = &self.0.store;
        let file = store.named_file(kind, name).await?;
        if !caller.may_manage(&file.added_by) {
            let why = "only whoever uploaded a file, or an admin, can remove it";
            return Err(Error::Forbidden(why));
        }
        store.remove_named_file(kind, name, caller.name()).await
    }

    async fn branches_at(&self, url: &str) -> Result<Vec<String>, Error> {
        let url: GitUrl = url.parse()?;
        self.0.blocking.run(move || Ok(url.branches()?)).await
    }
}

/// Reads a copy under the book's own name, which is what messages should call it.
fn read_book(blob: &Path, name: &str) -> Result<Book, Error> {
    let scratch = tempfile::tempdir().map_err(Error::system)?;
    let path = scratch.path().join(name);
    fs::copy(blob, &path).map_err(Error::at(&path))?;
    let report = Book::read(&path, Variant::Standard)
        .or_else(|error| Book::read(&path, Variant::Chess960).map_err(|_| error));
    report.map(|report| report.book).map_err(|error| {
        let why = error.to_string().replace(&*path.to_string_lossy(), name);
        Invalid::new("file", why).into()
    })
}
