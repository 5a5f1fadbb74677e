//! A series at one moment.

use std::num::NonZeroU32;

use elomill_proto::TestId;
use jiff::Timestamp;

use super::{Member, SeriesKind};
use crate::{Test, Timeline, add_new};

/// A series at one moment. As JSON, it is what `--json` prints and the API returns.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Its number, from the same count as those of tests.
    pub id: TestId,
    /// Who submitted it.
    pub author: String,
    /// What it is called.
    pub name: String,
    /// What its author says of it.
    pub notes: String,
    /// Whether lists leave it out.
    pub is_deleted: bool,
    /// Its rule.
    pub kind: SeriesKind,
    /// When it was submitted.
    pub created_at: Timestamp,
    /// The most cores that one of its games takes.
    pub cores_per_game: NonZeroU32,
    /// In the order of the plan.
    pub members: Vec<Member>,
    /// For a history, except in lists.
    pub timeline: Option<Timeline>,
}

impl Series {
    /// The tests that have been started.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.members
            .iter()
            .filter_map(|member| member.test.as_ref())
    }

    /// The test of a member, if it has one.
    pub fn test_at(&self, index: Option<usize>) -> Option<&Test> {
        self.members.get(index?)?.test.as_ref()
    }

    /// Its tests, each once, without those whose results it has from an earlier series.
    pub fn own_tests(&self) -> Vec<&Test> {
        let mut own: Vec<_> = self
            .tests()
            .filter(|test| test.series == Some(self.id))
            .collect();
        own.sort_by_key(|test| test.id);
        own.dedup_by_key(|test| test.id);
        own
    }

    /// The games that were played for it.
    pub fn games(&self) -> u64 {
        let own = self.own_tests().into_iter();
        own.map(|test| test.progress.tally.games()).sum()
    }

    /// The games that its tests are expected to need yet. None while a member has no test, or if
    /// one's verdict may end the others.
    pub fn games_left(&self) -> Option<f64> {
        let left = |member: &Member| {
            let test = member.test.as_ref()?;
            (test.spec.goal.sprt().is_none()).then(|| test.games_left().unwrap_or(0.0))
        };
        self.members.iter().map(left).sum()
    }

    /// The sentences on what weakens the results of its tests.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for test in self.tests() {
            let named = (test.warnings.iter()).map(|text| format!("Test {}: {text}", test.id));
            add_new(&mut warnings, named);
        }
        warnings.extend(self.standings().into_iter().flat_map(|it| it.warnings));
        warnings
    }
}
