//! Making work of any kind from a registered engine, or a clone. It is reviewed, and then submitted.

mod form;
mod review;

use std::collections::BTreeMap;

use askama::Template;
use axum::Extension;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::get;
use elomill_model::{FileKind, Test};
use elomill_proto::TestId;
use elomill_server::Caller;
use elomill_submit::{KIND, Workflow};
use strum::VariantArray;

use self::form::{REVIEWED, TestForm, wording};
use self::review::{Review, has_moved, reviewed_commits, with_commits};
use crate::access::DEVELOPERS;
use crate::actions::{SUBMISSION_KEY, new_submission_key};
use crate::app::App;
use crate::error::{Error, Result};
use crate::fields::{Fields, Posted};
use crate::form::{Form, FormState};
use crate::layout::{Layout, Section, redirect};
use crate::query::Query;
use crate::routes::Routes;
use crate::server_url::ServerUrl;
use crate::text::{FormatCount, FormatFloat, FormatText};

const MOVED: &str =
    "a branch has moved since the review, so nothing was submitted; this review has its new commit";

pub fn routes() -> Routes {
    Routes::default()
        .route_for(DEVELOPERS, "/tests/new", get(page).post(send))
        .route_for(DEVELOPERS, "/tests/{id}/clone", get(page).post(send))
}

#[derive(Template)]
#[template(path = "test/new.html")]
struct NewTestPage {
    layout: Layout,
    server: ServerUrl,
    kind: Workflow,
    /// The engine that the links to the other kinds keep, or a clone's if it is registered.
    engine: String,
    original: Option<Test>,
    /// None while there is no engine to test.
    form: Option<Form>,
    review: Option<Review>,
}

/// The query fills the form in, so that a link can suggest a test.
async fn page(
    State(app): State<App>,
    server: ServerUrl,
    original: Option<Path<TestId>>,
    Extension(caller): Extension<Caller>,
    Query(mut query): Query<Fields>,
) -> Result<Response> {
    query.insert(SUBMISSION_KEY, new_submission_key());
    let original = original.map(|Path(id)| id);
    if original.is_none() && query.get("dev").is_none() {
        recall(&app, &caller, &mut query).await?;
    }
    show(&app, server, original, FormState::keeping(query), None).await
}

/// Fills in the engine and the fork that the caller used last, and for the same kind the preset.
async fn recall(app: &App, caller: &Caller, query: &mut Fields) -> Result<()> {
    let last = app.coordinator.last_used(caller).await?;
    let last = |key| last.get(key).map_or("", String::as_str);
    let is_registered = app.coordinator.engine(last("engine")).await.is_ok();
    if is_registered && query.get("engine").is_none_or(|it| it == last("engine")) {
        let is_same_kind = query.get(KIND).unwrap_or("test") == last(KIND);
        for key in ["engine", "dev-repo"]
            .into_iter()
            .chain(is_same_kind.then_some("preset"))
        {
            if query.get(key).is_none() {
                query.insert(key, last(key));
            }
        }
    }
    Ok(())
}

async fn remember(app: &App, caller: &Caller, fields: &Fields) -> Result<()> {
    let last = app.coordinator.last_used(caller).await?;
    let mut used = BTreeMap::from(["engine", "preset"].map(|key| (key, fields.raw(key))));
    used.insert(KIND, fields.get(KIND).unwrap_or("test"));
    // Some kinds have no field for a fork, and leave the engine's as it was.
    let is_same_engine = last
        .get("engine")
        .is_some_and(|it| it == fields.raw("engine"));
    let earlier = last
        .get("dev-repo")
        .filter(|_| is_same_engine)
        .map(String::as_str);
    used.extend(
        fields
            .given("dev-repo")
            .or(earlier)
            .map(|fork| ("dev-repo", fork)),
    );
    Ok(app.coordinator.set_last_used(caller, &used).await?)
}

async fn send(
    State(app): State<App>,
    server: ServerUrl,
    original: Option<Path<TestId>>,
    Posted(caller, mut fields): Posted,
) -> Result<Response> {
    let (original, is_final) = (original.map(|Path(id)| id), fields.take("step") == "submit");
    let reviewed = Some(fields.take(REVIEWED))
        .filter(|_| is_final)
        .unwrap_or_default();
    let pinned = match kind_of(&fields)?.arguments_key() {
        None => with_commits(&fields, &reviewed),
        Some(_) => fields.clone(),
    };
    let actions = app.actions(&caller, &pinned);
    let mistake = match actions.draft(original).await {
        Ok(draft) if is_final && !has_moved(&fields, &draft.work, &reviewed) => {
            match actions.submit(original, draft).await {
                Ok(job) => {
                    if original.is_none() {
                        remember(&app, &caller, &fields).await?;
                    }
                    return Ok(redirect(&job.path()));
                }
                Err(error) => error,
            }
        }
        Ok(mut draft) => {
            draft.warnings.extend(is_final.then(|| MOVED.to_owned()));
            if original.is_none() {
                fields.insert(REVIEWED, reviewed_commits(&fields, &draft.work));
            }
            if fields.get(SUBMISSION_KEY).is_none() {
                fields.insert(SUBMISSION_KEY, new_submission_key());
            }
            let review = Review::new(
                draft,
                fields.get("seed").is_some(),
                app.coordinator.fleet().cores,
            )?;
            return show(
                &app,
                server,
                original,
                FormState::keeping(fields),
                Some(review),
            )
            .await;
        }
        Err(error) => error,
    };
    show(
        &app,
        server,
        original,
        FormState::refused(fields, mistake),
        None,
    )
    .await
}

fn kind_of(fields: &Fields) -> Result<Workflow> {
    Workflow::of_form(fields.get(KIND)).map_err(Error::bad_request)
}

async fn show(
    app: &App,
    server: ServerUrl,
    original: Option<TestId>,
    mut state: FormState,
    review: Option<Review>,
) -> Result<Response> {
    let coordinator = &app.coordinator;
    let (original, kind) = match original {
        Some(id) => (Some(coordinator.summary(id).await?), Workflow::Test),
        None => (None, kind_of(&state.typed)?),
    };
    state.typed.insert(KIND, kind.to_string());
    let test_form = TestForm {
        kind,
        original: original.as_ref(),
        engines: coordinator.engines().await?,
        books: coordinator.named_files(FileKind::Book).await?,
        networks: coordinator.named_files(FileKind::Network).await?,
    };
    let form = test_form.form().map(|form| form.showing(&state));
    let title = match original {
        Some(_) => "Clone a test".to_owned(),
        None => format!("New {}", wording(kind).name.to_lowercase()),
    };
    let engine = match &original {
        Some(test) => coordinator
            .engine(&test.spec.engine)
            .await
            .map(|it| it.name)
            .unwrap_or_default(),
        None => state.typed.raw("engine").to_owned(),
    };
    state.respond(&NewTestPage {
        layout: Layout::new(Section::Tests, title),
        server,
        kind,
        engine,
        original,
        form,
        review,
    })
}
