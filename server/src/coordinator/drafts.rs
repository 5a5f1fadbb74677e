//! Tests that the coordinator puts together itself, from a form.

use std::path::Path;
use std::{fs, io};

use elomill_model::{FileKind, Frozen, FrozenSpec, Spec, Test};
use elomill_proto::{BlobStore, Digest, Location, TestId, read_chunks};
use elomill_submit::{FormSettings, Library, Submission};
use futures_util::TryStreamExt;
use tempfile::TempDir;

use super::Coordinator;
use super::moderation::check_priority;
use crate::{Caller, Error, NamedFile, Role};

/// Where a new test's engines come from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Basis {
    /// The repository of the engine that is registered under this name.
    Engine(String),
    /// An earlier test, whose settings hold unless others are given.
    Test(TestId),
}

/// A test that is ready to be submitted. Until then, the coordinator keeps nothing of it.
#[derive(Debug)]
pub struct Draft {
    /// The test.
    pub spec: Spec,
    /// What its author should know first.
    pub warnings: Vec<String>,
    #[doc(hidden)]
    pub frozen: Frozen,
    blobs: BlobStore,
    _scratch: TempDir,
}

impl Coordinator {
    /// Makes a test from settings by their keys. Books and networks are given by their names in
    /// the catalog, and no key can name a file. For developers.
    pub async fn draft(
        &self,
        caller: &Caller,
        basis: Basis,
        typed: &[(&str, &str)],
    ) -> Result<Draft, Error> {
        caller.require(Role::Developer)?;
        let form = FormSettings::read(typed, matches!(basis, Basis::Test(_)))?;
        let draft = match basis {
            Basis::Engine(name) => {
                let engine = self.0.store.engine(&name).await?;
                let make =
                    move |form: FormSettings, blobs: &BlobStore, catalog: &CatalogSnapshot| {
                        let mut submission = form.prepare(engine.url.parse()?, blobs, catalog)?;
                        submission.spec.engine = engine.name;
                        Ok(submission)
                    };
                self.assemble(form, make).await?
            }
            Basis::Test(id) => {
                let Test { spec, frozen, .. } = self.0.store.summary(id).await?;
                let original = FrozenSpec { spec, frozen };
                if original.uses_local_files() {
                    // The clone reads files of this machine in order to pin them.
                    caller.require(Role::Admin)?;
                }
                let make = |form: FormSettings, blobs: &BlobStore, catalog: &CatalogSnapshot| {
                    Ok(form.revise(original, &catalog.blobs, blobs, catalog)?)
                };
                self.assemble(form, make).await?
            }
        };
        check_priority(caller, draft.spec.priority)?;
        Ok(draft)
    }

    /// Queues the draft's test, whose files count as the caller's uploads. A second call with the
    /// same `key` finds the first's.
    pub async fn submit_draft(
        &self,
        caller: &Caller,
        draft: Draft,
        key: String,
    ) -> Result<Test, Error> {
        let Draft { spec, frozen, .. } = draft;
        let spec = FrozenSpec { spec, frozen };
        for location in spec.locations() {
            let Location::Blob(digest) = location else {
                continue;
            };
            let path = draft.blobs.path(digest);
            if path.exists() && !self.has_file(caller, digest).await? {
                let file = tokio::fs::File::open(&path).await;
                let chunks = read_chunks(file.map_err(Error::at(path))?);
                let chunks = chunks.map_ok(|chunk| chunk.data).map_err(Error::system);
                self.upload(caller, chunks).await?;
            }
        }
        self.submit(caller, spec, key).await
    }

    async fn assemble(
        &self,
        form: FormSettings,
        make: impl FnOnce(FormSettings, &BlobStore, &CatalogSnapshot) -> Result<Submission, Error>
        + Send
        + 'static,
    ) -> Result<Draft, Error> {
        for (kind, name) in form.wanted_files() {
            self.0.store.named_file(*kind, name).await?;
        }
        let catalog = CatalogSnapshot {
            books: self.named_files(FileKind::Book).await?,
            networks: self.named_files(FileKind::Network).await?,
            blobs: self.0.blobs.clone(),
        };
        let work = move || {
            let scratch = tempfile::tempdir().map_err(Error::system)?;
            let blobs = BlobStore::open(scratch.path()).map_err(Error::system)?;
            let Submission { spec, warnings, .. } = make(form, &blobs, &catalog)?;
            let FrozenSpec { spec, frozen } = spec;
            Ok(Draft {
                spec,
                frozen,
                warnings,
                blobs,
                _scratch: scratch,
            })
        };
        self.0.blocking.run(work).await
    }
}

/// The catalog as it is now, for a thread that cannot ask the database.
struct CatalogSnapshot {
    books: Vec<NamedFile>,
    networks: Vec<NamedFile>,
    blobs: BlobStore,
}

impl Library for CatalogSnapshot {
    fn look_up(&self, kind: FileKind, name: &str) -> io::Result<Option<(String, Digest)>> {
        let files = match kind {
            FileKind::Book => &self.books,
            FileKind::Network => &self.networks,
        };
        let file = files.iter().find(|it| it.name.eq_ignore_ascii_case(name));
        Ok(file.map(|file| (file.name.clone(), file.sha256)))
    }

    fn fetch(&self, book: Digest, to: &Path) -> io::Result<()> {
        fs::copy(self.blobs.path(book), to).map(drop)
    }
}
