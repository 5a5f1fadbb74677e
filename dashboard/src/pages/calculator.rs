//! The SPRT calculator.

use askama::Template;
use axum::http::StatusCode;
use axum::response::Html;
use elomill_stats::Model;

use crate::calculator::{Calculator, CalculatorQuery, Prospect};
use crate::chart::{Axis, Chart, Stroke};
use crate::error::Result;
use crate::layout::{Layout, Section, render};
use crate::query::Query;
use crate::text::{FormatFloat, FormatText};

const CURVE_STEPS: u16 = 200;
const TABLE_STEPS: u16 = 16;

#[derive(Template)]
#[template(path = "calculator.html")]
struct CalculatorPage {
    layout: Layout,
    query: CalculatorQuery,
    results: Result<Results>,
}

struct Results {
    model: Model,
    chance: Chart,
    games: Chart,
    rows: Vec<Prospect>,
}

/// A mistake is shown beside the form, which keeps what was typed.
pub async fn page(Query(query): Query<CalculatorQuery>) -> Result<(StatusCode, Html<String>)> {
    let results = Calculator::new(&query).map(Results::new);
    let status = if results.is_ok() {
        StatusCode::OK
    } else {
        StatusCode::BAD_REQUEST
    };
    let page = CalculatorPage {
        layout: Layout::new(Section::Calculator, "SPRT calculator"),
        query,
        results,
    };
    Ok((status, render(&page)?))
}

impl Results {
    fn new(calculator: Calculator) -> Self {
        let curve = calculator.prospects(CURVE_STEPS);
        let x = Axis::over(curve.iter().map(|point| point.elo));
        let chances = curve
            .iter()
            .map(|point| (point.elo, 100.0 * point.pass_chance));
        let lengths = curve.iter().map(|point| (point.elo, point.games));
        let games = Axis::over(curve.iter().map(|point| 1.1 * point.games).chain([0.0]));
        let percent = Axis::over([0.0, 100.0]);
        Self {
            model: calculator.sprt.model(),
            chance: Chart::new("The chance of passing against true Elo", x, percent)
                .line(Stroke::Main, chances),
            games: Chart::new("The expected games against true Elo", x, games)
                .line(Stroke::Main, lengths),
            rows: calculator.prospects(TABLE_STEPS),
        }
    }
}
