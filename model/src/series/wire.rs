//! Plans and series to and from their messages.

use elomill_proto::validate::{each, line, optional_line, positive, required};
use elomill_proto::{Digest, Invalid, TestId, mirror_enum, v1};

use super::{FrozenMember, FrozenPlan, Member, MemberInfo, Part, Series, SeriesKind};
use crate::test::wire::timestamp;
use crate::{FrozenSpec, Test};

mirror_enum!(encode_part, decode_part: Part = v1::Part, "part", [Tested, Reference, Unchanged, Unbuildable, Confirmation]);

/// The fields `kind` and `kind_name`, of which one is set.
fn encode_kind(kind: SeriesKind) -> (i32, Option<String>) {
    let known = kind.in_protocol_enum();
    (
        known.unwrap_or_default().into(),
        known.is_none().then(|| kind.to_string()),
    )
}

fn decode_kind(kind: i32, kind_name: Option<String>) -> Result<SeriesKind, Invalid> {
    let known = v1::SeriesKind::try_from(kind).unwrap_or_default();
    let known = known.as_str_name().trim_start_matches("SERIES_KIND_");
    let name = kind_name.unwrap_or_else(|| known.to_lowercase());
    let why = || format!("{name:?} is unknown, and needs a newer Elomill");
    (name.parse()).map_err(|_| Invalid::new("kind of series", why()))
}

impl TryFrom<v1::Plan> for FrozenPlan {
    type Error = Invalid;

    fn try_from(plan: v1::Plan) -> Result<Self, Invalid> {
        let plan = Self {
            name: line("series name", plan.name)?,
            kind: decode_kind(plan.kind, plan.kind_name)?,
            members: each(plan.members)?,
        };
        plan.check().map(|()| plan)
    }
}

impl From<FrozenPlan> for v1::Plan {
    fn from(plan: FrozenPlan) -> Self {
        let (kind, kind_name) = encode_kind(plan.kind);
        Self {
            name: plan.name,
            kind,
            kind_name,
            members: plan.members.into_iter().map(Into::into).collect(),
        }
    }
}

impl TryFrom<v1::plan::Member> for FrozenMember {
    type Error = Invalid;

    fn try_from(member: v1::plan::Member) -> Result<Self, Invalid> {
        let info: MemberInfo = required("member's duty", member.duty)?;
        if member.spec.is_some() != (info.part == Part::Tested) {
            return Err(Invalid::new(
                "member",
                "it has a spec if and only if it is tested",
            ));
        }
        Ok(Self {
            info,
            spec: member.spec.map(FrozenSpec::try_from).transpose()?,
            identity: member.identity.map(Digest::try_from).transpose()?,
        })
    }
}

impl From<FrozenMember> for v1::plan::Member {
    fn from(member: FrozenMember) -> Self {
        Self {
            duty: Some(member.info.into()),
            spec: member.spec.map(Into::into),
            identity: member.identity.map(Into::into),
        }
    }
}

impl TryFrom<v1::Duty> for MemberInfo {
    type Error = Invalid;

    fn try_from(info: v1::Duty) -> Result<Self, Invalid> {
        Ok(Self {
            origin: required("member's origin", info.origin)?,
            part: decode_part(info.part)?,
            trouble: optional_line("member's trouble", info.trouble)?,
        })
    }
}

impl From<MemberInfo> for v1::Duty {
    fn from(info: MemberInfo) -> Self {
        Self {
            origin: Some(info.origin.into()),
            part: encode_part(info.part),
            trouble: info.trouble,
        }
    }
}

impl TryFrom<v1::Series> for Series {
    type Error = Invalid;

    fn try_from(series: v1::Series) -> Result<Self, Invalid> {
        let (kind, members) = (
            decode_kind(series.kind, series.kind_name)?,
            each::<_, Member>(series.members)?,
        );
        kind.check_parts(
            &members
                .iter()
                .map(|member| member.info.part)
                .collect::<Vec<_>>(),
        )?;
        Ok(Self {
            id: TestId(series.id),
            author: series.author,
            name: series.name,
            notes: series.notes,
            is_deleted: series.deleted,
            kind,
            created_at: timestamp(series.created_at)?,
            cores_per_game: positive("cores per game", series.cores_per_game)?,
            timeline: series.timeline.map(Into::into),
            members,
        })
    }
}

impl From<Series> for v1::Series {
    fn from(series: Series) -> Self {
        let (kind, kind_name) = encode_kind(series.kind);
        let member = |Member { info, test }| v1::series::Member {
            duty: Some(info.into()),
            test: test.map(Into::into),
        };
        Self {
            id: series.id.0,
            author: series.author,
            name: series.name,
            notes: series.notes,
            deleted: series.is_deleted,
            kind,
            kind_name,
            created_at: series.created_at.as_second(),
            cores_per_game: series.cores_per_game.get(),
            timeline: series.timeline.map(Into::into),
            members: series.members.into_iter().map(member).collect(),
        }
    }
}

impl TryFrom<v1::series::Member> for Member {
    type Error = Invalid;

    fn try_from(member: v1::series::Member) -> Result<Self, Invalid> {
        Ok(Self {
            info: required("member's duty", member.duty)?,
            test: member.test.map(Test::try_from).transpose()?,
        })
    }
}
