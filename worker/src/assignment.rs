//! The coordinator's answers to a request for work, validated.

use std::{num::NonZeroU32, ops::Range, sync::Arc, time::Duration};

use elomill_arena::{EngineOption, Sides};
use elomill_proto::v1::{
    self,
    assignment::{Kind, Trial, TunedOption},
};
use elomill_proto::validate::{each, positive, required};
use elomill_proto::{
    BenchPlan, ExtraSettings, Input, Invalid, Launch, LeaseId, MatchSettings, Measurement, Pin,
    Setup, TestId, decode_bench_plan,
};

/// What to do next.
pub enum Assignment {
    /// Prepare a test. A request that cannot be understood is still answered, by declining it.
    Prepare(TestId, Result<Box<PrepareRequest>, Invalid>),
    /// Play some pairs.
    Batch(Batch),
    /// Nothing, for now.
    Idle { reason: String, retry: Duration },
}

/// A test to prepare.
#[derive(Clone, Debug)]
pub struct PrepareRequest {
    pub test: TestId,
    pub name: String,
    pub setup: Setup,
    /// The most games to play at once.
    pub concurrency: NonZeroU32,
    pub bench: BenchPlan,
    /// Whether a speed of any age will do.
    pub any_speed: bool,
    /// The options that a tune moves.
    pub tuned: Vec<TunedOption>,
    /// Whether the answer is to be a list of dev's options.
    pub list_options: bool,
    /// If present, the answer is to be the times of the benches over so long.
    pub timing: Option<Duration>,
    pub pins: Vec<Pin>,
    /// The files that options name.
    pub option_files: Vec<Input>,
    /// The rows of the table of settings that are marked `sent`.
    pub settings: MatchSettings,
    pub launches: Sides<Launch>,
    /// The node counts that the benches are stated to give.
    pub expected: Sides<Option<u64>>,
}

/// Leased pairs of a prepared test.
#[derive(Clone, Debug)]
pub struct Batch {
    pub lease: LeaseId,
    pub test: TestId,
    pub pairs: Range<u64>,
    /// Multiplies both sides' clocks.
    pub time_scale: f64,
    /// For a tune, one for each pair.
    pub trials: Arc<[Trial]>,
}

impl PrepareRequest {
    /// Whether the preparation for this request also answers `other`.
    pub fn covers(&self, other: &Self) -> bool {
        use BenchPlan::{Count, Skip, Speed};
        let has_figures = matches!(
            (self.bench, other.bench),
            (Speed, _) | (Count, Count) | (_, Skip)
        );
        has_figures
            && self.concurrency == other.concurrency
            && self.setup == other.setup
            && self.tuned == other.tuned
            && self.list_options == other.list_options
            && self.timing == other.timing
            && self.settings == other.settings
            && self.launches == other.launches
    }

    /// The options for a pair of a tune, unless the trial does not match those that are tuned.
    pub fn trial_options(&self, trial: Option<&Trial>) -> Option<Sides<Vec<EngineOption>>> {
        let no_trial = Trial::default();
        let Trial { dev, base } = trial.unwrap_or(&no_trial);
        let options = |values: &[String]| {
            let options = self.tuned.iter().zip(values);
            let options = options.map(|(tuned, value)| EngineOption::named(&tuned.name, value));
            (values.len() == self.tuned.len()).then(|| options.collect())
        };
        Some(Sides {
            dev: options(dev)?,
            base: options(base)?,
        })
    }
}

impl TryFrom<v1::Assignment> for Assignment {
    type Error = Invalid;

    fn try_from(assignment: v1::Assignment) -> Result<Self, Invalid> {
        match assignment.kind {
            Some(Kind::Prepare(prepare)) => Ok(Self::Prepare(
                TestId(prepare.test_id),
                prepare.try_into().map(Box::new),
            )),
            Some(Kind::Batch(batch)) => batch.try_into().map(Self::Batch),
            Some(Kind::Idle(idle)) => Ok(Self::Idle {
                reason: idle.reason,
                retry: Duration::from_millis(idle.retry_ms.into()),
            }),
            None => Err(Invalid::new("assignment", "it is of no known kind")),
        }
    }
}

impl TryFrom<v1::assignment::Prepare> for PrepareRequest {
    type Error = Invalid;

    fn try_from(prepare: v1::assignment::Prepare) -> Result<Self, Invalid> {
        Ok(Self {
            test: TestId(prepare.test_id),
            name: prepare.test_name,
            setup: required("setup", prepare.setup)?,
            concurrency: positive("concurrency", prepare.concurrency)?,
            bench: decode_bench_plan(prepare.bench)?,
            any_speed: prepare.any_speed,
            tuned: prepare.tuned,
            list_options: prepare.list_options,
            timing: (prepare.speed_seconds > 0)
                .then_some(Duration::from_secs(prepare.speed_seconds)),
            pins: each(prepare.pins)?,
            option_files: each(prepare.option_files)?,
            settings: ExtraSettings::try_from(prepare.extra_settings)?.read()?,
            launches: Launch::decode(prepare.dev_launch, prepare.base_launch)?,
            expected: Measurement::from(prepare.expected.unwrap_or_default()).nodes,
        })
    }
}

impl TryFrom<v1::assignment::Batch> for Batch {
    type Error = Invalid;

    fn try_from(batch: v1::assignment::Batch) -> Result<Self, Invalid> {
        let pairs = batch.first_pair..batch.first_pair.saturating_add(batch.pairs.into());
        if pairs.is_empty() {
            return Err(Invalid::new("batch", "it has no pairs"));
        }
        if !(batch.time_scale.is_finite() && batch.time_scale > 0.0) {
            return Err(Invalid::new("batch", "its time scale is not above zero"));
        }
        Ok(Self {
            lease: LeaseId(batch.lease_id),
            test: TestId(batch.test_id),
            pairs,
            time_scale: batch.time_scale,
            trials: batch.trials.into(),
        })
    }
}
