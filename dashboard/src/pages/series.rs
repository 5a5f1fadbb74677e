//! The list of series, and a series' own page.

use askama::Template;
use askama::filters::HtmlSafe;
use axum::extract::{Path, State};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use elomill_arena::Side;
use elomill_model::{Job, Member, Part, Series, SeriesStatus, Timeline};
use elomill_proto::TestId;
use elomill_server::Coordinator;

use super::action_bar::{self, ActionBar};
use super::settings::commit_link;
use super::summary::{Summary, shown_status, state_name};
use super::timeline;
use crate::access::{APPROVERS, DEVELOPERS};
use crate::app::App;
use crate::chart::Chart;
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
    actions: ActionBar,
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
        .route_for(APPROVERS, "/series/{series}/approve", post(approve))
        .route_for(DEVELOPERS, "/series/{series}/stop", post(stop))
        .route_for(DEVELOPERS, "/series/{series}/resume", post(resume))
}

async fn list(
    State(app): State<App>,
    Query(SeriesQuery { before }): Query<SeriesQuery>,
) -> Result<Html<String>> {
    let found = app.coordinator.list_series(before, u32::MAX, false).await?;
    let with_status = |series: Series| {
        let status = shown_status(&series);
        (series, status)
    };
    render(&ListPage {
        layout: Layout::new(Section::Series, "Series"),
        older: found.next,
        rows: found.items.into_iter().map(with_status).collect(),
    })
}

async fn page(State(app): State<App>, Path(id): Path<TestId>) -> Result<Response> {
    let job = app.coordinator.job(id).await?;
    let Job::Series(series) = job.clone() else {
        return Ok(redirect(&job.path()));
    };
    let report = LivePart {
        status: shown_status(&series),
        series,
    };
    let page = SeriesPage {
        layout: Layout::new(Section::Series, report.title()),
        report: &report,
        actions: ActionBar::new(job),
    };
    Ok(render(&page)?.into_response())
}

async fn approve(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Posted(caller, _): Posted,
) -> Result<Response> {
    app.coordinator.approve_series(&caller, id).await?;
    Ok(redirect(&format!("/series/{id}")))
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
            status: shown_status(&series),
            series,
        })
    }

    fn title(&self) -> String {
        format!("{}: {}", verdict(&self.status), self.series.name)
    }

    fn phase(&self) -> &'static str {
        action_bar::phase(&Job::Series(self.series.clone()))
    }

    /// Where a forge shows a member that is a commit.
    fn commit_link(&self, row: &Row) -> Option<String> {
        let test = row
            .member
            .test
            .as_ref()
            .filter(|_| self.series.kind.rule().has_commits)?;
        commit_link(&test.spec, &test.frozen, Side::Dev)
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

    /// Elo with its interval along the commits, once any has been measured.
    fn timeline(&self) -> Option<Chart> {
        let series = Some(&self.series).filter(|it| it.kind.rule().has_commits)?;
        let mut line = Timeline::shown_for(series);
        let is_commit = |it: &&Member| it.info.part != Part::Confirmation;
        line.commits
            .truncate(series.members.iter().filter(is_commit).count());
        timeline::chart(&line.commits)
    }
}

fn verdict(status: &SeriesStatus) -> String {
    state_name(status.state)
}
