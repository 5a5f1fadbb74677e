//! Tournaments: a round robin, whose members are the pairings. A player is known by its label.

use elomill_arena::Side;
use elomill_stats::{Encounter, Pentanomial};

use super::rule::{Findings, all_tested};
use super::{Goals, Member, Report, Rule, Schedule, Series, SeriesStatus};
use crate::{Standings, State, add_new};

pub(super) const RULE: Rule = Rule {
    title: "Tournament",
    member: "Pairing",
    has_commits: false,
    schedule: Schedule::Together,
    goals: Goals::Elo,
    report: Report::CrossTable,
    verdicts: ["passed", "failed"],
    accepts: all_tested,
    status,
    adjust: |_, _| {},
    findings: |tournament| Findings::Tournament {
        ratings: standings(tournament).ratings,
    },
};

fn status(tournament: &Series) -> SeriesStatus {
    tournament.waiting_on_all(Member::title).unwrap_or_else(|| {
        let ratings = standings(tournament).ratings;
        let summary = ratings.first().map(|first| {
            let (name, elo) = (&first.name, first.elo_text());
            format!("the highest rating is that of {name}, {elo} Elo above the mean")
        });
        SeriesStatus::ended(State::Finished, summary.unwrap_or_default())
    })
}

fn standings(tournament: &Series) -> Standings {
    let (mut names, mut encounters) = (Vec::new(), Vec::new());
    for test in tournament.tests() {
        let labels = Side::BOTH.map(|side| test.spec.origins[side].label.clone());
        add_new(&mut names, labels.clone());
        let index = |label| names.iter().position(|name| *name == label);
        let players = labels.map(|label| index(label).unwrap_or_default());
        let pairs = match test.progress.state {
            State::Error => Pentanomial::default(),
            _ => test.progress.tally.pentanomial,
        };
        if players[0] != players[1] {
            encounters.push(Encounter {
                players,
                pairs,
                ..Encounter::default()
            });
        }
    }
    Standings::of(&names, &encounters)
}

impl Series {
    /// The ratings and the cross table, if it is a round robin.
    pub fn standings(&self) -> Option<Standings> {
        (self.kind.rule().report == Report::CrossTable).then(|| standings(self))
    }
}
