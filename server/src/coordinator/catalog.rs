//! Registering engines, and uploading books and networks.

use elomill_model::FileKind;
use elomill_proto::{Invalid, read_chunks};
use elomill_submit::GitUrl;
use futures_util::{Stream, TryStreamExt};

use super::Coordinator;
use crate::auth::SlotKind;
use crate::catalog::{EngineChange, Preset, check_name};
use crate::{Caller, Engine, Error, NamedFile, Role};

impl Coordinator {
    /// The registered engines, by name.
    pub async fn engines(&self) -> Result<Vec<Engine>, Error> {
        self.0.store.engines().await
    }

    /// The engine that is registered under this name.
    #[doc(hidden)]
    pub async fn engine(&self, name: &str) -> Result<Engine, Error> {
        self.0.store.engine(name).await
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

    /// The branches of a fork on an engine's host. For developers.
    #[doc(hidden)]
    pub async fn branches_of_fork(
        &self,
        caller: &Caller,
        engine: &str,
        fork: &str,
    ) -> Result<Vec<String>, Error> {
        caller.require(Role::Developer)?;
        let engine = self.0.store.engine(engine).await?.registration()?;
        engine.check_fork("fork", &fork.parse()?)?;
        self.branches_at(fork).await
    }

    /// The presets that an engine's main branch has now. For developers.
    #[doc(hidden)]
    pub async fn presets(&self, caller: &Caller, engine: &str) -> Result<Vec<Preset>, Error> {
        caller.require(Role::Developer)?;
        let (engine, this) = (
            self.0.store.engine(engine).await?.registration()?,
            self.clone(),
        );
        let read = move || {
            // Reading them takes a clone, which is spared while the branch has not moved.
            let (name, head) = (engine.name.clone(), engine.url.list("HEAD")?);
            let source = (engine, head);
            if let Some((_, presets)) = this.0.presets.lock().get(&name).filter(|it| it.0 == source)
            {
                return Ok(presets.clone());
            }
            let presets = source.0.presets()?.into_iter();
            let presets: Vec<_> = presets
                .map(|(name, summary)| Preset { name, summary })
                .collect();
            this.0
                .presets
                .lock()
                .insert(name, (source, presets.clone()));
            Ok(presets)
        };
        self.0.blocking.run(read).await
    }

    /// Changes an engine's default network or its settings, for approvers, or its address, for admins.
    #[doc(hidden)]
    pub async fn change_engine(
        &self,
        caller: &Caller,
        name: &str,
        change: EngineChange<'_>,
    ) -> Result<Engine, Error> {
        caller.require_approver()?;
        if change == EngineChange::default() {
            return Err(Invalid::new("change", "it names nothing to change").into());
        }
        let engine = self.0.store.engine(name).await?;
        if let Some(url) = change.url.filter(|&url| url != engine.url) {
            caller.require(Role::Admin)?;
            self.branches_at(url).await?;
        }
        let mut engine = engine.registration()?;
        // The settings hold a build command, which would run on workers with no approval.
        let old = engine.project.as_deref().unwrap_or_default().trim();
        if !caller.is_trusted()
            && change
                .settings
                .is_some_and(|new| new.trim().lines().ne(old.lines()))
        {
            return Err(Error::Forbidden(
                "only a trusted approver or an admin can change an engine's settings",
            ));
        }
        engine.project = change.settings.map(str::to_owned);
        engine.check()?;
        self.0
            .store
            .change_engine(name, change, caller.name())
            .await
    }

    /// A network and its content.
    #[doc(hidden)]
    pub async fn download_network(
        &self,
        caller: &Caller,
        name: &str,
    ) -> Result<
        (
            NamedFile,
            impl Stream<Item = Result<Vec<u8>, Error>> + use<>,
        ),
        Error,
    > {
        let file = self.named_file(caller, FileKind::Network, name).await?;
        let is_default = (self.engines().await?.iter()).any(|it| it.defaults_to(&file));
        if !caller.may_download(&file, is_default) {
            return Err(Error::Forbidden(
                "until you are trusted, you can download only default networks and your own",
            ));
        }
        let (slot, path) = (
            caller.take_slot(SlotKind::Stream)?,
            self.0.blobs.path(file.sha256),
        );
        let chunks = read_chunks(
            tokio::fs::File::open(&path)
                .await
                .map_err(Error::at(path))?,
        );
        let chunks = slot.guard_stream(chunks);
        Ok((
            file,
            chunks.and_then(async |chunk| Ok(chunk.map_err(Error::system)?.data)),
        ))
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
        let (own_name, by) = (name.to_owned(), caller.name().to_owned());
        let describe = move || NamedFile::of(kind, &own_name, &path, sha256, &by);
        let file = self.0.blocking.run(describe).await?;
        self.0
            .store
            .add_named_file(kind, &file, caller.name())
            .await?;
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
        let mut engines = self.engines().await?.into_iter();
        if let (FileKind::Network, Some(engine)) = (kind, engines.find(|it| it.defaults_to(&file)))
        {
            let why = format!(
                "{name} is the default network of {}; choose another there first",
                engine.name
            );
            return Err(Error::Conflict(why));
        }
        store.remove_named_file(kind, name, caller.name()).await
    }

    async fn branches_at(&self, url: &str) -> Result<Vec<String>, Error> {
        let url: GitUrl = url.parse()?;
        self.0.blocking.run(move || Ok(url.branches()?)).await
    }
}

impl Caller {
    /// An untrusted developer gets only their own networks, and those that engines have as defaults.
    #[doc(hidden)]
    pub fn may_download(&self, network: &NamedFile, is_default: bool) -> bool {
        self.role() >= Role::Developer
            && (is_default || self.is_trusted() || self.may_manage(&network.added_by))
    }
}
