//! Counting results.

use elomill_arena::{Ending, Outcome, Pair};
use elomill_proto::{Invalid, v1};
use elomill_stats::{Pentanomial, Rate};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A game's result for dev, whose number is the half points that it earns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub enum Points {
    /// Dev lost.
    Loss = 0,
    /// Neither won.
    Draw = 1,
    /// Dev won.
    Win = 2,
}

/// All that the statistics need of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameScore {
    /// Its result.
    pub points: Points,
    /// Why it ended.
    pub ending: Ending,
}

/// All that the statistics need of a pair: dev's game with White, then with Black.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PairScore(pub [GameScore; 2]);

impl PairScore {
    /// Leaves out the moves.
    pub fn of(pair: &Pair) -> Self {
        Self(pair.with_dev_color().map(|(game, dev)| GameScore {
            points: match game.outcome {
                Outcome::Drawn => Points::Draw,
                Outcome::Won(winner) if winner == dev => Points::Win,
                Outcome::Won(_) => Points::Loss,
            },
            ending: game.ending,
        }))
    }

    /// The games that dev won, less those that it lost.
    pub fn net_wins(self) -> i8 {
        self.0.iter().map(|game| game.points as i8 - 1).sum()
    }

    /// Whether an engine failed in either game.
    pub fn has_fault(self) -> bool {
        self.0.iter().any(|game| game.ending.is_fault())
    }
}

/// The sum of some pairs, from dev's side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tally {
    /// Games won.
    pub wins: u64,
    /// Games drawn.
    pub draws: u64,
    /// Games lost.
    pub losses: u64,
    /// Pairs by score.
    pub pentanomial: Pentanomial,
    /// Games in which either engine ran out of time.
    pub time_losses: u64,
    /// Games in which either engine's process ended.
    pub crashes: u64,
    /// Games in which either engine stopped answering.
    pub stalls: u64,
    /// Games in which either engine made an illegal move.
    pub illegal_moves: u64,
}

impl Tally {
    /// The number of pairs.
    pub fn pairs(&self) -> u64 {
        self.pentanomial.pairs()
    }

    /// The number of games.
    pub fn games(&self) -> u64 {
        // An imported test may have games that were not counted in pairs.
        let single = self
            .wins
            .saturating_add(self.draws)
            .saturating_add(self.losses);
        self.pairs().saturating_mul(2).max(single)
    }

    /// The games in which an engine failed, by the way in which it did.
    fn faults_by_kind(&self) -> [(Ending, u64); 4] {
        [
            (Ending::TimeLoss, self.time_losses),
            (Ending::Crash, self.crashes),
            (Ending::Stall, self.stalls),
            (Ending::IllegalMove, self.illegal_moves),
        ]
    }

    /// The games in which an engine failed.
    pub fn faults(&self) -> u64 {
        self.faults_by_kind().iter().map(|(_, games)| games).sum()
    }

    /// The faults in words, such as `time loss: 3, crash: 1`.
    pub fn describe_faults(&self) -> String {
        let seen = self
            .faults_by_kind()
            .into_iter()
            .filter(|&(_, games)| games > 0);
        let parts: Vec<_> = seen
            .map(|(ending, games)| format!("{ending}: {games}"))
            .collect();
        parts.join(", ")
    }

    #[doc(hidden)]
    pub fn fault_rate(&self) -> Rate {
        Rate {
            events: self.faults(),
            trials: self.games(),
        }
    }

    #[doc(hidden)]
    pub fn record(&mut self, PairScore(games): PairScore) {
        self.pentanomial
            .record(games.iter().map(|game| game.points as usize).sum());
        for game in games {
            match game.points {
                Points::Loss => self.losses += 1,
                Points::Draw => self.draws += 1,
                Points::Win => self.wins += 1,
            }
            match game.ending {
                Ending::TimeLoss => self.time_losses += 1,
                Ending::Crash => self.crashes += 1,
                Ending::Stall => self.stalls += 1,
                Ending::IllegalMove => self.illegal_moves += 1,
                _ => {}
            }
        }
    }
}

pub(crate) fn pentanomial(counts: Vec<u64>) -> Result<Pentanomial, Invalid> {
    counts
        .try_into()
        .map(Pentanomial)
        .map_err(|_| Invalid::new("pentanomial", "it needs 5 counts"))
}

impl TryFrom<v1::Tally> for Tally {
    type Error = Invalid;

    fn try_from(tally: v1::Tally) -> Result<Self, Invalid> {
        Ok(Self {
            wins: tally.wins,
            draws: tally.draws,
            losses: tally.losses,
            pentanomial: pentanomial(tally.pentanomial)?,
            time_losses: tally.time_losses,
            crashes: tally.crashes,
            stalls: tally.stalls,
            illegal_moves: tally.illegal_moves,
        })
    }
}

impl From<Tally> for v1::Tally {
    fn from(tally: Tally) -> Self {
        Self {
            wins: tally.wins,
            draws: tally.draws,
            losses: tally.losses,
            pentanomial: tally.pentanomial.0.to_vec(),
            time_losses: tally.time_losses,
            crashes: tally.crashes,
            stalls: tally.stalls,
            illegal_moves: tally.illegal_moves,
        }
    }
}
