//! The registered engines, and each engine's own page.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::{get, post};
use elomill_model::{FileKind, Timeline};
use elomill_proto::TestId;
use elomill_server::Engine;

use super::timeline;
use crate::access::{ADMINS, APPROVERS};
use crate::app::App;
use crate::error::Result;
use crate::fields::{Fields, Posted};
use crate::form::{Field, Form, FormState};
use crate::layout::{Layout, Section, redirect};
use crate::routes::Routes;
use crate::text::{FormatFloat, FormatTime};

pub fn routes() -> Routes {
    Routes::default()
        .route("/engines", get(page))
        .route_for(ADMINS, "/engines", post(register))
        .route("/engines/{name}", get(engine_page))
        .route_for(APPROVERS, "/engines/{name}", post(change))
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

#[derive(Template)]
#[template(path = "library/engine.html")]
struct EnginePage {
    layout: Layout,
    name: String,
    timeline: Timeline,
    history: Option<TestId>,
    /// For an engine that is registered, with the form for its settings.
    registered: Option<(Engine, Form)>,
}

async fn engine_page(State(app): State<App>, Path(name): Path<String>) -> Result<Response> {
    let (engine, mut fields) = (app.coordinator.engine(&name).await, Fields::default());
    // An engine that is tested from the command line need not be registered.
    if engine.is_err() && app.coordinator.facets().await?.engines.contains(&name) {
        return EnginePage::show(&app, name, None, &FormState::default()).await;
    }
    let engine = engine?;
    fields.insert("url", engine.url.clone());
    fields.insert("network", engine.network.clone().unwrap_or_default());
    fields.insert("settings", engine.settings.clone().unwrap_or_default());
    show_engine(&app, engine, FormState::keeping(fields)).await
}

async fn change(
    State(app): State<App>,
    Path(name): Path<String>,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    match app.actions(&caller, &fields).change_engine(&name).await {
        Ok(_) => Ok(redirect("/engines")),
        Err(error) => {
            show_engine(
                &app,
                app.coordinator.engine(&name).await?,
                FormState::refused(fields, error),
            )
            .await
        }
    }
}

async fn show_engine(app: &App, engine: Engine, state: FormState) -> Result<Response> {
    let networks = app.coordinator.named_files(FileKind::Network).await?;
    let choices = networks
        .iter()
        .map(|it| (it.name.as_str(), it.name.as_str()));
    let fields = vec![
        Field::text("url", "Git URL").hint("Only an admin can change it"),
        Field::select(
            "network",
            "Default network",
            [("", "None")].into_iter().chain(choices),
        )
        .hint("For builds that are given no other, by the test or by their elomill.toml"),
        Field::long("settings", "Settings")
            .hint("The elomill.toml of the commits that have none, with the build and the presets"),
    ];
    let form = Form::new(format!("/engines/{}", engine.name), "Save", fields).showing(&state);
    EnginePage::show(app, engine.name.clone(), Some((engine, form)), &state).await
}

impl EnginePage {
    async fn show(
        app: &App,
        name: String,
        registered: Option<(Engine, Form)>,
        state: &FormState,
    ) -> Result<Response> {
        let (timeline, history) = app.coordinator.engine_timeline(&name).await?;
        state.respond(&Self {
            layout: Layout::new(Section::Library, name.clone()),
            name,
            timeline,
            history,
            registered,
        })
    }
}
