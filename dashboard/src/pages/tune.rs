//! The plots of a tune's parameters.

use elomill_model::{Test, Waypoint};
use elomill_stats::tuning::{Influence, Tunable};

use crate::chart::{Axis, Chart, Stroke};

/// The page is sent again as it changes, so only so many parameters are drawn.
const MAX_PLOTS: usize = 60;

/// The course of one parameter.
pub struct Plot {
    pub name: String,
    pub start: String,
    pub now: String,
    /// None for one that is frozen or no number, that has moved less than all that are drawn, or whose course
    /// was not imported.
    pub chart: Option<Chart>,
    pub change: String,
    pub range: String,
    pub influence: Option<Influence>,
}

/// First those that have moved furthest for the size of their perturbation, if not all are drawn.
pub fn plots(test: &Test, path: &[Waypoint]) -> Vec<Plot> {
    let mut tuned: Vec<_> = test.tuned_values().into_iter().enumerate().collect();
    if tuned.len() > MAX_PLOTS {
        let movement = |(_, (Tunable { parameter, .. }, value)): &(usize, (Tunable, f64))| {
            ((value - parameter.start) / parameter.c_end).abs().max(0.0)
        };
        tuned.sort_by(|a, b| movement(b).total_cmp(&movement(a)));
    }
    let all_games = test
        .spec
        .goal
        .max_pairs()
        .map_or(0.0, |pairs| 2.0 * pairs.get() as f64);
    let plots = tuned
        .into_iter()
        .enumerate()
        .map(|(rank, (place, (tunable, value)))| {
            let parameter = &tunable.parameter;
            let influence =
                (test.details.as_ref()).and_then(|it| it.findings.influence(&parameter.name));
            let step = influence.map_or(parameter.c_end, |it| it.step);
            let points = || {
                path.iter()
                    .filter_map(|it| Some((2.0 * it.pairs as f64, *it.values.get(place)?)))
            };
            // The perturbation is the natural scale: less movement than that is mostly noise.
            let around = [-1.0, 1.0].map(|side| parameter.clipped(parameter.start + side * step));
            let y = Axis::over(points().map(|(_, value)| value).chain(around)).padded();
            let chart = || {
                Chart::new(
                    format!("{} against the number of games", parameter.name),
                    Axis::over([0.0, all_games]),
                    y,
                )
                .level(Stroke::Faint, parameter.start, "")
                .line(Stroke::Main, points())
            };
            Plot {
                name: parameter.name.clone(),
                start: tunable.text(parameter.start),
                now: tunable.text(value),
                chart: (!parameter.is_frozen()
                    && tunable.choices().is_empty()
                    && rank < MAX_PLOTS
                    && test.imported.is_none())
                .then(chart),
                change: change(&tunable, value),
                range: match tunable.choices() {
                    [] => [parameter.min, parameter.max]
                        .map(|it| tunable.text(it))
                        .join(" to "),
                    choices => choices.join(", "),
                },
                influence: influence.cloned(),
            }
        });
    plots.collect()
}

/// The difference of the two values as they are shown, so that it adds up after their rounding.
fn change(tunable: &Tunable, value: f64) -> String {
    let parameter = &tunable.parameter;
    let [start, now] = [parameter.start, value].map(|it| parameter.text(it).parse().unwrap_or(it));
    match now - start {
        _ if parameter.is_frozen() => "frozen".to_owned(),
        0.0 => "0".to_owned(),
        _ if !tunable.choices().is_empty() => "changed".to_owned(),
        change @ 0.0.. => format!("+{}", parameter.text(change)),
        change => format!("−{}", parameter.text(-change)),
    }
}
