//! The CPU that Elomill and fastchess each spend on running the same games. Linux only.
//!
//! `cargo bench --bench runner_cpu -- --fastchess PATH --engine PATH`

use std::fmt::Write as _;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use elomill_arena::{Book, Variant};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use shakmaty::{EnPassantMode, fen::Fen};

/// The unit of the times in `/proc`.
const TICKS_PER_SECOND: f64 = 100.0;

#[derive(Parser)]
struct Args {
    /// The peer's executable
    #[arg(long)]
    fastchess: PathBuf,
    /// The engine that plays both sides
    #[arg(long)]
    engine: PathBuf,
    /// `depth=N` or `nodes=N`
    #[arg(long, default_value = "depth=1")]
    limit: String,
    /// The openings, each of which is played with both colours
    #[arg(long, default_value_t = 1000)]
    pairs: u64,
    /// Games at once
    #[arg(long, default_value_t = 2)]
    concurrency: u32,
    /// Runs of each runner, in turn; the medians are reported
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// Another `elomill`, which takes its turn too
    #[arg(long, value_name = "PATH")]
    baseline: Option<PathBuf>,
    /// Passed by Cargo
    #[arg(long, hide = true)]
    bench: bool,
}

/// Seconds.
#[derive(Clone, Copy)]
struct Cost {
    wall: f64,
    /// The runner's process with all its threads.
    own: f64,
    /// The processes that it started.
    children: f64,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let folder = tempfile::tempdir()?;
    let book = folder.path().join("book.epd");
    write_book(&book, args.pairs)?;

    let built = PathBuf::from(env!("CARGO_BIN_EXE_elomill"));
    let programs: Vec<_> = [&built].into_iter().chain(&args.baseline).collect();
    let (mut ours, mut theirs) = (vec![Vec::new(); programs.len()], Vec::new());
    for _ in 0..args.rounds {
        let (cost, their_output) = measure(fastchess(&args, &book)?, folder.path())?;
        theirs.push(cost);
        for (program, costs) in programs.iter().zip(&mut ours) {
            let data = tempfile::tempdir_in(&folder)?;
            let (cost, our_output) =
                measure(elomill(program, &args, &book, data.path())?, folder.path())?;
            costs.push(cost);
            check_same_results(&our_output, &their_output)?;
        }
    }
    let moves = count_moves(&folder.path().join("ours.pgn"))?;

    let games = 2 * args.pairs;
    println!(
        "{games} games and {moves} moves at {}, {} at once",
        args.limit, args.concurrency
    );
    println!("runner     own CPU/move  own share  cores busy  games/s");
    let (baseline, ours, theirs) = (
        ours.get(1).map(|it| median(it)),
        median(&ours[0]),
        median(&theirs),
    );
    let rows = [("elomill", ours), ("fastchess", theirs)].into_iter();
    for (name, cost) in rows.chain(baseline.map(|it| ("baseline", it))) {
        let machine = cost.wall * f64::from(args.concurrency);
        println!(
            "{name:<10} {:>9.1} us {:>9.1}% {:>10.1}% {:>8.1}",
            1e6 * cost.own / moves as f64,
            100.0 * cost.own / machine,
            100.0 * (cost.own + cost.children) / machine,
            games as f64 / cost.wall,
        );
    }
    let mut ratios = serde_json::json!({ "cpu_ratio": ours.own / theirs.own, "speed_ratio": theirs.wall / ours.wall });
    if let Some(baseline) = baseline {
        ratios["baseline_cpu_ratio"] = (baseline.own / theirs.own).into();
    }
    println!("{ratios}");
    Ok(())
}

/// With as many openings as pairs, both runners play the same games in whatever order.
fn write_book(path: &Path, pairs: u64) -> Result<()> {
    let book = Book::built_in(Variant::Standard);
    let mut text = String::new();
    for index in 0..pairs {
        let position = book.opening(1, index)?.position();
        writeln!(
            text,
            "{}",
            Fen::from_position(&position, EnPassantMode::Legal)
        )?;
    }
    Ok(fs::write(path, text)?)
}

fn elomill(program: &Path, args: &Args, book: &Path, data: &Path) -> Result<Command> {
    let engine = dunce::canonicalize(&args.engine)?;
    let mut command = Command::new(dunce::canonicalize(program)?);
    command.args(["test", "--json", "--resign=off", "--draw=off", "--hash=2"]);
    command
        .arg("--dev-cmd")
        .arg(&engine)
        .arg("--base-cmd")
        .arg(&engine);
    command.arg("--book").arg(book).arg("--data").arg(data);
    command
        .arg(format!("--{}", args.limit))
        .arg(format!("--games={}", 2 * args.pairs))
        .arg("--pgn=ours.pgn");
    command.arg(format!("--concurrency={}", args.concurrency));
    Ok(command)
}

fn fastchess(args: &Args, book: &Path) -> Result<Command> {
    let engine = format!("cmd={}", dunce::canonicalize(&args.engine)?.display());
    let mut command = Command::new(dunce::canonicalize(&args.fastchess)?);
    command.args([
        "-engine",
        &engine,
        "name=dev",
        "-engine",
        &engine,
        "name=base",
    ]);
    command.args(["-each", &args.limit, "option.Hash=2"]);
    command.args([
        "-openings",
        &format!("file={}", book.display()),
        "format=epd",
    ]);
    command.args(["-rounds", &args.pairs.to_string(), "-games", "2"]);
    command.args(["-pgnout", "file=theirs.pgn"]);
    command.args(["-concurrency", &args.concurrency.to_string()]);
    Ok(command)
}

/// Runs a runner in `folder`, and returns its cost and its standard output.
fn measure(mut command: Command, folder: &Path) -> Result<(Cost, String)> {
    let (stdout, stderr) = (folder.join("stdout"), folder.join("stderr"));
    command
        .current_dir(folder)
        .stdout(File::create(&stdout)?)
        .stderr(File::create(&stderr)?);
    let start = Instant::now();
    let mut child = command.spawn()?;

    // Until it is reaped, its own time can be told from its children's.
    waitid(
        WaitId::Pid(Pid::from_child(&child)),
        WaitIdOptions::EXITED | WaitIdOptions::NOWAIT,
    )?;
    let wall = start.elapsed().as_secs_f64();
    let stat = fs::read_to_string(format!("/proc/{}/stat", child.id()))?;
    ensure!(
        child.wait()?.success(),
        "{command:?} failed: {}",
        fs::read_to_string(stderr)?
    );

    // After the name come the state and ten more fields, then utime, stime, cutime and cstime.
    let fields = stat
        .rsplit_once(')')
        .context("no name in stat")?
        .1
        .split_whitespace();
    let ticks: Vec<f64> = fields
        .skip(11)
        .take(4)
        .map(str::parse)
        .collect::<Result<_, _>>()?;
    let seconds = |ticks: &[f64]| ticks.iter().sum::<f64>() / TICKS_PER_SECOND;
    let (own, children) = (seconds(&ticks[..2]), seconds(&ticks[2..]));
    Ok((
        Cost {
            wall,
            own,
            children,
        },
        fs::read_to_string(stdout)?,
    ))
}

fn check_same_results(our_json: &str, their_output: &str) -> Result<()> {
    let test: serde_json::Value = serde_json::from_str(our_json)?;
    let (games, wins, losses, draws) = (
        &test["games"],
        &test["wins"],
        &test["losses"],
        &test["draws"],
    );
    let summary = format!("Games: {games}, Wins: {wins}, Losses: {losses}, Draws: {draws},");
    ensure!(
        their_output.contains(&summary),
        "the runners played different games; ours gave {summary}"
    );
    Ok(())
}

fn count_moves(pgn: &Path) -> Result<u64> {
    let pgn = fs::read_to_string(pgn)?;
    let counts = pgn
        .lines()
        .filter_map(|line| line.strip_prefix("[PlyCount \"")?.strip_suffix("\"]"));
    Ok(counts.map(str::parse::<u64>).sum::<Result<_, _>>()?)
}

fn median(costs: &[Cost]) -> Cost {
    let middle = |part: fn(&Cost) -> f64| {
        let mut values: Vec<_> = costs.iter().map(part).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    Cost {
        wall: middle(|cost| cost.wall),
        own: middle(|cost| cost.own),
        children: middle(|cost| cost.children),
    }
}
