//! Commits from a fork of a registered engine, which are tested as the engine's own.

use std::fs;

use elomill_arena::Side;

use super::{GitUrl, Repository, download};
use crate::settings::ProgramSettings;
use crate::{SettingError, SubmitError};

impl Repository {
    /// The commit of `fork` that `wanted` names, which can then be read here.
    pub(super) fn commit_of_fork(
        &self,
        fork: &GitUrl,
        side: Side,
        wanted: &ProgramSettings,
    ) -> Result<String, SubmitError> {
        let key = format!("{side}-repo");
        let engine = self.registered.as_ref();
        let engine =
            engine.ok_or_else(|| SettingError::new(&key, "the engine is not registered"))?;
        engine.check_fork(&key, fork)?;
        // A commit that was merged outlives its fork.
        if let Some(known) = wanted.commit.as_deref().and_then(|it| self.git.commit(it)) {
            return Ok(known);
        }
        let folder = self.folder_for(fork.as_str());
        if !folder.exists() {
            fs::create_dir(&folder)?;
            let clone = download::clone(fork.as_str(), &folder);
            let clone = clone.map_err(|error| {
                error.for_setting(&key, |words| {
                    format!("cannot fetch the repository: {words}")
                })
            })?;
            self.borrow_objects(&clone)?;
        }
        let name = wanted
            .commit
            .as_deref()
            .or(wanted.revision.as_deref())
            .unwrap_or("HEAD");
        let commit = download::find(&folder, name).ok_or_else(|| {
            let problem = format!(
                "{} has no branch, tag or commit {name:?}; check that it is pushed",
                fork.as_str()
            );
            SettingError::new(&side.to_string(), problem)
        })?;
        // The coordinator's keys may read other repositories on the host, which are not for developers.
        if self.merge_base(&commit).is_err() {
            let problem = format!(
                "it shares no commit with {}, so it is not a fork",
                engine.name
            );
            return Err(SettingError::new(&key, problem).into());
        }
        Ok(commit)
    }
}
