//! Sorts a book's entries into openings, repeats, finished games and problems.

use std::collections::HashSet;
use std::path::Path;

use shakmaty::zobrist::Zobrist64;
use shakmaty::{Chess, EnPassantMode, Position};

use super::encoding::Encoder;
use super::report::{BookCheck, BookError, BookReport, MAX_LISTED};
use crate::{Opening, Problem, Variant};

pub(super) const FIFTY_MOVES_IN_PLIES: u32 = 100;

pub(super) struct Collector {
    encoder: Encoder,
    /// Among ten million positions, two share a key once in 370,000 books. One opening is then lost.
    seen: HashSet<u64>,
    check: BookCheck,
}

impl Collector {
    pub(super) fn new(variant: Variant) -> Self {
        Self {
            encoder: Encoder::new(variant),
            seen: HashSet::new(),
            check: BookCheck::default(),
        }
    }

    /// Takes the entry that begins on `line`.
    pub(super) fn add(&mut self, line: u64, entry: Result<Opening, Problem>) {
        if let Err(problem) = entry.and_then(|opening| self.add_opening(line, &opening)) {
            self.check.problem_count += 1;
            if self.check.problems.len() < MAX_LISTED {
                self.check.problems.push(problem);
            }
        }
    }

    fn add_opening(&mut self, line: u64, opening: &Opening) -> Result<(), Problem> {
        let position = opening.position();
        let key = position_key(&position);
        if is_over(&position) || earlier_occurrences(opening, key) >= 2 {
            self.check.finished.add(line);
        } else if self.seen.insert(key) {
            let stored = self.encoder.push(opening);
            stored.ok_or_else(|| Problem::new(line, "", "the book is full"))?;
            self.check.openings += 1;
        } else {
            self.check.repeats.add(line);
        }
        Ok(())
    }

    pub(super) fn entries(&self) -> u64 {
        let check = &self.check;
        check.openings + check.repeats.count + check.finished.count + check.problem_count
    }

    pub(super) fn has_problems(&self) -> bool {
        self.check.problem_count > 0
    }

    pub(super) fn into_check(self, path: &Path) -> Result<BookCheck, BookError> {
        self.require_content(path)?;
        Ok(self.check)
    }

    pub(super) fn into_report(self, path: &Path) -> Result<BookReport, BookError> {
        self.require_content(path)?;
        if let Some(problem) = self.check.problems.into_iter().next() {
            return Err(BookError::Entry(path.to_owned(), problem));
        }
        Ok(BookReport {
            book: self.encoder.finish()?,
            repeats: self.check.repeats,
            finished: self.check.finished,
        })
    }

    fn require_content(&self, path: &Path) -> Result<(), BookError> {
        match self.entries() {
            0 => Err(BookError::Empty(path.to_owned())),
            all if all == self.check.finished.count => {
                Err(BookError::NothingPlayable(path.to_owned()))
            }
            _ => Ok(()),
        }
    }
}

/// Equal for positions that the repetition rule holds to be the same.
pub(super) fn position_key(position: &Chess) -> u64 {
    position.zobrist_hash::<Zobrist64>(EnPassantMode::Legal).0
}

pub(super) fn is_over(position: &Chess) -> bool {
    position.halfmoves() >= FIFTY_MOVES_IN_PLIES || position.is_game_over()
}

/// How often the book moves passed through the position with `key`.
fn earlier_occurrences(opening: &Opening, key: u64) -> usize {
    let mut position = opening.start().clone();
    let keys = opening.moves().iter().map(|&mv| {
        let before = position_key(&position);
        position.play_unchecked(mv);
        before
    });
    keys.filter(|&earlier| earlier == key).count()
}
