//! What pairing and scoring need to know of each game.

use std::hash::{DefaultHasher, Hash, Hasher};

use shakmaty::ByColor;

use super::Cause;
use crate::pgn::scanner::Visitor;
use crate::pgn::token::outcome;
use crate::pgn::{BOOK_COMMENT, DEV_TAG};
use crate::{Outcome, Problem};

/// One of the two players, in the order in which the file first names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Player {
    First,
    Second,
}

impl Player {
    pub(super) const BOTH: [Self; 2] = [Self::First, Self::Second];

    pub(super) fn other(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }
}

pub(super) struct Record {
    /// The numbers of a tag such as `3`, `3.2` or `?`.
    pub(super) round: Vec<u64>,
    /// A hash of the event, the start position and the book moves.
    pub(super) opening: u64,
    pub(super) white: Player,
    /// `None` if the game is unfinished.
    pub(super) outcome: Option<Outcome>,
    pub(super) start_time: String,
}

/// The games of a file, in its order.
#[derive(Default)]
pub(super) struct Match {
    pub(super) names: [String; 2],
    /// Whether a game's tags have called each player dev.
    pub(super) tagged_dev: [bool; 2],
    pub(super) records: Vec<Record>,
    /// Whether the file ends in a broken game, as it may while a runner is writing it.
    pub(super) is_cut_short: bool,
}

impl Match {
    pub(super) fn name(&self, player: Player) -> &str {
        &self.names[player as usize]
    }

    fn player(&self, name: &str, line: u64) -> Result<Player, Problem> {
        let known = Player::BOTH
            .into_iter()
            .find(|&player| self.name(player) == name);
        known.ok_or_else(|| {
            let [first, second] = &self.names;
            let message = format!(
                "is a third player, after {first:?} and {second:?}; keep only the games between two"
            );
            Problem::new(line, name, message)
        })
    }

    fn add(&mut self, line: u64, game: Draft) -> Result<(), Problem> {
        let ByColor { white, black } = game.names;
        if white == black {
            return Err(Problem::new(
                line,
                &white,
                "plays both sides; give the players different names",
            ));
        }
        if self.records.is_empty() {
            self.names = [white.clone(), black.clone()];
        }
        self.player(&black, line)?;
        if let Ok(dev) = self.player(&game.dev, line) {
            self.tagged_dev[dev as usize] = true;
        }
        self.records.push(Record {
            round: game.round,
            opening: game.setting ^ game.book_moves,
            white: self.player(&white, line)?,
            outcome: game.outcome.filter(|_| !game.is_unterminated),
            start_time: game.start_time,
        });
        Ok(())
    }
}

/// The game being read.
#[derive(Default)]
struct Draft {
    names: ByColor<String>,
    dev: String,
    round: Vec<u64>,
    outcome: Option<Outcome>,
    is_unterminated: bool,
    start_time: String,
    /// A hash of the event and the start position.
    setting: u64,
    moves: DefaultHasher,
    /// A hash of the moves up to the last that is marked as from a book.
    book_moves: u64,
    problem: Option<Problem>,
}

#[derive(Default)]
pub(super) struct Recorder {
    games: Match,
    draft: Draft,
    /// Why the latest game cannot be read. That is forgiven only at the end of the file.
    broken: Option<Problem>,
    failure: Option<Problem>,
}

impl Recorder {
    pub(super) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub(super) fn finish(mut self) -> Result<Match, Cause> {
        if let Some(problem) = self.failure {
            return Err(Cause::Game(problem));
        }
        if self.games.records.is_empty() {
            return Err(self.broken.map_or(Cause::NoGames, Cause::Game));
        }
        self.games.is_cut_short = self.broken.is_some();
        Ok(self.games)
    }

    fn record(
        &mut self,
        line: u64,
        mut game: Draft,
        last_word: Option<Outcome>,
    ) -> Result<(), Problem> {
        if let Some(problem) = self.broken.take() {
            return Err(problem);
        }
        if game.names.iter().any(String::is_empty) {
            let nameless = Problem::new(line, "", "the game needs a White and a Black tag");
            game.problem.get_or_insert(nameless);
        }
        self.broken = game.problem.take();
        if self.broken.is_some() {
            return Ok(());
        }
        if game
            .outcome
            .zip(last_word)
            .is_some_and(|(tag, last)| tag != last)
        {
            return Err(Problem::new(
                line,
                "",
                "the game's Result tag differs from the result after its moves",
            ));
        }
        game.outcome = game.outcome.or(last_word);
        self.games.add(line, game)
    }
}

impl Visitor for Recorder {
    fn tag(&mut self, _: u64, name: &str, value: &str) {
        let (game, value) = (&mut self.draft, value.trim());
        match name.to_ascii_lowercase().as_str() {
            "white" => value.clone_into(&mut game.names.white),
            "black" => value.clone_into(&mut game.names.black),
            "round" => game.round = value.split('.').map_while(|n| n.parse().ok()).collect(),
            "result" => game.outcome = outcome(value),
            "termination" => game.is_unterminated = value.eq_ignore_ascii_case("unterminated"),
            "gamestarttime" => value.clone_into(&mut game.start_time),
            name @ ("event" | "fen") => {
                let mut hasher = DefaultHasher::new();
                (name, value).hash(&mut hasher);
                game.setting ^= hasher.finish();
            }
            _ if name == DEV_TAG => value.clone_into(&mut game.dev),
            _ => {}
        }
    }

    fn word(&mut self, _: u64, word: &str) {
        word.hash(&mut self.draft.moves);
    }

    fn comment(&mut self, text: &str) {
        // The reason why a game ended may follow a comma.
        if text.split(',').next().map(str::trim) == Some(BOOK_COMMENT) {
            self.draft.book_moves = self.draft.moves.finish();
        }
    }

    fn problem(&mut self, problem: Problem) {
        self.draft.problem.get_or_insert(problem);
    }

    fn end_game(&mut self, first_line: u64, outcome: Option<Outcome>) {
        let game = std::mem::take(&mut self.draft);
        if let Err(problem) = self.record(first_line, game, outcome) {
            self.failure.get_or_insert(problem);
        }
    }
}
