//! Everything about playing chess between two engines: limits, opening books, the referee, PGN
//! and UCI processes.

mod config;
mod limit;
mod opening;
mod record;
mod rules;

pub use config::{EngineConfig, EngineOption, OptionOrigin};
pub use limit::{Clock, Limit};
pub use opening::{IllegalOpening, Opening, Variant};
pub use record::{Ending, Evidence, Game, Outcome, Pair, Ply, Score, Side, Sides};
pub use rules::{DrawRule, ResignRule, Rules, Timeouts};
