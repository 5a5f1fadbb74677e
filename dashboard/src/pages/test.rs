//! A test's own page.

use std::borrow::Borrow;
use std::collections::HashSet;

use askama::Template;
use askama::filters::HtmlSafe;
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use elomill_arena::Sides;
use elomill_model::{Details, Fault, Figures, Job, Severity, Test};
use elomill_proto::TestId;
use elomill_server::Coordinator;
use elomill_stats::{Estimate, Pentanomial, Sprt};
use elomill_submit::GitUrl;

use super::action_bar;
use super::game::Round;
use super::settings::Settings;
use super::summary::{Summary, or_dash};
use super::tune::{Plot, plots};
use crate::app::App;
use crate::chart::{Axis, Chart, Stroke};
use crate::error::Result;
use crate::layout::{Layout, Section, Tab, redirect, render};
use crate::text::{FormatCount, FormatFloat, FormatText, FormatTime};

const PAIR_SCORES: [&str; 5] = ["0", "½", "1", "1½", "2"];

#[derive(Template)]
#[template(path = "test/result.html")]
struct TestPage<'a> {
    layout: Layout,
    test: &'a Test,
    tab: Tab,
    report: &'a LivePart,
}

#[derive(Template)]
#[template(path = "test/report.html")]
struct LivePart {
    summary: Summary,
    phase: &'static str,
    details: Details,
    settings: Settings,
    path: Option<Chart>,
    plots: Vec<Plot>,
    /// What a tune or a match has found, to be copied.
    result_block: String,
}

impl HtmlSafe for LivePart {}

/// One class of the pentanomial histogram.
struct Column {
    score: &'static str,
    pairs: u64,
    /// As a percentage of the tallest.
    height: f64,
}

pub async fn page(State(app): State<App>, Path(id): Path<TestId>) -> Result<Response> {
    let report = match app.coordinator.job(id).await? {
        Job::Test(test) => LivePart::of(&app.coordinator, *test).await?,
        series @ Job::Series(_) => return Ok(redirect(&series.path())),
    };
    let page = TestPage {
        layout: Layout::new(Section::Tests, report.title()),
        test: &report.summary.test,
        tab: Tab::Result,
        report: &report,
    };
    Ok(render(&page)?.into_response())
}

pub async fn feed(State(app): State<App>, Path(id): Path<TestId>) -> Result<Response> {
    app.coordinator.summary(id).await?;
    app.follow(format!("/live/tests/{id}"), move |coordinator| async move {
        LivePart::of(&coordinator, coordinator.test(id).await?).await
    })
}

impl LivePart {
    async fn of(coordinator: &Coordinator, mut test: Test) -> Result<Self> {
        // A test from an older release does not name its repository, which is likely its engine's.
        if test.frozen.repositories == Sides::default() {
            let engine = coordinator
                .engines()
                .await?
                .into_iter()
                .find(|it| it.name == test.spec.engine);
            let address = engine.and_then(|it| Some(it.url.parse::<GitUrl>().ok()?.web_address()));
            test.frozen.repositories = Sides::from_fn(|_| address.clone());
        }
        let path = coordinator.path(&test).await?;
        let plots = match test.spec.goal.tune() {
            Some(_) => plots(&test, &coordinator.waypoints(test.id).await?),
            None => Vec::new(),
        };
        let result_block = test.result_block();
        let details = test.details.take().unwrap_or_default();
        let summary = Summary::new(test);
        let has_path = summary.figures != Figures::default() && summary.test.imported.is_none();
        Ok(Self {
            phase: action_bar::phase(&summary.test.clone().into()),
            path: has_path.then(|| match summary.test.spec.goal.sprt() {
                Some(sprt) => llr_chart(&path, sprt),
                None => elo_chart(&path),
            }),
            settings: Settings::of(&summary.test),
            plots,
            result_block,
            summary,
            details,
        })
    }

    fn title(&self) -> String {
        format!(
            "{}: {}",
            self.summary.verdict(),
            self.summary.test.spec.name
        )
    }

    fn histogram(&self) -> impl Iterator<Item = Column> {
        let counts = self.summary.test.progress.tally.pentanomial.0;
        let axis = Axis::over(counts.map(|pairs| pairs as f64).into_iter().chain([0.0]));
        let classes = PAIR_SCORES.into_iter().zip(counts);
        classes.map(move |(score, pairs)| Column {
            score,
            pairs,
            height: axis.percent(pairs as f64),
        })
    }

    /// Each fault with a key that later faults do not change. A pair has two at most.
    fn faults(&self) -> impl Iterator<Item = (String, Round, &Fault)> {
        let mut seen = HashSet::new();
        self.details.faults.iter().map(move |fault| {
            let key = format!("{}-{}", fault.pair, seen.insert(fault.pair));
            (key, Round::first(fault.pair), fault)
        })
    }

    fn normalized_elo(&self) -> String {
        or_dash(self.summary.figures.estimate.nelo.map(|nelo| nelo.signed()))
    }

    fn superiority(&self) -> String {
        or_dash(self.summary.figures.estimate.los.map(|los| los.chance()))
    }
}

fn elo_of(counts: impl Borrow<Pentanomial>) -> String {
    let estimate = Estimate::of(*counts.borrow());
    let both = estimate.elo.zip(estimate.elo_error95);
    or_dash(both.map(|(elo, error)| format!("{} ± {error:.2}", elo.signed())))
}

fn games(counts: Pentanomial) -> f64 {
    2.0 * counts.pairs() as f64
}

fn games_axis(path: &[Pentanomial]) -> Axis {
    Axis::over(path.iter().copied().map(games).chain([0.0]))
}

fn llr_chart(path: &[Pentanomial], sprt: Sprt) -> Chart {
    let points = path.iter().map(|&counts| (games(counts), sprt.llr(counts)));
    let (lower, upper) = (sprt.lower(), sprt.upper());
    let y = Axis::over([lower, upper]).padded();
    Chart::new("The LLR against the number of games", games_axis(path), y)
        .level(Stroke::Pass, upper, format!("passes at {}", upper.signed()))
        .level(Stroke::Fail, lower, format!("fails at {}", lower.signed()))
        .line(Stroke::Main, [(0.0, 0.0)].into_iter().chain(points))
}

fn elo_chart(path: &[Pentanomial]) -> Chart {
    let estimates = path.iter().filter_map(|&counts| {
        let estimate = Estimate::of(counts);
        Some((games(counts), estimate.elo?, estimate.elo_error95?))
    });
    let estimates: Vec<_> = estimates.collect();
    // The first intervals are so wide that they would flatten the rest.
    let settled = &estimates[estimates.len() / 10..];
    let ends = settled
        .iter()
        .flat_map(|(_, elo, error)| [elo - error, elo + error]);
    let curve = |errors: f64| {
        settled
            .iter()
            .map(move |(x, elo, error)| (*x, elo + errors * error))
    };
    let description = "Elo and its 95% interval against the number of games";
    Chart::new(description, games_axis(path), Axis::over(ends).padded())
        .line(Stroke::Faint, curve(1.0))
        .line(Stroke::Faint, curve(-1.0))
        .line(Stroke::Main, curve(0.0))
}
