//! Elomill's coordinator: tests, scheduling, leases and storage.
//!
//! A [`Server`] runs a [`Coordinator`] on a [`DataDir`].

mod auth;
mod backup;
mod catalog;
mod checker;
mod compat;
mod coordinator;
mod data_dir;
mod error;
mod export;
mod forge;
mod grpc;
mod http;
mod import;
mod integrity;
mod local_admin;
mod metrics;
mod os;
mod scheduler;
mod server;
mod store;
mod view;
mod webhooks;

pub(crate) use auth::Action;
pub use auth::{
    Account, AuditEntry, Caller, Invitation, MIN_PASSWORD_CHARS, Readers, Role, Site, Slot, Tls,
    Token, TokenId, TokenOrder, Visitor, WebAddress, decode_role, encode_role,
};
pub use catalog::{Engine, NamedFile};
pub use compat::*;
pub use coordinator::{
    Basis, Coordinator, DEFAULT_UPLOAD_QUOTA_MB, InvitationLink, Login, Options, SESSION_LIFETIME,
    SeriesList,
};
pub use data_dir::{DataDir, DataDirLock};
pub use error::Error;
pub use export::ExportPage;
pub use os::raise_open_file_limit;
pub use scheduler::Policy;
pub use server::{Server, listen};
pub use view::{
    Contributor, Facets, Fleet, GameSummary, Given, Page, PairFilter, PairList, PairRecord,
    PairSummary, PlayedGames, Playing, WorkerProfile,
};
pub use webhooks::{Webhook, WebhookFormat};

/// New types, and the successors of the released ones of the same names. They may change in any
/// release.
#[doc(hidden)]
pub mod internal {
    pub use crate::auth::{AccountChange, Invite, NamedRole, is_local as is_local_account};
    pub use crate::catalog::{EngineChange, Preset};
    pub use crate::coordinator::WorkDraft;
    pub use crate::export::{Export, Format};
    pub use crate::forge::{ForgeChange, ForgeKind, ForgeReport};
    pub use crate::import::{ImportReport, OPENBENCH_DATABASE};
    pub use crate::view::{MachineReport, MachineTest, TestFilter};
}
