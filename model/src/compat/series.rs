//! Series of the kinds that release 0.1.0 had.

use std::num::NonZeroU32;

use elomill_proto::{Invalid, TestId, v1};
use jiff::Timestamp;
use serde::{Serialize, Serializer};

use crate::{MemberInfo, SeriesStatus, State, Test};

/// The rule of a series.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SeriesKind {
    /// Each stage starts once the one before has passed or finished.
    Chain,
    /// Variants of a patch against one base, until the first passes.
    Race,
    /// One engine against several opponents.
    Gauntlet,
    /// The commits of a branch against one reference.
    History,
    /// A search for the commit that lost Elo.
    Bisect,
}

/// A series at one moment. As JSON, it is what `--json` prints and the API returns.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Its number, from the same count as those of tests.
    pub id: TestId,
    /// Who submitted it.
    pub author: String,
    /// What it is called.
    pub name: String,
    /// Its rule.
    pub kind: SeriesKind,
    /// When it was submitted.
    pub created_at: Timestamp,
    /// The most cores that one of its games takes.
    pub cores_per_game: NonZeroU32,
    /// In the order of the plan.
    pub members: Vec<Member>,
}

/// A member at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// What it stands for.
    pub duty: MemberInfo,
    /// Its test, once that is started. It may be that of an earlier series.
    pub test: Option<Test>,
}

impl SeriesKind {
    /// Its name at the start of a sentence.
    pub fn title(self) -> &'static str {
        crate::SeriesKind::from(self).rule().title
    }
}

impl Series {
    /// The tests that have been started.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.members.iter().filter_map(|it| it.test.as_ref())
    }

    /// The test of a member, if it has one.
    pub fn test_at(&self, place: Option<usize>) -> Option<&Test> {
        self.members.get(place?)?.test.as_ref()
    }

    /// The games that were played for it, without those of results that it used again.
    pub fn games(&self) -> u64 {
        self.successor().games()
    }

    /// Where it stands.
    pub fn course(&self) -> SeriesStatus {
        self.successor().status()
    }

    /// How a member stands, in a word or two.
    pub fn status(&self, member: &Member) -> String {
        self.successor().member_status(&member.successor())
    }

    /// The chance that a race has a winner although every variant is only as good as the lower
    /// bound.
    pub fn false_pass_rate(&self) -> Option<f64> {
        self.successor().false_pass_rate()
    }

    fn successor(&self) -> crate::Series {
        crate::Series {
            id: self.id,
            author: self.author.clone(),
            name: self.name.clone(),
            notes: String::new(),
            is_deleted: false,
            kind: self.kind.into(),
            created_at: self.created_at,
            cores_per_game: self.cores_per_game,
            members: self.members.iter().map(Member::successor).collect(),
            timeline: None,
        }
    }
}

impl Member {
    /// The state of its test.
    pub fn state(&self) -> Option<State> {
        Some(self.test.as_ref()?.progress.state)
    }

    /// Its label, and its commit's subject if the label is only a hash.
    pub fn title(&self) -> String {
        self.successor().title()
    }

    /// Why it has no result, if something went wrong.
    pub fn trouble(&self) -> Option<&str> {
        self.duty.trouble_with(self.test.as_ref())
    }

    fn successor(&self) -> crate::Member {
        let (info, test) = (self.duty.clone(), self.test.clone());
        crate::Member { info, test }
    }
}

#[doc(hidden)]
impl From<SeriesKind> for crate::SeriesKind {
    fn from(kind: SeriesKind) -> Self {
        match kind {
            SeriesKind::Chain => Self::Chain,
            SeriesKind::Race => Self::Race,
            SeriesKind::Gauntlet => Self::Gauntlet,
            SeriesKind::History => Self::History,
            SeriesKind::Bisect => Self::Bisect,
        }
    }
}

#[doc(hidden)]
impl TryFrom<crate::SeriesKind> for SeriesKind {
    type Error = Invalid;

    fn try_from(kind: crate::SeriesKind) -> Result<Self, Invalid> {
        let why = || format!("the Rust interface has no {kind}; use the JSON API");
        let name: &str = kind.into();
        name.parse()
            .map_err(|_| Invalid::new("kind of series", why()))
    }
}

#[doc(hidden)]
impl From<crate::Member> for Member {
    fn from(crate::Member { info, test }: crate::Member) -> Self {
        Self { duty: info, test }
    }
}

#[doc(hidden)]
impl TryFrom<crate::Series> for Series {
    type Error = Invalid;

    fn try_from(series: crate::Series) -> Result<Self, Invalid> {
        Ok(Self {
            id: series.id,
            author: series.author,
            name: series.name,
            kind: series.kind.try_into()?,
            created_at: series.created_at,
            cores_per_game: series.cores_per_game,
            members: series.members.into_iter().map(Into::into).collect(),
        })
    }
}

impl TryFrom<v1::Series> for Series {
    type Error = Invalid;

    fn try_from(series: v1::Series) -> Result<Self, Invalid> {
        crate::Series::try_from(series)?.try_into()
    }
}

impl From<Series> for v1::Series {
    fn from(series: Series) -> Self {
        series.successor().into()
    }
}

impl TryFrom<v1::series::Member> for Member {
    type Error = Invalid;

    fn try_from(member: v1::series::Member) -> Result<Self, Invalid> {
        crate::Member::try_from(member).map(Into::into)
    }
}

impl Serialize for Series {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.successor().serialize(serializer)
    }
}
