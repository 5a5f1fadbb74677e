//! The chart of Elo along commits.

use elomill_model::RatedCommit;

use crate::chart::{Axis, Chart, Estimate, Stroke};
use crate::text::FormatFloat;

/// Each commit's Elo with its interval, once any has been measured.
pub fn chart(commits: &[RatedCommit]) -> Option<Chart> {
    let estimate = |(place, commit): (u32, &RatedCommit)| {
        let elo = commit.elo?;
        Some(Estimate {
            x: place.into(),
            y: elo,
            error: commit.elo_error95.unwrap_or_default(),
            title: format!("{}: {}", commit.title, elo.signed()),
        })
    };
    let estimates: Vec<_> = (0..).zip(commits).filter_map(estimate).collect();
    if estimates.iter().all(|it| it.error == 0.0 && it.y == 0.0) {
        return None;
    }
    let ends = estimates.iter().flat_map(Estimate::interval);
    let x = Axis::over([-0.5, commits.len() as f64 - 0.5]).in_whole_steps();
    let y = Axis::over(ends.chain([0.0])).padded();
    let chart = Chart::new("Elo and its 95% interval for each commit", x, y)
        .line(Stroke::Faint, estimates.iter().map(|it| (it.x, it.y)));
    Some(estimates.into_iter().fold(chart, Chart::estimate))
}
