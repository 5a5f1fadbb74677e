//! Finding the best move.
//!
//! A search reads from the top down. `threads` starts a `Searcher` on each thread, and `deepening`
//! has it call `alpha_beta` ever deeper. That skips work by `pruning`, takes its moves from
//! `ordering`, gives each its depth by `depths`, and ends in `quiescence`.

mod alpha_beta;
mod correction;
mod deepening;
mod depths;
mod features;
mod history;
mod history_tables;
mod limits;
mod ordering;
mod params;
mod pruning;
mod quiescence;
mod score;
mod searcher;
mod table;
mod threads;
mod time;

pub use deepening::Report;
pub(crate) use features::Feature;
pub use limits::{Limits, Signals};
pub use params::{Params, TUNABLES, Tunable};
pub use score::Verdict;
pub use table::Table;
pub use threads::{STACK_BYTES, Search};
pub use time::{Budget, Clock};
