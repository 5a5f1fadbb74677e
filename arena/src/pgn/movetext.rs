//! Moves and comments, wrapped into lines.

use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move, Position};

use crate::{Ply, Score};

/// The width that the PGN standard asks for.
const MAX_LINE_BYTES: usize = 79;
/// Longer words of a comment are broken, so that each fits on a line.
const MAX_WORD_BYTES: usize = 60;
const MAX_COMMENT_CHARS: usize = 500;

pub(super) struct Movetext {
    text: String,
    line_start: usize,
    position: Chess,
    plies: usize,
}

impl Movetext {
    pub(super) fn new(start: Chess) -> Self {
        Self {
            text: String::new(),
            line_start: 0,
            position: start,
            plies: 0,
        }
    }

    pub(super) fn position(&self) -> &Chess {
        &self.position
    }

    pub(super) fn plies(&self) -> usize {
        self.plies
    }

    /// Adds a legal move, and a short note that needs no escaping.
    pub(super) fn play(&mut self, mv: Move, note: &str) {
        let text = self.advance(mv);
        self.push(&format!("{text} {{{note}}}"));
    }

    /// Adds a legal move, and a comment of any text.
    pub(super) fn play_with_text(&mut self, mv: Move, comment: &str) {
        let text = self.advance(mv);
        self.push(&text);
        self.comment(comment);
    }

    /// Plays a move, and returns it with its number where it needs one.
    fn advance(&mut self, mv: Move) -> String {
        let (number, is_white) = (self.position.fullmoves(), self.position.turn().is_white());
        let san = SanPlus::from_move_and_play_unchecked(&mut self.position, mv);
        self.plies += 1;
        match (is_white, self.plies) {
            (true, _) => format!("{number}. {san}"),
            (false, 1) => format!("{number}... {san}"),
            (false, _) => san.to_string(),
        }
    }

    /// Adds a comment of any text.
    pub(super) fn comment(&mut self, text: &str) {
        let mut escaped = String::from("{");
        for c in text.chars().take(MAX_COMMENT_CHARS) {
            // Readers take these for the end of the comment, a tag or a command.
            if matches!(c, '{' | '}' | '[' | ']' | '%') || c.is_control() {
                escaped.extend(["\\x", &format!("{:02x}", u32::from(c))]);
            } else {
                escaped.push(c);
            }
        }
        escaped.push('}');
        for mut word in escaped.split_whitespace() {
            while !word.is_empty() {
                let (piece, rest) = word.split_at(word.floor_char_boundary(MAX_WORD_BYTES));
                self.push(piece);
                word = rest;
            }
        }
    }

    pub(super) fn finish(mut self, result: &str) -> String {
        self.push(result);
        self.text
    }

    /// Adds text that stays together on a line.
    fn push(&mut self, piece: &str) {
        if self.text.len() - self.line_start + 1 + piece.len() > MAX_LINE_BYTES {
            self.text.push('\n');
            self.line_start = self.text.len();
        } else if !self.text.is_empty() {
            self.text.push(' ');
        }
        self.text.push_str(piece);
    }
}

/// `+0.25/12 0.123s`: the score in pawns or moves to mate, the depth and the time.
pub(super) fn search_note(ply: &Ply) -> String {
    let time = format!("{}.{:03}s", ply.millis / 1000, ply.millis % 1000);
    let score = match ply.score {
        None => return time,
        Some(Score::Centipawns(0)) => "0.00".to_owned(),
        Some(Score::Centipawns(centipawns)) => format!("{:+.2}", f64::from(centipawns) / 100.0),
        Some(Score::Mate(moves @ 1..)) => format!("+M{moves}"),
        Some(Score::Mate(moves)) => format!("-M{}", moves.unsigned_abs()),
    };
    format!("{score}/{} {time}", ply.depth)
}
