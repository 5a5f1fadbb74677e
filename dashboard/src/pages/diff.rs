//! The page of a test's diff.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::Html;
use elomill_model::Test;
use elomill_proto::TestId;

use crate::app::App;
use crate::diff::Diff;
use crate::error::Result;
use crate::layout::{Layout, Section, Tab, render};
use crate::query::{DiffQuery, Query};
use crate::text::{FormatCount, FormatTime};

#[derive(Template)]
#[template(path = "test/diff.html")]
struct DiffPage {
    layout: Layout,
    test: Test,
    tab: Tab,
    diff: Diff,
    against: Option<TestId>,
}

pub async fn page(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Query(DiffQuery { against }): Query<DiffQuery>,
) -> Result<Html<String>> {
    let test = app.coordinator.summary(id).await?;
    render(&DiffPage {
        layout: Layout::new(Section::Tests, format!("Diff: {}", test.spec.name)),
        diff: app.diffs.of(&app.coordinator, &test, against).await?,
        against,
        test,
        tab: Tab::Diff,
    })
}
