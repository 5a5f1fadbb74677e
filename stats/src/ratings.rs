//! Joint ratings of many players, from the results of those who have met. Internal to Elomill.
//!
//! The ratings are those at which each player's expected points equal its real ones. Their errors
//! come from the scatter of the results around that fit (a sandwich estimate), in which a pair of
//! games is one observation.

use std::f64::consts::LN_10;

use crate::{
    Pentanomial,
    estimate::{Z_95, error_of_equal_scores},
};

const ELO_PER_LOGIT: f64 = 400.0 / LN_10;
const MAX_ITERATIONS: usize = 100;
/// In logits. A longer step of Newton's method could overshoot.
const MAX_STEP: f64 = 2.0;
const TOLERANCE: f64 = 1e-9;

type Matrix = Vec<Vec<f64>>;

/// The games between two players, from the side of the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encounter {
    /// Their indices, which differ.
    pub players: [usize; 2],
    /// The games that were played in pairs.
    pub pairs: Pentanomial,
    /// The losses, draws and wins among the others.
    pub single_games: [u64; 3],
}

/// The ratings of a field.
#[derive(Clone, Debug, PartialEq)]
pub struct Ratings {
    /// Each player's Elo above the mean of those who are rated. Only the largest group that games
    /// link is rated.
    pub elo: Vec<Option<f64>>,
    /// Half the width of each one's 95% interval, if the results scatter.
    pub error95: Vec<Option<f64>>,
    /// The winners and losers between whom the results allow any gap, however large. Each of these
    /// encounters was fitted as if it had one more game, a draw.
    pub sweeps: Vec<[usize; 2]>,
}

impl Encounter {
    /// Their number.
    pub fn games(&self) -> u64 {
        let singles = self.single_games.into_iter();
        singles.fold(self.pairs.pairs().saturating_mul(2), u64::saturating_add)
    }

    /// The first player's points.
    pub fn points(&self) -> f64 {
        self.outcomes()
            .map(|(count, _, points)| count * points)
            .sum()
    }

    /// Each kind of observation: how often it was made, its games and its points.
    fn outcomes(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        let kind = |games| {
            move |(half_points, count): (u8, u64)| {
                (count as f64, games, f64::from(half_points) / 2.0)
            }
        };
        let singles = (0..).zip(self.single_games).map(kind(1.0));
        (0..).zip(self.pairs.0).map(kind(2.0)).chain(singles)
    }

    /// The first player's expected score in a game.
    fn expected(&self, logits: &[f64]) -> f64 {
        let [first, second] = self.players.map(|player| logits[player]);
        1.0 / (1.0 + (second - first).exp())
    }

    /// How the first player's expected points grow with its rating.
    fn slope(&self, logits: &[f64]) -> f64 {
        let expected = self.expected(logits);
        self.games() as f64 * expected * (1.0 - expected)
    }
}

impl Ratings {
    /// Fits the ratings of so many `players`. The time grows with the cube of their number.
    pub fn fit(players: usize, encounters: &[Encounter]) -> Self {
        let played = || encounters.iter().filter(|it| it.games() > 0);
        let linked = reachable(
            players,
            played().flat_map(|it| [it.players, flipped(it.players)]),
        );
        let groups = linked
            .iter()
            .map(|row| (0..players).filter(|&it| row[it]).collect());
        let group: Vec<usize> = groups.rev().max_by_key(Vec::len).unwrap_or_default();
        let mut ratings = Self {
            elo: vec![None; players],
            error95: vec![None; players],
            sweeps: Vec::new(),
        };
        if group.len() < 2 {
            return ratings;
        }

        let place = |player| group.binary_search(&player).ok();
        let within = |it: &Encounter| {
            let players = [place(it.players[0])?, place(it.players[1])?];
            Some(Encounter { players, ..*it })
        };
        let mut encounters: Vec<_> = played().filter_map(within).collect();
        let sweeps = bound_sweeps(group.len(), &mut encounters).into_iter();
        ratings.sweeps = sweeps.map(|sweep| sweep.map(|it| group[it])).collect();
        let logits = solve(group.len(), &encounters);
        let errors = standard_errors(&encounters, &logits);
        for ((&player, logit), error) in group.iter().zip(logits).zip(errors) {
            ratings.elo[player] = Some(logit * ELO_PER_LOGIT + 0.0);
            let is_known = error.is_finite() && error > TOLERANCE;
            ratings.error95[player] = is_known.then_some(Z_95 * error * ELO_PER_LOGIT);
        }
        ratings
    }
}

fn flipped([first, second]: [usize; 2]) -> [usize; 2] {
    [second, first]
}

/// Whether `edges` lead from one player to another, by Warshall's algorithm.
fn reachable(players: usize, edges: impl Iterator<Item = [usize; 2]>) -> Vec<Vec<bool>> {
    let mut reaches = vec![vec![false; players]; players];
    edges.for_each(|[from, to]| reaches[from][to] = true);
    for via in 0..players {
        let onward = reaches[via].clone();
        for row in reaches.iter_mut().filter(|row| row[via]) {
            row.iter_mut()
                .zip(&onward)
                .for_each(|(own, &further)| *own |= further);
        }
    }
    reaches
}

/// A gap is finite only if each player has scored against the other, or against someone who has,
/// and so on. Adds a draw to each encounter where that fails, and returns its winner and loser.
fn bound_sweeps(players: usize, encounters: &mut [Encounter]) -> Vec<[usize; 2]> {
    let scorers = encounters.iter().flat_map(|it| {
        let (has_scored, has_conceded) = (it.points() > 0.0, it.points() < it.games() as f64);
        [
            has_scored.then_some(it.players),
            has_conceded.then_some(flipped(it.players)),
        ]
    });
    let has_scored = reachable(players, scorers.flatten());
    let bound = |encounter: &mut Encounter| {
        let both_ways = [encounter.players, flipped(encounter.players)];
        let sweep = (both_ways.into_iter()).find(|&[winner, loser]| !has_scored[loser][winner])?;
        encounter.single_games[1] += 1;
        Some(sweep)
    };
    encounters.iter_mut().filter_map(bound).collect()
}

/// The ratings in logits, with a mean of zero, by Newton's method.
fn solve(players: usize, encounters: &[Encounter]) -> Vec<f64> {
    let mut logits = vec![0.0; players];
    for _ in 0..MAX_ITERATIONS {
        let mut surplus = vec![0.0; players];
        for it in encounters {
            let points = it.points() - it.games() as f64 * it.expected(&logits);
            surplus[it.players[0]] += points;
            surplus[it.players[1]] -= points;
        }
        let step = |row: &Vec<f64>| row.iter().zip(&surplus).map(|(a, b)| a * b).sum::<f64>();
        let steps: Vec<_> = sensitivity(encounters, &logits).iter().map(step).collect();
        let longest = steps
            .iter()
            .fold(0.0, |most: f64, step| most.max(step.abs()));
        if longest < TOLERANCE {
            break;
        }
        let damping = (MAX_STEP / longest).min(1.0);
        logits
            .iter_mut()
            .zip(steps)
            .for_each(|(logit, step)| *logit += damping * step);
    }
    logits
}

/// How each player's rating moves with each player's points, where those sum to no change.
fn sensitivity(encounters: &[Encounter], logits: &[f64]) -> Matrix {
    // The ones hold the mean at zero, without which the matrix would have no inverse.
    let mut information = vec![vec![1.0; logits.len()]; logits.len()];
    for it in encounters {
        let (slope, [first, second]) = (it.slope(logits), it.players);
        for [one, other] in [[first, second], [second, first]] {
            information[one][one] += slope;
            information[one][other] -= slope;
        }
    }
    inverse(information)
}

fn standard_errors(encounters: &[Encounter], logits: &[f64]) -> Vec<f64> {
    let counts = encounters.iter().flat_map(Encounter::outcomes);
    let observations: f64 = counts.map(|(count, ..)| count).sum();
    // The fit has taken up as much of the scatter as it has free ratings.
    let correction = observations / (observations - (logits.len() - 1) as f64);
    let scatter = |it: &Encounter| {
        let expected = it.expected(logits);
        let square =
            |(count, games, points): (f64, f64, f64)| count * (points - games * expected).powi(2);
        correction * it.outcomes().map(square).sum::<f64>()
    };
    let sensitivity = sensitivity(encounters, logits);
    let mut scatters: Vec<_> = encounters.iter().map(scatter).collect();
    // With no scatter at all the errors stay unknown, as that of a single match of equal pairs does.
    if scatters.iter().any(|&scatter| scatter > TOLERANCE) {
        for (scatter, it) in scatters.iter_mut().zip(encounters) {
            *scatter = scatter.max(least_scatter(it, logits, &sensitivity));
        }
    }
    let error = |row: &Vec<f64>| {
        let part = |(it, scatter): (&Encounter, &f64)| {
            scatter * (row[it.players[0]] - row[it.players[1]]).powi(2)
        };
        let parts = encounters.iter().zip(&scatters).map(part);
        parts.sum::<f64>().sqrt()
    };
    sensitivity.iter().map(error).collect()
}

/// The scatter that is assumed of an encounter whose observations are all equal, and else zero.
fn least_scatter(encounter: &Encounter, logits: &[f64], sensitivity: &Matrix) -> f64 {
    let mut kinds = encounter.outcomes().filter(|&(count, ..)| count > 0.0);
    let (Some((count, games, points)), None) = (kinds.next(), kinds.next()) else {
        return 0.0;
    };
    // The more the fit rests on this encounter alone, the less its residuals can show.
    let [first, second] = encounter.players;
    let gap = |row: usize| sensitivity[row][first] - sensitivity[row][second];
    let leverage = encounter.slope(logits) * (gap(first) - gap(second));
    leverage * (count * games * error_of_equal_scores(points / games - 0.5, count)).powi(2)
}

/// Gauss-Jordan elimination in place. The matrix is positive definite, so no pivot is zero.
pub(crate) fn inverse(mut matrix: Matrix) -> Matrix {
    for pivot in 0..matrix.len() {
        let mut pivot_row = std::mem::take(&mut matrix[pivot]);
        let divisor = std::mem::replace(&mut pivot_row[pivot], 1.0);
        for value in &mut pivot_row {
            *value /= divisor;
        }
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut()
                .zip(&pivot_row)
                .for_each(|(value, other)| *value -= factor * other);
        }
        matrix[pivot] = pivot_row;
    }
    matrix
}
