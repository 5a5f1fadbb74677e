//! Everything about playing chess between two engines: limits, opening books, the referee, PGN
//! and UCI processes.

mod book;
mod config;
mod confinement;
mod input;
mod limit;
mod opening;
mod os;
mod pgn;
mod problem;
mod record;
mod referee;
mod rule_notation;
mod rules;
mod samples;
mod suggest;
mod table;
mod text;
mod timer;
mod uci;

pub use book::{
    Book, BookCheck, BookError, BookRecipe, BookReport, Dropped, GenerateError, ScatterError,
    generate_book, stable_hash,
};
pub use config::{EngineConfig, EngineOption, OptionOrigin};
pub use confinement::{Confinement, Enclosure};
pub use input::InputError;
pub use limit::{Clock, Limit, LimitError};
pub use opening::{IllegalOpening, Opening, Variant};
#[doc(hidden)]
pub use os::{OutputFile, signals};
pub use os::{ProcessGroup, pin_current_thread};
pub use pgn::{PgnError, PgnResults, PgnTags, read_results, write_games};
pub use problem::Problem;
pub use record::{Ending, Evidence, Game, Outcome, Pair, Ply, Score, Side, Sides};
pub use referee::{Flaw, Objection, Referee, TablebaseError, Tablebases};
pub use rule_notation::RuleError;
pub use rules::{DrawRule, ResignRule, Rules, Timeouts};
pub use samples::{Sample, SampleFilter};
pub use suggest::closest;
pub use table::{Pairing, PlayError, Table};
#[doc(hidden)]
pub use text::decode as decode_line;
pub use text::decode_text;
pub use uci::{Engine, Finding, Grade, SearchError, StartError, check_engine};
