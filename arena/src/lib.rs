//! Everything about playing chess between two engines: limits, opening books, the referee, PGN
//! and UCI processes.

mod limit;
mod opening;
mod record;
mod rules;

pub use limit::{Clock, Limit};
pub use opening::{IllegalOpening, Opening, Variant};
pub use record::{Ending, Evidence, Game, Outcome, Pair, Ply, Score, Side, Sides};
pub use rules::{DrawRule, ResignRule, Rules, Timeouts};
