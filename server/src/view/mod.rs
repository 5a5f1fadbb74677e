//! The lists and totals that the coordinator answers with.

mod fleet;
mod games;
mod machine;
mod page;
mod search;

pub use self::fleet::{Contributor, Fleet, Given, Playing, WorkerProfile};
pub use self::games::{GameSummary, PairFilter, PairList, PairRecord, PairSummary, PlayedGames};
pub use self::machine::{MachineReport, MachineTest};
pub use self::page::Page;
pub(crate) use self::page::PageNumber;
pub use self::search::{Facets, TestFilter};
