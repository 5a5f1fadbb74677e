//! Static evaluation, by the [`nnue`] network or by [`crafted`] terms.

mod cache;
pub mod crafted;
mod mop_up;
pub mod nnue;

use std::sync::Arc;

use crate::chess::Position;
use cache::Cache;
use nnue::{HiddenLayer, Network, Weights};

/// An advantage is halved by the time the fifty-move rule draws, so that the search seeks progress.
const FADING_PLIES: i32 = 200;

/// The settings of the evaluation.
#[derive(Clone)]
pub struct Evaluation {
    /// By default [`Network::built_in`], or `None` if that is invalid.
    pub network: Option<Arc<Network>>,
    /// Whether to use the network instead of the hand-crafted terms.
    pub uses_network: bool,
    /// Whether to use AVX2 where the processor has it. The scores are the same.
    pub allows_avx2: bool,
}

impl Default for Evaluation {
    fn default() -> Self {
        Self {
            network: Network::built_in().ok(),
            uses_network: true,
            allows_avx2: true,
        }
    }
}

/// One thread's use of an [`Evaluation`].
#[derive(Clone)]
pub(crate) struct Evaluator(Option<(HiddenLayer, Cache)>);

impl Evaluation {
    /// `weights` take the place of its network.
    pub(crate) fn evaluator(&self, weights: Option<Arc<Weights>>) -> Evaluator {
        let weights = weights.or_else(|| self.network.as_deref().map(Network::to_weights));
        let used = weights.filter(|_| self.uses_network);
        Evaluator(used.map(|weights| (HiddenLayer::new(weights, self.allows_avx2), Cache::new())))
    }
}

impl Evaluator {
    /// How good the position is for the side to move, in centipawns.
    #[inline]
    pub fn evaluate(&mut self, position: &Position) -> i32 {
        mop_up::score(position).unwrap_or_else(|| {
            let score = match &mut self.0 {
                Some((layer, cache)) => cache.score(position.key(), || layer.evaluate(position)),
                None => crafted::evaluate(position),
            };
            let idle_plies = i32::from(position.halfmove_clock()).min(FADING_PLIES / 2);
            score * (FADING_PLIES - idle_plies) / FADING_PLIES
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::POSITIONS;

    /// By the network, and by hand.
    fn scores(fen: &str) -> [i32; 2] {
        [true, false].map(|uses_network| {
            let evaluation = Evaluation {
                uses_network,
                ..Evaluation::default()
            };
            let mut evaluator = evaluation.evaluator(Weights::built_in().ok());
            evaluator.evaluate(&fen.parse().unwrap())
        })
    }

    /// The same position with the colours exchanged, less the rights that the evaluation ignores.
    fn mirrored(fen: &str) -> String {
        let fields: Vec<_> = fen.split(' ').collect();
        let swap_case = |c: char| {
            if c.is_uppercase() {
                c.to_ascii_lowercase()
            } else {
                c.to_ascii_uppercase()
            }
        };
        let ranks: Vec<String> = fields[0]
            .rsplit('/')
            .map(|rank| rank.chars().map(swap_case).collect())
            .collect();
        let turn = if fields[1] == "w" { "b" } else { "w" };
        format!("{} {turn} - - {} 1", ranks.join("/"), fields[4])
    }

    #[test]
    fn both_colours_are_judged_alike() {
        for fen in POSITIONS {
            assert_eq!(scores(fen), scores(&mirrored(fen)), "{fen}");
        }
    }

    #[test]
    fn the_hand_crafted_terms_favour_the_better_position() {
        for (why, better, worse) in [
            (
                "central knight",
                "4k3/p7/8/8/3N4/8/P7/4K3",
                "4k3/p7/8/8/8/8/P7/N3K3",
            ),
            (
                "passed pawn",
                "4k3/p7/8/7P/8/8/8/4K3",
                "4k3/7p/8/7P/8/8/8/4K3",
            ),
            (
                "healthy pawns",
                "4k3/ppp5/8/8/8/1P6/P7/4K3",
                "4k3/ppp5/8/8/8/P7/P7/4K3",
            ),
            (
                "sheltered king",
                "rq3rk1/5ppp/8/8/8/8/5PPP/RQ3RK1",
                "rq3rk1/5ppp/8/8/8/8/5PPP/RK3RQ1",
            ),
            (
                "pawn fork",
                "4k3/p7/2n1n3/3P4/8/8/8/4K3",
                "4k3/p7/2n1n3/8/3P4/8/8/4K3",
            ),
            (
                "a pawn can win, a bishop cannot",
                "4k3/8/8/8/8/8/4P3/4K3",
                "4k3/8/8/8/8/8/4B3/4K3",
            ),
        ] {
            let [better, worse] = [better, worse].map(|board| scores(&format!("{board} w - -")));
            assert!(better[1] > worse[1], "{why}");
        }
    }
}
