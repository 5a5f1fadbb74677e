use std::fs;

use super::*;
use crate::{launch, testing::script};

/// Takes the first free number from 1 as `$n`, and waits until three copies have done so.
const MEET: &str = "n=1; until mkdir copy$n 2>/dev/null; do n=$((n + 1)); done
    until [ -d copy3 ]; do sleep 0.01; done";

fn measure_with(
    limits: Limits,
    plan: BenchPlan,
    dev: &str,
    base: &str,
) -> Result<Measurement, Failure> {
    let folder = tempfile::tempdir().unwrap();
    let engine = |name, body| launch::engine(&script(folder.path(), name, body), Vec::new());
    let engines = Sides {
        dev: engine("dev", dev),
        base: engine("base", base),
    };
    let benches = Benches {
        engines: &engines,
        cancel: &CancellationToken::new(),
        limits,
        memory: &MemoryBudget {
            lent_mb: 1000,
            ..MemoryBudget::default()
        },
        scale_by: ScaleBy::Base,
        skipped: Sides::default(),
        is_one_engine: false,
        remembered: None,
    };
    benches.measure(plan, NonZeroU32::new(3).unwrap(), |_| ())
}

fn measure(plan: BenchPlan, dev: &str, base: &str) -> Result<Measurement, Failure> {
    measure_with(LIMITS, plan, dev, base)
}

fn count(dev: &str) -> Result<Option<u64>, Failure> {
    let limits = Limits {
        time: Duration::from_secs(30),
        sleep: Duration::from_millis(500),
    };
    measure_with(limits, BenchPlan::Count, dev, "").map(|measurement| measurement.nodes.dev)
}

#[test]
fn speed_is_the_mean_of_copies_that_run_at_once() {
    let dev = "[ $1 = bench ] && echo 'Nodes: 5' >&2";
    let base = format!("{MEET}; echo 7 nodes ${{n}}00 nps");
    let Measurement { nodes, nps } = measure(BenchPlan::Speed, dev, &base).unwrap();
    assert_eq!((nodes.dev, nodes.base), (Some(5), Some(7)));
    assert_eq!(nps, NonZeroU64::new(200));
}

#[test]
fn only_what_the_plan_asks_for_is_measured() {
    let once = "mkdir once && echo 7 nodes 100 nps";
    let counted = measure(BenchPlan::Count, "", once).unwrap();
    assert_eq!((counted.nodes.base, counted.nps), (Some(7), None));
    let skipped = measure(BenchPlan::Skip, "kill -SEGV $$", once);
    assert_eq!(skipped, Ok(Measurement::default()));
}

#[test]
fn a_summary_beats_a_search_line() {
    let engine = "echo 4000 nodes 1000 nps; echo info depth 3 nodes 77 nps 50";
    let only_searches = "echo info depth 2 nodes 9; echo info depth 3 nodes 77";
    let Measurement { nodes, nps } = measure(BenchPlan::Speed, only_searches, engine).unwrap();
    assert_eq!((nodes.dev, nodes.base), (Some(77), Some(4000)));
    assert_eq!(nps, NonZeroU64::new(1000));
}

#[test]
fn copies_that_disagree_are_a_failure() {
    let base = format!("{MEET}; echo $n nodes 100 nps");
    let failure = measure(BenchPlan::Speed, "", &base).unwrap_err();
    assert_eq!(
        (failure.kind, failure.side),
        (FailureKind::Bench, Some(Side::Base))
    );
    assert!(failure.message.contains("not deterministic"));
}

#[test]
fn an_engine_may_have_no_bench() {
    for engine in [
        "echo Engine 1.0; cat",
        "echo 'unknown argument: bench' >&2; exit 2",
        "echo Engine 1.0; sleep 600",
        "yes Unknown command",
    ] {
        assert_eq!(count(engine), Ok(None), "{engine}");
    }
}

#[test]
fn an_odd_status_after_the_summary_is_forgiven() {
    assert_eq!(count("echo 12 nodes 34 nps; exit 1"), Ok(Some(12)));
}

#[test]
fn a_crash_or_a_hang_in_the_middle_is_a_failure() {
    for (engine, exit) in [
        ("kill -KILL $$", "signal: 9"),
        ("echo 12 nodes; exit 139", "exit status: 139"),
        ("echo 12 nodes; echo panicked; exit 101", "panicked"),
        ("echo info depth 1 nodes 12; exit 1", "exit status: 1"),
        ("echo info depth 1 nodes 12; sleep 600", "info depth 1"),
    ] {
        let failure = count(engine).unwrap_err();
        assert_eq!(
            (failure.kind, failure.side),
            (FailureKind::Bench, Some(Side::Dev))
        );
        assert!(failure.message.contains(exit), "{}", failure.message);
    }
}

#[test]
fn a_file_that_cannot_be_run_fails_to_start() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("notes.txt");
    fs::write(&program, "text").unwrap();
    let benches = Benches {
        engines: &Sides::from_fn(|_| launch::engine(&program, Vec::new())),
        cancel: &CancellationToken::new(),
        limits: LIMITS,
        memory: &MemoryBudget::default(),
        scale_by: ScaleBy::Base,
        skipped: Sides::default(),
        is_one_engine: false,
        remembered: None,
    };
    let failure = benches.run_timed(Side::Dev, false).unwrap_err();
    assert_eq!(failure.kind, FailureKind::Start);
    assert!(failure.message.contains("notes.txt"));
}
