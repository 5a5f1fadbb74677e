//! An engine that a coordinator fetches for its forms.

use super::GitUrl;
use crate::project::Project;
use crate::{FileError, SettingError};

/// What an admin has registered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Registration {
    pub name: String,
    /// Its forks and submodules must be on the same host.
    pub url: GitUrl,
    /// The `elomill.toml` of the commits that have none.
    pub project: Option<String>,
    /// The name in the library of the network for builds that are given no other.
    pub network: Option<String>,
}

impl Registration {
    pub(crate) fn project(&self) -> Result<Option<Project>, FileError> {
        let name = format!("the settings of {}", self.name);
        let text = self.project.clone();
        text.map(|text| Project::parse(&name, text.into_bytes()))
            .transpose()
    }

    /// Refuses settings that are not those of an `elomill.toml`.
    pub fn check(&self) -> Result<(), SettingError> {
        self.project()
            .map(drop)
            .map_err(|error| SettingError::new("settings", error))
    }

    /// Refuses a fork on another host, since only an admin chooses where the coordinator connects.
    pub fn check_fork(&self, key: &str, fork: &GitUrl) -> Result<(), SettingError> {
        if self.url.shares_host_with(fork.as_str()) {
            return Ok(());
        }
        let problem = format!("a fork must be on the same host as {}", self.url.as_str());
        Err(SettingError::new(key, problem))
    }
}
