//! From source to games.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use super::toy::{Toy, git};
use crate::support::{Running, Workspace, repository, word};

const SAME_SOURCE: &str = "warning: dev and base are the same source";

#[test]
#[ignore = "needs a minute, to build the engine twice"]
fn the_example_builds_both_sides_verifies_their_benches_and_passes() {
    let root = word(repository());
    let line = format!("test {root}/examples/first-test.toml --repo {root} --nodes 1000 --seed 1");
    let run = Workspace::new().run(&line).with_code(0);

    for side in ["dev", "base"] {
        let lead = format!("{side}'s bench is ");
        let is_verified = |line: &str| line.contains(&lead) && line.ends_with("as expected");
        assert!(run.stderr.lines().any(is_verified), "{run:?}");
    }
    assert!(run.stdout.starts_with("Test 1 passed"), "{run:?}");
}

#[test]
fn each_side_is_built_from_the_source_that_it_names() {
    let toy = Toy::in_c();
    toy.git("tag v1");
    toy.git("checkout -b feature/faster");
    toy.set_nodes("2000");
    toy.commit("Go faster\n\nBench: 2000");
    toy.git("checkout main");
    toy.set_nodes("3000");
    toy.commit("Move on\n\nBench: 3000");
    toy.set_nodes("4000");
    toy.write_patch("idea.patch", "3000", "5000");

    assert_eq!(toy.benches(""), [4000, 3000]);
    assert_eq!(toy.benches("--dev feature/faster"), [2000, 1000]);
    assert_eq!(toy.benches("--dev v1 --base main"), [1000, 3000]);
    assert_eq!(
        toy.benches("--dev main --dev-patch ../idea.patch"),
        [5000, 3000]
    );
    assert_eq!(toy.git("status --short"), " M nodes.h\n");
}

#[test]
fn a_submodule_is_built_at_the_commit_that_each_side_records() {
    let toy = Toy::in_c();
    let library = toy.workspace.path("library");
    toy.workspace
        .write("library/nodes.h", "#define NODES 7000\n");
    for line in ["init", "add --all", "commit -m Start"] {
        git(&library, line);
    }
    toy.git("rm nodes.h");
    toy.git(&format!("submodule add {} vendor", word(library)));
    toy.commit("Use the library");
    toy.write("vendor/nodes.h", "#define NODES 8000\n");
    toy.git("-C vendor commit -am Grow");
    toy.commit("Update the library");

    assert_eq!(toy.benches("--dev HEAD --base HEAD~"), [8000, 7000]);
}

#[test]
fn a_cargo_project_needs_no_configuration() {
    assert_eq!(Toy::in_rust().benches(""), [4242, 4242]);
}

#[test]
fn a_second_test_builds_only_what_has_changed() {
    let toy = Toy::in_c();
    let cache = toy.workspace.path("data/worker/cache");
    toy.benches("");
    let first = built_engines(&cache);
    assert_eq!(first.len(), 1);

    toy.set_nodes("2000");
    toy.benches("");
    let second = built_engines(&cache);
    assert_eq!(second.len(), 2);
    assert!(second.contains(&first[0]), "base was built again");
}

/// Each engine in the cache, with the time at which it was written.
fn built_engines(cache: &Path) -> Vec<(PathBuf, SystemTime)> {
    let children = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    children(cache)
        .flat_map(|entry| children(&entry.path().join("files")))
        .filter(|file| file.file_name() == "engine.json")
        .map(|file| (file.path(), file.metadata().unwrap().modified().unwrap()))
        .collect()
}

#[test]
fn a_test_of_nothing_gets_a_warning() {
    let toy = Toy::in_c();
    let warns = |flags| toy.test(flags).with_code(0).stderr.contains(SAME_SOURCE);
    assert!(warns(""));
    assert!(!warns("--dev-nodes 2"));
    toy.set_nodes("2000");
    assert!(!warns(""));
}

#[test]
fn a_broken_build_shows_the_error_and_the_folder_but_not_the_commands_before() {
    let toy = Toy::in_c();
    toy.write("elomill.toml", "[build]\nfolder = \"src\"\n");
    toy.write("src/Makefile", "all:\n\tcc -c good.c\n\tcc -c bad.c\n");
    toy.write("src/good.c", "int good;\n");
    toy.write("src/bad.c", "#error unfinished\n");
    toy.commit("Break it");
    let run = toy.test("").with_code(2);
    let said = run.stdout + &run.stderr;
    assert!(
        said.contains("unfinished") && !said.contains("good.c"),
        "{said}"
    );
    assert!(
        said.contains("in the folder `src` of dev's source"),
        "{said}"
    );
}

#[test]
fn a_wrong_option_is_not_blamed_on_a_file_in_the_cache() {
    let run = Toy::in_c().test("--dev-option Hsah=1").with_code(2);
    let said = run.stdout + &run.stderr;
    assert!(
        said.contains("settings: it has no option \"Hsah\""),
        "{said}"
    );
}

#[test]
fn a_makefile_like_stockfishs_is_built() {
    let toy = Toy::in_c();
    toy.write(
        "Makefile",
        "EVALFILE = default.h\nhelp: ## Lists the targets\n\t@echo Name one\n\
         build:\n\tcp $(EVALFILE) nodes.h\n\t$(CC) toy.c -o $(EXE)\n",
    );
    toy.write("default.h", "#define NODES 1000\n");
    toy.commit("Take a network");
    toy.workspace.write("other.h", "#define NODES 2000\n");
    assert_eq!(toy.benches("--dev-network ../other.h"), [2000, 1000]);
    toy.write(
        "Makefile",
        "help:\n\t@echo Name one\nbuild:\n\t$(CC) toy.c -o toy\n",
    );
    assert_eq!(toy.benches(""), [1000, 1000]);
    toy.test("--dev-network ../other.h")
        .with_code(2)
        .saying("does not read EVALFILE");
}

#[test]
fn gcc_stands_in_for_a_clang_that_is_missing_but_not_for_one_that_fails() {
    let toy = Toy::in_c();
    toy.write("Makefile", "CC = clang\nall:\n\t$(CC) toy.c -o $(EXE)\n");
    toy.commit("Prefer Clang\n\nBench: 1000");
    let tools = toy.workspace.path("tools");
    fs::create_dir(&tools).unwrap();
    let add = |name, program| {
        let path = env::var_os("PATH").unwrap();
        let mut places = env::split_paths(&path).map(|folder| folder.join(program));
        symlink(places.find(|it| it.is_file()).unwrap(), tools.join(name)).unwrap();
    };
    for name in ["git", "make", "gcc", "as", "ld"] {
        add(name, name);
    }
    let test = |nodes| {
        toy.set_nodes(nodes);
        let line = "test --repo toy --book start.epd --nodes 1 --games 2";
        let mut command = toy.workspace.command(line);
        command.env("PATH", &tools);
        Running::start(command).finish()
    };
    test("1000").with_code(0).saying("dev is built by GCC");
    add("clang", "false");
    test("2000").with_code(2).saying("dev did not build");

    fs::remove_file(tools.join("clang")).unwrap();
    add("clang", "gcc");
    let profiled =
        "CC = clang\nall:\n\t$(CC) toy.c -o $(EXE)\n\t$(if $(filter clang,$(CC)),llvm-profdata)\n";
    toy.write("Makefile", profiled);
    test("2000")
        .with_code(3)
        .saying("base may be built by Clang");
}
