//! The record of who did what.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

/// The kinds of act that the audit log records.
#[derive(Clone, Copy, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Action {
    LogIn,
    FailLogin,
    LogOut,
    Invite,
    WithdrawInvitation,
    AcceptInvitation,
    ChangePassword,
    ResetPassword,
    ChangeAccount,
    CreateToken,
    RevokeToken,
    AddWebhook,
    RemoveWebhook,
    RegisterEngine,
    RemoveEngine,
    AddFile,
    RemoveFile,
    SubmitTest,
    ApproveTest,
    StopTest,
    ResumeTest,
    SetPriority,
    ExcludeWorker,
    RestoreWorker,
    EditTest,
    ExtendTest,
    RerunTest,
    DeleteTest,
    UndeleteTest,
    PurgeTest,
    ChangeEngine,
    BlockWorker,
    UnblockWorker,
    Import,
    ConnectForge,
    DisconnectForge,
}

/// A line of the audit log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct AuditEntry {
    /// Later entries have higher ids.
    pub id: i64,
    /// When it happened.
    pub at: Timestamp,
    /// The account that acted.
    pub actor: String,
    /// What it did, such as `log-in`. It is text, so that a client can show a later release's acts.
    pub action: String,
    /// To what, and with which settings.
    pub detail: String,
}

/// An entry on its way into the log. It is stored in the same transaction as the act itself.
#[derive(Clone, Debug)]
pub(crate) struct AuditEvent {
    pub actor: String,
    pub action: Action,
    pub detail: String,
}

impl AuditEvent {
    pub fn new(actor: &str, action: Action, detail: impl Into<String>) -> Self {
        Self {
            actor: actor.to_owned(),
            action,
            detail: detail.into(),
        }
    }
}
