//! The Elo of a line of commits, from matches against a reference and from the SPRTs that passed
//! between them. Internal to Elomill.
//!
//! It is a weighted least-squares fit. An SPRT is only here because it passed, so its Elo is too
//! high on average, and along a line those excesses add up. The fit therefore has one more unknown:
//! their mean, in standard errors. The matches against the reference measure it.

use crate::estimate::Z_95;
use crate::ratings::inverse;

/// What is assumed of that excess beforehand. It is 0 for large gains, and about 2.3 for patches
/// that passed by luck alone.
const EXCESS: f64 = 1.0;
const EXCESS_DEVIATION: f64 = 1.0;

/// An Elo with its error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measured {
    /// The estimate.
    pub elo: f64,
    /// Half the width of its 95% interval.
    pub error95: f64,
}

/// The result of one commit against another.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// Its place among the commits.
    pub dev: usize,
    /// None for the reference.
    pub base: Option<usize>,
    /// Its error is above zero.
    pub result: Measured,
    /// Whether it is an SPRT that passed.
    pub is_pass: bool,
}

/// The Elo above the reference of each of so many commits, if comparisons lead from it to that.
pub fn fit_timeline(commits: usize, comparisons: &[Comparison]) -> Vec<Option<Measured>> {
    let mut is_rated = vec![false; commits];
    let is_anchored = |it: &Comparison, is_rated: &[bool]| {
        is_rated[it.dev] || it.base.is_none_or(|base| is_rated[base])
    };
    let mut rest: Vec<_> = comparisons.iter().collect();
    let mut used = Vec::new();
    while let Some(place) = rest.iter().position(|it| is_anchored(it, &is_rated)) {
        let comparison = rest.swap_remove(place);
        ends(comparison).for_each(|commit| is_rated[commit] = true);
        used.push(comparison);
    }
    // The time grows with the cube of the unknowns, so a commit with just its own match is kept out.
    let mut degrees = vec![0; commits];
    used.iter()
        .flat_map(|it| ends(it))
        .for_each(|it| degrees[it] += 1);
    let is_alone = |it: &&Comparison| it.base.is_none() && !it.is_pass && degrees[it.dev] == 1;
    let (alone, joint): (Vec<&Comparison>, Vec<_>) = used.into_iter().partition(is_alone);

    let mut ratings = vec![None; commits];
    for comparison in alone {
        ratings[comparison.dev] = Some(comparison.result);
    }
    let unknowns = (0..commits).filter(|&it| is_rated[it] && ratings[it].is_none());
    let unknowns: Vec<_> = unknowns.collect();
    for (&commit, rating) in unknowns.iter().zip(solve(&unknowns, &joint)) {
        ratings[commit] = Some(rating);
    }
    ratings
}

fn ends(comparison: &Comparison) -> impl Iterator<Item = usize> + use<> {
    [comparison.dev].into_iter().chain(comparison.base)
}

/// The ratings of `commits`, which are sorted, and then the excess.
fn solve(commits: &[usize], comparisons: &[&Comparison]) -> Vec<Measured> {
    let (column, excess) = (|it| commits.partition_point(|&own| own < it), commits.len());
    // Each is its unknowns with their factors, and what their sum was seen to be, all in standard errors.
    let equations = comparisons.iter().map(|it| {
        let error = it.result.error95 / Z_95;
        let ratings = ends(it).map(column).zip([1.0 / error, -1.0 / error]);
        let terms: Vec<_> = ratings.chain(it.is_pass.then_some((excess, 1.0))).collect();
        (terms, it.result.elo / error)
    });
    let prior = (
        vec![(excess, 1.0 / EXCESS_DEVIATION)],
        EXCESS / EXCESS_DEVIATION,
    );
    let equations: Vec<_> = equations.chain([prior]).collect();

    let mut information = vec![vec![0.0; excess + 1]; excess + 1];
    let mut sums = vec![0.0; excess + 1];
    for (terms, seen) in &equations {
        for &(row, factor) in terms {
            sums[row] += factor * seen;
            for &(column, other) in terms {
                information[row][column] += factor * other;
            }
        }
    }
    let covariance = inverse(information);
    let dot = |row: &Vec<f64>| row.iter().zip(&sums).map(|(a, b)| a * b).sum();
    let fitted: Vec<f64> = covariance.iter().map(dot).collect();

    // Elo does not always add up. Where the results disagree by more than chance, all errors grow.
    let misfit = |(terms, seen): &(Vec<(usize, f64)>, f64)| {
        (terms
            .iter()
            .map(|&(it, factor)| factor * fitted[it])
            .sum::<f64>()
            - seen)
            .powi(2)
    };
    let freedom = (equations.len() - fitted.len()).max(1) as f64;
    let scatter = (equations.iter().map(misfit).sum::<f64>() / freedom).max(1.0);
    let rating = |(place, &elo): (usize, &f64)| Measured {
        elo,
        error95: Z_95 * (scatter * covariance[place][place]).sqrt(),
    };
    fitted.iter().enumerate().map(rating).collect()
}
