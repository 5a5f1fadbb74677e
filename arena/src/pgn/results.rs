//! The score of a match, from the PGN of any runner.

mod conditions;
mod dev;
pub(crate) mod error;
pub(super) mod field;
mod pairing;
mod record;
mod selection;
mod warnings;

use std::num::NonZeroUsize;
use std::path::Path;

use super::scanner::Scanner;
use super::token::split_before_game;
use crate::Sides;
use crate::input::{self, Lines};
use error::{Cause, PgnError};
use record::{Games, Recorder, half_points, tally};
use selection::Match;

/// The most text in a file, once it is unpacked: some ten million commented games.
const MAX_TEXT_BYTES: u64 = 64 << 30;

/// The complete pairs of a PGN file, from dev's side.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PgnResults {
    /// Who was taken for dev, and who for base.
    pub names: Sides<String>,
    /// The pairs in which dev scored 0, ½, 1, 1½ and 2 points.
    pub pentanomial: [u64; 5],
    /// Dev's wins in those pairs.
    pub wins: u64,
    /// The draws in those pairs.
    pub draws: u64,
    /// Dev's losses in those pairs.
    pub losses: u64,
    /// The games left out, because they or their partners are missing or unfinished.
    pub unpaired: u64,
    /// Dev's losses, draws and wins in all finished games, if most of them are in no pair.
    #[doc(hidden)]
    pub single_games: Option<[u64; 3]>,
    /// A sentence for each thing that weakens the result.
    #[doc(hidden)]
    pub warnings: Vec<String>,
}

impl PgnResults {
    /// Pairs the games of one match in a file, which may be compressed, or of one part of that
    /// match, counted from 1. The result may have no pairs. For who is dev by default, see
    /// `dev::choose`.
    #[doc(hidden)]
    pub fn of_match(
        path: &Path,
        players: Sides<Option<&str>>,
        part: Option<NonZeroUsize>,
    ) -> Result<Self, PgnError> {
        read(path, |file| {
            score(file, &selection::select(file, players, part)?)
        })
    }
}

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PgnContent {
    /// The games of two players.
    Match(PgnResults),
    /// Those of more.
    Field(field::PgnField),
}

impl PgnContent {
    /// Scores all the games of a file, which may be compressed.
    pub fn read(path: &Path) -> Result<Self, PgnError> {
        read(path, |file| {
            if field::players(file).len() > 2 {
                return field::score(file).map(Self::Field);
            }
            score(file, &selection::select(file, Sides::default(), None)?).map(Self::Match)
        })
    }
}

fn read<T>(path: &Path, score: impl FnOnce(&Games) -> Result<T, Cause>) -> Result<T, PgnError> {
    input::read_lines(path, MAX_TEXT_BYTES, read_games)
        .unwrap_or_else(|error| Err(Cause::File(error)))
        .and_then(|file| score(&file))
        .map_err(|cause| cause.in_file(path))
}

fn read_games(mut lines: Lines) -> Result<Games, Cause> {
    let (mut scanner, mut recorder) = (Scanner::default(), Recorder::default());
    while !recorder.has_failed()
        && let Some(line) = lines.next_line().map_err(Cause::File)?
    {
        let mut text = line.text();
        // A runner that is killed leaves half a game, and its next run appends to the same line. So
        // an Event tag starts a new game even in mid-line or inside a comment.
        if let Some((before, event_tag)) = split_before_game(text) {
            if !before.is_empty() {
                scanner.feed(line.number, before, &mut recorder);
            }
            scanner.leave_comment(&mut recorder);
            text = event_tag;
        }
        scanner.feed(line.number, text, &mut recorder);
    }
    scanner.finish(&mut recorder);
    recorder.finish()
}

fn score(file: &Games, played: &Match) -> Result<PgnResults, Cause> {
    let pairs = pairing::pairs(&played.games);
    let dev = dev::choose(played, &pairs)?;
    let mut pentanomial = [0; 5];
    let mut paired = Vec::new();
    for pair in pairs {
        if let [Some(first), Some(second)] = pair.map(|game| half_points(game, dev)) {
            pentanomial[first + second] += 1;
            paired.extend(pair);
        }
    }
    let mut finished = played.games.clone();
    finished.retain(|game| game.outcome.is_some());
    if finished.is_empty() {
        return Err(Cause::NoneFinished(played.games.len()));
    }

    // Even a match that does not repeat its openings has a few pairs by chance, so it counts as
    // paired only if at least half of its finished games are.
    let is_paired = 2 * paired.len() >= finished.len();
    let counted = if is_paired { &paired } else { &finished };
    let [losses, draws, wins] = tally(&paired, dev);
    Ok(PgnResults {
        names: Sides {
            dev: played.name(dev).to_owned(),
            base: played.name(dev.other()).to_owned(),
        },
        pentanomial,
        wins,
        draws,
        losses,
        unpaired: (played.games.len() - paired.len()) as u64 + file.unreadable,
        single_games: (!is_paired).then(|| tally(&finished, dev)),
        warnings: warnings::about(file, played, counted, is_paired, dev),
    })
}
