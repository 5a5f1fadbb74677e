//! What differs between the kinds of series.

use elomill_proto::TestId;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Part, Series, SeriesStatus};
use crate::test::tuned::{ParamValue, Params};
use crate::{Figures, Rating, Spec, Timeline};

/// What a kind of series accepts, how it is played, when it ends and how it is shown.
pub struct Rule {
    /// Its name at the start of a sentence.
    pub title: &'static str,
    /// What one of its members is, with a capital.
    pub member: &'static str,
    /// Whether its members are the commits of a range, of which a broken one is skipped.
    pub has_commits: bool,
    /// How its tests share the workers.
    pub schedule: Schedule,
    /// The goals that its tests may have.
    pub goals: Goals,
    /// How its results are laid out.
    pub report: Report,
    /// What to call a member whose test has passed, and one whose test has failed.
    pub(super) verdicts: [&'static str; 2],
    /// Whether members with these parts make such a series. `status` may rely on it.
    pub(super) accepts: fn(&[Part]) -> bool,
    /// Where it stands, and which members are due to start.
    pub(super) status: fn(&Series) -> SeriesStatus,
    /// Changes the test of a member that is due, in the light of earlier results.
    pub(super) adjust: fn(&Series, &mut Spec),
    /// Its own keys in the JSON.
    pub(super) findings: fn(&Series) -> Findings<'_>,
}

/// How the tests of a series share the workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// One is active at a time.
    InTurn,
    /// All are played at once. A wrong option in one stops the others.
    Together,
    /// As `Together`, but only the one with the highest LLR is played, and the first pass stops
    /// the others.
    LeaderOnly,
}

/// The goals that the tests of a series may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goals {
    /// All of them.
    Any,
    /// An SPRT.
    Sprt,
    /// A number of games, or a precision.
    Elo,
}

/// How the results of a series are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    /// Each test's whole result.
    EachResult,
    /// A row for each member that has been played.
    Table,
    /// A row for each member, with its Elo drawn on a common scale.
    Timeline,
    /// The players with their ratings and their scores against each other, and a row for each member.
    CrossTable,
}

/// The keys that only one kind has.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum Findings<'a> {
    Chain {
        /// For a chain, the values of its tune.
        #[schemars(with = "Option<std::collections::BTreeMap<String, ParamValue>>")]
        params: Option<Params<'a>>,
    },
    Race {
        /// For a race, the test that won.
        winner: Option<TestId>,
        /// For a race, the chance of a winner if no variant is better than the lower bound.
        #[schemars(with = "f64")]
        false_pass_rate: Option<f64>,
    },
    Gauntlet {
        /// For a gauntlet, the figures over all opponents.
        overall: Figures,
    },
    Bisect {
        /// For a bisection, the commit that lost Elo.
        culprit: Option<&'a str>,
        /// For a bisection, the commits that may have.
        suspects: Vec<&'a str>,
    },
    Tournament {
        /// For a tournament, its players, best first.
        ratings: Vec<Rating>,
    },
    History {
        /// For a history, except in lists, each commit's Elo with the help of the SPRTs between them.
        timeline: Option<&'a Timeline>,
    },
}

/// For [`Rule::accepts`]: every member is played.
pub(super) fn all_tested(parts: &[Part]) -> bool {
    parts.iter().all(|&part| part == Part::Tested)
}

/// For [`Rule::accepts`]: commits, which may be played or passed over.
pub(super) fn all_commits(parts: &[Part]) -> bool {
    !parts.contains(&Part::Reference) && !parts.contains(&Part::Confirmation)
}
