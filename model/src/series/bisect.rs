//! Bisections: each step is an SPRT of one commit against the good one.
//!
//! The members are the good commit, those after it up to the bad one, and the confirmation. The
//! search is replayed from their results each time.

use std::ops::ControlFlow::{self, Break, Continue};

use elomill_stats::{Bounds, upper_estimate};

use super::rule::{Findings, all_commits};
use super::{Goals, Part, Report, Rule, Schedule, Series, SeriesStatus};
use crate::{Goal, Spec, State};

/// A good commit, and a later bad one.
type Bracket = (usize, usize);

pub(super) const RULE: Rule = Rule {
    title: "Bisection",
    member: "Commit",
    has_commits: true,
    schedule: Schedule::InTurn,
    goals: Goals::Sprt,
    report: Report::Table,
    verdicts: ["good", "bad"],
    accepts: |parts| matches!(parts, [Part::Reference, commits @ .., Part::Confirmation] if all_commits(commits)),
    status,
    adjust: widen_bounds,
    findings,
};

fn status(bisect: &Series) -> SeriesStatus {
    match search(bisect).map_continue(|bracket| confirm(bisect, bracket)) {
        Break(status) | Continue(status) => status,
    }
}

fn findings(bisect: &Series) -> Findings<'_> {
    let commit = |index: usize| bisect.members[index].info.origin.commit.as_deref();
    let suspects: Vec<_> = bisect
        .status()
        .found
        .into_iter()
        .filter_map(commit)
        .collect();
    Findings::Bisect {
        culprit: suspects.first().copied().filter(|_| suspects.len() == 1),
        suspects,
    }
}

/// The last good commit and the first bad one, once no commit between them can be tested.
pub(super) fn search(bisect: &Series) -> ControlFlow<SeriesStatus, Bracket> {
    let (mut good, mut bad) = (0, last_commit(bisect));
    if is_good(bisect, bad)? {
        let label = &bisect.members[bad].info.origin.label;
        let summary = format!(
            "there is no net loss: {label} is not weaker than the good commit by the bounds. A later \
             gain may hide a loss; `elomill history` measures each commit"
        );
        return Break(SeriesStatus {
            focus: Some(bad),
            ..SeriesStatus::ended(State::Inconclusive, summary)
        });
    }
    loop {
        let between = suspects(bisect, (good, bad - 1));
        let can_play = |&(_, &index): &(usize, &usize)| {
            bisect.members[index].info.part == Part::Tested && !bisect.members[index].is_broken()
        };
        let playable = between.iter().enumerate().filter(can_play);
        let Some((_, &middle)) =
            playable.min_by_key(|(rank, _)| (2 * rank + 1).abs_diff(between.len()))
        else {
            return Continue((good, bad));
        };
        if is_good(bisect, middle)? {
            good = middle;
        } else {
            bad = middle;
        }
    }
}

/// Widens a later step's bounds to the loss that the first step has shown there is at least. A
/// large loss then takes few games to find.
fn widen_bounds(bisect: &Series, spec: &mut Spec) {
    const LARGEST_LOSS: f64 = 300.0;
    let first = bisect.test_at(Some(last_commit(bisect)));
    let (Some(first), Goal::Sprt { sprt, .. }) = (first, &mut spec.goal) else {
        return;
    };
    if let Some(at_most) = upper_estimate(first.progress.tally.pentanomial, sprt.model()) {
        let Bounds { elo0, elo1 } = sprt.bounds();
        let elo0 = elo0.min(at_most.ceil().max(-LARGEST_LOSS));
        *sprt = sprt.with_bounds(Bounds { elo0, elo1 }).unwrap_or(*sprt);
    }
}

/// Any step may have been wrong, so the commit that was found plays the one before it.
fn confirm(bisect: &Series, (good, bad): Bracket) -> SeriesStatus {
    let last = bisect.members.len() - 1;
    let commit = |index: usize| &bisect.members[index].info.origin.commit;
    let labels = [good, bad].map(|index| &bisect.members[index].info.origin.label);
    let what = format!("the check of {} against {}", labels[1], labels[0]);
    // Excluding a worker can change an earlier step, and with it the commits to check.
    let check = bisect.test_at(Some(last)).filter(|test| {
        let origins = &test.spec.origins;
        (&origins.base.commit, &origins.dev.commit) == (commit(good), commit(bad))
    });
    let found = suspects(bisect, (good, bad));
    let summary = match check.map(|test| test.progress.state) {
        // Each step plays against commit 0, so commit 1 has already played its parent.
        _ if good == 0 => describe_loss(bisect, &found),
        Some(State::Failed) => describe_loss(bisect, &found),
        Some(State::Passed) => {
            let summary = format!(
                "the steps led to {}, but it is not weaker than {}. The loss may be spread over \
                 several commits; `elomill history` would show that",
                labels[1], labels[0]
            );
            return SeriesStatus {
                focus: Some(last),
                ..SeriesStatus::ended(State::Inconclusive, summary)
            };
        }
        Some(_) => return bisect.waiting_on(last, &what),
        None => return SeriesStatus::starting(last, &what),
    };
    SeriesStatus {
        focus: Some(if good == 0 { bad } else { last }),
        found,
        ..SeriesStatus::ended(State::Finished, summary)
    }
}

fn describe_loss(bisect: &Series, found: &[usize]) -> String {
    if let [culprit] = found {
        return format!(
            "the commit that lost Elo is {}",
            bisect.members[*culprit].title()
        );
    }
    let labels: Vec<_> = found
        .iter()
        .map(|&index| bisect.members[index].info.origin.label.as_str())
        .collect();
    format!(
        "the loss is in one of {}, of which only the last can be played",
        labels.join(", ")
    )
}

fn is_good(bisect: &Series, index: usize) -> ControlFlow<SeriesStatus, bool> {
    match bisect.members[index].state() {
        Some(State::Passed) => Continue(true),
        Some(State::Failed) => Continue(false),
        _ => Break(bisect.waiting_on(
            index,
            &format!("commit {}", bisect.members[index].info.origin.label),
        )),
    }
}

/// The commits after the first place, up to the second, that changed the engine.
fn suspects(bisect: &Series, (after, up_to): Bracket) -> Vec<usize> {
    (after + 1..=up_to)
        .filter(|&index| bisect.members[index].info.part != Part::Unchanged)
        .collect()
}

/// The place of the bad commit's engine, which comes after the good one's.
fn last_commit(bisect: &Series) -> usize {
    let mut members = bisect.members.iter();
    members
        .rposition(|member| member.info.part == Part::Tested)
        .unwrap_or_default()
}
