//! Everything about playing chess between two engines: limits, opening books, the referee, PGN
//! and UCI processes.

mod book;
mod casual;
mod compat;
mod config;
mod confinement;
mod input;
mod legal_move;
mod limit;
mod opening;
mod os;
mod packing;
mod pgn;
mod problem;
mod record;
mod referee;
mod rule_notation;
mod rules;
mod runner;
mod samples;
mod suggest;
mod text;
mod threads;
mod timer;
mod uci;

pub use book::{
    Book, BookCheck, BookError, BookReport, Dropped, GenerateError, RandomizeError, stable_hash,
};
pub use compat::*;
pub use config::{EngineOption, OptionOrigin};
pub use confinement::{Confinement, Enclosure};
pub use input::InputError;
pub use limit::{Clock, Limit, LimitError};
pub use opening::{IllegalOpening, Opening, Variant};
pub use os::{ProcessGroup, pin_current_thread};
pub use pgn::{PgnError, PgnResults, PgnTags};
pub use problem::Problem;
pub use record::{Ending, Evidence, Game, Outcome, Pair, Ply, Score, Side, Sides};
pub use referee::{Flaw, InvalidGame, Referee, TablebaseError, Tablebases};
pub use rule_notation::RuleError;
pub use rules::{DrawRule, ResignRule, Rules, Timeouts};
pub use runner::PlayError;
pub use samples::{Sample, SampleFilter};
pub use suggest::closest;
pub use text::decode_text;
pub use uci::{Engine, Finding, Grade, SearchError, StartError};

// Internal to Elomill, and so free to change.
#[doc(hidden)]
pub use {
    book::{BookEntries, BookGenerator, BookOrder},
    casual::{CasualGame, Opponent},
    config::EngineCommand,
    input::unpacked_text,
    os::{
        OutputFile, Pipes, Topology, confine_current_thread, create_private_folder,
        pin_current_thread_to, set_batch_scheduling, sync, text_of_lock,
    },
    packing::{PackedPair, PairPacker},
    pgn::{PgnContent, PgnField, PgnMatch},
    rules::{Adjudication, Resign, TablebaseOutcomes},
    runner::{MatchConfig, Runner},
    suggest::fold,
    text::decode as decode_line,
    threads::in_parallel,
    uci::{
        Declaration, DirectEngine, EngineLog, Fault, OptionKind, OutputLine, PositionCommand,
        PvFlaw, SearchReport, Stream, check_conformance, plies_to_mate, with_rook_files,
    },
};

#[cfg(windows)]
#[doc(hidden)]
pub use os::limit_process_groups;
#[cfg(unix)]
#[doc(hidden)]
pub use os::{retry_while_busy, signals};
