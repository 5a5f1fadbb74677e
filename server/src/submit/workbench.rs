//! Putting tests together from settings.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::path::PathBuf;

use elomill_arena::{Side, Sides};
use elomill_proto::BlobStore;

use super::assembly::Assembly;
use super::inputs::Inputs;
use super::settings::{Presets, RepoAddress};
use super::source::{Repository, Source};
use super::{Library, Placement, Settings, SubmitError, warnings};
use crate::FrozenSpec;
use crate::requirements::add_new;

/// Makes any number of tests from one repository, which it opens once if any of them needs it.
pub(super) struct Workbench<'a> {
    pub inputs: Inputs<'a>,
    address: Option<RepoAddress>,
    repository: OnceCell<Repository>,
    warnings: RefCell<Vec<String>>,
}

/// A test with what it was made from.
pub(super) struct Draft<'a> {
    pub spec: FrozenSpec,
    /// With all layers combined.
    pub settings: Settings,
    pub sources: Sides<Option<Source<'a>>>,
    /// The size of its book.
    pub openings: u64,
}

impl<'a> Workbench<'a> {
    pub fn new(
        settings: &Settings,
        placement: Placement,
        blobs: &'a BlobStore,
        library: Option<&'a dyn Library>,
    ) -> Self {
        Self {
            inputs: Inputs::new(placement, blobs, library),
            address: settings.repo.clone(),
            repository: OnceCell::new(),
            warnings: RefCell::default(),
        }
    }

    pub fn warn(&self, warnings: impl IntoIterator<Item = String>) {
        add_new(&mut self.warnings.borrow_mut(), warnings);
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings.into_inner()
    }

    pub fn repository(&self) -> Result<&Repository, SubmitError> {
        if let Some(repository) = self.repository.get() {
            return Ok(repository);
        }
        let repository = Repository::open(self.address.as_ref())?;
        Ok(self.repository.get_or_init(|| repository))
    }

    /// A test of dev against base, with a warning for whatever is doubtful about it.
    pub fn comparison(&self, typed: Settings) -> Result<FrozenSpec, SubmitError> {
        let draft = self.draft(typed)?;
        self.warn(warnings::doubts(&draft, self.inputs.placement));
        Ok(draft.spec)
    }

    /// Gathers the sources, and lays `typed` over the presets of the first of them.
    pub fn draft(&self, typed: Settings) -> Result<Draft<'_>, SubmitError> {
        let dev = self.source(Side::Dev, &typed, None)?;
        let (settings, base) = if dev.is_some() {
            let settings = self.complete(typed, dev.as_ref())?;
            let base = self.source(Side::Base, &settings, dev.as_ref())?;
            (settings, base)
        } else {
            let base = self.source(Side::Base, &typed, None)?;
            (self.complete(typed, base.as_ref())?, base)
        };
        self.assemble(settings, Sides { dev, base })
    }

    /// A test with dev on both sides.
    pub fn self_play(&self, typed: Settings) -> Result<Draft<'_>, SubmitError> {
        let dev = self.source(Side::Dev, &typed, None)?;
        self.warn(
            dev.as_ref()
                .and_then(|dev| warnings::untracked_files(dev, self.inputs.placement)),
        );
        let settings = self.complete(typed, dev.as_ref())?.mirrored();
        self.assemble(settings, Sides::from_fn(|_| dev.clone()))
    }

    /// The same test as `draft`, with another commit as dev. Nothing else comes from that commit's
    /// `elomill.toml` but how to build it.
    pub fn with_dev<'s>(
        &'s self,
        draft: &Draft<'s>,
        commit: &str,
    ) -> Result<Draft<'s>, SubmitError> {
        let mut settings = draft.settings.clone();
        settings.programs.dev.revision = Some(commit.to_owned());
        settings.programs.dev.bench = None;
        settings.seed = Some(draft.spec.setup.seed);
        let dev = self.source(Side::Dev, &settings, None)?;
        self.assemble(
            settings,
            Sides {
                dev,
                base: draft.sources.base.clone(),
            },
        )
    }

    fn source(
        &self,
        side: Side,
        settings: &Settings,
        dev: Option<&Source<'_>>,
    ) -> Result<Option<Source<'_>>, SubmitError> {
        let wanted = &settings.programs[side];
        let built = wanted
            .executable
            .is_none()
            .then(|| Source::load(self.repository()?, side, wanted, dev));
        built.transpose()
    }

    fn complete(
        &self,
        mut typed: Settings,
        source: Option<&Source<'_>>,
    ) -> Result<Settings, SubmitError> {
        let warnings = &mut self.warnings.borrow_mut();
        let Some(source) = source else {
            let lower = Presets::default().under(&typed, warnings)?;
            return Ok(typed.over(lower));
        };
        let mut lower = source.project.presets.under(&typed, warnings)?;
        for asset in lower.assets_left_by(&typed) {
            *asset = source.locate_asset(asset.as_path())?;
        }
        let typed_paths: BTreeSet<PathBuf> = typed.paths_mut().map(|path| path.clone()).collect();
        let mut settings = typed.over(lower);
        for path in settings.paths_mut().filter(|it| !typed_paths.contains(*it)) {
            *path = source.locate(path)?;
        }
        Ok(settings)
    }

    fn assemble<'s>(
        &self,
        settings: Settings,
        sources: Sides<Option<Source<'s>>>,
    ) -> Result<Draft<'s>, SubmitError> {
        let mut assembly = Assembly::new(&settings, &sources, &self.inputs);
        let (spec, openings) = assembly.finish()?;
        self.warn(assembly.warnings);
        Ok(Draft {
            spec,
            settings,
            sources,
            openings,
        })
    }
}
