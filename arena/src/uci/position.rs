//! The `position` command.

use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Color, EnPassantMode, Move};

use crate::{Opening, Variant};

/// A game so far as a `position` command, which grows by a word with each move.
#[derive(Clone, Debug)]
pub(crate) struct PositionCommand {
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

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

/// A FEN with castling rights such as `HAha`. Engines differ in how they read `KQkq` in Chess960.
fn with_rook_files(fen: &Fen) -> String {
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
