//! Gauntlets: one engine against several opponents.

use elomill_stats::Estimate;

use super::{Course, Member, Series, SeriesKind};
use crate::{Figures, State};

pub(super) fn course(gauntlet: &Series) -> Course {
    let what = |opponent: &Member| format!("the match against {}", opponent.title());
    gauntlet.waiting_on_all(what).unwrap_or_else(|| {
        let elo = gauntlet.overall().unwrap_or_default().elo_text();
        Course::ended(
            State::Finished,
            format!("Elo is {elo} over all {} opponents", gauntlet.members.len()),
        )
    })
}

impl Series {
    /// The figures against a gauntlet's whole field, in which all opponents weigh alike.
    pub(crate) fn overall(&self) -> Option<Figures> {
        let sound = self
            .tests()
            .filter(|test| test.progress.state != State::Error);
        let counts: Vec<_> = sound.map(|test| test.progress.tally.pentanomial).collect();
        (self.kind == SeriesKind::Gauntlet).then(|| Figures {
            llr: None,
            estimate: Estimate::against_field(&counts),
        })
    }
}
