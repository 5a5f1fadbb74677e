//! How much faster one program is than another, from rounds that timed both. Internal to Elomill.

use std::fmt;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// Fishtest's rule of thumb, at its short time control.
const ELO_PER_PERCENT: f64 = 2.1;

/// Dev's gain in speed over base.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Speedup {
    /// Of base's speed.
    pub percent: f64,
    /// Half the width of its 95% interval.
    pub error95: f64,
}

impl Speedup {
    /// How far, 19 times in 20, the layout of their code alone sets two builds apart, in percent.
    /// Link order moves each by a standard deviation of 0.6%.
    pub const LAYOUT_PERCENT: f64 = 1.7;

    /// From base's time over dev's in each round: the geometric mean, with Student's interval.
    pub fn of(ratios: &[f64]) -> Option<Self> {
        let (logs, rounds) = (ratios.iter().map(|it| it.ln()), ratios.len() as f64);
        let mean = logs.clone().sum::<f64>() / rounds;
        let variance = logs.map(|it| (it - mean).powi(2)).sum::<f64>() / (rounds - 1.0);
        let student = StudentsT::new(0.0, 1.0, rounds - 1.0).ok()?;
        let speedup = Self {
            percent: 100.0 * mean.exp_m1(),
            error95: 100.0 * mean.exp() * student.inverse_cdf(0.975) * (variance / rounds).sqrt(),
        };
        speedup.error95.is_finite().then_some(speedup)
    }

    /// The mean of independent figures, which weigh alike.
    pub fn mean(all: &[Self]) -> Option<Self> {
        let count = all.len() as f64;
        (!all.is_empty()).then(|| Self {
            percent: all.iter().map(|it| it.percent).sum::<f64>() / count,
            error95: all.iter().map(|it| it.error95.powi(2)).sum::<f64>().sqrt() / count,
        })
    }

    /// Roughly what it is worth at a short time control.
    pub fn elo(self) -> f64 {
        ELO_PER_PERCENT * 100.0 * (self.percent / 100.0).ln_1p()
    }

    /// What the figure does and does not show, in a sentence without its full stop.
    pub fn meaning(self) -> String {
        let side = if self.percent > 0.0 {
            "faster"
        } else {
            "slower"
        };
        if self.is_beyond_layout() {
            format!("Dev is {side}")
        } else if self.percent.abs() > self.error95 {
            format!(
                "This build of dev is {side}, though the layout of the code alone can set two \
                 builds up to {}% apart",
                Self::LAYOUT_PERCENT
            )
        } else {
            "No difference in speed shows".to_owned()
        }
    }

    /// Whether chance and the layout of the code together cannot explain it.
    pub fn is_beyond_layout(self) -> bool {
        self.percent.abs() > self.error95.hypot(Self::LAYOUT_PERCENT)
    }
}

impl fmt::Display for Speedup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:+.2}% +- {:.2}%", self.percent, self.error95)
    }
}
