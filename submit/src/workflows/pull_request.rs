//! A pull request: its head against its merge base, on the terms of its target branch.

use elomill_model::FrozenWork;

use super::chain;
use crate::builder::TestBuilder;
use crate::settings::RepoAddress;
use crate::source::{PullRequest, Repository};
use crate::{PullRequestRules, Registration, SettingError, Settings, SubmitError};

impl Registration {
    /// The rules that this commit has. It clones the repository.
    pub fn pull_request_rules(&self, commit: &str) -> Result<PullRequestRules, SubmitError> {
        let repository = Repository::open(Some(&RepoAddress::Registered(self.clone())))?;
        Ok(repository
            .project_at(commit, "the target branch")?
            .pull_requests)
    }

    /// The merge base of each of these, if it has one. It clones the repository once.
    pub fn merge_bases(
        &self,
        pulls: &[PullRequest],
    ) -> Result<Vec<Result<Option<String>, SubmitError>>, SubmitError> {
        let repository = Repository::open(Some(&RepoAddress::Registered(self.clone())))?;
        Ok(pulls
            .iter()
            .map(|pull| repository.merge_base_of(pull))
            .collect())
    }
}

pub fn plan(
    builder: &TestBuilder<'_>,
    mut typed: Settings,
    pull: PullRequest,
) -> Result<FrozenWork, SubmitError> {
    let (repository, target) = (builder.repository()?, &pull.target);
    let base = repository.merge_base_of(&pull)?.ok_or_else(|| {
        SettingError::new(
            "base",
            format!("the request shares no commit with {target}"),
        )
    })?;
    let lacking = repository.commits_lacking(&base, &pull.target_commit)?;
    builder.warn((lacking > 0).then(|| {
        format!(
            "neither side has the latest commits of {target}, {lacking} in all; rebase to test \
             the change with them"
        )
    }));
    let changes_settings = repository.differ_in_project(&pull.head, &base);

    typed.programs.dev.revision = Some(pull.branch);
    typed.programs.dev.commit = Some(pull.head);
    typed.programs.base.revision = Some(match lacking {
        0 => target.clone(),
        _ => format!("merge base with {target}"),
    });
    typed.programs.base.commit = Some(base);
    let mut work = chain::of_tests(builder, &typed)?;
    if changes_settings {
        work.warn_where_built(
            "the request changes elomill.toml. Dev has the new build and network, but the limits, \
             options and bounds are those of the target branch",
        );
    }
    Ok(work)
}
