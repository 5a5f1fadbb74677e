//! Who played a game, in which event and on what time control.

use std::collections::HashMap;
use std::fmt;

/// The largest rounding error in a clock or a scale factor, which runners write with as few as two
/// decimals.
const ROUNDING: f64 = 0.006;
/// Keeps the time from growing quadratically in a file in which every game has another time
/// control.
const MAX_COMPARISONS: usize = 1000;

/// What games must share to be results of one experiment.
pub(super) struct Conditions {
    pub(super) names: [String; 2],
    pub(super) event: String,
    /// In the order of `names`.
    pub(super) controls: [Control; 2],
}

/// Shows `"Blitz" at 8+0.08`, or as much of that as the tags tell.
impl fmt::Display for Conditions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = &self.controls;
        match self.event.as_str() {
            "" | "?" => f.write_str("no event")?,
            event => write!(f, "{event:?}")?,
        }
        if first.text != second.text {
            let [a, b] = &self.names;
            write!(f, " at {} for {a} and {} for {b}", first.text, second.text)?;
        } else if !first.text.is_empty() {
            write!(f, " at {}", first.text)?;
        }
        (first.scale).map_or(Ok(()), |scale| write!(f, " (scaled by {scale:.2})"))
    }
}

/// A time control or search limit as it was played.
pub(super) struct Control {
    pub(super) text: String,
    /// The factor by which it was fitted to the speed of a machine.
    pub(super) scale: Option<f64>,
}

impl Control {
    /// Whether the two were the same before they were scaled.
    pub(super) fn matches(&self, other: &Self) -> bool {
        match (self.times(), other.times()) {
            _ if self.scale.or(other.scale).is_none() => self.text == other.text,
            (Some((kind, times)), Some((other_kind, other_times))) => {
                kind == other_kind
                    && times.into_iter().zip(other_times).all(|(a, b)| {
                        let ((a, a_error), (b, b_error)) = (self.unscaled(a), other.unscaled(b));
                        (a - b).abs() <= a_error + b_error
                    })
            }
            _ => self.text == other.text,
        }
    }

    /// The kind of limit, and its time and increment in seconds: `40/60+1`, `0.1/move`, `MT=100`.
    fn times(&self) -> Option<(&str, [f64; 2])> {
        if let Some(millis) = self.text.strip_prefix("MT=") {
            return Some(("move", [millis.parse::<f64>().ok()? / 1000.0, 0.0]));
        }
        let (kind, times) = match self.text.split_once('/') {
            Some((time, "move")) => ("move", time),
            moves_and_times => moves_and_times.unwrap_or(("", &self.text)),
        };
        let (time, increment) = times.split_once('+').unwrap_or((times, "0"));
        Some((kind, [time.parse().ok()?, increment.parse().ok()?]))
    }

    /// The time before it was scaled, and the most that rounding can have changed it.
    fn unscaled(&self, seconds: f64) -> (f64, f64) {
        self.scale.map_or((seconds, 0.0), |scale| {
            let unscaled = seconds / scale;
            (unscaled, ROUNDING * (1.0 + unscaled) / scale)
        })
    }
}

/// The distinct conditions of a file, in the order in which they first appear.
#[derive(Default)]
pub(super) struct ConditionsList {
    pub(super) all: Vec<Conditions>,
    by_names_and_event: HashMap<([String; 2], String), Vec<usize>>,
}

impl ConditionsList {
    /// The index of `conditions` in the list, to which they are added if they are new.
    pub(super) fn index_of(&mut self, conditions: Conditions) -> usize {
        let key = (conditions.names.clone(), conditions.event.clone());
        let places = self.by_names_and_event.entry(key).or_default();
        let is_same = |&place: &usize| {
            let mut controls = self.all[place].controls.iter().zip(&conditions.controls);
            controls.all(|(known, new)| known.matches(new))
        };
        let known = (places.iter().copied().rev().take(MAX_COMPARISONS)).find(is_same);
        known.unwrap_or_else(|| {
            places.push(self.all.len());
            self.all.push(conditions);
            self.all.len() - 1
        })
    }
}
