//! Fits an evaluation of the engine to the positions that `elomill datagen` makes.
//!
//! Both evaluations are a [`model::Model`], and [`training`] fits either by the same steps.

mod adam;
mod checkpoint;
mod data;
mod expand;
mod gradient_check;
mod model;
mod nnue;
mod system;
mod texel;
mod training;

use std::process::ExitCode;

use clap::Parser;

use system::note;
use training::{Settings, train};

const BAD_INPUT: u8 = 2;

/// Fits an evaluation of the Elomill engine to positions from `elomill datagen`.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Train a network, and write it as the engine's `EVALFILE`
    Nnue(nnue::Settings),
    /// Tune the hand-crafted evaluation, and write it as the engine's `weights.rs`
    Texel(Settings),
    /// Make more positions to train on, a move away from those of a file
    Expand(expand::Settings),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Nnue(settings) => nnue::train(&settings),
        Command::Expand(settings) => expand::expand(&settings),
        Command::Texel(settings) => train(&texel::Texel, &settings),
    };
    if let Err(error) = outcome {
        note(format_args!("error: {error:#}\n"));
        return ExitCode::from(BAD_INPUT);
    }
    ExitCode::SUCCESS
}
