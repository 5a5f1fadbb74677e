//! The rules of series, on results that are made up.

use std::num::{NonZeroU32, NonZeroU64};

use elomill_proto::{Measurement, TestId, v1};
use elomill_stats::{Bounds, Model, Pentanomial, Sprt};
use jiff::Timestamp;

use super::{FrozenMember, Member, Part, Series, SeriesKind};
use crate::{FrozenSpec, Goal, Origin, Spec, State, Test};

const LEAST_LOSS: Bounds = Bounds {
    elo0: -10.0,
    elo1: 0.0,
};
/// Of four commits, and the first that is weak.
const CULPRIT: usize = 3;

fn games() -> Spec {
    Spec::placeholder("sample").unwrap()
}

fn tested(spec: Spec) -> FrozenMember {
    FrozenMember::tested(Origin::default(), spec.into())
}

/// Its specs do not name their commits, as only its members must.
fn bisection_plan() -> Vec<FrozenMember> {
    let mut spec = games();
    spec.goal = Goal::Sprt {
        sprt: Sprt::new(LEAST_LOSS, 0.05, 0.05, Model::Normalized).unwrap(),
        max_pairs: None,
    };
    let mut plan = vec![FrozenMember::untested(Origin::default(), Part::Reference)];
    plan.extend(vec![tested(spec); 4]);
    for (index, member) in plan.iter_mut().enumerate() {
        member.info.origin.commit = Some(format!("commit {index}"));
    }
    plan.push(FrozenMember::untested(
        Origin::default(),
        Part::Confirmation,
    ));
    plan
}

/// Gives each member that falls due its result, and returns the series with those members' places.
fn bisect() -> (Series, Vec<usize>) {
    let plan = bisection_plan();
    let unplayed = |planned: &FrozenMember| Member {
        info: planned.info.clone(),
        test: None,
    };
    let mut series = Series {
        id: TestId(1),
        author: "author".to_owned(),
        name: "bisection".to_owned(),
        notes: String::new(),
        is_deleted: false,
        timeline: None,
        kind: SeriesKind::Bisect,
        created_at: Timestamp::UNIX_EPOCH,
        cores_per_game: NonZeroU32::MIN,
        members: plan.iter().map(unplayed).collect(),
    };
    let mut played = Vec::new();
    while let [index] = series.status().due[..] {
        assert!(!played.contains(&index), "member {index} is due again");
        played.push(index);
        let (spec, _) = series.test_to_start(index, &plan).unwrap();
        series.members[index].test = Some(if index < CULPRIT {
            result(spec, State::Passed, [10, 40, 100, 40, 10])
        } else {
            result(spec, State::Failed, [40, 80, 60, 15, 5])
        });
    }
    (series, played)
}

fn result(spec: FrozenSpec, state: State, counts: [u64; 5]) -> Test {
    let mut test = Test::new(TestId(2), "author".to_owned(), spec, Timestamp::UNIX_EPOCH);
    test.series = Some(TestId(1));
    test.progress.state = state;
    test.progress.tally.pentanomial = Pentanomial(counts);
    test
}

#[test]
fn a_bisection_ends_with_one_check_of_the_culprit_against_the_commit_before() {
    let (series, played) = bisect();
    assert_eq!(played, [4, 2, 3, 5]);
    let status = series.status();
    assert_eq!(
        (status.state, status.found),
        (State::Finished, vec![CULPRIT])
    );
    let check = &series.test_at(status.focus).unwrap().spec.origins;
    assert_eq!(check.dev.commit.as_deref(), Some("commit 3"));
    assert_eq!(check.base.commit.as_deref(), Some("commit 2"));
}

#[test]
fn later_steps_look_for_the_whole_loss_but_the_last_check_for_the_least() {
    let (series, _) = bisect();
    let [first, second, third, check] = [4, 2, 3, 5].map(|index| {
        let test = series.test_at(Some(index)).unwrap();
        test.spec.goal.sprt().unwrap().bounds()
    });
    assert!(second.elo0 < 5.0 * LEAST_LOSS.elo0, "{second}");
    assert_eq!([first, third, check], [LEAST_LOSS, second, LEAST_LOSS]);
}

fn series_of(kind: SeriesKind, plan: &[FrozenMember], tests: Vec<Option<Test>>) -> Series {
    let member = |(planned, test): (&FrozenMember, _)| Member {
        info: planned.info.clone(),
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
    let status = series.status();
    assert_eq!(status.state, State::Inconclusive);
    assert!(status.summary.starts_with("there is no net loss"));
    assert!(status.summary.contains("`elomill history`"));
}

#[test]
fn a_gauntlets_opponents_weigh_alike_whatever_their_games() {
    let plan = vec![tested(games()); 2];
    // Dev scores 75% in 100 pairs, and 25% in 1,000. A pair's score has a variance of 1/16.
    let tests = [[0, 0, 50, 0, 50], [500, 0, 500, 0, 0]]
        .map(|counts| Some(result(games().into(), State::Finished, counts)));
    let gauntlet = series_of(SeriesKind::Gauntlet, &plan, tests.into());
    assert_eq!(
        super::gauntlet::overall(&gauntlet).elo_text(),
        "0.00 +- 17.87"
    );
}

#[test]
fn a_match_of_equal_pairs_adds_to_a_gauntlets_error() {
    let plan = vec![tested(games()); 2];
    // One more pair could move the score of four won pairs by 1/5, and of four drawn ones by 1/10.
    for (equal, elo) in [
        ([0, 0, 0, 0, 4], "88.74 +- 158.58"),
        ([0, 0, 4, 0, 0], "-88.74 +- 76.30"),
    ] {
        let tests = [equal, [50, 0, 50, 0, 0]]
            .map(|counts| Some(result(games().into(), State::Finished, counts)));
        let gauntlet = series_of(SeriesKind::Gauntlet, &plan, tests.into());
        assert_eq!(super::gauntlet::overall(&gauntlet).elo_text(), elo);
    }
}

#[test]
fn the_games_left_are_known_once_every_member_has_a_test_of_known_length() {
    let mut spec = games();
    spec.goal = Goal::Games {
        pairs: NonZeroU64::new(50).unwrap(),
    };
    let plan = vec![tested(spec.clone()); 3];
    let test = |state, pairs| Some(result(spec.clone().into(), state, [0, 0, pairs, 0, 0]));
    let left = |last| {
        let tests = vec![test(State::Stopped, 5), test(State::Running, 10), last];
        series_of(SeriesKind::Gauntlet, &plan, tests).games_left()
    };
    assert_eq!(left(test(State::Pending, 0)), Some(180.0));
    assert_eq!(left(None), None);
}

#[test]
fn a_later_member_keeps_the_reference_speed_of_the_first() {
    let plan = vec![tested(games()); 2];
    let mut first = result(games().into(), State::Finished, [0, 0, 1, 0, 0]);
    first.progress.bench = Some(Measurement {
        nps: NonZeroU64::new(1234),
        ..Measurement::default()
    });
    let history = series_of(SeriesKind::History, &plan, vec![Some(first), None]);
    let (second, _) = history.test_to_start(1, &plan).unwrap();
    assert_eq!(second.reference_nps.map(u64::from), Some(1234));
}

#[test]
fn a_kind_travels_in_the_enum_or_by_its_name_and_an_unknown_one_is_refused() {
    let mut message = v1::Series::from(bisect().0);
    assert_eq!(
        (message.kind(), &message.kind_name),
        (v1::SeriesKind::Bisect, &None)
    );
    (message.kind, message.kind_name) = (0, Some("bisect".to_owned()));
    assert_eq!(
        Series::try_from(message.clone()).unwrap().kind,
        SeriesKind::Bisect
    );
    message.kind_name = Some("knockout".to_owned());
    let error = Series::try_from(message).unwrap_err().to_string();
    assert!(error.contains("knockout"), "{error}");
}
