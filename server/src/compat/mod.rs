//! Released items that have since moved, been renamed or got a successor.

mod draft;
mod export;
mod requests;

pub use elomill_model::compat::{Member, Plan, PlannedMember, Series, SeriesKind};
pub use elomill_model::{
    Activity, AuditRecord, CpuSplit, Details, Event, Fault, Figures, FileKind as Shelf, Goal,
    MemberInfo as Duty, OnlineWorker, Origin, Part, Participant, Progress, Requirements,
    SeriesStatus as Course, Severity, Spec, Standing, State, Tally, Test, Tool, Tune, Waypoint,
};
use elomill_proto::TestId;

pub use self::draft::Draft;
pub use self::export::{Export, Format};
pub use self::requests::{AccountChange, Invite, TestFilter};
use crate::{Caller, Coordinator, Error};

/// From what a user typed to a [`Spec`] and the files that it needs.
///
/// Everything here blocks: it reads files and runs git.
pub mod submit {
    pub use elomill_model::compat::Work;
    pub use elomill_submit::compat::{Prepared, RunSettings, prepare_work};
    pub use elomill_submit::{
        FileError, KEYS, Key, Library, NewProject, Placement, SettingError, Settings, SubmitError,
        ValueKind, WorkRequest as Order, Workflow, built_in_presets,
    };
}

/// The earlier name of [`DataDirLock`](crate::DataDirLock).
#[deprecated(note = "it is now called `DataDirLock`")]
pub type Tenancy = crate::DataDirLock;

/// Some series, newest first.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct SeriesPage {
    /// Their tests have no details.
    pub items: Vec<Series>,
    /// What to ask for the series before, if there are older ones.
    pub next: Option<TestId>,
}

/// A series of a kind that [`SeriesKind`] lacks is an error, or is left out of a list.
impl Coordinator {
    /// A series, with the details of the tests that matter at the moment.
    pub async fn series(&self, id: TestId) -> Result<Series, Error> {
        Ok(self.get_series(id).await?.try_into()?)
    }

    /// The newest series, or the newest of those `before` one, without their tests' details.
    pub async fn newest_series(
        &self,
        before: Option<TestId>,
        limit: u32,
    ) -> Result<SeriesPage, Error> {
        let list = self.list_series(before, limit, false).await?;
        Ok(SeriesPage {
            items: list.items.into_iter().flat_map(Series::try_from).collect(),
            next: list.next,
        })
    }

    /// Stops the tests of a series that are active, and so the series.
    pub async fn stop_series(&self, caller: &Caller, id: TestId) -> Result<Series, Error> {
        Ok(self.stop_series_tests(caller, id).await?.try_into()?)
    }

    /// Goes on with a series that was stopped or ended in an error.
    pub async fn resume_series(&self, caller: &Caller, id: TestId) -> Result<Series, Error> {
        Ok(self.resume_series_tests(caller, id).await?.try_into()?)
    }
}
