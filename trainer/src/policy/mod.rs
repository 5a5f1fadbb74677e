//! Fits the engine's policy to the moves of people.

mod games;
pub mod predict;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use elomill_engine::human::policy::{self, HISTORY};
use elomill_engine::human::{Graph, softmax};

use crate::graph::{Example, Network};
use crate::training;
use games::{Choice, Chosen, Source, read_policy};

/// One position in this many is shown with fewer of the moves before it, as after `position fen`.
const POSITIONS_PER_SHORT_HISTORY: usize = 10;

#[derive(clap::Args)]
#[group(id = "policy")]
#[command(
    mut_arg("epochs", |it| it.default_value("1")),
    mut_arg("batch", |it| it.default_value("256")),
    mut_arg("rate", |it| it.default_value("0.0002")),
)]
pub struct Settings {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    run: training::Settings,
    /// Start from this policy [default: the engine's own]
    #[arg(long, value_name = "POLICY")]
    from: Option<PathBuf>,
    /// Start from random weights, which takes many games and a --rate near 0.002
    #[arg(long, conflicts_with = "from")]
    from_scratch: bool,
}

pub fn train(
    Settings {
        source,
        run,
        from,
        from_scratch,
    }: &Settings,
) -> Result<()> {
    run.check_outputs(&[&source.games, from.as_slice()].concat())?;
    let earlier = (!from_scratch)
        .then(|| read_policy(from.as_deref()))
        .transpose()?;
    let (games, kept) = source.read(run.limit)?;
    ensure!(kept > 0, "it takes at least 2 games, since one is held out");
    let [mut training, validation] = [&games[..kept], &games[kept..]]
        .map(|games| games.iter().flat_map(Chosen::choices).collect::<Vec<_>>());
    for (choice, number) in (training.iter_mut().step_by(POSITIONS_PER_SHORT_HISTORY)).zip(0..) {
        choice.history = number % HISTORY;
    }
    let (count, min, max) = (training.len(), source.min_rating, source.max_rating);
    let name = format!(
        "policy {count} {} {} {min:?} {max:?}",
        run.schedule(),
        run.seed
    );
    let network = (earlier.as_ref()).map_or(Network::Random(policy::row_count()), |it| {
        Network::Earlier(&it.0)
    });
    training::fit(&network, run, &name, &mut training, &validation)
}

impl Example for Choice<'_> {
    /// The place of the move that was played, among the outputs.
    type Target = usize;

    fn graph(&self) -> (Graph, usize) {
        let game = self.before();
        let moves = game.position().legal_moves();
        let played = moves.iter().position(|&mv| mv == self.played());
        (
            policy::graph(&game, &moves),
            played.expect("the game is legal"),
        )
    }

    /// The cross-entropy.
    fn loss(outputs: Vec<f32>, played: usize) -> (f32, Vec<f32>) {
        let mut chances = softmax(outputs);
        let loss = -chances[played].max(f32::MIN_POSITIVE).ln();
        chances[played] -= 1.0;
        (loss, chances)
    }
}
