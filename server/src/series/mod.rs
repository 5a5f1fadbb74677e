//! Series: groups of tests under one rule.
//!
//! A series stores no state of its own. Its [`Course`] follows from its tests, so it stays true
//! whatever happens to those, and a restart cannot lose it.

mod bisect;
mod chain;
mod course;
mod gauntlet;
mod history;
mod json;
mod member;
mod plan;
mod race;
#[cfg(test)]
pub(crate) mod tests;
mod wire;

use std::num::NonZeroU32;

use elomill_proto::TestId;
use jiff::Timestamp;
use serde::Serialize;

pub use self::course::Course;
pub use self::member::{Duty, Member, Part};
pub(crate) use self::plan::MAX_MEMBERS;
pub use self::plan::{FrozenMember, FrozenPlan};
use crate::requirements::add_new;
use crate::{State, Test};

/// The rule of a series.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SeriesKind {
    /// Each stage starts once the one before has passed or finished.
    Chain,
    /// Variants of a patch against one base, until the first passes.
    Race,
    /// One engine against several opponents.
    Gauntlet,
    /// The commits of a branch against one reference.
    History,
    /// A search for the commit that lost Elo.
    Bisect,
}

/// A series at one moment. As JSON, it is what `--json` prints and the API returns.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Its number, from the same count as those of tests.
    pub id: TestId,
    /// Who submitted it.
    pub author: String,
    /// What it is called.
    pub name: String,
    /// Its rule.
    pub kind: SeriesKind,
    /// When it was submitted.
    pub created_at: Timestamp,
    /// The most cores that one of its games takes.
    pub cores_per_game: NonZeroU32,
    /// In the order of the plan.
    pub members: Vec<Member>,
}

impl Series {
    /// The tests that have been started.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.members
            .iter()
            .filter_map(|member| member.test.as_ref())
    }

    /// The test of a member, if it has one.
    pub fn test_at(&self, place: Option<usize>) -> Option<&Test> {
        self.members.get(place?)?.test.as_ref()
    }

    /// The games that were played for it, without those of results that it used again.
    pub fn games(&self) -> u64 {
        let mut own: Vec<_> = self
            .tests()
            .filter(|test| test.series == Some(self.id))
            .collect();
        own.sort_by_key(|test| test.id);
        own.dedup_by_key(|test| test.id);
        own.iter().map(|test| test.progress.tally.games()).sum()
    }

    /// The sentences on what weakens the results of its tests. Internal to Elomill.
    #[doc(hidden)]
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for test in self.tests() {
            let named = (test.warnings.iter()).map(|text| format!("Test {}: {text}", test.id));
            add_new(&mut warnings, named);
        }
        warnings
    }

    /// How a member stands, in a word or two.
    pub fn status(&self, member: &Member) -> String {
        let skips = matches!(self.kind, SeriesKind::History | SeriesKind::Bisect);
        let is_bisect = self.kind == SeriesKind::Bisect;
        let status = match (member.duty.part, member.state()) {
            (Part::Reference, _) => "reference",
            (Part::Unchanged, _) => "same engine",
            (Part::Unbuildable, _) => "skipped",
            (Part::Tested, _) if skips && member.is_broken() => "skipped",
            (Part::Tested, Some(State::Passed)) if is_bisect => "good",
            (Part::Tested, Some(State::Failed)) if is_bisect => "bad",
            (Part::Confirmation, Some(State::Passed)) => "no loss",
            (Part::Confirmation, Some(State::Failed)) => "confirmed",
            (_, Some(state)) => state.into(),
            (_, None) => "not played",
        };
        status.to_owned()
    }
}

impl SeriesKind {
    /// Its name at the start of a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::Chain => "Chain",
            Self::Race => "Race",
            Self::Gauntlet => "Gauntlet",
            Self::History => "History",
            Self::Bisect => "Bisection",
        }
    }
}
