//! A run: epochs of batches on all cores, and what is written after each.

use std::f32::consts::PI;
use std::io::{ErrorKind, Write, stdout};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use elomill_arena::OutputFile;
use fastrand::Rng;

use crate::adam::Adam;
use crate::checkpoint::{self, Checkpoint};
use crate::model::{Gradient, Objective};
use crate::system::{self, map_on_threads, note};

/// The learning rate rises over this share of the run, while the optimiser's means settle.
const WARM_UP: f32 = 0.02;
const BATCHES_PER_PROGRESS: usize = 32;

#[derive(clap::Args)]
pub struct Settings {
    /// The file to write after each epoch. Its checkpoint is kept beside it
    #[arg(short, long)]
    pub out: PathBuf,
    /// The passes over the data
    #[arg(long, default_value = "20")]
    epochs: NonZeroU32,
    /// The positions in each step
    #[arg(long, default_value = "8192")]
    batch: NonZeroUsize,
    /// The learning rate at its peak, from which it falls to zero along a cosine
    #[arg(long, default_value_t = 0.002, value_parser = share)]
    rate: f32,
    /// Read no more positions than this
    #[arg(long)]
    pub limit: Option<usize>,
    /// Decides the first weights and the order of the positions
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// [default: all cores]
    #[arg(long)]
    pub threads: Option<NonZeroUsize>,
    /// Go on from the checkpoint
    #[arg(long)]
    resume: bool,
    /// Stop after this epoch, to resume later
    #[arg(long, value_name = "EPOCH")]
    pause_after: Option<u32>,
}

pub fn share(text: &str) -> Result<f32, &'static str> {
    let number = text.parse().ok().filter(|it| (0.0..=1.0).contains(it));
    number.ok_or("it takes a number from 0 to 1")
}

impl Settings {
    /// Finds out before any training whether its results can be kept.
    pub fn check_outputs(&self, inputs: &[PathBuf]) -> Result<()> {
        let (out, checkpoint) = (&self.out, &Checkpoint::path_beside(&self.out));
        for (output, other) in [(out, checkpoint), (checkpoint, out)] {
            OutputFile::check_apart(output, inputs.iter().chain([other]))?;
            OutputFile::check(output)
                .with_context(|| format!("cannot write {}", output.display()))?;
        }
        Ok(())
    }

    /// The steps of the run, for the name of its checkpoint.
    pub fn schedule(&self) -> String {
        format!("{} {} {}", self.epochs, self.batch, self.rate)
    }
}

/// `name` describes the data and the settings, which a checkpoint must agree in.
pub fn fit<const WIDTH: usize, Sample: Sync, O: Objective<WIDTH, Sample>>(
    objective: &O,
    settings: &Settings,
    name: &str,
    training: &mut [Sample],
    validation: &[Sample],
) -> Result<()> {
    note(format_args!(
        "{} positions to train on, and {} to validate\n",
        training.len(),
        validation.len()
    ));
    let (epochs, mut rng) = (settings.epochs, Rng::with_seed(settings.seed));
    let mut adam = Adam::new(objective.initial(&mut rng, training)?);
    let mut gradients: Vec<_> = (0..system::threads(settings.threads))
        .map(|_| Gradient::new(adam.weights.len()))
        .collect();
    let checkpoint = Checkpoint::beside(&settings.out, name);
    let done = if settings.resume {
        checkpoint.load(&mut adam)?
    } else {
        0
    };
    for epoch in 1..=epochs.get().min(settings.pause_after.unwrap_or(u32::MAX)) {
        // Epochs that are done are shuffled too, so that the next has the order it would have had.
        rng.shuffle(training);
        if epoch <= done {
            continue;
        }
        let started = Instant::now();
        let loss = run_epoch(
            objective,
            settings,
            &mut adam,
            &mut gradients,
            epoch,
            training,
        );
        let held_out = map_on_threads(&mut gradients, validation, |it, _| {
            objective.loss(&adam.weights, it)
        });
        let printed = writeln!(
            stdout(),
            "epoch {epoch} of {epochs}: loss {loss:.6}, validation {:.6}, {:.0} positions/s",
            sum(&held_out) / validation.len() as f64,
            training.len() as f32 / started.elapsed().as_secs_f32(),
        );
        checkpoint::replace(&settings.out, &objective.export(&adam.weights))?;
        checkpoint.save(epoch, &adam)?;
        match printed {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                note(format_args!(
                    "paused after epoch {epoch}; --resume goes on\n"
                ));
                break;
            }
            other => other.context("cannot print")?,
        }
    }
    Ok(())
}

/// Has a thread for each of `gradients`, and returns the mean loss.
fn run_epoch<const WIDTH: usize, Sample: Sync, O: Objective<WIDTH, Sample>>(
    objective: &O,
    settings: &Settings,
    adam: &mut Adam<WIDTH>,
    gradients: &mut [Gradient<WIDTH>],
    epoch: u32,
    samples: &[Sample],
) -> f64 {
    let batches = samples.chunks(settings.batch.get());
    let (count, mut loss) = (batches.len(), 0.0);
    for (number, batch) in batches.enumerate() {
        let within = (number as f32 + 0.5) / count as f32;
        if number % BATCHES_PER_PROGRESS == 0 {
            system::progress(format_args!("epoch {epoch}: {:.0}%", 100.0 * within));
        }
        loss += sum(&map_on_threads(gradients, batch, |sample, gradient| {
            objective.learn(&adam.weights, sample, gradient)
        }));
        let progress = ((epoch - 1) as f32 + within) / settings.epochs.get() as f32;
        let shape = (progress / WARM_UP).min((PI * progress).cos().midpoint(1.0));
        adam.step(gradients, settings.rate * shape, O::LIMIT);
    }
    loss / samples.len() as f64
}

fn sum(losses: &[f32]) -> f64 {
    losses.iter().copied().map(f64::from).sum()
}
