//! Accounts, tokens, invitations, webhooks and the audit log.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{delete, get, patch, post};
use axum::{Extension, Json};
use elomill_server::{
    Account, AuditEntry, Caller, Invitation, InvitationLink, Role, Token, TokenId, Webhook,
};
use serde::Serialize;

use crate::access::{ADMINS, MEMBERS};
use crate::actions::NewToken;
use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::query::{LogQuery, Query};
use crate::routes::Routes;
use crate::server_url::ServerUrl;

pub fn routes() -> Routes {
    Routes::default()
        .route_for(MEMBERS, "/me", get(me))
        .route_for(MEMBERS, "/tokens", get(tokens).post(create_token))
        .route_for(MEMBERS, "/tokens/{id}", delete(revoke_token))
        .route_for(ADMINS, "/accounts", get(accounts))
        .route_for(ADMINS, "/accounts/{name}", patch(change_account))
        .route_for(ADMINS, "/accounts/{name}/reset", post(reset_password))
        .route_for(ADMINS, "/invitations", get(invitations).post(invite))
        .route_for(ADMINS, "/invitations/{id}", delete(withdraw_invitation))
        .route_for(ADMINS, "/webhooks", get(webhooks).post(add_webhook))
        .route_for(ADMINS, "/webhooks/{id}", delete(remove_webhook))
        .route_for(ADMINS, "/audit-log", get(audit_log))
}

#[derive(Serialize)]
struct Me {
    name: String,
    role: Role,
    trusted: bool,
}

#[derive(Serialize)]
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
    app.actions(&caller, &fields)
        .change_account(&name)
        .await
        .map(Json)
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
