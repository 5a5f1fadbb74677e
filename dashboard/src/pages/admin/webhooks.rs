//! The addresses that are told of verdicts.

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::Response;
use elomill_server::{Caller, Webhook};

use crate::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::form::{Attempt, Field, Form};
use crate::pages::{Layout, Section, see};
use crate::text::{Count, Moment, Prose};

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
    show(&app, &caller, Attempt::default()).await
}

pub async fn add(State(app): State<App>, Posted(caller, fields): Posted) -> Result<Response> {
    match app.act(&caller, &fields).add_webhook().await {
        Ok(_) => Ok(see(ADDRESS)),
        Err(error) => show(&app, &caller, Attempt::refused(fields, error)).await,
    }
}

pub async fn remove(
    State(app): State<App>,
    Path(id): Path<i64>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator.remove_webhook(&caller, id).await?;
    Ok(see(ADDRESS))
}

async fn show(app: &App, caller: &Caller, attempt: Attempt) -> Result<Response> {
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
    attempt.answer(&WebhooksPage {
        layout: Layout::new(Section::Other, "Webhooks"),
        webhooks,
        form: Form::new(ADDRESS, "Add the webhook", fields).showing(&attempt),
    })
}
