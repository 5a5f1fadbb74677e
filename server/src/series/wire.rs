//! Plans and series to and from their messages.

use elomill_proto::validate::{each, line, optional_line, positive, required};
use elomill_proto::{Digest, Invalid, TestId, mirror_enum, v1};

use super::{Duty, FrozenMember, FrozenPlan, Member, Part, Series, SeriesKind};
use crate::view::timestamp;
use crate::{FrozenSpec, Test};

mirror_enum!(encode_kind, decode_kind: SeriesKind = v1::SeriesKind, "kind of series", [Chain, Race, Gauntlet, History, Bisect]);
mirror_enum!(encode_part, decode_part: Part = v1::Part, "part", [Tested, Reference, Unchanged, Unbuildable, Confirmation]);

impl TryFrom<v1::Plan> for FrozenPlan {
    type Error = Invalid;

    fn try_from(plan: v1::Plan) -> Result<Self, Invalid> {
        let plan = Self {
            name: line("series name", plan.name)?,
            kind: decode_kind(plan.kind)?,
            members: each(plan.members)?,
        };
        plan.check().map(|()| plan)
    }
}

impl From<FrozenPlan> for v1::Plan {
    fn from(plan: FrozenPlan) -> Self {
        Self {
            name: plan.name,
            kind: encode_kind(plan.kind),
            members: plan.members.into_iter().map(Into::into).collect(),
        }
    }
}

impl TryFrom<v1::plan::Member> for FrozenMember {
    type Error = Invalid;

    fn try_from(member: v1::plan::Member) -> Result<Self, Invalid> {
        let duty: Duty = required("member's duty", member.duty)?;
        if member.spec.is_some() != (duty.part == Part::Tested) {
            return Err(Invalid::new(
                "member",
                "it has a spec if and only if it is tested",
            ));
        }
        Ok(Self {
            duty,
            spec: member.spec.map(FrozenSpec::try_from).transpose()?,
            identity: member.identity.map(Digest::try_from).transpose()?,
        })
    }
}

impl From<FrozenMember> for v1::plan::Member {
    fn from(member: FrozenMember) -> Self {
        Self {
            duty: Some(member.duty.into()),
            spec: member.spec.map(Into::into),
            identity: member.identity.map(Into::into),
        }
    }
}

impl TryFrom<v1::Duty> for Duty {
    type Error = Invalid;

    fn try_from(duty: v1::Duty) -> Result<Self, Invalid> {
        Ok(Self {
            origin: required("member's origin", duty.origin)?,
            part: decode_part(duty.part)?,
            trouble: optional_line("member's trouble", duty.trouble)?,
        })
    }
}

impl From<Duty> for v1::Duty {
    fn from(duty: Duty) -> Self {
        Self {
            origin: Some(duty.origin.into()),
            part: encode_part(duty.part),
            trouble: duty.trouble,
        }
    }
}

impl TryFrom<v1::Series> for Series {
    type Error = Invalid;

    fn try_from(series: v1::Series) -> Result<Self, Invalid> {
        let (kind, members) = (
            decode_kind(series.kind)?,
            each::<_, Member>(series.members)?,
        );
        kind.check_parts(
            &members
                .iter()
                .map(|member| member.duty.part)
                .collect::<Vec<_>>(),
        )?;
        Ok(Self {
            id: TestId(series.id),
            author: series.author,
            name: series.name,
            kind,
            created_at: timestamp(series.created_at)?,
            cores_per_game: positive("cores per game", series.cores_per_game)?,
            members,
        })
    }
}

impl From<Series> for v1::Series {
    fn from(series: Series) -> Self {
        let member = |Member { duty, test }| v1::series::Member {
            duty: Some(duty.into()),
            test: test.map(Into::into),
        };
        Self {
            id: series.id.0,
            author: series.author,
            name: series.name,
            kind: encode_kind(series.kind),
            created_at: series.created_at.as_second(),
            cores_per_game: series.cores_per_game.get(),
            members: series.members.into_iter().map(member).collect(),
        }
    }
}

impl TryFrom<v1::series::Member> for Member {
    type Error = Invalid;

    fn try_from(member: v1::series::Member) -> Result<Self, Invalid> {
        Ok(Self {
            duty: required("member's duty", member.duty)?,
            test: member.test.map(Test::try_from).transpose()?,
        })
    }
}
