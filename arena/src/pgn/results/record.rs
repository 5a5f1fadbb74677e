//! What pairing and scoring need to know of each game.

use std::hash::{DefaultHasher, Hash, Hasher};

use shakmaty::san::San;
use shakmaty::{ByColor, Chess, Color};

use super::conditions::{Conditions, ConditionsList, Control};
use super::error::Cause;
use crate::pgn::scanner::Visitor;
use crate::pgn::token::outcome;
use crate::pgn::{BOOK_COMMENT, DEV_TAG};
use crate::{Outcome, Problem};

const START_BOARD: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR";
/// If a game does not mark its opening, these first plies are taken for it. Some books are only two
/// plies deep, so more would tell the games of one pair apart.
const UNMARKED_OPENING_PLIES: u64 = 2;
/// Shorter games are not checked for duplicates, since they can be equal by chance, as when an
/// engine fails at once.
const MIN_DISTINCT_PLIES: u64 = 10;
/// The Termination tags with which runners say that an engine failed.
const FAULTS: [&str; 5] = [
    "abandoned",
    "illegal move",
    "rules infraction",
    "stalled connection",
    "time forfeit",
];

/// One of a game's two players, in the order of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// The index of its conditions in the file's list.
    pub(super) conditions: usize,
    /// The numbers of a tag such as `3`, `3.2` or `?`.
    pub(super) round: Vec<u64>,
    /// A hash of the start position, the opening's moves and the factor on the clocks.
    pub(super) opening: u64,
    /// Whether a start position or book marks tell the opening.
    pub(super) is_opening_marked: bool,
    /// A hash of the start position and all moves, unless there are very few.
    pub(super) moves: Option<u64>,
    pub(super) white: Player,
    pub(super) tagged_dev: Option<Player>,
    /// `None` if the game is unfinished.
    pub(super) outcome: Option<Outcome>,
    pub(super) ended_in_fault: bool,
    pub(super) start_time: String,
    /// `OpenBench` restarts its rounds in each batch, so there a repeated round starts no new run.
    pub(super) is_from_openbench: bool,
}

/// The player's losses, draws and wins.
pub(super) fn tally(games: &[&Record], player: Player) -> [u64; 3] {
    let mut tally = [0; 3];
    for points in games.iter().filter_map(|game| half_points(game, player)) {
        tally[points] += 1;
    }
    tally
}

/// `None` if the game is unfinished.
pub(super) fn half_points(game: &Record, player: Player) -> Option<usize> {
    Some(match game.outcome? {
        Outcome::Drawn => 1,
        Outcome::Won(color) if color == Color::from_white(game.white == player) => 2,
        Outcome::Won(_) => 0,
    })
}

/// The games of a file, in its order.
#[derive(Default)]
pub(super) struct Games {
    pub(super) conditions: ConditionsList,
    pub(super) records: Vec<Record>,
    /// The games that are cut short or garbled, and what is wrong with the first of them.
    pub(super) unreadable: u64,
    pub(super) first_problem: Option<Problem>,
}

/// The game being read.
#[derive(Default)]
struct Draft {
    names: ByColor<String>,
    dev: String,
    event: String,
    clocks: ByColor<String>,
    search_limits: ByColor<String>,
    scale: Option<f64>,
    is_from_openbench: bool,
    round: Vec<u64>,
    outcome: Option<Outcome>,
    termination: String,
    start_time: String,
    /// Empty for the standard start.
    fen: String,
    plies: u64,
    /// Whether it has no White or Black tag, but begins with a move of the standard start.
    is_nameless_game: bool,
    moves: DefaultHasher,
    first_moves: u64,
    /// A hash of the moves up to the last that is marked as from a book.
    book_moves: Option<u64>,
    problem: Option<Problem>,
}

impl Draft {
    fn into_record(self, list: &mut ConditionsList) -> Record {
        let first = Color::from_white(self.names.white <= self.names.black);
        let colors = [first, !first];
        let names = colors.map(|color| self.names[color].clone());
        let tagged_dev = (Player::BOTH.into_iter()).find(|&it| names[it as usize] == self.dev);
        let control = |color| {
            let limits = [&self.search_limits[color], &self.clocks[color]];
            let text = limits.into_iter().find(|text| !text.is_empty());
            Control {
                text: text.cloned().unwrap_or_default(),
                scale: self.scale,
            }
        };
        let marked = (self.book_moves).or((!self.fen.is_empty()).then_some(0));
        let opening_moves = marked.unwrap_or(self.first_moves);
        Record {
            conditions: list.index_of(Conditions {
                names,
                controls: colors.map(control),
                event: self.event,
            }),
            round: self.round,
            opening: hash((&self.fen, opening_moves, self.scale.map(f64::to_bits))),
            is_opening_marked: marked.is_some(),
            moves: (self.plies >= MIN_DISTINCT_PLIES)
                .then(|| hash((&self.fen, self.moves.finish()))),
            white: first.fold_wb(Player::First, Player::Second),
            tagged_dev,
            outcome: self.outcome.filter(|_| self.termination != "unterminated"),
            ended_in_fault: FAULTS.contains(&self.termination.as_str()),
            start_time: self.start_time,
            is_from_openbench: self.is_from_openbench,
        }
    }

    /// Takes a tag such as `TimeControl`, `WhiteTimeControl` or `BlackSearchLimit`.
    fn set_limit(&mut self, tag: &str, value: &str) {
        for color in Color::ALL {
            match tag
                .strip_prefix(color.fold_wb("white", "black"))
                .unwrap_or(tag)
            {
                "timecontrol" => value.clone_into(&mut self.clocks[color]),
                "searchlimit" => value.clone_into(&mut self.search_limits[color]),
                _ => {}
            }
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[derive(Default)]
pub(super) struct Recorder {
    games: Games,
    draft: Draft,
    failure: Option<Problem>,
}

impl Recorder {
    pub(super) fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub(super) fn finish(self) -> Result<Games, Cause> {
        if let Some(problem) = self.failure {
            return Err(Cause::Game(problem));
        }
        if self.games.records.is_empty() {
            return Err(self.games.first_problem.map_or(Cause::NoGames, Cause::Game));
        }
        Ok(self.games)
    }

    fn record(
        &mut self,
        line: u64,
        mut game: Draft,
        last_word: Option<Outcome>,
    ) -> Result<(), Problem> {
        if game.problem.is_none() && game.names.iter().any(String::is_empty) {
            let nameless = Problem::new(line, "", "the game needs a White and a Black tag");
            // A whole game with no players fails the file. Stray text or a fragment is only
            // skipped.
            if game.is_nameless_game {
                return Err(nameless);
            }
            game.problem = Some(nameless);
        }
        if let Some(problem) = game.problem {
            self.games.unreadable += 1;
            self.games.first_problem.get_or_insert(problem);
            return Ok(());
        }
        if (game.outcome.zip(last_word)).is_some_and(|(tag, last)| tag != last) {
            let message = "the game's Result tag differs from the result after its moves";
            return Err(Problem::new(line, "", message));
        }
        game.outcome = game.outcome.or(last_word);
        let record = game.into_record(&mut self.games.conditions);
        self.games.records.push(record);
        Ok(())
    }
}

impl Visitor for Recorder {
    fn tag(&mut self, _: u64, name: &str, value: &str) {
        let (game, value) = (&mut self.draft, value.trim());
        match name.to_ascii_lowercase().as_str() {
            "white" => value.clone_into(&mut game.names.white),
            "black" => value.clone_into(&mut game.names.black),
            "event" => value.clone_into(&mut game.event),
            "round" => game.round = value.split('.').map_while(|n| n.parse().ok()).collect(),
            "result" => game.outcome = outcome(value),
            "termination" => game.termination = value.to_ascii_lowercase(),
            "gamestarttime" => value.clone_into(&mut game.start_time),
            "fen" if !value.starts_with(START_BOARD) => value.clone_into(&mut game.fen),
            tag @ ("timescale" | "scalefactor") => {
                game.scale = (value.parse().ok()).filter(|it: &f64| it.is_normal() && *it > 0.0);
                game.is_from_openbench = tag == "scalefactor";
            }
            _ if name == DEV_TAG => value.clone_into(&mut game.dev),
            tag => game.set_limit(tag, value),
        }
    }

    fn word(&mut self, _: u64, word: &str) {
        let game = &mut self.draft;
        if game.plies == 0 && game.names.iter().any(String::is_empty) {
            let first_move = word.parse::<San>();
            game.is_nameless_game = first_move.is_ok_and(|it| it.to_move(&Chess::new()).is_ok());
        }
        word.hash(&mut game.moves);
        game.plies += 1;
        if game.plies <= UNMARKED_OPENING_PLIES {
            game.first_moves = game.moves.finish();
        }
    }

    fn comment(&mut self, text: &str) {
        // Runners may append the reason why the game ended, after a comma.
        if text.split(',').next().map(str::trim) == Some(BOOK_COMMENT) {
            self.draft.book_moves = Some(self.draft.moves.finish());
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
