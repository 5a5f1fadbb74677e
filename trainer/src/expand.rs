//! Makes several new positions from each of a file. A search to depth 1 costs a small part of a
//! game's move, and the position at the end of its line has that line's score.

use std::io::Write;
use std::num::{NonZeroU8, NonZeroUsize};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use bulletformat::{BulletFormat, ChessBoard};
use elomill_arena::{
    Declaration, DirectEngine, EngineCommand, OutputFile, OutputLine, PositionCommand, Score,
    Variant, in_parallel,
};
use elomill_engine::eval::nnue::USUAL_SCALE;
use fastrand::Rng;
use shakmaty::{CastlingMode, Chess, Position};

use crate::system::{self, note};
use crate::{data, model};

const TIMEOUT: Duration = Duration::from_secs(30);
/// A position in which the mover can win this much by an exchange is not quiet.
const LARGE_GAIN: i32 = 200;
const POSITIONS_PER_TURN: usize = 1000;

#[derive(clap::Args)]
pub struct Settings {
    /// Output of `elomill datagen` or `export`, or any games in a file with .pgn in its name
    data: PathBuf,
    /// The UCI engine that scores the new positions. It needs `MultiPV` and `searchmoves`
    #[arg(long, value_name = "PROGRAM")]
    engine: PathBuf,
    /// The file for the new positions, in bulletformat
    #[arg(short, long)]
    out: PathBuf,
    /// The random moves to try in each position
    #[arg(long, default_value = "8")]
    moves: NonZeroU8,
    /// Read no more positions than this
    #[arg(long)]
    limit: Option<NonZeroUsize>,
    /// Decides the moves
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The engines to run at once [default: all cores]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
}

pub fn expand(settings: &Settings) -> Result<()> {
    let name = settings.out.display();
    ensure!(
        data::is_bulletformat(&settings.out),
        "{name} would be in bulletformat, so its name must end in .bin or .data"
    );
    OutputFile::check_apart(&settings.out, [&settings.data, &settings.engine])?;
    let cannot_write = || format!("cannot write {name}");
    let out = OutputFile::create(&settings.out).with_context(cannot_write)?;
    let name_of_data = settings
        .data
        .file_name()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let is_pgn = name_of_data.to_string_lossy().contains(".pgn");
    let read = if is_pgn && !data::is_bulletformat(&settings.data) {
        data::read_games
    } else {
        data::read
    };
    let boards = read(&settings.data)?.take(settings.limit.map_or(usize::MAX, NonZeroUsize::get));
    let shared = Mutex::new((boards.zip(0..), out.file()));
    let has_failed = AtomicBool::new(false);
    let work = || -> Result<usize> {
        let mut engine = start(settings)?;
        let (mut made, mut count) = (Vec::new(), 0);
        while !has_failed.load(Relaxed) {
            let boards: Vec<_> = {
                let (input, output) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
                (output.write_all(ChessBoard::as_bytes_slice(&made))).with_context(cannot_write)?;
                input.take(POSITIONS_PER_TURN).collect()
            };
            count += made.drain(..).len();
            let Some((_, done)) = boards.first() else {
                break;
            };
            system::progress(format_args!("{done} positions read"));
            for (board, number) in boards {
                let mut rng = Rng::with_seed(settings.seed.rotate_left(32) ^ number);
                made.extend(neighbours(&mut engine, board?, settings.moves, &mut rng)?);
            }
        }
        Ok(count)
    };
    let counts = in_parallel(0..system::threads(settings.threads), |_| {
        work().inspect_err(|_| has_failed.store(true, Relaxed))
    });
    let count = counts.into_iter().sum::<Result<usize>>()?;
    ensure!(
        count > 0,
        "no position was made: there is no data, or the engine gave no line with a score"
    );
    out.finish().with_context(cannot_write)?;
    note(format_args!("wrote {count} positions to {name}\n"));
    Ok(())
}

fn start(settings: &Settings) -> Result<DirectEngine> {
    let command = EngineCommand {
        program: settings.engine.clone(),
        working_dir: ".".into(),
        ..EngineCommand::default()
    };
    let (never, mut has_lines) = (AtomicBool::new(false), false);
    let mut engine = DirectEngine::start(&command, TIMEOUT, TIMEOUT, &never, |line| {
        has_lines |=
            Declaration::parse(line).is_some_and(|it| it.name.eq_ignore_ascii_case("MultiPV"));
    })?;
    ensure!(has_lines, "the engine has no option MultiPV");
    let option = format!("setoption name MultiPV value {}\n", settings.moves);
    (engine.tell(&option, TIMEOUT, &never)).map_err(|fault| anyhow!("the engine {fault}"))?;
    Ok(engine)
}

/// The positions at the ends of the engine's lines after some random moves.
fn neighbours(
    engine: &mut DirectEngine,
    board: ChessBoard,
    count: NonZeroU8,
    rng: &mut Rng,
) -> Result<Vec<ChessBoard>> {
    let Some(position) = data::chess(board).filter(|position| !position.is_game_over()) else {
        return Ok(Vec::new());
    };
    let mut go = String::from("go depth 1 searchmoves");
    for mv in rng.choose_multiple(position.legal_moves(), count.get().into()) {
        go.push(' ');
        mv.to_uci(CastlingMode::Standard).append_to_string(&mut go);
    }
    let command = PositionCommand::new(&position.clone().into(), Variant::Standard);
    (engine.search(&position, &command, &go, TIMEOUT, &AtomicBool::new(false)))
        .map_err(|fault| anyhow!("the engine {fault}, after `{}`", command.as_str()))?;
    Ok((engine.lines().filter_map(|line| end_of(line, &position))).collect())
}

/// None for a line with no exact score in centipawns, or one whose end is not quiet. Some engines
/// leave the captures of quiescence out of their lines.
fn end_of(line: OutputLine, start: &Chess) -> Option<ChessBoard> {
    let Score::Centipawns(score) = line.exact_score()? else {
        return None;
    };
    let score = i16::try_from(score).ok().filter(|&it| it != i16::MIN)?;
    let mut end = start.clone();
    for mv in line.pv() {
        end.play_unchecked(mv.to_move(&end).ok()?);
    }
    if end.is_check() || end.board() == start.board() {
        return None;
    }
    // No game was played from here, so the result is the one nearest to what the score predicts.
    let result = (2.0 * model::expected_score(score, USUAL_SCALE)).round() / 2.0;
    // `start` always has White to move, so the engine's score is White's.
    let record = data::record_of(&end, score, result)?;
    let position = data::position(record)?;
    let wins = |&mv| position.gains_at_least(mv, LARGE_GAIN);
    (!position.noisy_moves().iter().any(wins)).then_some(record)
}
