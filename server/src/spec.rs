//! What a user asks to have tested.

use std::num::{NonZeroU32, NonZeroU64};

use elomill_arena::Sides;
use elomill_proto::validate::{line, optional_line, positive, required};
use elomill_proto::{Invalid, Setup, v1};
use elomill_stats::{Bounds, Model, Sprt};
use serde::Serialize;

use crate::Requirements;

/// The most pairs that a test may ask for.
pub const MAX_PAIRS: u64 = 1_000_000_000;

/// A test as it was submitted. Only its priority ever changes.
#[derive(Clone, Debug, PartialEq, Serialize)]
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
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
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

/// When a test ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Goal {
    /// When the log-likelihood ratio crosses a bound.
    Sprt {
        /// The hypotheses and error rates.
        #[serde(flatten)]
        sprt: Sprt,
        /// The pairs after which it ends without a verdict.
        max_pairs: Option<NonZeroU64>,
    },
    /// After a number of games.
    Games {
        /// Half that number.
        pairs: NonZeroU64,
    },
}

impl Goal {
    /// The SPRT, if the test is one.
    pub fn sprt(&self) -> Option<Sprt> {
        match *self {
            Self::Sprt { sprt, .. } => Some(sprt),
            Self::Games { .. } => None,
        }
    }

    /// The pairs after which the test ends at the latest.
    pub fn max_pairs(&self) -> Option<NonZeroU64> {
        match *self {
            Self::Sprt { max_pairs, .. } => max_pairs,
            Self::Games { pairs } => Some(pairs),
        }
    }
}

impl TryFrom<v1::Spec> for Spec {
    type Error = Invalid;

    fn try_from(spec: v1::Spec) -> Result<Self, Invalid> {
        Ok(Self {
            name: line("test name", spec.name)?,
            engine: line("engine name", spec.engine)?,
            setup: required("setup", spec.setup)?,
            origins: Sides {
                dev: required("dev's origin", spec.dev)?,
                base: required("base's origin", spec.base)?,
            },
            book_name: line("book name", spec.book_name)?,
            goal: required("goal", spec.goal)?,
            priority: spec.priority,
            weight: positive("weight", spec.weight)?,
            reference_nps: NonZeroU64::new(spec.reference_nps),
            requirements: spec.requirements.unwrap_or_default().try_into()?,
        })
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
            goal: Some(spec.goal.into()),
            priority: spec.priority,
            weight: spec.weight.get(),
            reference_nps: spec.reference_nps.map_or(0, NonZeroU64::get),
            requirements: Some(spec.requirements.into()),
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

impl TryFrom<v1::spec::Goal> for Goal {
    type Error = Invalid;

    fn try_from(goal: v1::spec::Goal) -> Result<Self, Invalid> {
        let goal = match goal {
            v1::spec::Goal::Pairs(pairs) => Self::Games {
                pairs: positive("number of games", pairs)?,
            },
            v1::spec::Goal::Sprt(sprt) => {
                let bounds = Bounds {
                    elo0: sprt.elo0,
                    elo1: sprt.elo1,
                };
                let model = if sprt.logistic {
                    Model::Logistic
                } else {
                    Model::Normalized
                };
                Self::Sprt {
                    sprt: Sprt::new(bounds, sprt.alpha, sprt.beta, model)
                        .map_err(|error| Invalid::new("SPRT", error))?,
                    max_pairs: NonZeroU64::new(sprt.max_pairs),
                }
            }
        };
        if goal
            .max_pairs()
            .is_some_and(|pairs| pairs.get() > MAX_PAIRS)
        {
            return Err(Invalid::new(
                "number of games",
                format!("it is over {}", 2 * MAX_PAIRS),
            ));
        }
        Ok(goal)
    }
}

impl From<Goal> for v1::spec::Goal {
    fn from(goal: Goal) -> Self {
        match goal {
            Goal::Games { pairs } => Self::Pairs(pairs.get()),
            Goal::Sprt { sprt, max_pairs } => Self::Sprt(v1::Sprt {
                elo0: sprt.bounds().elo0,
                elo1: sprt.bounds().elo1,
                alpha: sprt.alpha(),
                beta: sprt.beta(),
                logistic: sprt.model() == Model::Logistic,
                max_pairs: max_pairs.map_or(0, NonZeroU64::get),
            }),
        }
    }
}
