//! A series as JSON.

use elomill_proto::TestId;
use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::{Part, Series, SeriesKind};
use crate::view::Params;
use crate::{Figures, State, Test};

#[derive(Serialize)]
struct SeriesJson<'a> {
    id: TestId,
    kind: SeriesKind,
    name: &'a str,
    author: &'a str,
    state: State,
    summary: &'a str,
    warnings: Vec<String>,
    games: u64,
    created_at: Timestamp,
    #[serde(flatten)]
    findings: Findings<'a>,
    members: Vec<MemberJson<'a>>,
}

/// The keys that only one kind has.
#[derive(Serialize)]
#[serde(untagged)]
enum Findings<'a> {
    Chain {
        params: Option<Params<'a>>,
    },
    Race {
        winner: Option<TestId>,
        false_pass_rate: Option<f64>,
    },
    Gauntlet {
        overall: Option<Figures>,
    },
    History {},
    Bisect {
        culprit: Option<&'a str>,
        suspects: Vec<&'a str>,
    },
}

#[derive(Serialize)]
struct MemberJson<'a> {
    label: &'a str,
    commit: Option<&'a str>,
    subject: Option<&'a str>,
    part: Part,
    status: String,
    trouble: Option<&'a str>,
    test: Option<&'a Test>,
}

impl Serialize for Series {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let course = self.course();
        let found = || course.found.iter().map(|&place| &self.members[place]);
        let findings = match self.kind {
            SeriesKind::Chain => Findings::Chain {
                params: self.tests().find_map(Test::params),
            },
            SeriesKind::Race => Findings::Race {
                winner: found().find_map(|winner| Some(winner.test.as_ref()?.id)),
                false_pass_rate: self.false_pass_rate(),
            },
            SeriesKind::Gauntlet => Findings::Gauntlet {
                overall: self.overall(),
            },
            SeriesKind::History => Findings::History {},
            SeriesKind::Bisect => {
                let suspects: Vec<_> = found()
                    .filter_map(|it| it.duty.origin.commit.as_deref())
                    .collect();
                Findings::Bisect {
                    culprit: suspects.first().copied().filter(|_| suspects.len() == 1),
                    suspects,
                }
            }
        };
        let members = self.members.iter().map(|member| MemberJson {
            label: &member.duty.origin.label,
            commit: member.duty.origin.commit.as_deref(),
            subject: member.duty.origin.subject.as_deref(),
            part: member.duty.part,
            status: self.status(member),
            trouble: member.trouble(),
            test: member.test.as_ref(),
        });
        let json = SeriesJson {
            id: self.id,
            kind: self.kind,
            name: &self.name,
            author: &self.author,
            state: course.state,
            summary: &course.summary,
            warnings: self.warnings(),
            games: self.games(),
            created_at: self.created_at,
            findings,
            members: members.collect(),
        };
        json.serialize(serializer)
    }
}
