//! The list of tests.

use std::num::NonZeroU32;

use askama::Template;
use askama::filters::HtmlSafe;
use axum::extract::State;
use axum::response::{Html, Response};
use elomill_model::{Report, Schedule, Series, SeriesStatus, State as TestState};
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
    groups: [(&'static str, Vec<Row>); 3],
    total: u64,
    is_filtered: bool,
    pager: Pager,
}

impl HtmlSafe for LivePart {}

enum Row {
    Test(Box<Summary>),
    Series(Box<SeriesRow>),
}

struct SeriesRow {
    series: Series,
    status: SeriesStatus,
    /// The test whose figures stand for the series: a chain's latest stage, or a race's leader.
    focus: Option<Summary>,
    faults: u64,
    ended_at: Option<jiff::Timestamp>,
}

impl SeriesRow {
    fn new(series: Series) -> Self {
        let (status, rule) = (super::summary::shown_status(&series), series.kind.rule());
        let has_focus = rule.report == Report::EachResult || rule.schedule == Schedule::LeaderOnly;
        Self {
            focus: series
                .test_at(status.focus)
                .filter(|_| has_focus)
                .cloned()
                .map(Summary::new),
            faults: series
                .own_tests()
                .iter()
                .map(|test| test.progress.tally.faults())
                .sum(),
            ended_at: series
                .tests()
                .filter_map(|test| test.ended_at)
                .max()
                .filter(|_| !status.state.is_active()),
            series,
            status,
        }
    }
}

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
    fn has_further_filters(&self) -> bool {
        let TestFilter {
            words,
            engine,
            author,
            state,
            ..
        } = self.filter.clone();
        self.filter
            != TestFilter {
                words,
                engine,
                author,
                state,
                ..TestFilter::default()
            }
    }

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
        let found = coordinator.find_rows(filter, page).await?;
        let (pager, total) = (Pager::new(&link("/", filter), &found), found.total);
        let (mut running, mut waiting, mut ended) = (Vec::new(), Vec::new(), Vec::new());
        for test in found.items {
            // By the stored state, so that tests that take turns on a worker keep their places.
            let group = match test.progress.state {
                TestState::Running => &mut running,
                _ if test.ended_at.is_none() => &mut waiting,
                _ => &mut ended,
            };
            let series = match test.series.filter(|_| filter.state.is_none()) {
                // A series that cannot be read still has its test in the list.
                Some(id) => coordinator.series_summary(id).await.ok(),
                None => None,
            };
            group.push(match series {
                Some(series) => Row::Series(Box::new(SeriesRow::new(series))),
                None => Row::Test(Box::new(Summary::new(test))),
            });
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
