//! The commits of a pull request, which a forge keeps in the repository that it is aimed at.

use super::{Repository, download};
use crate::project::PROJECT_FILE;
use crate::{SettingError, SubmitError};

/// What is tested of a pull request. Commits are given by their full hashes.
#[derive(Clone, Debug)]
pub struct PullRequest {
    pub number: u64,
    pub head: String,
    /// The name of the head's branch, which is only shown.
    pub branch: String,
    pub target: String,
    pub target_commit: String,
}

impl Repository {
    /// Fetches the head, and gives any merge base with the target. An error may pass by itself.
    pub fn merge_base_of(&self, pull: &PullRequest) -> Result<Option<String>, SubmitError> {
        let PullRequest {
            number,
            head,
            target,
            target_commit,
            ..
        } = pull;
        download::fetch(&self.git_folder, &format!("refs/pull/{number}/head")).map_err(
            |error| {
                error.for_setting("engine", |words| {
                    format!("cannot fetch the pull request: {words}")
                })
            },
        )?;
        // With an older commit of the target, dev could be credited with the target's later changes.
        let tip = self.git.commit(&format!("refs/heads/{target}"));
        if tip.as_ref() != Some(target_commit) || self.git.commit(head).is_none() {
            return Err(SettingError::new("engine", "a branch has just moved").into());
        }
        Ok(self.git.ask(&["merge-base", head, target_commit]))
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
