//! Which test gets a worker next.

use std::collections::HashMap;
use std::num::NonZeroU32;

use elomill_proto::TestId;

/// The part of the recent use by which a test must lag before a worker leaves one that it has
/// built in order to build it.
const BUILD_HANDICAP: f64 = 0.1;

/// A test that the worker could play.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate<'a> {
    pub id: TestId,
    pub author: &'a str,
    pub priority: i32,
    pub weight: NonZeroU32,
    /// The core-seconds that it was given lately.
    pub usage: f64,
    /// The same for all of its author's tests, ended or not.
    pub author_usage: f64,
    /// The worker would have to build it, though others already have.
    pub needs_another_build: bool,
    /// The worker has had only a part of its batch. It stays, since a change of test restarts its
    /// engines and can leave cores idle.
    pub has_pairs_due: bool,
}

/// The demand for workers of one test, or of all the tests of an author.
#[derive(Clone, Copy)]
struct Demand {
    oldest: TestId,
    weight: NonZeroU32,
    usage: f64,
    needs_another_build: bool,
}

impl Demand {
    fn of(test: &Candidate) -> Self {
        Self {
            oldest: test.id,
            weight: test.weight,
            usage: test.usage,
            needs_another_build: test.needs_another_build,
        }
    }

    /// An author weighs as much as their heaviest test, so more tests earn no more cores.
    fn merge(self, other: Self) -> Self {
        Self {
            oldest: self.oldest.min(other.oldest),
            weight: self.weight.max(other.weight),
            usage: self.usage,
            needs_another_build: self.needs_another_build && other.needs_another_build,
        }
    }
}

/// Takes the highest priority; within it, the author who has had least for their weight; and of
/// that author's tests, the one that has had least for its weight.
pub(super) fn choose(candidates: &[Candidate]) -> Option<TestId> {
    let priority = candidates.iter().map(|test| test.priority).max()?;
    let urgent = || candidates.iter().filter(|test| test.priority == priority);
    if let Some(test) = urgent().find(|test| test.has_pairs_due) {
        return Some(test.id);
    }

    let mut authors: HashMap<&str, Demand> = HashMap::new();
    for test in urgent() {
        let demand = Demand {
            usage: test.author_usage,
            ..Demand::of(test)
        };
        authors
            .entry(test.author)
            .and_modify(|sum| *sum = sum.merge(demand))
            .or_insert(demand);
    }
    let author = least_served(&authors.into_iter().collect::<Vec<_>>())?;
    let own = urgent().filter(|test| test.author == author);
    least_served(
        &own.map(|test| (test.id, Demand::of(test)))
            .collect::<Vec<_>>(),
    )
}

fn least_served<K: Copy>(demands: &[(K, Demand)]) -> Option<K> {
    let served = |demand: &Demand| demand.usage / f64::from(demand.weight.get());
    let most = demands
        .iter()
        .map(|(_, demand)| served(demand))
        .fold(0.0, f64::max);
    let handicap = |demand: &Demand| {
        if demand.needs_another_build {
            BUILD_HANDICAP * most
        } else {
            0.0
        }
    };
    let rank = |demand: &Demand| served(demand) + handicap(demand);
    let least = demands
        .iter()
        .min_by(|(_, a), (_, b)| rank(a).total_cmp(&rank(b)).then(a.oldest.cmp(&b.oldest)));
    least.map(|&(key, _)| key)
}
