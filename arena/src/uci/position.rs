//! The `position` command.

use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Color, EnPassantMode, Move};

use crate::{Opening, Variant};

/// A game so far as a `position` command, which grows by a word with each move.
#[derive(Clone, Debug)]
pub struct PositionCommand {
    text: String,
    variant: Variant,
    has_moves: bool,
}

impl PositionCommand {
    /// Book moves go into the move list, so that engines count them for repetitions.
    pub fn new(opening: &Opening, variant: Variant) -> Self {
        let [fen, standard] = [opening.start(), &Chess::default()]
            .map(|position| Fen::from_position(position, EnPassantMode::Always));
        let text = match variant {
            Variant::Standard if fen == standard => "position startpos".to_owned(),
            Variant::Standard => format!("position fen {fen}"),
            Variant::Chess960 => format!("position fen {}", with_rook_files(&fen)),
        };
        let mut command = Self {
            text,
            variant,
            has_moves: false,
        };
        for &mv in opening.moves() {
            command.push(mv);
        }
        command
    }

    /// Appends a move, and returns it as the variant writes it.
    pub fn push(&mut self, mv: Move) -> UciMove {
        let uci = mv.to_uci(self.variant.castling_mode());
        let separator = if self.has_moves { " " } else { " moves " };
        self.text.push_str(separator);
        uci.append_to_string(&mut self.text);
        self.has_moves = true;
        uci
    }

    /// The command, without a line end.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

/// A FEN with castling rights such as `HAha`. Engines differ in how they read `KQkq` in Chess960.
pub fn with_rook_files(fen: &Fen) -> String {
    const CASTLING_FIELD: usize = 2;
    let files = |color: Color| -> String {
        let rooks = fen.as_setup().castling_rights & color.backrank();
        let files = rooks.into_iter().rev().map(|rook| rook.file().char());
        files.collect()
    };
    let rights = files(Color::White).to_uppercase() + &files(Color::Black);
    let text = fen.to_string();
    let mut fields: Vec<_> = text.split(' ').collect();
    if !rights.is_empty() {
        fields[CASTLING_FIELD] = &rights;
    }
    fields.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(fen: &str, variant: Variant) -> String {
        let fen: Fen = fen.parse().unwrap();
        let start: Chess = fen.into_position(variant.castling_mode()).unwrap();
        PositionCommand::new(&start.into(), variant).text
    }

    #[test]
    fn counters_and_the_en_passant_square_survive() {
        for fen in [
            "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 4 3",
            "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 1",
        ] {
            let expected = format!("position fen {fen}");
            assert_eq!(command(fen, Variant::Standard), expected);
        }
    }

    #[test]
    fn chess960_names_the_files_of_the_rooks() {
        for (given, sent) in [("KQq", "GEa"), ("-", "-")] {
            let fen = |rights| format!("rk2r3/8/8/8/8/8/8/4RKR1 w {rights} - 0 1");
            let expected = format!("position fen {}", fen(sent));
            assert_eq!(command(&fen(given), Variant::Chess960), expected);
        }
    }
}
