//! The viewer's tokens, or for an admin everyone's.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::{get, post};
use elomill_server::{Caller, Role, Token, TokenId};

use crate::access::MEMBERS;
use crate::actions::NewToken;
use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::form::{Field, Form, FormState};
use crate::layout::{Layout, Section, redirect};
use crate::routes::Routes;
use crate::server_url::ServerUrl;
use crate::text::FormatTime;

const PURPOSES: [(Role, &str); 3] = [
    (Role::Worker, "Worker: plays games"),
    (Role::Developer, "Developer: submits tests"),
    (Role::Admin, "Admin: does anything"),
];

pub fn routes() -> Routes {
    Routes::default()
        .route_for(MEMBERS, "/tokens", get(page).post(create))
        .route_for(MEMBERS, "/tokens/{id}/revoke", post(revoke))
}

#[derive(Template)]
#[template(path = "people/tokens.html")]
struct TokensPage {
    layout: Layout,
    server: ServerUrl,
    tokens: Vec<Token>,
    made: Option<NewToken>,
    form: Form,
}

async fn page(
    State(app): State<App>,
    server: ServerUrl,
    Extension(caller): Extension<Caller>,
) -> Result<Response> {
    show(&app, &caller, server, FormState::default(), None).await
}

async fn create(
    State(app): State<App>,
    server: ServerUrl,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    let (state, made) = match app.actions(&caller, &fields).create_token().await {
        Ok(made) => (FormState::default(), Some(made)),
        Err(error) => (FormState::refused(fields, error), None),
    };
    show(&app, &caller, server, state, made).await
}

async fn revoke(
    State(app): State<App>,
    Path(id): Path<TokenId>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator.revoke_token(&caller, id).await?;
    Ok(redirect("/tokens"))
}

async fn show(
    app: &App,
    caller: &Caller,
    server: ServerUrl,
    state: FormState,
    made: Option<NewToken>,
) -> Result<Response> {
    let tokens = app.coordinator.tokens(caller).await?;
    let roles = PURPOSES
        .into_iter()
        .filter(|&(role, _)| role <= caller.role());
    let mut fields = vec![
        Field::text("name", "Name").placeholder("What it is for"),
        Field::select(
            "role",
            "Role",
            roles.map(|(role, text)| (role.to_string(), text)),
        ),
    ];
    if caller.role() == Role::Admin {
        let own = if caller.is_local() {
            "An account's name"
        } else {
            caller.name()
        };
        fields.push(Field::text("owner", "Owner").placeholder(own));
    }
    state.respond(&TokensPage {
        layout: Layout::new(Section::Other, "Tokens"),
        server,
        tokens,
        made,
        form: Form::new("/tokens", "Make a token", fields).showing(&state),
    })
}
