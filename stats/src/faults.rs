//! Workers on which engines crash or lose on time far more often than on the others.

use statrs::function::gamma::ln_gamma;

/// A worker with fewer faults is never judged.
const MIN_EVENTS: f64 = 5.0;

/// Up to this share of faulty games is tolerated, however healthy the peers are.
const TOLERATED_SHARE: f64 = 0.05;

/// A worker's share of faulty games must be at least this multiple of its peers'.
const MIN_FACTOR: f64 = 3.0;

/// If the peers have played fewer games than this, their rate is too uncertain to compare with.
const MIN_PEER_TRIALS: u64 = 10;

/// The level of the test; strict, because it is repeated after every fault.
const SIGNIFICANCE: f64 = 1e-5;

/// How often something happened.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Rate {
    /// The trials in which it happened. More than `trials` counts as all of them.
    pub events: u64,
    /// All trials.
    pub trials: u64,
}

impl Rate {
    fn faulty(self) -> f64 {
        self.events.min(self.trials) as f64
    }

    fn clean(self) -> f64 {
        self.trials.saturating_sub(self.events) as f64
    }

    fn share(self) -> f64 {
        self.faulty() / self.trials as f64
    }
}

/// Whether a worker's share of faulty games is both large and, given its peers', beyond chance.
pub fn exceeds_peers(own: Rate, peers: Rate) -> bool {
    peers.trials >= MIN_PEER_TRIALS
        && own.faulty() >= MIN_EVENTS
        && own.share() > TOLERATED_SHARE
        && own.share() >= MIN_FACTOR * peers.share()
        && fisher_tail(own, peers) < SIGNIFICANCE
}

/// A close upper bound on the p-value of Fisher's one-sided exact test, for `own` above `peers`.
///
/// The terms of the tail shrink ever faster, so a geometric series bounds them in constant time.
fn fisher_tail(own: Rate, peers: Rate) -> f64 {
    let ln_first_term = ln_orderings(own.faulty(), own.clean())
        + ln_orderings(peers.faulty(), peers.clean())
        - ln_orderings(own.faulty() + peers.faulty(), own.clean() + peers.clean());
    let ratio = own.clean() * peers.faulty() / ((own.faulty() + 1.0) * (peers.clean() + 1.0));
    ln_first_term.exp() / (1.0 - ratio)
}

/// The logarithm of the number of orders in which so many faulty and clean games can occur.
fn ln_orderings(faulty: f64, clean: f64) -> f64 {
    ln_gamma(faulty + clean + 1.0) - ln_gamma(faulty + 1.0) - ln_gamma(clean + 1.0)
}
