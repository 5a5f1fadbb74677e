//! The commits of a pull request, which a forge keeps in the repository that it is aimed at.

use super::{Repository, download};
use crate::project::PROJECT_FILE;
use crate::{SettingError, SubmitError};

impl Repository {
    /// Fetches `head`, and gives its merge base with `target`. An error whose key is `engine` may
    /// pass by itself.
    pub fn fetch_pull_request(
        &self,
        number: u64,
        head: &str,
        target: &str,
        target_commit: &str,
    ) -> Result<String, SubmitError> {
        download::fetch(&self.git_folder, &format!("refs/pull/{number}/head")).map_err(
            |error| {
                error.for_setting("engine", |words| {
                    format!("cannot fetch the pull request: {words}")
                })
            },
        )?;
        // With an older commit of the target, dev could be credited with the target's later changes.
        let tip = self.git.commit(&format!("refs/heads/{target}"));
        if tip.as_deref() != Some(target_commit) || self.git.commit(head).is_none() {
            return Err(SettingError::new("engine", "a branch has just moved").into());
        }
        let base = self.git.ask(&["merge-base", head, target_commit]);
        Ok(base.ok_or_else(|| {
            SettingError::new(
                "base",
                format!("the request shares no commit with {target}"),
            )
        })?)
    }

    /// Whether two commits have different `elomill.toml` files.
    pub fn differ_in_project(&self, one: &str, other: &str) -> bool {
        let object = |commit| {
            self.git.ask(&[
                "rev-parse",
                "--verify",
                "--quiet",
                &format!("{commit}:{PROJECT_FILE}"),
            ])
        };
        object(one) != object(other)
    }
}
