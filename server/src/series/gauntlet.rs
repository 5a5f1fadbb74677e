//! Gauntlets: one engine against several opponents.

use elomill_stats::Pentanomial;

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
    /// The figures of all of a gauntlet's pairs together.
    pub(crate) fn overall(&self) -> Option<Figures> {
        let sound = self
            .tests()
            .filter(|test| test.progress.state != State::Error);
        let counts: Pentanomial = sound.map(|test| test.progress.tally.pentanomial).sum();
        (self.kind == SeriesKind::Gauntlet).then(|| Figures::of(counts, None))
    }
}
