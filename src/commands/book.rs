//! `elomill book`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::{env, thread};

use anyhow::{Context, ensure};
use elomill_arena::{
    Book, BookCheck, BookGenerator, Dropped, EngineCommand, Limit, OutputFile, Variant,
};
use indicatif::ProgressBar;

use crate::{output, terminal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Count a book's openings and repeats, and list its problems by line
    Check(CheckArgs),
    /// Make a book from random moves, keeping the positions that an engine finds playable
    Generate(GenerateArgs),
}

#[derive(clap::Args)]
pub struct CheckArgs {
    /// EPD or PGN, compressed or not
    file: PathBuf,
    /// Read it as a Chess960 book
    #[arg(long)]
    chess960: bool,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct GenerateArgs {
    /// The UCI engine that scores the positions
    #[arg(long, value_name = "PROGRAM")]
    engine: PathBuf,
    /// The EPD file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The positions to keep
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u64,
    /// The random moves that lead to each
    #[arg(long, value_name = "N", default_value_t = 8)]
    plies: u32,
    /// The greatest advantage for either side, in centipawns
    #[arg(long, value_name = "CP", default_value_t = 100)]
    max_score: u32,
    /// The nodes to search in each position
    #[arg(long, value_name = "N", default_value = "5000")]
    nodes: NonZeroU64,
    /// Picks the random moves
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Start from random Chess960 positions
    #[arg(long)]
    chess960: bool,
    /// The engines to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    concurrency: Option<NonZeroUsize>,
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Check(args) => check(&args),
        Command::Generate(args) => generate(args),
    }
}

fn variant(chess960: bool) -> Variant {
    if chess960 {
        Variant::Chess960
    } else {
        Variant::Standard
    }
}

fn check(args: &CheckArgs) -> anyhow::Result<()> {
    let found = Book::check(&args.file, variant(args.chess960))?;
    if args.json {
        terminal::print_json(&found)
    } else {
        terminal::print(findings(&found))
    }?;
    let file = args.file.display();
    if let Some(first) = found.problems.first() {
        anyhow::bail!(
            "{file} cannot be used until its problems are fixed; the first is at {first}"
        );
    }
    ensure!(found.openings > 0, "{file} holds no playable opening");
    Ok(())
}

fn findings(found: &BookCheck) -> String {
    let dropped = |dropped: &Dropped| {
        let lines: Vec<_> = dropped.lines.iter().map(ToString::to_string).collect();
        let more = if dropped.count > lines.len() as u64 {
            ", ..."
        } else {
            ""
        };
        match dropped.count {
            0 => "0".to_owned(),
            count => format!("{count}, dropped (line {}{more})", lines.join(", ")),
        }
    };
    let mut lines = vec![
        format!("Openings | {}", found.openings),
        format!("Repeats  | {}", dropped(&found.repeats)),
        format!("Finished | {}", dropped(&found.finished)),
        format!("Castling | {}", dropped(&found.castling_rights)),
        format!("Problems | {}", found.problem_count),
    ];
    lines.extend(found.problems.iter().map(|problem| format!("  {problem}")));
    lines.join("\n")
}

fn generate(args: GenerateArgs) -> anyhow::Result<()> {
    let out = args.out.display();
    ensure!(
        !args.out.is_file(),
        "{out} exists already; remove it, or name another file"
    );
    let engine = EngineCommand {
        program: args.engine,
        working_dir: env::current_dir()?,
        ..EngineCommand::default()
    };
    let generator = BookGenerator {
        count: args.count,
        plies: args.plies,
        max_score: args.max_score,
        limit: Limit::Nodes(args.nodes),
        seed: args.seed,
        variant: variant(args.chess960),
        threads: args
            .concurrency
            .map_or_else(thread::available_parallelism, Ok)?,
    };
    output::check(&args.out, &[])?;
    let progress = ProgressBar::new(args.count);
    let book = generator.run(&engine, |kept| progress.set_position(kept));
    progress.finish_and_clear();
    OutputFile::write(&args.out, book?).with_context(|| format!("cannot write {out}"))?;
    Ok(terminal::print(format!(
        "Wrote {} openings to {out}",
        args.count
    ))?)
}
