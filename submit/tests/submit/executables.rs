//! Ready executables, books and tablebases.

use elomill_arena::Side::{Base, Dev};
use elomill_proto::{Digest, Location, Program, this_platform};
use elomill_submit::Placement;

use crate::fixture::{Folder, Prepared, assert_mentions, executables};

const BOTH: [(&str, &str); 2] = [("dev-cmd", "new"), ("base-cmd", "./old")];

#[test]
fn executables_stay_where_they_lie_unless_they_must_travel() {
    let (folder, _) = executables();
    folder.write("elomill.toml", "this is never read");
    let local = folder.prepare(&BOTH);
    let here = Location::Local(folder.path.join("new"));
    assert!(local.spec.setup.locations().contains(&here));
    assert_eq!(local.spec.requirements.platform, None);
    assert_eq!(local.spec.name, "new vs old");
    assert_eq!(local.warnings, [""; 0]);

    let remote = folder.prepare_remote(&BOTH);
    let stored = Location::Blob(Digest::of_file(&folder.path.join("new")).unwrap());
    assert!(remote.spec.setup.locations().contains(&stored));
    assert_eq!(remote.spec.requirements.platform, Some(this_platform()));
}

#[test]
fn a_bare_name_is_looked_for_on_the_path_first() {
    let folder = Folder::empty();
    folder.write_executable("sh", "");
    let test = folder.prepare(&[("dev-cmd", "sh"), ("base-cmd", "./sh")]);
    let engines = &test.spec.setup.engines;
    assert_ne!(engines.dev.program, engines.base.program);
    assert!(test.warns("write ./sh"));
}

#[test]
fn what_cannot_be_run_is_refused() {
    let (folder, _) = executables();
    folder.write("plain", "");
    for (typed, words) in [
        ("./plain", "chmod +x"),
        ("./absent", "cannot run"),
        ("no-such-engine", "on PATH"),
        ("./", "is a folder"),
    ] {
        let refusal = folder.refusal(&[("dev-cmd", "./new"), ("base-cmd", typed)]);
        assert_mentions(&refusal, &["`base-cmd`", words]);
    }
    let with_network = [BOTH[0], BOTH[1], ("network", "plain")];
    assert_mentions(&folder.refusal(&with_network), &["EvalFile"]);
}

#[test]
fn a_copy_of_the_same_executable_is_noticed() {
    let (folder, _) = executables();
    std::fs::copy(folder.path.join("new"), folder.path.join("old")).unwrap();
    assert!(folder.prepare(&BOTH).warns("the same executable"));
    assert!(folder.prepare_remote(&BOTH).warns("the same executable"));
}

#[test]
fn a_build_can_play_an_executable() {
    let repo = Folder::engine();
    for (key, built) in [("base-cmd", Dev), ("dev-cmd", Base)] {
        let test = repo.prepare(&[(key, "sh"), ("network", "main.c")]);
        assert!(test.build(built).network.is_some());
        let other = &test.spec.setup.engines[built.other()].program;
        assert!(matches!(other, Program::Executable(input) if input.name() == "sh"));
    }
}

#[test]
fn a_book_too_short_for_a_deterministic_test_is_warned_of() {
    let (folder, _) = executables();
    let warns = |limit, games| {
        let test = folder.prepare(&[BOTH[0], BOTH[1], (limit, "5"), ("games", games)]);
        test.warns("the book has 2 openings")
    };
    assert!(warns("nodes", "6"));
    assert!(!warns("nodes", "4"));
    assert!(!warns("tc", "6"));
}

#[test]
fn the_default_book_is_built_in_and_the_seed_is_random() {
    let (_folder, settings) = executables();
    let [a, b] =
        [settings.clone(), settings].map(|it| Prepared::new(it, Placement::Local).unwrap().spec);
    assert_eq!(a.book_name, "built-in");
    assert_ne!(a.setup.seed, b.setup.seed);
    assert!(a.setup.seed < 1 << 53);
}

#[test]
fn a_bad_book_or_table_is_blamed_on_its_setting() {
    let (folder, both) = executables();
    folder.write("empty.epd", "");
    folder.write("damaged/KQvK.rtbw", "not a table");
    for (key, value) in [
        ("book", "empty.epd"),
        ("book", "absent"),
        ("syzygy", "."),
        ("syzygy", "damaged"),
    ] {
        let settings = folder.settings(&[(key, value)]).over(both.clone());
        let error = folder
            .try_prepare(settings, Placement::Local)
            .err()
            .unwrap();
        assert_eq!(error.key(), Some(key), "{error}");
    }
}

#[test]
#[ignore = "needs Syzygy tables in ELOMILL_TEST_DATA"]
fn tablebases_travel_only_to_a_remote_coordinator() {
    let tables = std::env::var("ELOMILL_TEST_DATA").unwrap() + "/syzygy";
    let (folder, _) = executables();
    let flags = [BOTH[0], BOTH[1], ("syzygy", &tables)];
    for (test, is_local) in [
        (folder.prepare(&flags), true),
        (folder.prepare_remote(&flags), false),
    ] {
        let mut tables = test.spec.setup.tablebases.iter();
        let table = tables.find(|it| it.name() == "KQvK.rtbw").unwrap();
        assert_eq!(matches!(table.location(), Location::Local(_)), is_local);
    }
}
