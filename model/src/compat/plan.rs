//! Work that has not started.

use elomill_proto::{Digest, Invalid, Location, v1};

use super::SeriesKind;
use crate::{FrozenMember, FrozenPlan, FrozenWork, MemberInfo, Spec};

/// What is submitted.
#[derive(Clone, Debug)]
pub enum Work {
    /// One test.
    Test(Box<Spec>),
    /// A series of them.
    Series(Plan),
}

/// A series that has not started.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    /// What it is called.
    pub name: String,
    /// Its rule.
    pub kind: SeriesKind,
    /// Its stages, variants, opponents or commits.
    pub members: Vec<PlannedMember>,
}

/// A member before its turn.
#[derive(Clone, Debug, PartialEq)]
pub struct PlannedMember {
    /// What it stands for.
    pub duty: MemberInfo,
    /// Its test, if its part is to be tested.
    pub spec: Option<Spec>,
    /// A hash of all that decides its games, if an earlier result may stand in for them.
    pub identity: Option<Digest>,
}

impl Work {
    /// Where each file is that workers need for it.
    pub fn locations(&self) -> Vec<Location> {
        let frozen = match self.clone() {
            Self::Test(spec) => FrozenWork::Test(Box::new((*spec).into())),
            Self::Series(plan) => FrozenWork::Series(plan.into()),
        };
        frozen.locations()
    }
}

#[doc(hidden)]
impl TryFrom<FrozenWork> for Work {
    type Error = Invalid;

    fn try_from(work: FrozenWork) -> Result<Self, Invalid> {
        Ok(match work {
            FrozenWork::Test(test) => Self::Test(Box::new(test.spec)),
            FrozenWork::Series(plan) => Self::Series(plan.try_into()?),
        })
    }
}

#[doc(hidden)]
impl TryFrom<FrozenPlan> for Plan {
    type Error = Invalid;

    fn try_from(plan: FrozenPlan) -> Result<Self, Invalid> {
        Ok(Self {
            name: plan.name,
            kind: plan.kind.try_into()?,
            members: plan.members.into_iter().map(Into::into).collect(),
        })
    }
}

#[doc(hidden)]
impl From<Plan> for FrozenPlan {
    fn from(plan: Plan) -> Self {
        Self {
            name: plan.name,
            kind: plan.kind.into(),
            members: plan.members.into_iter().map(Into::into).collect(),
        }
    }
}

#[doc(hidden)]
impl From<FrozenMember> for PlannedMember {
    fn from(member: FrozenMember) -> Self {
        Self {
            duty: member.info,
            spec: member.spec.map(|test| test.spec),
            identity: member.identity,
        }
    }
}

#[doc(hidden)]
impl From<PlannedMember> for FrozenMember {
    fn from(member: PlannedMember) -> Self {
        Self {
            info: member.duty,
            spec: member.spec.map(Into::into),
            identity: member.identity,
        }
    }
}

impl TryFrom<v1::Plan> for Plan {
    type Error = Invalid;

    fn try_from(plan: v1::Plan) -> Result<Self, Invalid> {
        FrozenPlan::try_from(plan)?.try_into()
    }
}

impl From<Plan> for v1::Plan {
    fn from(plan: Plan) -> Self {
        FrozenPlan::from(plan).into()
    }
}

impl TryFrom<v1::plan::Member> for PlannedMember {
    type Error = Invalid;

    fn try_from(member: v1::plan::Member) -> Result<Self, Invalid> {
        FrozenMember::try_from(member).map(Into::into)
    }
}

impl From<PlannedMember> for v1::plan::Member {
    fn from(member: PlannedMember) -> Self {
        FrozenMember::from(member).into()
    }
}
