//! The rule of each kind of series, and what follows from it.

use elomill_proto::TestId;

use super::{Member, Part, Report, Rule, Schedule, Series, SeriesKind, SeriesStatus};
use super::{bisect, chain, gauntlet, history, race, tournament};
use crate::{State, Test};

impl SeriesKind {
    /// All that is particular to this kind.
    pub fn rule(self) -> &'static Rule {
        match self {
            Self::Chain => &chain::RULE,
            Self::Race => &race::RULE,
            Self::Gauntlet => &gauntlet::RULE,
            Self::History => &history::RULE,
            Self::Bisect => &bisect::RULE,
            Self::Tournament => &tournament::RULE,
        }
    }
}

impl Series {
    /// The results that are ready to paste: a race's winner's, or those of a chain's stages.
    pub fn result_blocks(&self) -> Option<String> {
        let tests: Vec<_> = match self.kind.rule().report {
            Report::EachResult => self.tests().collect(),
            Report::Table | Report::Timeline | Report::CrossTable => {
                self.winner().into_iter().collect()
            }
        };
        let played = tests
            .into_iter()
            .filter(|test| test.progress.tally.pairs() > 0 || test.progress.speedup().is_some());
        played
            .map(Test::result_block)
            .reduce(|blocks, block| format!("{blocks}\n\n{block}"))
    }

    /// Where it stands.
    pub fn status(&self) -> SeriesStatus {
        (self.kind.rule().status)(self)
    }

    /// How a member stands, in a word or two.
    pub fn member_status(&self, member: &Member) -> String {
        let rule = self.kind.rule();
        let status = match (member.info.part, member.state()) {
            (Part::Reference, _) => "reference",
            (Part::Unchanged, _) => "same engine",
            (Part::Unbuildable, _) => "skipped",
            (Part::Tested, _) if rule.has_commits && member.is_broken() => "skipped",
            (Part::Tested, Some(State::Passed)) => rule.verdicts[0],
            (Part::Tested, Some(State::Failed)) => rule.verdicts[1],
            (Part::Confirmation, Some(State::Passed)) => "no loss",
            (Part::Confirmation, Some(State::Failed)) => "confirmed",
            (_, Some(state)) => state.into(),
            (_, None) => "not played",
        };
        status.to_owned()
    }

    /// The tests that keep an interrupted series from going on.
    pub fn interrupted_tests(&self) -> Vec<TestId> {
        let status = self.status();
        let tests: Vec<_> = match self.kind.rule().schedule {
            _ if !status.state.is_interrupted() => Vec::new(),
            Schedule::InTurn => self.test_at(status.focus).into_iter().collect(),
            Schedule::Together | Schedule::LeaderOnly => self.tests().collect(),
        };
        let interrupted = tests
            .into_iter()
            .filter(|test| test.progress.state.is_interrupted());
        interrupted.map(|test| test.id).collect()
    }
}
