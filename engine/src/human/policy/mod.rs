//! A network that predicts the move that a person plays. `view` describes a position, and `design`
//! turns that into a graph.

mod design;
mod view;

use std::{
    path::Path,
    sync::{Arc, LazyLock},
};

use super::{graph::softmax, weights::Weights};
use crate::{
    chess::{Game, Move},
    eval::nnue::read_bytes,
};
pub use design::{graph, row_count};
pub use view::HISTORY;

pub struct Policy(pub Weights);

impl Policy {
    /// The policy that is embedded in the binary, which is read when it is first needed.
    ///
    /// # Panics
    ///
    /// If the design was changed, and `default.policy` has not been trained for it.
    pub fn built_in() -> Arc<Self> {
        static READ: LazyLock<Arc<Policy>> = LazyLock::new(|| {
            let read = Weights::from_bytes(include_bytes!("../../../default.policy"), row_count());
            Arc::new(Policy(read.expect("default.policy fits the design")))
        });
        Arc::clone(&READ)
    }

    /// Checks and reads a file.
    pub fn read(path: &Path) -> Result<Arc<Self>, String> {
        let bytes = read_bytes(path).map_err(|error| error.to_string())?;
        Ok(Arc::new(Self(Weights::from_bytes(&bytes, row_count())?)))
    }

    /// Each legal move with the chance that a person plays it, the likeliest first.
    pub fn predict(&self, game: &Game) -> Vec<(Move, f32)> {
        let moves = game.position().legal_moves();
        if moves.len() < 2 {
            return moves.iter().map(|&mv| (mv, 1.0)).collect();
        }
        let graph = graph(game, &moves);
        let chances = softmax(graph.logits(&graph.evaluate(&self.0.rows)));
        let mut predicted: Vec<_> = moves.iter().copied().zip(chances).collect();
        predicted.sort_by(|a, b| b.1.total_cmp(&a.1));
        predicted
    }
}
