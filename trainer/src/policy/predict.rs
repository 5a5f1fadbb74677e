//! Counts how often the engine's tree search finds the move that a person played.

use std::io::{Write, stdout};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use elomill_engine::human::Style;
use elomill_engine::search::{Limits, Search, Signals, Table};

use super::games::{Choice, Chosen, Source, read_policy};
use crate::system::{self, map_on_threads, note};

/// The first five moves are left out, since they are played from memory.
const FIRST_PLY: usize = 10;

#[derive(clap::Args)]
#[group(id = "predict")]
pub struct Settings {
    #[command(flatten)]
    source: Source,
    /// [default: the engine's own]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The nodes of each search. With 1, the policy chooses alone
    #[arg(long, default_value = "1")]
    nodes: NonZeroU64,
    /// Try at most so many positions, spread evenly over the games
    #[arg(long)]
    positions: Option<NonZeroUsize>,
    /// Use all games, and not only those that `policy` holds out with the same files and ratings
    #[arg(long)]
    all: bool,
    /// [default: all cores]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
}

pub fn predict(settings: &Settings) -> Result<()> {
    let style = Style::new(Some(read_policy(settings.policy.as_deref())?));
    let (games, kept) = settings.source.read(None)?;
    let games = &games[if settings.all { 0 } else { kept }..];
    let choices = games.iter().flat_map(Chosen::choices);
    let choices: Vec<_> = choices.filter(|it| it.ply >= FIRST_PLY).collect();
    ensure!(
        !choices.is_empty(),
        "the games have no moves after the fifth"
    );
    let count = settings
        .positions
        .map_or(usize::MAX, NonZeroUsize::get)
        .min(choices.len());
    let spread = (0..count).map(|index| choices[index * choices.len() / count]);
    let tried: Vec<_> = spread
        .map(|it| Choice {
            history: usize::MAX,
            ..it
        })
        .collect();

    note(format_args!(
        "searching {count} positions of {} games\n",
        games.len()
    ));
    let limits = Limits {
        nodes: Some(settings.nodes.get()),
        ..Limits::default()
    };
    let search = Search::with_built_in_weights(Table::default());
    let hits = map_on_threads(
        &mut vec![(); system::threads(settings.threads)],
        &tried,
        |it, ()| {
            let report = style.run(&search, &it.before(), &limits, &Signals::default(), |_| {});
            report.line[0] == it.played()
        },
    );
    let share = hits.iter().filter(|&&hit| hit).count() as f64 / count as f64;
    let margin = 1.96 * (share * (1.0 - share) / count as f64).sqrt();
    _ = writeln!(
        stdout(),
        "matched {:.1}% ± {:.1}% of {count} moves",
        100.0 * share,
        100.0 * margin
    );
    Ok(())
}
