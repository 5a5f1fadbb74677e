//! Everything about playing chess between two engines: limits, opening books, the referee, PGN
//! and UCI processes.

mod book;
mod config;
mod input;
mod limit;
mod opening;
mod pgn;
mod problem;
mod record;
mod rule_notation;
mod rules;
mod suggest;
mod text;

pub use book::{Book, BookCheck, BookError, BookReport, Dropped};
pub use config::{EngineConfig, EngineOption, OptionOrigin};
pub use input::InputError;
pub use limit::{Clock, Limit, LimitError};
pub use opening::{IllegalOpening, Opening, Variant};
pub use problem::Problem;
pub use record::{Ending, Evidence, Game, Outcome, Pair, Ply, Score, Side, Sides};
pub use rule_notation::RuleError;
pub use rules::{DrawRule, ResignRule, Rules, Timeouts};
pub use suggest::closest;
pub use text::decode_text;
