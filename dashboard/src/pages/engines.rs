//! The registered engines.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::{get, post};
use elomill_server::Engine;

use crate::access::ADMINS;
use crate::app::App;
use crate::error::Result;
use crate::fields::Posted;
use crate::form::{Field, Form, FormState};
use crate::layout::{Layout, Section, redirect};
use crate::routes::Routes;
use crate::text::FormatTime;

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
    show(&app, FormState::default()).await
}

async fn register(State(app): State<App>, Posted(caller, fields): Posted) -> Result<Response> {
    match app.actions(&caller, &fields).register_engine().await {
        Ok(_) => Ok(redirect("/engines")),
        Err(error) => show(&app, FormState::refused(fields, error)).await,
    }
}

async fn remove(
    State(app): State<App>,
    Path(name): Path<String>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator.remove_engine(&caller, &name).await?;
    Ok(redirect("/engines"))
}

async fn show(app: &App, state: FormState) -> Result<Response> {
    let engines = app.coordinator.engines().await?;
    let url = Field::text("url", "Git repository").placeholder("https://HOST/PATH");
    let fields = vec![
        Field::text("name", "Name").required(),
        url.hint("Every developer can then read its source")
            .required(),
    ];
    state.respond(&EnginesPage {
        layout: Layout::new(Section::Library, "Engines"),
        engines,
        form: Form::new("/engines", "Register the engine", fields).showing(&state),
    })
}
