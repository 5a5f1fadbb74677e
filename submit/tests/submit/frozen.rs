//! What is fixed at submission: pins, stored warnings and the terms of a series.

use std::fs::File;

use elomill_arena::Side::{Base, Dev};
use elomill_model::{FrozenSpec, FrozenWork};
use elomill_proto::{BlobStore, Digest, Location, Program};
use elomill_submit::{Placement, WorkRequest, prepare};

use crate::fixture::{Flags, Folder, MAKEFILE, assert_mentions, executables};

const BOTH: [(&str, &str); 2] = [("dev-cmd", "./new"), ("base-cmd", "./old")];

#[derive(Default)]
struct Frozen {
    specs: Vec<FrozenSpec>,
    identities: Vec<Digest>,
    /// Those for the submitter, one to a line.
    warnings: String,
}

fn freeze_for(
    placement: Placement,
    folder: &Folder,
    order: WorkRequest,
    flags: Flags<'_>,
) -> Frozen {
    let scratch = tempfile::tempdir().unwrap();
    let blobs = BlobStore::open(scratch.path()).unwrap();
    let settings = folder
        .settings(flags)
        .over(folder.settings(&[("repo", ".")]));
    let (work, warnings) = prepare(order, settings, placement, &blobs, None).unwrap();
    let mut frozen = Frozen {
        warnings: warnings.join("\n"),
        ..Frozen::default()
    };
    match work {
        FrozenWork::Test(spec) => frozen.specs.push(*spec),
        FrozenWork::Series(plan) => {
            for member in plan.members {
                frozen.specs.extend(member.spec);
                frozen.identities.extend(member.identity);
            }
        }
    }
    frozen
}

fn freeze(folder: &Folder, order: WorkRequest, flags: Flags<'_>) -> Frozen {
    freeze_for(Placement::Local, folder, order, flags)
}

impl Frozen {
    /// Dev's and base's, for each test.
    fn limits(&self) -> Vec<[String; 2]> {
        let limits =
            |spec: &FrozenSpec| [Dev, Base].map(|it| spec.setup.engines[it].limit.to_string());
        self.specs.iter().map(limits).collect()
    }

    fn stored_warnings(&self) -> Vec<usize> {
        self.specs
            .iter()
            .map(|it| it.frozen.warnings.len())
            .collect()
    }
}

fn names(texts: &[&str]) -> Vec<String> {
    texts.iter().map(ToString::to_string).collect()
}

/// A repository whose `main` has the first `elomill.toml`, with a branch for each of the others.
fn with_branches(main: &str, branches: &[(&str, &str)]) -> Folder {
    let repo = Folder::repository(&[("Makefile", MAKEFILE), ("elomill.toml", main)]);
    for (name, project) in branches {
        repo.git(&["switch", "-qc", name, "main"]);
        repo.write("main.c", name);
        repo.write("elomill.toml", project);
        repo.commit(name);
    }
    repo.git(&["switch", "-q", "main"]);
    repo
}

#[test]
fn what_a_local_engine_reads_is_pinned_and_what_it_writes_is_not() {
    let (folder, _) = executables();
    let script = "#!/bin/sh\nexec \"$(dirname \"$0\")/bin/real\" 2>>errors.txt\n";
    folder.write_executable("new", script);
    folder.write_executable("bin/real", "\0weights.txt\0a.nnue\0eval.c\0engine.log\0");
    let unpinned = "errors.txt bin/eval.c bin/engine.log bin/unused.nnue debug.txt";
    for name in format!("bin/weights.txt bin/a.nnue own.dat tb/KQvK.rtbw {unpinned}").split(' ') {
        folder.write(name, name);
    }
    let flags = [
        BOTH[0],
        BOTH[1],
        ("base-option", "EvalFile=own.dat"),
        ("option", "SyzygyPath=absent:tb"),
        ("option", "Debug Log File=debug.txt"),
    ];
    let pins = || {
        freeze(&folder, WorkRequest::Test, &flags)
            .specs
            .remove(0)
            .frozen
            .pins
    };
    let before = pins();
    let pinned = [
        "bin/a.nnue",
        "bin/real",
        "bin/weights.txt",
        "new",
        "old",
        "own.dat",
        "tb",
    ];
    let paths: Vec<_> = before.iter().map(|pin| pin.path.clone()).collect();
    assert_eq!(paths, pinned.map(|name| folder.path.join(name)));
    assert_eq!(before[3].sha256, Digest::of(script));

    folder.write("tb/README", "");
    assert_eq!(pins(), before);
    folder.write("tb/KQvK.rtbw", "tb/KQvK.rtbW");
    assert_ne!(pins()[6], before[6]);
}

#[test]
fn a_network_that_stays_behind_when_its_executable_is_sent_is_warned_of() {
    let (folder, _) = executables();
    folder.write_executable("new", "#!/bin/sh\nexec python3 engine.py\n");
    folder.write("engine.py", "open('weights.txt')");
    folder.write("weights.txt", "");
    let warnings = |placement| freeze_for(placement, &folder, WorkRequest::Test, &BOTH).warnings;
    assert_eq!(warnings(Placement::Local), "");
    let words = ["`dev-cmd` is sent without", "engine.py", "weights.txt"];
    assert_mentions(&warnings(Placement::Remote), &words);
}

#[test]
fn a_history_reuses_a_result_only_for_the_same_files_and_clocks() {
    let repo = with_branches("", &[("a", "")]);
    let network = repo.write("../my.nnue", "first");
    let option = format!("EvalFile={}", network.display());
    for placement in [Placement::Local, Placement::Remote] {
        let identities = |more: Flags<'_>| {
            let order = WorkRequest::History("main".to_owned(), "a".to_owned());
            let flags = [&[("option", option.as_str())], more].concat();
            freeze_for(placement, &repo, order, &flags).identities
        };
        let before = identities(&[]);
        assert_eq!(identities(&[]), before);
        assert_ne!(identities(&[("reference-nps", "off")]), before);
        repo.write("../my.nnue", format!("{placement:?}"));
        assert_ne!(identities(&[]), before);
    }
}

#[test]
fn only_a_file_that_the_user_names_and_the_source_lacks_is_sent() {
    let repo = Folder::repository(&[
        ("Makefile", MAKEFILE),
        ("own.nnue", ""),
        (".gitignore", "my*"),
    ]);
    let private = repo.write("my.key", "private");
    repo.write(
        "elomill.toml",
        format!("option = 'Key={}'", private.display()),
    );
    repo.write("my.nnue", "mine");
    let sent = |option| {
        let mut frozen = freeze_for(
            Placement::Remote,
            &repo,
            WorkRequest::Test,
            &[("option", option)],
        );
        let files = frozen.specs.remove(0).frozen.option_files;
        let files: Vec<_> = files.iter().map(|it| it.location().clone()).collect();
        (files, frozen.warnings)
    };
    assert_eq!(
        sent("EvalFile=./my.nnue").0,
        [Location::Blob(Digest::of("mine"))]
    );
    assert_eq!(sent("EvalFile=./own.nnue").0, []);
    assert_mentions(
        &sent("EvalFile=./typo.nnue").1,
        &["./typo.nnue names no file"],
    );
    repo.write("own.nnue", "retrained");
    let flags = [("dev", "main"), ("option", "EvalFile=./own.nnue")];
    let committed = freeze_for(Placement::Remote, &repo, WorkRequest::Test, &flags);
    let file = &committed.specs[0].frozen.option_files[0];
    assert_eq!(*file.location(), Location::Blob(Digest::of("retrained")));
    let (files, warnings) = sent("EvalFile=my.nnue");
    assert_eq!(files, []);
    assert_mentions(&warnings, &["write ./my.nnue"]);
}

#[test]
fn all_members_of_a_series_have_the_same_terms() {
    let (usual, deep) = (
        "[presets.stc]\ndepth = 1",
        "[presets.stc]\ndepth = 6\nhash = 99\ndraw = false",
    );
    let repo = with_branches(usual, &[("a", usual), ("b", deep)]);
    repo.write_executable("../engine", "#!/bin/sh");
    for (order, flag) in [
        (WorkRequest::Race(names(&["a", "b"])), ("base", "main")),
        (
            WorkRequest::Gauntlet(names(&["a", "b"])),
            ("dev-cmd", "../engine"),
        ),
    ] {
        let series = freeze(&repo, order, &[flag]);
        assert_eq!(series.limits(), [["D=1"; 2]; 2]);
        let [a, b] = [0, 1].map(|place| &series.specs[place].setup);
        assert_eq!(a.rules, b.rules);
        assert_eq!(b.engines.dev.options, b.engines.base.options);
        assert_mentions(&series.warnings, &["all play on the terms of the first"]);
    }
    let asked = freeze(&repo, WorkRequest::Race(names(&["a", "b depth=3"])), &[]);
    assert_eq!(asked.limits(), [["D=1", "D=1"], ["D=3", "D=1"]]);
}

#[test]
fn an_engines_own_file_gives_odds_only_in_a_preset_that_is_named_for_them() {
    let odds = [
        "dev-depth = 6",
        "base-nodes = 1",
        "dev-option = 'Threads=2'",
        "base-option = 'Skill=0'",
    ];
    for odds in odds {
        let project =
            format!("depth = 1\n{odds}\n[presets.ltc]\n{odds}\n[presets.odds]\ndev-depth = 4");
        let repo = with_branches("", &[("a", &project)]);
        let test = |preset| {
            freeze(
                &repo,
                WorkRequest::Test,
                &[("dev", "a"), ("preset", preset)],
            )
        };
        for test in [
            freeze(&repo, WorkRequest::Test, &[("dev", "a")]),
            test("ltc"),
        ] {
            let engines = &test.specs[0].setup.engines;
            assert_eq!(test.limits(), [["D=1"; 2]]);
            assert_eq!(engines.dev.options, engines.base.options);
            for warnings in [&test.warnings, &test.specs[0].frozen.warnings.concat()] {
                assert_mentions(warnings, &["settings for one side are left out"]);
            }
        }
        let asked = test("odds");
        assert_eq!(asked.limits(), [["D=4", "D=1"]]);
        assert_mentions(&asked.warnings, &["the preset odds"]);
    }
}

#[test]
fn a_base_that_has_moved_on_is_a_stored_warning_where_a_change_is_tested() {
    let repo = with_branches("", &[("old", "")]);
    for content in ["two", "three"] {
        repo.write("main.c", content);
        repo.commit(content);
    }
    repo.git(&["switch", "-c", "new"]);
    repo.write("main.c", "four");
    repo.commit("four");
    repo.git(&["switch", "main"]);
    let stale = [("dev", "old"), ("base", "main"), ("then", "ltc")];
    let chain = freeze(&repo, WorkRequest::Test, &stale);
    assert_eq!(chain.stored_warnings(), [1, 1]);
    for said in [&chain.warnings, &chain.specs[1].frozen.warnings[0]] {
        assert_mentions(said, &["base has 2 commits that dev lacks"]);
    }
    let history = WorkRequest::History("main~2".to_owned(), "old".to_owned());
    for (order, flags, expected) in [
        (WorkRequest::Test, &stale[..1], &[0][..]),
        // All variants play the base of the first.
        (WorkRequest::Race(names(&["new", "old"])), &[], &[0, 1]),
        (WorkRequest::Gauntlet(names(&["main"])), &stale[..1], &[0]),
        (history, &stale[1..2], &[0, 0]),
    ] {
        assert_eq!(freeze(&repo, order, flags).stored_warnings(), expected);
    }
}

#[test]
fn a_gainers_bounds_after_those_of_a_simplification_are_warned_of() {
    let (folder, _) = executables();
    let warnings = |preset, then| {
        let flags = [BOTH[0], BOTH[1], ("preset", preset), ("then", then)];
        freeze(&folder, WorkRequest::Test, &flags).warnings
    };
    assert_mentions(&warnings("stc-simplify", "ltc"), &["`ltc-simplify`"]);
    assert_mentions(&warnings("stc-simplify", "smp"), &["set `sprt`"]);
    assert_eq!(warnings("stc-simplify", "ltc-simplify"), "");
    assert_eq!(warnings("stc-simplify", "ltc sprt=0,3"), "");
    assert_eq!(warnings("stc", "ltc"), "");
    assert_mentions(&warnings("speed", "stc-simplify,ltc"), &["`ltc-simplify`"]);
}

#[test]
fn a_stage_keeps_a_seed_and_a_name_of_its_own() {
    let (folder, _) = executables();
    let stages = [("then", "ltc seed=5 name=Long"), ("then", "ltc")];
    let flags = [&BOTH[..], &[("seed", "70"), ("name", "LMR")], &stages].concat();
    let specs = freeze(&folder, WorkRequest::Test, &flags).specs;
    let found = specs
        .iter()
        .map(|it| (it.setup.seed, it.name.as_str()))
        .collect::<Vec<_>>();
    assert_eq!(found, [(70, "LMR"), (5, "Long"), (72, "LMR, ltc")]);
}

#[test]
fn a_setting_that_would_have_no_effect_is_named() {
    let repo = with_branches("", &[]);
    for key in ["max-games", "alpha"] {
        let value = if key == "alpha" { "0.1" } else { "100" };
        let refusal = repo.refusal(&[("preset", "speed"), (key, value)]);
        assert_mentions(&refusal, &[key, "a test of speed"]);
    }
    let flags = [("genfens", "off"), ("genfens-args", "x"), ("games", "2")];
    let warnings = freeze(&repo, WorkRequest::Datagen, &flags).warnings;
    assert_mentions(&warnings, &["`genfens-args` has no effect"]);
}

#[test]
fn syzygy_off_also_turns_off_the_workers_own_tables() {
    let repo = with_branches("worker-syzygy = 5", &[]);
    let pieces = |flags: Flags<'_>| {
        let spec = freeze(&repo, WorkRequest::Test, flags).specs.remove(0);
        spec.frozen.settings().worker_syzygy.map(u32::from)
    };
    assert_eq!([pieces(&[]), pieces(&[("syzygy", "off")])], [Some(5), None]);
}

#[test]
fn reference_nps_can_be_turned_off_over_the_engines_own() {
    let repo = with_branches("reference-nps = 1000", &[]);
    let clocks = |flags: Flags<'_>| {
        let spec = freeze(&repo, WorkRequest::Test, flags).specs.remove(0);
        (
            spec.reference_nps.map(u64::from),
            spec.frozen.unscaled_clocks,
        )
    };
    assert_eq!(clocks(&[]), (Some(1000), false));
    assert_eq!(clocks(&[("reference-nps", "off")]), (None, true));
}

#[test]
fn a_patch_over_the_limit_is_refused() {
    let repo = Folder::engine();
    let patch = File::create(repo.path.join("../huge.patch")).unwrap();
    patch.set_len(3 << 30).unwrap();
    let refusal = repo.refusal(&[("dev-patch", "../huge.patch")]);
    assert_mentions(&refusal, &["`dev-patch`", "limit of 512 MiB"]);
}

/// The content of each side's network, for each test.
fn networks(frozen: &Frozen) -> Vec<[Option<Digest>; 2]> {
    let of_side = |spec: &FrozenSpec, side| match &spec.setup.engines[side].program {
        Program::Build(build) => match build.network.as_ref()?.location() {
            Location::Blob(digest) => Some(*digest),
            Location::Local(path) => Digest::of_file(path).ok(),
        },
        Program::Executable(_) => None,
    };
    let specs = frozen.specs.iter();
    specs
        .map(|it| [Dev, Base].map(|side| of_side(it, side)))
        .collect()
}

#[test]
fn each_side_has_its_own_copy_of_the_network_that_elomill_toml_names() {
    let repo = with_branches("network = 'net.nnue'", &[]);
    for (tag, file) in [("a", "net.nnue"), ("b", "net.nnue"), ("c", "new.nnue")] {
        repo.write(file, tag);
        repo.write("elomill.toml", format!("network = '{file}'"));
        repo.commit(tag);
        repo.git(&["tag", tag]);
    }
    let [a, b, c] = ["a", "b", "c"].map(|text| Some(Digest::of(text)));
    let test = |flags: Flags<'_>| networks(&freeze(&repo, WorkRequest::Test, flags));
    assert_eq!(test(&[("dev", "b"), ("base", "a")]), [[b, a]]);
    assert_eq!(test(&[("dev", "c"), ("base", "b")]), [[c, b]]);
    assert_eq!(test(&[("base", "a"), ("network", "new.nnue")]), [[c, c]]);
    assert_eq!(test(&[("base-cmd", "true")]), [[c, None]]);
    let history = freeze(&repo, WorkRequest::History("a".into(), "c".into()), &[]);
    assert_eq!(networks(&history), [[b, a], [c, a]]);

    for (tag, text) in [
        ("none", ""),
        ("d", "[presets.big]\nnetwork = 'net.nnue'"),
        ("e", "[presets.big]\nnetwork = 'new.nnue'"),
    ] {
        repo.write("elomill.toml", text);
        repo.commit(tag);
        repo.git(&["tag", tag]);
    }
    assert_eq!(test(&[("dev", "none"), ("base", "c")]), [[None, c]]);
    assert_eq!(test(&[("dev", "c"), ("base", "none")]), [[c, None]]);
    assert_eq!(test(&[("preset", "big"), ("base", "d")]), [[c, b]]);
    assert_eq!(test(&[("preset", "big"), ("base", "none")]), [[c, c]]);
}

#[test]
fn a_stage_keeps_the_first_ones_engines_and_says_what_it_does_not_play() {
    let repo = with_branches("[presets.big]\ndev-network = 'big.nnue'", &[]);
    repo.write("big.nnue", "big");
    repo.write("p.txt", "Skill, int, 2, 0, 5, 1, 0.05");
    let stored = |flags: Flags<'_>| {
        let stage = freeze(&repo, WorkRequest::Test, flags).specs.remove(1);
        stage.frozen.warnings.join("\n")
    };
    assert_mentions(&stored(&[("then", "big")]), &["dev keeps the network"]);
    assert_mentions(
        &stored(&[("base-tc", "1+0"), ("then", "ltc")]),
        &["different limits"],
    );
    assert_mentions(
        &stored(&[("sprt", "-5,0"), ("then", "ltc")]),
        &["`ltc-simplify`"],
    );

    assert_eq!(stored(&[("preset", "big"), ("then", "ltc")]), "");
    assert_mentions(
        &stored(&[("seed", "5"), ("then", "ltc seed=5")]),
        &["one seed"],
    );

    let flags = [("params", "p.txt"), ("preset", "big"), ("then", "stc")];
    let big = Some(Digest::of("big"));
    assert_eq!(
        networks(&freeze(&repo, WorkRequest::Tune(None), &flags)),
        [[big; 2]; 2]
    );
    let odds = repo.settings(&[flags[0], ("repo", "."), ("then", "base-depth=4")]);
    let blobs = BlobStore::open(&repo.write("blobs/x", "").with_file_name("")).unwrap();
    let refusal = prepare(
        WorkRequest::Tune(None),
        odds,
        Placement::Local,
        &blobs,
        None,
    );
    assert_mentions(&refusal.unwrap_err().to_string(), &["`base-depth`"]);
}

#[test]
fn a_stage_keeps_the_hash_that_sets_the_sides_apart() {
    let (folder, _) = executables();
    let hashes = |key| {
        let flags = [BOTH[0], BOTH[1], (key, "Hash=8"), ("then", "ltc")];
        let stage = freeze(&folder, WorkRequest::Test, &flags).specs.remove(1);
        [Dev, Base].map(|side| stage.setup.engines[side].hash_mb().unwrap())
    };
    assert_eq!(
        [hashes("dev-option"), hashes("option")],
        [[8, 16], [64, 64]]
    );
}

#[test]
fn an_sprt_of_equal_sides_keeps_its_warning() {
    let repo = with_branches("", &[]);
    let stored = |flags: Flags<'_>| freeze(&repo, WorkRequest::Test, flags).stored_warnings();
    assert_eq!([stored(&[]), stored(&[("games", "2")])], [[1], [0]]);
    let twins = WorkRequest::Tournament(names(&["main", "HEAD"]));
    assert_mentions(&freeze(&repo, twins, &[]).warnings, &["the same source"]);
}

#[test]
fn a_file_in_an_argument_that_the_engine_will_not_find_is_named() {
    let (folder, _) = executables();
    // Tests run in the crate's folder.
    let warnings = |path: &str| {
        let flags = [BOTH[0], BOTH[1], ("dev-args", path)];
        freeze(&folder, WorkRequest::Test, &flags).warnings
    };
    assert_mentions(&warnings("./Cargo.toml"), &["not where dev works"]);
    folder.write("Cargo.toml", "");
    assert_eq!(warnings("./Cargo.toml"), "");
}

#[test]
fn an_entrants_option_may_have_spaces_in_its_name() {
    let (folder, _) = executables();
    let entrants = names(&["Skill Level=1", "true Max Skill Level=9 Hash=2"]);
    let spec = freeze(&folder, WorkRequest::Tournament(entrants), &BOTH[..1])
        .specs
        .remove(0);
    for (side, name) in [(Dev, "Skill Level"), (Base, "Max Skill Level")] {
        assert!(
            spec.setup.engines[side]
                .options
                .iter()
                .any(|it| it.name == name)
        );
    }
}

#[test]
fn a_ref_of_another_repository_is_no_part_of_an_options_name() {
    let (repo, other) = (Folder::engine(), Folder::engine());
    other.git(&["tag", "V3"]);
    let gauntlet = WorkRequest::Gauntlet(names(&["V3 Skill Level=3"]));
    let spec = freeze(&repo, gauntlet, &[("base-repo", other.text())])
        .specs
        .remove(0);
    let options = &spec.setup.engines.base.options;
    assert!(options.iter().any(|it| it.name == "Skill Level"));
}

#[test]
fn an_opponent_that_is_not_dev_with_other_options_is_named() {
    let repo = with_branches("", &[("topic", "# changed")]);
    let warnings = |flags: Flags<'_>| {
        freeze(&repo, WorkRequest::Gauntlet(names(&["Skill=1"])), flags).warnings
    };
    assert_mentions(&warnings(&[("dev", "topic")]), &["is main, and not dev"]);
    assert_eq!(warnings(&[("dev", "topic"), ("base", "topic")]), "");
}
