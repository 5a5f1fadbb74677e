//! One engine's results, and the ratings that fastchess derives from them.

use std::f64::consts::LN_10;
use std::ops::Add;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

/// The fields are those of a saved file.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[expect(non_snake_case)]
pub struct Tally {
    pub wins: u32,
    pub losses: u32,
    pub draws: u32,
    penta_WW: u32,
    penta_WD: u32,
    pub penta_WL: u32,
    pub penta_DD: u32,
    penta_LD: u32,
    penta_LL: u32,
}

/// Unlike Elomill's own estimates, these are infinite or not a number where the games are too few.
pub struct Rating {
    pub elo: f64,
    pub elo_error: f64,
    pub nelo: f64,
    pub nelo_error: f64,
    /// In percent.
    pub los: f64,
    pub draw_ratio: f64,
}

impl Tally {
    /// One game or a pair, by the half-points of each game.
    pub fn of(games: &[u8]) -> Self {
        let count = |points| games.iter().map(|&game| u32::from(game == points)).sum();
        let (wins, draws, losses) = (count(2), count(1), count(0));
        let is = |pair| u32::from((wins, draws, losses) == pair);
        Self {
            wins,
            losses,
            draws,
            penta_WW: is((2, 0, 0)),
            penta_WD: is((1, 1, 0)),
            penta_WL: is((1, 0, 1)),
            penta_DD: is((0, 2, 0)),
            penta_LD: is((0, 1, 1)),
            penta_LL: is((0, 0, 2)),
        }
    }

    /// The opponent's results.
    pub fn reversed(self) -> Self {
        Self {
            wins: self.losses,
            losses: self.wins,
            penta_WW: self.penta_LL,
            penta_WD: self.penta_LD,
            penta_LD: self.penta_WD,
            penta_LL: self.penta_WW,
            ..self
        }
    }

    /// The pairs, or the games, that scored 0, ¼, ½, ¾ and all of their points.
    pub fn counts(self, in_pairs: bool) -> [u64; 5] {
        let level = self.penta_WL.saturating_add(self.penta_DD);
        let pairs = [
            self.penta_LL,
            self.penta_LD,
            level,
            self.penta_WD,
            self.penta_WW,
        ];
        let games = [self.losses, 0, self.draws, 0, self.wins];
        if in_pairs { pairs } else { games }.map(u64::from)
    }

    pub fn games(self) -> u64 {
        self.counts(false).iter().sum()
    }

    pub fn points(self) -> f64 {
        f64::from(self.wins) + f64::from(self.draws) / 2.0
    }

    pub fn score(self) -> f64 {
        self.points() / self.games() as f64
    }

    pub fn rating(self, in_pairs: bool) -> Rating {
        let counts = self.counts(in_pairs).map(|count| count as f64);
        let total: f64 = counts.iter().sum();
        let average = |figure: &dyn Fn(f64) -> f64| {
            let terms = (0..)
                .zip(counts)
                .map(|(quarters, count)| count * figure(f64::from(quarters) / 4.0));
            terms.sum::<f64>() / total
        };
        let score = average(&|score| score);
        let variance = average(&|other| (other - score).powi(2));
        let standard_error = (variance / total).sqrt();
        let margin = Normal::standard().inverse_cdf(0.975) * standard_error;
        let elo = |score: f64| -400.0 * (1.0 / score - 1.0).log10();
        let nelo_per_score = 800.0 / LN_10 / (variance * if in_pairs { 2.0 } else { 1.0 }).sqrt();
        Rating {
            elo: elo(score),
            elo_error: (elo(score + margin) - elo(score - margin)) / 2.0,
            nelo: (score - 0.5) * nelo_per_score,
            nelo_error: margin * nelo_per_score,
            los: 100.0 * Normal::standard().cdf((score - 0.5) / standard_error),
            draw_ratio: 100.0 * counts[2] / total,
        }
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = |field: fn(Self) -> u32| field(self).saturating_add(field(other));
        Self {
            wins: sum(|it| it.wins),
            losses: sum(|it| it.losses),
            draws: sum(|it| it.draws),
            penta_WW: sum(|it| it.penta_WW),
            penta_WD: sum(|it| it.penta_WD),
            penta_WL: sum(|it| it.penta_WL),
            penta_DD: sum(|it| it.penta_DD),
            penta_LD: sum(|it| it.penta_LD),
            penta_LL: sum(|it| it.penta_LL),
        }
    }
}
