//! Fits either evaluation to scored positions.

use std::num::NonZeroU16;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use elomill_engine::eval::nnue::USUAL_SCALE;
use fastrand::Rng;

use crate::model::{self, Gradient, Model, Objective, Row, Sample};
use crate::system::note;
use crate::training::{self, share};
use crate::{data, gradient_check};

/// One position in this many is held out for validation. They are taken from the end, so that they
/// do not come from the same games as the training positions.
const POSITIONS_PER_VALIDATION: usize = 50;
/// More would not make the validation loss any more useful.
const MAX_VALIDATION: usize = 200_000;
const CHECKED_POSITIONS: usize = 4;

#[derive(clap::Args)]
#[group(id = "evaluation")]
pub struct Settings {
    /// Output of `elomill datagen` or `export`: bulletformat if it ends in .bin or .data, or else text
    #[arg(required = true)]
    data: Vec<PathBuf>,
    #[command(flatten)]
    pub run: training::Settings,
    /// How much a game's result counts beside the engine's score, from 0 to 1
    #[arg(long, default_value_t = 0.1, value_parser = share)]
    result_share: f32,
    /// The centipawns in the data that stand for an expected score of 73%, a logit of 1 [default: 250,
    /// or that of the network to start from]
    #[arg(long)]
    scale: Option<NonZeroU16>,
}

/// A model, and the centipawns for its logit of 1.
struct Scaled<'a, M>(&'a M, u16);

pub fn train<const WIDTH: usize, M: Model<WIDTH>>(model: &M, settings: &Settings) -> Result<()> {
    let run = &settings.run;
    run.check_outputs(&settings.data)?;
    let scale = settings.scale.map_or(model.scale(), NonZeroU16::get);
    let mut samples = load(model, settings, scale)?;
    let count = samples.len();
    let held_out = MAX_VALIDATION.min(count / POSITIONS_PER_VALIDATION);
    let (training, validation) = samples.split_at_mut(count - held_out);
    // Checkpoints of release 0.1.0 name no shape and no scale, and must still match.
    let named_scale = match scale {
        USUAL_SCALE => String::new(),
        other => format!(" scale {other}"),
    };
    let (schedule, result_share) = (run.schedule(), settings.result_share);
    let (seed, shape) = (run.seed, model.shape());
    let name = format!("{WIDTH} {count} {schedule} {result_share} {seed}{shape}{named_scale}");
    training::fit(&Scaled(model, scale), run, &name, training, validation)
}

fn load<const WIDTH: usize, M: Model<WIDTH>>(
    model: &M,
    settings: &Settings,
    scale: u16,
) -> Result<Vec<Sample<M::Input>>> {
    let files = settings.data.iter().map(|path| data::read(path));
    let boards = files.collect::<Result<Vec<_>>>()?.into_iter().flatten();
    let mut samples = Vec::new();
    for board in boards.take(settings.run.limit.unwrap_or(usize::MAX)) {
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

impl<const WIDTH: usize, M: Model<WIDTH>> Objective<WIDTH, Sample<M::Input>> for Scaled<'_, M> {
    const LIMIT: f32 = M::LIMIT;

    fn initial(&self, rng: &mut Rng, samples: &[Sample<M::Input>]) -> Result<Vec<Row<WIDTH>>> {
        let mut weights = self.0.initial(rng);
        let error = gradient_check::error(self.0, &weights, &samples[..CHECKED_POSITIONS]);
        ensure!(
            error < gradient_check::TOLERANCE,
            "the gradient is off by {error}: the backward pass does not match the forward one"
        );
        note(format_args!("the gradient is right to {error:.0e}\n"));
        self.0.inherit(&mut weights);
        Ok(weights)
    }

    fn loss(&self, weights: &[Row<WIDTH>], it: &Sample<M::Input>) -> f32 {
        self.0.loss(weights, &it.input, it.target)
    }

    fn learn(
        &self,
        weights: &[Row<WIDTH>],
        it: &Sample<M::Input>,
        gradient: &mut Gradient<WIDTH>,
    ) -> f32 {
        self.0.learn(weights, &it.input, it.target, gradient)
    }

    fn export(&self, weights: &[Row<WIDTH>]) -> Vec<u8> {
        self.0.export(weights, self.1)
    }
}
