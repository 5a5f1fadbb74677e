//! Talking to engines in the Universal Chess Interface.

mod complaint;
mod conformance;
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
pub use engine::Engine;
pub(crate) use engine::NEVER_ABORT;
pub(crate) use error::Fault;
pub use error::{SearchError, StartError};
pub use log::{EngineLog, Stream};
pub(crate) use position::PositionCommand;
pub use report::{OutputLine, PvFlaw, SearchReport};
