//! Editing, extending, rerunning and deleting. Each takes the number of a test or of a series.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::Response;
use axum::routing::{get, post};
use elomill_model::Job;
use elomill_proto::TestId;

use crate::access::{ADMINS, DEVELOPERS};
use crate::app::App;
use crate::error::Result;
use crate::fields::{Fields, Posted};
use crate::form::{Field, Form, FormState};
use crate::layout::{Layout, Section, redirect};
use crate::routes::Routes;

pub fn routes() -> Routes {
    let routes = Routes::default()
        .route_for(DEVELOPERS, "/edit", get(edit_page).post(edit))
        .route_for(DEVELOPERS, "/extend", post(extend))
        .route_for(DEVELOPERS, "/rerun", post(rerun))
        .route_for(DEVELOPERS, "/delete", post(set_deleted::<true>))
        .route_for(DEVELOPERS, "/undelete", post(set_deleted::<false>))
        .route_for(ADMINS, "/purge", post(purge));
    Routes::default().nest("/tests/{id}", routes)
}

#[derive(Template)]
#[template(path = "test/edit.html")]
struct EditPage {
    layout: Layout,
    job: Job,
    form: Form,
}

async fn edit_page(State(app): State<App>, Path(id): Path<TestId>) -> Result<Response> {
    let (job, mut fields) = (app.coordinator.job(id).await?, Fields::default());
    let (name, notes) = job.name_and_notes();
    fields.insert("name", name);
    fields.insert("notes", notes);
    if let Job::Test(test) = &job {
        fields.insert("weight", test.spec.weight.to_string());
    }
    show(job, &FormState::keeping(fields))
}

async fn edit(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    match app.actions(&caller, &fields).edit(id).await {
        Ok(job) => Ok(redirect(&job.path())),
        Err(error) => show(
            app.coordinator.job(id).await?,
            &FormState::refused(fields, error),
        ),
    }
}

fn show(job: Job, state: &FormState) -> Result<Response> {
    let fields = vec![
        Field::text("name", "Name").required(),
        Field::text("weight", "Weight")
            .hint("Its share of the workers among the tests of its priority"),
        Field::long("notes", "Notes"),
    ];
    state.respond(&EditPage {
        layout: Layout::new(
            Section::Tests,
            format!("Edit {}", job.title().to_lowercase()),
        ),
        form: Form::new(format!("/tests/{}/edit", job.id()), "Save", fields).showing(state),
        job,
    })
}

async fn extend(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    Ok(redirect(
        &app.actions(&caller, &fields).extend(id).await?.path(),
    ))
}

async fn rerun(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    Ok(redirect(
        &app.actions(&caller, &fields).rerun(id).await?.path(),
    ))
}

async fn set_deleted<const DELETED: bool>(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    Ok(redirect(
        &app.coordinator
            .set_deleted(&caller, id, DELETED)
            .await?
            .path(),
    ))
}

async fn purge(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator.purge(&caller, id).await?;
    Ok(redirect("/?deleted=true"))
}
