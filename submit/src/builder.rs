//! From typed settings to tests: finds the sources, and adds their presets.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use elomill_arena::{Side, Sides};
use elomill_model::add_new;
use elomill_proto::{BlobStore, Digest};

use super::assembly::Assembly;
use super::draft::Draft;
use super::inputs::Inputs;
use super::pins::Pins;
use super::repositories::Repositories;
use super::settings::{ODDS_LEFT_OUT, Presets, ProjectNetwork, RepoAddress};
use super::source::{Repository, Source};
use super::{
    Library, Placement, Registration, Scope, SettingError, Settings, SubmitError, networks,
    warnings,
};

/// Makes any number of tests, and reads each repository and file once for all of them.
pub(super) struct TestBuilder<'a> {
    pub inputs: Inputs<'a>,
    pub pins: Pins,
    address: Option<RepoAddress>,
    registry: Vec<Registration>,
    /// Whether a side has a repository of its own.
    pub has_other_repository: bool,
    pub repositories: Repositories,
    /// The commit that a pull request is aimed at, whose `elomill.toml` gives the terms.
    pub target_commit: Option<String>,
    warnings: RefCell<Vec<String>>,
}

impl<'a> TestBuilder<'a> {
    pub fn new(
        settings: &Settings,
        placement: Placement,
        blobs: &'a BlobStore,
        library: Option<&'a dyn Library>,
    ) -> Self {
        Self {
            inputs: Inputs::new(placement, blobs, library),
            pins: Pins::default(),
            address: settings.values.repo.clone(),
            registry: settings.registry.clone(),
            has_other_repository: Side::BOTH.iter().any(|&side| {
                settings.programs[side].repo.is_some() || settings.programs[side].fork.is_some()
            }),
            repositories: Repositories::default(),
            target_commit: None,
            warnings: RefCell::default(),
        }
    }

    /// Whether the coordinator makes the tests, so that no word may be taken for a file or a program.
    pub fn is_for_form(&self) -> bool {
        !self.registry.is_empty()
    }

    /// Sets what a stage or an entrant gives.
    pub fn set(&self, settings: &mut Settings, key: &str, value: &str) -> Result<(), SettingError> {
        if self.is_for_form() {
            return settings
                .set_from_form(Scope::Form, &self.registry, key, value)
                .map(drop);
        }
        settings.set(key, value, Path::new("."))
    }

    pub fn warn(&self, warnings: impl IntoIterator<Item = String>) {
        add_new(&mut self.warnings.borrow_mut(), warnings);
    }

    /// The user's files that have gone into blobs so far.
    pub fn files_used(&self) -> Vec<PathBuf> {
        let of_sources = self
            .repositories
            .opened()
            .flat_map(|it| it.files_used.take());
        of_sources.chain(self.inputs.files_used.take()).collect()
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings.into_inner()
    }

    pub fn repository(&self) -> Result<&Repository, SubmitError> {
        self.repositories.open(self.address.as_ref())
    }

    fn repository_of(&self, side: Side, settings: &Settings) -> Result<&Repository, SubmitError> {
        let own = settings.programs[side].repo.as_ref();
        self.repositories.open(own.or(self.address.as_ref()))
    }

    /// Like [`Self::draft`], with a warning for whatever is doubtful about dev against base.
    pub fn comparison(
        &self,
        typed: Settings,
        first: Option<&Draft<'_>>,
    ) -> Result<Draft<'_>, SubmitError> {
        let mut draft = self.draft(typed, first)?;
        self.warn(warnings::same_engines(&mut draft.spec, &draft.sources));
        self.warn(warnings::comparison_warnings(&draft, self.inputs.placement));
        Ok(draft)
    }

    /// Gathers the sources, and lays `typed` over the presets of the first of them. In a series
    /// those of its `first` test hold for all, so that all play on the same terms.
    pub fn draft(
        &self,
        typed: Settings,
        first: Option<&Draft<'_>>,
    ) -> Result<Draft<'_>, SubmitError> {
        let dev = self.source(Side::Dev, &typed, None)?;
        let base = match dev {
            Some(_) => None,
            None => self.source(Side::Base, &typed, None)?,
        };
        let mut sources = Sides { dev, base };
        let target = self.target_source()?;
        let preset_source =
            (target.as_ref()).or(with_presets(first.map_or(&sources, |first| &first.sources)));
        let presets = preset_source
            .map(|it| it.project.presets.clone())
            .unwrap_or_default();
        let mut on_odds = Vec::new();
        let presets = presets.without_unasked_odds(&typed, &mut on_odds)?;
        self.warn(on_odds.clone());
        let mut settings = self.complete(typed, &presets, preset_source)?;
        let project = self.store_project(preset_source)?;
        if target.is_none() {
            self.warn_of_other_presets(project, with_presets(&sources))?;
        }
        if sources.dev.is_some() {
            // A base with no `elomill.toml` is built by dev's, which a pull request must not control.
            sources.base = self.source(
                Side::Base,
                &settings,
                target.as_ref().or(sources.dev.as_ref()),
            )?;
        }
        let preset_source = with_presets(first.map_or(&sources, |first| &first.sources));
        for side in Side::BOTH {
            if let Some((own, target)) = sources[side].as_ref().zip(target.as_ref()) {
                networks::take_of_preset(&mut settings, side, own, target)?;
            }
            networks::take_own(
                &mut settings,
                side,
                sources[side].as_ref(),
                preset_source.filter(|_| target.is_none()),
            )?;
        }
        let mut draft = self.assemble(settings, sources, project)?;
        // The test is not the one that its elomill.toml describes, which its result must say too.
        on_odds.retain(|warning| warning == ODDS_LEFT_OUT);
        draft.spec.frozen.warnings.extend(on_odds);
        Ok(draft)
    }

    /// A test with dev on both sides, under the presets of any `first` such test.
    pub fn self_play(
        &self,
        typed: Settings,
        first: Option<&Draft<'_>>,
    ) -> Result<Draft<'_>, SubmitError> {
        let source = self.source(Side::Dev, &typed, None)?;
        let dev = source.as_ref();
        self.warn(dev.and_then(|dev| warnings::untracked_files(dev, self.inputs.placement)));
        let preset_source = first.map_or(dev, |first| with_presets(&first.sources));
        let presets = preset_source
            .map(|it| it.project.presets.clone())
            .unwrap_or_default();
        let mut settings = self.complete(typed, &presets, preset_source)?;
        networks::take_own(&mut settings, Side::Dev, dev, preset_source)?;
        let project = self.store_project(preset_source)?;
        self.warn_of_other_presets(project, dev.or(preset_source))?;
        self.assemble(
            settings.mirrored(),
            Sides::from_fn(|_| source.clone()),
            project,
        )
    }

    fn target_source(&self) -> Result<Option<Source<'_>>, SubmitError> {
        let Some(commit) = &self.target_commit else {
            return Ok(None);
        };
        let mut settings = Settings::default();
        settings.programs.base.revision = Some(commit.clone());
        self.source(Side::Base, &settings, None)
    }

    fn warn_of_other_presets(
        &self,
        used: Option<Digest>,
        own: Option<&Source<'_>>,
    ) -> Result<(), SubmitError> {
        let note = "the members differ in their elomill.toml; all play on the terms of the first";
        self.warn((used != self.store_project(own)?).then(|| note.to_owned()));
        Ok(())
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
        settings.values.seed = Some(draft.spec.setup.seed);
        let dev = self.source(Side::Dev, &settings, None)?;
        self.assemble(
            settings,
            Sides {
                dev,
                base: draft.sources.base.clone(),
            },
            draft.spec.frozen.project,
        )
    }

    fn source(
        &self,
        side: Side,
        settings: &Settings,
        dev: Option<&Source<'_>>,
    ) -> Result<Option<Source<'_>>, SubmitError> {
        let wanted = &settings.programs[side];
        if wanted.executable.is_some() {
            return Ok(None);
        }
        let repository = self.repository_of(side, settings)?;
        let is_apart = dev.map_or(wanted.repo.is_some(), |dev| !dev.is_from(repository));
        let mut wanted = wanted.clone();
        if side == Side::Base && is_apart && wanted.fork.is_none() {
            let main = || Some(repository.main_branch()?.0);
            wanted.revision = wanted.revision.or_else(main);
        }
        Source::load(repository, side, &wanted, dev.filter(|_| !is_apart)).map(Some)
    }

    /// `typed` over `presets`, whose files are those of `source`.
    fn complete(
        &self,
        mut typed: Settings,
        presets: &Presets,
        source: Option<&Source<'_>>,
    ) -> Result<Settings, SubmitError> {
        let mut lower = presets.under(&typed, &mut self.warnings.borrow_mut())?;
        let Some(source) = source else {
            return Ok(typed.over(lower));
        };
        if self.target_commit.is_some() {
            // A network is a part of the change, and not of the terms.
            lower.forget_networks();
        }
        for side in Side::BOTH {
            let address = typed.programs[side].repo.as_ref().or(self.address.as_ref());
            if !self
                .repositories
                .find(address)
                .is_some_and(|it| source.is_from(it))
            {
                lower.forget_engine(side);
            }
        }
        let preset = presets.chosen_by(&typed.clone().over(lower.clone()));
        let paths = Sides::from_fn(|side| Some(lower.terms(side).network?.as_path().to_owned()));
        lower.project_networks = Sides::from_fn(|side| {
            (typed.terms(side).network.is_none() && self.target_commit.is_none()).then(|| {
                ProjectNetwork {
                    path: paths[side].clone(),
                    is_shared: paths.dev == paths.base,
                    is_of_preset: preset.is_some_and(|it| it.terms(side).network.is_some()),
                }
            })
        });
        for (_, asset) in lower.assets_left_by(&typed) {
            *asset = source.locate_asset(asset.as_path())?;
        }
        let typed_paths: BTreeSet<PathBuf> = typed.paths_mut().map(|path| path.clone()).collect();
        let mut settings = typed.over(lower);
        for path in settings.paths_mut().filter(|it| !typed_paths.contains(*it)) {
            *path = source.locate(path)?;
        }
        Ok(settings)
    }

    fn store_project(&self, source: Option<&Source<'_>>) -> Result<Option<Digest>, SubmitError> {
        let bytes = source.and_then(|source| source.project.bytes.as_deref());
        Ok(bytes.map(|it| self.inputs.blobs.insert(it)).transpose()?)
    }

    fn assemble<'s>(
        &self,
        settings: Settings,
        sources: Sides<Option<Source<'s>>>,
        project: Option<Digest>,
    ) -> Result<Draft<'s>, SubmitError> {
        let own = networks::with_own(settings.clone(), &sources)?;
        let mut assembly = Assembly::new(&own, &sources, &self.inputs);
        let (mut spec, openings) = assembly.finish()?;
        spec.frozen.project = project;
        self.warn(assembly.warnings);
        Ok(Draft {
            spec,
            settings,
            sources,
            openings,
        })
    }
}

/// The source whose `elomill.toml` gives a test its presets.
fn with_presets<'s, 'a>(sources: &'s Sides<Option<Source<'a>>>) -> Option<&'s Source<'a>> {
    sources.dev.as_ref().or(sources.base.as_ref())
}
