//! The rules of series, on results that are made up.

use std::num::NonZeroU32;

use elomill_proto::TestId;
use elomill_stats::{Bounds, Pentanomial};
use jiff::Timestamp;

use super::{Duty, FrozenMember, Member, Part, Series, SeriesKind};
use crate::board::samples;
use crate::{Activity, FrozenSpec, Goal, Origin, Progress, Spec, State, Tally, Test};

const LEAST_LOSS: Bounds = Bounds {
    elo0: -10.0,
    elo1: 0.0,
};
/// Of four commits, and the first that is weak.
const CULPRIT: usize = 3;

pub fn planned(part: Part, spec: Option<Spec>) -> FrozenMember {
    FrozenMember {
        duty: Duty {
            origin: Origin::default(),
            part,
            trouble: None,
        },
        spec: spec.map(Into::into),
        identity: None,
    }
}

/// Its specs do not name their commits, as only its members must.
fn bisection_plan() -> Vec<FrozenMember> {
    let mut spec = samples::sprt();
    if let Goal::Sprt { sprt, .. } = &mut spec.goal {
        *sprt = sprt.with_bounds(LEAST_LOSS).unwrap();
    }
    let mut plan = vec![planned(Part::Reference, None)];
    plan.extend(vec![planned(Part::Tested, Some(spec)); 4]);
    for (place, member) in plan.iter_mut().enumerate() {
        member.duty.origin.commit = Some(format!("commit {place}"));
    }
    plan.push(planned(Part::Confirmation, None));
    plan
}

/// Gives each member that falls due its result, and returns the series with those members' places.
fn bisect() -> (Series, Vec<usize>) {
    let plan = bisection_plan();
    let unplayed = |planned: &FrozenMember| Member {
        duty: planned.duty.clone(),
        test: None,
    };
    let mut series = Series {
        id: TestId(1),
        author: "author".to_owned(),
        name: "bisection".to_owned(),
        kind: SeriesKind::Bisect,
        created_at: Timestamp::UNIX_EPOCH,
        cores_per_game: NonZeroU32::MIN,
        members: plan.iter().map(unplayed).collect(),
    };
    let mut played = Vec::new();
    while let [place] = series.course().due[..] {
        assert!(!played.contains(&place), "member {place} is due again");
        played.push(place);
        let (spec, _) = series.test_to_start(place, &plan).unwrap();
        series.members[place].test = Some(if place < CULPRIT {
            result(spec, State::Passed, [10, 40, 100, 40, 10])
        } else {
            result(spec, State::Failed, [40, 80, 60, 15, 5])
        });
    }
    (series, played)
}

fn result(FrozenSpec { spec, frozen }: FrozenSpec, state: State, counts: [u64; 5]) -> Test {
    let tally = Tally {
        pentanomial: Pentanomial(counts),
        ..Tally::default()
    };
    Test {
        id: TestId(2),
        author: "author".to_owned(),
        series: Some(TestId(1)),
        spec,
        frozen,
        progress: Progress {
            state,
            tally,
            ..Progress::default()
        },
        created_at: Timestamp::UNIX_EPOCH,
        ended_at: None,
        activity: Activity::default(),
        details: None,
        warnings: Vec::new(),
    }
}

#[test]
fn a_bisection_ends_with_one_check_of_the_culprit_against_the_commit_before() {
    let (series, played) = bisect();
    assert_eq!(played, [4, 2, 3, 5]);
    let course = series.course();
    assert_eq!(
        (course.state, course.found),
        (State::Finished, vec![CULPRIT])
    );
    let check = &series.test_at(course.focus).unwrap().spec.origins;
    assert_eq!(check.dev.commit.as_deref(), Some("commit 3"));
    assert_eq!(check.base.commit.as_deref(), Some("commit 2"));
}

#[test]
fn later_steps_look_for_the_whole_loss_but_the_last_check_for_the_least() {
    let (series, _) = bisect();
    let [first, second, third, check] = [4, 2, 3, 5].map(|place| {
        let test = series.test_at(Some(place)).unwrap();
        test.spec.goal.sprt().unwrap().bounds()
    });
    assert!(second.elo0 < 5.0 * LEAST_LOSS.elo0, "{second}");
    assert_eq!([first, third, check], [LEAST_LOSS, second, LEAST_LOSS]);
}

fn series_of(kind: SeriesKind, plan: &[FrozenMember], tests: Vec<Option<Test>>) -> Series {
    let member = |(planned, test): (&FrozenMember, _)| Member {
        duty: planned.duty.clone(),
        test,
    };
    Series {
        kind,
        members: plan.iter().zip(tests).map(member).collect(),
        ..bisect().0
    }
}

#[test]
fn a_range_whose_gain_makes_up_for_its_loss_is_sent_to_history() {
    let (mut series, _) = bisect();
    series.members[4].test.as_mut().unwrap().progress.state = State::Passed;
    let course = series.course();
    assert_eq!(course.state, State::Inconclusive);
    assert!(course.summary.starts_with("there is no net loss"));
    assert!(course.summary.contains("`elomill history`"));
}

#[test]
fn a_gauntlets_opponents_weigh_alike_whatever_their_games() {
    let plan = vec![planned(Part::Tested, Some(samples::games(1))); 2];
    // Dev scores 75% in 100 pairs, and 25% in 1,000. A pair's score has a variance of 1/16.
    let tests = [[0, 0, 50, 0, 50], [500, 0, 500, 0, 0]]
        .map(|counts| Some(result(samples::games(1).into(), State::Finished, counts)));
    let gauntlet = series_of(SeriesKind::Gauntlet, &plan, tests.into());
    assert_eq!(gauntlet.overall().unwrap().elo_text(), "0.00 +- 17.87");
}

#[test]
fn a_later_member_keeps_the_reference_speed_of_the_first() {
    let plan = vec![planned(Part::Tested, Some(samples::games(1))); 2];
    let mut first = result(samples::games(1).into(), State::Finished, [0, 0, 1, 0, 0]);
    first.progress.bench = Some(samples::bench(samples::NODES, 1234));
    let history = series_of(SeriesKind::History, &plan, vec![Some(first), None]);
    let (second, _) = history.test_to_start(1, &plan).unwrap();
    assert_eq!(second.reference_nps.map(u64::from), Some(1234));
}
