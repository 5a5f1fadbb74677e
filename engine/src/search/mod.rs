//! Finding the best move.
//!
//! A search reads from the top down: `deepening` calls `alpha_beta`, which skips work by
//! `pruning` and ends in `quiescence`. All that belongs to one thread is in its `Searcher`; the
//! [`Table`] and the [`Signals`] are only borrowed, and safe to share.

mod alpha_beta;
mod deepening;
mod history;
mod limits;
mod ordering;
mod params;
mod pruning;
mod quiescence;
mod score;
mod searcher;
mod table;
mod time;

pub use deepening::{Report, search};
pub use limits::{Limits, Signals};
pub use score::Verdict;
pub use table::Table;
pub use time::{Budget, Clock};
