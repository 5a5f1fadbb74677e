//! The SQLite database. All SQL is in these modules.

mod accounts;
mod audit_log;
mod bulk;
mod catalog;
mod checkpoints;
mod codec;
mod contributors;
mod damage;
mod database;
mod events;
mod files;
mod games;
mod invitations;
mod leases;
mod maintenance;
mod moves;
mod pairs;
mod restore;
mod rights;
mod search;
mod series;
mod test_records;
mod test_rows;
mod tokens;
mod tunes;
mod uploads;
mod wal;
mod webhooks;
mod workers;
mod write;

pub(crate) use self::accounts::StoredAccount;
pub(crate) use self::database::Store;
pub(crate) use self::moves::{Notes, StoredGames, pack_games};
pub(crate) use self::test_records::Submission;
pub(crate) use self::tokens::NewToken;
pub(crate) use self::webhooks::Delivery;
