//! Settings, from flags, test files, `elomill.toml` and presets, and how these layers combine.

mod assign;
mod document;
mod error;
mod file;
mod form_fields;
mod from_form;
mod goal;
mod key;
mod launch;
mod odds;
mod options;
pub(super) mod parse;
mod presets;
mod program;
mod table;
mod table_macro;
mod workflow;

use std::fmt;
use std::path::PathBuf;

use elomill_arena::{Limit, Rules, Side, Sides, Timeouts, Variant};
use elomill_proto::{Capability, ExtraSettings};

use super::library::Asset;
pub use document::FileError;
pub(super) use document::{Document, Entry, FilePosition, Value, read_text};
pub use error::SettingError;
pub(super) use goal::DefaultLength;
use goal::GoalSettings;
pub use key::Target;
pub(super) use key::fold;
pub use key::{FormField, FormSection, Key, Scope, ValueKind};
pub(super) use launch::LaunchSettings;
pub(super) use odds::ODDS_LEFT_OUT;
use options::Options;
pub use options::read_options;
pub(super) use options::resource_named;
pub use presets::built_in_presets;
pub(super) use presets::{DEFAULT_LIMIT, Presets};
pub(super) use program::{Executable, ProgramSettings, RepoAddress};
pub use table::KEYS;
use table::Values;
pub use workflow::Workflow;

/// A random seed stays below this, so that JavaScript reads it exactly.
pub(super) const SEED_BOUND: u64 = 1 << 53;

/// One layer of settings, or several that were combined. Whatever is not set has a default.
///
/// ```
/// # use elomill_submit::Settings;
/// let mut flags = Settings::default();
/// flags.set("concurrency", "4", ".".as_ref())?;
/// let error = flags.set("games", "many", ".".as_ref()).unwrap_err();
/// assert_eq!(error.key(), "games");
/// assert_eq!(flags.run().concurrency.map(u32::from), Some(4));
/// # Ok::<(), elomill_submit::SettingError>(())
/// ```
#[derive(Clone, Default)]
pub struct Settings {
    /// The keys that were set, in any layer.
    given: Vec<&'static Key>,
    /// The plain settings.
    #[doc(hidden)]
    pub values: Values,
    pub(super) programs: Sides<ProgramSettings>,
    /// What holds for a side that has no terms of its own.
    shared_terms: Terms,
    own_terms: Sides<Terms>,
    /// Each value of an option, with the path that it would mean where it was typed.
    pub(super) option_paths: Vec<(String, PathBuf)>,
    /// Where a file named the preset, which is checked only once the project is known.
    preset_position: Option<FilePosition>,
    pub(super) goal: GoalSettings,
    /// Set by work that has no use for the SPRT of a preset.
    default_length: Option<DefaultLength>,
    pub(super) book: Option<Asset>,
    /// The values of `then`.
    pub(super) stages: Vec<String>,
    pub(super) freeze: Vec<String>,
    /// A tune's parameters, which a form gives as text.
    pub(super) written_params: Option<String>,
    /// The engines that a form may name, its own first. Other settings have none.
    pub(super) registry: Vec<crate::Registration>,
    /// For each side whose network the user has left to `elomill.toml`.
    pub(super) project_networks: Sides<Option<ProjectNetwork>>,
}

/// What the `elomill.toml` that gives a test its terms says of one side's network.
#[derive(Clone, Debug)]
pub(super) struct ProjectNetwork {
    pub path: Option<PathBuf>,
    /// Whether it says the same for the other side.
    pub is_shared: bool,
    /// Whether a preset says so, and not the top of the file.
    pub is_of_preset: bool,
}

/// The settings that can be given for both sides or for one.
#[derive(Clone, Debug, Default)]
pub(super) struct Terms {
    pub limit: Option<Limit>,
    pub network: Option<Asset>,
    pub options: Options,
    pub launch: LaunchSettings,
}

impl Settings {
    /// These settings, with `lower` filling in what they leave open.
    #[must_use]
    pub fn over(self, mut lower: Self) -> Self {
        // Both name the tables for adjudication.
        if self.values.syzygy.is_some() || self.values.worker_syzygy.is_some() {
            (lower.values.syzygy, lower.values.worker_syzygy) = (None, None);
        }
        let or = |own: Vec<String>, lower| if own.is_empty() { lower } else { own };
        Self {
            programs: Sides::from_fn(|side| self.programs[side].over(&lower.programs[side])),
            own_terms: Sides::from_fn(|side| self.terms(side).over(&lower.terms(side))),
            shared_terms: Terms::default(),
            goal: self.goal.over(lower.goal),
            default_length: self.default_length.or(lower.default_length),
            given: [self.given, lower.given].concat(),
            option_paths: [self.option_paths, lower.option_paths].concat(),
            preset_position: match self.values.preset {
                Some(_) => self.preset_position,
                None => lower.preset_position,
            },
            values: self.values.over(lower.values),
            book: self.book.or(lower.book),
            stages: or(self.stages, lower.stages),
            freeze: or(self.freeze, lower.freeze),
            written_params: self.written_params.or(lower.written_params),
            registry: self.registry,
            project_networks: lower.project_networks,
        }
    }

    pub(super) fn terms(&self, side: Side) -> Terms {
        self.own_terms[side].over(&self.shared_terms)
    }

    pub(super) fn seed_or_random(&self) -> u64 {
        self.values
            .seed
            .unwrap_or_else(|| fastrand::u64(..SEED_BOUND))
    }

    pub(super) fn rules(&self) -> Rules {
        let default = Rules::default();
        Rules {
            variant: match self.values.chess960 {
                Some(true) => Variant::Chess960,
                _ => Variant::Standard,
            },
            resign: self
                .values
                .resign
                .map_or(default.resign, |it| Some(it?.rule)),
            draw: self.values.draw.unwrap_or(default.draw),
            max_moves: self.values.max_moves.unwrap_or(default.max_moves),
        }
    }

    /// Puts into `extra` the settings that travel with a test as text.
    pub(super) fn send(&self, extra: &mut ExtraSettings) {
        extra.0.extend(self.values.sent().0);
        let one_sided = self.values.resign.flatten().filter(|it| it.one_sided);
        let log = self.values.log.as_deref().map(parse::absolute);
        for (key, value) in [
            (
                Capability::OneSidedResign,
                one_sided.map(|_| true.to_string()),
            ),
            (Capability::Log, log.map(|path| path.display().to_string())),
        ] {
            extra.0.remove(&key);
            extra.0.extend(value.map(|value| (key, value)));
        }
    }

    /// Leaves each side's network to its own `elomill.toml`.
    pub(super) fn forget_networks(&mut self) {
        for side in [None, Some(Side::Dev), Some(Side::Base)] {
            self.terms_mut(side).network = None;
        }
    }

    /// Forgets what is particular to one engine, for a side that is another.
    pub(super) fn forget_engine(&mut self, side: Side) {
        self.own_terms[side].network = None;
        self.programs[side] = ProgramSettings::default();
    }

    pub(super) fn timeouts(&self) -> Timeouts {
        let default = Timeouts::default();
        Timeouts {
            time_margin: self.values.time_margin.unwrap_or(default.time_margin),
            move_timeout: self.values.move_timeout.unwrap_or(default.move_timeout),
            startup_timeout: self
                .values
                .startup_timeout
                .unwrap_or(default.startup_timeout),
        }
    }

    /// The book and networks of these combined layers that `upper` does not replace, each with
    /// the side that it is for.
    pub(super) fn assets_left_by(
        &mut self,
        upper: &Self,
    ) -> impl Iterator<Item = (Option<Side>, &mut Asset)> {
        let Sides { dev, base } = &mut self.own_terms;
        let slots = [
            (None, &mut self.book),
            (Some(Side::Dev), &mut dev.network),
            (Some(Side::Base), &mut base.network),
        ];
        let is_left = |side| match side {
            Some(side) => upper.terms(side).network.is_none(),
            None => upper.book.is_none(),
        };
        let slots =
            slots.map(|(side, slot)| Some((side, slot.as_mut().filter(|_| is_left(side))?)));
        slots.into_iter().flatten()
    }

    /// The patches and the folder of tablebases.
    pub(super) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let files = [&mut self.programs.dev.patch, &mut self.programs.base.patch];
        files.into_iter().chain(&mut self.values.syzygy).flatten()
    }
}

/// Shows no field, since one of them is a token.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").finish_non_exhaustive()
    }
}

impl Terms {
    fn over(&self, lower: &Self) -> Self {
        Self {
            limit: self.limit.or(lower.limit),
            network: self.network.as_ref().or(lower.network.as_ref()).cloned(),
            options: self.options.over(&lower.options),
            launch: self.launch.over(&lower.launch),
        }
    }
}
