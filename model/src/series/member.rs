//! The members of a series: its stages, variants, opponents or commits.

use elomill_arena::Side;
use elomill_proto::{Digest, FailureKind};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{FrozenSpec, Origin, State, Test};

/// What a member is to its series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// It gets a test when its turn comes.
    Tested,
    /// The commit that the others play against.
    Reference,
    /// A commit with the same engine as the one before.
    Unchanged,
    /// A commit that offers no way to build it.
    Unbuildable,
    /// A bisection's last test, of the commit that it found against the one before.
    Confirmation,
}

/// What is fixed about a member.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemberInfo {
    /// The stage, variant, opponent or commit.
    pub origin: Origin,
    /// What it is to the series.
    pub part: Part,
    /// Why it cannot be built.
    pub trouble: Option<String>,
}

impl MemberInfo {
    pub(crate) fn trouble_with<'a>(&'a self, test: Option<&'a Test>) -> Option<&'a str> {
        let error = test.filter(|test| test.progress.state == State::Error);
        let reason = error.and_then(|test| test.progress.reason.as_deref());
        self.trouble.as_deref().or(reason)?.lines().next()
    }
}

/// A member before its turn.
#[derive(Clone, Debug, PartialEq)]
pub struct FrozenMember {
    /// What it stands for.
    pub info: MemberInfo,
    /// Its test, if its part is to be tested.
    pub spec: Option<FrozenSpec>,
    /// A hash of all that decides its games, if an earlier result may stand in for them.
    pub identity: Option<Digest>,
}

impl FrozenMember {
    /// One that plays `spec` when its turn comes.
    pub fn tested(origin: Origin, spec: FrozenSpec) -> Self {
        Self {
            spec: Some(spec),
            ..Self::untested(origin, Part::Tested)
        }
    }

    /// One that has no test of its own.
    pub fn untested(origin: Origin, part: Part) -> Self {
        let trouble = None;
        Self {
            info: MemberInfo {
                origin,
                part,
                trouble,
            },
            spec: None,
            identity: None,
        }
    }
}

/// A member at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// What it stands for.
    pub info: MemberInfo,
    /// Its test, once that is started. It may be that of an earlier series.
    pub test: Option<Test>,
}

impl Member {
    /// The state of its test.
    pub fn state(&self) -> Option<State> {
        Some(self.test.as_ref()?.progress.state)
    }

    /// Its label, and its commit's subject if the label is only a hash.
    pub fn title(&self) -> String {
        self.info.origin.title()
    }

    /// Why it has no result, if something went wrong.
    pub fn trouble(&self) -> Option<&str> {
        self.info.trouble_with(self.test.as_ref())
    }

    /// Whether its own engine does not build, start or get through its games.
    pub(super) fn is_broken(&self) -> bool {
        self.test.as_ref().is_some_and(|Test { progress, .. }| {
            progress.failed_side == Some(Side::Dev) || progress.failure == Some(FailureKind::Games)
        })
    }
}
