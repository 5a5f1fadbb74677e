//! Bisections: each step is an SPRT of one commit against the good one.
//!
//! The members are the good commit, those after it up to the bad one, and the confirmation. The
//! search is replayed from their results each time.

use std::ops::ControlFlow::{self, Break, Continue};

use elomill_stats::{Bounds, upper_estimate};

use super::{Course, Part, Series};
use crate::{Goal, Spec, State};

/// A good commit, and a later bad one.
type Bracket = (usize, usize);

pub(super) fn course(bisect: &Series) -> Course {
    match search(bisect).map_continue(|bracket| confirm(bisect, bracket)) {
        Break(course) | Continue(course) => course,
    }
}

/// The last good commit and the first bad one, once no commit between them can be tested.
pub(super) fn search(bisect: &Series) -> ControlFlow<Course, Bracket> {
    let (mut good, mut bad) = (0, last_commit(bisect));
    if is_good(bisect, bad)? {
        let label = &bisect.members[bad].duty.origin.label;
        let summary = format!(
            "there is no net loss: {label} is not weaker than the good commit by the bounds. A later \
             gain may hide a loss; `elomill history` measures each commit"
        );
        return Break(Course {
            focus: Some(bad),
            ..Course::ended(State::Inconclusive, summary)
        });
    }
    loop {
        let between = suspects(bisect, (good, bad - 1));
        let can_play = |&(_, &place): &(usize, &usize)| {
            bisect.members[place].duty.part == Part::Tested && !bisect.members[place].is_broken()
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
pub(super) fn widen_bounds(bisect: &Series, spec: &mut Spec) {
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

/// Any step may have erred, so the two commits that it comes down to play each other.
fn confirm(bisect: &Series, (good, bad): Bracket) -> Course {
    let last = bisect.members.len() - 1;
    let commit = |place: usize| &bisect.members[place].duty.origin.commit;
    let labels = [good, bad].map(|place| &bisect.members[place].duty.origin.label);
    let what = format!("the check of {} against {}", labels[1], labels[0]);
    // Excluding a worker can change an earlier step, and with it the commits to check.
    let check = bisect.test_at(Some(last)).filter(|test| {
        let origins = &test.spec.origins;
        (&origins.base.commit, &origins.dev.commit) == (commit(good), commit(bad))
    });
    let found = suspects(bisect, (good, bad));
    let summary = match check.map(|test| test.progress.state) {
        // Against the good commit itself, the step was that check already.
        _ if good == 0 => finding(bisect, &found),
        Some(State::Failed) => finding(bisect, &found),
        Some(State::Passed) => {
            let summary = format!(
                "the steps led to {}, but it is not weaker than {}. The loss may be spread over \
                 several commits; `elomill history` would show that",
                labels[1], labels[0]
            );
            return Course {
                focus: Some(last),
                ..Course::ended(State::Inconclusive, summary)
            };
        }
        Some(_) => return bisect.waiting_on(last, &what),
        None => return Course::starting(last, &what),
    };
    Course {
        focus: Some(if good == 0 { bad } else { last }),
        found,
        ..Course::ended(State::Finished, summary)
    }
}

fn finding(bisect: &Series, found: &[usize]) -> String {
    if let [culprit] = found {
        return format!(
            "the commit that lost Elo is {}",
            bisect.members[*culprit].title()
        );
    }
    let labels: Vec<_> = found
        .iter()
        .map(|&place| bisect.members[place].duty.origin.label.as_str())
        .collect();
    format!(
        "the loss is in one of {}, of which only the last can be played",
        labels.join(", ")
    )
}

fn is_good(bisect: &Series, place: usize) -> ControlFlow<Course, bool> {
    match bisect.members[place].state() {
        Some(State::Passed) => Continue(true),
        Some(State::Failed) => Continue(false),
        _ => Break(bisect.waiting_on(
            place,
            &format!("commit {}", bisect.members[place].duty.origin.label),
        )),
    }
}

/// The commits after the first place, up to the second, that changed the engine.
fn suspects(bisect: &Series, (after, up_to): Bracket) -> Vec<usize> {
    (after + 1..=up_to)
        .filter(|&place| bisect.members[place].duty.part != Part::Unchanged)
        .collect()
}

/// The place of the bad commit's engine, which comes after the good one's.
fn last_commit(bisect: &Series) -> usize {
    let mut members = bisect.members.iter();
    members
        .rposition(|member| member.duty.part == Part::Tested)
        .unwrap_or_default()
}
