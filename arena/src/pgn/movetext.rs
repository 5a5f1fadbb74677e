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

    /// Adds a legal move, and a short note that `write` appends and that needs no escaping.
    pub(super) fn play(&mut self, mv: Move, write: impl FnOnce(&mut String)) {
        let start = self.advance(mv);
        self.text.push_str(" {");
        write(&mut self.text);
        self.text.push('}');
        self.wrap(start);
    }

    /// Adds a legal move, and a comment of any text.
    pub(super) fn play_with_text(&mut self, mv: Move, comment: &str) {
        self.play_bare(mv);
        self.comment(comment);
    }

    pub(super) fn play_bare(&mut self, mv: Move) {
        let start = self.advance(mv);
        self.wrap(start);
    }

    /// Plays a move, and begins a piece with it, and with its number where it needs one.
    fn advance(&mut self, mv: Move) -> usize {
        let (start, is_white) = (self.begin(), self.position.turn().is_white());
        if is_white || self.plies == 0 {
            push_number(&mut self.text, self.position.fullmoves().get(), 0);
            self.text.push_str(if is_white { ". " } else { "... " });
        }
        SanPlus::from_move_and_play_unchecked(&mut self.position, mv)
            .append_to_string(&mut self.text);
        self.plies += 1;
        start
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
        let start = self.begin();
        self.text.push_str(piece);
        self.wrap(start);
    }

    /// Returns where a new piece starts, after the space before it.
    fn begin(&mut self) -> usize {
        if !self.text.is_empty() {
            self.text.push(' ');
        }
        self.text.len()
    }

    /// Moves the last piece to a new line if it has made its own too long.
    fn wrap(&mut self, start: usize) {
        if start > 0 && self.text.len() - self.line_start > MAX_LINE_BYTES {
            self.text.replace_range(start - 1..start, "\n");
            self.line_start = start;
        }
    }
}

/// Appends `+0.25/12 0.123s`: the score in pawns or moves to mate, the depth and the time.
pub(super) fn push_search_note(out: &mut String, ply: &Ply) {
    if let Some(score) = ply.score {
        let (sign, size, decimals) = match score {
            Score::Centipawns(0) => ("", 0, 2),
            Score::Centipawns(it @ 1..) => ("+", it, 2),
            Score::Centipawns(it) => ("-", it, 2),
            Score::Mate(moves @ 1..) => ("+M", moves, 0),
            Score::Mate(moves) => ("-M", moves, 0),
        };
        out.push_str(sign);
        push_number(out, size.unsigned_abs(), decimals);
        out.push('/');
        push_number(out, ply.depth.into(), 0);
        out.push(' ');
    }
    push_number(out, ply.millis, 3);
    out.push('s');
}

/// Appends a number with a point before its last `decimals` digits. `write!` would take most of an
/// export's time.
fn push_number(out: &mut String, number: u32, decimals: u32) {
    let digits = number.checked_ilog10().unwrap_or(0).max(decimals);
    for place in (0..=digits).rev() {
        out.extend((place + 1 == decimals).then_some('.'));
        out.extend(char::from_digit(number / 10_u32.pow(place) % 10, 10));
    }
}
