//! Elomill's coordinator: tests, scheduling, leases and storage.
//!
//! A [`Server`] runs a [`Coordinator`] on a [`DataDir`].

mod access;
mod backup;
mod board;
mod catalog;
mod caveats;
mod compat;
mod coordinator;
mod data_dir;
mod error;
mod export;
mod frozen;
mod goal;
mod grpc;
mod metrics;
mod needs;
mod os;
mod requirements;
mod series;
mod server;
mod spec;
mod state;
mod store;
pub mod submit;
mod tally;
mod tune;
mod view;
mod webhooks;

pub(crate) use access::Action;
pub use access::{
    Account, AccountChange, AuditEntry, Caller, Invitation, Invite, MIN_PASSWORD_CHARS, Readers,
    Role, Site, Slot, Token, TokenId, TokenOrder, Visitor, WebAddress, decode_role, encode_role,
};
pub use board::Policy;
pub use catalog::{Engine, NamedFile, Shelf};
pub use compat::{Plan, PlannedMember};
pub use coordinator::{
    Basis, Coordinator, DEFAULT_UPLOAD_QUOTA_MB, Draft, InvitationLink, Login, Options,
    SESSION_LIFETIME, SeriesPage,
};
pub use data_dir::{DataDir, Tenancy};
pub use error::Error;
pub use export::{Export, ExportPage, Format};
pub use frozen::{Frozen, FrozenSpec};
pub use goal::Goal;
pub(crate) use goal::MAX_PAIRS;
pub use os::raise_open_file_limit;
pub use requirements::{Requirements, Tool};
pub(crate) use series::MAX_MEMBERS;
pub use series::{Course, Duty, FrozenMember, FrozenPlan, Member, Part, Series, SeriesKind};
pub use server::{Server, Tls, listen};
pub use spec::{Origin, Spec};
pub use state::{AuditRecord, Progress, Standing, State};
pub use tally::Tally;
pub(crate) use tune::MAX_PARAMETERS;
pub use tune::{Tune, Waypoint};
pub use view::{
    Activity, Contributor, CpuSplit, Details, Event, Facets, Fault, Figures, Fleet, GameSummary,
    Given, OnlineWorker, Page, PairFilter, PairList, PairRecord, PairSummary, Participant,
    PlayedGames, Playing, Severity, Test, TestFilter, WorkerProfile,
};
pub use webhooks::{Webhook, WebhookFormat};
