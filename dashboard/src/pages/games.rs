//! The list of a test's games.

use askama::Template;
use axum::extract::{Path, State};
use axum::response::Html;
use elomill_arena::Side;
use elomill_model::Test;
use elomill_proto::TestId;
use elomill_server::{GameSummary, PairFilter, PairList, PairSummary};

use super::game::Round;
use super::summary::Tone;
use crate::app::App;
use crate::error::Result;
use crate::layout::{Layout, Section, Tab, render};
use crate::query::{PairQuery, Query};
use crate::text::{FormatCount, FormatTime};

#[derive(Template)]
#[template(path = "test/games.html")]
struct GamesPage {
    layout: Layout,
    test: Test,
    tab: Tab,
    query: PairQuery,
    pairs: PairList,
    damage: Vec<String>,
}

pub async fn page(
    State(app): State<App>,
    Path(id): Path<TestId>,
    Query(query): Query<PairQuery>,
) -> Result<Html<String>> {
    let test = app.coordinator.summary(id).await?;
    let found = app
        .coordinator
        .undamaged_pairs(&test, query.show, query.from);
    let (pairs, damage) = found.await?;
    render(&GamesPage {
        layout: Layout::new(Section::Tests, format!("Games: {}", test.spec.name)),
        pairs,
        damage,
        test,
        tab: Tab::Games,
        query,
    })
}

impl GamesPage {
    /// Each filter with its name and the counted pairs, or faulty games, that pass it.
    fn filters(&self) -> [(PairFilter, &'static str, u64); 8] {
        let tally = &self.test.progress.tally;
        let [lost_both, lost_one, _, won_one, won_both] = tally.pentanomial.0;
        let (won, lost) = (won_one + won_both, lost_one + lost_both);
        [
            (PairFilter::All, "All pairs", tally.pairs()),
            (PairFilter::Decisive, "Decisive", won + lost),
            (PairFilter::Won, "Won", won),
            (PairFilter::Lost, "Lost", lost),
            (PairFilter::Crash, "Crashes", tally.crashes),
            (PairFilter::TimeLoss, "Time losses", tally.time_losses),
            (PairFilter::Stall, "Stalls", tally.stalls),
            (
                PairFilter::IllegalMove,
                "Illegal moves",
                tally.illegal_moves,
            ),
        ]
    }
}

fn first_round(pair: &PairSummary) -> Round {
    Round::first(pair.pair)
}

/// A game's result for dev.
#[expect(
    clippy::trivially_copy_pass_by_ref,
    reason = "askama passes references"
)]
fn result(game: &GameSummary) -> (&'static str, Tone) {
    match game.winner {
        Some(Side::Dev) => ("Win", Tone::Good),
        Some(Side::Base) => ("Loss", Tone::Bad),
        None => ("Draw", Tone::Plain),
    }
}

/// Dev's points, then base's.
fn score(pair: &PairSummary) -> &'static str {
    let wins = |side| {
        pair.games
            .iter()
            .filter(|game| game.winner == Some(side))
            .count()
    };
    ["0 – 2", "½ – 1½", "1 – 1", "1½ – ½", "2 – 0"][2 + wins(Side::Dev) - wins(Side::Base)]
}
