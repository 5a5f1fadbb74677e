//! The kinds of test.

use std::num::NonZeroU64;

use elomill_proto::validate::positive;
use elomill_proto::{Invalid, mirror_enum, v1};
use elomill_stats::{Bounds, Model, Pentanomial, Precision, Sprt, Verdict};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Tune;

/// The most pairs that a test may ask for.
pub const MAX_PAIRS: u64 = 1_000_000_000;

mirror_enum!(encode_model, decode_model: Model = v1::Model, "model", [Normalized, Logistic]);

/// What a test is for, and so when it ends.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Goal {
    /// A verdict, when the log-likelihood ratio crosses a bound.
    Sprt {
        /// The hypotheses and error rates.
        #[serde(flatten)]
        sprt: Sprt,
        /// The pairs after which it ends without a verdict.
        max_pairs: Option<NonZeroU64>,
    },
    /// Elo from a number of games.
    Games {
        /// Half that number.
        pairs: NonZeroU64,
    },
    /// Elo with an error that is small enough.
    Precision {
        /// That error.
        precision: Precision,
        /// The pairs after which it ends short of that.
        max_pairs: Option<NonZeroU64>,
    },
    /// Better values for an engine's parameters.
    Tune(Tune),
    /// Self-play games to train on.
    Datagen {
        /// Half their number.
        pairs: NonZeroU64,
    },
    /// Dev's gain in speed, from the two benches and with no games.
    #[doc(hidden)]
    Speed {
        /// For how long a worker times them.
        seconds: NonZeroU64,
    },
}

/// Why a test needs no more pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conclusion {
    /// The SPRT has crossed a bound.
    Verdict(Verdict),
    /// It has its games or its precision.
    Finished,
    /// It has reached its cap short of its goal.
    Capped,
    /// Further pairs would repeat earlier ones.
    BookUsedUp,
    /// The engine keeps generating the same openings.
    OpeningsRepeat,
    /// All pairs score alike, so there is no error to compare with the precision.
    NoErrorBar,
}

impl Goal {
    /// The SPRT, if the test is one.
    pub fn sprt(&self) -> Option<Sprt> {
        match self {
            Self::Sprt { sprt, .. } => Some(*sprt),
            _ => None,
        }
    }

    /// The tune, if the test is one.
    pub fn tune(&self) -> Option<&Tune> {
        match self {
            Self::Tune(tune) => Some(tune),
            _ => None,
        }
    }

    /// The error at which the test ends, if it plays to one.
    #[doc(hidden)]
    pub fn precision(&self) -> Option<Precision> {
        match self {
            Self::Precision { precision, .. } => Some(*precision),
            Self::Sprt { .. }
            | Self::Games { .. }
            | Self::Tune(_)
            | Self::Datagen { .. }
            | Self::Speed { .. } => None,
        }
    }

    /// For how long the benches are timed, if the test is one of speed.
    #[doc(hidden)]
    pub fn speed_seconds(&self) -> Option<NonZeroU64> {
        match self {
            Self::Speed { seconds } => Some(*seconds),
            _ => None,
        }
    }

    /// Whether its games are played for their positions.
    #[doc(hidden)]
    pub fn generates_data(&self) -> bool {
        match self {
            Self::Datagen { .. } => true,
            Self::Sprt { .. }
            | Self::Games { .. }
            | Self::Precision { .. }
            | Self::Tune(_)
            | Self::Speed { .. } => false,
        }
    }

    /// Whether two different engines play, so that their Elo means something.
    pub fn compares(&self) -> bool {
        match self {
            Self::Sprt { .. } | Self::Games { .. } | Self::Precision { .. } => true,
            Self::Tune(_) | Self::Datagen { .. } | Self::Speed { .. } => false,
        }
    }

    /// The pairs that it plays, if it has no way to end sooner.
    pub fn fixed_pairs(&self) -> Option<NonZeroU64> {
        match self {
            Self::Sprt { .. } | Self::Precision { .. } | Self::Speed { .. } => None,
            Self::Games { pairs } | Self::Datagen { pairs } => Some(*pairs),
            Self::Tune(tune) => Some(tune.iterations),
        }
    }

    /// The pairs after which the test ends at the latest.
    pub fn max_pairs(&self) -> Option<NonZeroU64> {
        match self {
            Self::Sprt { max_pairs, .. } | Self::Precision { max_pairs, .. } => *max_pairs,
            Self::Games { .. } | Self::Tune(_) | Self::Datagen { .. } | Self::Speed { .. } => {
                self.fixed_pairs()
            }
        }
    }

    /// The same goal with another length, or else why it cannot have that one.
    #[doc(hidden)]
    pub fn with_length(&self, length: Option<NonZeroU64>) -> Result<Self, &'static str> {
        let mut goal = self.clone();
        match &mut goal {
            Self::Sprt { max_pairs, .. } | Self::Precision { max_pairs, .. } => *max_pairs = length,
            Self::Games { pairs } | Self::Datagen { pairs } => {
                *pairs = length.ok_or("it plays a fixed number of games, so give a number")?;
            }
            Self::Tune(_) => {
                return Err("a tune's steps depend on its length; start a new one `from` it");
            }
            Self::Speed { .. } => return Err("it plays no games; run it again"),
        }
        Ok(goal)
    }

    /// What such a test is called at the start of a sentence.
    #[doc(hidden)]
    pub fn title(&self) -> &'static str {
        match self {
            Self::Sprt { .. } | Self::Games { .. } | Self::Precision { .. } => "Test",
            Self::Tune(_) => "Tune",
            Self::Datagen { .. } => "Data generation",
            Self::Speed { .. } => "Speed test",
        }
    }

    /// What to tell the user of a test that has ended as [`Conclusion::Capped`].
    #[doc(hidden)]
    pub fn why_capped(&self) -> &'static str {
        match self {
            Self::Sprt { .. } => "the cap on games was reached before either bound",
            Self::Precision { .. } => "the cap on games was reached before the precision",
            Self::Games { .. } | Self::Tune(_) | Self::Datagen { .. } | Self::Speed { .. } => {
                "the cap on games was reached"
            }
        }
    }

    /// Why a test with these counts needs no more pairs, if it does not.
    #[doc(hidden)]
    pub fn conclusion(&self, counts: Pentanomial) -> Option<Conclusion> {
        let is_at_end = self
            .max_pairs()
            .is_some_and(|end| counts.pairs() >= end.get());
        let reached = match self {
            Self::Sprt { sprt, .. } => sprt.verdict(counts).map(Conclusion::Verdict),
            Self::Precision { precision, .. } if precision.is_reached(counts) => {
                Some(Conclusion::Finished)
            }
            Self::Precision { precision, .. } => precision
                .is_out_of_reach(counts)
                .then_some(Conclusion::NoErrorBar),
            Self::Games { .. } | Self::Tune(_) | Self::Datagen { .. } | Self::Speed { .. } => {
                is_at_end.then_some(Conclusion::Finished)
            }
        };
        reached.or(is_at_end.then_some(Conclusion::Capped))
    }

    /// The pairs that a test with these counts is expected to need yet.
    pub(crate) fn pairs_left(&self, counts: Pentanomial) -> Option<f64> {
        let to_cap = self
            .max_pairs()
            .map(|cap| cap.get().saturating_sub(counts.pairs()) as f64);
        let pairs = match self {
            Self::Sprt { sprt, .. } => sprt.forecast(counts)?.pairs_left,
            Self::Precision { precision, .. } => {
                precision.pairs_needed(counts)? - counts.pairs() as f64
            }
            Self::Games { .. } | Self::Tune(_) | Self::Datagen { .. } | Self::Speed { .. } => {
                to_cap?
            }
        };
        Some(pairs.min(to_cap.unwrap_or(f64::MAX)))
    }
}

impl TryFrom<v1::spec::Goal> for Goal {
    type Error = Invalid;

    fn try_from(goal: v1::spec::Goal) -> Result<Self, Invalid> {
        let goal = match goal {
            v1::spec::Goal::Pairs(pairs) => Self::Games {
                pairs: positive("number of games", pairs)?,
            },
            v1::spec::Goal::DatagenPairs(pairs) => Self::Datagen {
                pairs: positive("number of games", pairs)?,
            },
            v1::spec::Goal::Tune(tune) => Self::Tune(tune.try_into()?),
            v1::spec::Goal::Precision(v1::Precision { error, max_pairs }) => Self::Precision {
                precision: Precision::new(error)
                    .map_err(|error| Invalid::new("precision", error))?,
                max_pairs: NonZeroU64::new(max_pairs),
            },
            v1::spec::Goal::Sprt(sprt) => {
                let bounds = Bounds {
                    elo0: sprt.elo0,
                    elo1: sprt.elo1,
                };
                let model = decode_model(sprt.model)?;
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
        let max_pairs = goal.max_pairs().map_or(0, NonZeroU64::get);
        match goal {
            Goal::Games { pairs } => Self::Pairs(pairs.get()),
            // The closed `oneof` has no room for it; see `speed_seconds`.
            Goal::Speed { .. } => Self::Pairs(1),
            Goal::Datagen { pairs } => Self::DatagenPairs(pairs.get()),
            Goal::Tune(tune) => Self::Tune(tune.into()),
            Goal::Precision { precision, .. } => Self::Precision(v1::Precision {
                error: precision.error(),
                max_pairs,
            }),
            Goal::Sprt { sprt, .. } => Self::Sprt(v1::Sprt {
                elo0: sprt.bounds().elo0,
                elo1: sprt.bounds().elo1,
                alpha: sprt.alpha(),
                beta: sprt.beta(),
                model: encode_model(sprt.model()),
                max_pairs,
            }),
        }
    }
}
