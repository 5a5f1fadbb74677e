//! The registered engines.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::{get, post};
use elomill_server::Engine;

use super::{Layout, Section, see};
use crate::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::form::{Attempt, Field, Form};
use crate::routes::{ADMINS, Routes};
use crate::text::Moment;

pub fn routes() -> Routes {
    Routes::default()
        .route("/engines", get(page))
        .route_for(ADMINS, "/engines", post(register))
        .route_for(ADMINS, "/engines/{name}/remove", post(remove))
}

#[derive(Template)]
#[template(path = "library/engines.html")]
struct EnginesPage {
    layout: Layout,
    engines: Vec<Engine>,
    form: Form,
}

async fn page(State(app): State<App>) -> Result<Response> {
    show(&app, Attempt::default()).await
}

async fn register(State(app): State<App>, Posted(caller, fields): Posted) -> Result<Response> {
    match app.act(&caller, &fields).register_engine().await {
        Ok(_) => Ok(see("/engines")),
        Err(error) => show(&app, Attempt::refused(fields, error)).await,
    }
}

async fn remove(
    State(app): State<App>,
    Path(name): Path<String>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator.remove_engine(&caller, &name).await?;
    Ok(see("/engines"))
}

async fn show(app: &App, attempt: Attempt) -> Result<Response> {
    let engines = app.coordinator.engines().await?;
    let url = Field::text("url", "Git repository").placeholder("https://HOST/PATH");
    let fields = vec![
        Field::text("name", "Name").required(),
        url.hint("Every developer can then read its source")
            .required(),
    ];
    attempt.answer(&EnginesPage {
        layout: Layout::new(Section::Library, "Engines"),
        engines,
        form: Form::new("/engines", "Register the engine", fields).showing(&attempt),
    })
}
