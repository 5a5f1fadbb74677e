//! Workers whose results do not look like everyone else's.

use std::array;

use statrs::function::gamma::checked_gamma_ur;

use crate::Pentanomial;

/// The nominal chance that one look at honest workers flags any of them.
const FALSE_ALARM_RATE: f64 = 0.0005;

/// Neighbouring classes are merged until each side expects this many pairs in each.
const MIN_EXPECTED: f64 = 5.0;

/// The indices, in order, of the workers whose results differ from the pooled rest beyond chance.
///
/// Of two workers that disagree both are named, since nothing tells which one is right.
pub fn outliers(workers: &[Pentanomial]) -> Vec<usize> {
    let playing = workers.iter().filter(|counts| counts.pairs() > 0).count();
    let level = FALSE_ALARM_RATE / playing as f64;
    let mut pool: Pentanomial = workers.iter().copied().sum();

    let mut suspects: Vec<(usize, ChiSquare)> = workers
        .iter()
        .map(|&own| ChiSquare::between(own, without(pool, own)))
        .enumerate()
        .filter(|(_, test)| test.rejects_at(level))
        .collect();

    // One bad worker can skew the pool until honest ones differ from it too. So suspects are tested
    // again, worst first, and each that is flagged leaves the pool unless it has most of the pairs.
    suspects.sort_by(|(_, a), (_, b)| b.statistic.total_cmp(&a.statistic));
    let mut flagged = Vec::new();
    for (index, _) in suspects {
        let own = workers[index];
        let rest = without(pool, own);
        if rest.pairs() == 0 || ChiSquare::between(own, rest).rejects_at(level) {
            flagged.push(index);
            if own.pairs() < rest.pairs() {
                pool = rest;
            }
        }
    }
    flagged.sort_unstable();
    flagged
}

fn without(pool: Pentanomial, own: Pentanomial) -> Pentanomial {
    Pentanomial(array::from_fn(|i| pool.0[i].saturating_sub(own.0[i])))
}

/// A test of whether two samples have the same distribution.
///
/// It uses the likelihood-ratio statistic: with small counts, Pearson's raises too many alarms
/// at the tiny levels that thousands of workers call for.
struct ChiSquare {
    statistic: f64,
    classes: usize,
}

impl ChiSquare {
    fn between(own: Pentanomial, rest: Pentanomial) -> Self {
        let sizes = [own, rest].map(|counts| counts.weights().iter().sum::<f64>());
        let shares = sizes.map(|size| size / (sizes[0] + sizes[1]));
        let classes = merge_sparse(own, rest, MIN_EXPECTED / shares[0].min(shares[1]));

        let mut statistic = 0.0;
        for class in &classes {
            for (&observed, share) in class.iter().zip(shares) {
                if observed > 0.0 {
                    let expected = (class[0] + class[1]) * share;
                    statistic += 2.0 * observed * (observed / expected).ln();
                }
            }
        }
        Self {
            statistic,
            classes: classes.len(),
        }
    }

    /// Whether the chi-square tail beyond the statistic is below `level`. It is undefined, and
    /// nothing is rejected, for fewer than two classes and for identical distributions.
    fn rejects_at(&self, level: f64) -> bool {
        let freedom = self.classes as f64 - 1.0;
        checked_gamma_ur(freedom / 2.0, self.statistic / 2.0).is_ok_and(|tail| tail < level)
    }
}

/// Both sides' counts per class, with neighbours merged until each class has `min_pairs` in all.
fn merge_sparse(own: Pentanomial, rest: Pentanomial, min_pairs: f64) -> Vec<[f64; 2]> {
    let mut classes = Vec::new();
    let mut open = [0.0; 2];
    for (own, rest) in own.weights().into_iter().zip(rest.weights()) {
        open = [open[0] + own, open[1] + rest];
        if open[0] + open[1] >= min_pairs {
            classes.push(std::mem::take(&mut open));
        }
    }
    if let Some(last) = classes.last_mut() {
        *last = [last[0] + open[0], last[1] + open[1]];
    }
    classes
}
