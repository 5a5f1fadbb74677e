//! Series: groups of tests under one rule.
//!
//! A series stores no state of its own. Its [`Course`] follows from its tests, so it stays true
//! whatever happens to those, and a restart cannot lose it.

mod bisect;
mod chain;
mod gauntlet;
mod history;
mod json;
mod plan;
mod race;
mod wire;

use std::num::NonZeroU32;

use elomill_arena::Side;
use elomill_proto::{FailureKind, TestId};
use jiff::Timestamp;
use serde::Serialize;

pub use self::plan::{MAX_MEMBERS, Plan, PlannedMember};
use crate::{Origin, State, Test};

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

/// What a member is to its series.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
pub struct Duty {
    /// The stage, variant, opponent or commit.
    pub origin: Origin,
    /// What it is to the series.
    pub part: Part,
    /// Why it cannot be built.
    pub note: Option<String>,
}

/// A member at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// What it stands for.
    pub duty: Duty,
    /// Its test, once that is started. It may be that of an earlier series.
    pub test: Option<Test>,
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

/// Where a series stands. Members are named by their places.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Course {
    /// Its stage.
    pub state: State,
    /// What it has found, or is doing, in a sentence without its full stop.
    pub summary: String,
    /// The member that is being played, or that has decided the state.
    pub focus: Option<usize>,
    /// A race's winner, or the commits among which a bisection has found the loss.
    pub found: Vec<usize>,
    /// The members whose turn has come.
    pub(crate) due: Vec<usize>,
}

impl Series {
    /// Where it stands.
    pub fn course(&self) -> Course {
        match self.kind {
            SeriesKind::Chain => chain::course(self),
            SeriesKind::Race => race::course(self),
            SeriesKind::Gauntlet => gauntlet::course(self),
            SeriesKind::History => history::course(self),
            SeriesKind::Bisect => bisect::course(self),
        }
    }

    /// The tests that have been started.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        self.members
            .iter()
            .filter_map(|member| member.test.as_ref())
    }

    /// The test of a member, if it has one.
    pub fn test_at(&self, place: Option<usize>) -> Option<&Test> {
        self.members.get(place?)?.test.as_ref()
    }

    /// The games that were played for it, without those of results that it used again.
    pub fn games(&self) -> u64 {
        let mut own: Vec<_> = self
            .tests()
            .filter(|test| test.series == Some(self.id))
            .collect();
        own.sort_by_key(|test| test.id);
        own.dedup_by_key(|test| test.id);
        own.iter().map(|test| test.progress.tally.games()).sum()
    }

    /// How a member stands, in a word or two.
    pub fn status(&self, member: &Member) -> String {
        let skips = matches!(self.kind, SeriesKind::History | SeriesKind::Bisect);
        let is_bisect = self.kind == SeriesKind::Bisect;
        let status = match (member.duty.part, member.state()) {
            (Part::Reference, _) => "reference",
            (Part::Unchanged, _) => "same engine",
            (Part::Unbuildable, _) => "skipped",
            (Part::Tested, _) if skips && member.is_broken() => "skipped",
            (Part::Tested, Some(State::Passed)) if is_bisect => "good",
            (Part::Tested, Some(State::Failed)) if is_bisect => "bad",
            (Part::Confirmation, Some(State::Passed)) => "no loss",
            (Part::Confirmation, Some(State::Failed)) => "confirmed",
            (_, Some(state)) => state.into(),
            (_, None) => "not played",
        };
        status.to_owned()
    }

    /// The tests that keep an interrupted series from going on.
    pub(crate) fn interrupted_tests(&self) -> Vec<TestId> {
        let course = self.course();
        let tests: Vec<_> = match self.kind {
            _ if !course.state.is_interrupted() => Vec::new(),
            SeriesKind::Race | SeriesKind::Gauntlet => self.tests().collect(),
            _ => self.test_at(course.focus).into_iter().collect(),
        };
        let interrupted = tests
            .into_iter()
            .filter(|test| test.progress.state.is_interrupted());
        interrupted.map(|test| test.id).collect()
    }

    /// The course of a series that cannot go on until this member, which is `what`, has a result.
    fn waiting_on(&self, place: usize, what: &str) -> Course {
        let Some(test) = self.test_at(Some(place)) else {
            let summary = format!("{what} is next");
            return Course {
                state: State::Running,
                summary,
                due: vec![place],
                ..Course::default()
            };
        };
        let (id, state) = (test.id, test.progress.state);
        let reason = test
            .progress
            .reason
            .as_deref()
            .and_then(|it| it.lines().next())
            .unwrap_or_default();
        let news = match state {
            State::Pending | State::Running => "is running".to_owned(),
            State::Stopped => format!("was {reason}"),
            State::Error => format!("ended in an error {reason}"),
            State::Inconclusive => format!("is inconclusive: {reason}"),
            verdict => verdict.to_string(),
        };
        Course {
            state: if state.is_active() {
                State::Running
            } else {
                state
            },
            summary: format!("{what} (test {id}) {news}"),
            focus: Some(place),
            ..Course::default()
        }
    }

    /// The course of a series whose members all play at once, unless each has a result.
    fn waiting_on_all(&self, what: impl Fn(&Member) -> String) -> Option<Course> {
        let places = |wanted: fn(Option<State>) -> bool| {
            (0..self.members.len()).filter(move |&place| wanted(self.members[place].state()))
        };
        let is_played = |&place: &usize| {
            self.test_at(Some(place))
                .is_some_and(|it| it.activity.workers > 0)
        };
        let active = || places(|state| state.is_some_and(State::is_active));
        // It is why the others were stopped.
        let has_bad_option = |&place: &usize| {
            self.test_at(Some(place))
                .is_some_and(|it| it.progress.failure == Some(FailureKind::Option))
        };
        let mut holdups = places(|state| state.is_none())
            .chain(active().filter(is_played))
            .chain(active())
            .chain(places(|state| state == Some(State::Error)).filter(has_bad_option))
            .chain(places(|state| state == Some(State::Stopped)))
            .chain(places(|state| state == Some(State::Error)))
            .chain(places(|state| state == Some(State::Inconclusive)));
        let place = holdups.next()?;
        Some(Course {
            due: places(|state| state.is_none()).collect(),
            ..self.waiting_on(place, &what(&self.members[place]))
        })
    }
}

impl SeriesKind {
    /// Its name at the start of a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::Chain => "Chain",
            Self::Race => "Race",
            Self::Gauntlet => "Gauntlet",
            Self::History => "History",
            Self::Bisect => "Bisection",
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
        let Origin {
            label,
            commit,
            subject,
            ..
        } = &self.duty.origin;
        match commit.as_ref().zip(subject.as_ref()) {
            Some((commit, subject)) if commit.starts_with(label) => format!("{label} {subject}"),
            _ => label.clone(),
        }
    }

    /// Why it has no result, if something went wrong.
    pub fn trouble(&self) -> Option<&str> {
        let error = self
            .test
            .as_ref()
            .filter(|test| test.progress.state == State::Error);
        let reason = error.and_then(|test| test.progress.reason.as_deref());
        self.duty.note.as_deref().or(reason)?.lines().next()
    }

    /// Whether its own engine does not build, start or get through its games.
    fn is_broken(&self) -> bool {
        self.test.as_ref().is_some_and(|Test { progress, .. }| {
            progress.failed_side == Some(Side::Dev) || progress.failure == Some(FailureKind::Games)
        })
    }
}

impl Course {
    fn ended(state: State, summary: String) -> Self {
        Self {
            state,
            summary,
            ..Self::default()
        }
    }
}
