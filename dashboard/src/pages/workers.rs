//! The machines, and the people who lend them.

use std::num::NonZeroU32;

use askama::Template;
use askama::filters::HtmlSafe;
use axum::extract::State;
use axum::response::{Html, Response};
use elomill_server::{Contributor, Coordinator, Fleet, Page, Playing, WorkerProfile};

use super::pager::Pager;
use crate::app::App;
use crate::error::Result;
use crate::layout::{Layout, Section, render};
use crate::query::{Paging, Query, page_link};
use crate::server_url::ServerUrl;
use crate::text::{FormatCount, FormatFloat, FormatText};

#[derive(Template)]
#[template(path = "workers.html")]
struct WorkersPage {
    layout: Layout,
    server: ServerUrl,
    feed: String,
    list: LivePart,
}

#[derive(Template)]
#[template(path = "parts/workers.html")]
struct LivePart {
    fleet: Fleet,
    workers: Vec<WorkerProfile>,
    pager: Pager,
}

impl HtmlSafe for LivePart {}

#[derive(Template)]
#[template(path = "contributors.html")]
struct ContributorsPage {
    layout: Layout,
    pager: Pager,
    contributors: Page<Contributor>,
}

pub async fn page(
    State(app): State<App>,
    server: ServerUrl,
    Query(Paging { page }): Query<Paging>,
) -> Result<Html<String>> {
    render(&WorkersPage {
        layout: Layout::new(Section::Workers, "Workers"),
        server,
        feed: feed_address(page),
        list: LivePart::load(&app.coordinator, page).await?,
    })
}

pub async fn feed(
    State(app): State<App>,
    Query(Paging { page }): Query<Paging>,
) -> Result<Response> {
    app.follow(feed_address(page), move |coordinator| async move {
        LivePart::load(&coordinator, page).await
    })
}

pub async fn contributors(
    State(app): State<App>,
    Query(Paging { page }): Query<Paging>,
) -> Result<Html<String>> {
    let contributors = app.coordinator.contributors(page).await?;
    render(&ContributorsPage {
        layout: Layout::new(Section::Contributors, "Contributors"),
        pager: Pager::new("/contributors", &contributors),
        contributors,
    })
}

fn feed_address(page: NonZeroU32) -> String {
    page_link("/live/workers", page.get().into())
}

impl LivePart {
    async fn load(coordinator: &Coordinator, page: NonZeroU32) -> Result<Self> {
        let workers = coordinator.workers(page).await?;
        Ok(Self {
            fleet: coordinator.fleet(),
            pager: Pager::new("/workers", &workers),
            workers: workers.items,
        })
    }
}
