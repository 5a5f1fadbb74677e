//! The links that make an account or set its password.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::Response;
use elomill_server::{Caller, Invitation, InvitationLink};

use crate::actions::INVITATION_DAYS;
use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::form::{Field, Form, FormState};
use crate::layout::{Layout, Section, redirect};
use crate::server_url::ServerUrl;

const ADDRESS: &str = "/admin/invitations";

#[derive(Template)]
#[template(path = "people/invitations.html")]
struct InvitationsPage {
    layout: Layout,
    server: ServerUrl,
    invitations: Vec<Invitation>,
    made: Option<InvitationLink>,
    form: Form,
}

pub async fn page(
    State(app): State<App>,
    server: ServerUrl,
    Extension(caller): Extension<Caller>,
) -> Result<Response> {
    let invitations = app.coordinator.invitations(&caller).await?;
    show(server, invitations, &FormState::default(), None)
}

pub async fn invite(
    State(app): State<App>,
    server: ServerUrl,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    let (state, made) = match app.actions(&caller, &fields).invite().await {
        Ok(link) => (FormState::default(), Some(link)),
        Err(error) => (FormState::refused(fields, error), None),
    };
    show(
        server,
        app.coordinator.invitations(&caller).await?,
        &state,
        made,
    )
}

pub async fn reset_password(
    State(app): State<App>,
    server: ServerUrl,
    Path(name): Path<String>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    // An admin who resets their own password loses the session, and could not read these after it.
    let mut invitations = app.coordinator.invitations(&caller).await?;
    let link = app.coordinator.reset_password(&caller, &name).await?;
    invitations.retain(|earlier| earlier.account != link.invitation.account);
    invitations.push(link.invitation.clone());
    show(server, invitations, &FormState::default(), Some(link))
}

pub async fn withdraw(
    State(app): State<App>,
    Path(id): Path<i64>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator.withdraw_invitation(&caller, id).await?;
    Ok(redirect(ADDRESS))
}

fn show(
    server: ServerUrl,
    invitations: Vec<Invitation>,
    state: &FormState,
    made: Option<InvitationLink>,
) -> Result<Response> {
    let roles = [
        ("developer", "Developer"),
        ("approver", "Approver"),
        ("worker", "Worker"),
        ("admin", "Admin"),
    ];
    let trust = [("false", "Wait for approval"), ("true", "Run at once")];
    let fields = vec![
        Field::select("role", "Role", roles),
        Field::select("trusted", "Their tests", trust),
        Field::text("uses", "People who can use it").placeholder("1"),
        Field::text("days", "Days to accept").placeholder(INVITATION_DAYS.to_string()),
    ];
    state.respond(&InvitationsPage {
        layout: Layout::new(Section::Other, "Invitations"),
        server,
        invitations,
        made,
        form: Form::new(ADDRESS, "Make a link", fields).showing(state),
    })
}
