//! The score of a match, from the PGN of any runner.

mod dev;
mod pairing;
mod record;

use std::cmp::Ordering;
use std::path::{Path, PathBuf};

use shakmaty::Color;

use super::scanner::Scanner;
use crate::input::{self, Lines};
use crate::{InputError, Outcome, Problem, Sides};
use record::{Match, Player, Record, Recorder};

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
}

/// Why a PGN file gives no results.
#[derive(Debug, thiserror::Error)]
#[error("cannot take results from {}: {cause}", path.display())]
pub struct PgnError {
    /// The file.
    pub path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("{0}")]
    File(InputError),
    #[error("{0}")]
    Game(Problem),
    #[error("it holds no games")]
    NoGames,
    #[error(
        "none of its {0} games is in a complete pair, which is two finished games of one round \
         from the same opening with colours reversed; have the runner repeat each opening"
    )]
    NoPairs(usize),
    #[error("it has no player {0:?}; its players are {a:?} and {b:?}", a = .1[0], b = .1[1])]
    NoSuchPlayer(String, [String; 2]),
    #[error("its games disagree on whether dev is {a:?} or {b:?}; name dev yourself", a = .0[0], b = .0[1])]
    DevChanges([String; 2]),
}

/// Pairs the games of a match between two players, which may be compressed.
///
/// With no name for `dev`, the first of these that tells the players apart decides: the tag that
/// Elomill writes; `dev` or `new` in a name, or `base` in the other; White in the first game.
pub fn read_results(path: &Path, dev: Option<&str>) -> Result<PgnResults, PgnError> {
    input::read_lines(path, MAX_TEXT_BYTES, read_match)
        .unwrap_or_else(|error| Err(Cause::File(error)))
        .and_then(|games| score(&games, dev))
        .map_err(|cause| PgnError {
            path: path.to_owned(),
            cause,
        })
}

fn read_match(mut lines: Lines) -> Result<Match, Cause> {
    let (mut scanner, mut recorder) = (Scanner::default(), Recorder::default());
    while !recorder.has_failed()
        && let Some(line) = lines.next_line().map_err(Cause::File)?
    {
        scanner.feed(line.number, line.text(), &mut recorder);
    }
    scanner.finish(&mut recorder);
    recorder.finish()
}

fn score(games: &Match, dev: Option<&str>) -> Result<PgnResults, Cause> {
    let pairs = pairing::pairs(&games.records);
    let dev = dev::choose(games, &pairs, dev)?;
    let mut results = PgnResults {
        names: Sides {
            dev: games.name(dev).to_owned(),
            base: games.name(dev.other()).to_owned(),
        },
        unpaired: games.records.len() as u64 + u64::from(games.is_cut_short),
        ..PgnResults::default()
    };
    for pair in pairs {
        if let [Some(first), Some(second)] = pair.map(|game| half_points(game, dev)) {
            results.add_pair([first, second]);
        }
    }
    if results.pentanomial == [0; 5] {
        return Err(Cause::NoPairs(games.records.len()));
    }
    Ok(results)
}

impl PgnResults {
    fn add_pair(&mut self, half_points: [usize; 2]) {
        self.pentanomial[half_points[0] + half_points[1]] += 1;
        self.unpaired -= 2;
        for game in half_points {
            match game.cmp(&1) {
                Ordering::Less => self.losses += 1,
                Ordering::Equal => self.draws += 1,
                Ordering::Greater => self.wins += 1,
            }
        }
    }
}

/// `None` if the game is unfinished.
fn half_points(game: &Record, player: Player) -> Option<usize> {
    Some(match game.outcome? {
        Outcome::Drawn => 1,
        Outcome::Won(color) if color == Color::from_white(game.white == player) => 2,
        Outcome::Won(_) => 0,
    })
}
