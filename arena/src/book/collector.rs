//! Sorts a book's entries into openings, repeats, finished games and problems.

use std::collections::HashSet;
use std::path::Path;

use super::encoding::Encoder;
use super::entry::Entry;
use super::report::{BookCheck, BookReport, MAX_LISTED};
use super::{Book, BookError};
use crate::{Problem, Variant};

pub(super) struct Collector {
    encoder: Encoder,
    /// The keys of the positions so far. A collision drops one opening as a repeat, which happens
    /// in one of 370,000 books of ten million positions.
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
    pub(super) fn add(&mut self, line: u64, entry: Result<Entry, Problem>) {
        match entry {
            Ok(Entry::Playable { key, packed }) if self.seen.insert(key) => {
                self.encoder.push(&packed);
                self.check.openings += 1;
            }
            Ok(Entry::Playable { .. }) => self.check.repeats.add(line),
            Ok(Entry::Finished) => self.check.finished.add(line),
            Err(problem) => {
                self.check.problem_count += 1;
                if self.check.problems.len() < MAX_LISTED {
                    self.check.problems.push(problem);
                }
            }
        }
    }

    pub(super) fn note_lost_castling_right(&mut self, line: u64) {
        self.check.castling_rights.add(line);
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
            book: Book::from_bytes(self.encoder.finish())?,
            repeats: self.check.repeats,
            finished: self.check.finished,
            castling_rights: self.check.castling_rights,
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
