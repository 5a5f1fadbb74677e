//! The queue of tests that wait for approval, each with its diff.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::{Html, Response};
use axum::routing::{get, post};
use elomill_model::Test;
use elomill_proto::TestId;

use super::settings::Settings;
use crate::access::APPROVERS;
use crate::app::App;
use crate::diff::Diff;
use crate::error::Result;
use crate::fields::Posted;
use crate::layout::{Layout, Section, redirect, render};
use crate::routes::Routes;
use crate::text::{FormatCount, FormatText, FormatTime};

/// Each diff takes two snapshots apart, so a long queue is shown in parts.
const SHOWN: usize = 10;

pub fn routes() -> Routes {
    Routes::default()
        .route_for(APPROVERS, "/approvals", get(page))
        .route_for(APPROVERS, "/approvals/{id}/approve", post(decide::<true>))
        .route_for(APPROVERS, "/approvals/{id}/reject", post(decide::<false>))
}

#[derive(Template)]
#[template(path = "approvals.html")]
struct ApprovalsPage {
    layout: Layout,
    waiting: Vec<(Test, Settings, Result<Diff>)>,
    more: usize,
}

async fn page(State(app): State<App>) -> Result<Html<String>> {
    let (ids, mut waiting) = (app.coordinator.awaiting_approval(), Vec::new());
    for &id in ids.iter().take(SHOWN) {
        let test = app.coordinator.summary(id).await?;
        let (settings, diff) = (
            Settings::of(&test),
            app.diffs.of(&app.coordinator, &test, None).await,
        );
        waiting.push((test, settings, diff));
    }
    render(&ApprovalsPage {
        layout: Layout::new(Section::Approvals, "Approvals"),
        more: ids.len() - waiting.len(),
        waiting,
    })
}

async fn decide<const APPROVED: bool>(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    if APPROVED {
        app.coordinator.approve(&caller, id).await?;
    } else {
        app.coordinator.stop(&caller, id).await?;
    }
    Ok(redirect("/approvals"))
}
