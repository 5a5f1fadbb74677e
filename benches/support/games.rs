//! Legal games for every opening of a small book, made before any timing starts.
//!
//! The moves are random, which compresses worse than good play. Scores, depths and times vary as
//! those of an engine at 8+0.08 do, and each game ends by the default rules of adjudication.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use elomill_arena::{
    Book, Ending, Game, Opening, Outcome, Pair, Ply, Referee, Rules, Score, Variant,
};
use elomill_proto::v1;
use fastrand::Rng;
use prost::Message;
use shakmaty::{CastlingMode, Color, EnPassantMode, Position, fen::Fen};

const OPENINGS: u64 = 1000;
const PLIES: Range<usize> = 70..191;
/// Dev's half points with White and with Black, pair after pair. It wins as much as it loses, so
/// that a test with bounds on either side of zero never ends.
const RESULTS: [[usize; 2]; 10] = [
    [1, 1],
    [2, 1],
    [0, 1],
    [2, 0],
    [1, 0],
    [1, 2],
    [1, 1],
    [2, 2],
    [0, 0],
    [2, 0],
];

/// The plies and the size of the scores that end a game.
const DRAW_PLIES: usize = 16;
const LEVEL: Range<i32> = 0..21;
const RESIGN_PLIES: usize = 6;
const DECISIVE: Range<i32> = 600..900;
/// Scores of this size end no game.
const UNDECIDED: Range<i32> = 21..600;

/// The pairs that simulated workers report for a test with this book and [`Self::SEED`].
pub struct Repertoire {
    pub book: PathBuf,
    /// Each is a `PlayedPair` that has only its games.
    pairs: Vec<Vec<u8>>,
    pub mean_plies: f64,
}

impl Repertoire {
    pub const SEED: u64 = 1;

    /// Writes its book to `folder`.
    pub fn new(folder: &Path) -> anyhow::Result<Self> {
        let (path, built_in) = (folder.join("book.epd"), Book::built_in(Variant::Standard));
        let line = |index| {
            let position = built_in.opening(Self::SEED, index)?.position();
            anyhow::Ok(Fen::from_position(&position, EnPassantMode::Legal).to_string() + "\n")
        };
        let lines: anyhow::Result<String> = (0..OPENINGS).map(line).collect();
        fs::write(&path, lines?)?;

        let book = Book::read(&path, Variant::Standard)?.book;
        let mut rng = Rng::with_seed(Self::SEED);
        let (mut pairs, mut plies) = (Vec::new(), 0);
        for index in 0..OPENINGS {
            let opening = book.opening(Self::SEED, index)?;
            let pair = legal_pair(&opening, Self::half_points(index), &mut rng);
            plies += pair.games[0].plies.len() + pair.games[1].plies.len();
            let played = v1::PlayedPair {
                pair: Some(pair.into()),
                ..Default::default()
            };
            pairs.push(played.encode_to_vec());
        }
        Ok(Self {
            book: path,
            pairs,
            mean_plies: plies as f64 / (2 * OPENINGS) as f64,
        })
    }

    pub fn encoded(&self, index: u64) -> &[u8] {
        &self.pairs[place(index, self.pairs.len())]
    }

    /// Dev's score in each game of a pair.
    pub fn half_points(index: u64) -> [usize; 2] {
        RESULTS[place(index, RESULTS.len())]
    }
}

#[expect(clippy::cast_possible_truncation, reason = "it is below `len`")]
fn place(index: u64, len: usize) -> usize {
    (index % len as u64) as usize
}

/// Tries again whenever chance ends a game early, such as by mate or repetition.
fn legal_pair(opening: &Opening, half_points: [usize; 2], rng: &mut Rng) -> Pair {
    let referee = Referee::new(Rules::default(), None);
    let outcome = |half_points, dev: Color| match half_points {
        0 => Outcome::Won(!dev),
        1 => Outcome::Drawn,
        _ => Outcome::Won(dev),
    };
    let outcomes = [
        outcome(half_points[0], Color::White),
        outcome(half_points[1], Color::Black),
    ];
    loop {
        let games = outcomes.map(|outcome| random_game(opening, outcome, rng));
        let pair = Pair { games };
        if referee.check(opening, &pair).is_ok() {
            return pair;
        }
    }
}

fn random_game(opening: &Opening, outcome: Outcome, rng: &mut Rng) -> Game {
    let (ending, leader, last_plies, last_scores) = match outcome {
        Outcome::Won(winner) => (Ending::Resignation, winner, RESIGN_PLIES, DECISIVE),
        Outcome::Drawn => (Ending::DrawAdjudication, Color::White, DRAW_PLIES, LEVEL),
    };
    let mut position = opening.position();
    let (mut plies, mut lead, mut clock_ms) = (Vec::new(), 100, 8000);
    for plies_left in (0..rng.usize(PLIES)).rev() {
        let Some(mv) = rng.choice(position.legal_moves()) else {
            break;
        };
        lead = if plies_left < last_plies {
            rng.i32(last_scores.clone())
        } else {
            (lead + rng.i32(-25..=25)).clamp(UNDECIDED.start, UNDECIDED.end - 1)
        };
        let score = if position.turn() == leader {
            lead
        } else {
            -lead
        };
        let millis = rng.u32(clock_ms / 60..clock_ms / 10);
        // One clock stands for both, so it moves by half of what a side spends and gains.
        clock_ms = clock_ms - millis / 2 + 40;
        plies.push(Ply {
            uci: mv.to_uci(CastlingMode::Standard),
            score: Some(Score::Centipawns(score)),
            depth: rng.u16(11..24),
            millis,
        });
        position.play_unchecked(mv);
    }
    Game {
        plies,
        outcome,
        ending,
        evidence: None,
    }
}
