//! All that an engine said during one search, for callers that want more than its move and score.

use std::time::Duration;

use shakmaty::uci::UciMove;
use shakmaty::{Chess, Position};

use super::{lines::Lines, message, tail::printable};
use crate::{Score, Side};

/// A search that ended in a legal move.
#[derive(Clone, Copy, Debug)]
pub struct SearchReport<'a> {
    /// Who searched.
    pub side: Side,
    /// The position before the move.
    pub position: &'a Chess,
    /// What is on the mover's clock after the move, if it has one.
    pub time_left: Option<Duration>,
    pub(crate) output: &'a [u8],
}

/// A line of an engine's output.
#[derive(Clone, Copy, Debug)]
pub struct OutputLine<'a>(pub(super) &'a [u8]);

/// What is wrong with a principal variation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PvFlaw {
    /// One of its moves cannot be played.
    #[error("its PV has the illegal move {0}")]
    IllegalMove(UciMove),
    /// It has not the length that its mate score implies.
    #[error("its mate score needs a PV of {needed} plies, and the PV has {found}")]
    MateLength {
        /// The plies up to the mate.
        needed: u64,
        /// The plies of the variation.
        found: u64,
    },
    /// It has that length, but does not end in checkmate.
    #[error("its mate score has a PV that does not end in checkmate")]
    NoMate,
}

impl<'a> SearchReport<'a> {
    /// The lines up to the move. Of more than a megabyte, the first may be missing.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = OutputLine<'a>> + use<'a> {
        Lines(self.output).map(OutputLine)
    }

    /// The line that gave the move's score: the last exact one of the first variation.
    pub fn scored_line(&self) -> Option<OutputLine<'a>> {
        self.lines()
            .rfind(|line| message::evaluation(line.0).is_some())
    }
}

impl<'a> OutputLine<'a> {
    /// The line, safe to show on a terminal.
    pub fn text(self) -> String {
        printable(self.0)
    }

    /// The figure after `key` in an `info` line, such as `nodes`.
    pub fn number(self, key: &str) -> Option<u64> {
        str::from_utf8(self.after(key).next()?).ok()?.parse().ok()
    }

    /// The score in an `info` line of any variation, unless it is a bound.
    pub fn exact_score(self) -> Option<Score> {
        message::exact_score(self.0)
    }

    /// The moves of the principal variation in an `info` line, legal or not.
    pub fn pv(self) -> impl Iterator<Item = UciMove> + 'a {
        (self.after("pv")).map_while(|word| UciMove::from_ascii(word).ok())
    }

    /// Plays the principal variation from `position`, and compares it with any exact mate score.
    pub fn check_pv(self, position: &Chess) -> Result<(), PvFlaw> {
        let (mut end, mut found) = (position.clone(), 0);
        for uci in self.pv() {
            let mv = uci.to_move(&end).map_err(|_| PvFlaw::IllegalMove(uci))?;
            end.play_unchecked(mv);
            found += 1;
        }
        let Some(Score::Mate(moves)) = self.exact_score().filter(|_| found > 0) else {
            return Ok(());
        };
        let needed = plies_to_mate(moves);
        if found != needed {
            return Err(PvFlaw::MateLength { needed, found });
        }
        end.is_checkmate().then_some(()).ok_or(PvFlaw::NoMate)
    }

    fn after<'k>(self, key: &'k str) -> impl Iterator<Item = &'a [u8]> + use<'a, 'k> {
        let words = message::arguments(self.0, b"info").into_iter().flatten();
        (words.take_while(|&word| word != b"string"))
            .skip_while(move |&word| word != key.as_bytes())
            .skip(1)
    }
}

/// The plies up to a mate in so many moves, which are negative for the side that is mated.
pub fn plies_to_mate(moves: i32) -> u64 {
    2 * u64::from(moves.unsigned_abs()) - u64::from(moves > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variation_must_be_legal_and_bear_out_its_mate_score() {
        let length = |needed, found| Err(PvFlaw::MateLength { needed, found });
        let illegal = |text: &str| Err(PvFlaw::IllegalMove(text.parse().unwrap()));
        for (line, expected) in [
            ("info score cp 5 pv e2e4 e7e5 nodes 7", Ok(())),
            ("info score cp 5 pv e2e4 e2e4", illegal("e2e4")),
            ("info multipv 2 score cp 5 pv 0000", illegal("0000")),
            ("info string pv e2e5", Ok(())),
            ("info score mate -2 pv f2f3 e7e5 g2g4 d8h4", Ok(())),
            ("info score mate 3 pv e2e4 f7f6 d2d4 g7g5 d1h5", Ok(())),
            ("info score mate 2 pv f2f3 e7e5 g2g4 d8h4", length(3, 4)),
            ("info multipv 2 score mate 3 pv e2e4", length(5, 1)),
            ("info score mate 3 lowerbound pv e2e4", Ok(())),
            ("info score mate 1 pv e2e4", Err(PvFlaw::NoMate)),
            ("info score mate 1", Ok(())),
        ] {
            let checked = OutputLine(line.as_bytes()).check_pv(&Chess::new());
            assert_eq!(checked, expected, "{line}");
        }
    }

    #[test]
    fn figures_come_from_the_line_that_gave_the_score() {
        let report = SearchReport {
            side: Side::Dev,
            position: &Chess::new(),
            time_left: None,
            output: b"info depth 9 seldepth 14 score cp 3 nodes 5000000000 pv e2e4\n\
                info depth 10 score cp 9 lowerbound nodes 7\nbestmove e2e4\n",
        };
        let line = report.scored_line().unwrap();
        let figures = ["nodes", "seldepth", "nps"].map(|key| line.number(key));
        assert_eq!(figures, [Some(5_000_000_000), Some(14), None]);
    }
}
