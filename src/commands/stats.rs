//! `elomill stats`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;
use elomill_arena::{PgnResults, read_results};
use elomill_server::{Figures, State};
use elomill_stats::{Bounds, Model, Pentanomial, Sprt, UnbiasedElo, Verdict};
use serde::Serialize;

use crate::terminal;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("results").required(true))]
pub struct Args {
    /// Pairs by dev's score
    #[arg(
        long,
        group = "results",
        value_name = "LL,LD,DD,WD,WW",
        allow_hyphen_values = true
    )]
    ptnml: Option<Pentanomial>,
    /// Games from Elomill, fastchess or Cute Chess; - is the standard input
    #[arg(long, group = "results", value_name = "FILE")]
    pgn: Option<PathBuf>,
    /// The player in that file from whose side to count [default: found from the names]
    #[arg(long, requires = "pgn", value_name = "NAME")]
    dev: Option<String>,
    /// Also give the LLR of the SPRT with these bounds
    #[arg(long, value_name = "ELO0,ELO1", allow_hyphen_values = true)]
    sprt: Option<Bounds>,
    /// The scale of the bounds: normalized or logistic
    #[arg(long, default_value_t, value_hint = clap::ValueHint::Other)]
    model: Model,
    /// The false-pass rate
    #[arg(long, value_name = "RATE", default_value_t = 0.05)]
    alpha: f64,
    /// The false-fail rate
    #[arg(long, value_name = "RATE", default_value_t = 0.05)]
    beta: f64,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Summary {
    games: u64,
    /// The counts of pairs alone do not tell these.
    wins: Option<u64>,
    draws: Option<u64>,
    losses: Option<u64>,
    pentanomial: Pentanomial,
    #[serde(flatten)]
    figures: Figures,
    verdict: Option<State>,
    /// As if the SPRT had ended on these counts.
    unbiased: Option<UnbiasedElo>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let sprt = args
        .sprt
        .map(|bounds| Sprt::new(bounds, args.alpha, args.beta, args.model))
        .transpose()?;
    let games = args
        .pgn
        .as_deref()
        .map(|path| read_games(path, args.dev.as_deref()))
        .transpose()?;
    games.iter().for_each(explain_pairing);

    let pentanomial = games
        .as_ref()
        .map(|games| Pentanomial(games.pentanomial))
        .or(args.ptnml)
        .unwrap_or_default();
    let summary = Summary {
        games: pentanomial.pairs().saturating_mul(2),
        wins: games.as_ref().map(|games| games.wins),
        draws: games.as_ref().map(|games| games.draws),
        losses: games.as_ref().map(|games| games.losses),
        pentanomial,
        figures: Figures::of(pentanomial, sprt),
        unbiased: sprt.and_then(|sprt| sprt.unbiased_elo(pentanomial)),
        verdict: sprt
            .and_then(|sprt| sprt.verdict(pentanomial))
            .map(|verdict| match verdict {
                Verdict::Passed => State::Passed,
                Verdict::Failed => State::Failed,
            }),
    };
    Ok(if args.json {
        terminal::print_json(&summary)
    } else {
        terminal::print(summary.text(sprt))
    }?)
}

fn read_games(path: &Path, dev: Option<&str>) -> anyhow::Result<PgnResults> {
    if path != "-" {
        return Ok(read_results(path, dev)?);
    }
    // Compressed games can only be read from a file.
    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let copy = scratch.path().join("stdin");
    File::create(&copy)
        .and_then(|mut file| io::copy(&mut io::stdin(), &mut file))
        .context("cannot read the standard input")?;
    read_results(&copy, dev).map_err(|mut error| {
        error.path = "the standard input".into();
        error.into()
    })
}

fn explain_pairing(games: &PgnResults) {
    terminal::note(format!(
        "Counting for {} against {}",
        games.names.dev, games.names.base
    ));
    if games.unpaired > 0 {
        terminal::warn(format!(
            "games left out for want of a finished partner: {}",
            games.unpaired
        ));
    }
}

impl Summary {
    fn text(&self, sprt: Option<Sprt>) -> String {
        let Self { figures, games, .. } = self;
        let mut lines = vec![
            format!("Elo   | {}", figures.elo_with_confidence()),
            format!("nElo  | {}", Figures::format(figures.estimate.nelo)),
            format!(
                "LOS   | {}",
                figures
                    .estimate
                    .los
                    .map_or("n/a".to_owned(), |los| format!("{:.2}%", 100.0 * los))
            ),
        ];
        if let Some(sprt) = sprt {
            let verdict = self
                .verdict
                .map_or("undecided".to_owned(), |state| state.to_string());
            lines.push(format!("LLR   | {}", figures.llr_text(sprt)));
            lines.push(format!("SPRT  | {verdict}, with {} bounds", sprt.model()));
        }
        lines.push(match (self.wins, self.losses, self.draws) {
            (Some(wins), Some(losses), Some(draws)) => {
                format!("Games | N: {games} W: {wins} L: {losses} D: {draws}")
            }
            _ => format!("Games | N: {games}"),
        });
        lines.push(format!("Penta | {}", self.pentanomial));
        let remarks = terminal::remarks_on_elo(self.pentanomial, self.verdict.and(self.unbiased));
        if !remarks.is_empty() {
            lines.push(remarks);
        }
        lines.join("\n")
    }
}
