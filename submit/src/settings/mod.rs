//! Settings, from flags, test files, `elomill.toml` and presets, and how these layers combine.

mod assign;
mod document;
mod file;
mod goal;
mod keys;
mod odds;
mod options;
mod presets;
pub(super) mod values;
mod workflow;

use std::fmt::{self, Display};
use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;
use std::time::Duration;

use elomill_arena::{DrawRule, Limit, ResignRule, Rules, Side, Sides, Timeouts, Variant};
use elomill_proto::TestId;

pub(super) use self::odds::ODDS_LEFT_OUT;
use super::library::Asset;
pub(super) use assign::once;
pub use document::FileError;
pub(super) use document::{Document, Entry, Place, Value, read_text};
use goal::GoalSettings;
pub(super) use goal::UsualLength;
pub(super) use keys::fold;
pub use keys::{KEYS, Key, ValueKind};
use options::Options;
pub(super) use options::resource_named;
pub use presets::built_in_presets;
pub(super) use presets::{DEFAULT_LIMIT, Presets};
pub use workflow::Workflow;
use workflow::WorkflowSettings;

/// A random seed stays below this, so that JavaScript reads it exactly.
const SEED_BOUND: u64 = 1 << 53;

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
    pub(super) workflow: WorkflowSettings,
    pub(super) repo: Option<RepoAddress>,
    pub(super) programs: Sides<ProgramSettings>,
    /// What holds for a side that has no terms of its own.
    shared_terms: Terms,
    own_terms: Sides<Terms>,
    /// Each value of an option, with the path that it would mean where it was typed.
    pub(super) option_paths: Vec<(String, PathBuf)>,
    pub(super) compiler: Option<String>,
    pub(super) reference_nps: Option<Toggle<NonZeroU64>>,
    pub(super) preset: Option<String>,
    /// Where a file named the preset, which is checked only once the project is known.
    preset_place: Option<document::Place>,
    pub(super) goal: GoalSettings,
    /// Set by work that has no use for the SPRT of a preset.
    usual_length: Option<UsualLength>,
    pub(super) name: Option<String>,
    pub(super) priority: Option<i32>,
    pub(super) weight: Option<NonZeroU32>,
    pub(super) book: Option<Asset>,
    pub(super) seed: Option<u64>,
    pub(super) syzygy: Option<Toggle<PathBuf>>,
    chess960: Option<bool>,
    resign: Option<Toggle<ResignRule>>,
    draw: Option<Toggle<DrawRule>>,
    max_moves: Option<Toggle<NonZeroU32>>,
    time_margin: Option<Duration>,
    move_timeout: Option<Duration>,
    startup_timeout: Option<Duration>,
    concurrency: Option<NonZeroU32>,
    pin: Option<bool>,
    pgn: Option<PathBuf>,
    json: Option<bool>,
    data: Option<PathBuf>,
    server: Option<String>,
    token: Option<String>,
    ca_cert: Option<PathBuf>,
    detach: Option<bool>,
    strict: Option<bool>,
}

/// A value that can be `off`, which unlike not setting it overrides a lower layer.
type Toggle<T> = Option<T>;

/// Where the engine's repository is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum RepoAddress {
    Folder(PathBuf),
    Url(String),
    /// One that the coordinator fetches for a form, with submodules from its own host alone.
    Registered(super::GitUrl),
}

/// Which program plays on one side.
#[derive(Clone, Debug, Default)]
pub(super) struct ProgramSettings {
    pub revision: Option<String>,
    /// The commit that was reviewed, which holds even if the revision has moved since.
    pub commit: Option<String>,
    pub patch: Option<PathBuf>,
    pub executable: Option<Executable>,
    pub bench: Option<Toggle<u64>>,
}

/// An executable as it was typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Executable {
    /// Where it is, if it was meant as a path.
    pub path: PathBuf,
    /// What to look for on `PATH`, if no folder was given.
    pub bare_name: Option<String>,
}

/// The settings that can be given for both sides or for one.
#[derive(Clone, Debug, Default)]
pub(super) struct Terms {
    pub limit: Option<Limit>,
    pub network: Option<Asset>,
    pub options: Options,
}

/// The settings that concern the command, and not the test.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch")]
pub struct RunSettings {
    /// The games to play at once.
    pub concurrency: Option<NonZeroU32>,
    /// The file for the games.
    pub pgn: Option<PathBuf>,
    /// The file for generated positions.
    pub out: Option<PathBuf>,
    /// The tune to go on from.
    pub from: Option<TestId>,
    /// Whether the result is printed as JSON.
    pub json: bool,
    /// The folder in which tests are stored.
    pub data: Option<PathBuf>,
    /// The coordinator to submit to.
    pub server: Option<String>,
    /// The token for that coordinator.
    pub token: Option<String>,
    /// The certificates to trust for it, in place of the system's.
    pub ca_cert: Option<PathBuf>,
    /// Whether the command exits once the test is submitted.
    pub detach: bool,
    /// Whether a warning makes the exit status 3. Internal to Elomill.
    #[doc(hidden)]
    pub strict: bool,
    /// Whether games are pinned to cores.
    pub pin: bool,
}

/// A setting that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{key}`: {problem}")]
pub struct SettingError {
    key: String,
    problem: String,
}

impl SettingError {
    pub(super) fn new(key: &str, problem: impl Display) -> Self {
        Self {
            key: key.to_owned(),
            problem: problem.to_string(),
        }
    }

    /// The setting's name in [`KEYS`], or what was typed if it is not there.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// What is wrong with it, and what to do.
    pub fn problem(&self) -> &str {
        &self.problem
    }
}

impl Settings {
    /// These settings, with `lower` filling in what they leave open.
    #[must_use]
    pub fn over(self, lower: Self) -> Self {
        Self {
            programs: Sides::from_fn(|side| self.programs[side].over(&lower.programs[side])),
            own_terms: Sides::from_fn(|side| self.terms(side).over(&lower.terms(side))),
            shared_terms: Terms::default(),
            goal: self.goal.over(lower.goal),
            usual_length: self.usual_length.or(lower.usual_length),
            given: [self.given, lower.given].concat(),
            workflow: self.workflow.over(lower.workflow),
            option_paths: [self.option_paths, lower.option_paths].concat(),
            repo: self.repo.or(lower.repo),
            compiler: self.compiler.or(lower.compiler),
            reference_nps: self.reference_nps.or(lower.reference_nps),
            preset_place: match self.preset {
                Some(_) => self.preset_place,
                None => lower.preset_place,
            },
            preset: self.preset.or(lower.preset),
            name: self.name.or(lower.name),
            priority: self.priority.or(lower.priority),
            weight: self.weight.or(lower.weight),
            book: self.book.or(lower.book),
            seed: self.seed.or(lower.seed),
            syzygy: self.syzygy.or(lower.syzygy),
            chess960: self.chess960.or(lower.chess960),
            resign: self.resign.or(lower.resign),
            draw: self.draw.or(lower.draw),
            max_moves: self.max_moves.or(lower.max_moves),
            time_margin: self.time_margin.or(lower.time_margin),
            move_timeout: self.move_timeout.or(lower.move_timeout),
            startup_timeout: self.startup_timeout.or(lower.startup_timeout),
            concurrency: self.concurrency.or(lower.concurrency),
            pin: self.pin.or(lower.pin),
            pgn: self.pgn.or(lower.pgn),
            json: self.json.or(lower.json),
            data: self.data.or(lower.data),
            server: self.server.or(lower.server),
            token: self.token.or(lower.token),
            ca_cert: self.ca_cert.or(lower.ca_cert),
            detach: self.detach.or(lower.detach),
            strict: self.strict.or(lower.strict),
        }
    }

    /// The settings that concern the command.
    pub fn run(&self) -> RunSettings {
        RunSettings {
            concurrency: self.concurrency,
            pgn: self.pgn.clone(),
            out: self.workflow.out.clone(),
            from: self.workflow.from,
            json: self.json.unwrap_or_default(),
            data: self.data.clone(),
            server: self.server.clone(),
            token: self.token.clone(),
            ca_cert: self.ca_cert.clone(),
            detach: self.detach.unwrap_or_default(),
            strict: self.strict.unwrap_or_default(),
            pin: self.pin.unwrap_or_default(),
        }
    }

    pub(super) fn terms(&self, side: Side) -> Terms {
        self.own_terms[side].over(&self.shared_terms)
    }

    pub(super) fn seed_or_random(&self) -> u64 {
        self.seed.unwrap_or_else(|| fastrand::u64(..SEED_BOUND))
    }

    pub(super) fn rules(&self) -> Rules {
        let default = Rules::default();
        Rules {
            variant: match self.chess960 {
                Some(true) => Variant::Chess960,
                _ => Variant::Standard,
            },
            resign: self.resign.unwrap_or(default.resign),
            draw: self.draw.unwrap_or(default.draw),
            max_moves: self.max_moves.unwrap_or(default.max_moves),
        }
    }

    pub(super) fn timeouts(&self) -> Timeouts {
        let default = Timeouts::default();
        Timeouts {
            time_margin: self.time_margin.unwrap_or(default.time_margin),
            move_timeout: self.move_timeout.unwrap_or(default.move_timeout),
            startup_timeout: self.startup_timeout.unwrap_or(default.startup_timeout),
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
        files.into_iter().chain(&mut self.syzygy).flatten()
    }
}

/// Shows no field, since one of them is a token.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settings").finish_non_exhaustive()
    }
}

impl ProgramSettings {
    fn names_source(&self) -> bool {
        self.revision.is_some() || self.patch.is_some()
    }

    fn over(&self, lower: &Self) -> Self {
        if self.executable.is_some() || (self.names_source() && lower.executable.is_some()) {
            return self.clone();
        }
        let (this, lower) = (self.clone(), lower.clone());
        Self {
            revision: this.revision.or(lower.revision),
            commit: this.commit.or(lower.commit),
            patch: this.patch.or(lower.patch),
            executable: lower.executable,
            bench: this.bench.or(lower.bench),
        }
    }
}

impl Terms {
    fn over(&self, lower: &Self) -> Self {
        Self {
            limit: self.limit.or(lower.limit),
            network: self.network.as_ref().or(lower.network.as_ref()).cloned(),
            options: self.options.over(&lower.options),
        }
    }
}
