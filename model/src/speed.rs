//! Tests of speed: what they accept, and what they find.

use elomill_arena::{Side, Sides};
use elomill_proto::{Invalid, v1};
use elomill_stats::Speedup;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::FrozenSpec;

/// A worker plays nothing else for that long.
const MAX_SECONDS: u64 = 3600;

/// What one worker has measured for its model of processor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Timing {
    /// The model.
    pub cpu: String,
    /// The name of the machine.
    pub worker: String,
    /// How often it ran both benches.
    pub rounds: u64,
    /// How much faster dev is than base.
    pub speedup_percent: f64,
    /// Half the width of that figure's 95% interval.
    pub error95_percent: f64,
}

// `Progress` is public and `Eq`. The figures come from `Speedup::of`, which gives no NaN.
impl Eq for Timing {}

impl Timing {
    /// Its two figures.
    pub fn speedup(&self) -> Speedup {
        Speedup {
            percent: self.speedup_percent,
            error95: self.error95_percent,
        }
    }
}

impl FrozenSpec {
    /// Refuses a test of speed that would not measure what its author means.
    pub(crate) fn check_speed(&self) -> Result<(), Invalid> {
        let Some(seconds) = self.goal.speed_seconds() else {
            return Ok(());
        };
        let Sides { dev, base } = &self.setup.engines;
        let why = if seconds.get() > MAX_SECONDS {
            format!("it may take {MAX_SECONDS} seconds at most")
        } else if Side::BOTH
            .iter()
            .any(|&it| self.frozen.launches[it].skip_bench)
        {
            "it times the benches, so they cannot be skipped".to_owned()
        } else if dev.options != base.options {
            "dev and base have different UCI options, which a bench does not get".to_owned()
        } else {
            return Ok(());
        };
        Err(Invalid::new("test of speed", why))
    }
}

impl From<v1::Timing> for Timing {
    fn from(timing: v1::Timing) -> Self {
        Self {
            cpu: timing.cpu,
            worker: timing.worker,
            rounds: timing.rounds,
            speedup_percent: timing.speedup_percent,
            error95_percent: timing.error95_percent,
        }
    }
}

impl From<Timing> for v1::Timing {
    fn from(timing: Timing) -> Self {
        Self {
            cpu: timing.cpu,
            worker: timing.worker,
            rounds: timing.rounds,
            speedup_percent: timing.speedup_percent,
            error95_percent: timing.error95_percent,
        }
    }
}
