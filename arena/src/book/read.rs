//! Reads a book file in the format that its content shows.

use std::path::Path;

use shakmaty::Chess;

use super::batch::Batch;
use super::collector::Collector;
use super::error::MAX_ENTRIES;
use super::games::Games;
use super::moves::{MoveError, read_move};
use super::{Book, BookCheck, BookError, BookReport, epd};
use crate::input::{self, Lines};
use crate::pgn::scanner::Scanner;
use crate::pgn::token::{Token, is_blank_or_comment, next_token};
use crate::{Problem, Variant};

/// The most text in a file, once it is unpacked.
pub(super) const MAX_TEXT_BYTES: u64 = 2 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
enum OnProblem {
    Stop,
    GoOn,
}

enum Format {
    Epd(Batch),
    Pgn(Scanner),
}

impl Book {
    /// Reads an EPD or PGN file, plain or compressed. The first unreadable entry is an error.
    pub fn read(path: &Path, variant: Variant) -> Result<BookReport, BookError> {
        collect(path, variant, OnProblem::Stop)?.into_report(path)
    }

    /// Reads a file as [`Book::read`] does, but goes on after unreadable entries and lists them.
    pub fn check(path: &Path, variant: Variant) -> Result<BookCheck, BookError> {
        collect(path, variant, OnProblem::GoOn)?.into_check(path)
    }
}

fn collect(path: &Path, variant: Variant, on_problem: OnProblem) -> Result<Collector, BookError> {
    let unreadable = |error| BookError::File(path.to_owned(), error);
    let read = |mut lines: Lines| {
        let mut reader = Reader {
            variant,
            format: None,
            games: Games::new(variant),
        };
        while let Some(line) = lines.next_line().map_err(unreadable)? {
            reader.feed(line.number, line.text());
            let collector = &reader.games.collector;
            if collector.entries() > MAX_ENTRIES {
                return Err(BookError::TooManyEntries(path.to_owned()));
            }
            if on_problem == OnProblem::Stop && collector.has_problems() {
                break;
            }
        }
        Ok(reader.finish())
    };
    input::read_lines(path, MAX_TEXT_BYTES, read).map_err(unreadable)?
}

struct Reader {
    variant: Variant,
    /// `None` until a line has shown it.
    format: Option<Format>,
    games: Games,
}

impl Reader {
    fn feed(&mut self, line: u64, text: &str) {
        if self.format.is_none() && !is_blank_or_comment(text) {
            self.format = is_pgn(text).map(|is_pgn| {
                if is_pgn {
                    Format::Pgn(Scanner::default())
                } else {
                    Format::Epd(Batch::new(self.variant))
                }
            });
        }
        match &mut self.format {
            Some(Format::Pgn(scanner)) => scanner.feed(line, text, &mut self.games),
            _ if is_blank_or_comment(text) => {}
            Some(Format::Epd(batch)) => batch.feed(line, text, &mut self.games.collector),
            None => {
                let message = "is neither a FEN nor PGN; a comment starts with #";
                self.games
                    .collector
                    .add(line, Err(Problem::new(line, text, message)));
            }
        }
    }

    fn finish(mut self) -> Collector {
        match self.format {
            Some(Format::Pgn(scanner)) => scanner.finish(&mut self.games),
            Some(Format::Epd(mut batch)) => batch.flush(&mut self.games.collector),
            None => {}
        }
        self.games.collector
    }
}

/// Whether a book with this first line is PGN or EPD; `None` if it is neither.
pub(super) fn is_pgn(mut text: &str) -> Option<bool> {
    if epd::looks_like_board(text.split_whitespace().next()?) {
        return Some(false);
    }
    match next_token(&mut text)? {
        Token::Move(word) if read_move(word, &Chess::new()) == Err(MoveError::Unreadable) => None,
        _ => Some(true),
    }
}
