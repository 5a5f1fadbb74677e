//! Talking to engines in the Universal Chess Interface.

mod complaint;
mod conformance;
mod direct;
mod engine;
mod error;
mod lines;
mod log;
mod message;
mod options;
mod position;
mod process;
mod replay;
mod report;
mod search;
mod stray_output;
mod tail;

pub use conformance::{Finding, Grade, check_conformance};
pub use direct::DirectEngine;
pub use engine::Engine;
pub(crate) use engine::NEVER_ABORT;
pub use error::{Fault, SearchError, StartError};
pub use log::{EngineLog, Stream};
pub use options::{Declaration, Kind as OptionKind};
pub(crate) use options::{find as find_option, same_words};
pub use position::{PositionCommand, with_rook_files};
pub use report::{OutputLine, PvFlaw, SearchReport, plies_to_mate};
