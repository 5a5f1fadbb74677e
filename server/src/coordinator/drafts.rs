//! Work that the coordinator puts together itself, from a form.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use elomill_model::{FileKind, FrozenWork, Job, Test};
use elomill_proto::{BlobStore, Digest, Location, TestId, read_chunks};
use elomill_submit::{FormSettings, Library, PullRequest, Registration, Submission};
use futures_util::TryStreamExt;
use tempfile::TempDir;

use super::Coordinator;
use super::moderation::check_priority;
use crate::{Caller, Engine, Error, NamedFile, Role};

/// Where a new test's engines come from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Basis {
    /// The repository of the engine that is registered under this name.
    Engine(String),
    /// An earlier test, whose settings hold unless others are given.
    Test(TestId),
}

/// Work that is ready to be submitted. Until then, the coordinator keeps nothing of it.
#[derive(Debug)]
pub struct WorkDraft {
    /// The test or the series.
    pub work: FrozenWork,
    /// What its author should know first.
    pub warnings: Vec<String>,
    /// Its files that the coordinator may not have yet, and their folder.
    files: Option<(BlobStore, TempDir)>,
}

impl WorkDraft {
    /// Of work whose files are all stored.
    pub(super) fn of(work: FrozenWork) -> Self {
        Self {
            work,
            warnings: Vec::new(),
            files: None,
        }
    }
}

impl Coordinator {
    /// Makes work of any kind from settings by their keys. Books and networks are given by their
    /// names in the catalog, and no key can name a file. For developers.
    #[doc(hidden)]
    pub async fn draft_work(
        &self,
        caller: &Caller,
        basis: Basis,
        typed: &[(&str, &str)],
    ) -> Result<WorkDraft, Error> {
        caller.require(Role::Developer)?;
        let draft = match basis {
            Basis::Engine(name) => self.draft_of_engine(&name, typed, None).await?,
            Basis::Test(id) => self.draft_of_clone(caller, id, typed).await?,
        };
        draft
            .work
            .specs()
            .iter()
            .try_for_each(|spec| check_priority(caller, spec.priority))?;
        Ok(draft)
    }

    /// Queues the draft's work, whose files count as the caller's uploads. A second call with the
    /// same `key` finds the first's.
    #[doc(hidden)]
    pub async fn submit_work(
        &self,
        caller: &Caller,
        draft: WorkDraft,
        key: String,
    ) -> Result<Job, Error> {
        for location in draft.work.locations() {
            let (Location::Blob(digest), Some((blobs, _))) = (location, &draft.files) else {
                continue;
            };
            let path = blobs.path(digest);
            if path.exists() && !self.has_file(caller, digest).await? {
                let file = tokio::fs::File::open(&path).await;
                let chunks = read_chunks(file.map_err(Error::at(path))?);
                let chunks = chunks.map_ok(|chunk| chunk.data).map_err(Error::system);
                self.upload(caller, chunks).await?;
            }
        }
        match draft.work {
            FrozenWork::Test(spec) => self.submit(caller, *spec, key).await.map(Job::from),
            FrozenWork::Series(plan) => {
                self.submit_series(caller, plan, key).await.map(Job::Series)
            }
        }
    }

    /// The fields with which the caller's form starts.
    #[doc(hidden)]
    pub async fn last_used(&self, caller: &Caller) -> Result<BTreeMap<String, String>, Error> {
        self.0.store.last_used(caller.account()).await
    }

    /// Replaces [`Self::last_used`].
    #[doc(hidden)]
    pub async fn set_last_used(
        &self,
        caller: &Caller,
        fields: &BTreeMap<&str, &str>,
    ) -> Result<(), Error> {
        self.0.store.set_last_used(caller.account(), fields).await
    }

    pub(crate) async fn draft_of_engine(
        &self,
        name: &str,
        typed: &[(&str, &str)],
        pull: Option<PullRequest>,
    ) -> Result<WorkDraft, Error> {
        let engines = [
            vec![self.0.store.engine(name).await?],
            self.engines().await?,
        ]
        .concat();
        let registry = engines
            .into_iter()
            .map(Engine::registration)
            .collect::<Result<_, _>>()?;
        let form = FormSettings::read(typed, registry)?;
        let form = Box::new(match pull {
            Some(pull) => form.about(pull),
            None => form,
        });
        let earlier = match form.earlier_tune() {
            Some(id) => Some(self.test(id).await?),
            None => None,
        };
        self.assemble(form, |form, blobs, catalog| {
            Ok(form.prepare(earlier, blobs, catalog)?)
        })
        .await
    }

    async fn draft_of_clone(
        &self,
        caller: &Caller,
        id: TestId,
        typed: &[(&str, &str)],
    ) -> Result<WorkDraft, Error> {
        let (form, test) = (
            Box::new(FormSettings::read_for_clone(typed)?),
            self.0.store.summary(id).await?,
        );
        let (original, engines) = (test.frozen_spec(), self.engines_of_imported(&test).await?);
        if original.uses_local_files() {
            // The clone reads files of this machine in order to pin them.
            caller.require(Role::Admin)?;
        }
        self.assemble(form, |form, blobs, catalog| {
            Ok(match engines {
                Some(engines) => {
                    let original = form.with_sources(original, engines, blobs, catalog)?;
                    form.revise(original, blobs, blobs, catalog)?
                }
                None => form.revise(original, &catalog.blobs, blobs, catalog)?,
            })
        })
        .await
    }

    /// An imported test as it is, with its sources.
    pub(super) async fn draft_of_imported(&self, test: Test) -> Result<WorkDraft, Error> {
        let engines = self
            .engines_of_imported(&test)
            .await?
            .ok_or(Error::NoSuchTest(test.id))?;
        self.assemble(
            Box::new(FormSettings::read_for_clone(&[])?),
            move |form, blobs, catalog| {
                let spec = form.with_sources(test.frozen_spec(), engines, blobs, catalog)?;
                Ok((FrozenWork::Test(Box::new(spec)), Vec::new()))
            },
        )
        .await
    }

    async fn engines_of_imported(&self, test: &Test) -> Result<Option<[Registration; 2]>, Error> {
        let Some(imported) = &test.imported else {
            return Ok(None);
        };
        let dev = self.0.store.engine(&test.spec.engine).await?;
        let base = self.0.store.engine(&imported.base_engine).await?;
        Ok(Some([dev.registration()?, base.registration()?]))
    }

    async fn assemble(
        &self,
        form: Box<FormSettings>,
        make: impl FnOnce(FormSettings, &BlobStore, &CatalogSnapshot) -> Result<Submission, Error>
        + Send
        + 'static,
    ) -> Result<WorkDraft, Error> {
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
            let (work, warnings) = make(*form, &blobs, &catalog)?;
            Ok(WorkDraft {
                work,
                warnings,
                files: Some((blobs, scratch)),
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
