//! Released items that Elomill itself no longer uses.

use std::num::NonZeroU32;
use std::path::PathBuf;

use elomill_model::compat::Work;
use elomill_proto::{BlobStore, TestId};

use crate::{Library, Placement, Settings, SubmitError, WorkRequest, prepare};

/// Work that is ready to be submitted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prepared {
    /// The work.
    pub work: Work,
    /// What to tell the user before it starts.
    pub warnings: Vec<String>,
}

/// Checks `typed`, fills in defaults, and puts every blob that the work needs into `blobs`,
/// except for networks from `library`, in which a bare name that is no file is looked up.
pub fn prepare_work(
    order: WorkRequest,
    typed: Settings,
    placement: Placement,
    blobs: &BlobStore,
    library: Option<&dyn Library>,
) -> Result<Prepared, SubmitError> {
    let (work, warnings) = prepare(order, typed, placement, blobs, library)?;
    Ok(Prepared {
        work: work.try_into()?,
        warnings,
    })
}

/// The settings that concern the command, and not the test.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunSettings {
    /// The games to play at once.
    pub concurrency: Option<NonZeroU32>,
    /// The file for the games.
    pub pgn: Option<PathBuf>,
    /// The file for generated positions.
    pub out: Option<PathBuf>,
    /// The tune to go on from.
    pub from: Option<TestId>,
    /// Whether the result is printed as JSON.
    pub json: bool,
    /// The folder in which tests are stored.
    pub data: Option<PathBuf>,
    /// The coordinator to submit to.
    pub server: Option<String>,
    /// The token for that coordinator.
    pub token: Option<String>,
    /// The certificates to trust for it, in place of the system's.
    pub ca_cert: Option<PathBuf>,
    /// Whether the command exits once the test is submitted.
    pub detach: bool,
    /// Whether games are pinned to cores.
    pub pin: bool,
}

impl Settings {
    /// The settings that concern the command.
    pub fn run(&self) -> RunSettings {
        let values = self.values.clone();
        RunSettings {
            concurrency: values.concurrency,
            pgn: values.pgn,
            out: values.out,
            from: values.from,
            json: values.json.unwrap_or_default(),
            data: values.data,
            server: values.server,
            token: values.token,
            ca_cert: values.ca_cert,
            detach: values.detach.unwrap_or_default(),
            pin: values.pin.unwrap_or_default(),
        }
    }
}
