//! What a number names: a test, or a series of tests.

use std::num::NonZeroU32;
use std::str::FromStr;

use elomill_model::{Series, State, Test};
use elomill_proto::{Connection, TestId, v1};
use serde::Serialize;
use tonic::{Status, Streaming};

use crate::exit::Exit;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Job {
    Test(Box<Test>),
    Series(Series),
}

/// A job, as the command line names it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JobRef {
    Numbered(TestId),
    Newest,
}

/// A job's changes, as the coordinator sends them.
pub enum Changes {
    Test(Streaming<v1::Test>),
    Series(Streaming<v1::Series>),
}

impl Job {
    pub fn id(&self) -> TestId {
        match self {
            Self::Test(test) => test.id,
            Self::Series(series) => series.id,
        }
    }

    /// What messages call it, such as `Test 3` or `Race 4`.
    pub fn title(&self) -> String {
        match self {
            Self::Test(test) => title(test),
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

    pub fn is_active(&self) -> bool {
        self.state().is_active()
    }

    pub fn tests(&self) -> Vec<&Test> {
        match self {
            Self::Test(test) => vec![test],
            Self::Series(series) => series.tests().collect(),
        }
    }

    /// The test that is being played, or that has decided the state.
    pub fn focus(&self) -> Option<&Test> {
        match self {
            Self::Test(test) => Some(test),
            Self::Series(series) => series.test_at(series.status().focus),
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

    pub fn exit(&self) -> Exit {
        Exit::of(
            self.state(),
            self.focus().and_then(|test| test.progress.failure),
        )
    }

    pub async fn watch(&self, connection: &Connection) -> Result<Changes, Status> {
        Ok(match self {
            Self::Test(test) => Changes::Test(
                connection
                    .tests()
                    .watch(test_request(test.id))
                    .await?
                    .into_inner(),
            ),
            Self::Series(series) => Changes::Series(
                connection
                    .series()
                    .watch(series_request(series.id))
                    .await?
                    .into_inner(),
            ),
        })
    }

    pub fn state(&self) -> State {
        match self {
            Self::Test(test) => test.progress.state,
            Self::Series(series) => series.status().state,
        }
    }
}

impl FromStr for JobRef {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "last" => Ok(Self::Newest),
            _ => number(text).map(Self::Numbered),
        }
    }
}

impl Changes {
    pub async fn next(&mut self) -> Result<Option<Job>, Status> {
        let job = match self {
            Self::Test(changes) => changes.message().await?.map(Job::try_from),
            Self::Series(changes) => changes.message().await?.map(Job::try_from),
        };
        Ok(job.transpose()?)
    }
}

impl TryFrom<v1::Test> for Job {
    type Error = elomill_proto::Invalid;

    fn try_from(test: v1::Test) -> Result<Self, Self::Error> {
        Ok(Self::Test(Box::new(test.try_into()?)))
    }
}

impl TryFrom<v1::Series> for Job {
    type Error = elomill_proto::Invalid;

    fn try_from(series: v1::Series) -> Result<Self, Self::Error> {
        Ok(Self::Series(series.try_into()?))
    }
}

/// What messages call a test, such as `Test 3` or `Tune 4`.
pub fn title(test: &Test) -> String {
    format!("{} {}", test.spec.goal.title(), test.id)
}

pub fn awaits_approval(test: &Test) -> bool {
    test.progress.awaits_approval && test.progress.state.is_active()
}

pub fn number(text: &str) -> Result<TestId, &'static str> {
    text.parse()
        .map_err(|_| "give the number of a test, as `elomill list` shows it")
}

pub fn test_request(id: TestId) -> v1::TestRequest {
    v1::TestRequest { test_id: id.0 }
}

pub fn series_request(id: TestId) -> v1::SeriesRequest {
    v1::SeriesRequest { series_id: id.0 }
}
