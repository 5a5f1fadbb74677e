//! A population of settings that plays a tournament in each generation, and breeds from its best.

use std::f64::consts::TAU;
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::{TrialResult, Tunable};

const MAX_GENERATIONS: u64 = 100;
/// One in so many individuals becomes a parent.
const SELECTION: usize = 4;
/// The most that a parameter's chance to mutate can be. Otherwise it is one parameter a child.
const MAX_MUTATION_RATE: f64 = 0.25;

/// A generation whose tournament is over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Generation {
    /// The pairs that the tune had played by its end.
    pub pairs: u64,
    /// The winner's share of the points.
    pub score: f64,
    /// The winner's values, in the order of the parameters.
    pub winner: Vec<String>,
}

/// A genetic tune. Wherever it takes `random`, that gives 64 random bits at each call.
#[derive(Clone, Debug)]
pub struct Genetic {
    tunables: Vec<Tunable>,
    iterations: u64,
    generation_pairs: u64,
    population: Vec<Individual>,
    seen: u64,
    counted: u64,
    pub generations: Vec<Generation>,
    /// Of the latest parents: each number's mean, and each choice's most common value.
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, Default)]
struct Individual {
    values: Vec<f64>,
    net_wins: i64,
    pairs: u64,
}

impl Individual {
    fn score(&self) -> f64 {
        0.5 + self.net_wins as f64 / (4 * self.pairs.max(1)) as f64
    }
}

impl Genetic {
    /// `size` is even, and at least 2.
    pub fn new(
        tunables: Vec<Tunable>,
        iterations: NonZeroU64,
        size: usize,
        random: &mut impl FnMut() -> u64,
    ) -> Self {
        // Each individual should play at least 8 pairs in a generation.
        let most = (iterations.get() / (4 * size as u64)).min(MAX_GENERATIONS);
        let generations = (iterations.get().isqrt() / 4).min(most).max(1);
        let mut tune = Self {
            values: tunables.iter().map(|it| it.parameter.start).collect(),
            tunables,
            iterations: iterations.get(),
            generation_pairs: iterations.get().div_ceil(generations),
            population: Vec::new(),
            seen: 0,
            counted: 0,
            generations: Vec::new(),
        };
        let start = [&tune.values; 2];
        tune.population = (0..size).map(|_| tune.child(start, 0.5, random)).collect();
        tune
    }

    /// The end of the present generation's indices. The last one also has those that make up for
    /// excluded pairs.
    pub fn index_limit(&self) -> u64 {
        let end = (self.generations.len() as u64 + 1) * self.generation_pairs;
        if end < self.iterations { end } else { u64::MAX }
    }

    /// Dev's and base's value of each parameter in a pair of the present generation.
    pub fn trial(&self, index: u64) -> Vec<[f64; 2]> {
        let [dev, base] = self.players(index).map(|it| &self.population[it].values);
        dev.iter().zip(base).map(|(&a, &b)| [a, b]).collect()
    }

    pub fn count(&mut self, result: TrialResult, random: &mut impl FnMut() -> u64) {
        let end = self.index_limit();
        self.seen += 1;
        self.counted += u64::from(!result.is_excluded);
        if result.is_excluded && end == u64::MAX {
            return;
        }
        for (player, sign) in self.players(result.index).into_iter().zip([1, -1]) {
            self.population[player].net_wins += sign * i64::from(result.net_wins);
            self.population[player].pairs += 1;
        }
        if self.seen == end || self.counted == self.iterations {
            self.breed(random);
        }
    }

    /// A round robin by the circle method: the last player stays, and the others move round it.
    fn players(&self, index: u64) -> [usize; 2] {
        let size = self.population.len() as u64;
        let (round, board, moving) = (index / (size / 2), index % (size / 2), size - 1);
        let opponent = match board {
            0 => moving,
            _ => (round + moving - board) % moving,
        };
        [(round + board) % moving, opponent].map(|it| it.try_into().unwrap_or_default())
    }

    fn breed(&mut self, random: &mut impl FnMut() -> u64) {
        let mut ranked = std::mem::take(&mut self.population);
        ranked.sort_by(|a, b| b.score().total_cmp(&a.score()));
        let parents = &ranked[..(ranked.len() / SELECTION).max(2)];
        let winner = self.tunables.iter().zip(&ranked[0].values);
        self.generations.push(Generation {
            pairs: self.seen,
            score: ranked[0].score(),
            winner: winner.map(|(it, &value)| it.text(value)).collect(),
        });
        for (place, (tunable, value)) in self.tunables.iter().zip(&mut self.values).enumerate() {
            let genes = parents.iter().map(|it| it.values[place]);
            let votes = |gene: &f64| {
                genes
                    .clone()
                    .filter(|it| it.total_cmp(gene).is_eq())
                    .count()
            };
            *value = if tunable.choices().is_empty() && !tunable.parameter.is_frozen() {
                tunable
                    .parameter
                    .clipped(genes.clone().sum::<f64>() / parents.len() as f64)
            } else {
                // The last of equals is taken, so this lets the better parents decide a tie.
                genes.clone().rev().max_by_key(votes).unwrap_or(*value)
            };
        }
        let moving = self.tunables.iter().filter(|it| !it.parameter.is_frozen());
        let rate = (1.0 / moving.count() as f64).min(MAX_MUTATION_RATE);
        let children = ranked.iter().map(|_| {
            let pair = [(); 2].map(|()| &parents[below(parents.len(), random())].values);
            self.child(pair, rate, random)
        });
        self.population = children.collect();
    }

    /// Each value comes from either parent, and then mutates with the chance `rate`.
    fn child(
        &self,
        parents: [&Vec<f64>; 2],
        rate: f64,
        random: &mut impl FnMut() -> u64,
    ) -> Individual {
        let gene = |(place, tunable): (usize, &Tunable)| {
            let (parameter, value) = (&tunable.parameter, parents[below(2, random())][place]);
            if parameter.is_frozen() || uniform(random()) >= rate {
                return value;
            }
            match tunable.choices().len() {
                0 => {
                    // A normal deviate, by the Box-Muller method.
                    let radius = (-2.0 * (1.0 - uniform(random())).ln()).sqrt();
                    let deviate = radius * (TAU * uniform(random())).cos();
                    let draw = crate::RandomDraw::from(random());
                    draw.playable(parameter, value + deviate * parameter.c_end)
                }
                choices => (value + 1.0 + below(choices - 1, random()) as f64) % choices as f64,
            }
        };
        Individual {
            values: self.tunables.iter().enumerate().map(gene).collect(),
            ..Individual::default()
        }
    }
}

fn below(bound: usize, bits: u64) -> usize {
    (bits % bound as u64).try_into().unwrap_or_default()
}

/// From 0 up to, but without, 1.
fn uniform(bits: u64) -> f64 {
    (bits >> 11) as f64 / 2_f64.powi(53)
}
