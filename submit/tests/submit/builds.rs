//! Finding the build, and `elomill.toml`.

use elomill_arena::Side::{Base, Dev};
use elomill_proto::{BlobStore, BuildTool, Digest, Location};
use elomill_submit::{Placement, WorkRequest, prepare};

use crate::fixture::{Folder, MAKEFILE, Prepared, TWO_OPENINGS, assert_mentions};

const MAKE: BuildTool = BuildTool::Make { compiler: None };
const CARGO: BuildTool = BuildTool::Cargo { binary: None };

fn tools(test: &Prepared) -> String {
    let tools = test.spec.requirements.tools.iter();
    tools.map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

fn with_project(text: &str) -> Folder {
    Folder::repository(&[("Makefile", MAKEFILE), ("elomill.toml", text)])
}

#[test]
fn the_build_is_found_with_no_configuration() {
    let (chores, manifest) = (("Makefile", "docs:\n\tdoxygen\n"), ("Cargo.toml", ""));
    let cmake = ("CMakeLists.txt", "");
    for (files, folder, tool, needs) in [
        (&[("GNUmakefile", MAKEFILE)][..], "", MAKE, "make"),
        (&[("src/makefile", MAKEFILE)], "src", MAKE, "make"),
        (&[chores, ("src/Makefile", MAKEFILE)], "src", MAKE, "make"),
        (&[("Makefile", MAKEFILE), manifest], "", MAKE, "make cargo"),
        (&[manifest], "", CARGO, "cargo"),
        (&[chores, manifest], "", CARGO, "cargo"),
        (&[("Makefile", ""), manifest], "", CARGO, "cargo"),
        (&[chores, ("src/Cargo.toml", "")], "src", CARGO, "cargo"),
        (&[cmake, ("src/Makefile", MAKEFILE)], "src", MAKE, "make"),
        (
            &[chores, ("engine/Makefile", MAKEFILE)],
            "engine",
            MAKE,
            "make",
        ),
        (
            &[
                cmake,
                ("Makefile", "all:\n\tsh build.sh"),
                ("build.sh", "cc -o $EXE"),
            ],
            "",
            MAKE,
            "make",
        ),
        (
            &[("Testarossa/Makefile", ""), ("tests/Makefile", "")],
            "Testarossa",
            MAKE,
            "make",
        ),
        (
            &[("a/b/Makefile", ""), ("docs/Makefile", "")],
            "a/b",
            MAKE,
            "make",
        ),
        (
            &[("a/Cargo.toml", ""), ("a/b/Cargo.toml", "")],
            "a",
            CARGO,
            "cargo",
        ),
    ] {
        let test = Folder::repository(files).prepare(&[]);
        assert_eq!(test.build(Dev).folder.as_ref().to_str(), Some(folder));
        assert_eq!(test.build(Dev).tool, tool);
        assert_eq!(tools(&test), needs);
    }
    let refusal = Folder::repository(&[("main.c", "")]).refusal(&[]);
    assert_mentions(&refusal, &["no Makefile", "elomill init"]);
    let refusal = Folder::repository(&[("a/go.mod", ""), ("b/Makefile", "")]).refusal(&[]);
    assert_mentions(&refusal, &["(a, b)", "`folder`"]);
    assert_eq!(
        tools(&Folder::repository(&[chores, cmake]).prepare(&[])),
        "cmake"
    );
}

#[test]
fn a_compiler_is_passed_on_and_required() {
    let repo = with_project("[build]\ncompiler = 'g++'");
    assert_eq!(tools(&repo.prepare(&[])), "make g++");
    let test = repo.prepare(&[("compiler", "clang")]);
    let compiler = Some("clang".to_owned());
    assert_eq!(test.build(Base).tool, BuildTool::Make { compiler });
    assert_eq!(tools(&test), "make clang");
    assert_mentions(&repo.refusal(&[("compiler", "cc;true")]), &["`compiler`"]);
}

#[test]
fn each_side_has_its_own_project_or_else_that_of_the_working_tree() {
    let repo = Folder::engine();
    repo.write("elomill.toml", "[build]\ncommand = 'old.sh'");
    repo.commit("Add a project");
    repo.write(
        "elomill.toml",
        "Name = 'Toy'\n[Build]\ncommand = 'new.sh'\n[requires]\ncpu = ['AVX2']\ntools = 'zig>=0.13'",
    );
    let custom = |command: &str| BuildTool::Custom {
        command: command.to_owned(),
        binary: None,
    };
    let test = repo.prepare(&[]);
    assert_eq!(test.build(Dev).tool, custom("new.sh"));
    assert_eq!(test.build(Base).tool, custom("old.sh"));
    assert_eq!(test.spec.engine, "Toy");
    assert_eq!(test.spec.requirements.cpu_features, ["avx2"]);
    assert_eq!(tools(&test), "zig>=0.13");
    assert_eq!(
        repo.prepare(&[("base", "HEAD~1")]).build(Base).tool,
        custom("new.sh")
    );
}

#[test]
fn a_first_project_file_is_no_edit_but_a_change_to_it_is() {
    let repo = Folder::engine();
    repo.write("elomill.toml", "[build]\ncommand = 'old.sh'");
    let test = repo.prepare_remote(&[]);
    assert_eq!(test.build(Dev), test.build(Base));
    assert_eq!(test.spec.origins.dev.bench, Some(1000));
    assert!(!test.warns("untracked"));

    repo.commit("Add a project\n\nBench: 1000");
    repo.write("elomill.toml", "[build]\ncommand = 'new.sh'");
    assert_eq!(repo.prepare(&[]).spec.origins.dev.label, "main + edits");
}

#[test]
fn a_self_contained_folder_ignores_changes_elsewhere() {
    let project = "[build]\nfolder = './engine/'\nself_contained = true";
    let repo = Folder::repository(&[("engine/Makefile", MAKEFILE), ("elomill.toml", project)]);
    repo.write("README", "one");
    repo.commit("Write\n\nBench: 5");
    repo.write("README", "two");
    repo.write("notes", "");
    let test = repo.prepare(&[("base", "HEAD~1")]);
    assert_eq!(test.names(Dev), ["engine/Makefile"]);
    assert_eq!(test.build(Dev), test.build(Base));
    assert_eq!(test.spec.origins.dev.bench, Some(1000));

    repo.write("elomill.toml", "[build]\nfolder = 'engine'");
    assert!(repo.prepare(&[]).files(Dev).contains_key("README"));
}

#[test]
fn a_network_from_the_user_voids_the_commits_bench() {
    let repo = with_project("[build]\nnetwork = 'nets/a.nnue'");
    repo.write("nets/a.nnue", "committed");
    repo.commit("Add a network\n\nBench: 2000");
    repo.write("../b.nnue", "trained");
    let test = repo.prepare(&[("dev-network", "../b.nnue")]);
    for (side, content, bench) in [(Dev, "trained", None), (Base, "committed", Some(2000))] {
        let network = test.build(side).network.as_ref().unwrap();
        assert_eq!(*network.location(), Location::Blob(Digest::of(content)));
        assert_eq!(test.spec.origins[side].bench, bench);
    }
    assert_eq!(test.spec.name, "main + b.nnue vs main");
    assert_eq!(test.warnings, [""; 0]);

    let origins = repo
        .prepare(&[("dev-bench", "3,000"), ("base-bench", "off")])
        .spec
        .origins;
    assert_eq!((origins.dev.bench, origins.base.bench), (Some(3000), None));
}

#[test]
fn presets_lie_under_flags_and_over_the_built_in_ones() {
    let repo = with_project(
        "reference-nps = '1,000,000'\nhash = 8\nbook = 'books/own.epd'\n\
         [presets.LTC]\ntc = '60+0.6'\n[presets.quick]\nnodes = 500\ngames = 4",
    );
    repo.write("books/own.epd", TWO_OPENINGS);
    repo.commit("Add a book");
    let from_url = repo.settings(&[("repo", &repo.url()), ("preset", "ltc")]);
    let long = Prepared::new(from_url, Placement::Local).unwrap();
    assert_eq!(long.limit(Base), "60.0+0.6s");
    assert_eq!(long.options(Dev), ["Threads=1", "Hash=8"]);
    assert_eq!(long.spec.book_name, "own.epd");
    assert_eq!(long.spec.reference_nps.unwrap().get(), 1_000_000);

    let quick = repo.prepare(&[("preset", "quick"), ("dev-depth", "3")]);
    assert_eq!([quick.limit(Dev), quick.limit(Base)], ["D=3", "N=500"]);
    assert_eq!(quick.spec.goal.max_pairs().unwrap().get(), 2);
    assert_mentions(
        &repo.refusal(&[("preset", "quik")]),
        &["did you mean `quick`?"],
    );

    let overriding = with_project("tc = '10+0.1'").prepare(&[("preset", "ltc")]);
    assert!(overriding.warns("replaces that of the preset ltc"));
}

#[test]
fn a_wrong_project_file_is_explained_by_line() {
    let repo = Folder::engine();
    for (text, words) in [
        ("[build]\nfoldr = 'x'", ["line 2", "did you mean `folder`?"]),
        ("[biuld]\nfolder = 'x'", ["line 1", "did you mean `build`?"]),
        ("name = ' '", ["line 1", "empty"]),
        ("folder = 'x'", ["line 1", "under [build]"]),
        ("[build]\n\nbook = 'x'", ["line 3", "above the first table"]),
        (
            "[build]\nfolder = '../x'",
            ["line 2", "out of the repository"],
        ),
        (
            "[build]\nnetwork = '/x'",
            ["line 2", "out of the repository"],
        ),
        ("dev-network = '~/x'", ["line 1", "out of the repository"]),
        ("[build]\nfolder = 'x'", ["no folder x", "[build]"]),
        ("[build]\nbinary = 'x'", ["`binary`", "`command`"]),
        ("[build]\nbinary = 'x'\nrun = 'y'", ["`binary`", "`run`"]),
        ("\npreset = 'lct'", ["line 2", "did you mean `ltc`?"]),
        ("Server = 'x'", ["line 1", "cannot set"]),
        ("[presets.a]\nbase_cmd = 'x'", ["line 2", "cannot set"]),
    ] {
        repo.write("elomill.toml", text);
        assert_mentions(&repo.refusal(&[]), &words);
    }
}

#[test]
fn a_test_needs_a_system_on_which_both_sides_build() {
    let repo = Folder::engine();
    let require = |systems| repo.write("elomill.toml", format!("[requires]\nsystems = {systems}"));
    require("['Linux', 'Darwin']");
    repo.commit("Name the systems");
    require("'windows, macOS'");
    let folder = tempfile::tempdir().unwrap();
    let blobs = BlobStore::open(folder.path()).unwrap();
    let prepared = prepare(
        WorkRequest::Test,
        repo.settings(&[("repo", ".")]),
        Placement::Remote,
        &blobs,
        None,
    );
    assert_eq!(prepared.unwrap().0.specs()[0].frozen.systems.0, ["macos"]);
    require("'windows'");
    assert_mentions(
        &repo.refusal(&[]),
        &["only on Windows", "only on Linux or macOS"],
    );
    require("'beos'");
    assert_mentions(&repo.refusal(&[]), &["line 2", "\"beos\" is not one of"]);
}

#[test]
fn a_windows_path_in_double_quotes_is_explained() {
    let repo = Folder::engine();
    for line in [r#"book = "books\uho.epd""#, r#"book = ".\test.epd""#] {
        repo.write("elomill.toml", line);
        assert_mentions(&repo.refusal(&[]), &["line 1", "in single quotes"]);
    }
}
