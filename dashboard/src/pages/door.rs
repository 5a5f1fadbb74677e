//! Logging in and out, and joining by an invitation.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use elomill_server::{Invitation, Login, Role, Visitor};

use super::account::new_password_field;
use super::{Layout, Section, see};
use crate::error::Result;
use crate::fields::{Fields, Posted};
use crate::form::{Attempt, Field, Form};
use crate::query::Query;
use crate::routes::{Audience, MEMBERS, Routes};
use crate::viewer::Viewer;
use crate::{App, cookie};

const NEXT: &str = "next";

pub fn routes() -> Routes {
    Routes::default()
        .route_for(Audience::Anyone, "/login", get(login_page).post(log_in))
        .route_for(Audience::Anyone, "/join/{code}", get(join_page).post(join))
        .route_for(
            Audience::Anyone,
            "/enter/{code}",
            get(entry_page).post(enter),
        )
        .route_for(MEMBERS, "/logout", post(log_out))
}

#[derive(Template)]
#[template(path = "door.html")]
struct DoorPage {
    layout: Layout,
    purpose: Purpose,
    form: Form,
}

enum Purpose {
    LogIn { has_admin: bool },
    Join(Invitation),
    Enter,
}

/// A link from another site comes without the strict cookie, so its owner may be logged in already.
async fn login_page(State(app): State<App>, Query(query): Query<Fields>) -> Result<Response> {
    if Viewer::current().person().is_some() {
        return Ok(see(destination(&query)));
    }
    show_login(&app, Attempt::keeping(query)).await
}

async fn log_in(
    State(app): State<App>,
    Extension(visitor): Extension<Visitor>,
    fields: Fields,
) -> Result<Response> {
    let (name, password) = (fields.raw("name"), fields.raw("password"));
    match app
        .coordinator
        .log_in(name, password, visitor.address)
        .await
    {
        Ok(login) => Ok(welcome(&app, visitor, &login, destination(&fields))),
        Err(error) => show_login(&app, Attempt::refused(fields, error.into())).await,
    }
}

async fn show_login(app: &App, attempt: Attempt) -> Result<Response> {
    let has_admin = app.coordinator.has_admin().await?;
    let fields = vec![
        Field::hidden(NEXT),
        name_field(),
        Field::password("password", "Password").autocomplete("current-password"),
    ];
    attempt.answer(&DoorPage {
        layout: Layout::new(Section::Other, "Log in"),
        purpose: Purpose::LogIn { has_admin },
        form: Form::new("/login", "Log in", fields).showing(&attempt),
    })
}

async fn join_page(
    State(app): State<App>,
    Path(code): Path<String>,
    Extension(visitor): Extension<Visitor>,
) -> Result<Response> {
    let invitation = app.coordinator.invitation(&code, visitor.address).await?;
    show_join(&code, invitation, &Attempt::default())
}

async fn join(
    State(app): State<App>,
    Path(code): Path<String>,
    Extension(visitor): Extension<Visitor>,
    fields: Fields,
) -> Result<Response> {
    let (coordinator, from) = (&app.coordinator, visitor.address);
    let invitation = coordinator.invitation(&code, from).await?;
    let (name, password) = (fields.raw("name"), fields.raw("password"));
    match coordinator
        .accept_invitation(&code, name, password, from)
        .await
    {
        Ok(login) if login.caller.role() == Role::Worker => {
            Ok(welcome(&app, visitor, &login, "/tokens"))
        }
        Ok(login) => Ok(welcome(&app, visitor, &login, "/")),
        Err(error) => show_join(&code, invitation, &Attempt::refused(fields, error.into())),
    }
}

fn show_join(code: &str, invitation: Invitation, attempt: &Attempt) -> Result<Response> {
    let name = name_field().hint("Shown beside your tests and workers");
    let (title, button, fields) = match invitation.account {
        Some(_) => (
            "Choose a password",
            "Set the password",
            vec![new_password_field()],
        ),
        None => (
            "Make your account",
            "Make the account",
            vec![name, new_password_field()],
        ),
    };
    attempt.answer(&DoorPage {
        layout: Layout::new(Section::Other, title),
        purpose: Purpose::Join(invitation),
        form: Form::new(format!("/join/{code}"), button, fields).showing(attempt),
    })
}

/// Only a button uses the link up, since terminals and chats fetch links for their previews.
async fn entry_page(Path(code): Path<String>, Query(query): Query<Fields>) -> Result<Response> {
    if Viewer::current().is_admin() {
        return Ok(see(destination(&query)));
    }
    let attempt = Attempt::keeping(query);
    let form = Form::new(
        format!("/enter/{code}"),
        "Log in",
        vec![Field::hidden(NEXT)],
    );
    attempt.answer(&DoorPage {
        layout: Layout::new(Section::Other, "Log in from this machine"),
        purpose: Purpose::Enter,
        form: form.showing(&attempt),
    })
}

async fn enter(
    State(app): State<App>,
    Path(code): Path<String>,
    Extension(visitor): Extension<Visitor>,
    fields: Fields,
) -> Result<Response> {
    let login = app
        .coordinator
        .redeem_ticket(&code, visitor.address)
        .await?;
    Ok(welcome(&app, visitor, &login, destination(&fields)))
}

async fn log_out(
    State(app): State<App>,
    Extension(visitor): Extension<Visitor>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator.log_out(&caller).await?;
    Ok((cookie::write(&app.coordinator, visitor, None), see("/")).into_response())
}

/// Gives the browser its session, and sends it to `path`.
pub fn welcome(app: &App, visitor: Visitor, login: &Login, path: &str) -> Response {
    (
        cookie::write(&app.coordinator, visitor, Some(login)),
        see(path),
    )
        .into_response()
}

fn name_field() -> Field {
    Field::text("name", "Name")
        .autocomplete("username")
        .required()
}

/// The page to go to next, which a link must not be able to make another site's.
fn destination(fields: &Fields) -> &str {
    let is_here = |path: &&str| {
        let is_plain = path.chars().all(|c| c.is_ascii_graphic() && c != '\\');
        is_plain && path.starts_with('/') && !path.starts_with("//")
    };
    let is_door = |path: &&str| {
        ["/login", "/join/", "/enter/"]
            .iter()
            .any(|it| path.starts_with(it))
    };
    let wanted = fields.get(NEXT).filter(is_here);
    wanted.filter(|path| !is_door(path)).unwrap_or("/")
}
