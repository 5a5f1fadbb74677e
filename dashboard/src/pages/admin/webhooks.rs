//! The addresses that are told of verdicts.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::Response;
use elomill_server::{Caller, Webhook};

use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::form::{Field, Form, FormState};
use crate::layout::{Layout, Section, redirect};
use crate::text::{FormatCount, FormatText, FormatTime};

const ADDRESS: &str = "/admin/webhooks";

#[derive(Template)]
#[template(path = "people/webhooks.html")]
struct WebhooksPage {
    layout: Layout,
    webhooks: Vec<Webhook>,
    form: Form,
}

pub async fn page(
    State(app): State<App>,
    Extension(caller): Extension<Caller>,
) -> Result<Response> {
    show(&app, &caller, FormState::default()).await
}

pub async fn add(State(app): State<App>, Posted(caller, fields): Posted) -> Result<Response> {
    match app.actions(&caller, &fields).add_webhook().await {
        Ok(_) => Ok(redirect(ADDRESS)),
        Err(error) => show(&app, &caller, FormState::refused(fields, error)).await,
    }
}

pub async fn remove(
    State(app): State<App>,
    Path(id): Path<i64>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator.remove_webhook(&caller, id).await?;
    Ok(redirect(ADDRESS))
}

async fn show(app: &App, caller: &Caller, state: FormState) -> Result<Response> {
    let webhooks = app.coordinator.webhooks(caller).await?;
    let formats = [
        ("discord", "Discord"),
        ("slack", "Slack"),
        ("json", "Plain JSON"),
    ];
    let url = Field::text("url", "URL").placeholder("https://").required();
    let fields = vec![
        url.hint("It is a secret, so only its host is shown from now on"),
        Field::select("format", "Format", formats),
    ];
    state.respond(&WebhooksPage {
        layout: Layout::new(Section::Other, "Webhooks"),
        webhooks,
        form: Form::new(ADDRESS, "Add the webhook", fields).showing(&state),
    })
}
