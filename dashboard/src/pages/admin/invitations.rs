//! The links that make an account or set its password.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::Response;
use elomill_server::{Caller, Invitation, InvitationLink};

use crate::App;
use crate::acts::INVITATION_DAYS;
use crate::error::Result;
use crate::fields::Posted;
use crate::form::{Attempt, Field, Form};
use crate::pages::{Layout, Section, ServerUrl, see};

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
    show(server, invitations, &Attempt::default(), None)
}

pub async fn invite(
    State(app): State<App>,
    server: ServerUrl,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    let (attempt, made) = match app.act(&caller, &fields).invite().await {
        Ok(link) => (Attempt::default(), Some(link)),
        Err(error) => (Attempt::refused(fields, error), None),
    };
    show(
        server,
        app.coordinator.invitations(&caller).await?,
        &attempt,
        made,
    )
}

pub async fn reset_password(
    State(app): State<App>,
    server: ServerUrl,
    Path(name): Path<String>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    // Read first: an admin who resets their own password loses the session, and needs the link.
    let mut invitations = app.coordinator.invitations(&caller).await?;
    let link = app.coordinator.reset_password(&caller, &name).await?;
    invitations.retain(|earlier| earlier.account != link.invitation.account);
    invitations.push(link.invitation.clone());
    show(server, invitations, &Attempt::default(), Some(link))
}

pub async fn withdraw(
    State(app): State<App>,
    Path(id): Path<i64>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator.withdraw_invitation(&caller, id).await?;
    Ok(see(ADDRESS))
}

fn show(
    server: ServerUrl,
    invitations: Vec<Invitation>,
    attempt: &Attempt,
    made: Option<InvitationLink>,
) -> Result<Response> {
    let roles = [
        ("developer", "Developer"),
        ("worker", "Worker"),
        ("admin", "Admin"),
    ];
    let trust = [("false", "Wait for approval"), ("true", "Run at once")];
    let fields = vec![
        Field::select("role", "Role", roles),
        Field::select("trusted", "Their tests", trust),
        Field::text("days", "Days to accept").placeholder(INVITATION_DAYS.to_string()),
    ];
    attempt.answer(&InvitationsPage {
        layout: Layout::new(Section::Other, "Invitations"),
        server,
        invitations,
        made,
        form: Form::new(ADDRESS, "Make a link", fields).showing(attempt),
    })
}
