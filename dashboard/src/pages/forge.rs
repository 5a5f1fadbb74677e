//! An engine's connection to its forge, and the address to which that sends its deliveries.

use askama::Template;
use axum::Extension;
use axum::body::{Body, to_bytes};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use axum::routing::{get, post};
use elomill_server::internal::ForgeReport;
use elomill_server::{Caller, Engine};

use crate::access::{ADMINS, Audience};
use crate::app::App;
use crate::error::{Error, Result};
use crate::fields::Posted;
use crate::form::{Field, Form, FormState};
use crate::layout::{Layout, Section, redirect};
use crate::routes::Routes;
use crate::text::FormatText;

/// Far more than a pull request's events take. What a larger one tells is found by polling.
const MAX_DELIVERY_MIB: usize = 1;

pub fn routes() -> Routes {
    Routes::default()
        .route_for(ADMINS, "/engines/{name}/forge", get(page).post(connect))
        .route_for(ADMINS, "/engines/{name}/forge/remove", post(disconnect))
        .route_for(Audience::Anyone, "/forge/{name}", post(deliver))
}

#[derive(Template)]
#[template(path = "library/forge.html")]
struct ForgePage {
    layout: Layout,
    engine: Engine,
    report: Option<ForgeReport>,
    form: Form,
}

fn address(engine: &Engine) -> String {
    format!("/engines/{}/forge", engine.name)
}

async fn page(
    State(app): State<App>,
    Path(name): Path<String>,
    Extension(caller): Extension<Caller>,
) -> Result<Response> {
    show(&app, &caller, &name, FormState::default()).await
}

async fn connect(
    State(app): State<App>,
    Path(name): Path<String>,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    match app.actions(&caller, &fields).connect_forge(&name).await {
        Ok(()) => Ok(redirect(&address(&app.coordinator.engine(&name).await?))),
        Err(error) => show(&app, &caller, &name, FormState::refused(fields, error)).await,
    }
}

async fn disconnect(
    State(app): State<App>,
    Path(name): Path<String>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator.disconnect_forge(&caller, &name).await?;
    Ok(redirect("/engines"))
}

async fn deliver(
    State(app): State<App>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<StatusCode> {
    let body = to_bytes(body, MAX_DELIVERY_MIB << 20).await.map_err(|_| {
        let message = format!("the delivery was cut short, or is over {MAX_DELIVERY_MIB} MiB");
        Error::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    })?;
    app.coordinator
        .accept_delivery(&name, &headers, &body)
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn show(app: &App, caller: &Caller, name: &str, mut state: FormState) -> Result<Response> {
    let engine = app.coordinator.engine(name).await?;
    let report = match app.coordinator.check_forge(caller, name).await {
        Err(elomill_server::Error::NotInCatalog(..)) => None,
        report => Some(report?),
    };
    if let Some(report) = report
        .as_ref()
        .filter(|_| state.typed.get("kind").is_none())
    {
        state.typed.insert("kind", report.kind.to_string());
        state.typed.insert("url", &report.url);
        state
            .typed
            .insert("poll_seconds", report.poll_seconds.to_string());
    }
    let (unchanged, button) = if report.is_some() {
        ("Unchanged", "Save and check")
    } else {
        ("", "Connect and check")
    };
    let kinds = [
        ("", "Choose"),
        ("github", "GitHub"),
        ("gitea", "Gitea"),
        ("forgejo", "Forgejo"),
    ];
    let fields = vec![
        Field::select("kind", "Forge", kinds),
        Field::text("url", "Repository's page")
            .placeholder("From the engine's address")
            .hint("https://HOST/OWNER/NAME"),
        Field::secret("token", "Token")
            .placeholder(unchanged)
            .hint("It is never shown again"),
        Field::secret("secret", "Webhook secret")
            .placeholder(unchanged)
            .hint("Any long random text. If none is ever given, the forge is only polled"),
        Field::text("poll_seconds", "Seconds between polls").placeholder("60"),
    ];
    state.respond(&ForgePage {
        layout: Layout::new(Section::Library, "Engines"),
        form: Form::new(address(&engine), button, fields).showing(&state),
        engine,
        report,
    })
}
