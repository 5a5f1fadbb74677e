//! Naming a test or a series on the command line, and watching it.

use std::str::FromStr;

pub use elomill_model::Job;
use elomill_proto::{Connection, TestId, v1};
use tonic::{Status, Streaming};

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
    pub async fn of(job: &Job, to: &Connection) -> Result<Self, Status> {
        Ok(match job {
            Job::Test(test) => {
                Self::Test(to.tests().watch(test_request(test.id)).await?.into_inner())
            }
            Job::Series(series) => Self::Series(
                to.series()
                    .watch(series_request(series.id))
                    .await?
                    .into_inner(),
            ),
        })
    }

    pub async fn next(&mut self) -> Result<Option<Job>, Status> {
        let job = match self {
            Self::Test(changes) => changes.message().await?.map(Job::try_from),
            Self::Series(changes) => changes.message().await?.map(Job::try_from),
        };
        Ok(job.transpose()?)
    }
}

/// A random text, by which a submission that is sent again is known.
pub fn submission_key() -> String {
    format!("{:032x}", fastrand::u128(..))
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
