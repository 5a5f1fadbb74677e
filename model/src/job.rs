//! What a number names: a test, or a series of tests.

use std::num::NonZeroU32;

use elomill_proto::{Invalid, TestId, v1};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Series, State, Test};

/// A test or a series. Only a series has `members`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Job {
    Test(Box<Test>),
    Series(Series),
}

#[expect(missing_docs, reason = "each is that of the test or the series")]
impl Job {
    pub fn id(&self) -> TestId {
        match self {
            Self::Test(test) => test.id,
            Self::Series(series) => series.id,
        }
    }

    pub fn author(&self) -> &str {
        match self {
            Self::Test(test) => &test.author,
            Self::Series(series) => &series.author,
        }
    }

    pub fn name_and_notes(&self) -> (&str, &str) {
        match self {
            Self::Test(test) => (&test.spec.name, &test.frozen.notes),
            Self::Series(series) => (&series.name, &series.notes),
        }
    }

    pub fn state(&self) -> State {
        match self {
            Self::Test(test) => test.progress.state,
            Self::Series(series) => series.status().state,
        }
    }

    pub fn is_active(&self) -> bool {
        self.state().is_active()
    }

    pub fn is_deleted(&self) -> bool {
        match self {
            Self::Test(test) => test.is_deleted,
            Self::Series(series) => series.is_deleted,
        }
    }

    pub fn cores_per_game(&self) -> NonZeroU32 {
        match self {
            Self::Test(test) => test.spec.setup.cores_per_game(),
            Self::Series(series) => series.cores_per_game,
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        match self {
            Self::Test(test) => test.warnings.clone(),
            Self::Series(series) => series.warnings(),
        }
    }

    /// What messages call it, such as `Test 3` or `Race 4`.
    pub fn title(&self) -> String {
        match self {
            Self::Test(test) => test.title(),
            Self::Series(series) => format!("{} {}", series.kind.rule().title, series.id),
        }
    }

    /// Its page's address on the dashboard.
    pub fn path(&self) -> String {
        match self {
            Self::Test(test) => format!("/tests/{}", test.id),
            Self::Series(series) => format!("/series/{}", series.id),
        }
    }

    pub fn tests(&self) -> Vec<&Test> {
        match self {
            Self::Test(test) => vec![test],
            Self::Series(series) => series.tests().collect(),
        }
    }

    /// Its tests, each once, without those whose results it has from an earlier series.
    pub fn own_tests(&self) -> Vec<&Test> {
        match self {
            Self::Test(test) => vec![test],
            Self::Series(series) => series.own_tests(),
        }
    }

    /// The test that is being played, or that has decided the state.
    pub fn focus(&self) -> Option<&Test> {
        match self {
            Self::Test(test) => Some(test),
            Self::Series(series) => series.test_at(series.status().focus),
        }
    }

    /// The tests to which a greater length for the whole applies.
    pub fn extendable_tests(&self) -> Vec<&Test> {
        let mut tests = match self {
            _ if self.state().has_verdict() => Vec::new(),
            Self::Series(series)
                if series.kind.rule().schedule == crate::Schedule::InTurn
                    && self.state() != State::Finished =>
            {
                self.focus().into_iter().collect()
            }
            _ => self.own_tests(),
        };
        tests.retain(|test| test.can_be_extended());
        tests
    }
}

#[doc(hidden)]
impl From<Test> for Job {
    fn from(test: Test) -> Self {
        Self::Test(Box::new(test))
    }
}

impl TryFrom<v1::Test> for Job {
    type Error = Invalid;

    fn try_from(test: v1::Test) -> Result<Self, Invalid> {
        Test::try_from(test).map(Self::from)
    }
}

impl TryFrom<v1::Series> for Job {
    type Error = Invalid;

    fn try_from(series: v1::Series) -> Result<Self, Invalid> {
        series.try_into().map(Self::Series)
    }
}
