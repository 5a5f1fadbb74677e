//! Making a test, from a registered engine or as a clone. It is reviewed, and then submitted.

mod form;

use askama::Template;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::get;
use elomill_model::{FileKind, Spec, Test};
use elomill_proto::{Digest, TestId};
use elomill_server::Draft;

use self::form::{REVIEWED, TestForm};
use super::settings::Settings;
use super::test_actions::redirect_to_test;
use crate::access::DEVELOPERS;
use crate::actions::{SUBMISSION_KEY, new_submission_key};
use crate::app::App;
use crate::cost::{self, Cost};
use crate::error::Result;
use crate::fields::{Fields, Posted};
use crate::form::{Form, FormState};
use crate::layout::{Layout, Section};
use crate::query::Query;
use crate::routes::Routes;
use crate::server_url::ServerUrl;
use crate::text::{FormatCount, FormatFloat, FormatText};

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
    original: Option<Test>,
    /// None while there is no engine to test.
    form: Option<Form>,
    review: Option<Review>,
}

struct Review {
    name: String,
    settings: Settings,
    warnings: Vec<String>,
    costs: Vec<Cost>,
    /// The unit of an SPRT's bounds.
    unit: &'static str,
    /// The cores that are online.
    cores: u64,
    needs_approval: bool,
}

/// The query fills the form in, so that a link can suggest a test.
async fn page(
    State(app): State<App>,
    server: ServerUrl,
    original: Option<Path<TestId>>,
    Query(mut query): Query<Fields>,
) -> Result<Response> {
    query.insert(SUBMISSION_KEY, new_submission_key());
    let original = original.map(|Path(id)| id);
    show(&app, server, original, FormState::keeping(query), None).await
}

async fn send(
    State(app): State<App>,
    server: ServerUrl,
    original: Option<Path<TestId>>,
    Posted(caller, mut fields): Posted,
) -> Result<Response> {
    let (original, is_final) = (original.map(|Path(id)| id), fields.take("step") == "submit");
    let commits = fields.take(REVIEWED);
    let reviewed = if is_final {
        let pinned = with_commits(&fields, &commits);
        match app.actions(&caller, &pinned).submit(original).await {
            Ok(test) => return Ok(redirect_to_test(&test)),
            Err(error) => Err(error),
        }
    } else {
        app.actions(&caller, &fields).draft(original).await
    };
    let (state, review) = match reviewed {
        Err(error) => (FormState::refused(fields, error), None),
        Ok(Draft {
            spec,
            frozen,
            warnings,
            ..
        }) => {
            if original.is_none() {
                fields.insert(REVIEWED, reviewed_commits(&fields, &spec));
            }
            let review = Review {
                settings: Settings::planned(&spec, &frozen, fields.get("seed").is_some()),
                costs: cost::expected(&spec),
                unit: spec.goal.sprt().map_or("Elo", |sprt| sprt.model().unit()),
                name: spec.name,
                warnings,
                cores: app.coordinator.fleet().cores,
                needs_approval: !caller.is_trusted(),
            };
            (FormState::keeping(fields), Some(review))
        }
    };
    show(&app, server, original, state, review).await
}

/// The commits of `spec`, after a hash of the fields that chose them.
fn reviewed_commits(fields: &Fields, spec: &Spec) -> String {
    let [dev, base] =
        [&spec.origins.dev, &spec.origins.base].map(|it| it.commit.clone().unwrap_or_default());
    format!("{} {dev} {base}", choice_of_commits(fields))
}

/// `fields` with the `reviewed` commits, unless they have been edited to choose others.
fn with_commits(fields: &Fields, reviewed: &str) -> Fields {
    let commits = reviewed
        .strip_prefix(&choice_of_commits(fields))
        .unwrap_or_default();
    let mut fields = fields.clone();
    for (key, commit) in ["dev-commit", "base-commit"]
        .into_iter()
        .zip(commits.split_whitespace())
    {
        fields.insert(key, commit);
    }
    fields
}

fn choice_of_commits(fields: &Fields) -> String {
    // The preset is included because it can set the base.
    let choice = ["engine", "dev", "base", "preset"].map(|key| fields.get(key));
    Digest::of(format!("{choice:?}")).to_string()
}

async fn show(
    app: &App,
    server: ServerUrl,
    original: Option<TestId>,
    state: FormState,
    review: Option<Review>,
) -> Result<Response> {
    let coordinator = &app.coordinator;
    let original = match original {
        Some(id) => Some(coordinator.summary(id).await?),
        None => None,
    };
    let test_form = TestForm {
        original: original.as_ref(),
        engines: coordinator.engines().await?,
        books: coordinator.named_files(FileKind::Book).await?,
        networks: coordinator.named_files(FileKind::Network).await?,
    };
    let form = test_form.form().map(|form| form.showing(&state));
    let title = if original.is_some() {
        "Clone a test"
    } else {
        "New test"
    };
    state.respond(&NewTestPage {
        layout: Layout::new(Section::Tests, title),
        server,
        original,
        form,
        review,
    })
}

impl Review {
    /// How long it would take with all of the cores to itself.
    fn time(&self, cost: &Cost) -> Option<String> {
        let seconds = 3600.0 * cost.core_hours? / self.cores as f64;
        seconds.is_finite().then(|| seconds.span())
    }
}
