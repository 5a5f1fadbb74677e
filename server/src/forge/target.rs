//! What git says of the branches that pull requests are aimed at.

use std::collections::BTreeMap;

use elomill_submit::{PullRequest, PullRequestRules, Registration, SubmitError};

use crate::{Coordinator, Error};

/// A branch that requests are aimed at.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Target {
    pub commit: String,
    /// Or what is wrong with its `elomill.toml`.
    pub rules: Result<PullRequestRules, String>,
    /// It has the settings of commits with no such file.
    engine: Registration,
}

/// The repository of a registered engine.
pub(super) struct Source<'a> {
    pub coordinator: &'a Coordinator,
    pub engine: &'a str,
}

impl Source<'_> {
    /// The branches of these `names` as they are now. Only those that differ from `known` are fetched.
    pub async fn targets(
        &self,
        names: Vec<String>,
        known: &BTreeMap<String, Target>,
    ) -> Result<BTreeMap<String, Target>, Error> {
        let engine = self.registration().await?;
        let known = known.clone();
        let read = move || {
            let (tips, mut targets) = (engine.url.tips()?, BTreeMap::new());
            for name in names {
                let commit = tips.get(&name).cloned().unwrap_or_default();
                let same = targets.get(&name).or(known.get(&name));
                let rules = match same.filter(|it| it.commit == commit && it.engine == engine) {
                    Some(same) => same.rules.clone(),
                    None if commit.is_empty() => Err(format!(
                        "the repository of {} has no branch {name}",
                        engine.name
                    )),
                    None => match engine.pull_request_rules(&commit) {
                        Err(SubmitError::File(error)) => Err(error.to_string()),
                        rules => Ok(rules?),
                    },
                };
                targets.insert(
                    name,
                    Target {
                        commit,
                        rules,
                        engine: engine.clone(),
                    },
                );
            }
            Ok(targets)
        };
        self.coordinator.run_blocking(read).await
    }

    /// Looks up the merge bases of these requests, with one clone.
    pub async fn merge_bases(
        &self,
        pulls: Vec<PullRequest>,
    ) -> Result<Vec<Result<Option<String>, SubmitError>>, Error> {
        let engine = self.registration().await?;
        self.coordinator
            .run_blocking(move || Ok(engine.merge_bases(&pulls)?))
            .await
    }

    pub async fn registration(&self) -> Result<Registration, Error> {
        let engine = self.coordinator.engine(self.engine).await?;
        Ok(engine.registration()?)
    }
}
