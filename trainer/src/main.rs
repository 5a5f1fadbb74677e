//! Fits the engine's evaluations to the positions that `elomill datagen` makes, and its policy to
//! the moves of people.
//!
//! Each is a [`model::Objective`], and [`training`] fits them all by the same steps.

mod adam;
mod checkpoint;
mod data;
mod difficulty;
mod evaluation;
mod expand;
mod gradient_check;
mod graph;
mod model;
mod nnue;
mod policy;
mod system;
mod texel;
mod training;

use std::process::ExitCode;

use clap::Parser;

use system::note;

const BAD_INPUT: u8 = 2;

/// Fits the evaluations and the policy of the Elomill engine.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Train a network, and write it as the engine's `EVALFILE`
    Nnue(nnue::Settings),
    /// Tune the hand-crafted evaluation, and write it as the engine's `weights.rs`
    Texel(evaluation::Settings),
    /// Make more positions to train on, a move away from those of a file
    Expand(expand::Settings),
    /// Fit the policy to the moves of people, and write it as the engine's `PolicyFile`
    Policy(policy::Settings),
    /// Count how often the engine plays the move that a person played, in games that were held out
    Predict(policy::predict::Settings),
    /// Fit the engine's `difficulty` to rated puzzles, and write it as `default.difficulty`
    Difficulty(difficulty::Settings),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Nnue(settings) => nnue::train(&settings),
        Command::Policy(settings) => policy::train(&settings),
        Command::Predict(settings) => policy::predict::predict(&settings),
        Command::Difficulty(settings) => difficulty::train(&settings),
        Command::Expand(settings) => expand::expand(&settings),
        Command::Texel(settings) => evaluation::train(&texel::Texel, &settings),
    };
    if let Err(error) = outcome {
        note(format_args!("error: {error:#}\n"));
        return ExitCode::from(BAD_INPUT);
    }
    ExitCode::SUCCESS
}
