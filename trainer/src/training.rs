//! A run: the data, epochs of batches on all cores, and what is written after each.

use std::f32::consts::PI;
use std::io::{ErrorKind, Write, stdout};
use std::num::{NonZeroU16, NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use elomill_arena::OutputFile;
use elomill_engine::eval::nnue::USUAL_SCALE;
use fastrand::Rng;

use crate::adam::Adam;
use crate::checkpoint::{self, Checkpoint};
use crate::model::{self, Gradient, Model, Sample};
use crate::system::{self, note};
use crate::{data, gradient_check};

/// One position in this many is held out for validation. They are taken from the end, so that they
/// do not come from the same games as the training positions.
const POSITIONS_PER_VALIDATION: usize = 50;
/// More would not make the validation loss any more useful.
const MAX_VALIDATION: usize = 200_000;
const CHECKED_POSITIONS: usize = 4;
/// The learning rate rises over this share of the run, while the optimiser's means settle.
const WARM_UP: f32 = 0.02;
const BATCHES_PER_PROGRESS: usize = 32;

#[derive(clap::Args)]
pub struct Settings {
    /// Output of `elomill datagen` or `export`: bulletformat if it ends in .bin or .data, or else text
    #[arg(required = true)]
    data: Vec<PathBuf>,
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
    /// How much a game's result counts beside the engine's score, from 0 to 1
    #[arg(long, default_value_t = 0.1, value_parser = share)]
    result_share: f32,
    /// The centipawns in the data that stand for an expected score of 73%, a logit of 1 [default: 250,
    /// or that of the network to start from]
    #[arg(long)]
    scale: Option<NonZeroU16>,
    /// Read no more positions than this
    #[arg(long)]
    limit: Option<usize>,
    /// Decides the first weights and the order of the positions
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// [default: all cores]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// Go on from the checkpoint
    #[arg(long)]
    resume: bool,
    /// Stop after this epoch, to resume later
    #[arg(long, value_name = "EPOCH")]
    pause_after: Option<u32>,
}

fn share(text: &str) -> Result<f32, &'static str> {
    let number = text.parse().ok().filter(|it| (0.0..=1.0).contains(it));
    number.ok_or("it takes a number from 0 to 1")
}

pub fn train<const WIDTH: usize, M: Model<WIDTH>>(model: &M, settings: &Settings) -> Result<()> {
    let Settings {
        epochs,
        batch,
        rate,
        result_share,
        seed,
        ..
    } = *settings;
    check_outputs(settings)?;
    let scale = settings.scale.map_or(model.scale(), NonZeroU16::get);
    let mut samples = load(model, settings, scale)?;
    let count = samples.len();
    let held_out = MAX_VALIDATION.min(count / POSITIONS_PER_VALIDATION);
    let (training, validation) = samples.split_at_mut(count - held_out);
    note(format_args!(
        "{} positions to train on, and {} to validate\n",
        training.len(),
        validation.len()
    ));

    let mut rng = Rng::with_seed(seed);
    let mut run = Run::new(model, settings, &mut rng);
    let error = gradient_check::error(model, &run.adam.weights, &training[..CHECKED_POSITIONS]);
    ensure!(
        error < gradient_check::TOLERANCE,
        "the gradient is off by {error}: the backward pass does not match the forward one"
    );
    note(format_args!("the gradient is right to {error:.0e}\n"));
    model.inherit(&mut run.adam.weights);

    // Checkpoints of release 0.1.0 name no shape and no scale, and must still match.
    let shape = model.shape();
    let named_scale = match scale {
        USUAL_SCALE => String::new(),
        other => format!(" scale {other}"),
    };
    let name = format!(
        "{WIDTH} {count} {epochs} {batch} {rate} {result_share} {seed}{shape}{named_scale}"
    );
    let checkpoint = Checkpoint::beside(&settings.out, &name);
    let done = if settings.resume {
        checkpoint.load(&mut run.adam)?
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
        let loss = run.epoch(epoch, training);
        let printed = writeln!(
            stdout(),
            "epoch {epoch} of {epochs}: loss {loss:.6}, validation {:.6}, {:.0} positions/s",
            run.validate(validation),
            training.len() as f32 / started.elapsed().as_secs_f32(),
        );
        checkpoint::replace(&settings.out, &model.export(&run.adam.weights, scale))?;
        checkpoint.save(epoch, &run.adam)?;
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

/// Finds out before any training whether its results can be kept.
fn check_outputs(Settings { data, out, .. }: &Settings) -> Result<()> {
    let checkpoint = Checkpoint::path_beside(out);
    for (output, other) in [(out, &checkpoint), (&checkpoint, out)] {
        OutputFile::check_apart(output, data.iter().chain([other]))?;
        OutputFile::check(output).with_context(|| format!("cannot write {}", output.display()))?;
    }
    Ok(())
}

fn load<const WIDTH: usize, M: Model<WIDTH>>(
    model: &M,
    settings: &Settings,
    scale: u16,
) -> Result<Vec<Sample<M::Input>>> {
    let files = settings.data.iter().map(|path| data::read(path));
    let boards = files.collect::<Result<Vec<_>>>()?.into_iter().flatten();
    let mut samples = Vec::new();
    for board in boards.take(settings.limit.unwrap_or(usize::MAX)) {
        let board = board?;
        let target = model::target(&board, scale, settings.result_share);
        samples.extend(model.input(board).map(|input| Sample { input, target }));
    }
    ensure!(
        samples.len() >= POSITIONS_PER_VALIDATION,
        "there are {} positions, and it takes at least {POSITIONS_PER_VALIDATION}",
        samples.len()
    );
    Ok(samples)
}

struct Run<'a, const WIDTH: usize, M> {
    model: &'a M,
    settings: &'a Settings,
    adam: Adam<WIDTH>,
    /// One for each thread.
    gradients: Vec<Gradient<WIDTH>>,
}

impl<'a, const WIDTH: usize, M: Model<WIDTH>> Run<'a, WIDTH, M> {
    fn new(model: &'a M, settings: &'a Settings, rng: &mut Rng) -> Self {
        let weights = model.initial(rng);
        let threads = system::threads(settings.threads);
        Self {
            model,
            settings,
            gradients: (0..threads).map(|_| Gradient::new(weights.len())).collect(),
            adam: Adam::new(weights),
        }
    }

    /// Returns the mean loss.
    fn epoch(&mut self, epoch: u32, samples: &[Sample<M::Input>]) -> f64 {
        let batches = samples.chunks(self.settings.batch.get());
        let (count, mut loss) = (batches.len(), 0.0);
        for (number, batch) in batches.enumerate() {
            let within = (number as f32 + 0.5) / count as f32;
            if number % BATCHES_PER_PROGRESS == 0 {
                system::progress(format_args!("epoch {epoch}: {:.0}%", 100.0 * within));
            }
            let (model, weights) = (self.model, &self.adam.weights);
            loss += sum_on_threads(&mut self.gradients, batch, |sample, gradient| {
                model.learn(weights, &sample.input, sample.target, gradient)
            });
            let progress = ((epoch - 1) as f32 + within) / self.settings.epochs.get() as f32;
            let shape = (progress / WARM_UP).min((PI * progress).cos().midpoint(1.0));
            self.adam
                .step(&mut self.gradients, self.settings.rate * shape, M::LIMIT);
        }
        loss / samples.len() as f64
    }

    fn validate(&mut self, samples: &[Sample<M::Input>]) -> f64 {
        let loss =
            |it: &Sample<_>, _: &mut _| self.model.loss(&self.adam.weights, &it.input, it.target);
        sum_on_threads(&mut self.gradients, samples, loss) / samples.len() as f64
    }
}

/// Shares the items evenly among a thread for each of `states`.
fn sum_on_threads<State: Send, Item: Sync>(
    states: &mut [State],
    items: &[Item],
    value: impl Fn(&Item, &mut State) -> f32 + Sync,
) -> f64 {
    let shares = items.chunks(items.len().div_ceil(states.len()));
    let mut sums = vec![0.0; states.len()];
    thread::scope(|scope| {
        for ((share, state), sum) in shares.zip(states).zip(&mut sums) {
            let value = &value;
            scope.spawn(move || *sum = share.iter().map(|it| f64::from(value(it, state))).sum());
        }
    });
    sums.iter().sum()
}
