//! The coordinator: the scheduler, joined to the database, the clock and the workers' connections.

mod accounts;
mod authentication;
mod backlog;
mod blocking_pool;
mod caller_cache;
mod catalog;
mod changes;
mod commits;
mod deletion;
mod drafts;
mod export;
mod files;
mod housekeeping;
mod invitations;
mod jobs;
mod journal;
mod lag;
mod logins;
mod moderation;
mod queries;
mod repacking;
mod reports;
#[cfg(test)]
mod scenarios;
mod series;
mod series_runner;
mod state;
mod test_actions;
mod watch;
mod webhooks;
mod workers;

pub use self::drafts::{Basis, WorkDraft};
pub use self::files::DEFAULT_UPLOAD_QUOTA_MB;
pub use self::invitations::InvitationLink;
pub use self::logins::{Login, SESSION_LIFETIME};
pub(crate) use self::reports::PlayedPair;
pub use self::series::SeriesList;
pub use self::state::{Coordinator, Options};
pub(crate) use self::workers::WorkerSession;
