//! Moves as UCI writes them.

use super::{Game, Move, Position, Role, Square, castling, moves::Kind};

/// How castling is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// The king goes to its destination: `e1g1`.
    Standard,
    /// The king takes its own rook: `e1h1`.
    Chess960,
}

impl Notation {
    /// Writes a move such as `e2e4` or `a7a8q`.
    pub fn write(self, mv: Move) -> String {
        let (from, mut to) = (mv.from(), mv.to());
        if self == Self::Standard && mv.kind() == Kind::Castle {
            let [king_to, _] = castling::destinations(from, to);
            // A shorter way, possible only in Chess960, would read as a plain king step.
            if from.distance(king_to) > 1 {
                to = king_to;
            }
        }
        let mut text = format!("{from}{to}");
        text.extend(mv.promotion().map(Role::letter));
        text
    }

    /// Plays the moves that `words` name and returns them, or stops at a word that is no legal move.
    #[doc(hidden)]
    pub fn play_line<'a>(self, game: &mut Game, words: &[&'a str]) -> Result<Vec<Move>, &'a str> {
        let moves = words.iter().map(|&word| {
            let mv = self.read(game.position(), word).ok_or(word)?;
            game.play(mv);
            Ok(mv)
        });
        moves.collect()
    }

    /// The legal move that `text` names. The king taking its own rook is always understood.
    pub fn read(self, position: &Position, text: &str) -> Option<Move> {
        let from = Square::parse(text.get(..2)?)?;
        let to = Square::parse(text.get(2..4)?)?;
        let is_named = |mv| {
            [self, Self::Chess960]
                .iter()
                .any(|style| style.write(mv).eq_ignore_ascii_case(text))
        };
        let may_be = |mv: Move| mv.from() == from && (mv.to() == to || mv.kind() == Kind::Castle);
        position
            .legal_moves()
            .iter()
            .copied()
            .find(|&mv| may_be(mv) && is_named(mv))
    }
}
