//! The list of tests.

use std::num::NonZeroU32;

use askama::Template;
use askama::filters::HtmlSafe;
use axum::extract::State;
use axum::response::{Html, Response};
use elomill_model::State as TestState;
use elomill_server::{Coordinator, Facets, Fleet, internal::TestFilter};
use strum::VariantArray;

use super::pager::Pager;
use super::summary::{Summary, state_name};
use crate::app::App;
use crate::error::Result;
use crate::layout::{Layout, Section, render};
use crate::query::{Paging, Query, link, page_link};
use crate::server_url::ServerUrl;
use crate::text::{FormatCount, FormatFloat, FormatText, FormatTime};

#[derive(Template)]
#[template(path = "index.html")]
struct IndexPage {
    layout: Layout,
    filter: TestFilter,
    facets: Facets,
    server: ServerUrl,
    feed: String,
    list: LivePart,
}

#[derive(Template)]
#[template(path = "parts/tests.html")]
struct LivePart {
    fleet: Fleet,
    groups: [(&'static str, Vec<Summary>); 3],
    total: u64,
    is_filtered: bool,
    pager: Pager,
}

impl HtmlSafe for LivePart {}

pub async fn page(
    State(app): State<App>,
    server: ServerUrl,
    Query(filter): Query<TestFilter>,
    Query(Paging { page }): Query<Paging>,
) -> Result<Html<String>> {
    render(&IndexPage {
        layout: Layout::new(Section::Tests, "Tests"),
        facets: app.coordinator.facets().await?,
        server,
        feed: feed_address(&filter, page),
        list: LivePart::load(&app.coordinator, &filter, page).await?,
        filter,
    })
}

pub async fn feed(
    State(app): State<App>,
    Query(filter): Query<TestFilter>,
    Query(Paging { page }): Query<Paging>,
) -> Result<Response> {
    app.follow(feed_address(&filter, page), move |coordinator| {
        let filter = filter.clone();
        async move { LivePart::load(&coordinator, &filter, page).await }
    })
}

fn feed_address(filter: &TestFilter, page: NonZeroU32) -> String {
    page_link(&link("/live/tests", filter), page.get().into())
}

impl IndexPage {
    /// Each state with its name, and whether it is the chosen one.
    fn states(&self) -> impl Iterator<Item = (TestState, String, bool)> {
        let states = TestState::VARIANTS.iter();
        states.map(|&state| (state, state_name(state), self.filter.state == Some(state)))
    }
}

impl LivePart {
    async fn load(
        coordinator: &Coordinator,
        filter: &TestFilter,
        page: NonZeroU32,
    ) -> Result<Self> {
        let found = coordinator.find_tests(filter, page).await?;
        let (pager, total) = (Pager::new(&link("/", filter), &found), found.total);
        let (mut running, mut waiting, mut ended) = (Vec::new(), Vec::new(), Vec::new());
        for summary in found.items.into_iter().map(Summary::new) {
            // By the stored state, so that tests that take turns on a worker keep their places.
            match summary.test.progress.state {
                TestState::Running => running.push(summary),
                _ if summary.test.ended_at.is_none() => waiting.push(summary),
                _ => ended.push(summary),
            }
        }
        Ok(Self {
            fleet: coordinator.fleet(),
            groups: [("Started", running), ("Queued", waiting), ("Ended", ended)],
            total,
            is_filtered: *filter != TestFilter::default(),
            pager,
        })
    }
}
