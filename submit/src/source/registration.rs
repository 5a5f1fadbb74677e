//! An engine that a coordinator fetches for its forms.

use super::GitUrl;
use crate::SettingError;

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
    /// Refuses a fork on another host, since only an admin chooses where the coordinator connects.
    pub fn check_fork(&self, key: &str, fork: &GitUrl) -> Result<(), SettingError> {
        if self.url.shares_host_with(fork.as_str()) {
            return Ok(());
        }
        let problem = format!("a fork must be on the same host as {}", self.url.as_str());
        Err(SettingError::new(key, problem))
    }
}
