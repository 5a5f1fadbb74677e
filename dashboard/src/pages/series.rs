//! The list of series, and a series' own page.

use askama::Template;
use askama::filters::HtmlSafe;
use axum::extract::{Path, State};
use axum::response::{Html, Response};
use axum::routing::{get, post};
use elomill_model::{Member, Part, Report, Series, SeriesStatus, Test};
use elomill_proto::TestId;
use elomill_server::Coordinator;

use super::summary::{Summary, state_name};
use super::test_actions::phase_of;
use crate::access::DEVELOPERS;
use crate::app::App;
use crate::chart::{Axis, Chart, Estimate, Stroke};
use crate::error::Result;
use crate::fields::Posted;
use crate::layout::{Layout, Section, redirect, render};
use crate::query::{Query, SeriesQuery};
use crate::routes::Routes;
use crate::text::{FormatCount, FormatFloat, FormatText, FormatTime};

#[derive(Template)]
#[template(path = "series/list.html")]
struct ListPage {
    layout: Layout,
    rows: Vec<(Series, SeriesStatus)>,
    /// Where the next page starts, if there may be one.
    older: Option<TestId>,
}

#[derive(Template)]
#[template(path = "series/page.html")]
struct SeriesPage<'a> {
    layout: Layout,
    report: &'a LivePart,
}

#[derive(Template)]
#[template(path = "series/report.html")]
struct LivePart {
    series: Series,
    status: SeriesStatus,
}

impl HtmlSafe for LivePart {}

struct Row<'a> {
    place: usize,
    member: &'a Member,
    status: String,
    /// Whether it is what the series has found.
    is_found: bool,
    test: Option<Summary>,
}

pub fn routes() -> Routes {
    Routes::default()
        .route("/series", get(list))
        .route("/series/{series}", get(page))
        .route("/live/series/{series}", get(feed))
        .route_for(DEVELOPERS, "/series/{series}/stop", post(stop))
        .route_for(DEVELOPERS, "/series/{series}/resume", post(resume))
}

async fn list(
    State(app): State<App>,
    Query(SeriesQuery { before }): Query<SeriesQuery>,
) -> Result<Html<String>> {
    let found = app.coordinator.list_series(before, u32::MAX).await?;
    let with_status = |series: Series| {
        let status = series.status();
        (series, status)
    };
    render(&ListPage {
        layout: Layout::new(Section::Series, "Series"),
        older: found.next,
        rows: found.items.into_iter().map(with_status).collect(),
    })
}

async fn page(State(app): State<App>, Path(id): Path<TestId>) -> Result<Html<String>> {
    let report = LivePart::load(&app.coordinator, id).await?;
    render(&SeriesPage {
        layout: Layout::new(Section::Series, report.title()),
        report: &report,
    })
}

async fn feed(State(app): State<App>, Path(id): Path<TestId>) -> Result<Response> {
    app.coordinator.get_series(id).await?;
    app.follow(
        format!("/live/series/{id}"),
        move |coordinator| async move { LivePart::load(&coordinator, id).await },
    )
}

async fn stop(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator.stop_series_tests(&caller, id).await?;
    Ok(redirect(&format!("/series/{id}")))
}

async fn resume(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, fields): Posted,
) -> Result<Response> {
    app.actions(&caller, &fields).resume_series(id).await?;
    Ok(redirect(&format!("/series/{id}")))
}

impl LivePart {
    async fn load(coordinator: &Coordinator, id: TestId) -> Result<Self> {
        let series = coordinator.get_series(id).await?;
        Ok(Self {
            status: series.status(),
            series,
        })
    }

    fn title(&self) -> String {
        format!("{}: {}", verdict(&self.status), self.series.name)
    }

    /// Decides which buttons it has.
    fn phase(&self) -> &'static str {
        phase_of(self.status.state)
    }

    /// The number by which the timeline knows a commit.
    fn number(&self, row: &Row) -> String {
        if self.series.kind.rule().has_commits && row.member.info.origin.commit.is_some() {
            format!("{}. ", row.place)
        } else {
            String::new()
        }
    }

    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let members = self.series.members.iter().enumerate();
        let shown =
            members.filter(|(_, it)| it.info.part != Part::Confirmation || it.test.is_some());
        shown.map(|(place, member)| Row {
            place,
            member,
            status: self.series.member_status(member).capitalized(),
            is_found: self.status.found.contains(&place),
            test: member.test.clone().map(Summary::new),
        })
    }

    /// The results that are ready to paste: a race's winner's, or those of a chain's stages.
    fn result_blocks(&self) -> Option<String> {
        let tests: Vec<_> = match self.series.kind.rule().report {
            Report::EachResult => self.series.tests().collect(),
            Report::Table | Report::Timeline | Report::CrossTable => {
                self.series.winner().into_iter().collect()
            }
        };
        let played = tests
            .into_iter()
            .filter(|test| test.progress.tally.pairs() > 0);
        played
            .map(Test::result_block)
            .reduce(|blocks, block| format!("{blocks}\n\n{block}"))
    }

    /// Elo with its interval along the commits, once any has been measured.
    fn timeline(&self) -> Option<Chart> {
        let members = self.series.members.iter();
        let commits = members.filter(|it| it.info.part != Part::Confirmation);
        let estimates: Vec<_> = (0..).zip(commits.clone()).filter_map(estimate).collect();
        if !self.series.kind.rule().has_commits || estimates.iter().all(|it| it.error == 0.0) {
            return None;
        }
        let ends = estimates.iter().flat_map(Estimate::interval);
        let x = Axis::over([-0.5, commits.count() as f64 - 0.5]).in_whole_steps();
        let y = Axis::over(ends.chain([0.0])).padded();
        let chart = Chart::new("Elo and its 95% interval for each commit", x, y)
            .line(Stroke::Faint, estimates.iter().map(|it| (it.x, it.y)));
        Some(estimates.into_iter().fold(chart, Chart::estimate))
    }
}

/// A commit's Elo, if it has been measured or is the one that the others are measured against.
fn estimate((place, member): (u32, &Member)) -> Option<Estimate> {
    let (elo, error) = match &member.test {
        Some(test) => {
            let estimate = test.figures().estimate;
            estimate.elo.zip(estimate.elo_error95)?
        }
        None if member.info.part == Part::Reference => (0.0, 0.0),
        None => return None,
    };
    Some(Estimate {
        x: place.into(),
        y: elo,
        error,
        title: format!("{}: {}", member.title(), elo.signed()),
    })
}

fn verdict(status: &SeriesStatus) -> String {
    state_name(status.state)
}
