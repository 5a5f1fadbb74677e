//! `elomill stats`.

use std::fs::File;
use std::io;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Context;
use elomill_arena::{PgnContent, PgnField, PgnResults, Sides};
use elomill_model::{Figures, Standings, State};
use elomill_stats::{Bounds, Encounter, Model, Pentanomial, Sprt, UnbiasedElo, Verdict};
use serde::Serialize;
use serde_json::json;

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
    /// Games from Elomill or another runner, compressed or not; - is the standard input. With more
    /// than two players, all are rated
    #[arg(long, group = "results", value_name = "FILE")]
    pgn: Option<PathBuf>,
    /// The player in that file from whose side to count [default: found from the names]
    #[arg(long, requires = "pgn", value_name = "NAME")]
    dev: Option<String>,
    /// The opponent, in a file with more than two players
    #[arg(long, requires = "pgn", value_name = "NAME")]
    base: Option<String>,
    /// Count only this part of a file with several events, time controls or runs
    #[arg(long, requires = "pgn", value_name = "N")]
    part: Option<NonZeroUsize>,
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

#[derive(Default, Serialize)]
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
    players: Option<Sides<String>>,
    warnings: Vec<String>,
    /// The counts behind the figures, if they are of single games.
    #[serde(skip)]
    single_games: Option<Pentanomial>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let sprt = args
        .sprt
        .map(|bounds| Sprt::new(bounds, args.alpha, args.beta, args.model))
        .transpose()?;
    let summary = match &args.pgn {
        Some(path) => match read_games(path, args)? {
            PgnContent::Match(games) => Summary::of_games(games, sprt),
            PgnContent::Field(field) => return rate(field, args.json),
        },
        None => Summary::of_pairs(args.ptnml.unwrap_or_default(), sprt),
    };
    if let Some(Sides { dev, base }) = &summary.players {
        terminal::note(format!("Counting for {dev} against {base}"));
    }
    summary.warnings.iter().for_each(terminal::warn);
    Ok(if args.json {
        terminal::print_json(&summary)
    } else {
        terminal::print(summary.text(sprt))
    }?)
}

fn rate(field: PgnField, json: bool) -> anyhow::Result<()> {
    let encounters = field.matches.iter().map(|it| Encounter {
        players: it.players,
        pairs: Pentanomial(it.pentanomial),
        single_games: it.single_games,
    });
    let encounters: Vec<_> = encounters.collect();
    let standings = Standings::of(&field.names, &encounters);
    let warnings = [field.warnings, standings.warnings].concat();
    warnings.iter().for_each(terminal::warn);
    let (ratings, games) = (standings.ratings, encounters.iter().map(Encounter::games));
    Ok(if json {
        terminal::print_json(
            &json!({"games": games.sum::<u64>(), "ratings": ratings, "warnings": warnings}),
        )
    } else {
        terminal::print(terminal::cross_table(&ratings))
    }?)
}

fn read_games(path: &Path, args: &Args) -> anyhow::Result<PgnContent> {
    let players = Sides {
        dev: args.dev.as_deref(),
        base: args.base.as_deref(),
    };
    let wants_match = players != Sides::default() || args.part.is_some() || args.sprt.is_some();
    let read = |path| {
        if wants_match {
            return PgnResults::of_match(path, players, args.part).map(PgnContent::Match);
        }
        PgnContent::read(path)
    };
    if path != "-" {
        return Ok(read(path)?);
    }
    // Compressed games can only be read from a file.
    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let copy = scratch.path().join("stdin");
    File::create(&copy)
        .and_then(|mut file| io::copy(&mut io::stdin(), &mut file))
        .context("cannot read the standard input")?;
    read(&copy).map_err(|mut error| {
        error.path = "the standard input".into();
        error.into()
    })
}

impl Summary {
    fn of_pairs(pentanomial: Pentanomial, sprt: Option<Sprt>) -> Self {
        let verdict = sprt.and_then(|sprt| sprt.verdict(pentanomial));
        Self {
            games: pentanomial.pairs().saturating_mul(2),
            pentanomial,
            figures: Figures::of(pentanomial, sprt),
            unbiased: sprt.and_then(|sprt| sprt.unbiased_elo(pentanomial)),
            verdict: verdict.map(|verdict| match verdict {
                Verdict::Passed => State::Passed,
                Verdict::Failed => State::Failed,
            }),
            ..Self::default()
        }
    }

    fn of_single_games([losses, draws, wins]: [u64; 3]) -> Self {
        let counts = Pentanomial([losses, 0, draws, 0, wins]);
        let figures = Figures::of_single_games([losses, draws, wins]);
        Self {
            games: counts.pairs(),
            figures,
            single_games: Some(counts),
            ..Self::default()
        }
    }

    fn of_games(games: PgnResults, sprt: Option<Sprt>) -> Self {
        let in_pairs = [games.losses, games.draws, games.wins];
        let [losses, draws, wins] = games.single_games.unwrap_or(in_pairs).map(Some);
        Self {
            wins,
            draws,
            losses,
            players: Some(games.names),
            warnings: games.warnings,
            ..match games.single_games {
                Some(counts) => Self::of_single_games(counts),
                None => Self::of_pairs(Pentanomial(games.pentanomial), sprt),
            }
        }
    }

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
        if let (Some(sprt), None) = (sprt, self.single_games) {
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
        lines.push(match self.single_games {
            Some(_) => "Penta | n/a, so the figures are from single games".to_owned(),
            None => format!("Penta | {}", self.pentanomial),
        });
        let counts = self.single_games.unwrap_or(self.pentanomial);
        let remarks = terminal::remarks_on_elo(counts, self.verdict.and(self.unbiased));
        if !remarks.is_empty() {
            lines.push(remarks);
        }
        lines.join("\n")
    }
}
