//! A tune's trials and values, by either method.

use elomill_arena::stable_hash;
use elomill_proto::v1::assignment::Trial;
use elomill_stats::tuning::{Genetic, Spsa, TrialResult, Tunable};

use super::{Method, TuneFindings};
use crate::FrozenSpec;

/// It follows from the test's seed and the results in their order of arrival.
#[derive(Clone, Debug)]
pub struct Tuner {
    tunables: Vec<Tunable>,
    seed: u64,
    search: Search,
}

#[derive(Clone, Debug)]
enum Search {
    Spsa(Spsa),
    Genetic(Genetic),
}

impl Tuner {
    /// None unless the test is a tune that has its parameters.
    pub fn new(spec: &FrozenSpec) -> Option<Self> {
        let tunables = Some(spec.frozen.tunables(&spec.goal)).filter(|it| !it.is_empty())?;
        let (all, iterations, seed) = (tunables.clone(), spec.goal.max_pairs()?, spec.setup.seed);
        let search = match spec.frozen.method() {
            Method::Spsa(schedule) => Search::Spsa(Spsa::new(all, iterations, schedule)),
            Method::Genetic(size) => {
                Search::Genetic(Genetic::new(all, iterations, size, &mut random(seed, 0)))
            }
        };
        Some(Self {
            tunables,
            seed,
            search,
        })
    }

    /// In the order of the parameters.
    pub fn values(&self) -> &[f64] {
        match &self.search {
            Search::Spsa(tune) => &tune.values,
            Search::Genetic(tune) => &tune.values,
        }
    }

    /// The end of the indices that can be played before more results have come.
    pub fn index_limit(&self) -> u64 {
        match &self.search {
            Search::Spsa(tune) => tune.index_limit(),
            Search::Genetic(tune) => tune.index_limit(),
        }
    }

    /// The values with which each side plays a pair below that limit.
    pub fn trial(&self, index: u64) -> Trial {
        let values = match &self.search {
            Search::Spsa(tune) => tune.trial(index, bits(self.seed, index)),
            Search::Genetic(tune) => tune.trial(index),
        };
        let texts = self.tunables.iter().zip(values);
        let texts = texts.map(|(tunable, [dev, base])| (tunable.text(dev), tunable.text(base)));
        let (dev, base) = texts.unzip();
        Trial { dev, base }
    }

    /// Takes in a result.
    pub fn count(&mut self, result: TrialResult) {
        match &mut self.search {
            Search::Spsa(tune) => tune.count(result, bits(self.seed, result.index)),
            Search::Genetic(tune) => {
                let next = tune.generations.len() as u64 + 1;
                tune.count(result, &mut random(self.seed, next));
            }
        }
    }

    /// What it has learned besides its values.
    pub fn findings(&self) -> TuneFindings {
        let mut findings = TuneFindings::default();
        match &self.search {
            Search::Spsa(tune) => findings.influences = tune.influences(),
            Search::Genetic(tune) => findings.generations.clone_from(&tune.generations),
        }
        (findings.influences).sort_by(|a, b| b.gain_elo.total_cmp(&a.gain_elo));
        findings
    }
}

/// The random bits of the pair or the generation with this number.
fn bits(seed: u64, number: u64) -> impl Iterator<Item = u64> + Clone {
    let own_seed = stable_hash(seed, number);
    (0..).map(move |place| stable_hash(own_seed, place))
}

fn random(seed: u64, number: u64) -> impl FnMut() -> u64 {
    let mut bits = bits(seed, number);
    move || bits.next().unwrap_or_default()
}
