//! Line charts in SVG. Places are percentages, so a chart takes any size and its text stays sharp.

use askama::Template;
use askama::filters::HtmlSafe;

use crate::text::FormatFloat;

/// An axis has at most about this many ticks.
const TICKS: f64 = 7.0;

/// How a line is drawn. Each has its own dashes as well as its own colour.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Stroke {
    Main,
    Second,
    Faint,
    Pass,
    Fail,
}

/// A range of values, and its mapping to places.
#[derive(Clone, Copy)]
pub struct Axis {
    min: f64,
    max: f64,
    /// The least distance between ticks.
    least_step: f64,
}

#[derive(Template)]
#[template(path = "parts/chart.html")]
pub struct Chart {
    description: String,
    x: Axis,
    y: Axis,
    /// Each with its SVG `points`.
    lines: Vec<(Stroke, String)>,
    levels: Vec<(Stroke, Tick)>,
    estimates: Vec<ErrorBar>,
}

impl HtmlSafe for Chart {}

/// A point whose `y` may be off by `error` either way.
pub struct Estimate {
    pub x: f64,
    pub y: f64,
    pub error: f64,
    pub title: String,
}

impl Estimate {
    pub fn interval(&self) -> [f64; 2] {
        [self.y - self.error, self.y + self.error]
    }
}

/// An [`Estimate`] as places from the left and from the top.
struct ErrorBar {
    x: f64,
    low: f64,
    middle: f64,
    high: f64,
    title: String,
}

/// A label, and how far along its axis it is.
struct Tick {
    percent: f64,
    label: String,
}

impl Axis {
    /// The shortest axis that holds the values.
    pub fn over(values: impl IntoIterator<Item = f64>) -> Self {
        let widen = |(min, max): (f64, f64), value| (min.min(value), max.max(value));
        match values.into_iter().fold((f64::MAX, f64::MIN), widen) {
            (min, max) if min < max => Self {
                min,
                max,
                least_step: 0.0,
            },
            _ => Self::over([0.0, 1.0]),
        }
    }

    /// With some room at both ends.
    pub fn padded(self) -> Self {
        let room = (self.max - self.min) / 8.0;
        Self::over([self.min - room, self.max + room])
    }

    /// For things that are counted.
    pub fn in_whole_steps(self) -> Self {
        Self {
            least_step: 1.0,
            ..self
        }
    }

    /// A value beyond an end is placed at that end.
    pub fn percent(self, value: f64) -> f64 {
        (100.0 * (value - self.min) / (self.max - self.min)).clamp(0.0, 100.0)
    }

    fn ticks(self) -> Vec<Tick> {
        let step = round_step((self.max - self.min) / TICKS).max(self.least_step);
        let first = (self.min / step).ceil();
        let values = (0..=u8::MAX).map(|place| (first + f64::from(place)) * step);
        let tick = |value: f64| Tick {
            percent: self.percent(value),
            label: value.short(),
        };
        let inside = values.take_while(|&value| value <= self.max);
        inside.map(tick).collect()
    }
}

impl Chart {
    /// An empty chart, with a description for those who cannot see it.
    pub fn new(description: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self {
            description: description.into(),
            x,
            y,
            lines: Vec::new(),
            levels: Vec::new(),
            estimates: Vec::new(),
        }
    }

    pub fn line(mut self, stroke: Stroke, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let place = |(x, y)| format!("{:.2},{:.1}", self.x.percent(x), 100.0 - self.y.percent(y));
        let places: Vec<_> = points.into_iter().map(place).collect();
        self.lines.push((stroke, places.join(" ")));
        self
    }

    /// Adds a dot, with a bar for its interval.
    pub fn estimate(mut self, estimate: Estimate) -> Self {
        let [low, high] = estimate.interval();
        let [low, middle, high] = [low, estimate.y, high].map(|y| 100.0 - self.y.percent(y));
        self.estimates.push(ErrorBar {
            x: self.x.percent(estimate.x),
            low,
            middle,
            high,
            title: estimate.title,
        });
        self
    }

    /// Adds a labelled horizontal line.
    pub fn level(mut self, stroke: Stroke, y: f64, label: impl Into<String>) -> Self {
        let (percent, label) = (self.y.percent(y), label.into());
        self.levels.push((stroke, Tick { percent, label }));
        self
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `step`.
pub fn round_step(step: f64) -> f64 {
    let power = 10_f64.powf(step.log10().floor());
    let mut candidates = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
    candidates
        .find(|&round| round >= step)
        .unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels<const N: usize>(values: [f64; N]) -> Vec<String> {
        let ticks = Axis::over(values).ticks();
        ticks.into_iter().map(|tick| tick.label).collect()
    }

    #[test]
    fn ticks_are_round_and_few() {
        assert_eq!(labels([0.0, 71_234.0]), ["0", "20k", "40k", "60k"]);
        assert_eq!(labels([-0.45, 0.3]), ["−0.4", "−0.2", "0", "0.2"]);
        assert_eq!(labels([7.0, f64::NAN]), labels([0.0, 1.0]));
    }

    #[test]
    fn ticks_that_are_close_together_are_told_apart() {
        let small = labels([0.000_15, 0.000_65]);
        assert_eq!(small, ["0.0002", "0.0003", "0.0004", "0.0005", "0.0006"]);
        assert_eq!(labels([1999.2, 2001.2])[..2], ["1.9995k", "2k"]);
    }
}
