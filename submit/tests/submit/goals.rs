//! When work ends that is never an SPRT.

use std::num::NonZeroU64;

use elomill_model::Goal;
use elomill_model::compat::Work;
use elomill_proto::BlobStore;
use elomill_stats::Precision;
use elomill_submit::compat::prepare_work;
use elomill_submit::{Placement, SubmitError, WorkRequest};

use crate::fixture::{Flags, Folder, MAKEFILE, assert_mentions};

const PROJECT: &str = "[presets.exact]\nprecision = 5\nmax-games = 600\n\
                       [presets.brief]\ngames = 4\n\
                       [presets.capped]\nsprt = [0, 3]\nmax-games = 600";

/// The goal of the first test of `order`.
fn goal(order: &WorkRequest, flags: Flags<'_>) -> Result<Goal, SubmitError> {
    let repo = Folder::repository(&[("Makefile", MAKEFILE), ("elomill.toml", PROJECT)]);
    repo.write("main.c", "two\n");
    repo.write("params", "A, int, 5, 0, 10, 1, 0.002");
    repo.commit("Change");
    let scratch = tempfile::tempdir().unwrap();
    let blobs = BlobStore::open(scratch.path()).unwrap();
    let settings = repo.settings(flags).over(repo.settings(&[("repo", ".")]));
    let prepared = prepare_work(order.clone(), settings, Placement::Local, &blobs, None)?;
    Ok(match prepared.work {
        Work::Test(spec) => spec.goal,
        Work::Series(plan) => {
            plan.members
                .into_iter()
                .find_map(|it| it.spec)
                .unwrap()
                .goal
        }
    })
}

fn measurements() -> [WorkRequest; 2] {
    [
        WorkRequest::Gauntlet(vec!["HEAD~1".to_owned()]),
        WorkRequest::History("HEAD~1".to_owned(), "HEAD".to_owned()),
    ]
}

fn games(games: u64) -> Goal {
    let pairs = NonZeroU64::new(games / 2).unwrap();
    Goal::Games { pairs }
}

fn precision(error: f64, max_games: u64) -> Goal {
    Goal::Precision {
        precision: Precision::new(error).unwrap(),
        max_pairs: NonZeroU64::new(max_games / 2),
    }
}

#[test]
fn a_measurement_takes_any_goal_of_a_named_preset_but_an_sprt() {
    for order in measurements() {
        for (flags, expected) in [
            (&[][..], games(1000)),
            (&[("preset", "capped")], games(1000)),
            (&[("preset", "brief")], games(4)),
            (&[("preset", "exact")], precision(5.0, 600)),
            (
                &[("preset", "exact"), ("max-games", "8")],
                precision(5.0, 8),
            ),
            (&[("preset", "exact"), ("games", "8")], games(8)),
            (&[("precision", "9"), ("max-games", "8")], precision(9.0, 8)),
            (
                &[("precision", "9"), ("preset", "capped")],
                precision(9.0, 600),
            ),
        ] {
            assert_eq!(
                goal(&order, flags).unwrap(),
                expected,
                "{order:?} {flags:?}"
            );
        }
    }
}

#[test]
fn a_measurement_refuses_a_cap_that_would_have_no_effect() {
    for order in measurements() {
        let refusal = goal(&order, &[("preset", "ltc"), ("max-games", "8")]).unwrap_err();
        assert_mentions(&refusal.to_string(), &["`max-games`", "use `games`"]);
    }
}

#[test]
fn self_play_takes_the_games_of_a_preset_but_not_its_precision() {
    let pairs = |order, flags| goal(&order, flags).unwrap().fixed_pairs().unwrap().get();
    let tune = [("preset", "exact"), ("params", "params")];
    assert_eq!(pairs(WorkRequest::Tune(None), &tune[..]), 10_000);
    assert_eq!(pairs(WorkRequest::Datagen, &[("preset", "brief")]), 2);
    let generated = [("preset", "exact"), ("genfens", "true")];
    assert_eq!(pairs(WorkRequest::Datagen, &generated), 5000);
}

#[test]
fn the_presets_that_fail_early_have_their_own_bounds_and_rates() {
    for preset in ["stc-fail-early", "ltc-fail-early"] {
        let sprt = goal(&WorkRequest::Test, &[("preset", preset)])
            .unwrap()
            .sprt()
            .unwrap();
        let found = (sprt.bounds(), sprt.alpha(), sprt.beta());
        assert_eq!(found, ("-1,4".parse().unwrap(), 0.012, 0.2));
    }
}

#[test]
fn speed_is_a_preset_too_and_its_command_ignores_the_goal_of_any_other() {
    let seconds = |order, flags| goal(&order, flags).unwrap().speed_seconds().map(u64::from);
    assert_eq!(seconds(WorkRequest::Test, &[("preset", "speed")]), Some(90));
    assert_eq!(
        seconds(WorkRequest::Speed, &[("preset", "brief")]),
        Some(90)
    );
    assert_eq!(seconds(WorkRequest::Speed, &[("seconds", "5")]), Some(5));
}
