//! Gauntlets: one engine against several opponents.

use elomill_stats::Estimate;

use super::rule::{Findings, all_tested};
use super::{Goals, Member, Report, Rule, Schedule, Series, SeriesStatus};
use crate::{Figures, State};

pub(super) const RULE: Rule = Rule {
    title: "Gauntlet",
    member: "Opponent",
    has_commits: false,
    schedule: Schedule::Together,
    goals: Goals::Elo,
    report: Report::Table,
    verdicts: ["passed", "failed"],
    accepts: all_tested,
    status,
    adjust: |_, _| {},
    findings: |gauntlet| Findings::Gauntlet {
        overall: overall(gauntlet),
    },
};

fn status(gauntlet: &Series) -> SeriesStatus {
    let what = |opponent: &Member| format!("the match against {}", opponent.title());
    gauntlet.waiting_on_all(what).unwrap_or_else(|| {
        let elo = overall(gauntlet).elo_text();
        SeriesStatus::ended(
            State::Finished,
            match gauntlet.members.len() {
                1 => format!("Elo is {elo}"),
                count => format!("Elo is {elo} over all {count} opponents"),
            },
        )
    })
}

/// The figures against all the opponents, who weigh alike.
pub(super) fn overall(gauntlet: &Series) -> Figures {
    let sound = gauntlet
        .tests()
        .filter(|test| test.progress.state != State::Error);
    let counts: Vec<_> = sound.map(|test| test.progress.tally.pentanomial).collect();
    Figures {
        llr: None,
        estimate: Estimate::against_field(&counts),
    }
}
