//! An engine whose Elo is known. It plays from the start position, for three moves at most.
//!
//! Each of ten options costs 10 Elo times the square of its distance from 1000, in widths from 8 to
//! 400, and starts one width off. `Careful=false` and a `Style` other than `Very Solid` cost 100 Elo
//! each, if the argument `choices` asks for them. `Handicap` costs tenths of an Elo.
//!
//! Its first move shows whether it blunders in this game. If only one side does, that side is mated.

use std::hash::{BuildHasher, RandomState};
use std::io;

const GAMES: [&str; 4] = [
    "e2e4 e7e5 a2a3 a7a6 b2b3 b7b6",
    "e2e4 f7f6 d2d4 g7g5 d1h5",
    "f2f3 e7e5 g2g4 d8h4",
    "f2f3 f7f6 a2a3 a7a6 b2b3 b7b6",
];

fn width(place: usize) -> f64 {
    8.0 * 50_f64.powf(place as f64 / 9.0)
}

fn main() -> io::Result<()> {
    let start = |place: usize| (1000.0 + [1.0, -1.0][place % 2] * width(place)).round();
    let mut values: [f64; 10] = std::array::from_fn(start);
    let has_choices = std::env::args().any(|it| it == "choices");
    let (mut is_careless, mut is_wild, mut handicap) = (has_choices, has_choices, 0.0);
    let (random, mut moves) = (RandomState::new(), String::new());
    for (number, line) in io::stdin().lines().enumerate() {
        let line = line?;
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["uci"] => {
                for place in 0..10 {
                    let start = start(place);
                    println!("option name P{place} type spin default {start} min 0 max 2000");
                }
                println!("option name Hash type spin default 1 min 1 max 64");
                println!("option name Move Overhead type spin default 10 min 0 max 500");
                println!("option name Handicap type spin default 0 min 0 max 2000");
                println!("option name Careful type check default false");
                println!("option name Style type combo default Wild var Wild var Very Solid var Odd");
                println!("uciok");
            }
            ["isready"] => println!("readyok"),
            ["setoption", _, "Careful", _, value] => is_careless = value != "true",
            ["setoption", _, "Style", ..] => is_wild = !line.ends_with("Very Solid"),
            ["setoption", _, "Handicap", _, value] => handicap = value.parse().unwrap(),
            ["setoption", _, name, _, value] if name.starts_with('P') => {
                values[name[1..].parse::<usize>().unwrap()] = value.parse().unwrap();
            }
            ["position", ..] => line.split_once("moves ").unwrap_or_default().1.clone_into(&mut moves),
            ["go", ..] => {
                let square = |place: usize| ((values[place] - 1000.0) / width(place)).powi(2);
                let loss = 10.0 * (0..10).map(square).sum::<f64>()
                    + 100.0 * (f64::from(is_careless) + f64::from(is_wild))
                    + handicap / 10.0;
                // A blunder costs half a point, so this has the slope of the Elo scale.
                let chance = 0.05 + loss * 10_f64.ln() / 800.0;
                let blunders = (random.hash_one(number) as f64) < chance * u64::MAX as f64;
                let mut games = GAMES.iter().filter(|it| it.starts_with(&moves));
                let game = if blunders { games.last() } else { games.next() };
                let mut rest = game.unwrap()[moves.len()..].split_whitespace();
                println!("bestmove {}", rest.next().unwrap());
            }
            ["quit"] => break,
            _ => {}
        }
    }
    Ok(())
}
