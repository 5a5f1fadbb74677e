//! A series as JSON.

use std::borrow::Cow;

use elomill_proto::TestId;
use jiff::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

use super::rule::Findings;
use super::{Part, Series, SeriesKind};
use crate::{State, Test};

#[derive(Serialize, JsonSchema)]
struct SeriesJson<'a> {
    /// From the same count as those of tests.
    id: TestId,
    kind: SeriesKind,
    name: &'a str,
    author: &'a str,
    notes: &'a str,
    /// Whether lists leave it out.
    deleted: bool,
    state: State,
    summary: &'a str,
    /// Those of its tests.
    warnings: Vec<String>,
    /// Without those of results that it used again.
    games: u64,
    created_at: Timestamp,
    #[serde(flatten)]
    findings: Findings<'a>,
    members: Vec<MemberJson<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Member")]
struct MemberJson<'a> {
    label: &'a str,
    commit: Option<&'a str>,
    subject: Option<&'a str>,
    part: Part,
    /// In a word or two.
    status: String,
    /// Why it has no result.
    trouble: Option<&'a str>,
    /// Its test, once that is started.
    #[schemars(extend("type" = ["object", "null"]))]
    test: Option<&'a Test>,
}

impl JsonSchema for Series {
    fn schema_name() -> Cow<'static, str> {
        "Series".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        SeriesJson::json_schema(generator)
    }
}

impl Serialize for Series {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let status = self.status();
        let members = self.members.iter().map(|member| MemberJson {
            label: &member.info.origin.label,
            commit: member.info.origin.commit.as_deref(),
            subject: member.info.origin.subject.as_deref(),
            part: member.info.part,
            status: self.member_status(member),
            trouble: member.trouble(),
            test: member.test.as_ref(),
        });
        let json = SeriesJson {
            id: self.id,
            kind: self.kind,
            name: &self.name,
            author: &self.author,
            notes: &self.notes,
            deleted: self.is_deleted,
            state: status.state,
            summary: &status.summary,
            warnings: self.warnings(),
            games: self.games(),
            created_at: self.created_at,
            findings: (self.kind.rule().findings)(self),
            members: members.collect(),
        };
        json.serialize(serializer)
    }
}
