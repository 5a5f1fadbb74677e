//! Tests that the coordinator puts together itself, from a form.

use std::{fs, io};

use elomill_proto::{BlobStore, Location, TestId, read_chunks};
use futures_util::TryStreamExt;
use tempfile::TempDir;

use super::Coordinator;
use super::moderation::check_priority;
use crate::submit::{FormSettings, Submission};
use crate::{Caller, Error, Role, Spec, Test};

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
                let make = move |form: FormSettings, blobs: &BlobStore| {
                    let mut submission = form.prepare(engine.url.parse()?, blobs)?;
                    submission.spec.engine = engine.name;
                    Ok(submission)
                };
                self.assemble(form, make).await?
            }
            Basis::Test(id) => {
                let original = self.0.store.summary(id).await?.spec;
                let make =
                    |form: FormSettings, blobs: &BlobStore| Ok(form.revise(original, blobs)?);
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
        for location in draft.spec.setup.locations() {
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
        self.submit(caller, draft.spec, key).await
    }

    async fn assemble(
        &self,
        mut form: FormSettings,
        make: impl FnOnce(FormSettings, &BlobStore) -> Result<Submission, Error> + Send + 'static,
    ) -> Result<Draft, Error> {
        let mut files = Vec::new();
        for (key, shelf, name) in form.wanted_files() {
            let file = self.0.store.named_file(shelf, &name).await?;
            files.push((key, file.name, self.0.blobs.path(file.sha256)));
        }
        let work = move || {
            let scratch = tempfile::tempdir().map_err(Error::system)?;
            for (key, name, blob) in files {
                let folder = scratch.path().join(key);
                let copy = || -> io::Result<_> {
                    fs::create_dir(&folder)?;
                    fs::copy(&blob, folder.join(&name))
                };
                copy().map_err(Error::at(&blob))?;
                form.give_file(key, &folder, &name)?;
            }
            let blobs = BlobStore::open(&scratch.path().join("blobs")).map_err(Error::system)?;
            let Submission { spec, warnings, .. } = make(form, &blobs)?;
            Ok(Draft {
                spec,
                warnings,
                blobs,
                _scratch: scratch,
            })
        };
        self.0.errands.run(work).await
    }
}
