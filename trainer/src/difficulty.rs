//! Fits the engine's `difficulty` to puzzles that people have rated by solving them.

use std::collections::HashMap;
use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use elomill_engine::chess::{Game, Move, Notation};
use elomill_engine::human::difficulty::{self, MEAN_RATING, RATING_SCALE, Rater};
use elomill_engine::human::{Graph, Vector, Weights};

use crate::graph::{Example, Network};
use crate::system::{self, map_on_threads, note};
use crate::training;

const MAX_TEXT_BYTES: u64 = 2 << 30;
/// The last puzzles are held out from the fit: one in this many.
const PUZZLES_PER_HELD_OUT: usize = 5;
const COLUMNS: [&str; 3] = ["FEN", "Moves", "Rating"];

#[derive(clap::Args)]
#[group(id = "difficulty")]
#[command(
    mut_arg("epochs", |it| it.default_value("40")),
    mut_arg("batch", |it| it.default_value("64")),
)]
pub struct Settings {
    /// A CSV file with the columns FEN, Moves and Rating. The first of the moves is the opponent's
    puzzles: PathBuf,
    #[command(flatten)]
    run: training::Settings,
}

struct Puzzle {
    game: Game,
    solution: Vec<Move>,
    rating: f32,
}

/// The inputs for each of the solver's moves, and the rating.
struct Described(Vec<Vector>, f32);

pub fn train(Settings { puzzles: path, run }: &Settings) -> Result<()> {
    run.check_outputs(std::slice::from_ref(path))?;
    let puzzles =
        read(path, run.limit).with_context(|| format!("cannot read {}", path.display()))?;
    let count = puzzles.len();
    ensure!(
        count >= PUZZLES_PER_HELD_OUT,
        "there are {count} puzzles, and it takes at least {PUZZLES_PER_HELD_OUT}"
    );
    let kept = count - count / PUZZLES_PER_HELD_OUT;
    note(format_args!("searching {count} puzzles\n"));
    let mut raters: Vec<_> = (0..system::threads(run.threads))
        .map(|_| Rater::default())
        .collect();
    let mut described = map_on_threads(&mut raters, &puzzles, |it, rater| {
        Described(rater.describe(&it.game, &it.solution), it.rating)
    });
    let (training, held_out) = described.split_at_mut(kept);
    let name = format!("difficulty {count} {} {}", run.schedule(), run.seed);
    let rows = difficulty::graph(&[]).rows;
    training::fit(&Network::Random(rows), run, &name, training, held_out)?;

    let weights =
        Weights::from_bytes(&std::fs::read(&run.out)?, rows).map_err(anyhow::Error::msg)?;
    let fitted = held_out
        .iter()
        .map(|it| (difficulty::rating(&weights, &it.0) - it.1).abs());
    let (held, by_length) = (
        held_out.len(),
        error_by_length(&puzzles[..kept], &puzzles[kept..]),
    );
    let error = fitted.sum::<f32>() / held as f32;
    _ = writeln!(
        stdout(),
        "mean error on {held} held-out puzzles: {error:.1}, and {by_length:.1} by their length alone"
    );
    Ok(())
}

/// The mean error of guessing the mean rating of the `known` puzzles that are as long.
fn error_by_length(known: &[Puzzle], held_out: &[Puzzle]) -> f32 {
    let mut sums = HashMap::<_, (f32, f32)>::new();
    for it in known {
        let (sum, count) = sums.entry(it.solution.len()).or_default();
        (*sum, *count) = (*sum + it.rating, *count + 1.0);
    }
    let guess = |it: &Puzzle| {
        sums.get(&it.solution.len())
            .map_or(MEAN_RATING, |(sum, count)| sum / count)
    };
    held_out
        .iter()
        .map(|it| (guess(it) - it.rating).abs())
        .sum::<f32>()
        / held_out.len() as f32
}

fn read(path: &std::path::Path, limit: Option<usize>) -> Result<Vec<Puzzle>> {
    let text = elomill_arena::unpacked_text(path, MAX_TEXT_BYTES)?;
    let rows = text.lines().map(|line| {
        let mut is_quoted = false;
        let separates = move |c| {
            is_quoted ^= c == '"';
            !is_quoted && matches!(c, ',' | ';' | '\t')
        };
        let fields = line
            .split(separates)
            .map(|it| it.trim().trim_matches('"').trim());
        fields.collect::<Vec<_>>()
    });
    let mut rows = rows
        .zip(1..)
        .filter(|(row, _)| row.iter().any(|it| !it.is_empty()));
    let places = rows.find_map(|(row, _)| {
        let [fen, moves, rating] =
            COLUMNS.map(|name| row.iter().position(|it| it.eq_ignore_ascii_case(name)));
        Some([fen?, moves?, rating?])
    });
    let places = places.context("no line names the columns FEN, Moves and Rating")?;
    let rows = rows.take(limit.unwrap_or(usize::MAX)).map(|(row, line)| {
        let fields = places.map(|place| row.get(place).copied().unwrap_or_default());
        puzzle(fields).with_context(|| format!("line {line}"))
    });
    rows.collect()
}

fn puzzle([fen, moves, rating]: [&str; 3]) -> Result<Puzzle> {
    let mut game = Game::new(fen.parse().context("bad FEN")?);
    let words: Vec<_> = moves.split_whitespace().collect();
    let mut solution = Notation::Standard
        .play_line(&mut game.clone(), &words)
        .map_err(|word| anyhow::anyhow!("{word:?} is not a legal move"))?;
    ensure!(
        solution.len() >= 2,
        "it needs the opponent's move, and then the solution"
    );
    game.play(solution.remove(0));
    let number = rating
        .parse::<f32>()
        .ok()
        .filter(|it| (100.0..=4000.0).contains(it));
    let rating =
        number.with_context(|| format!("the rating {rating:?} is no number from 100 to 4000"))?;
    Ok(Puzzle {
        game,
        solution,
        rating,
    })
}

impl Example for Described {
    type Target = f32;

    fn graph(&self) -> (Graph, f32) {
        (
            difficulty::graph(&self.0),
            (self.1 - MEAN_RATING) / RATING_SCALE,
        )
    }

    /// The absolute error.
    fn loss(mut outputs: Vec<f32>, target: f32) -> (f32, Vec<f32>) {
        let error = outputs[0] - target;
        outputs[0] = error.signum();
        (error.abs(), outputs)
    }
}
