//! The moves of people: from PGN, by the rating of whoever made them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use elomill_engine::chess::{Color, Game, Move, pgn};
use elomill_engine::human::policy::{HISTORY, Policy};

use crate::data::{text_of_games, warn_of};
use crate::system::note;

/// The last games are held out from training: one in this many, and at least one.
const GAMES_PER_HELD_OUT: usize = 10;
const MAX_HELD_OUT: usize = 3000;

#[derive(clap::Args)]
pub struct Source {
    /// Games in PGN, which may be compressed
    #[arg(required = true)]
    pub games: Vec<PathBuf>,
    /// Take only the moves of players who are rated this or more, by `WhiteElo` and `BlackElo`
    #[arg(long, value_name = "ELO")]
    pub min_rating: Option<u16>,
    /// Take only the moves of players who are rated this or less
    #[arg(long, value_name = "ELO")]
    pub max_rating: Option<u16>,
}

/// A game in which at least one move is wanted.
pub struct Chosen {
    game: pgn::Played,
    /// For the side that moves first, and for the other.
    is_wanted: [bool; 2],
}

/// One move of a game.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub game: &'a pgn::Played,
    pub ply: usize,
    /// How many of the moves before it are known.
    pub history: usize,
}

/// The policy in a file, or else the engine's own.
pub fn read_policy(path: Option<&Path>) -> Result<Arc<Policy>> {
    let Some(path) = path else {
        return Ok(Policy::built_in());
    };
    Policy::read(path)
        .map_err(|reason| anyhow!("cannot use the policy {}: {reason}", path.display()))
}

impl Source {
    /// The games, until they have `limit` moves, and how many of them are not held out.
    pub fn read(&self, limit: Option<usize>) -> Result<(Vec<Chosen>, usize)> {
        let is_empty = self
            .min_rating
            .zip(self.max_rating)
            .is_some_and(|(min, max)| min > max);
        ensure!(!is_empty, "--min-rating is above --max-rating");
        let (mut games, mut left, mut filtered) = (Vec::new(), limit.unwrap_or(usize::MAX), 0);
        for path in &self.games {
            let (text, mut refused) = (text_of_games(path)?, pgn::Refused::default());
            for (written, number) in pgn::games(&text).zip(1..) {
                let mut is_wanted =
                    ["WhiteElo", "BlackElo"].map(|tag| self.takes(written.tag(tag)));
                if left == 0 {
                    break;
                } else if is_wanted == [false; 2] {
                    filtered += 1;
                } else if let Some(game) = refused.filter(number, written.replay()) {
                    is_wanted.rotate_left((game.start.turn() == Color::Black).into());
                    let chosen = Chosen { game, is_wanted };
                    let moves = chosen.choices().count();
                    left = left.saturating_sub(moves);
                    games.extend((moves > 0).then_some(chosen));
                }
            }
            warn_of(&refused, path);
        }
        if filtered > 0 {
            note(format_args!(
                "{filtered} games have no player with a rating in the range\n"
            ));
        }
        let count = games.len();
        ensure!(count > 0, "there is no game with a move to use");
        Ok((
            games,
            count - (count / GAMES_PER_HELD_OUT).clamp(1, MAX_HELD_OUT),
        ))
    }

    /// A player with no rating, which some programs write as 0, is in no range.
    fn takes(&self, rating: Option<&str>) -> bool {
        let range = self.min_rating.unwrap_or(0).max(1)..=self.max_rating.unwrap_or(u16::MAX);
        let rating = rating.and_then(|text| text.trim_end_matches('?').parse().ok());
        self.min_rating.or(self.max_rating).is_none()
            || rating.is_some_and(|it| range.contains(&it))
    }
}

impl Chosen {
    pub fn choices(&self) -> impl Iterator<Item = Choice<'_>> {
        let plies = (0..self.game.moves.len()).filter(|ply| self.is_wanted[ply % 2]);
        plies.map(|ply| Choice {
            game: &self.game,
            ply,
            history: HISTORY,
        })
    }
}

impl Choice<'_> {
    /// The game up to the move.
    pub fn before(&self) -> Game {
        let moves = &self.game.moves[..self.ply];
        let (unknown, known) = moves.split_at(self.ply.saturating_sub(self.history));
        let start = (unknown.iter()).fold(self.game.start.clone(), |it, &mv| it.play(mv));
        let mut game = Game::new(start);
        for &mv in known {
            game.play(mv);
        }
        game
    }

    pub fn played(&self) -> Move {
        self.game.moves[self.ply]
    }
}
