//! Arguments, folders, variables and files of a side, other repositories, and benches.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::toy::{START_POSITION, Toy, git};
use crate::support::{Team, Workspace, scripted::Script, word};

const ONE_PAIR: &str = "--book start.epd --nodes 1 --games 2";

/// Writes an engine that runs `prelude`, and then draws from the start position.
fn install(workspace: &Workspace, name: &str, prelude: &str) -> impl Sized + use<> {
    let engine = Script::playing(&"g1f3 g8f6 f3g1 f6g8 ".repeat(2)).install();
    let script = format!("#!/bin/sh\n{prelude}\nexec {}\n", word(engine.program()));
    let path = workspace.write(name, script);
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    workspace.write("start.epd", START_POSITION);
    engine
}

#[test]
fn a_side_gets_the_same_arguments_variables_and_files_here_and_on_a_worker() {
    let team = Team::start("");
    let (workspace, _worker) = (&team.workspace, team.worker("one"));
    let seen = word(workspace.path("seen"));
    let report = format!("echo \"$#:$1:$MODE:$(cat a.txt nets/b.bin)\" >>{seen}");
    let _engine = install(workspace, "bin/engine", &report);
    workspace.write("home/a.txt", "home ");
    workspace.write("home/nets/b.bin", "home");
    workspace.write("a.txt", "extra ");
    workspace.write("nets/b.bin", "extra");
    let flags = "--dev-cmd bin/engine --base-cmd bin/engine --skip-bench --env MODE=shared \
                 --dev-args \"'two words' --x\" --dev-env MODE=$HOME --dev-dir home \
                 --base-extra-file a.txt --base-extra-file nets";
    for place in ["--data local".to_owned(), team.remote()] {
        let test = workspace.json(&format!("test {ONE_PAIR} {flags} {place}"));
        assert_eq!(test["launch"]["dev"]["args"], json!(["two words", "--x"]));
        let seen = fs::read_to_string(workspace.path("seen")).unwrap();
        let seen: std::collections::BTreeSet<_> = seen.lines().collect();
        assert_eq!(
            Vec::from_iter(seen),
            ["0::shared:extra extra", "2:two words:$HOME:home home"]
        );
        workspace.write("seen", "");
    }
    let run = |flags| {
        workspace.run(&format!(
            "test --dev-cmd bin/engine --base-cmd bin/engine {flags}"
        ))
    };
    run("--dev-env 'A B=1'")
        .with_code(2)
        .saying("is not a name");
    run("--extra-file a.txt --extra-file home/a.txt")
        .with_code(2)
        .saying("the same name");
    run("--dev-dir nowhere")
        .with_code(2)
        .saying("is not a folder");
    run("--extra-file missing")
        .with_code(2)
        .saying("cannot read missing");
    run("--skip-bench --dev-bench 5")
        .with_code(2)
        .saying("is skipped");
}

#[test]
fn a_script_that_an_argument_names_is_pinned() {
    let workspace = Workspace::new();
    let _engine = install(&workspace, "engine.sh", "echo '#' >>engine.sh");
    let run = workspace.run(&format!(
        "test {ONE_PAIR} --dev-cmd sh --base-cmd sh --args engine.sh --dir ."
    ));
    run.with_code(3).saying("engine.sh has changed");
}

#[test]
fn a_build_works_in_the_folder_of_its_source_that_is_named() {
    let toy = Toy::in_c();
    toy.write(
        "engine.sh",
        "#!/bin/sh\necho \"$(cat count) nodes 1 nps\"\n[ \"$1\" ] || exec \"${0%/*}/toy\"\n",
    );
    toy.write(
        "Makefile",
        "all:\n\t$(CC) toy.c -o toy\n\tinstall engine.sh $(EXE)\n",
    );
    toy.write("count", "1");
    toy.write("data/count", "2");
    toy.workspace.write("count", "3");
    std::os::unix::fs::symlink(
        toy.workspace.path("outside"),
        toy.workspace.path("toy/link"),
    )
    .unwrap();
    toy.workspace.write("outside/kept", "");
    toy.commit("Read the count");
    assert_eq!(toy.benches("--dev-dir data"), [2, 1]);
    assert_eq!(toy.benches("--dev-dir data --extra-file ../count"), [3, 3]);
    toy.test("--dir count")
        .with_code(2)
        .saying("has no folder count");

    // A link in the source must not lead the worker to write outside the engine's folder.
    toy.workspace.write("link/kept", "replaced");
    toy.test("--extra-file ../link")
        .saying("link is not a plain folder");
    assert!(!toy.workspace.path("outside/kept").is_symlink());
}

#[test]
fn base_comes_from_another_repository_and_either_speed_scales_the_clocks() {
    let toy = Toy::in_c();
    git(&toy.workspace.path(""), "clone toy rival");
    git(&toy.workspace.path("rival"), "remote remove origin");
    let rival = include_str!("toy_engine.c").replace("1000000 nps", "250000 nps");
    toy.workspace.write("rival/toy.c", rival);
    git(&toy.workspace.path("rival"), "commit -am 'Slow down'");
    git(&toy.workspace.path("rival"), "switch --detach HEAD~1");
    // Nothing that dev's own file says of base or of its network is meant for the rival.
    toy.write("elomill.toml", "base = \"v1\"\nnetwork = \"nodes.h\"\n");
    let line = "test --base-repo ../rival --book ../start.epd --tc 60 --games 2 --reference-nps 500000 --json";
    for (side, scale) in [("base", 2.0), ("dev", 0.5), ("both", 1.25)] {
        let test = toy
            .run(&format!("{line} --scale-by {side}"))
            .with_code(0)
            .json();
        assert_eq!(test["time_scale"], json!([scale, scale]), "{side}");
        let settings = &test["settings"];
        assert_eq!(settings["origins"]["base"]["label"], "rival main");
        assert!(settings["engines"]["base"]["program"]["build"]["network"].is_null());
    }
}

#[test]
fn a_bench_can_be_skipped_and_what_it_showed_is_remembered() {
    let team = Team::start("");
    let (workspace, _worker) = (&team.workspace, team.worker("one"));
    let runs = word(workspace.path("runs"));
    let bench = |name: &str, then: &str| {
        format!("if [ \"$1\" ]; then printf {name} >>{runs}; {then}; exit; fi")
    };
    let _engines = [
        ("c", "echo 7 nodes 9 nps"),
        ("n", ":"),
        ("v", "echo $$ nodes 9 nps"),
    ]
    .map(|(name, then)| install(workspace, name, &bench(name, then)));
    let benches_in = |flags: &str, code| {
        workspace.write("runs", "");
        let line = format!("test --book start.epd --games 2 {flags} {}", team.remote());
        workspace.run(&line).with_code(code);
        fs::read_to_string(workspace.path("runs")).unwrap()
    };
    assert_eq!(benches_in("--dev-cmd ./c --base-cmd ./n --tc 60", 0), "cn");
    assert_eq!(benches_in("--dev-cmd ./c --base-cmd ./n --tc 60", 0), "");
    assert_eq!(benches_in("--dev-cmd ./n --base-cmd ./c --tc 60", 0), "c");
    assert_eq!(benches_in("--dev-cmd ./n --base-cmd ./c --tc 60", 0), "");
    assert_eq!(
        benches_in("--dev-cmd ./n --base-cmd ./c --nodes 1 --base-bench 7", 0),
        ""
    );
    assert_eq!(
        benches_in("--dev-cmd ./n --base-cmd ./c --nodes 1 --base-bench 8", 2),
        "c"
    );
    assert_eq!(
        benches_in("--dev-cmd ./v --base-cmd ./c --tc 60 --dev-skip-bench", 0),
        "c"
    );
    assert_eq!(
        benches_in("--dev-cmd ./v --base-cmd ./c --nodes 1 --dev-bench off", 0),
        "v"
    );
}

#[test]
fn each_engine_keeps_the_network_that_its_own_file_names() {
    let toy = Toy::in_c();
    git(&toy.workspace.path(""), "clone toy rival");
    for name in ["toy", "rival"] {
        toy.workspace.write(&format!("{name}/{name}.net"), name);
        toy.workspace.write(
            &format!("{name}/elomill.toml"),
            format!("network = '{name}.net'"),
        );
        git(&toy.workspace.path(name), "add --all");
        git(&toy.workspace.path(name), "commit -m 'Add a network'");
    }
    toy.write_patch("idea.diff", "1000", "2000");
    let networks = |test: &serde_json::Value| {
        ["dev", "base"].map(|side| {
            test["settings"]["engines"][side]["program"]["build"]["network"]["name"].clone()
        })
    };
    assert_eq!(
        networks(&toy.test("--base-repo ../rival").json()),
        ["toy.net", "rival.net"]
    );
    assert_eq!(
        networks(&toy.test("--base-repo .").json()),
        ["toy.net", "toy.net"]
    );
    let entrants = "main 'repo=../rival main' --dev-patch ../idea.diff";
    let played = toy.run(&format!(
        "tournament {entrants} --book ../start.epd --nodes 1 --games 2 --json"
    ));
    let test = &played.with_code(0).json()["members"][0]["test"];
    assert_eq!(networks(test), ["toy.net", "rival.net"]);
    assert_eq!(test["bench"], json!({"dev": 2000, "base": 2000}));
}

#[test]
fn a_remembered_bench_gives_way_to_a_newer_one() {
    let workspace = Workspace::new();
    let _engine = install(
        &workspace,
        "engine",
        "if [ \"$1\" ]; then cat figures; exit; fi",
    );
    let bench = |figures: &str, flags: &str| {
        workspace.write("figures", figures);
        let engines = "--dev-cmd ./engine --base-cmd ./engine --reference-nps 9";
        workspace.json(&format!("test {ONE_PAIR} {engines} {flags}"))["bench"]["base"].clone()
    };
    assert!(bench("", "").is_null());
    assert!(bench("7 nodes 9 nps", "").is_null());
    assert_eq!(bench("7 nodes 9 nps", "--base-bench 7"), 7);
    assert_eq!(bench("", ""), 7);
}
