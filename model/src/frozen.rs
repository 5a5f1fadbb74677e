//! The successor of [`Spec`], which is public and so cannot gain fields. Internal to Elomill.

use std::mem;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;

use elomill_arena::{Resign, Rules, Side, Sides};
use elomill_proto::validate::{each, line};
use elomill_proto::{
    BenchPlan, Capability, Digest, ExtraSettings, Input, Invalid, Launch, Location, MatchSettings,
    Pin, Program, Setup, encode_bench_plan, v1,
};
use elomill_stats::tuning::Form;

use crate::tune::{decode_form, encode_form};
use crate::{Spec, Systems};

/// The length of a test's notes.
pub const MAX_NOTES_CHARS: usize = 4000;

/// All that is fixed about a test when it is submitted.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq)]
pub struct FrozenSpec {
    pub spec: Spec,
    pub frozen: Frozen,
}

/// What is fixed at submission and has no field in [`Spec`].
#[doc(hidden)]
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frozen {
    /// The local files that can change a game.
    pub pins: Vec<Pin>,
    /// Sentences on what weakens the result.
    pub warnings: Vec<String>,
    /// Whether every machine plays the clocks as given, whatever its speed.
    pub unscaled_clocks: bool,
    /// The `elomill.toml` that the settings came from, for the presets of a clone.
    pub project: Option<Digest>,
    /// An option whose value is the name of one of these is given the path of the worker's copy.
    pub option_files: Vec<Input>,
    pub extra_settings: ExtraSettings,
    pub systems: Systems,
    pub launches: Sides<Launch>,
    pub notes: String,
    /// The `http` or `https` address of each side's repository, if that is known.
    pub repositories: Sides<Option<String>>,
    /// One for each parameter of a tune, or none if all are numbers with steps.
    pub parameter_forms: Vec<Form>,
    /// Present until a worker has listed a tune's parameters, with the names of those to freeze.
    pub auto_parameters: Option<Vec<String>>,
}

impl Frozen {
    /// The values of `extra_settings`, which were checked when the test was read or made.
    pub fn settings(&self) -> MatchSettings {
        self.extra_settings.read().unwrap_or_default()
    }

    /// The test's rule for resigning, as users write it.
    pub fn resign(&self, rules: Rules) -> Option<Resign> {
        let one_sided = self.settings().adjudication.one_sided;
        rules.resign.map(|rule| Resign { rule, one_sided })
    }

    /// The engines whose speed scales the clocks. Tests that have the same can share a reference.
    pub fn timed_engines<'a>(&'a self, setup: &'a Setup) -> Vec<(&'a Program, &'a Launch)> {
        let engine = |&side: &Side| (&setup.engines[side].program, &self.launches[side]);
        self.settings()
            .scale_by
            .sides()
            .iter()
            .map(engine)
            .collect()
    }

    /// The files that a test with this `setup` uses where they lie, such as executables.
    pub fn local_files(&self, setup: &Setup) -> Vec<PathBuf> {
        let pinned = self.pins.iter().map(|pin| pin.path.clone());
        let named = setup.locations().into_iter().filter_map(|it| match it {
            Location::Local(path) => Some(path),
            Location::Blob(_) => None,
        });
        named.chain(pinned.filter(|it| !it.is_dir())).collect()
    }
}

impl FrozenSpec {
    /// Puts on `side` the engine that `other` has on `its_side`.
    pub fn take_engine(&mut self, side: Side, other: &Self, its_side: Side) {
        self.setup.engines[side] = other.setup.engines[its_side].clone();
        self.origins[side] = other.origins[its_side].clone();
        self.frozen.launches[side] = other.frozen.launches[its_side].clone();
        self.frozen.repositories[side].clone_from(&other.frozen.repositories[its_side]);
        self.require_also(other);
    }

    /// What a worker needs to know to get its engines ready, for one game at a time.
    pub fn preparation(&self) -> v1::assignment::Prepare {
        let frozen = &self.frozen;
        v1::assignment::Prepare {
            setup: Some(self.setup.clone().into()),
            concurrency: 1,
            bench: encode_bench_plan(BenchPlan::Skip),
            pins: frozen.pins.iter().cloned().map(Into::into).collect(),
            option_files: frozen
                .option_files
                .iter()
                .cloned()
                .map(Into::into)
                .collect(),
            extra_settings: frozen.extra_settings.by_name(),
            dev_launch: frozen.launches.dev.encode(),
            base_launch: frozen.launches.base.encode(),
            expected: Some(v1::Measurement {
                dev_nodes: self.origins.dev.bench,
                base_nodes: self.origins.base.bench,
                base_nps: None,
            }),
            ..Default::default()
        }
    }

    /// Adds what `other` needs of a machine, when it takes over one of that test's engines.
    pub fn require_also(&mut self, other: &Self) {
        self.requirements.add(&other.requirements);
        if let Some(shared) = self.frozen.systems.shared_with(&other.frozen.systems) {
            self.frozen.systems = shared;
        }
    }

    /// Whether every worker plays a pair alike. Engines that get a worker's own tablebases may find
    /// more of them on one than on another.
    pub fn repeats_on_any_worker(&self) -> bool {
        self.is_repeatable()
            && !self
                .frozen
                .extra_settings
                .0
                .contains_key(&Capability::EngineSyzygy)
    }

    /// Where each of its files is.
    pub fn locations(&self) -> Vec<Location> {
        let (mut locations, frozen) = (self.setup.locations(), &self.frozen);
        locations.extend(frozen.option_files.iter().map(|it| it.location().clone()));
        locations.extend(
            frozen
                .pins
                .iter()
                .map(|it| Location::Local(it.path.clone())),
        );
        locations.extend(frozen.project.map(Location::Blob));
        locations.extend(
            Side::BOTH
                .iter()
                .flat_map(|&it| frozen.launches[it].locations()),
        );
        locations.extend(frozen.settings().log.map(Location::Local));
        locations
    }

    /// Those of its files that the coordinator stores.
    pub fn blobs(&self) -> impl Iterator<Item = Digest> + use<> {
        self.locations()
            .into_iter()
            .filter_map(|location| match location {
                Location::Blob(digest) => Some(digest),
                Location::Local(_) => None,
            })
    }

    /// Whether only a worker beside the coordinator can play it.
    #[doc(hidden)]
    pub fn uses_local_files(&self) -> bool {
        let is_local = |location: &Location| matches!(location, Location::Local(_));
        self.locations().iter().any(is_local)
    }
}

impl Deref for FrozenSpec {
    type Target = Spec;

    fn deref(&self) -> &Spec {
        &self.spec
    }
}

impl DerefMut for FrozenSpec {
    fn deref_mut(&mut self) -> &mut Spec {
        &mut self.spec
    }
}

impl From<Spec> for FrozenSpec {
    fn from(spec: Spec) -> Self {
        let frozen = Frozen::default();
        Self { spec, frozen }
    }
}

impl TryFrom<v1::Spec> for FrozenSpec {
    type Error = Invalid;

    fn try_from(mut spec: v1::Spec) -> Result<Self, Invalid> {
        let warnings = spec.warnings.drain(..).map(|text| line("warning", text));
        let frozen = Frozen {
            warnings: warnings.collect::<Result<_, _>>()?,
            pins: each(mem::take(&mut spec.pins))?,
            unscaled_clocks: spec.unscaled_clocks,
            project: spec.project.take().map(Digest::try_from).transpose()?,
            option_files: each(mem::take(&mut spec.option_files))?,
            extra_settings: mem::take(&mut spec.extra_settings).try_into()?,
            systems: mem::take(&mut spec.systems).try_into()?,
            launches: Launch::decode(spec.dev_launch.take(), spec.base_launch.take())?,
            notes: checked_notes(&spec.notes)?,
            repositories: Sides {
                dev: spec.dev_repository.take().map(web_address).transpose()?,
                base: spec.base_repository.take().map(web_address).transpose()?,
            },
            parameter_forms: (spec.parameter_forms.drain(..).map(decode_form))
                .collect::<Result<_, _>>()?,
            auto_parameters: spec.auto_parameters.take().map(|it| it.freeze),
        };
        let spec = spec.try_into()?;
        let spec = Self { spec, frozen };
        spec.check_tune().and(spec.check_speed()).map(|()| spec)
    }
}

impl From<FrozenSpec> for v1::Spec {
    fn from(FrozenSpec { spec, frozen }: FrozenSpec) -> Self {
        Self {
            pins: frozen.pins.into_iter().map(Into::into).collect(),
            warnings: frozen.warnings,
            unscaled_clocks: frozen.unscaled_clocks,
            project: frozen.project.map(Into::into),
            option_files: frozen.option_files.into_iter().map(Into::into).collect(),
            extra_settings: frozen.extra_settings.by_name(),
            systems: frozen.systems.0,
            dev_launch: frozen.launches.dev.encode(),
            base_launch: frozen.launches.base.encode(),
            notes: frozen.notes,
            dev_repository: frozen.repositories.dev,
            base_repository: frozen.repositories.base,
            parameter_forms: frozen
                .parameter_forms
                .into_iter()
                .map(encode_form)
                .collect(),
            auto_parameters: (frozen.auto_parameters).map(|freeze| v1::AutoParameters { freeze }),
            ..spec.into()
        }
    }
}

/// Pages link to it, so another scheme, such as `javascript:`, is refused.
fn web_address(text: String) -> Result<String, Invalid> {
    if text.starts_with("https://") || text.starts_with("http://") {
        return line("repository", text);
    }
    Err(Invalid::new(
        "repository",
        "it is not an http or https address",
    ))
}

/// Notes with plain line feeds, as a browser's are not.
pub fn checked_notes(text: &str) -> Result<String, Invalid> {
    let notes = text.trim().replace("\r\n", "\n");
    if notes.chars().count() > MAX_NOTES_CHARS {
        let why = format!("they are longer than {MAX_NOTES_CHARS} characters");
        return Err(Invalid::new("notes", why));
    }
    if notes.contains(|c: char| c.is_control() && c != '\n' && c != '\t') {
        return Err(Invalid::new("notes", "they have a control character"));
    }
    Ok(notes)
}
