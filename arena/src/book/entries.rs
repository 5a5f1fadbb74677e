//! A book's entries as its file has them, for callers that choose openings by their place in it.

use std::path::{Path, PathBuf};

use shakmaty::{Chess, Position};

use super::error::MAX_ENTRIES;
use super::read::{MAX_TEXT_BYTES, is_pgn};
use super::{BookError, epd, moves::read_move};
use crate::input::{self, Lines};
use crate::pgn::scanner::{Scanner, Visitor};
use crate::pgn::token::is_blank_or_comment;
use crate::{Opening, Outcome, Problem, Variant};

/// Every entry of a file, repeats and finished games included. An entry is kept as text until it
/// is asked for, since a match uses few of a large book.
#[derive(Debug)]
pub struct BookEntries {
    path: PathBuf,
    variant: Variant,
    texts: Texts,
}

#[derive(Debug, Default)]
struct Texts {
    /// The entries back to back. Each is a FEN or nothing, and then each move after a line break.
    all: String,
    /// The line on which each entry begins, and where it ends in `all`.
    ends: Vec<(u64, usize)>,
    /// The FEN and the moves of the game that is being read.
    fen: String,
    moves: String,
    problem: Option<Problem>,
}

impl BookEntries {
    /// Reads an EPD or PGN file, plain or compressed, that has at least one entry.
    pub fn read(path: &Path, variant: Variant) -> Result<Self, BookError> {
        let unreadable = |error| BookError::File(path.to_owned(), error);
        let read = |mut lines: Lines| {
            let (mut texts, mut scanner, mut pgn) = (Texts::default(), Scanner::default(), None);
            while let Some(line) = lines.next_line().map_err(unreadable)? {
                let (number, text) = (line.number, line.text());
                if pgn.is_none() && !is_blank_or_comment(text) {
                    pgn = Some(is_pgn(text) == Some(true));
                }
                if pgn == Some(true) {
                    scanner.feed(number, text, &mut texts);
                } else if !is_blank_or_comment(text) {
                    texts.all.push_str(text);
                    texts.ends.push((number, texts.all.len()));
                }
                if texts.ends.len() as u64 > MAX_ENTRIES {
                    return Err(BookError::TooManyEntries(path.to_owned()));
                }
            }
            scanner.finish(&mut texts);
            Ok(texts)
        };
        let mut texts = input::read_lines(path, MAX_TEXT_BYTES, read).map_err(unreadable)??;
        let path = path.to_owned();
        match texts.problem.take() {
            Some(problem) => Err(BookError::Entry(path, problem)),
            None if texts.ends.is_empty() => Err(BookError::Empty(path)),
            None => Ok(Self {
                path,
                variant,
                texts,
            }),
        }
    }

    /// How many entries there are.
    pub fn count(&self) -> usize {
        self.texts.ends.len()
    }

    /// The entry at `index`, which wraps around, with at most `max_plies` of its moves.
    pub fn opening(&self, index: usize, max_plies: usize) -> Result<Opening, BookError> {
        let (Texts { all, ends, .. }, index) = (&self.texts, index % self.count());
        let start = index.checked_sub(1).map_or(0, |before| ends[before].1);
        let (line, end) = ends[index];
        parse(line, &all[start..end], self.variant, max_plies)
            .map_err(|problem| BookError::Entry(self.path.clone(), problem))
    }
}

fn parse(line: u64, text: &str, variant: Variant, max_plies: usize) -> Result<Opening, Problem> {
    let mut parts = text.split('\n');
    let start = match parts.next().filter(|fen| !fen.is_empty()) {
        Some(fen) => epd::position(line, fen, variant)?.position,
        None => Chess::new(),
    };
    let (mut position, mut moves) = (start.clone(), Vec::new());
    for word in parts.take(max_plies) {
        let mv = read_move(word, &position)
            .map_err(|error| Problem::new(line, word, error.to_string()))?;
        position.play_unchecked(mv);
        moves.push(mv);
    }
    Opening::new(start, moves).map_err(|error| Problem::new(line, "", error.to_string()))
}

impl Visitor for Texts {
    fn tag(&mut self, _: u64, name: &str, value: &str) {
        if name.eq_ignore_ascii_case("FEN") {
            value.clone_into(&mut self.fen);
        }
    }

    fn word(&mut self, _: u64, word: &str) {
        self.moves.extend(["\n", word]);
    }

    fn problem(&mut self, problem: Problem) {
        self.problem.get_or_insert(problem);
    }

    fn end_game(&mut self, first_line: u64, _: Option<Outcome>) {
        for part in [&mut self.fen, &mut self.moves] {
            self.all.push_str(part);
            part.clear();
        }
        self.ends.push((first_line, self.all.len()));
    }
}
