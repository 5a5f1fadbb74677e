//! Which passes an engine's timeline follows.

use elomill_arena::Side;
use elomill_proto::{Digest, Input, Location, Program, TestId};
use elomill_stats::Pentanomial;
use jiff::Timestamp;

use super::Timeline;
use crate::{Spec, Test};

/// A pass between two engines, each a name and its bench. The test's number is its seed.
fn pass(id: u64, dev: (&str, u64), base: (&str, u64)) -> Test {
    let mut spec = Spec::placeholder("pass").unwrap();
    for (side, (name, bench)) in [(Side::Dev, dev), (Side::Base, base)] {
        let file = Input::new("engine".to_owned(), Location::Blob(Digest::of(name)));
        spec.setup.engines[side].program = Program::Executable(file.unwrap());
        name.clone_into(&mut spec.origins[side].label);
        spec.origins[side].bench = Some(bench);
    }
    spec.setup.seed = id;
    let mut test = Test::new(
        TestId(id),
        String::new(),
        spec.into(),
        Timestamp::UNIX_EPOCH,
    );
    let tally = &mut test.progress.tally;
    (tally.pentanomial, tally.draws) = (Pentanomial([10, 200, 500, 260, 30]), 2000);
    test
}

/// The titles and the tests that are used, from passes with the oldest first.
fn line(mut passes: Vec<Test>) -> (Vec<String>, Vec<u64>) {
    passes.reverse();
    let timeline = Timeline::of_engine(None, &passes);
    assert!(timeline.commits.iter().all(|it| it.elo.is_some()));
    let titles = timeline.commits.into_iter().map(|it| it.title);
    (
        titles.collect(),
        timeline.sprts.iter().map(|it| it.0).collect(),
    )
}

#[test]
fn a_rebase_is_bridged_by_its_bench_and_what_was_not_merged_is_left_out() {
    let (titles, used) = line(vec![
        pass(1, ("b", 2), ("a", 1)),
        pass(2, ("dropped", 9), ("b", 2)),
        pass(3, ("dropped speedup", 2), ("b", 2)),
        pass(4, ("c", 3), ("b with documents", 2)),
        pass(5, ("speedup", 3), ("c", 3)),
        pass(6, ("d", 4), ("speedup", 3)),
    ]);
    assert_eq!(titles, ["a", "b", "c", "speedup", "d"]);
    assert_eq!(used, [6, 5, 4, 1]);
}

#[test]
fn the_same_games_count_once_and_odds_not_at_all() {
    let mut odds = pass(3, ("b", 2), ("a", 1));
    odds.frozen.launches.dev.args.push("--bold".to_owned());
    let again = |id| pass(id, ("b", 2), ("a", 1));
    assert_eq!(line(vec![again(1), again(1), again(2), odds]).1, [2, 1]);
}
