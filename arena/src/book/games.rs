//! The main line of each PGN game as an opening.

use shakmaty::{Chess, Move, Position};

use super::collector::Collector;
use super::entry::Entry;
use super::{epd, moves::read_move};
use crate::pgn::scanner::Visitor;
use crate::{Opening, Outcome, Problem, Variant};

/// The most book moves in one opening, counting those of both sides.
const MAX_PLIES: usize = 1000;

/// Hands each game to a [`Collector`].
pub(super) struct Games {
    variant: Variant,
    /// The game being read, or the first problem in it.
    game: Result<Line, Problem>,
    pub(super) collector: Collector,
}

#[derive(Default)]
struct Line {
    fen: Option<Chess>,
    position: Chess,
    moves: Vec<Move>,
}

impl Games {
    pub(super) fn new(variant: Variant) -> Self {
        Self {
            variant,
            game: Ok(Line::default()),
            collector: Collector::new(variant),
        }
    }

    fn update(&mut self, change: impl FnOnce(&mut Line) -> Result<(), Problem>) {
        if let Ok(game) = &mut self.game
            && let Err(problem) = change(game)
        {
            self.game = Err(problem);
        }
    }
}

impl Visitor for Games {
    fn tag(&mut self, line: u64, name: &str, value: &str) {
        let (variant, mut lost_castling_right) = (self.variant, false);
        self.update(|game| {
            if name.eq_ignore_ascii_case("FEN") {
                let read = epd::position(line, value, variant)?;
                (game.position, lost_castling_right) = (read.position, read.lost_castling_right);
                game.fen = Some(game.position.clone());
            } else if name.eq_ignore_ascii_case("Variant") {
                check_variant(value, variant).map_err(|why| Problem::new(line, value, why))?;
            }
            Ok(())
        });
        if lost_castling_right {
            self.collector.note_lost_castling_right(line);
        }
    }

    fn word(&mut self, line: u64, word: &str) {
        self.update(|game| {
            if game.moves.len() == MAX_PLIES {
                let message = format!("is past the limit of {MAX_PLIES} plies in an opening");
                return Err(Problem::new(line, word, message));
            }
            let mv = read_move(word, &game.position)
                .map_err(|error| Problem::new(line, word, error.to_string()))?;
            game.position.play_unchecked(mv);
            game.moves.push(mv);
            Ok(())
        });
    }

    fn problem(&mut self, problem: Problem) {
        self.update(|_| Err(problem));
    }

    fn end_game(&mut self, first_line: u64, _: Option<Outcome>) {
        let game = std::mem::replace(&mut self.game, Ok(Line::default()));
        let entry = game.and_then(|game| game.into_entry(first_line));
        self.collector.add(first_line, entry);
    }
}

impl Line {
    fn into_entry(self, line: u64) -> Result<Entry, Problem> {
        if self.fen.is_none() && self.moves.is_empty() {
            return Err(Problem::new(
                line,
                "",
                "the game has neither moves nor a FEN tag",
            ));
        }
        let opening = Opening::new(self.fen.unwrap_or_default(), self.moves)
            .map_err(|error| Problem::new(line, "", error.to_string()))?;
        Entry::new(line, &opening)
    }
}

fn check_variant(tag: &str, variant: Variant) -> Result<(), &'static str> {
    let name = tag.to_lowercase().replace([' ', '-'], "");
    let is_chess960 = ["960", "fischer", "frc"]
        .iter()
        .any(|sign| name.contains(sign));
    match name.as_str() {
        "" | "?" | "standard" | "normal" | "chess" | "classical" | "fromposition" => Ok(()),
        _ if !is_chess960 => Err("is neither standard chess nor Chess960"),
        _ if variant == Variant::Chess960 => Ok(()),
        _ => Err("is not standard chess; for a Chess960 book, pass --chess960"),
    }
}
