//! Logging in and out, and joining by an invitation.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use elomill_server::{Invitation, Login, MIN_PASSWORD_CHARS, Role, Visitor};

use crate::access::{Audience, MEMBERS};
use crate::app::App;
use crate::cookie;
use crate::error::Result;
use crate::fields::{Fields, Posted};
use crate::form::{Field, Form, FormState};
use crate::layout::{Layout, Section, redirect};
use crate::query::Query;
use crate::routes::Routes;
use crate::viewer::Viewer;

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
#[template(path = "login.html")]
struct LoginPage {
    layout: Layout,
    purpose: Purpose,
    form: Form,
}

enum Purpose {
    LogIn { has_admin: bool },
    Join(Invitation),
    Enter,
}

/// A link from another site is followed without the `SameSite=Strict` cookie, so someone who has a
/// session can be sent here. They are redirected without being asked for a password.
async fn login_page(State(app): State<App>, Query(query): Query<Fields>) -> Result<Response> {
    if Viewer::current().caller().is_some() {
        return Ok(redirect(destination(&query)));
    }
    show_login(&app, FormState::keeping(query)).await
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
        Ok(login) => Ok(start_session(&app, visitor, &login, destination(&fields))),
        Err(error) => show_login(&app, FormState::refused(fields, error.into())).await,
    }
}

async fn show_login(app: &App, state: FormState) -> Result<Response> {
    let has_admin = app.coordinator.has_admin().await?;
    let fields = vec![
        Field::hidden(NEXT),
        name_field(),
        Field::password("password", "Password").autocomplete("current-password"),
    ];
    state.respond(&LoginPage {
        layout: Layout::new(Section::Other, "Log in"),
        purpose: Purpose::LogIn { has_admin },
        form: Form::new("/login", "Log in", fields).showing(&state),
    })
}

async fn join_page(
    State(app): State<App>,
    Path(code): Path<String>,
    Extension(visitor): Extension<Visitor>,
) -> Result<Response> {
    let invitation = app.coordinator.invitation(&code, visitor.address).await?;
    show_join(&code, invitation, &FormState::default())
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
            Ok(start_session(&app, visitor, &login, "/tokens"))
        }
        Ok(login) => Ok(start_session(&app, visitor, &login, "/")),
        Err(error) => show_join(&code, invitation, &FormState::refused(fields, error.into())),
    }
}

fn show_join(code: &str, invitation: Invitation, state: &FormState) -> Result<Response> {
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
    state.respond(&LoginPage {
        layout: Layout::new(Section::Other, title),
        purpose: Purpose::Join(invitation),
        form: Form::new(format!("/join/{code}"), button, fields).showing(state),
    })
}

/// Shows a button and does not log in, because terminals and chats fetch links for their previews,
/// which would use up this one-time link.
async fn entry_page(Path(code): Path<String>, Query(query): Query<Fields>) -> Result<Response> {
    if Viewer::current().is_admin() {
        return Ok(redirect(destination(&query)));
    }
    let state = FormState::keeping(query);
    let form = Form::new(
        format!("/enter/{code}"),
        "Log in",
        vec![Field::hidden(NEXT)],
    );
    state.respond(&LoginPage {
        layout: Layout::new(Section::Other, "Log in from this machine"),
        purpose: Purpose::Enter,
        form: form.showing(&state),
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
    Ok(start_session(&app, visitor, &login, destination(&fields)))
}

async fn log_out(
    State(app): State<App>,
    Extension(visitor): Extension<Visitor>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator.log_out(&caller).await?;
    Ok((
        cookie::write(&app.coordinator, visitor, None),
        redirect("/"),
    )
        .into_response())
}

/// Gives the browser its session, and sends it to `path`.
pub fn start_session(app: &App, visitor: Visitor, login: &Login, path: &str) -> Response {
    let cookie = cookie::write(&app.coordinator, visitor, Some(login));
    (cookie, redirect(path)).into_response()
}

fn name_field() -> Field {
    Field::text("name", "Name")
        .autocomplete("username")
        .required()
}

/// The page to go to next. Only a local path is accepted, so that a link cannot redirect elsewhere.
fn destination(fields: &Fields) -> &str {
    let is_here = |path: &&str| {
        let is_plain = path.chars().all(|c| c.is_ascii_graphic() && c != '\\');
        is_plain && path.starts_with('/') && !path.starts_with("//")
    };
    let is_login = |path: &&str| {
        ["/login", "/join/", "/enter/"]
            .iter()
            .any(|it| path.starts_with(it))
    };
    let wanted = fields.get(NEXT).filter(is_here);
    wanted.filter(|path| !is_login(path)).unwrap_or("/")
}

pub fn new_password_field() -> Field {
    Field::password("password", "New password")
        .autocomplete("new-password")
        .placeholder(format!("At least {MIN_PASSWORD_CHARS} characters"))
}
