//! One game on a board.

use std::fmt;
use std::num::NonZeroU64;
use std::str::FromStr;

use askama::Template;
use axum::extract::{Path, State};
use axum::response::Html;
use elomill_arena::Side;
use elomill_model::Test;
use elomill_proto::TestId;
use elomill_server::{GameSummary, PairSummary};

use crate::app::App;
use crate::chart::{Axis, Chart, Stroke};
use crate::error::{Error, Result};
use crate::layout::{Layout, Section, Tab, render};
use crate::replay::{Replay, ReplayMove, find_pair};
use crate::text::{FormatText, FormatTime};

/// Scores beyond this many pawns are drawn at the chart's edge.
const MAX_PAWNS: f64 = 8.0;

/// A game's name, as in the `Round` tag of the PGN: `12.2` is the second game of pair 11.
#[derive(Clone, Copy)]
pub struct Round {
    pair: u64,
    white: Side,
}

#[derive(Template)]
#[template(path = "test/game.html")]
struct GamePage {
    layout: Layout,
    test: Test,
    tab: Tab,
    round: Round,
    pair: PairSummary,
    /// None once the moves have expired.
    replay: Option<Replay>,
}

pub async fn page(
    State(app): State<App>,
    Path((id, round)): Path<(TestId, String)>,
) -> Result<Html<String>> {
    let round: Round = round.parse()?;
    let test = app.coordinator.summary(id).await?;
    let record = find_pair(&app.coordinator, &test, round.pair).await?;
    let variant = test.spec.setup.rules.variant;
    let replay = record
        .games
        .map(|played| Replay::new(&played, round.place(), variant));
    render(&GamePage {
        layout: Layout::new(Section::Tests, format!("Game {round}: {}", test.spec.name)),
        test,
        tab: Tab::Games,
        round,
        pair: record.summary,
        replay: replay.transpose()?,
    })
}

impl GamePage {
    fn game(&self) -> GameSummary {
        self.pair.games[self.round.place()]
    }

    fn outcome(&self) -> String {
        let GameSummary { winner, ending } = self.game();
        match winner {
            Some(side) => format!("{side} wins by {ending}").capitalized(),
            None => format!("Drawn by {ending}"),
        }
    }

    fn mover(&self, step: &ReplayMove) -> Side {
        if step.white {
            self.round.white
        } else {
            self.round.white.other()
        }
    }

    /// Both engines' scores against the plies, which the board's script counts in the same way.
    fn scores(&self, replay: &Replay) -> Chart {
        let curve = |side| {
            let steps = (1_u32..).zip(&replay.moves);
            let own = steps.filter(move |(_, step)| self.mover(step) == side);
            own.filter_map(|(ply, step)| Some((f64::from(ply), step.search?.pawns()?)))
        };
        let scores = Side::BOTH.into_iter().flat_map(curve);
        let pawns = scores.map(|(_, pawns)| pawns.clamp(-MAX_PAWNS, MAX_PAWNS));
        let x = Axis::over([0.0, replay.moves.len() as f64]);
        let y = Axis::over(pawns.chain([-1.0, 1.0]));
        Chart::new("Both engines' scores against the plies", x, y)
            .line(Stroke::Second, curve(Side::Base))
            .line(Stroke::Main, curve(Side::Dev))
    }
}

impl Round {
    /// The game of this pair in which dev has White.
    pub fn first(pair: u64) -> Self {
        let white = Side::Dev;
        Self { pair, white }
    }

    /// The other game of the same pair.
    pub fn other(self) -> Self {
        let white = self.white.other();
        Self { white, ..self }
    }

    pub fn number(self) -> u64 {
        self.pair + 1
    }

    fn place(self) -> usize {
        usize::from(self.white == Side::Base)
    }
}

impl fmt::Display for Round {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.number(), self.place() + 1)
    }
}

impl FromStr for Round {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let first = |number: &str| Some(Self::first(number.parse::<NonZeroU64>().ok()?.get() - 1));
        let round = match text.split_once('.') {
            Some((number, "1")) => first(number),
            Some((number, "2")) => first(number).map(Self::other),
            _ => None,
        };
        round.ok_or_else(|| Error::not_found("a game is named by its round, such as 12.1 or 12.2"))
    }
}
