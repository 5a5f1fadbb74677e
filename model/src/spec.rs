//! What a user asks to have tested.

use std::num::{NonZeroU32, NonZeroU64};

use elomill_arena::{Limit, Rules, Side, Sides, Timeouts};
use elomill_proto::validate::{line, optional_line, positive, required};
use elomill_proto::{Contestant, Digest, Input, Invalid, Location, Openings, Program, Setup, v1};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Goal, Requirements};

/// A test as it was submitted. Only its name, priority, weight and length can change.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Settings")]
pub struct Spec {
    /// What the test is called.
    pub name: String,
    /// The name of the engine's project.
    pub engine: String,
    /// What the workers need.
    #[serde(flatten)]
    pub setup: Setup,
    /// Where each side came from.
    pub origins: Sides<Origin>,
    /// What the book's file was called.
    pub book_name: String,
    /// When the test ends.
    pub goal: Goal,
    /// Tests of a higher priority get every worker that can play them.
    pub priority: i32,
    /// The test's share of the workers among tests of its priority.
    pub weight: NonZeroU32,
    /// The speed at which clocks are not scaled; by default, the first that is measured.
    pub reference_nps: Option<NonZeroU64>,
    /// What a worker must have.
    pub requirements: Requirements,
}

/// Where one side came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Origin {
    /// What to call it: a ref with any patch, or an executable's name.
    pub label: String,
    /// The commit that it is, or that it was changed from.
    pub commit: Option<String>,
    /// The first line of that commit's message.
    pub subject: Option<String>,
    /// The node count that its bench must give.
    pub bench: Option<u64>,
}

impl Origin {
    /// Comes before each change from the commit, in a label. No ref has a space.
    #[doc(hidden)]
    pub const CHANGE_MARK: &str = " + ";

    /// Its label, and its commit's subject if the label is only a hash.
    pub(crate) fn title(&self) -> String {
        let label = &self.label;
        match self.commit.as_ref().zip(self.subject.as_ref()) {
            Some((commit, subject)) if commit.starts_with(label) => format!("{label} {subject}"),
            _ => label.clone(),
        }
    }
}

impl Spec {
    /// A valid spec that describes no real engines, in place of one that cannot be read.
    #[doc(hidden)]
    pub fn placeholder(name: &str) -> Result<Self, Invalid> {
        let (unknown, nothing) = (|| "unknown".to_owned(), Digest::of(""));
        let program = Program::Executable(Input::new(unknown(), Location::Blob(nothing))?);
        Ok(Self {
            name: name.to_owned(),
            engine: unknown(),
            setup: Setup {
                engines: Sides::from_fn(|_| Contestant {
                    program: program.clone(),
                    limit: Limit::Nodes(NonZeroU64::MIN),
                    options: Vec::new(),
                }),
                book: nothing,
                seed: 0,
                openings: Openings::Paired,
                rules: Rules::default(),
                timeouts: Timeouts::default(),
                tablebases: Vec::new(),
            },
            origins: Sides::from_fn(|_| Origin {
                label: unknown(),
                ..Origin::default()
            }),
            book_name: unknown(),
            goal: Goal::Games {
                pairs: NonZeroU64::MIN,
            },
            priority: 0,
            weight: NonZeroU32::MIN,
            reference_nps: None,
            requirements: Requirements::default(),
        })
    }

    /// Whether workers build either engine from its source.
    #[doc(hidden)]
    pub fn has_builds(&self) -> bool {
        let is_built = |side: Side| matches!(self.setup.engines[side].program, Program::Build(_));
        Side::BOTH.into_iter().any(is_built)
    }

    /// Whether playing a pair again gives the same games.
    #[doc(hidden)]
    pub fn is_repeatable(&self) -> bool {
        self.setup.is_deterministic() && self.goal.tune().is_none()
    }

    /// The number of different pairs that a book of so many `openings` gives, if it is bounded.
    #[doc(hidden)]
    pub fn distinct_pairs(&self, openings: u64) -> Option<u64> {
        match self.setup.openings {
            Openings::Paired => self.is_repeatable().then_some(openings),
            Openings::Single => Some(openings / 2),
            Openings::Genfens { .. } => None,
        }
    }
}

impl TryFrom<v1::Spec> for Spec {
    type Error = Invalid;

    fn try_from(spec: v1::Spec) -> Result<Self, Invalid> {
        let spec = Self {
            name: line("test name", spec.name)?,
            engine: line("engine name", spec.engine)?,
            setup: required("setup", spec.setup)?,
            origins: Sides {
                dev: required("dev's origin", spec.dev)?,
                base: required("base's origin", spec.base)?,
            },
            book_name: line("book name", spec.book_name)?,
            goal: match NonZeroU64::new(spec.speed_seconds) {
                Some(seconds) => Goal::Speed { seconds },
                None => required("goal", spec.goal)?,
            },
            priority: spec.priority,
            weight: positive("weight", spec.weight)?,
            reference_nps: NonZeroU64::new(spec.reference_nps),
            requirements: spec.requirements.unwrap_or_default().try_into()?,
        };
        if matches!(spec.goal, Goal::Datagen { .. }) == (spec.setup.openings == Openings::Paired) {
            return Err(Invalid::new(
                "openings",
                "they are paired, except in data generation",
            ));
        }
        Ok(spec)
    }
}

impl From<Spec> for v1::Spec {
    fn from(spec: Spec) -> Self {
        Self {
            name: spec.name,
            engine: spec.engine,
            setup: Some(spec.setup.into()),
            dev: Some(spec.origins.dev.into()),
            base: Some(spec.origins.base.into()),
            book_name: spec.book_name,
            speed_seconds: spec.goal.speed_seconds().map_or(0, NonZeroU64::get),
            goal: Some(spec.goal.into()),
            priority: spec.priority,
            weight: spec.weight.get(),
            reference_nps: spec.reference_nps.map_or(0, NonZeroU64::get),
            requirements: Some(spec.requirements.into()),
            ..Self::default()
        }
    }
}

impl TryFrom<v1::Origin> for Origin {
    type Error = Invalid;

    fn try_from(origin: v1::Origin) -> Result<Self, Invalid> {
        Ok(Self {
            label: line("label", origin.label)?,
            commit: optional_line("commit", origin.commit)?,
            subject: optional_line("commit subject", origin.subject)?,
            bench: origin.bench,
        })
    }
}

impl From<Origin> for v1::Origin {
    fn from(origin: Origin) -> Self {
        Self {
            label: origin.label,
            commit: origin.commit,
            subject: origin.subject,
            bench: origin.bench,
        }
    }
}
