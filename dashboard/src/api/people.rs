//! Accounts, tokens, invitations, webhooks and the audit log.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use elomill_server::{
    Account, AuditEntry, Caller, Invitation, InvitationLink, Role, Token, TokenId, Webhook,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::access::{ADMINS, MEMBERS};
use crate::actions::{ACCOUNT_FIELDS, INVITATION_FIELDS, NewToken, TOKEN_FIELDS, WEBHOOK_FIELDS};
use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::openapi::{Endpoint, delete, get, patch, post};
use crate::query::{LogQuery, Query};
use crate::server_url::ServerUrl;

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        get(MEMBERS, "/me", me).summary("Whose token this is"),
        get(MEMBERS, "/tokens", tokens)
            .summary("The caller's tokens, or for an admin everyone's")
            .allowed("developers"),
        post(MEMBERS, "/tokens", create_token)
            .summary("Makes a token, whose secret cannot be had again")
            .allowed("developers")
            .fields(TOKEN_FIELDS),
        delete(MEMBERS, "/tokens/{id}", revoke_token)
            .summary("Revokes a token")
            .allowed("its owner, and admins"),
        get(ADMINS, "/accounts", accounts).summary("All accounts"),
        patch(ADMINS, "/accounts/{name}", change_account)
            .summary("Changes an account")
            .fields(ACCOUNT_FIELDS),
        post(ADMINS, "/accounts/{name}/reset", reset_password)
            .summary("Clears a password, and makes a link that sets a new one"),
        get(ADMINS, "/invitations", invitations).summary("The invitations that can still be used"),
        post(ADMINS, "/invitations", invite)
            .summary("Makes a link; by default for one untrusted developer, within 7 days")
            .fields(INVITATION_FIELDS),
        delete(ADMINS, "/invitations/{id}", withdraw_invitation).summary("Withdraws an invitation"),
        get(ADMINS, "/webhooks", webhooks).summary("All webhooks"),
        post(ADMINS, "/webhooks", add_webhook)
            .summary("Adds a webhook; by default in the format json")
            .fields(WEBHOOK_FIELDS),
        delete(ADMINS, "/webhooks/{id}", remove_webhook)
            .summary("Removes a webhook with the messages that wait for it"),
        get(ADMINS, "/audit-log", audit_log)
            .summary("Up to 100 entries of the audit log, newest first"),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Me {
    name: String,
    role: Role,
    trusted: bool,
    /// Whether it may approve tests, as an admin may too.
    approver: bool,
}

#[derive(Serialize, JsonSchema)]
struct Link {
    url: String,
    invitation: Invitation,
}

impl Link {
    fn new(server: &ServerUrl, link: InvitationLink) -> Self {
        Self {
            url: server.of(&link.path()),
            invitation: link.invitation,
        }
    }
}

async fn me(Extension(caller): Extension<Caller>) -> Json<Me> {
    Json(Me {
        name: caller.name().to_owned(),
        role: caller.role(),
        trusted: caller.is_trusted(),
        approver: caller.is_approver(),
    })
}

async fn tokens(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Vec<Token>>> {
    Ok(Json(app.coordinator.tokens(&caller).await?))
}

async fn create_token(
    State(app): State<App>,
    Posted(caller, fields): Posted,
) -> Result<Json<NewToken>> {
    app.actions(&caller, &fields).create_token().await.map(Json)
}

async fn revoke_token(
    State(app): State<App>,
    Path(id): Path<TokenId>,
    Posted(caller, _): Posted,
) -> Result<StatusCode> {
    app.coordinator.revoke_token(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn accounts(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Vec<Account>>> {
    Ok(Json(app.coordinator.accounts(&caller).await?))
}

async fn change_account(
    State(app): State<App>,
    Path(name): Path<String>,
    Posted(caller, fields): Posted,
) -> Result<Json<Account>> {
    let actions = app.actions(&caller, &fields);
    Ok(Json(actions.change_account(&name).await?))
}

async fn reset_password(
    State(app): State<App>,
    server: ServerUrl,
    Path(name): Path<String>,
    Posted(caller, _): Posted,
) -> Result<Json<Link>> {
    let link = app.coordinator.reset_password(&caller, &name).await?;
    Ok(Json(Link::new(&server, link)))
}

async fn invitations(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Vec<Invitation>>> {
    Ok(Json(app.coordinator.invitations(&caller).await?))
}

async fn invite(
    State(app): State<App>,
    server: ServerUrl,
    Posted(caller, fields): Posted,
) -> Result<Json<Link>> {
    let link = app.actions(&caller, &fields).invite().await?;
    Ok(Json(Link::new(&server, link)))
}

async fn withdraw_invitation(
    State(app): State<App>,
    Path(id): Path<i64>,
    Posted(caller, _): Posted,
) -> Result<StatusCode> {
    app.coordinator.withdraw_invitation(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn webhooks(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Vec<Webhook>>> {
    Ok(Json(app.coordinator.webhooks(&caller).await?))
}

async fn add_webhook(
    State(app): State<App>,
    Posted(caller, fields): Posted,
) -> Result<Json<Webhook>> {
    app.actions(&caller, &fields).add_webhook().await.map(Json)
}

async fn remove_webhook(
    State(app): State<App>,
    Path(id): Path<i64>,
    Posted(caller, _): Posted,
) -> Result<StatusCode> {
    app.coordinator.remove_webhook(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn audit_log(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
    Query(query): Query<LogQuery>,
) -> Result<Json<Vec<AuditEntry>>> {
    let entries = app
        .coordinator
        .audit_log(&caller, query.before, LogQuery::SIZE);
    Ok(Json(entries.await?))
}
