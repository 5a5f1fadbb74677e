//! The Elo of an engine's commits, from a history's matches and the SPRTs that have passed.

mod line;
#[cfg(test)]
mod tests;

use elomill_proto::{TestId, v1};
use schemars::JsonSchema;
use serde::Serialize;

/// Elo above a reference, for a line of commits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Timeline {
    /// Oldest first. A history has one for each member.
    pub commits: Vec<RatedCommit>,
    /// The tests whose results were added to the matches against the reference.
    pub sprts: Vec<TestId>,
    /// The SPRTs between these commits that were left out, since they were played on other terms.
    pub on_other_terms: u64,
}

/// One commit of a [`Timeline`].
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct RatedCommit {
    /// Its label, or its short hash and its subject.
    pub title: String,
    /// The commit that it is, or that it was changed from.
    pub commit: Option<String>,
    /// Null if no result leads from it to the reference.
    pub elo: Option<f64>,
    /// Half the width of its 95% interval.
    pub elo_error95: Option<f64>,
}

impl Timeline {
    /// Which SPRTs it has used and left out, in sentences, if there are any.
    pub fn sources(&self) -> Option<String> {
        let ids: Vec<_> = self.sprts.iter().take(20).map(TestId::to_string).collect();
        let more = if ids.len() < self.sprts.len() {
            ", ..."
        } else {
            ""
        };
        let used = (!ids.is_empty()).then(|| {
            format!(
                "The Elo is fitted with the SPRTs that passed between these commits ({}{more}), \
                 less the excess that passes have.",
                ids.join(", ")
            )
        });
        let unused = (self.on_other_terms > 0).then(|| {
            format!(
                "SPRTs with another limit, book, hash or other options are left out: {}.",
                self.on_other_terms
            )
        });
        used.into_iter()
            .chain(unused)
            .reduce(|a, b| format!("{a} {b}"))
    }
}

impl From<v1::Timeline> for Timeline {
    fn from(timeline: v1::Timeline) -> Self {
        let commit = |it: v1::timeline::Commit| RatedCommit {
            title: it.title,
            commit: it.commit,
            elo: it.elo,
            elo_error95: it.elo_error95,
        };
        Self {
            commits: timeline.commits.into_iter().map(commit).collect(),
            sprts: timeline.sprts.into_iter().map(TestId).collect(),
            on_other_terms: timeline.on_other_terms,
        }
    }
}

impl From<Timeline> for v1::Timeline {
    fn from(timeline: Timeline) -> Self {
        let commit = |it: RatedCommit| v1::timeline::Commit {
            title: it.title,
            commit: it.commit,
            elo: it.elo,
            elo_error95: it.elo_error95,
        };
        Self {
            commits: timeline.commits.into_iter().map(commit).collect(),
            sprts: timeline.sprts.into_iter().map(|it| it.0).collect(),
            on_other_terms: timeline.on_other_terms,
        }
    }
}
